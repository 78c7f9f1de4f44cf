/* IndexedDB, #opening and #deleting-a-database. Requests for one database take turns. */
#include "loop/habits.h"
#include "web/database/database.h"

#define USUAL_CREATION ((gyre_time)2500)

typedef enum { QUEUED, NOTIFYING, AWAITING_CLOSE, UPGRADING, BUSY, DISMISSED } stage;

struct gyre_db_opener {
    gyre_db_request request;
    gyre_db_life life;
    gyre_link link;
    gyre_database *database;
    int64_t version, old_version;
    stage stage;
    gyre_task *task;
    JSValue outcome; /* A connection, an error, or undefined for a deletion. */
    bool was_aborted;
};

static JSContext *realm_of(const gyre_db_opener *opener) {
    return opener->request.target.object.ctx;
}

static gyre_db_opener *first_opener(const gyre_database *database) {
    return GYRE_LIST_ITEM(database->openers.first, gyre_db_opener, link);
}

static void start(JSContext *from, gyre_db_opener *opener, const gyre_work_type *step,
                  gyre_time usual) {
    opener->stage = BUSY;
    gyre_db_start(from, step, opener, usual, &opener->task);
}

static gyre_db_opener *resume(void *data) {
    gyre_db_opener *opener = data;
    opener->task = NULL;
    gyre_loop_touch_shared_state(gyre_js_loop(realm_of(opener)));
    return opener;
}

void gyre_db_dismiss_opener(gyre_db_opener *opener) {
    opener->stage = DISMISSED;
    if (opener->task) gyre_task_cancel(opener->task);
    gyre_list_remove(&opener->database->openers, &opener->link);
    gyre_db_proceed(realm_of(opener), opener->database);
    gyre_db_part_from(&opener->life, GYRE_DB_OPENERS);
}

static void announce(void *data) {
    gyre_db_opener *opener = data;
    JSContext *ctx = realm_of(opener);
    bool failed = !gyre_js_as(ctx, opener->outcome, &gyre_idl_IDBDatabase) && opener->version >= 0;
    gyre_db_settle(&opener->request, JS_DupValue(ctx, opener->outcome), failed);
    if (opener->version < 0)
        gyre_db_fire_version_change(&opener->request.target, "success", opener->old_version, 0);
    else
        gyre_db_announce(&opener->request);
}

static void finish(gyre_db_opener *opener, JSValue outcome) {
    static const gyre_work_type work = GYRE_DB_WORK("answer of the database asked", announce);
    JSContext *ctx = realm_of(opener);
    gyre_js_assign(ctx, &opener->outcome, outcome);
    /* Another loop's request may be answered before this one's task has run. With no other loop,
     * a task of its own would only repeat orders. */
    bool has_rivals = gyre_loop_status_of(gyre_js_loop(ctx))->has_siblings;
    if (has_rivals) gyre_db_post(&work, opener);
    gyre_db_dismiss_opener(opener);
    if (!has_rivals) announce(opener);
}

static void conclude_upgrade(void *data) {
    gyre_db_opener *opener = resume(data);
    JSContext *ctx = realm_of(opener);
    const gyre_db_connection *connection = gyre_js_struct(ctx, opener->outcome);
    finish(opener, !connection->is_closing
                       ? gyre_web_wrap(connection)
                       : gyre_web_dom_exception(ctx, "AbortError",
                                                opener->was_aborted
                                                    ? "Version change transaction was aborted in "
                                                      "upgradeneeded event handler."
                                                    : "The connection was closed."));
}

void gyre_db_upgrade_ended(const gyre_db_connection *connection, bool aborted) {
    static const gyre_work_type step = GYRE_DB_WORK("database opened", conclude_upgrade);
    gyre_db_opener *opener = first_opener(connection->database);
    JSContext *ctx = connection->target.object.ctx;
    /* The request is gone if its frame is. */
    if (!opener || realm_of(opener) != ctx || opener->stage != UPGRADING) return;
    gyre_js_assign(ctx, &opener->request.transaction, JS_NULL);
    opener->was_aborted = aborted;
    opener->request.is_done = !aborted;
    start(ctx, opener, &step, GYRE_AT_ONCE);
}

/* #upgrade-a-database, or the deletion, once no other connection is open. */
static void change(void *data) {
    gyre_db_opener *opener = resume(data);
    JSContext *ctx = realm_of(opener);
    gyre_database *database = opener->database;
    if (opener->version < 0) {
        if (opener->old_version) gyre_db_commit_schema(database, NULL);
        finish(opener, JS_UNDEFINED);
        return;
    }
    opener->stage = UPGRADING;
    gyre_db_connection *connection = gyre_db_connect(ctx, database);
    connection->schema = gyre_db_copy_part(database, database->schema);
    connection->schema->version = opener->version;
    opener->outcome = connection->target.object.self;
    GYRE_OWNED gyre_db_transaction *transaction = connection->upgrade =
        gyre_db_begin(connection, GYRE_VERSION_CHANGE, &(gyre_db_part){0});
    opener->request.transaction = gyre_web_wrap(transaction);
    gyre_db_settle(&opener->request, gyre_web_wrap(connection), false);
    gyre_db_deactivate(transaction,
                       gyre_db_fire_version_change(&opener->request.target, "upgradeneeded",
                                                   opener->old_version, opener->version),
                       JS_NULL);
}

static void tell_blocked(void *data) {
    gyre_db_opener *opener = resume(data);
    opener->stage = AWAITING_CLOSE;
    gyre_db_proceed(realm_of(opener), opener->database);
    gyre_db_fire_version_change(&opener->request.target, "blocked", opener->old_version,
                                opener->version);
}

static void look_for_connections(void *data) {
    static const gyre_work_type step =
        GYRE_DB_WORK("blocked event of the request made", tell_blocked);
    gyre_db_opener *opener = resume(data);
    if (opener->database->connections.first)
        start(realm_of(opener), opener, &step, GYRE_DB_TRIP);
    else
        change(opener);
}

typedef struct {
    gyre_db_connection *connection;
    int64_t old_version, new_version;
} notice;

static void give_notice(void *data) {
    const notice *item = data;
    gyre_db_connection *connection = item->connection;
    JSContext *ctx = connection->target.object.ctx;
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    connection->notices_owed--;
    gyre_db_proceed(ctx, connection->database); /* First, so that it precedes a listener's timer. */
    if (!connection->is_closing)
        gyre_db_fire_version_change(&connection->target, "versionchange", item->old_version,
                                    item->new_version);
}

static void drop_notice(void *data) {
    notice *item = data;
    gyre_allocator *allocator = item->connection->database->allocator;
    gyre_web_release(item->connection);
    gyre_release(allocator, item);
}

static void notify(gyre_db_opener *opener) {
    static const gyre_work_type work = {"versionchange event queued", give_notice, drop_notice};
    JSContext *ctx = realm_of(opener);
    GYRE_LIST_EACH (gyre_db_connection, connection, &opener->database->connections, link) {
        if (connection->is_closing) continue;
        gyre_loop *loop = gyre_js_loop(connection->target.object.ctx);
        notice *item = gyre_allocate(gyre_js_allocator(ctx), sizeof *item);
        *item = (notice){gyre_web_hold(connection), opener->old_version, opener->version};
        connection->notices_owed++;
        if (loop != gyre_js_loop(ctx)) gyre_js_wake_other_agent(ctx);
        gyre_loop_post(loop, GYRE_SOURCE_DATABASE, (gyre_work){&work, item}, NULL);
    }
    opener->stage = NOTIFYING;
    gyre_db_proceed(ctx, opener->database);
}

static void begin(void *data) {
    gyre_db_opener *opener = resume(data);
    JSContext *ctx = realm_of(opener);
    int64_t current = opener->old_version = opener->database->schema->version;
    if (!opener->version) opener->version = GYRE_MAX(current, 1);
    if (opener->version == current) {
        finish(opener, gyre_db_connect(ctx, opener->database)->target.object.self);
    } else if (opener->version > 0 && opener->version < current) {
        gyre_web_throw(ctx, "VersionError",
                       "The requested version (%lld) is less than the existing version (%lld).",
                       (long long)opener->version, (long long)current);
        finish(opener, JS_GetException(ctx));
    } else if (opener->database->connections.first) {
        notify(opener);
    } else {
        change(opener);
    }
}

void gyre_db_proceed(JSContext *from, const gyre_database *database) {
    static const gyre_work_type opening = GYRE_DB_WORK("database opened", begin),
                                deleting = GYRE_DB_WORK("database deleted", begin),
                                looking = GYRE_DB_WORK("look for open connections begun",
                                                       look_for_connections),
                                changing = GYRE_DB_WORK("change of version asked for", change);
    gyre_db_opener *opener = first_opener(database);
    if (!opener) return;
    if (opener->stage == QUEUED) {
        start(from, opener, opener->version < 0 ? &deleting : &opening,
              gyre_browsers_answer(gyre_js_loop(from),
                                   database->schema->version ? GYRE_DB_WRITE : USUAL_CREATION));
    } else if (opener->stage == NOTIFYING) {
        GYRE_LIST_EACH (gyre_db_connection, connection, &database->connections, link)
            if (connection->notices_owed) return;
        start(from, opener, &looking, GYRE_AT_ONCE);
    } else if (opener->stage == AWAITING_CLOSE && !database->connections.first) {
        start(from, opener, &changing, GYRE_DB_TRIP);
    }
}

JSValue gyre_db_open(JSContext *ctx, gyre_database *database, int64_t version) {
    gyre_db_opener *opener = gyre_db_request_new(ctx, &gyre_idl_IDBOpenDBRequest);
    opener->database = database;
    opener->version = version;
    gyre_db_join(&opener->life, opener, GYRE_DB_OPENERS);
    gyre_list_append(&database->openers, &opener->link);
    gyre_db_proceed(ctx, database);
    gyre_js_leave_if_closed(ctx);
    return opener->request.target.object.self;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    gyre_js_visit(visitor, ((const gyre_db_opener *)object)->outcome);
}

GYRE_INTERFACE(IDBOpenDBRequest,
    .size = sizeof(gyre_db_opener), .visit = visit,
    exact(onblocked, onupgradeneeded));
