/* What stands between an object's braces. */
#include "js/inspect/inspector.h"

#include <math.h>

enum { INHERITED_LEVELS = 3 };

static size_t item_limit(const inspector *in) {
    return (size_t)fmin(fmax(in->options.max_array_length, 0), UINT32_MAX);
}

static void write_omitted(inspector *in, size_t count) {
    if (!count) return;
    begin_entry(in);
    gyre_text_format(in->out, "... %zu more item%s", count, plural(count));
}

static void write_accessor(inspector *in, JSValueConst self, const JSPropertyDescriptor *property) {
    bool gets = JS_IsObject(property->getter), sets = JS_IsObject(property->setter);
    const char *label = !gets ? "Setter" : sets ? "Getter/Setter" : "Getter";
    int kind = sets ? GYRE_GETTERS_WITH_SETTER : GYRE_GETTERS_WITHOUT_SETTER;
    if (!gets || !(in->options.getters & kind)) {
        gyre_inspect_styled(in, STYLE_SPECIAL, "[%s]", label);
        return;
    }
    JSValue result = JS_Call(in->ctx, property->getter, self, 0, NULL);
    bool threw = JS_IsException(result), follows = JS_IsObject(result);
    JSValueConst value = gyre_inspect_hold(in, threw ? JS_GetException(in->ctx) : result);
    gyre_inspect_styled(in, STYLE_SPECIAL, "[%s%c", label, follows ? ']' : ':');
    put(in, threw ? " <Inspection threw (" : " ");
    gyre_inspect_indented(in, value, 2);
    if (threw) put(in, ")>");
    if (!follows) gyre_inspect_styled(in, STYLE_SPECIAL, "]");
}

static void write_stored(inspector *in, JSValueConst self, const JSPropertyDescriptor *property,
                         size_t indent) {
    if (JS_IsObject(property->getter) || JS_IsObject(property->setter))
        write_accessor(in, self, property);
    else
        gyre_inspect_indented(in, property->value, indent);
}

static void write_holes(inspector *in, size_t count) {
    begin_entry(in);
    gyre_inspect_styled(in, STYLE_UNDEFINED, "<%zu empty item%s>", count, plural(count));
}

static void write_items(inspector *in, const inspect_subject *list, size_t length) {
    JSPropertyEnum *keys = NULL; /* Listed at the first hole, to find where each gap ends. */
    uint32_t key_count = 0, next_key = 0;
    size_t index = 0, limit = item_limit(in);
    for (size_t shown = 0; index < length && shown < limit && !in->failed; shown++) {
        JSPropertyDescriptor item;
        JSAtom key = JS_NewAtomUInt32(in->ctx, index);
        bool present = gyre_inspect_own(in, list->value, key, &item);
        JS_FreeAtom(in->ctx, key);
        if (present) {
            begin_entry(in);
            write_stored(in, list->value, &item, 2);
            index++;
            continue;
        }
        if (!keys)
            JS_GetOwnPropertyNames(in->ctx, &keys, &key_count, list->value, JS_GPN_STRING_MASK);
        int64_t end = -1;
        while (end <= (int64_t)index && next_key < key_count)
            end = gyre_js_key_index(in->ctx, keys[next_key++].atom);
        size_t holes = (end > (int64_t)index ? GYRE_MIN((size_t)end, length) : length) - index;
        write_holes(in, holes);
        index += holes;
    }
    JS_FreePropertyEnum(in->ctx, keys, key_count);
    write_omitted(in, length - index);
}

static void write_pair_as_list(inspector *in, const JSValue *pair) {
    size_t start = in->out->length;
    inspect_subject list = {JS_UNDEFINED, .start = start, .opening = start,
                            .first_entry = in->entries.count, .is_list = true};
    put(in, "[");
    for (int i = 0; i < 2; i++) {
        begin_entry(in);
        gyre_inspect_value(in, pair[i]);
    }
    gyre_inspect_lay_out(in, &list);
}

static void write_collection(inspector *in, const inspect_subject *subject) {
    gyre_js_values items = {0};
    size_t step = gyre_js_yields_pairs(subject->value) ? 2 : 1;
    size_t total = gyre_js_list_collection(in->ctx, subject->value, item_limit(in),
                                           gyre_js_allocator(in->ctx), &items);
    in->indent += 2;
    for (size_t i = 0; i < items.count; i += step) {
        begin_entry(in);
        if (step == 2 && subject->kind != GYRE_CLASS_MAP) {
            write_pair_as_list(in, &items.items[i]);
            continue;
        }
        gyre_inspect_value(in, items.items[i]);
        if (step == 1) continue;
        put(in, " => ");
        gyre_inspect_value(in, items.items[i + 1]);
    }
    in->indent -= 2;
    write_omitted(in, total - items.count / step);
    gyre_js_free_values(in->ctx, &items);
}

static void begin_slot(inspector *in, const char *name) {
    begin_entry(in);
    gyre_inspect_styled(in, STYLE_STRING, "[%s]", name);
    put(in, ": ");
}

static void write_size(inspector *in, const char *name, size_t size) {
    begin_slot(in, name);
    gyre_inspect_value(in, JS_NewInt64(in->ctx, (int64_t)size));
}

static void write_buffer(inspector *in, gyre_js_buffer buffer) {
    begin_entry(in);
    gyre_inspect_styled(in, STYLE_SPECIAL, buffer.detached ? "(detached)" : "[Uint8Contents]");
    if (!buffer.detached) {
        size_t shown = GYRE_MIN(buffer.length, item_limit(in)), omitted = buffer.length - shown;
        put(in, ": <");
        for (size_t i = 0; i < shown; i++)
            gyre_text_format(in->out, i ? " %02x" : "%02x", buffer.bytes[i]);
        if (omitted) gyre_text_format(in->out, " ... %zu more byte%s", omitted, plural(omitted));
        put(in, ">");
    }
    write_size(in, "byteLength", buffer.length);
}

static void write_view(inspector *in, const inspect_subject *subject) {
    JSValueConst buffer;
    gyre_js_view view = gyre_js_view_of(subject->value, &buffer);
    if (subject->is_list) {
        write_items(in, subject, view.length / view.item_size);
        if (!in->options.show_hidden) return;
        write_size(in, "BYTES_PER_ELEMENT", view.item_size);
        write_size(in, "length", view.length / view.item_size);
    }
    write_size(in, "byteLength", view.length);
    write_size(in, "byteOffset", view.offset);
    begin_slot(in, "buffer");
    if (subject->is_list) /* Its bytes have just been shown. */
        gyre_text_format(in->out, "ArrayBuffer { [byteLength]: %zu }",
                         gyre_js_buffer_of(buffer).length);
    else
        gyre_inspect_indented(in, buffer, 2);
}

static void write_promise(inspector *in, JSValueConst promise) {
    JSPromiseStateEnum state = JS_PromiseState(in->ctx, promise);
    begin_entry(in);
    if (state == JS_PROMISE_PENDING) {
        gyre_inspect_styled(in, STYLE_SPECIAL, "<pending>");
        return;
    }
    if (state == JS_PROMISE_REJECTED) {
        gyre_inspect_styled(in, STYLE_SPECIAL, "<rejected>");
        put(in, " ");
    }
    gyre_inspect_indented(in, gyre_inspect_hold(in, JS_PromiseResult(in->ctx, promise)), 2);
}

/* Event handlers are left out. */
static bool is_shown(const JSCFunctionListEntry *member) {
    return member->def_type == JS_DEF_CGETSET_MAGIC && member->prop_flags & JS_PROP_ENUMERABLE &&
           strncmp(member->name, "on", 2) != 0;
}

/* The attribute to print in the given place, or NULL past the last. */
static const JSCFunctionListEntry *shown_at(const gyre_js_interface *interface, size_t place) {
    const char *name = interface->shown ? interface->shown[place] : NULL;
    for (size_t i = 0; i < interface->member_count; i++) {
        const JSCFunctionListEntry *member = &interface->members[i];
        if (!is_shown(member)) continue;
        if (interface->shown ? same_text(name, member->name) : place-- == 0) return member;
    }
    return NULL;
}

bool gyre_inspect_has_attributes(inspector *in, JSValueConst value) {
    const gyre_js_object *object = gyre_js_as(in->ctx, value, NULL);
    if (object && !object->interface->is_shown_as_in_node &&
        gyre_js_manners_of(in->ctx)->is_only_v8) {
        gyre_js_sample(in->ctx, "the printed form of an object of Node's");
        gyre_js_note_once(in->ctx, "Node prints %s objects in another form than gyre does.",
                          object->interface->name);
    }
    for (const gyre_js_interface *at = object ? object->interface : NULL; at; at = at->parent)
        if (at->shown_pairs || shown_at(at, 0)) return true;
    return false;
}

static JSValueConst item_at(inspector *in, JSValueConst array, uint32_t index) {
    return gyre_inspect_get(in, array, JS_NewAtomUInt32(in->ctx, index));
}

/* Takes over `array`. */
static void write_pairs(inspector *in, JSValue array) {
    JSValueConst pairs = gyre_inspect_hold(in, array);
    uint32_t count;
    JS_ToUint32(in->ctx, &count, gyre_inspect_get(in, pairs, in->atoms->length));
    uint32_t shown = GYRE_MIN(count, item_limit(in));
    for (uint32_t i = 0; i < shown; i++) {
        begin_entry(in);
        gyre_inspect_indented(in, item_at(in, item_at(in, pairs, i), 0), 2);
        put(in, " => ");
        gyre_inspect_indented(in, item_at(in, item_at(in, pairs, i), 1), 2);
    }
    write_omitted(in, count - shown);
}

/* Each goes through its getter, which notes a sampled input if it gives one away. */
static void write_attributes(inspector *in, JSValueConst self, const gyre_js_interface *interface) {
    if (interface->shown_pairs) {
        write_pairs(in, interface->shown_pairs(in->ctx, gyre_js_as(in->ctx, self, NULL)));
        return;
    }
    if (interface->parent) write_attributes(in, self, interface->parent);
    const JSCFunctionListEntry *member;
    for (size_t i = 0; !in->failed && (member = shown_at(interface, i)); i++) {
        JSValue value = member->u.getset.get.getter_magic(in->ctx, self, member->magic);
        if (JS_IsException(value)) {
            JS_FreeValue(in->ctx, JS_GetException(in->ctx));
            continue;
        }
        begin_entry(in);
        put(in, member->name);
        put(in, ": ");
        gyre_inspect_indented(in, gyre_inspect_hold(in, value), 2);
    }
}

void gyre_inspect_contents(inspector *in, inspect_subject *subject) {
    JSValueConst value = subject->value;
    uint32_t length;
    switch (subject->kind) {
    case GYRE_CLASS_ARRAY:
        JS_ToUint32(in->ctx, &length, gyre_inspect_get(in, value, in->atoms->length));
        write_items(in, subject, length);
        break;
    case GYRE_CLASS_MAP:
    case GYRE_CLASS_SET:
    case GYRE_CLASS_MAP_ITERATOR:
    case GYRE_CLASS_SET_ITERATOR: write_collection(in, subject); break;
    case GYRE_CLASS_TYPED_ARRAY:
    case GYRE_CLASS_DATA_VIEW: write_view(in, subject); break;
    case GYRE_CLASS_BUFFER:
    case GYRE_CLASS_SHARED_BUFFER: write_buffer(in, gyre_js_buffer_of(value)); break;
    case GYRE_CLASS_PROMISE: write_promise(in, value); break;
    case GYRE_CLASS_WEAK_MAP:
    case GYRE_CLASS_WEAK_SET: /* Even with show_hidden: what is left depends on the collector. */
        begin_entry(in);
        gyre_inspect_styled(in, STYLE_SPECIAL, "<items unknown>");
        break;
    case GYRE_CLASS_MODULE: break;
    default:
        write_attributes(in, value,
                         ((gyre_js_object *)gyre_js_as(in->ctx, value, NULL))->interface);
    }
}

static bool is_listed(const inspect_subject *subject, JSAtom key) {
    GYRE_EACH (JSAtom, listed, &subject->keys)
        if (*listed == key) return true;
    return false;
}

/* Adds the keys, other than methods, that the program's own classes give to an object. */
void gyre_inspect_list_inherited(inspector *in, inspect_subject *subject) {
    JSValueConst holder = subject->value;
    for (int level = 0; level < INHERITED_LEVELS && !in->failed; level++) {
        holder = gyre_inspect_prototype(in, holder);
        if (gyre_js_class(holder) != GYRE_CLASS_OBJECT) return;
        if (gyre_inspect_is_builtin_prototype(in, holder)) return;
        JSPropertyEnum *keys;
        uint32_t count;
        JS_GetOwnPropertyNames(in->ctx, &keys, &count, holder,
                               JS_GPN_STRING_MASK | JS_GPN_SYMBOL_MASK);
        for (uint32_t i = 0; i < count; i++) {
            JSPropertyDescriptor property;
            JSAtom key = keys[i].atom;
            if (key == in->atoms->constructor || is_listed(subject, key)) continue;
            if (gyre_inspect_own(in, holder, key, &property) &&
                !JS_IsFunction(in->ctx, property.value))
                GYRE_PUSH(in->allocator, &subject->keys, JS_DupAtom(in->ctx, key));
        }
        JS_FreePropertyEnum(in->ctx, keys, count);
    }
}

static bool find_property(inspector *in, JSValueConst holder, JSAtom key,
                          JSPropertyDescriptor *out) {
    int levels = in->options.show_hidden ? INHERITED_LEVELS : 0;
    while (!gyre_inspect_own(in, holder, key, out)) {
        holder = gyre_inspect_prototype(in, holder);
        if (levels-- == 0 || !JS_IsObject(holder)) return false;
    }
    return true;
}

/* With `compact: true`, a long value starts on the line after its name. */
static void write_compact_value(inspector *in, JSValueConst self,
                                const JSPropertyDescriptor *property) {
    size_t start = in->out->length;
    write_stored(in, self, property, 3);
    size_t length = in->out->length - start;
    if ((double)gyre_js_text_width(in->out->bytes + start, length) <= in->options.break_length)
        return;
    gyre_text_truncate(&in->scratch, 0);
    gyre_text_add(&in->scratch, in->out->bytes + start, length);
    gyre_text_truncate(in->out, start - 1);
    put_newline(in->out, in->indent + 3);
    gyre_text_add(in->out, in->scratch.bytes, length);
}

void gyre_inspect_properties(inspector *in, inspect_subject *subject) {
    for (size_t i = 0; i < subject->keys.count && !in->failed; i++) {
        JSAtom key = subject->keys.items[i];
        JSPropertyDescriptor property;
        bool found = find_property(in, subject->value, key, &property);
        if (!found && subject->kind != GYRE_CLASS_MODULE) continue;
        bool hidden = found && !(property.flags & JS_PROP_ENUMERABLE);
        begin_entry(in);
        if (hidden) put(in, "[");
        gyre_inspect_property_name(in, key);
        put(in, hidden ? "]: " : ": ");
        if (!found) {
            JS_FreeValue(in->ctx, JS_GetException(in->ctx));
            in->failed = false;
            gyre_inspect_styled(in, STYLE_SPECIAL, "<uninitialized>");
        } else if (in->options.compact == GYRE_COMPACT_TRUE && !subject->is_list) {
            write_compact_value(in, subject->value, &property);
        } else {
            write_stored(in, subject->value, &property, 2);
        }
    }
}
