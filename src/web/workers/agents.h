/* A child agent: a realm with a loop of its own, joined to its parent by a channel. This is all of
 * a worker that does not depend on the host; the caller gives it a global and a script. */
#ifndef GYRE_WEB_WORKERS_AGENTS_H
#define GYRE_WEB_WORKERS_AGENTS_H

#include "web/messaging/channel.h"

typedef struct {
    gyre_link link;
    JSContext *parent, *ctx;
    /* The parent's end and the child's. Set an end's `port` to the target of its `message` events,
     * which must live as long as the realm, before starting it. */
    gyre_channel_end *outside, *inside;
    bool terminated;
} gyre_child;

/* The parent's realm owns it. Its realm has only what ECMAScript defines, and no tasks. */
gyre_child *gyre_child_new(JSContext *parent, const char *loop_name);
/* HTML, #close-a-worker: the running task ends as usual, and what it has sent still arrives. */
void gyre_child_close(gyre_child *child);
/* HTML, #terminate-a-worker: its script is aborted, and nothing more arrives from it. */
void gyre_child_terminate(gyre_child *child);
/* Terminates each child of a realm that is going away, and its connections to servers. */
void gyre_web_terminate_children(JSContext *ctx);

/* The steps of `postMessage(value, transfer)` at one of the ends, in that end's realm. */
JSValue gyre_child_post(JSContext *ctx, gyre_channel_end *end, int argc, JSValueConst *argv);

#endif
