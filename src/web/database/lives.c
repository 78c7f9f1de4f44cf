/* What keeps connections, transactions and requests alive: their realm, and their tasks. */
#include "web/database/database.h"

static gyre_js_object *first_of(const gyre_list *list) {
    return list->first ? GYRE_CONTAINER(list->first, gyre_db_life, link)->object : NULL;
}

static void free_lives(JSContext *ctx, void *state) {
    gyre_list *lists = state;
    for (int kind = 0; kind < GYRE_DB_KINDS; kind++)
        GYRE_LIST_EACH (gyre_db_life, life, &lists[kind], link) {
            if (kind == GYRE_DB_TRANSACTIONS)
                gyre_db_drop_operations((gyre_db_transaction *)life->object);
            gyre_web_release(life->object);
        }
}

/* #close-a-database-connection, forced. */
static void leave(JSContext *ctx, void *state) {
    const gyre_list *lists = state;
    for (void *each; (each = first_of(&lists[GYRE_DB_TRANSACTIONS]));) {
        gyre_db_transaction *transaction = each;
        if (transaction->mode != GYRE_READ_ONLY)
            gyre_js_sample(ctx, "whether a transaction commits as its frame or worker ends");
        gyre_db_abort(transaction,
                      gyre_web_dom_exception(ctx, "AbortError", "The connection was closed."));
    }
    for (void *each; (each = first_of(&lists[GYRE_DB_CONNECTIONS]));) gyre_db_close(each);
    for (void *each; (each = first_of(&lists[GYRE_DB_OPENERS]));) gyre_db_dismiss_opener(each);
}

static gyre_list *list_of(JSContext *ctx, int kind) {
    static const gyre_js_state_type type = {sizeof(gyre_list[GYRE_DB_KINDS]), .free = free_lives,
                                            .leave = leave};
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    return (gyre_list *)gyre_js_state(ctx, &type) + kind;
}

void gyre_db_join(gyre_db_life *life, void *object, int kind) {
    life->object = gyre_web_hold(object);
    gyre_list_append(list_of(life->object->ctx, kind), &life->link);
}

void gyre_db_part_from(gyre_db_life *life, int kind) {
    gyre_list_remove(list_of(life->object->ctx, kind), &life->link);
    gyre_web_release(life->object);
}

void gyre_db_drop_object(void *object) {
    gyre_web_release(object);
}

void gyre_db_start(JSContext *from, const gyre_work_type *type, void *object, gyre_time usual,
                   gyre_task **out) {
    gyre_loop *loop = gyre_js_loop(((const gyre_js_object *)object)->ctx);
    if (loop != gyre_js_loop(from)) gyre_js_wake_other_agent(from);
    gyre_loop_start_io(loop, GYRE_SOURCE_DATABASE, usual, (gyre_work){type, gyre_web_hold(object)},
                       out);
}

void gyre_db_post(const gyre_work_type *type, void *object) {
    gyre_loop_post(gyre_js_loop(((const gyre_js_object *)object)->ctx), GYRE_SOURCE_DATABASE,
                   (gyre_work){type, gyre_web_hold(object)}, NULL);
}
