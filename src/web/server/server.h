/* A server script: a module that answers an origin's requests, on a loop of its own. */
#ifndef GYRE_WEB_SERVER_SERVER_H
#define GYRE_WEB_SERVER_SERVER_H

#include "web/loading/wire.h"

/* The `connect` of a gyre_server_script. The server starts with its first connection. */
gyre_wire *gyre_server_connect(const gyre_server_script *script, JSContext *client);

/* Between the files of this folder. */

typedef struct gyre_server gyre_server;
struct gyre_server {
    JSContext *ctx;
    JSValue handler; /* Undefined if the module failed. */
    JSValue environment;
};
/* A wire whose request goes to `handler.fetch`. */
gyre_wire *gyre_visit_new(gyre_server *server);

#endif
