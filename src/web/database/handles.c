/* What IDBObjectStore and IDBIndex have in common, and the rest of IDBIndex. */
#include "web/database/database.h"

JSValue gyre_db_handle_for(gyre_db_transaction *transaction, gyre_db_handle *store,
                           gyre_db_part *part) {
    JSContext *ctx = transaction->target.object.ctx;
    GYRE_EACH (JSValue, value, &transaction->handles)
        if (((const gyre_db_handle *)gyre_js_struct(ctx, *value))->part == part)
            return JS_DupValue(ctx, *value);
    gyre_db_handle *handle =
        gyre_js_create(ctx, store ? &gyre_idl_IDBIndex : &gyre_idl_IDBObjectStore);
    handle->transaction = transaction;
    handle->store = store ? store : handle;
    handle->part = part;
    handle->held_transaction = gyre_web_wrap(transaction);
    handle->held_store = gyre_web_wrap(store);
    handle->key_path = JS_UNDEFINED;
    GYRE_PUSH(gyre_js_allocator(ctx), &transaction->handles, handle->object.self);
    return gyre_web_wrap(handle);
}

static const char *kind_of(const gyre_db_handle *handle) {
    return handle->store == handle ? "object store" : "index";
}

bool gyre_db_require_existing(JSContext *ctx, const gyre_db_handle *handle) {
    if (!handle->part->is_deleted) return true;
    gyre_web_throw(ctx, "InvalidStateError", "The %s has been deleted.", kind_of(handle));
    return false;
}

bool gyre_db_require_writable(JSContext *ctx, const gyre_db_transaction *transaction) {
    if (transaction->mode != GYRE_READ_ONLY) return true;
    gyre_web_throw(ctx, "ReadOnlyError", "The transaction is read-only.");
    return false;
}

bool gyre_db_may_use(JSContext *ctx, const gyre_db_handle *handle, gyre_db_purpose purpose) {
    const gyre_db_transaction *transaction = handle->transaction;
    if (purpose == GYRE_DB_TO_ALTER && transaction->mode != GYRE_VERSION_CHANGE) {
        gyre_web_throw(ctx, "InvalidStateError",
                       "The database is not running a version change transaction.");
        return false;
    }
    return gyre_db_require_existing(ctx, handle) && gyre_db_require_active(ctx, transaction) &&
           (purpose != GYRE_DB_TO_WRITE || gyre_db_require_writable(ctx, transaction));
}

JSValue gyre_db_throw_taken(JSContext *ctx, const char *what) {
    return gyre_web_throw(ctx, "ConstraintError", "An %s with the specified name already exists.",
                          what);
}

JSValue gyre_db_throw_unknown(JSContext *ctx, const char *what) {
    return gyre_web_throw(ctx, "NotFoundError", "The specified %s was not found.", what);
}

JSValue gyre_db_get_common(JSContext *ctx, gyre_db_handle *handle, int which) {
    if (which == GYRE_DB_NAME) return gyre_key_to_value(ctx, handle->part->name.bytes);
    if (JS_IsUndefined(handle->key_path))
        handle->key_path = gyre_key_path_to_value(ctx, &handle->part->path);
    return JS_DupValue(ctx, handle->key_path);
}

JSValue gyre_db_set_name(JSContext *ctx, gyre_db_handle *handle, JSValueConst value) {
    GYRE_TEXT(name);
    if (!gyre_key_of_name(ctx, value, &name) || !gyre_db_may_use(ctx, handle, GYRE_DB_TO_ALTER))
        return JS_EXCEPTION;
    gyre_db_part *owner =
        handle->store == handle ? handle->transaction->connection->schema : handle->store->part;
    const gyre_db_part *namesake = gyre_db_find_part(owner, &name);
    if (namesake && namesake != handle->part) return gyre_db_throw_taken(ctx, kind_of(handle));
    gyre_db_rename_part(owner, handle->part, &name);
    return JS_UNDEFINED;
}

void gyre_db_visit_handle(void *object, gyre_js_visitor *visitor) {
    const gyre_db_handle *handle = object;
    gyre_js_visit(visitor, handle->held_transaction);
    gyre_js_visit(visitor, handle->held_store);
    gyre_js_visit(visitor, handle->key_path);
}

enum { STORE, MULTI_ENTRY, UNIQUE };

static JSValue get_of_index(JSContext *ctx, const gyre_db_handle *index, int which) {
    if (which == STORE) return gyre_web_wrap(index->store);
    return JS_NewBool(ctx, which == UNIQUE ? index->part->is_unique : index->part->is_multi_entry);
}

GYRE_INTERFACE(IDBIndex,
    .size = sizeof(gyre_db_handle), .visit = gyre_db_visit_handle,
    IDBSource,
    exact(
        objectStore = get_of_index(STORE),
        multiEntry = get_of_index(MULTI_ENTRY),
        unique = get_of_index(UNIQUE)));
