/* IndexedDB, #object-store-storage-operation and #object-store-deletion-operation */
#include "web/database/database.h"

#include <math.h>

#define LAST_GENERATED ((int64_t)1 << 53)

typedef struct {
    JSContext *ctx;
    gyre_undo_log *log;
    const char *key; /* The record's primary key. */
    size_t length;
    bool is_adding;
} indexing;

/* False if a unique index has that key for another record. What is no key is left out. */
static bool change_entry(const indexing *job, const gyre_db_part *index, JSValueConst value) {
    JSContext *ctx = job->ctx;
    GYRE_TEXT(key);
    gyre_key_status status = gyre_key_try(ctx, value, &key);
    if (status == GYRE_KEY_THREW) JS_FreeValue(ctx, JS_GetException(ctx));
    if (status != GYRE_KEY_VALID) return true;
    size_t primary_at = key.length;
    gyre_text_add(&key, job->key, job->length);
    gyre_record *entry = gyre_table_find(index->table, key.bytes, key.length);
    if (!job->is_adding && entry) gyre_table_remove(job->log, index->table, entry);
    if (!job->is_adding || entry) return true;
    if (index->is_unique && gyre_table_find(index->table, key.bytes, primary_at)) return false;
    gyre_table_add(job->log, index->table, &key, primary_at, NULL);
    return true;
}

/* False with a ConstraintError pending. */
static bool change_index(const indexing *job, const gyre_db_part *index, JSValueConst value) {
    JSContext *ctx = job->ctx;
    GYRE_VALUE(found, gyre_key_path_evaluate(ctx, &index->path, value));
    bool is_spread = index->is_multi_entry && gyre_js_class(found.value) == GYRE_CLASS_ARRAY;
    uint32_t count = 1;
    if (is_spread) JS_ToUint32(ctx, &count, JS_GetPropertyStr(ctx, found.value, "length"));
    for (uint32_t i = 0; i < count; i++) {
        GYRE_VALUE(key, is_spread ? JS_GetPropertyUint32(ctx, found.value, i)
                                  : JS_DupValue(ctx, found.value));
        if (change_entry(job, index, key.value)) continue;
        GYRE_VALUE(name, gyre_key_to_value(ctx, index->name.bytes));
        GYRE_ENDS(gyre_string_end) gyre_string text = gyre_string_of(ctx, name.value);
        gyre_web_throw(ctx, "ConstraintError",
                       "Unable to add key to index '%.100s': at least one key does not satisfy the "
                       "uniqueness requirements.",
                       text.bytes);
        return false;
    }
    return true;
}

static bool change_indexes(const indexing *job, const gyre_db_part *store, JSValueConst value) {
    if (JS_IsException(value)) return false;
    GYRE_EACH (gyre_db_part *, index, &store->parts)
        if (!change_index(job, *index, value)) return false;
    return true;
}

static bool remove_record(JSContext *ctx, const gyre_db_handle *store, gyre_record *record) {
    indexing job = {ctx, &store->transaction->log, record->key, record->length};
    gyre_table_remove(job.log, store->part->table, record);
    if (!store->part->parts.count) return true;
    GYRE_VALUE(value, gyre_web_deserialize(ctx, record->value, NULL));
    return change_indexes(&job, store->part, value.value);
}

/* #clone-value */
bool gyre_db_take_value(JSContext *ctx, gyre_db_operation *operation, JSValueConst value) {
    const gyre_db_handle *store = operation->handle;
    store->transaction->state = GYRE_INACTIVE;
    operation->value = gyre_web_serialize(ctx, value, JS_UNDEFINED);
    if (store->transaction->state == GYRE_INACTIVE) store->transaction->state = GYRE_ACTIVE;
    if (!operation->value) return false;
    if (store->part->path.exists || store->part->parts.count)
        operation->copy = gyre_web_deserialize(ctx, operation->value, NULL);
    return !JS_IsException(operation->copy);
}

/* #key-generator-construct */
static bool use_generator(JSContext *ctx, gyre_db_operation *operation) {
    const gyre_db_part *store = operation->handle->part;
    gyre_undo_log *log = &operation->handle->transaction->log;
    double number;
    if (operation->key.length) {
        if (gyre_key_as_number(&operation->key, &number) &&
            floor(number) > (double)store->table->generated)
            gyre_table_set_generator(log, store->table,
                                     (int64_t)fmin(number, (double)LAST_GENERATED));
        return true;
    }
    if (store->table->generated == LAST_GENERATED) {
        gyre_web_throw(ctx, "ConstraintError", "Maximum key generator value reached.");
        return false;
    }
    gyre_table_set_generator(log, store->table, store->table->generated + 1);
    gyre_key_add_number(&operation->key, (double)store->table->generated);
    if (!store->path.exists) return true;
    gyre_key_path_inject(ctx, &store->path, operation->copy, &operation->key);
    gyre_web_clone_free(operation->value);
    operation->value = gyre_web_serialize(ctx, operation->copy, JS_UNDEFINED);
    return operation->value;
}

JSValue gyre_db_run_store(JSContext *ctx, gyre_db_operation *operation) {
    const gyre_db_handle *store = operation->handle;
    const gyre_key *key = &operation->key;
    if (store->part->has_generator && !use_generator(ctx, operation)) return JS_EXCEPTION;
    gyre_record *old = gyre_table_find(store->part->table, key->bytes, key->length);
    if (old && operation->kind == GYRE_DB_ADD)
        return gyre_web_throw(ctx, "ConstraintError", "Key already exists in the object store.");
    indexing job = {ctx, &store->transaction->log, key->bytes, key->length, true};
    if ((old && !remove_record(ctx, store, old)) ||
        !change_indexes(&job, store->part, operation->copy))
        return JS_EXCEPTION;
    gyre_table_add(job.log, store->part->table, key, 0, gyre_web_clone_share(operation->value));
    return gyre_key_to_value(ctx, key->bytes);
}

JSValue gyre_db_run_delete(JSContext *ctx, gyre_db_operation *operation) {
    const gyre_db_handle *store = operation->handle;
    for (gyre_record *record;
         (record = gyre_table_step(store->part->table, &operation->range, GYRE_NEXT));)
        if (!remove_record(ctx, store, record)) return JS_EXCEPTION;
    return JS_UNDEFINED;
}

JSValue gyre_db_run_fill_index(JSContext *ctx, gyre_db_operation *operation) {
    const gyre_db_handle *index = operation->handle;
    for (const gyre_record *record;
         (record = gyre_table_step(index->store->part->table, &operation->range, GYRE_NEXT));) {
        indexing job = {ctx, &index->transaction->log, record->key, record->length, true};
        GYRE_VALUE(value, gyre_web_deserialize(ctx, record->value, NULL));
        if (JS_IsException(value.value) || !change_index(&job, index->part, value.value))
            return JS_EXCEPTION;
    }
    return JS_UNDEFINED;
}
