/* IndexedDB, #transaction-lifecycle, #transaction-scheduling and #transaction */
#include "web/database/database.h"

static JSContext *realm_of(const gyre_db_transaction *transaction) {
    return transaction->target.object.ctx;
}

static gyre_db_operation *first_operation(const gyre_db_transaction *transaction) {
    return GYRE_LIST_ITEM(transaction->operations.first, gyre_db_operation, link);
}

static void go_on(JSContext *from, gyre_db_transaction *transaction);

/* Scheduling: a store is held by one writer or by any number of readers, in order of creation. */

static void grant(JSContext *from, gyre_table *table) {
    GYRE_LIST_EACH (gyre_db_claim, claim, &table->waiting, link) {
        bool writes = claim->transaction->mode != GYRE_READ_ONLY;
        if (table->holders && (writes || table->is_written)) return;
        gyre_list_remove(&table->waiting, &claim->link);
        table->holders++;
        table->is_written = writes;
        claim->is_held = true;
        claim->transaction->awaited--;
        go_on(from, claim->transaction);
    }
}

/* Lets others have its stores, and its connection close. */
static void finish(gyre_db_transaction *transaction) {
    gyre_db_connection *connection = transaction->connection;
    transaction->state = GYRE_FINISHED;
    gyre_undo_forget(&transaction->log);
    for (size_t i = 0; i < transaction->scope.parts.count; i++) {
        gyre_db_claim *claim = &transaction->claims[i];
        if (claim->is_held)
            claim->table->holders--;
        else
            gyre_list_remove(&claim->table->waiting, &claim->link);
        grant(realm_of(transaction), claim->table);
    }
    connection->unfinished--;
    if (connection->is_closing) gyre_db_close(connection);
    gyre_db_part_from(&transaction->life, GYRE_DB_TRANSACTIONS);
}

static void fire_last_event(gyre_db_transaction *transaction, bool aborted) {
    JSContext *ctx = realm_of(transaction);
    gyre_db_connection *connection = transaction->connection;
    bool is_upgrade = connection->upgrade == transaction;
    if (is_upgrade) connection->upgrade = NULL;
    if (is_upgrade && aborted) gyre_db_close(connection);
    gyre_target_fire(&transaction->target,
                     gyre_event_new(ctx, &gyre_idl_Event, aborted ? "abort" : "complete",
                                    aborted ? GYRE_EVENT_BUBBLES : 0));
    if (is_upgrade) gyre_db_upgrade_ended(connection, aborted);
}

/* #commit-a-transaction */
static void complete(void *data) {
    gyre_db_transaction *transaction = data;
    const gyre_db_connection *connection = transaction->connection;
    transaction->task = NULL;
    gyre_undo_forget(&transaction->log);
    if (transaction->mode == GYRE_VERSION_CHANGE)
        gyre_db_commit_schema(connection->database, connection->schema);
    finish(transaction);
    fire_last_event(transaction, false);
}

static void tell_aborted(void *data) {
    fire_last_event(data, true);
}

static void fail_request(void *data) {
    gyre_db_request *request = data;
    gyre_db_settle(
        request,
        gyre_web_dom_exception(request->target.object.ctx, "AbortError",
                               "The transaction was aborted, so the request cannot be fulfilled."),
        true);
    gyre_db_announce(request);
}

/* #abort-an-upgrade-transaction */
static void revert_schema(gyre_db_transaction *transaction) {
    gyre_db_connection *connection = transaction->connection;
    connection->schema = connection->database->schema;
    GYRE_EACH (JSValue, value, &transaction->handles) {
        gyre_db_handle *handle = gyre_js_struct(realm_of(transaction), *value);
        gyre_db_part *old = gyre_db_part_with_table(connection->schema, handle->part->table);
        if (old)
            handle->part = old;
        else
            gyre_db_delete_part(NULL, handle->part);
    }
}

void gyre_db_abort(gyre_db_transaction *transaction, JSValue error) {
    static const gyre_work_type failing = GYRE_DB_WORK("error of the aborted request queued",
                                                       fail_request),
                                aborting = GYRE_DB_WORK("transaction aborted", tell_aborted);
    if (transaction->awaited)
        gyre_js_sample(realm_of(transaction),
                       "when a transaction that waits for another is aborted");
    transaction->error = error;
    if (transaction->task) gyre_task_cancel(transaction->task);
    gyre_undo_to(&transaction->log, 0);
    if (transaction->mode == GYRE_VERSION_CHANGE) revert_schema(transaction);
    GYRE_LIST_EACH (gyre_db_operation, operation, &transaction->operations, link)
        if (operation->request) gyre_db_post(&failing, operation->request);
    gyre_db_drop_operations(transaction);
    gyre_db_post(&aborting, transaction);
    finish(transaction);
}

void gyre_db_deactivate(gyre_db_transaction *transaction, unsigned flags, JSValueConst error) {
    JSContext *ctx = realm_of(transaction);
    transaction->is_busy = false;
    if (transaction->state == GYRE_ACTIVE) {
        transaction->state = first_operation(transaction) ? GYRE_INACTIVE : GYRE_COMMITTING;
        if (flags & GYRE_EVENT_LISTENER_THREW)
            gyre_db_abort(
                transaction,
                gyre_web_dom_exception(ctx, "AbortError", "Uncaught exception in event handler."));
        else if (!JS_IsNull(error) && !(flags & GYRE_EVENT_CANCELED))
            gyre_db_abort(transaction, JS_DupValue(ctx, error));
    }
    go_on(ctx, transaction);
}

static bool is_heard(const gyre_db_transaction *transaction, const gyre_db_request *request) {
    return gyre_target_has_listener(&request->target, "success") ||
           gyre_target_has_listener(&transaction->target, "success") ||
           gyre_target_has_listener(&transaction->connection->target, "success");
}

/* The end of #asynchronously-execute-a-request, then #fire-a-success-event or an error event. */
static void deliver(void *data) {
    gyre_db_transaction *transaction = data;
    JSContext *ctx = realm_of(transaction);
    gyre_db_operation *operation = first_operation(transaction);
    if (transaction->state == GYRE_FINISHED) return; /* A quiet task cannot be cancelled. */
    bool is_quiet = !transaction->task;
    transaction->task = NULL;
    gyre_db_carry_out(operation);
    GYRE_OWNED gyre_db_request *request = gyre_web_hold(operation->request);
    GYRE_VALUE(outcome, JS_DupValue(ctx, operation->outcome));
    bool failed = operation->has_failed;
    if (failed && is_quiet) gyre_loop_reveal_quiet_work(gyre_js_loop(ctx));
    if (failed && (!request || transaction->state == GYRE_COMMITTING)) {
        gyre_db_abort(transaction, JS_DupValue(ctx, outcome.value));
        return;
    }
    if (operation->cursor) gyre_db_cursor_arrive(operation);
    gyre_list_remove(&transaction->operations, &operation->link);
    gyre_db_operation_free(operation);
    transaction->has_backlog = first_operation(transaction);
    if (transaction->state == GYRE_INACTIVE) transaction->state = GYRE_ACTIVE;
    if (request) gyre_db_settle(request, JS_DupValue(ctx, outcome.value), failed);
    unsigned flags =
        failed || (request && is_heard(transaction, request)) ? gyre_db_announce(request) : 0;
    gyre_db_deactivate(transaction, flags, failed ? outcome.value : JS_NULL);
}

static void go_on(JSContext *from, gyre_db_transaction *transaction) {
    static const gyre_work_type answer = GYRE_DB_WORK("result of the transaction begun", deliver),
                                commit = GYRE_DB_WORK("commit of the transaction begun", complete);
    if (transaction->awaited || transaction->is_busy || transaction->state == GYRE_FINISHED) return;
    transaction->is_busy = true;
    const gyre_db_operation *next = first_operation(transaction);
    bool in_stride = transaction->has_backlog;
    if (!next) {
        gyre_db_start(from, &commit, transaction,
                      transaction->log.changes.count ? GYRE_DB_WRITE : GYRE_DB_TRIP,
                      &transaction->task);
    } else if (!in_stride || (next->request && is_heard(transaction, next->request))) {
        gyre_db_start(from, &answer, transaction, in_stride ? GYRE_DB_FOLLOW : GYRE_DB_TRIP,
                      &transaction->task);
    } else { /* A thousand writes that nothing listens to are not a thousand choices. */
        transaction->had_quiet_work = true;
        if (next->request) next->request->was_quiet = true;
        gyre_loop_post_quiet(gyre_js_loop(from), GYRE_SOURCE_DATABASE,
                             (gyre_work){&answer, gyre_web_hold(transaction)});
    }
}

/* #cleanup-indexed-database-transactions */
static void clean_up(void *data) {
    gyre_db_deactivate(data, 0, JS_NULL);
}

static gyre_target *parent_of(gyre_target *target, const gyre_event *event) {
    return &((gyre_db_transaction *)target)->connection->target;
}

gyre_db_transaction *gyre_db_begin(gyre_db_connection *connection, gyre_db_mode mode,
                                   const gyre_db_part *scope) {
    static const gyre_target_type type = {parent_of, .listener_added = gyre_db_listener_added};
    static const gyre_work_type cleaning = GYRE_DB_WORK("transaction begun", clean_up);
    JSContext *ctx = connection->target.object.ctx;
    gyre_db_transaction *self = gyre_js_create(ctx, &gyre_idl_IDBTransaction);
    self->target.type = &type;
    self->connection = connection;
    self->held_connection = gyre_web_wrap(connection);
    self->error = JS_NULL;
    self->mode = mode;
    self->scope = *scope;
    self->is_busy = true;
    self->log.allocator = gyre_js_allocator(ctx);
    self->awaited = scope->parts.count;
    self->claims = gyre_allocate(self->log.allocator, (self->awaited + 1) * sizeof *self->claims);
    connection->unfinished++;
    gyre_db_join(&self->life, self, GYRE_DB_TRANSACTIONS);
    for (size_t i = 0; i < scope->parts.count; i++) {
        gyre_table *table = scope->parts.items[i]->table;
        self->claims[i] = (gyre_db_claim){.transaction = self, table};
        gyre_list_append(&table->waiting, &self->claims[i].link);
        grant(ctx, table);
    }
    if (mode != GYRE_VERSION_CHANGE)
        gyre_loop_after_checkpoint(gyre_js_loop(ctx), (gyre_work){&cleaning, gyre_web_hold(self)});
    return self;
}

bool gyre_db_require_active(JSContext *ctx, const gyre_db_transaction *transaction) {
    if (transaction->state == GYRE_ACTIVE) return true;
    gyre_web_throw(ctx, "TransactionInactiveError", "The transaction %s.",
                   transaction->state == GYRE_INACTIVE ? "is not active" : "has finished");
    return false;
}

static const gyre_db_part *scope_of(const gyre_db_transaction *transaction) {
    return transaction->mode == GYRE_VERSION_CHANGE ? transaction->connection->schema
                                                    : &transaction->scope;
}

static JSValue throw_finished(JSContext *ctx) {
    return gyre_web_throw(ctx, "InvalidStateError", "The transaction has finished.");
}

static JSValue object_store(JSContext *ctx, gyre_db_transaction *transaction, int argc,
                            JSValueConst *argv) {
    GYRE_TEXT(name);
    if (!gyre_key_of_name(ctx, argv[0], &name)) return JS_EXCEPTION;
    if (transaction->state == GYRE_FINISHED) return throw_finished(ctx);
    gyre_db_part *store = gyre_db_find_part(scope_of(transaction), &name);
    return store ? gyre_db_handle_for(transaction, NULL, store)
                 : gyre_db_throw_unknown(ctx, "object store");
}

static JSValue commit_method(JSContext *ctx, gyre_db_transaction *transaction, int argc,
                             JSValueConst *argv) {
    if (transaction->state != GYRE_ACTIVE)
        return gyre_web_throw(ctx, "InvalidStateError", "The transaction is not active.");
    transaction->state = GYRE_COMMITTING;
    return JS_UNDEFINED;
}

static JSValue abort_method(JSContext *ctx, gyre_db_transaction *transaction, int argc,
                            JSValueConst *argv) {
    if (transaction->had_quiet_work && transaction->state != GYRE_ACTIVE)
        gyre_loop_reveal_quiet_work(gyre_js_loop(ctx));
    if (transaction->state >= GYRE_COMMITTING) return throw_finished(ctx);
    gyre_db_abort(transaction, JS_NULL);
    return JS_UNDEFINED;
}

enum { STORE_NAMES, MODE, DURABILITY, CONNECTION, FAILURE };

static JSValue get(JSContext *ctx, const gyre_db_transaction *transaction, int which) {
    switch (which) {
    case STORE_NAMES: return gyre_db_list_names(ctx, scope_of(transaction));
    case MODE: return gyre_web_enum_name(ctx, GYRE_DB_MODES, (int)transaction->mode);
    case DURABILITY: return gyre_web_enum_name(ctx, GYRE_DB_DURABILITIES, transaction->durability);
    case CONNECTION: return gyre_web_wrap(transaction->connection);
    default: return JS_DupValue(ctx, transaction->error);
    }
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_db_transaction *transaction = object;
    gyre_js_visit(visitor, transaction->held_connection);
    gyre_js_visit(visitor, transaction->error);
    GYRE_EACH (JSValue, handle, &transaction->handles) gyre_js_visit(visitor, *handle);
}

static void finalize(void *object) {
    gyre_db_transaction *transaction = object;
    gyre_allocator *allocator = transaction->log.allocator;
    gyre_undo_forget(&transaction->log);
    GYRE_VECTOR_FREE(allocator, &transaction->handles);
    GYRE_VECTOR_FREE(allocator, &transaction->scope.parts);
    gyre_release(allocator, transaction->claims);
}

GYRE_INTERFACE(IDBTransaction,
    .size = sizeof(gyre_db_transaction), .visit = visit, .finalize = finalize,
    exact(
        objectStoreNames = get(STORE_NAMES),
        mode = get(MODE),
        durability = get(DURABILITY),
        db = get(CONNECTION),
        error = get(FAILURE),
        objectStore = object_store,
        commit = commit_method,
        abort = abort_method,
        onabort, oncomplete, onerror));
