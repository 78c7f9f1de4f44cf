/* The playground's server. It listens on loopback, and runs no program itself. */
#ifndef GYRE_VIEW_SERVER_H
#define GYRE_VIEW_SERVER_H

#include "base/text.h"

typedef struct gyre_server gyre_server;

/* Each request to run goes to the standard input of a new process, this program with `job_argv`,
 * which must hold itself to limits. Port 0 takes a free one. NULL with a message in `error`. */
gyre_server *gyre_server_start(uint16_t port, size_t request_mb, char *const *job_argv,
                               gyre_text *error);
uint16_t gyre_server_port(const gyre_server *server);
void gyre_server_stop(gyre_server *server);

#endif
