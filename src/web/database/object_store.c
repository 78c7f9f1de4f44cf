/* IndexedDB, #object-store-interface */
#include "web/database/database.h"

static bool refuse_data(JSContext *ctx, const char *reason) {
    gyre_web_throw(ctx, "DataError", "%s", reason);
    return false;
}

/* #add-or-put */
static bool take_record(JSContext *ctx, gyre_db_operation *operation, JSValueConst value,
                        JSValueConst key) {
    const gyre_db_part *store = operation->handle->part;
    if (store->path.exists && !JS_IsUndefined(key))
        return refuse_data(ctx, "The object store uses in-line keys and the key parameter was "
                                "provided.");
    if (!store->path.exists && !store->has_generator && JS_IsUndefined(key))
        return refuse_data(ctx, "The object store uses out-of-line keys and has no key generator "
                                "and the key parameter was not provided.");
    if ((!JS_IsUndefined(key) && !gyre_key_require(ctx, key, &operation->key)) ||
        !gyre_db_may_use(ctx, operation->handle, GYRE_DB_TO_WRITE) ||
        !gyre_db_take_value(ctx, operation, value))
        return false;
    if (!store->path.exists) return true;
    GYRE_VALUE(found, gyre_key_path_evaluate(ctx, &store->path, operation->copy));
    if (!JS_IsUndefined(found.value)) return gyre_key_require(ctx, found.value, &operation->key);
    if (!store->has_generator)
        return refuse_data(ctx, "Evaluating the object store's key path did not yield a value.");
    return gyre_key_path_inject(ctx, &store->path, operation->copy, NULL) ||
           refuse_data(ctx, "A generated key could not be inserted into the value.");
}

static JSValue store_record(JSContext *ctx, gyre_db_handle *store, int argc, JSValueConst *argv,
                            int kind) {
    if (!gyre_db_may_use(ctx, store, GYRE_DB_TO_WRITE)) return JS_EXCEPTION;
    gyre_db_operation *operation = gyre_db_operation_new(store, gyre_db_run_store);
    operation->kind = kind;
    return gyre_db_place(operation, store,
                         take_record(ctx, operation, argv[0], gyre_js_argument(argc, argv, 1)));
}

static JSValue delete_records(JSContext *ctx, gyre_db_handle *store, int argc, JSValueConst *argv,
                              bool all) {
    if (!gyre_db_may_use(ctx, store, GYRE_DB_TO_WRITE)) return JS_EXCEPTION;
    gyre_db_operation *operation = gyre_db_operation_new(store, gyre_db_run_delete);
    return gyre_db_place(operation, store,
                         all || gyre_key_range_convert(ctx, argv[0], false, &operation->range));
}

static JSValue find_index(JSContext *ctx, gyre_db_handle *store, int argc, JSValueConst *argv) {
    GYRE_TEXT(name);
    if (!gyre_key_of_name(ctx, argv[0], &name) || !gyre_db_require_existing(ctx, store))
        return JS_EXCEPTION;
    if (store->transaction->state == GYRE_FINISHED)
        return gyre_web_throw(ctx, "InvalidStateError", "The transaction has finished.");
    gyre_db_part *index = gyre_db_find_part(store->part, &name);
    return index ? gyre_db_handle_for(store->transaction, store, index)
                 : gyre_db_throw_unknown(ctx, "index");
}

static JSValue add_index(JSContext *ctx, gyre_db_handle *store, JSValueConst *argv,
                         JSValueConst options, gyre_db_part *model) {
    if (!gyre_key_of_name(ctx, argv[0], &model->name) ||
        !gyre_key_path_convert(ctx, argv[1], &model->path))
        return JS_EXCEPTION;
    int is_multi_entry = gyre_js_boolean_member(ctx, options, "multiEntry");
    int is_unique = is_multi_entry < 0 ? -1 : gyre_js_boolean_member(ctx, options, "unique");
    if (is_unique < 0 || !gyre_db_may_use(ctx, store, GYRE_DB_TO_ALTER)) return JS_EXCEPTION;
    if (gyre_db_find_part(store->part, &model->name)) return gyre_db_throw_taken(ctx, "index");
    if (!model->path.is_valid)
        return gyre_web_throw(ctx, "SyntaxError", "The keyPath argument is not a valid key path.");
    if (is_multi_entry && model->path.is_array)
        return gyre_web_throw(ctx, "InvalidAccessError",
                              "With multiEntry, the key path cannot be an array.");
    model->is_multi_entry = is_multi_entry;
    model->is_unique = is_unique;
    gyre_database *database = store->transaction->connection->database;
    JSValue index = gyre_db_handle_for(store->transaction, store,
                                       gyre_db_add_part(database, store->part, model));
    gyre_db_place(gyre_db_operation_new(gyre_js_struct(ctx, index), gyre_db_run_fill_index), NULL,
                  true);
    return index;
}

static JSValue create_index(JSContext *ctx, gyre_db_handle *store, int argc, JSValueConst *argv) {
    gyre_db_part model = {{gyre_js_allocator(ctx)}, .path = {{gyre_js_allocator(ctx)}}};
    JSValue result = add_index(ctx, store, argv, gyre_js_argument(argc, argv, 2), &model);
    gyre_text_free(&model.name);
    gyre_text_free(&model.path.text);
    return result;
}

static JSValue delete_index(JSContext *ctx, gyre_db_handle *store, int argc, JSValueConst *argv) {
    GYRE_TEXT(name);
    if (!gyre_key_of_name(ctx, argv[0], &name) || !gyre_db_may_use(ctx, store, GYRE_DB_TO_ALTER))
        return JS_EXCEPTION;
    gyre_db_part *index = gyre_db_find_part(store->part, &name);
    if (!index) return gyre_db_throw_unknown(ctx, "index");
    gyre_db_delete_part(store->part, index);
    return JS_UNDEFINED;
}

enum { INDEX_NAMES, TRANSACTION, AUTO_INCREMENT };

static JSValue get_of_store(JSContext *ctx, const gyre_db_handle *store, int which) {
    switch (which) {
    case INDEX_NAMES: return gyre_db_list_names(ctx, store->part);
    case TRANSACTION: return gyre_web_wrap(store->transaction);
    default: return JS_NewBool(ctx, store->part->has_generator);
    }
}

GYRE_INTERFACE(IDBObjectStore,
    .size = sizeof(gyre_db_handle), .visit = gyre_db_visit_handle,
    IDBSource,
    exact(
        indexNames = get_of_store(INDEX_NAMES),
        transaction = get_of_store(TRANSACTION),
        autoIncrement = get_of_store(AUTO_INCREMENT),
        put = store_record(GYRE_DB_PUT),
        add = store_record(GYRE_DB_ADD),
        delete = delete_records(false),
        clear = delete_records(true),
        index = find_index,
        createIndex = create_index,
        deleteIndex = delete_index));
