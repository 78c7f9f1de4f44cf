/* DOM, #mutation-observers */
#include "dom/tree/mixins.h"
#include "dom/tree/shadows.h"
#include "js/engine/slots.h"

enum {
    OLD_ATTRIBUTE = 1,
    ATTRIBUTES = 2,
    DATA = 4,
    OLD_DATA = 8,
    CHILDREN = 16,
    SUBTREE = 32,
};
/* In the order of those bits. */
static const char *const option_names[] = {"attributeOldValue",     "attributes", "characterData",
                                           "characterDataOldValue", "childList",  "subtree"};

enum { TYPE, TARGET, ADDED, REMOVED, PREVIOUS, NEXT, NAME, NAMESPACE, OLD_VALUE, FIELDS };

typedef struct {
    gyre_js_object object;
    JSValue fields[FIELDS];
} record;

typedef struct {
    gyre_js_object object;
    JSValue callback;
    gyre_js_values records, nodes, transient_nodes;
    uint64_t number;
    bool pending;
    bool interested, wants_old; /* In the mutation that is being recorded. */
} observer;

typedef GYRE_VECTOR(observer *) observers;

typedef struct {
    observers pending; /* Counted, and oldest first, as browsers notify them. */
    gyre_nodes slots;  /* #signal-slot-list */
    uint64_t made;
    bool queued;
} agent;

static void free_agent(JSContext *ctx, void *state) {
    agent *self = state;
    GYRE_EACH (observer *, each, &self->pending) gyre_web_release(*each);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &self->pending);
    gyre_nodes_free(&self->slots);
}

static agent *agent_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(agent), NULL, free_agent};
    return gyre_js_agent_state(ctx, &type);
}

static JSValue take_records(observer *self) {
    JSContext *ctx = self->object.ctx;
    JSValue array = JS_NewArray(ctx);
    for (uint32_t i = 0; i < self->records.count; i++)
        JS_DefinePropertyValueUint32(ctx, array, i, self->records.items[i], JS_PROP_C_W_E);
    self->records.count = 0;
    return array;
}

/* Removes the observer's registrations from `nodes`: the transient ones, or else the others. With
 * a `source`, only those that came from it. */
static void unregister(observer *self, gyre_js_values *nodes, const gyre_node *source) {
    JSContext *ctx = self->object.ctx;
    bool transient = nodes == &self->transient_nodes;
    GYRE_EACH (JSValue, value, nodes) {
        gyre_node *node = gyre_js_as(ctx, *value, NULL);
        for (size_t i = node->registrations.count; i--;) {
            gyre_registration entry = node->registrations.items[i];
            if (gyre_js_as(ctx, entry.observer, NULL) != self || !entry.source == transient ||
                (source && entry.source != source))
                continue;
            node->registrations.items[i] = node->registrations.items[--node->registrations.count];
            JS_FreeValue(ctx, entry.observer);
            JS_FreeValue(ctx, entry.filter);
        }
    }
    if (source) return;
    gyre_js_values old = *nodes;
    *nodes = (gyre_js_values){0};
    gyre_js_free_values(ctx, &old);
}

/* #notify-mutation-observers */
static void notify(void *data) {
    JSContext *ctx = data;
    agent *state = agent_of(ctx), taken = *state;
    state->queued = false;
    state->pending = (observers){0};
    state->slots = (gyre_nodes){0};
    GYRE_EACH (gyre_node *, each, &taken.slots) ((gyre_slot_element *)*each)->is_signalled = false;
    GYRE_EACH (observer *, each, &taken.pending) (*each)->pending = false;
    GYRE_EACH (observer *, each, &taken.pending) {
        observer *self = *each;
        unregister(self, &self->transient_nodes, NULL);
        if (!self->records.count) continue;
        JSValue arguments[] = {take_records(self), self->object.self};
        JS_FreeValue(ctx, gyre_js_call_reporting(self->object.ctx, self->callback,
                                                 self->object.self, 2, arguments));
        JS_FreeValue(ctx, arguments[0]);
    }
    GYRE_EACH (gyre_node *, each, &taken.slots)
        gyre_fire(&(*each)->target, "slotchange", GYRE_EVENT_BUBBLES);
    free_agent(ctx, &taken);
}

static void queue_notification(JSContext *ctx, agent *state, const gyre_work_type *work) {
    if (!state->queued) gyre_loop_queue_microtask(gyre_js_loop(ctx), (gyre_work){work, ctx});
    state->queued = true;
}

void gyre_signal_slot(gyre_slot_element *slot) {
    static const gyre_work_type work = {"slot changed", notify};
    JSContext *ctx = gyre_realm_of_node(&slot->node);
    if (!slot->is_signalled) gyre_nodes_add(&agent_of(ctx)->slots, &slot->node);
    slot->is_signalled = true;
    queue_notification(ctx, agent_of(ctx), &work);
}

static void make_pending(observer *self) {
    static const gyre_work_type work = {"mutation observed", notify};
    JSContext *ctx = self->object.ctx;
    agent *state = agent_of(ctx);
    if (!self->pending) {
        self->pending = true;
        GYRE_PUSH(gyre_js_allocator(ctx), &state->pending, gyre_web_hold(self));
        observer **at = GYRE_LAST(&state->pending);
        for (; at > state->pending.items && at[-1]->number > self->number; at--) at[0] = at[-1];
        *at = self;
    }
    queue_notification(ctx, state, &work);
}

typedef struct {
    unsigned kind;
    gyre_node *target, *previous, *next;
    const gyre_nodes *added, *removed;
    gyre_qname name;
    const gyre_text *old;
} mutation;

static bool passes_filter(JSContext *ctx, JSValueConst filter, gyre_qname name) {
    if (JS_IsUndefined(filter)) return true;
    GYRE_ENDS(gyre_string_end) gyre_string names = gyre_string_of(ctx, filter);
    return !name.ns && gyre_is_one_of(name.local, names.bytes);
}

static JSValue new_record(JSContext *ctx, const mutation *change, bool with_old) {
    record *made = gyre_js_create(ctx, &gyre_idl_MutationRecord);
    made->fields[TYPE] = JS_NewString(ctx, change->kind == CHILDREN ? "childList"
                                           : change->kind == DATA   ? "characterData"
                                                                    : "attributes");
    made->fields[TARGET] = gyre_web_wrap(change->target);
    made->fields[ADDED] = gyre_static_list(ctx, change->added);
    made->fields[REMOVED] = gyre_static_list(ctx, change->removed);
    made->fields[PREVIOUS] = gyre_web_wrap(change->previous);
    made->fields[NEXT] = gyre_web_wrap(change->next);
    made->fields[NAME] = gyre_nullable_string(ctx, change->name.local);
    made->fields[NAMESPACE] = gyre_nullable_string(ctx, change->name.ns);
    made->fields[OLD_VALUE] = with_old && change->old ? gyre_text_value(ctx, change->old) : JS_NULL;
    return made->object.self;
}

/* #queue-a-mutation-record */
static void queue_record(mutation change) {
    JSContext *ctx = gyre_realm_of_node(change.target);
    observers interested = {0};
    for (const gyre_node *node = change.target; node; node = node->parent) {
        GYRE_EACH (gyre_registration, entry, &node->registrations) {
            if (!(entry->options & change.kind) ||
                (node != change.target && !(entry->options & SUBTREE)) ||
                (change.kind == ATTRIBUTES && !passes_filter(ctx, entry->filter, change.name)))
                continue;
            observer *self = gyre_js_as(ctx, entry->observer, NULL);
            if (!self->interested) GYRE_PUSH(gyre_js_allocator(ctx), &interested, self);
            self->interested = true;
            self->wants_old |= entry->options & (change.kind == DATA ? OLD_DATA : OLD_ATTRIBUTE);
        }
    }
    GYRE_EACH (observer *, each, &interested) {
        observer *self = *each;
        JSValue made = new_record(self->object.ctx, &change, self->wants_old);
        GYRE_PUSH(gyre_js_allocator(ctx), &self->records, made);
        self->interested = self->wants_old = false;
        make_pending(self);
    }
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &interested);
}

void gyre_record_children(gyre_node *parent, const gyre_nodes *added, const gyre_nodes *removed,
                          gyre_node *previous, gyre_node *next) {
    if (parent->document->forest->has_observers)
        queue_record((mutation){CHILDREN, parent, previous, next, added, removed});
}

void gyre_record_attribute(gyre_node *element, gyre_qname name, const gyre_text *old) {
    if (element->document->forest->has_observers)
        queue_record((mutation){ATTRIBUTES, element, .name = name, .old = old});
}

void gyre_record_data(gyre_node *node) {
    if (node->document->forest->has_observers)
        queue_record((mutation){DATA, node, .old = &node->data});
}

static void add_registration(gyre_node *node, gyre_registration entry) {
    JSContext *ctx = gyre_realm_of_node(node);
    observer *self = gyre_js_as(ctx, JS_DupValue(ctx, entry.observer), NULL);
    gyre_js_values *nodes = entry.source ? &self->transient_nodes : &self->nodes;
    JS_DupValue(ctx, entry.filter);
    GYRE_PUSH(gyre_js_allocator(ctx), &node->registrations, entry);
    GYRE_PUSH(gyre_js_allocator(ctx), nodes, gyre_web_wrap(node));
}

void gyre_observe_transiently(gyre_node *removed, gyre_node *old_parent) {
    if (!removed->document->forest->has_observers) return;
    for (gyre_node *node = old_parent; node; node = node->parent) {
        GYRE_EACH (gyre_registration, entry, &node->registrations) {
            if (!(entry->options & SUBTREE)) continue;
            add_registration(
                removed, (gyre_registration){entry->observer, entry->filter, entry->options, node});
            make_pending(gyre_js_as(gyre_realm_of_node(node), entry->observer, NULL));
        }
    }
}

/* The interfaces */

static JSValue read_filter(JSContext *ctx, JSValueConst init) {
    GYRE_VALUE(member, gyre_js_member(ctx, init, "attributeFilter"));
    if (JS_IsUndefined(member.value) || JS_IsException(member.value)) return member.value;
    uint32_t count;
    GYRE_VALUE(array, gyre_js_to_sequence(ctx, member.value, &count));
    if (JS_IsException(array.value)) return JS_EXCEPTION;
    GYRE_TEXT(names);
    for (uint32_t i = 0; i < count; i++) {
        GYRE_VALUE(each, JS_GetPropertyUint32(ctx, array.value, i));
        GYRE_STRING(name, each.value);
        if (!strpbrk(name.bytes, GYRE_WHITESPACE)) gyre_text_format(&names, "%s ", name.bytes);
    }
    return gyre_text_value(ctx, &names);
}

static JSValue observe(JSContext *ctx, observer *watcher, int argc, JSValueConst *argv) {
    gyre_node *node = gyre_js_struct(ctx, argv[0]);
    JSValueConst init = gyre_js_argument(argc, argv, 1);
    GYRE_VALUE(filter, read_filter(ctx, init));
    if (JS_IsException(filter.value)) return JS_EXCEPTION;
    unsigned options = 0, given = 0;
    for (size_t i = 0; i < GYRE_COUNT(option_names); i++) {
        GYRE_VALUE(member, gyre_js_member(ctx, init, option_names[i]));
        if (JS_IsException(member.value)) return JS_EXCEPTION;
        given |= (unsigned)!JS_IsUndefined(member.value) << i;
        options |= (unsigned)JS_ToBool(ctx, member.value) << i;
    }
    bool filtered = !JS_IsUndefined(filter.value);
    if ((given & OLD_ATTRIBUTE || filtered) && !(given & ATTRIBUTES)) options |= ATTRIBUTES;
    if (given & OLD_DATA && !(given & DATA)) options |= DATA;
    if (!(options & (CHILDREN | ATTRIBUTES | DATA)) ||
        ((options & OLD_ATTRIBUTE || filtered) && !(options & ATTRIBUTES)) ||
        (options & OLD_DATA && !(options & DATA)))
        return JS_ThrowTypeError(ctx, "observe: the options ask for nothing, or are at odds");
    gyre_forest_of(ctx)->has_observers = true;
    unregister(watcher, &watcher->transient_nodes, node);
    GYRE_EACH (gyre_registration, entry, &node->registrations) {
        if (entry->source || gyre_js_as(ctx, entry->observer, NULL) != watcher) continue;
        entry->options = options;
        gyre_js_assign(ctx, &entry->filter, JS_DupValue(ctx, filter.value));
        return JS_UNDEFINED;
    }
    add_registration(node, (gyre_registration){watcher->object.self, filter.value, options});
    return JS_UNDEFINED;
}

static JSValue take(JSContext *ctx, observer *watcher, int argc, JSValueConst *argv,
                    int disconnects) {
    JSValue records = take_records(watcher);
    if (!disconnects) return records;
    JS_FreeValue(ctx, records);
    unregister(watcher, &watcher->nodes, NULL);
    unregister(watcher, &watcher->transient_nodes, NULL);
    return JS_UNDEFINED;
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    observer *self = gyre_js_construct(ctx, new_target, &gyre_idl_MutationObserver);
    if (!self) return JS_EXCEPTION;
    self->callback = JS_DupValue(ctx, argv[0]);
    self->number = agent_of(ctx)->made++;
    return self->object.self;
}

static void visit_observer(void *object, gyre_js_visitor *visitor) {
    const observer *self = object;
    gyre_js_visit(visitor, self->callback);
    GYRE_EACH (JSValue, each, &self->records) gyre_js_visit(visitor, *each);
    GYRE_EACH (JSValue, each, &self->nodes) gyre_js_visit(visitor, *each);
    GYRE_EACH (JSValue, each, &self->transient_nodes) gyre_js_visit(visitor, *each);
}

static void finalize_observer(void *object) {
    observer *self = object;
    gyre_allocator *allocator = gyre_js_allocator(self->object.ctx);
    GYRE_VECTOR_FREE(allocator, &self->records);
    GYRE_VECTOR_FREE(allocator, &self->nodes);
    GYRE_VECTOR_FREE(allocator, &self->transient_nodes);
}

GYRE_INTERFACE(MutationObserver,
    .size = sizeof(observer), .visit = visit_observer, .finalize = finalize_observer,
    exact(
        constructor = construct,
        observe = observe,
        disconnect = take(true),
        takeRecords = take(false)));

static JSValue get_field(JSContext *ctx, record *known, int field) {
    return JS_DupValue(ctx, known->fields[field]);
}

static void visit_record(void *object, gyre_js_visitor *visitor) {
    for (int i = 0; i < FIELDS; i++) gyre_js_visit(visitor, ((record *)object)->fields[i]);
}

GYRE_INTERFACE(MutationRecord,
    .size = sizeof(record), .visit = visit_record,
    exact(
        type = get_field(TYPE),
        target = get_field(TARGET),
        addedNodes = get_field(ADDED),
        removedNodes = get_field(REMOVED),
        previousSibling = get_field(PREVIOUS),
        nextSibling = get_field(NEXT),
        attributeName = get_field(NAME),
        attributeNamespace = get_field(NAMESPACE),
        oldValue = get_field(OLD_VALUE)));
