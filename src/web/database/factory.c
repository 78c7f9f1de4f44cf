/* IndexedDB, #factory-interface */
#include "web/database/database.h"
#include "web/database/install.h"
#include "web/url/url_text.h"

static bool has_storage(JSContext *ctx) {
    if (strcmp(gyre_web_origin(ctx), "null") != 0) return true;
    gyre_web_throw(ctx, "SecurityError",
                   "Access to the Indexed Database API is denied in this context.");
    return false;
}

static JSValue request(JSContext *ctx, const gyre_js_object *factory, int argc, JSValueConst *argv,
                       bool deletes) {
    GYRE_TEXT(name);
    int64_t version = deletes ? -1 : 0;
    if (!gyre_key_of_name(ctx, argv[0], &name)) return JS_EXCEPTION;
    if (!deletes && !JS_IsUndefined(gyre_js_argument(argc, argv, 1))) {
        if (!gyre_js_to_enforced_integer(ctx, "IDBFactory.open", argv[1], &version))
            return JS_EXCEPTION;
        if (!version) return JS_ThrowTypeError(ctx, "IDBFactory.open: the version must not be 0");
    }
    if (!has_storage(factory->ctx)) return JS_EXCEPTION;
    return gyre_db_open(factory->ctx, gyre_db_named(factory->ctx, &name), version);
}

typedef struct {
    JSContext *ctx;
    JSValue settlers[2], list;
} listing;

static void give_list(void *data) {
    listing *self = data;
    if (!gyre_js_realm_is_closed(self->ctx))
        JS_FreeValue(self->ctx,
                     gyre_js_call(self->ctx, self->settlers[0], JS_UNDEFINED, 1, &self->list));
}

static void drop_listing(void *data) {
    listing *self = data;
    for (int i = 0; i < 2; i++) JS_FreeValue(self->ctx, self->settlers[i]);
    JS_FreeValue(self->ctx, self->list);
    gyre_release(gyre_js_allocator(self->ctx), self);
}

/* The list is made in parallel, and may be out of date by the time that it comes. */
static void make_list(void *data) {
    static const gyre_work_type work = {"list of databases asked for", give_list, drop_listing};
    listing *asked = data;
    JSContext *ctx = asked->ctx;
    listing *self = gyre_allocate(gyre_js_allocator(ctx), sizeof *self);
    *self = (listing){ctx, {JS_DupValue(ctx, asked->settlers[0])}, JS_NewArray(ctx)};
    uint32_t count = 0;
    GYRE_EACH (gyre_database *, each, gyre_db_all(ctx)) {
        const gyre_db_part *schema = (*each)->schema;
        if (!schema->version || strcmp((*each)->origin, gyre_web_origin(ctx)) != 0) continue;
        JSValue info = JS_NewObject(ctx);
        JS_DefinePropertyValueStr(ctx, info, "name", gyre_key_to_value(ctx, schema->name.bytes),
                                  JS_PROP_C_W_E);
        JS_DefinePropertyValueStr(ctx, info, "version", JS_NewInt64(ctx, schema->version),
                                  JS_PROP_C_W_E);
        JS_DefinePropertyValueUint32(ctx, self->list, count++, info, JS_PROP_C_W_E);
    }
    if (count > 1) gyre_js_sample(ctx, "the order in which databases are listed");
    gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_DATABASE, GYRE_DB_TRIP,
                       (gyre_work){&work, self}, NULL);
}

static JSValue databases(JSContext *ctx, const gyre_js_object *factory, int argc,
                         JSValueConst *argv) {
    static const gyre_work_type work = {"listing of databases begun", make_list, drop_listing};
    if (!has_storage(factory->ctx)) return gyre_promise_rejected(ctx);
    listing *self = gyre_allocate(gyre_js_allocator(ctx), sizeof *self);
    self->ctx = factory->ctx;
    JSValue promise = JS_NewPromiseCapability(ctx, self->settlers);
    gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_DATABASE, GYRE_AT_ONCE,
                       (gyre_work){&work, self}, NULL);
    return promise;
}

static JSValue compare(JSContext *ctx, void *factory, int argc, JSValueConst *argv) {
    GYRE_TEXT(first);
    GYRE_TEXT(second);
    if (!gyre_key_require(ctx, argv[0], &first) || !gyre_key_require(ctx, argv[1], &second))
        return JS_EXCEPTION;
    return JS_NewInt32(ctx, gyre_key_order(&first, &second));
}

GYRE_INTERFACE(IDBFactory,
    exact(
        open = request(false),
        deleteDatabase = request(true),
        databases = databases,
        cmp = compare));

static JSValue get_factory(JSContext *ctx, JSValueConst self) {
    return gyre_singleton(ctx, &gyre_idl_IDBFactory);
}

GYRE_MEMBERS(database_globals, Window,
    exact(indexedDB = get_factory));

bool gyre_web_build_database_global(JSContext *ctx, const char *name) {
    static const gyre_js_interface *const interfaces[] = {
        &gyre_idl_IDBFactory,     &gyre_idl_IDBRequest,  &gyre_idl_IDBOpenDBRequest,
        &gyre_idl_IDBDatabase,    &gyre_idl_IDBIndex,    &gyre_idl_IDBTransaction,
        &gyre_idl_IDBObjectStore, &gyre_idl_IDBCursor,   &gyre_idl_IDBCursorWithValue,
        &gyre_idl_IDBRecord,      &gyre_idl_IDBKeyRange, &gyre_idl_IDBVersionChangeEvent,
        &gyre_idl_DOMStringList};
    if (strcmp(name, "indexedDB") != 0)
        return gyre_web_expose_named(ctx, name, interfaces, GYRE_COUNT(interfaces));
    gyre_js_define_globals(ctx, database_globals, GYRE_COUNT(database_globals));
    return true;
}
