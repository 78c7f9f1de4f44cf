#include "dom/tree/reactions.h"

enum { MOST_ARGUMENTS = 4 };

typedef struct {
    gyre_link link;
    gyre_reaction_kind kind;
    gyre_definition *definition;
    int argc;
    JSValue argv[MOST_ARGUMENTS];
} reaction;

gyre_custom *gyre_make_customizable(gyre_node *element, const char *is) {
    if (!element->custom)
        element->custom = gyre_allocate(element->data.allocator, sizeof(gyre_custom));
    if (is) element->custom->is = is;
    return element->custom;
}

void gyre_custom_visit(const gyre_custom *custom, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, custom->internals);
    GYRE_LIST_EACH (reaction, each, &custom->reactions, link)
        for (int i = 0; i < each->argc; i++) gyre_js_visit(visitor, each->argv[i]);
}

void gyre_custom_free(gyre_custom *custom, gyre_allocator *allocator) {
    GYRE_LIST_EACH (reaction, each, &custom->reactions, link) gyre_release(allocator, each);
    gyre_release(allocator, custom);
}

/* False if it has none. The caller frees the arguments. */
static bool take_reaction(gyre_node *element, reaction *taken) {
    reaction *first = GYRE_LIST_ITEM(element->custom->reactions.first, reaction, link);
    if (!first) return false;
    gyre_list_remove(&element->custom->reactions, &first->link);
    *taken = *first;
    gyre_release(element->data.allocator, first);
    return true;
}

static void free_arguments(JSContext *ctx, int argc, const JSValue *argv) {
    for (int i = 0; i < argc; i++) JS_FreeValue(ctx, argv[i]);
}

void gyre_forget_reactions(gyre_node *element) {
    for (reaction each; take_reaction(element, &each);)
        free_arguments(gyre_realm_of_node(element), each.argc, each.argv);
}

static void perform(gyre_node *element, reaction *next) {
    JSContext *ctx = next->definition->ctx;
    if (next->kind != GYRE_UPGRADE) {
        JS_FreeValue(ctx,
                     gyre_js_call_reporting(ctx, next->definition->callbacks[next->kind],
                                            element->target.object.self, next->argc, next->argv));
    } else if (!gyre_upgrade(element, next->definition)) {
        gyre_js_report_pending(gyre_js_realm_of_callback(ctx, next->definition->constructor));
    }
    free_arguments(ctx, next->argc, next->argv);
}

/* #invoke-custom-element-reactions. The queue may grow meanwhile, and ends empty. */
static void invoke(gyre_nodes *queue) {
    for (size_t i = 0; i < queue->count; i++)
        for (reaction next; take_reaction(queue->items[i], &next);) perform(queue->items[i], &next);
    gyre_nodes_free(queue);
}

static void invoke_backup(void *forest) {
    invoke(&((gyre_forest *)forest)->backup_queue);
}

/* #enqueue-an-element-on-the-appropriate-element-queue */
static void enqueue(gyre_node *element, reaction model) {
    static const gyre_work_type backup = {"custom element's reaction", invoke_backup};
    gyre_forest *forest = element->document->forest;
    reaction *made = gyre_allocate(element->data.allocator, sizeof *made);
    *made = model;
    gyre_list_append(&element->custom->reactions, &made->link);
    if (!forest->reaction_scopes && !forest->backup_queue.count)
        gyre_loop_queue_microtask(gyre_js_loop(gyre_realm_of_node(element)),
                                  (gyre_work){&backup, forest});
    gyre_nodes_add(forest->reaction_scopes ? &forest->element_queues : &forest->backup_queue,
                   element);
}

void gyre_react(gyre_node *element, gyre_reaction_kind kind, int argc, const JSValue *argv) {
    reaction made = {.kind = kind, element->custom->definition, argc};
    for (int i = 0; i < argc; i++) made.argv[i] = argv[i];
    if (JS_IsObject(made.definition->callbacks[kind]))
        enqueue(element, made);
    else
        free_arguments(gyre_realm_of_node(element), argc, argv);
}

void gyre_react_to_attribute(gyre_node *element, gyre_qname name, const gyre_text *old,
                             const char *value, size_t length) {
    JSContext *ctx = gyre_realm_of_node(element);
    bool is_observed = false;
    GYRE_EACH (const char *, each, &element->custom->definition->observed)
        is_observed |= *each == name.local;
    if (!is_observed) return;
    JSValue arguments[] = {JS_NewString(ctx, name.local), old ? gyre_text_value(ctx, old) : JS_NULL,
                           value ? JS_NewStringLen(ctx, value, length) : JS_NULL,
                           gyre_nullable_string(ctx, name.ns)};
    gyre_react(element, GYRE_ATTRIBUTE_CHANGED, GYRE_COUNT(arguments), arguments);
}

void gyre_react_by_upgrade(gyre_node *element, gyre_definition *definition) {
    enqueue(element, (reaction){.kind = GYRE_UPGRADE, definition});
}

gyre_reaction_scope gyre_begin_reactions(JSContext *ctx) {
    gyre_forest *forest = gyre_forest_of(ctx);
    forest->reaction_scopes++;
    return (gyre_reaction_scope){forest, forest->element_queues.count};
}

JSValue gyre_end_reactions(JSContext *ctx, gyre_reaction_scope scope, JSValue result) {
    gyre_forest *forest = scope.forest;
    forest->reaction_scopes--;
    if (forest->element_queues.count == scope.start) return result;
    JSValue error = JS_IsException(result) ? JS_GetException(ctx) : JS_UNDEFINED;
    /* The queue has left the stack, so what its reactions enqueue goes to an outer one. */
    gyre_nodes queue = {0};
    for (size_t i = scope.start; i < forest->element_queues.count; i++)
        GYRE_PUSH(gyre_js_allocator(ctx), &queue, forest->element_queues.items[i]);
    forest->element_queues.count = scope.start;
    if (!scope.start) GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &forest->element_queues);
    invoke(&queue);
    return JS_IsException(result) ? JS_Throw(ctx, error) : result;
}
