/* For the Node host. */
#ifndef GYRE_LOOP_NODE_PENDING_H
#define GYRE_LOOP_NODE_PENDING_H

#include <gyre/node_loop.h>

/* Whether the next checkpoint has a tick, a microtask or a rejection to deal with. */
bool gyre_loop_has_pending_work(const gyre_loop *loop);

#endif
