/* A treap whose ranks are hashes of the keys. Its shape then depends on its keys alone, so a search
 * sees two tables that were filled in different orders as one. */
#include "web/database/records.h"

static int order_of(const gyre_record *record, const char *key, size_t length) {
    return gyre_key_compare(record->key, record->length, key, length);
}

/* The first record at or above the key, or else the last below it. */
static gyre_record *seek(const gyre_table *table, const char *key, size_t length, bool upwards) {
    gyre_record *found = NULL;
    for (gyre_record *at = table->root; at;) {
        bool is_below = order_of(at, key, length) < 0;
        if (is_below != upwards) found = at;
        at = at->sides[is_below];
    }
    return found;
}

gyre_record *gyre_table_find(const gyre_table *table, const char *key, size_t length) {
    gyre_record *found = seek(table, key, length, true);
    return found && found->length >= length && !memcmp(found->key, key, length) ? found : NULL;
}

gyre_record *gyre_table_step(const gyre_table *table, gyre_key_range *range,
                             gyre_direction direction) {
    bool upwards = direction < GYRE_PREVIOUS;
    const gyre_key *near = upwards ? &range->from : &range->to;
    const gyre_key *far = upwards ? &range->to : &range->from;
    gyre_record *found = seek(table, near->bytes, near->length, upwards);
    if (!found || (order_of(found, far->bytes, far->length) < 0) != upwards) return NULL;
    bool is_unique = direction == GYRE_NEXT_UNIQUE || direction == GYRE_PREVIOUS_UNIQUE;
    size_t length = is_unique && found->primary_at ? found->primary_at : found->length;
    gyre_key_range_cut(range, upwards, found->key, length, true);
    return direction == GYRE_PREVIOUS_UNIQUE ? gyre_table_find(table, found->key, length) : found;
}

static void link_record(gyre_table *table, gyre_record *record) {
    gyre_record **place = &table->root;
    while (*place && (*place)->rank > record->rank)
        place = &(*place)->sides[order_of(*place, record->key, record->length) < 0];
    gyre_record **ends[2] = {&record->sides[0], &record->sides[1]};
    for (gyre_record *at = *place; at;) {
        bool is_below = order_of(at, record->key, record->length) < 0;
        *ends[!is_below] = at;
        ends[!is_below] = &at->sides[is_below];
        at = at->sides[is_below];
    }
    *ends[0] = *ends[1] = NULL;
    *place = record;
}

static void unlink_record(gyre_table *table, const gyre_record *record) {
    gyre_record **place = &table->root;
    while (*place != record)
        place = &(*place)->sides[order_of(*place, record->key, record->length) < 0];
    gyre_record *parts[2] = {record->sides[0], record->sides[1]};
    while (parts[0] && parts[1]) {
        bool side = parts[1]->rank > parts[0]->rank;
        *place = parts[side];
        place = &parts[side]->sides[!side];
        parts[side] = *place;
    }
    *place = parts[0] ? parts[0] : parts[1];
}

static void free_record(gyre_allocator *allocator, gyre_record *record) {
    gyre_web_clone_free(record->value);
    gyre_release(allocator, record);
}

void gyre_table_add(gyre_undo_log *log, gyre_table *table, const gyre_key *key, size_t primary_at,
                    gyre_clone *value) {
    gyre_record *record = gyre_allocate(log->allocator, sizeof *record + key->length);
    record->value = value;
    record->rank = (uint32_t)gyre_hash(0, key->bytes, key->length);
    record->length = (uint32_t)key->length;
    record->primary_at = (uint32_t)primary_at;
    memcpy(record->key, key->bytes, key->length);
    link_record(table, record);
    GYRE_PUSH(log->allocator, &log->changes, (gyre_table_change){table, record, true});
}

void gyre_table_remove(gyre_undo_log *log, gyre_table *table, gyre_record *record) {
    unlink_record(table, record);
    GYRE_PUSH(log->allocator, &log->changes, (gyre_table_change){table, record});
}

void gyre_table_set_generator(gyre_undo_log *log, gyre_table *table, int64_t generated) {
    GYRE_PUSH(log->allocator, &log->changes,
              (gyre_table_change){table, .generated = table->generated});
    table->generated = generated;
}

static void free_tree(gyre_allocator *allocator, gyre_record *record) {
    if (!record) return;
    free_tree(allocator, record->sides[0]);
    free_tree(allocator, record->sides[1]);
    free_record(allocator, record);
}

void gyre_table_empty(gyre_allocator *allocator, gyre_table *table) {
    free_tree(allocator, table->root);
    table->root = NULL;
}

void gyre_undo_to(gyre_undo_log *log, size_t count) {
    while (log->changes.count > count) {
        gyre_table_change change = log->changes.items[--log->changes.count];
        if (!change.record) {
            change.table->generated = change.generated;
        } else if (change.was_added) {
            unlink_record(change.table, change.record);
            free_record(log->allocator, change.record);
        } else {
            link_record(change.table, change.record);
        }
    }
}

void gyre_undo_forget(gyre_undo_log *log) {
    GYRE_EACH (gyre_table_change, change, &log->changes)
        if (change->record && !change->was_added) free_record(log->allocator, change->record);
    GYRE_VECTOR_FREE(log->allocator, &log->changes);
}
