/* The operations that wait in a transaction. */
#include "web/database/database.h"

gyre_db_operation *gyre_db_operation_new(gyre_db_handle *handle,
                                         JSValue (*run)(JSContext *, gyre_db_operation *)) {
    gyre_allocator *allocator = gyre_js_allocator(handle->object.ctx);
    gyre_db_operation *operation = gyre_allocate(allocator, sizeof *operation);
    operation->run = run;
    operation->handle = handle;
    operation->range = gyre_key_range_everything(allocator);
    operation->key.allocator = allocator;
    operation->copy = JS_UNDEFINED;
    return operation;
}

void gyre_db_operation_free(gyre_db_operation *operation) {
    JSContext *ctx = operation->handle->object.ctx;
    gyre_web_release(operation->request);
    gyre_web_release(operation->cursor);
    gyre_key_range_free(&operation->range);
    gyre_text_free(&operation->key);
    gyre_web_clone_free(operation->value);
    JS_FreeValue(ctx, operation->copy);
    JS_FreeValue(ctx, operation->outcome);
    gyre_release(gyre_js_allocator(ctx), operation);
}

void gyre_db_drop_operations(gyre_db_transaction *transaction) {
    GYRE_LIST_EACH (gyre_db_operation, operation, &transaction->operations, link)
        gyre_db_operation_free(operation);
    transaction->operations = (gyre_list){0};
}

void gyre_db_carry_out(gyre_db_operation *operation) {
    if (operation->has_run) return;
    JSContext *ctx = operation->handle->object.ctx;
    gyre_undo_log *log = &operation->handle->transaction->log;
    size_t before = log->changes.count;
    operation->outcome = operation->run(ctx, operation);
    operation->has_run = true;
    operation->has_failed = JS_IsException(operation->outcome);
    if (!operation->has_failed) return;
    operation->outcome = JS_GetException(ctx);
    gyre_undo_to(log, before);
}

JSValue gyre_db_place(gyre_db_operation *operation, const void *source, bool is_valid) {
    JSContext *ctx = operation->handle->object.ctx;
    gyre_db_transaction *transaction = operation->handle->transaction;
    /* Converting an argument may have run script that ended the transaction. */
    if (!is_valid || !gyre_db_may_use(ctx, operation->handle, GYRE_DB_TO_READ)) {
        gyre_db_operation_free(operation);
        return JS_EXCEPTION;
    }
    if (source) {
        operation->request = gyre_db_request_new(ctx, &gyre_idl_IDBRequest);
        operation->request->source = gyre_web_wrap(source);
        operation->request->transaction = gyre_web_wrap(transaction);
    }
    gyre_list_append(&transaction->operations, &operation->link);
    /* In an upgrade, it must meet the indexes that there are now. */
    if (transaction->mode == GYRE_VERSION_CHANGE) gyre_db_carry_out(operation);
    return gyre_web_wrap(operation->request);
}
