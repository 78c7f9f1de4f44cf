/* Messages on a socket, each a gyre_header and then its bytes. gyre itself uses these too. */
#ifndef GYRE_WIRE_CHANNEL_H
#define GYRE_WIRE_CHANNEL_H

#include "wire/protocol.h"

#include <stddef.h>
#include <sys/uio.h>

/* All return false if the other end has gone. `passed` is a descriptor to hand over, or -1. */
bool gyre_say_to(int channel, gyre_say what, const void *bytes, size_t length, int passed);
bool gyre_say_parts(int channel, gyre_say what, const struct iovec parts[2], int passed);
bool gyre_hear_header(int channel, gyre_header *header, int *passed);
bool gyre_hear_bytes(int channel, void *bytes, size_t length);

#endif
