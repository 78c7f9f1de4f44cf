/* What a test's process shares with its threads and its children: the clock, the ports that they
 * listen on, and what they may touch. Each branch has a copy of its own. */
#ifndef GYRE_PRELOAD_SYSTEM_WORLD_H
#define GYRE_PRELOAD_SYSTEM_WORLD_H

#include "preload/system/hook.h"

#define WORLD_VARIABLE "GYRE_LIVE_WORLD"

enum { MOST_SLEEPERS = 256, MOST_PORTS = 256, MOST_WRITES = 128, MOST_FRESH = 8, MOST_SAVED = 64 };
enum { MOST_ALLOWED = 16, SHORT_PATH = 256 };

typedef struct {
    atomic_int thread; /* 0 in a free slot. */
    _Atomic int64_t deadline;
} sleeper;

typedef struct {
    uint64_t name; /* The port that the program knows, or the hash of a socket's path. */
    uint16_t real;
    bool is_open;
} world_port;

typedef struct {
    bool is_shared;
    pid_t conductor; /* The thread whose loop is steered, which is its process's first. */

    atomic_bool is_virtual;
    atomic_bool is_conducting;  /* The conductor is waiting in gyre's code, and not in script's. */
    bool is_debugged;           /* So script may stand still for any time. */
    _Atomic int64_t now;        /* While it is virtual. */
    _Atomic int64_t offset;     /* From the machine's steady clock, while it is not. */
    _Atomic int64_t wall, lead; /* What the date, and the timers' clock, add to that. */
    sleeper sleepers[MOST_SLEEPERS];
    atomic_uint stirs;    /* Counts what may have woken a thread. */
    atomic_int lookups;   /* Of names, which a server may be slow to answer. */
    atomic_int outsiders; /* Open connections to the outside. */

    atomic_uint port_count, write_count, allowed_count;
    world_port ports[MOST_PORTS];
    struct {
        uint64_t socket;
        uint32_t size;
    } writes[MOST_WRITES];
    uint8_t allowed[MOST_ALLOWED][16];

    bool is_branch, is_offline, is_journalled, has_neighbours;
    atomic_bool changed_files, saw_file_times, is_ending;
    uint32_t journal;
    atomic_uint copies, fresh_count, saved_count;
    char fresh[MOST_FRESH][SHORT_PATH]; /* Folders that mkdtemp made here. */
    uint64_t saved[MOST_SAVED];         /* Hashes of the paths whose bytes the journal has. */

    _Atomic gyre_live_ending trouble;
    char reason[GYRE_REASON_SIZE];
} world_state;

extern world_state *world;
extern char run_folder[SHORT_PATH]; /* Empty if gyre did not start this process. */
extern char world_path[64];         /* Where a child finds the world. */
extern THREAD_LOCAL bool is_conductor, has_loop;
extern pid_t first_pid; /* Script in a branch still knows its process by this. */

/* Before a fork, as the parent may have gone on by the time that the child takes its copy. */
void world_remember(void);
/* Moves the world, as it was then, to new shared memory, and makes this thread its conductor. */
bool world_take_over(void);
/* Notes the first reason why the test cannot go on under control. Returns -1, with errno set. */
int world_trouble(gyre_live_ending trouble, int error, const char *format, ...) GYRE_PRINTF(3, 4);

static inline void world_stir(void) {
    atomic_fetch_add_explicit(&world->stirs, 1, memory_order_relaxed);
}

/* Moves one of the library's own descriptors out of the program's way. */
int keep_descriptor(int fd);

#endif
