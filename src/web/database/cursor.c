/* IndexedDB, #cursor-interface */
#include "web/database/database.h"

enum { KEY, PRIMARY_KEY, VALUE, SOURCE, REQUEST, FIELDS, DIRECTION };

struct gyre_db_cursor {
    gyre_js_object object;
    gyre_db_handle *source;
    JSValue fields[FIELDS]; /* The first three are JS_UNINITIALIZED until they are asked for. */
    gyre_direction direction;
    gyre_key_range ahead;
    gyre_key position; /* As a record has it. */
    size_t primary_at;
    gyre_clone *value;
    bool has_arrived;
};

static bool has_values(const gyre_db_cursor *cursor) {
    return cursor->object.interface == &gyre_idl_IDBCursorWithValue;
}

/* #iterate-a-cursor */
static JSValue run_move(JSContext *ctx, gyre_db_operation *operation) {
    gyre_db_cursor *cursor = operation->cursor;
    const gyre_record *record = NULL;
    for (uint32_t i = 0; i < operation->count && (!i || record); i++)
        record = gyre_table_step(cursor->source->part->table, &cursor->ahead, cursor->direction);
    if (!record) return JS_NULL;
    gyre_text_add(&operation->key, record->key, record->length);
    operation->primary_at = record->primary_at;
    if (has_values(cursor))
        operation->value = gyre_web_clone_share(gyre_db_value_of(cursor->source, record));
    return gyre_web_wrap(cursor);
}

void gyre_db_cursor_arrive(gyre_db_operation *operation) {
    gyre_db_cursor *cursor = operation->cursor;
    cursor->has_arrived = operation->key.length;
    for (int i = KEY; i <= VALUE; i++)
        gyre_js_assign(cursor->object.ctx, &cursor->fields[i],
                       cursor->has_arrived ? JS_UNINITIALIZED : JS_UNDEFINED);
    gyre_text_truncate(&cursor->position, 0);
    gyre_text_add(&cursor->position, operation->key.bytes, operation->key.length);
    cursor->primary_at = operation->primary_at;
    gyre_web_clone_free(cursor->value);
    cursor->value = operation->value;
    operation->value = NULL;
}

static gyre_db_operation *new_move(gyre_db_cursor *cursor, uint32_t count) {
    gyre_db_operation *operation = gyre_db_operation_new(cursor->source, run_move);
    operation->cursor = gyre_web_hold(cursor);
    operation->count = count;
    return operation;
}

JSValue gyre_db_open_cursor(JSContext *ctx, gyre_db_handle *handle, int argc, JSValueConst *argv,
                            int kind) {
    int direction = GYRE_NEXT;
    if (!gyre_web_enum_argument(ctx, gyre_js_argument(argc, argv, 1), "direction", GYRE_DIRECTIONS,
                                &direction) ||
        !gyre_db_may_use(ctx, handle, GYRE_DB_TO_READ))
        return JS_EXCEPTION;
    GYRE_OWNED gyre_db_cursor *cursor =
        gyre_js_create(handle->object.ctx,
                       kind == GYRE_DB_KEY ? &gyre_idl_IDBCursor : &gyre_idl_IDBCursorWithValue);
    cursor->source = handle;
    cursor->fields[SOURCE] = gyre_web_wrap(handle);
    cursor->direction = (gyre_direction)direction;
    cursor->ahead = gyre_key_range_everything(gyre_js_allocator(ctx));
    cursor->position.allocator = gyre_js_allocator(ctx);
    if (!gyre_key_range_convert(ctx, gyre_js_argument(argc, argv, 0), true, &cursor->ahead))
        return JS_EXCEPTION;
    JSValue request = gyre_db_place(new_move(cursor, 1), handle, true);
    cursor->fields[REQUEST] = JS_DupValue(ctx, request);
    return request;
}

static bool require_arrived(JSContext *ctx, const gyre_db_cursor *cursor) {
    if (cursor->has_arrived) return true;
    gyre_web_throw(ctx, "InvalidStateError",
                   "The cursor is being iterated or has iterated past its end.");
    return false;
}

static bool may_use(JSContext *ctx, const gyre_db_cursor *cursor, bool writes) {
    const gyre_db_transaction *transaction = cursor->source->transaction;
    return gyre_db_require_active(ctx, transaction) &&
           (!writes || gyre_db_require_writable(ctx, transaction)) &&
           gyre_db_require_existing(ctx, cursor->source);
}

static JSValue move(JSContext *ctx, gyre_db_cursor *cursor, uint32_t count) {
    if (!may_use(ctx, cursor, false) || !require_arrived(ctx, cursor)) return JS_EXCEPTION;
    gyre_db_operation *operation = new_move(cursor, count);
    operation->request = gyre_web_hold(gyre_js_struct(ctx, cursor->fields[REQUEST]));
    operation->request->is_done = cursor->has_arrived = false;
    JS_FreeValue(ctx, gyre_db_place(operation, NULL, true));
    return JS_UNDEFINED;
}

static JSValue advance(JSContext *ctx, gyre_db_cursor *cursor, int argc, JSValueConst *argv) {
    uint32_t count;
    if (!gyre_db_to_count(ctx, argv[0], &count)) return JS_EXCEPTION;
    return count ? move(ctx, cursor, count) : JS_ThrowTypeError(ctx, "advance: the count is 0");
}

/* Moves to a key, or to a key and a primary key. */
static JSValue move_to(JSContext *ctx, gyre_db_cursor *cursor, JSValueConst *keys, int count) {
    GYRE_TEXT(goal);
    if (!require_arrived(ctx, cursor)) return JS_EXCEPTION;
    for (int i = 0; i < count; i++)
        if (!gyre_key_require(ctx, keys[i], &goal)) return JS_EXCEPTION;
    bool upwards = cursor->direction < GYRE_PREVIOUS;
    size_t length = count == 1 && cursor->primary_at ? cursor->primary_at : cursor->position.length;
    if (gyre_key_compare(goal.bytes, goal.length, cursor->position.bytes, length) !=
        (upwards ? 1 : -1))
        return gyre_web_throw(ctx, "DataError",
                              "The parameter is %s than or equal to this cursor's position.",
                              upwards ? "less" : "greater");
    gyre_key_range_cut(&cursor->ahead, upwards, goal.bytes, goal.length, false);
    return move(ctx, cursor, 1);
}

static JSValue go_on(JSContext *ctx, gyre_db_cursor *cursor, int argc, JSValueConst *argv) {
    if (JS_IsUndefined(gyre_js_argument(argc, argv, 0))) return move(ctx, cursor, 1);
    return may_use(ctx, cursor, false) ? move_to(ctx, cursor, argv, 1) : JS_EXCEPTION;
}

static JSValue go_to_primary_key(JSContext *ctx, gyre_db_cursor *cursor, int argc,
                                 JSValueConst *argv) {
    if (!may_use(ctx, cursor, false)) return JS_EXCEPTION;
    if (cursor->source->store == cursor->source)
        return gyre_web_throw(ctx, "InvalidAccessError", "The cursor's source is not an index.");
    if (cursor->direction != GYRE_NEXT && cursor->direction != GYRE_PREVIOUS)
        return gyre_web_throw(ctx, "InvalidAccessError",
                              "The cursor's direction is not 'next' or 'prev'.");
    return move_to(ctx, cursor, argv, 2);
}

static bool keeps_key(JSContext *ctx, const gyre_db_operation *operation) {
    const gyre_key_path *path = &operation->handle->part->path;
    if (!path->exists) return true;
    GYRE_VALUE(found, gyre_key_path_evaluate(ctx, path, operation->copy));
    GYRE_TEXT(key);
    if (!gyre_key_require(ctx, found.value, &key)) return false;
    if (!gyre_key_order(&key, &operation->key)) return true;
    gyre_web_throw(ctx, "DataError", "The value's key differs from the cursor's primary key.");
    return false;
}

static JSValue change(JSContext *ctx, gyre_db_cursor *cursor, int argc, JSValueConst *argv,
                      bool deletes) {
    if (!may_use(ctx, cursor, true) || !require_arrived(ctx, cursor)) return JS_EXCEPTION;
    if (!has_values(cursor))
        return gyre_web_throw(ctx, "InvalidStateError", "The cursor is a key cursor.");
    gyre_db_operation *operation = gyre_db_operation_new(
        cursor->source->store, deletes ? gyre_db_run_delete : gyre_db_run_store);
    gyre_key *key = &operation->key;
    gyre_text_add(key, cursor->position.bytes + cursor->primary_at,
                  cursor->position.length - cursor->primary_at);
    for (int upwards = 0; deletes && upwards < 2; upwards++)
        gyre_key_range_cut(&operation->range, upwards, key->bytes, key->length, false);
    return gyre_db_place(
        operation, cursor,
        deletes || (gyre_db_take_value(ctx, operation, argv[0]) && keeps_key(ctx, operation)));
}

static JSValue get(JSContext *ctx, gyre_db_cursor *cursor, int which) {
    if (which == DIRECTION) return gyre_web_enum_name(ctx, GYRE_DIRECTIONS, (int)cursor->direction);
    if (JS_IsUninitialized(cursor->fields[which])) {
        const char *key = cursor->position.bytes + (which == KEY ? 0 : cursor->primary_at);
        JSValue made = which == VALUE ? gyre_web_deserialize(ctx, cursor->value, NULL)
                                      : gyre_key_to_value(ctx, key);
        if (JS_IsException(made)) return made;
        cursor->fields[which] = made;
    }
    return JS_DupValue(ctx, cursor->fields[which]);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    for (int i = 0; i < FIELDS; i++) gyre_js_visit(visitor, ((gyre_db_cursor *)object)->fields[i]);
}

static void finalize(void *object) {
    gyre_db_cursor *cursor = object;
    gyre_key_range_free(&cursor->ahead);
    gyre_text_free(&cursor->position);
    gyre_web_clone_free(cursor->value);
}

GYRE_INTERFACE(IDBCursor,
    .size = sizeof(gyre_db_cursor), .visit = visit, .finalize = finalize,
    exact(
        source = get(SOURCE),
        direction = get(DIRECTION),
        key = get(KEY),
        primaryKey = get(PRIMARY_KEY),
        request = get(REQUEST),
        advance = advance,
        continue = go_on,
        continuePrimaryKey = go_to_primary_key,
        update = change(false),
        delete = change(true)));

GYRE_INTERFACE(IDBCursorWithValue, exact(value = get(VALUE)));
