/* The ends of a message channel and their queues (HTML, #message-ports). An end holds no script
 * value and belongs to no runtime, so it can travel inside a message. */
#ifndef GYRE_WEB_MESSAGING_CHANNEL_H
#define GYRE_WEB_MESSAGING_CHANNEL_H

#include "web/clone/clone.h"
#include "web/events/event_target.h"

typedef struct gyre_channel_end gyre_channel_end;
struct gyre_channel_end {
    gyre_allocator *allocator;
    gyre_channel_end *peer;    /* NULL once disentangled. */
    gyre_target *port;         /* Not counted. NULL while the end is in transit. */
    gyre_channel_end *carrier; /* The end in whose queue it travels, if any. */
    gyre_list messages;        /* Oldest first. Each has a task if the end is started. */
    gyre_queue *queue;         /* A shipped end's own, once it needs one. */
    bool started, shipped, closed, is_delivering;
};

/* port.c: the end that a MessagePort has now, or NULL. */
gyre_channel_end *gyre_web_end_of_port(const gyre_target *port);

/* Makes two entangled ends. */
void gyre_channel_new(gyre_allocator *allocator, gyre_channel_end *ends[2]);
/* Disentangles the end and drops its messages, which must have no tasks. */
void gyre_channel_end_free(gyre_channel_end *end);

/* Queues `clone`, which it takes over, at `receiver`. `ctx` is the sender's. */
void gyre_channel_post(gyre_channel_end *receiver, JSContext *ctx, gyre_clone *clone);
void gyre_channel_start(gyre_channel_end *end);
void gyre_channel_stop(gyre_channel_end *end); /* Its messages wait again. */
void gyre_channel_disentangle(gyre_channel_end *end);
/* Takes an end from its port, to be transferred. It is no longer started, and it and its peer are
 * shipped from now on. */
void gyre_channel_ship(gyre_channel_end *end);

#endif
