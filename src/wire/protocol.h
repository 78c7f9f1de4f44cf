/* What gyre and the library inside a live Node say to each other. Both ends come from one build, so
 * these are plain structures. Times are in microseconds. docs/live-host.md tells the whole story.
 */
#ifndef GYRE_WIRE_PROTOCOL_H
#define GYRE_WIRE_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

/* The run's private folder, and what is in it. */
#define GYRE_ENV_FOLDER "GYRE_LIVE"
#define GYRE_LIBRARY_FILE "preload.node"
/* Runners leave what is in a folder of this name alone. */
#define GYRE_GLUE_FOLDER "node_modules"
#define GYRE_REQUIRE_GLUE "--require \"%s/" GYRE_GLUE_FOLDER "/start.cjs\""
#define GYRE_SOCKET_FILE "socket"
#define GYRE_PAUSE_FILE \
    "pause" /* An int64_t: the nanoseconds left out of the runner's clock, or \
             */
            /* while it stands still, minus the time that it shows. */
#define GYRE_JOURNAL_FILE "journal-%u"
#define GYRE_ENV_CONFIG "GYRE_LIVE_CONFIG"   /* JSON for glue/live. Children of tests get none. */
#define GYRE_ENV_ALLOWED "GYRE_LIVE_ALLOWED" /* The hosts of --allow-net, with commas between. */
#define GYRE_ENV_CONTAINED \
    "GYRE_LIVE_REPLAY" /* "files" are journalled; "all" has no network too. */

/* The places where a run may leave the usual order. Schedule IDs depend on these numbers. */
typedef enum {
    GYRE_OP_IO,      /* A socket or a pipe is ready, or a child has ended. */
    GYRE_OP_JOB,     /* A job of the thread pool is reported. */
    GYRE_OP_EFFECT,  /* The same job starts. */
    GYRE_OP_MESSAGE, /* From another thread. */
    GYRE_OP_MOCK,
    GYRE_OP_SPLIT, /* A read takes a part of what is there. The amount says which cut, from 1. */
    GYRE_OP_PAUSE, /* Before the loop looks at its timers. */
    GYRE_OP_STALL, /* Within a callback, before a timer is set. */
    GYRE_OP_EARLY, /* The timers' clock ticks before the others. */
    GYRE_OP_KINDS,
    GYRE_OP_TURN = GYRE_OP_KINDS /* No choice: a mark in the log that something ran. */
} gyre_op_kind;

typedef struct {
    uint32_t kind, number; /* Numbers rise through a test, from 1 for each kind. */
} gyre_op;

typedef struct {
    gyre_op op;
    int64_t amount;
} gyre_delay;

enum { GYRE_NO_TIMER = INT32_MAX };

/* A line of the log that a branch keeps. */
typedef struct {
    gyre_op op;
    int64_t at;       /* Virtual time since the test began. */
    int64_t real_at;  /* On the machine's clock, since the branch began. */
    int32_t timer_in; /* Until the next timer is due. */
    int32_t rivals;   /* What else was waiting. For a read, the places where it could be cut. */
} gyre_met;

typedef enum {
    GYRE_THEN_GO_ON,
    GYRE_THEN_RUN_FREE,  /* On the real clock, until the test ends. */
    GYRE_THEN_RUN_TODAY, /* The same with the true date, as it may compare that with a file's. */
    GYRE_THEN_STOP_AGAIN,
    GYRE_THEN_STOP_AFTER_RUNNER,
    GYRE_THEN_REPLAY, /* As GO_ON, and say so if the test can never end. */
} gyre_then;

typedef enum { GYRE_COLLECTED_NOTHING, GYRE_COLLECTED_YOUNG, GYRE_COLLECTED_ALL } gyre_collection;

enum { GYRE_MOST_DELAYS = 6 };

typedef struct {
    gyre_delay delays[GYRE_MOST_DELAYS];
    uint32_t count;
    gyre_op stop;            /* Where to wait for orders again. Number 0 is nowhere. */
    gyre_then then;          /* For the process that was stopped. */
    uint32_t journal;        /* For a new branch, as are the rest. */
    bool has_neighbours;     /* Other branches run meanwhile, so it must leave the disk alone. */
    uint32_t processor;      /* From 1: which of those allowed it keeps to. */
    gyre_collection collect; /* What its parent does first. */
    uint64_t most_turns;
    int64_t leftovers; /* Those of the usual order. With more, it goes on to the next tests. */
    int64_t reach;     /* For how long it does so. */
} gyre_plan;

typedef enum {
    GYRE_ENDED_WHOLE,
    GYRE_ENDED_HUNG, /* Nothing could ever happen again. */
    GYRE_ENDED_ENDLESS,
    GYRE_ENDED_UNCOPIED, /* It could not be forked. */
    GYRE_ENDED_OUTSIDE,  /* It was about to do what cannot be undone. */
    GYRE_ENDED_NEEDS_RUNNER,
    GYRE_ENDED_NEEDS_DISK,
    GYRE_ENDED_LOST, /* Only gyre says this: it crashed, or ran out of real time. */
} gyre_live_ending;

enum { GYRE_REASON_SIZE = 200 };

typedef struct {
    gyre_live_ending ending;
    uint32_t applied; /* How many of the plan's delays it met. */
    bool changed_files;
    uint64_t turns;
    int64_t leftovers;
    gyre_collection collected;
    bool saw_file_times;
    char reason[GYRE_REASON_SIZE];
} gyre_end;

/* It is followed by the texts that glue/live gave, each with its NUL. */
typedef struct {
    int64_t at, added; /* Virtual time since the test began, and how much of it is delay. */
} gyre_event_time;

typedef enum {
    /* To gyre. */
    GYRE_SAY_STARTED, /* A pid. */
    GYRE_SAY_EVENT,
    GYRE_SAY_STOPPED,
    GYRE_SAY_FREED, /* A text: why the test now runs on the real clock. */
    GYRE_SAY_LOG,
    GYRE_SAY_OUTPUT,
    GYRE_SAY_ENDED,
    /* To a process that has stopped. Each carries a plan, and the first a socket for the branch. */
    GYRE_SAY_BRANCH,
    GYRE_SAY_GO,
    GYRE_SAY_REAP,
} gyre_say;

typedef struct {
    uint32_t what, length;
} gyre_header;

/* The journal: a record, then its path and a second path, each with its NUL. */
typedef enum {
    GYRE_UNDO_CREATED,
    GYRE_UNDO_CREATED_TREE,
    GYRE_UNDO_REMOVED, /* The second path holds the file, or is the target of the link. */
    GYRE_UNDO_RENAMED, /* To the second path. */
    GYRE_UNDO_WRITTEN, /* The second path holds the old bytes. */
    GYRE_UNDO_APPENDED,
    GYRE_UNDO_TOUCHED,
} gyre_undo_kind;

typedef struct {
    uint32_t kind, length; /* Of all three parts. */
    uint32_t mode, owner, group;
    int64_t size, times[4];
} gyre_undo_record;

#endif
