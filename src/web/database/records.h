/* The records of an object store or an index, in order, and a log that can undo changes to them. */
#ifndef GYRE_WEB_DATABASE_RECORDS_H
#define GYRE_WEB_DATABASE_RECORDS_H

#include "base/list.h"
#include "web/clone/clone.h"
#include "web/database/keys.h"

typedef struct gyre_record gyre_record;
struct gyre_record {
    gyre_record *sides[2];
    gyre_clone *value; /* NULL in an index. */
    uint32_t rank;
    uint32_t length, primary_at; /* In an index, the primary key follows the index's own. */
    char key[];
};

typedef struct {
    gyre_record *root;
    int64_t generated; /* The key generator's current number, less 1. */
    /* The unfinished transactions that have this store in their scope. See transaction.c. */
    gyre_list waiting;
    size_t holders;
    bool is_written;
} gyre_table;

typedef struct {
    gyre_table *table;
    gyre_record *record; /* NULL for a change to the key generator. */
    bool was_added;
    int64_t generated;
} gyre_table_change;

typedef struct {
    gyre_allocator *allocator;
    GYRE_VECTOR(gyre_table_change) changes;
} gyre_undo_log;

/* The order of IDBCursorDirection. */
typedef enum { GYRE_NEXT, GYRE_NEXT_UNIQUE, GYRE_PREVIOUS, GYRE_PREVIOUS_UNIQUE } gyre_direction;
#define GYRE_DIRECTIONS "next nextunique prev prevunique"

/* The first record that starts with these bytes, or NULL. */
gyre_record *gyre_table_find(const gyre_table *table, const char *key, size_t length);
/* The next record of a walk, or NULL. It takes that record out of `range`. */
gyre_record *gyre_table_step(const gyre_table *table, gyre_key_range *range,
                             gyre_direction direction);

/* The key must be new to the table. This takes over `value`. */
void gyre_table_add(gyre_undo_log *log, gyre_table *table, const gyre_key *key, size_t primary_at,
                    gyre_clone *value);
/* The record stays valid for as long as the log does. */
void gyre_table_remove(gyre_undo_log *log, gyre_table *table, gyre_record *record);
void gyre_table_set_generator(gyre_undo_log *log, gyre_table *table, int64_t generated);
void gyre_table_empty(gyre_allocator *allocator, gyre_table *table); /* For good. */

void gyre_undo_to(gyre_undo_log *log, size_t count);
void gyre_undo_forget(gyre_undo_log *log); /* Touches no table. */

#endif
