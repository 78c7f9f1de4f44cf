/* IndexedDB, #database-interface */
#include "web/database/database.h"

gyre_db_connection *gyre_db_connect(JSContext *ctx, gyre_database *database) {
    static const gyre_target_type type = {.listener_added = gyre_db_listener_added};
    gyre_db_connection *connection = gyre_js_create(ctx, &gyre_idl_IDBDatabase);
    connection->target.type = &type;
    connection->database = database;
    connection->schema = database->schema;
    gyre_db_join(&connection->life, connection, GYRE_DB_CONNECTIONS);
    gyre_list_append(&database->connections, &connection->link);
    return connection;
}

/* #close-a-database-connection. The last transaction to finish calls it again. */
void gyre_db_close(gyre_db_connection *connection) {
    JSContext *ctx = connection->target.object.ctx;
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    connection->is_closing = true;
    if (connection->is_closed || connection->unfinished) return;
    connection->is_closed = true;
    gyre_list_remove(&connection->database->connections, &connection->link);
    gyre_db_proceed(ctx, connection->database);
    gyre_db_part_from(&connection->life, GYRE_DB_CONNECTIONS);
}

static JSValue close_method(JSContext *ctx, gyre_db_connection *connection, int argc,
                            JSValueConst *argv) {
    gyre_db_close(connection);
    return JS_UNDEFINED;
}

/* Adds the stores that `names` names to `scope`, and counts those that there are not. */
static bool find_stores(JSContext *ctx, const gyre_db_connection *connection, JSValueConst names,
                        gyre_db_part *scope, size_t *unknown) {
    int is_list = JS_IsObject(names) ? gyre_js_is_iterable(ctx, names) : 0;
    uint32_t count = 1;
    GYRE_VALUE(list, is_list > 0 ? gyre_js_to_sequence(ctx, names, &count) : JS_UNDEFINED);
    if (is_list < 0 || JS_IsException(list.value)) return false;
    for (uint32_t i = 0; i < count; i++) {
        GYRE_VALUE(each,
                   is_list ? JS_GetPropertyUint32(ctx, list.value, i) : JS_DupValue(ctx, names));
        GYRE_TEXT(name);
        if (!gyre_key_of_name(ctx, each.value, &name)) return false;
        gyre_db_part *store = gyre_db_find_part(connection->schema, &name);
        *unknown += !store;
        if (store && !gyre_db_find_part(scope, &name)) gyre_db_list_part(scope, store);
    }
    return true;
}

static JSValue begin_in_scope(JSContext *ctx, gyre_db_connection *connection, int argc,
                              JSValueConst *argv, gyre_db_part *scope) {
    size_t unknown = 0;
    int mode = GYRE_READ_ONLY, durability = 0;
    if (!find_stores(ctx, connection, argv[0], scope, &unknown) ||
        !gyre_web_enum_argument(ctx, gyre_js_argument(argc, argv, 1), "mode", GYRE_DB_MODES,
                                &mode) ||
        !gyre_web_enum_member(ctx, gyre_js_argument(argc, argv, 2), "durability",
                              GYRE_DB_DURABILITIES, &durability))
        return JS_EXCEPTION;
    if (connection->upgrade)
        return gyre_web_throw(ctx, "InvalidStateError", "A version change transaction is running.");
    if (connection->is_closing)
        return gyre_web_throw(ctx, "InvalidStateError", "The database connection is closing.");
    if (unknown)
        return gyre_web_throw(ctx, "NotFoundError",
                              "One of the specified object stores was not found.");
    if (!scope->parts.count)
        return gyre_web_throw(ctx, "InvalidAccessError", "The storeNames parameter was empty.");
    if (mode == GYRE_VERSION_CHANGE)
        return JS_ThrowTypeError(ctx, "transaction: the mode must be readonly or readwrite");
    gyre_db_transaction *transaction = gyre_db_begin(connection, (gyre_db_mode)mode, scope);
    transaction->durability = durability;
    return transaction->target.object.self;
}

static JSValue transaction(JSContext *ctx, gyre_db_connection *connection, int argc,
                           JSValueConst *argv) {
    gyre_db_part scope = {0};
    JSValue result = begin_in_scope(ctx, connection, argc, argv, &scope);
    if (JS_IsException(result)) GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &scope.parts);
    return result;
}

static bool may_alter(JSContext *ctx, const gyre_db_connection *connection) {
    if (connection->upgrade) return gyre_db_require_active(ctx, connection->upgrade);
    gyre_web_throw(ctx, "InvalidStateError",
                   "The database is not running a version change transaction.");
    return false;
}

static JSValue add_store(JSContext *ctx, gyre_db_connection *connection, JSValueConst name,
                         JSValueConst options, gyre_db_part *model) {
    if (!gyre_key_of_name(ctx, name, &model->name)) return JS_EXCEPTION;
    int has_generator = gyre_js_boolean_member(ctx, options, "autoIncrement");
    GYRE_VALUE(path, has_generator < 0 ? JS_EXCEPTION : gyre_js_member(ctx, options, "keyPath"));
    if (JS_IsException(path.value) ||
        (!gyre_js_is_nullish(path.value) &&
         !gyre_key_path_convert(ctx, path.value, &model->path)) ||
        !may_alter(ctx, connection))
        return JS_EXCEPTION;
    if (model->path.exists && !model->path.is_valid)
        return gyre_web_throw(ctx, "SyntaxError", "The keyPath option is not a valid key path.");
    if (gyre_db_find_part(connection->schema, &model->name))
        return gyre_db_throw_taken(ctx, "object store");
    if (has_generator && model->path.exists && (model->path.is_array || !model->path.text.length))
        return gyre_web_throw(ctx, "InvalidAccessError",
                              "With autoIncrement, the key path cannot be empty or an array.");
    model->has_generator = has_generator;
    return gyre_db_handle_for(connection->upgrade, NULL,
                              gyre_db_add_part(connection->database, connection->schema, model));
}

static JSValue create_store(JSContext *ctx, gyre_db_connection *connection, int argc,
                            JSValueConst *argv) {
    gyre_db_part model = {{gyre_js_allocator(ctx)}, .path = {{gyre_js_allocator(ctx)}}};
    JSValue result = add_store(ctx, connection, argv[0], gyre_js_argument(argc, argv, 1), &model);
    gyre_text_free(&model.name);
    gyre_text_free(&model.path.text);
    return result;
}

static JSValue delete_store(JSContext *ctx, gyre_db_connection *connection, int argc,
                            JSValueConst *argv) {
    GYRE_TEXT(name);
    if (!gyre_key_of_name(ctx, argv[0], &name) || !may_alter(ctx, connection)) return JS_EXCEPTION;
    gyre_db_part *store = gyre_db_find_part(connection->schema, &name);
    if (!store) return gyre_db_throw_unknown(ctx, "object store");
    gyre_db_delete_part(connection->schema, store);
    return JS_UNDEFINED;
}

enum { NAME, VERSION, STORE_NAMES };

static JSValue get(JSContext *ctx, const gyre_db_connection *connection, int which) {
    const gyre_db_part *schema = connection->schema;
    switch (which) {
    case NAME: return gyre_key_to_value(ctx, schema->name.bytes);
    case VERSION: return JS_NewInt64(ctx, schema->version);
    default: return gyre_db_list_names(ctx, schema);
    }
}

GYRE_INTERFACE(IDBDatabase,
    .size = sizeof(gyre_db_connection),
    exact(
        name = get(NAME),
        version = get(VERSION),
        objectStoreNames = get(STORE_NAMES),
        transaction = transaction,
        close = close_method,
        createObjectStore = create_store,
        deleteObjectStore = delete_store,
        onabort, onclose, onerror, onversionchange));
