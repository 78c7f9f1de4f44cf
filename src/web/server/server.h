/* A server script: a module that answers an origin's requests, on a loop of its own. */
#ifndef GYRE_WEB_SERVER_SERVER_H
#define GYRE_WEB_SERVER_SERVER_H

#include "web/loading/wire.h"

/* The `connect` of a gyre_server_script. The module runs when the first request arrives. */
gyre_wire *gyre_server_connect(const gyre_server_script *script, JSContext *client);

/* Between the files of this folder. */

typedef struct {
    JSContext *ctx;
    JSValue handler; /* No object until the module has run, or if it failed. */
    JSValue environment;
    JSValue start; /* A promise that is fulfilled once that is known. */
} gyre_server;

/* Runs the module if this is the first call, and gives `start`. */
JSValueConst gyre_server_boot(gyre_server *self);
/* A wire whose request goes to `handler.fetch`. */
gyre_wire *gyre_visit_new(gyre_server *server);

#endif
