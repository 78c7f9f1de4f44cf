/* What the files of this folder share.
 *
 * What the standard does in parallel is I/O on the loop of the realm that asked, so it may finish
 * at any time. A transaction has its stores to itself, so nothing can tell when its operations are
 * carried out: each is as its result comes, or in an upgrade as it is asked for. */
#ifndef GYRE_WEB_DATABASE_DATABASE_H
#define GYRE_WEB_DATABASE_DATABASE_H

#include "web/database/records.h"
#include "web/events/event_target.h"

typedef struct gyre_db_connection gyre_db_connection;
typedef struct gyre_db_transaction gyre_db_transaction;
typedef struct gyre_db_cursor gyre_db_cursor;

/* The usual times of a round trip to the storage, of a result that came with the last, and of a
 * write to disk. */
enum { GYRE_DB_TRIP = 300, GYRE_DB_FOLLOW = 10, GYRE_DB_WRITE = 800 };

/* schema.c */

/* One version of a database, of an object store or of an index. An upgrade works on a copy, so
 * older connections go on seeing theirs. The database owns them all. */
typedef struct gyre_db_part gyre_db_part;
struct gyre_db_part {
    gyre_key name;
    int64_t version; /* A database's. */
    gyre_table *table;
    gyre_key_path path;
    bool has_generator, is_unique, is_multi_entry, is_deleted;
    GYRE_VECTOR(gyre_db_part *) parts; /* A database's stores, or a store's indexes, by name. */
};

typedef struct {
    gyre_allocator *allocator;
    char *origin;
    gyre_db_part *schema; /* As last committed. Its version is 0 while there is no database. */
    gyre_list openers, connections;
    GYRE_VECTOR(gyre_db_part *) all_parts;
    GYRE_VECTOR(gyre_table *) all_tables;
} gyre_database;

typedef GYRE_VECTOR(gyre_database *) gyre_databases;
gyre_databases *gyre_db_all(JSContext *ctx); /* Of every origin. */
gyre_database *gyre_db_named(JSContext *ctx, const gyre_key *name);
gyre_db_part *gyre_db_copy_part(gyre_database *database, const gyre_db_part *part);
/* A store or an index, with a new table. */
gyre_db_part *gyre_db_add_part(gyre_database *database, gyre_db_part *owner,
                               const gyre_db_part *model);
gyre_db_part *gyre_db_find_part(const gyre_db_part *owner, const gyre_key *name);
void gyre_db_list_part(gyre_db_part *owner, gyre_db_part *part);
void gyre_db_rename_part(gyre_db_part *owner, gyre_db_part *part, const gyre_key *name);
void gyre_db_delete_part(gyre_db_part *owner, gyre_db_part *part); /* `owner` may be NULL. */
gyre_db_part *gyre_db_part_with_table(const gyre_db_part *schema, const gyre_table *table);
/* Makes `schema` the committed one, or for NULL deletes the database. */
void gyre_db_commit_schema(gyre_database *database, gyre_db_part *schema);

/* string_list.c */

JSValue gyre_db_list_names(JSContext *ctx, const gyre_db_part *owner);

/* request.c */

typedef struct {
    gyre_target target;
    JSValue source, transaction, result, error;
    bool is_done, was_quiet;
} gyre_db_request;

void *gyre_db_request_new(JSContext *ctx, const gyre_js_interface *interface);
/* Takes over `outcome`, which is the result or else the error. */
void gyre_db_settle(gyre_db_request *request, JSValue outcome, bool failed);
/* Fires `success` or `error`, and returns the event's flags. */
unsigned gyre_db_announce(gyre_db_request *request);
/* A new version of 0 is null. */
unsigned gyre_db_fire_version_change(gyre_target *target, const char *type, int64_t old_version,
                                     int64_t new_version);
void gyre_db_listener_added(gyre_target *target, gyre_name type);

/* lives.c */

/* A realm keeps these objects alive from when they join until they part. */
enum { GYRE_DB_TRANSACTIONS, GYRE_DB_CONNECTIONS, GYRE_DB_OPENERS, GYRE_DB_KINDS };
typedef struct {
    gyre_link link;
    gyre_js_object *object;
} gyre_db_life;
void gyre_db_join(gyre_db_life *life, void *object, int kind);
void gyre_db_part_from(gyre_db_life *life, int kind);

/* Work whose data is a platform object. */
#define GYRE_DB_WORK(name, run) \
    { name, run, gyre_db_drop_object }
void gyre_db_drop_object(void *object);
/* Starts I/O on the object's loop. `from` is the realm that is running. */
void gyre_db_start(JSContext *from, const gyre_work_type *type, void *object, gyre_time usual,
                   gyre_task **out);
void gyre_db_post(const gyre_work_type *type, void *object);

/* opening.c */

typedef struct gyre_db_opener gyre_db_opener;
/* A version of 0 is the current one, and -1 deletes. */
JSValue gyre_db_open(JSContext *ctx, gyre_database *database, int64_t version);
/* Call when something has happened that the first request to open may be waiting for. */
void gyre_db_proceed(JSContext *from, const gyre_database *database);
void gyre_db_upgrade_ended(const gyre_db_connection *connection, bool aborted);
void gyre_db_dismiss_opener(gyre_db_opener *opener);

/* connection.c */

struct gyre_db_connection {
    gyre_target target;
    gyre_db_life life;
    gyre_link link;
    gyre_database *database;
    gyre_db_part *schema;
    gyre_db_transaction *upgrade; /* Until its last event. */
    size_t unfinished;            /* Transactions. */
    size_t notices_owed;          /* `versionchange` events that are queued. */
    bool is_closing, is_closed;
};

gyre_db_connection *gyre_db_connect(JSContext *ctx, gyre_database *database); /* Counted. */
void gyre_db_close(gyre_db_connection *connection);

/* transaction.c */

typedef enum { GYRE_READ_ONLY, GYRE_READ_WRITE, GYRE_VERSION_CHANGE } gyre_db_mode;
#define GYRE_DB_MODES "readonly readwrite versionchange"
#define GYRE_DB_DURABILITIES "default strict relaxed"
typedef enum { GYRE_ACTIVE, GYRE_INACTIVE, GYRE_COMMITTING, GYRE_FINISHED } gyre_db_state;

typedef struct {
    gyre_link link;
    gyre_db_transaction *transaction;
    gyre_table *table;
    bool is_held;
} gyre_db_claim;

struct gyre_db_transaction {
    gyre_target target;
    gyre_db_life life;
    gyre_db_connection *connection;
    JSValue held_connection, error;
    gyre_js_values handles;
    gyre_db_mode mode;
    int durability;
    gyre_db_state state;
    gyre_db_part scope; /* Only its `parts` are used, and not in an upgrade. */
    gyre_db_claim *claims;
    size_t awaited; /* Claims that are not yet held. */
    gyre_list operations;
    gyre_undo_log log;
    gyre_task *task;
    bool is_busy;     /* It is active, or a task is on its way. */
    bool has_backlog; /* Requests were waiting when the last was answered. */
    bool had_quiet_work;
};

/* An IDBObjectStore, or an IDBIndex. */
typedef struct gyre_db_handle gyre_db_handle;
struct gyre_db_handle {
    gyre_js_object object;
    gyre_db_transaction *transaction;
    gyre_db_handle *store; /* Itself, for a store. */
    gyre_db_part *part;
    JSValue held_transaction, held_store, key_path;
};

typedef struct gyre_db_operation gyre_db_operation;
struct gyre_db_operation {
    gyre_link link;
    /* Returns the result, or throws the error. */
    JSValue (*run)(JSContext *ctx, gyre_db_operation *self);
    gyre_db_handle *handle;
    gyre_db_request *request; /* Counted. NULL if script cannot see it; failing then aborts. */
    gyre_db_cursor *cursor;   /* Counted. The one that it moves, or NULL. */
    int kind;
    gyre_direction direction;
    uint32_t count;
    gyre_key_range range;
    gyre_key key;
    size_t primary_at;
    gyre_clone *value;
    JSValue copy, outcome; /* `copy` is `value` in this realm, or undefined. */
    bool has_run, has_failed;
};

/* Takes over `scope`'s parts. The result is counted. */
gyre_db_transaction *gyre_db_begin(gyre_db_connection *connection, gyre_db_mode mode,
                                   const gyre_db_part *scope);
/* Call after the event that a transaction was active for, with its flags. */
void gyre_db_deactivate(gyre_db_transaction *transaction, unsigned flags, JSValueConst error);
/* #abort-a-transaction. Takes over `error`. */
void gyre_db_abort(gyre_db_transaction *transaction, JSValue error);
/* False with a TransactionInactiveError pending. */
bool gyre_db_require_active(JSContext *ctx, const gyre_db_transaction *transaction);

/* operations.c */

gyre_db_operation *gyre_db_operation_new(gyre_db_handle *handle,
                                         JSValue (*run)(JSContext *, gyre_db_operation *));
void gyre_db_operation_free(gyre_db_operation *operation);
/* #asynchronously-execute-a-request. Takes over the operation, and returns its request, which is
 * new if there is a `source`. If `is_valid` is false, it only frees it, and returns JS_EXCEPTION.
 */
JSValue gyre_db_place(gyre_db_operation *operation, const void *source, bool is_valid);
void gyre_db_carry_out(gyre_db_operation *operation);
void gyre_db_drop_operations(gyre_db_transaction *transaction);

/* writing.c */

enum { GYRE_DB_PUT, GYRE_DB_ADD };
/* Clones `value` into the operation. False with an exception pending. */
bool gyre_db_take_value(JSContext *ctx, gyre_db_operation *operation, JSValueConst value);
JSValue gyre_db_run_store(JSContext *ctx, gyre_db_operation *operation);
JSValue gyre_db_run_delete(JSContext *ctx, gyre_db_operation *operation);
JSValue gyre_db_run_fill_index(JSContext *ctx, gyre_db_operation *operation);

/* handles.c */

/* `store` is NULL unless `part` is an index. */
JSValue gyre_db_handle_for(gyre_db_transaction *transaction, gyre_db_handle *store,
                           gyre_db_part *part);
typedef enum { GYRE_DB_TO_READ, GYRE_DB_TO_WRITE, GYRE_DB_TO_ALTER } gyre_db_purpose;
/* The checks that start each method. False with an exception pending. */
bool gyre_db_may_use(JSContext *ctx, const gyre_db_handle *handle, gyre_db_purpose purpose);
bool gyre_db_require_existing(JSContext *ctx, const gyre_db_handle *handle);
bool gyre_db_require_writable(JSContext *ctx, const gyre_db_transaction *transaction);
JSValue gyre_db_throw_taken(JSContext *ctx, const char *what);
JSValue gyre_db_throw_unknown(JSContext *ctx, const char *what);
enum { GYRE_DB_NAME, GYRE_DB_KEY_PATH };
JSValue gyre_db_get_common(JSContext *ctx, gyre_db_handle *handle, int which);
JSValue gyre_db_set_name(JSContext *ctx, gyre_db_handle *handle, JSValueConst value);
void gyre_db_visit_handle(void *object, gyre_js_visitor *visitor);

/* reading.c */

enum { GYRE_DB_VALUE, GYRE_DB_KEY, GYRE_DB_RECORD };
JSValue gyre_db_get(JSContext *ctx, gyre_db_handle *handle, int argc, JSValueConst *argv, int kind);
JSValue gyre_db_get_all(JSContext *ctx, gyre_db_handle *handle, int argc, JSValueConst *argv,
                        int kind);
JSValue gyre_db_count(JSContext *ctx, gyre_db_handle *handle, int argc, JSValueConst *argv);
/* The value that a record of the handle's table has, or refers to. */
gyre_clone *gyre_db_value_of(const gyre_db_handle *handle, const gyre_record *record);
bool gyre_db_to_count(JSContext *ctx, JSValueConst value, uint32_t *out);

/* cursor.c */

JSValue gyre_db_open_cursor(JSContext *ctx, gyre_db_handle *handle, int argc, JSValueConst *argv,
                            int kind);
/* Shows script the place that an operation has found. */
void gyre_db_cursor_arrive(gyre_db_operation *operation);

GYRE_MIXIN(IDBSource,
    exact(
        name = {gyre_db_get_common(GYRE_DB_NAME), gyre_db_set_name},
        keyPath = gyre_db_get_common(GYRE_DB_KEY_PATH),
        get = gyre_db_get(GYRE_DB_VALUE),
        getKey = gyre_db_get(GYRE_DB_KEY),
        getAll = gyre_db_get_all(GYRE_DB_VALUE),
        getAllKeys = gyre_db_get_all(GYRE_DB_KEY),
        getAllRecords = gyre_db_get_all(GYRE_DB_RECORD),
        count = gyre_db_count,
        openCursor = gyre_db_open_cursor(GYRE_DB_VALUE),
        openKeyCursor = gyre_db_open_cursor(GYRE_DB_KEY)));

#endif
