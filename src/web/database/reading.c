/* IndexedDB, #object-store-retrieval-operation and #index-retrieval-operation */
#include "web/database/database.h"

typedef struct {
    gyre_js_object object;
    JSValue fields[3]; /* By kind: the value, the primary key, the key. */
} record_object;

static JSValue get_field(JSContext *ctx, const record_object *record, int kind) {
    return JS_DupValue(ctx, record->fields[kind]);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const record_object *record = object;
    for (size_t i = 0; i < GYRE_COUNT(record->fields); i++)
        gyre_js_visit(visitor, record->fields[i]);
}

GYRE_INTERFACE(IDBRecord,
    .size = sizeof(record_object), .visit = visit,
    exact(
        key = get_field(GYRE_DB_RECORD),
        primaryKey = get_field(GYRE_DB_KEY),
        value = get_field(GYRE_DB_VALUE)));

gyre_clone *gyre_db_value_of(const gyre_db_handle *handle, const gyre_record *record) {
    if (record->value) return record->value;
    return gyre_table_find(handle->store->part->table, record->key + record->primary_at,
                           record->length - record->primary_at)
        ->value;
}

static JSValue show(JSContext *ctx, const gyre_db_handle *handle, const gyre_record *record,
                    int kind) {
    if (kind == GYRE_DB_KEY) return gyre_key_to_value(ctx, record->key + record->primary_at);
    JSValue value = gyre_web_deserialize(ctx, gyre_db_value_of(handle, record), NULL);
    if (kind == GYRE_DB_VALUE || JS_IsException(value)) return value;
    record_object *whole = gyre_js_create(ctx, &gyre_idl_IDBRecord);
    whole->fields[GYRE_DB_VALUE] = value;
    whole->fields[GYRE_DB_KEY] = show(ctx, handle, record, GYRE_DB_KEY);
    whole->fields[GYRE_DB_RECORD] = gyre_key_to_value(ctx, record->key);
    return whole->object.self;
}

static const gyre_record *step(gyre_db_operation *operation) {
    return gyre_table_step(operation->handle->part->table, &operation->range, operation->direction);
}

static JSValue run_get(JSContext *ctx, gyre_db_operation *operation) {
    const gyre_record *record = step(operation);
    return record ? show(ctx, operation->handle, record, operation->kind) : JS_UNDEFINED;
}

static JSValue run_get_all(JSContext *ctx, gyre_db_operation *operation) {
    GYRE_VALUE(list, JS_NewArray(ctx));
    const gyre_record *record;
    for (uint32_t i = 0; (!operation->count || i < operation->count) && (record = step(operation));
         i++) {
        JSValue item = show(ctx, operation->handle, record, operation->kind);
        if (JS_IsException(item)) return item;
        JS_DefinePropertyValueUint32(ctx, list.value, i, item, JS_PROP_C_W_E);
    }
    return JS_DupValue(ctx, list.value);
}

static JSValue run_count(JSContext *ctx, gyre_db_operation *operation) {
    int64_t count = 0;
    while (step(operation)) count++;
    return JS_NewInt64(ctx, count);
}

static JSValue place_query(JSContext *ctx, gyre_db_operation *operation, JSValueConst query) {
    return gyre_db_place(
        operation, operation->handle,
        gyre_db_may_use(ctx, operation->handle, GYRE_DB_TO_READ) &&
            gyre_key_range_convert(ctx, query, operation->run != run_get, &operation->range));
}

JSValue gyre_db_get(JSContext *ctx, gyre_db_handle *handle, int argc, JSValueConst *argv,
                    int kind) {
    gyre_db_operation *operation = gyre_db_operation_new(handle, run_get);
    operation->kind = kind;
    return place_query(ctx, operation, argv[0]);
}

JSValue gyre_db_count(JSContext *ctx, gyre_db_handle *handle, int argc, JSValueConst *argv) {
    return place_query(ctx, gyre_db_operation_new(handle, run_count),
                       gyre_js_argument(argc, argv, 0));
}

bool gyre_db_to_count(JSContext *ctx, JSValueConst value, uint32_t *out) {
    int64_t count;
    if (!gyre_js_to_enforced_integer(ctx, "count", value, &count)) return false;
    if (count > UINT32_MAX) JS_ThrowTypeError(ctx, "count: the value is out of range");
    *out = (uint32_t)count;
    return count <= UINT32_MAX;
}

/* #create-a-request-to-retrieve-multiple-items */
JSValue gyre_db_get_all(JSContext *ctx, gyre_db_handle *handle, int argc, JSValueConst *argv,
                        int kind) {
    JSValueConst first = gyre_js_argument(argc, argv, 0), second = gyre_js_argument(argc, argv, 1);
    uint32_t count = 0;
    int direction = GYRE_NEXT;
    if (kind != GYRE_DB_RECORD && !JS_IsUndefined(second) && !gyre_db_to_count(ctx, second, &count))
        return JS_EXCEPTION;
    GYRE_VALUE(query, JS_DupValue(ctx, first));
    if (kind == GYRE_DB_RECORD || (JS_IsObject(first) && !gyre_key_has_right_type(first) &&
                                   !gyre_js_as(ctx, first, &gyre_idl_IDBKeyRange))) {
        GYRE_VALUE(limit, gyre_js_member(ctx, first, "count"));
        count = 0;
        if (JS_IsException(limit.value) ||
            (!JS_IsUndefined(limit.value) && !gyre_db_to_count(ctx, limit.value, &count)) ||
            !gyre_web_enum_member(ctx, first, "direction", GYRE_DIRECTIONS, &direction))
            return JS_EXCEPTION;
        gyre_js_assign(ctx, &query.value, gyre_js_member(ctx, first, "query"));
        if (JS_IsException(query.value)) return JS_EXCEPTION;
    }
    gyre_db_operation *operation = gyre_db_operation_new(handle, run_get_all);
    operation->kind = kind;
    operation->count = count;
    operation->direction = (gyre_direction)direction;
    return place_query(ctx, operation, query.value);
}
