/* The other threads and processes of a test. Time waits while they compute, and jumps for all when
 * all sleep. */
#ifndef GYRE_PRELOAD_SYSTEM_OTHERS_H
#define GYRE_PRELOAD_SYSTEM_OTHERS_H

#include "preload/system/world.h"

#include <sys/epoll.h>

typedef struct {
    bool exist;          /* There is a worker or a child. */
    bool keep_real_time; /* One is not Node, or never rests. */
    int64_t deadline;    /* Of their first timer. */
} others_state;

/* Returns when all are asleep. */
others_state others_settle(void);
/* Wakes those whose timers are due. */
void others_wake(void);
/* The poll of any loop but the steered one. */
int others_poll(int poller, struct epoll_event *events, int room, int timeout,
                const sigset_t *mask);
bool others_have_children(void);
/* For a branch, whose threads and children are not those of its parent. */
void others_forget(void);

#endif
