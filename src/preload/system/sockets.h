/* Tells connections within the world from those to the outside, which only the usual run may make.
 * A branch listens on ports of its own, and shows the program the ones that it expects. */
#ifndef GYRE_PRELOAD_SYSTEM_SOCKETS_H
#define GYRE_PRELOAD_SYSTEM_SOCKETS_H

#include "preload/system/descriptors.h"

void sockets_note_close(const descriptor *closing);
/* `address` may be NULL. Sets errno if it is refused. */
bool sockets_may_send_to(const struct sockaddr *address);
void sockets_add_port(uint64_t name, uint16_t real);

static inline in_port_t *port_of(inet_address *address) {
    return address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port;
}

static inline socklen_t length_of(const inet_address *address) {
    return address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
}

#endif
