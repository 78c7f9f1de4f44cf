/* What has happened, and is waiting for the steered loop to be told. */
#ifndef GYRE_PRELOAD_HELD_H
#define GYRE_PRELOAD_HELD_H

#include "preload/libuv.h"
#include "preload/system/world.h"

#include <sys/epoll.h>

/* What the kernel says is ready. */
typedef struct {
    struct epoll_event *events;
    int count;
    bool is_woken;  /* By the loop's own eventfd. */
    bool has_rival; /* An immediate, a worker or a child could get ahead of what is held. */
} readiness;

/* Its last asynchronous handle must be that of a MessagePort. */
void held_attach(void);
/* The conductor has posted a message to its own thread, which can never be late. */
void held_note_own_messages(void);
bool held_has_own_message(void);

/* Takes in the pool's jobs, and runs those that are due. */
void held_gather_jobs(bool has_rival);
void held_gather_events(const readiness *ready);
/* Moves the events that are due to the front, and returns how many there are. */
int held_deliver(readiness *ready);

int64_t held_next_due(void);
bool held_has_late_work(void);
/* Control ends: everything goes its own way. */
void held_let_go(void);

#endif
