/* A Node process, or one of its worker threads, in a realm. */
#ifndef GYRE_NODE_NODE_HOST_H
#define GYRE_NODE_NODE_HOST_H

#include "js/js.h"
#include "node/file_system.h"

typedef enum { GYRE_FORMAT_DETECT, GYRE_FORMAT_COMMONJS, GYRE_FORMAT_MODULE } gyre_module_format;

/* All of it must outlive the realm. */
typedef struct {
    gyre_disk *disk;
    const char *entry;  /* Its name on the disk. */
    const char *folder; /* The working folder, an absolute path. */
    gyre_module_format format;
    const char *setup; /* The name of a file to run before the entry, or NULL. */
} gyre_node_config;

/* Gives the realm's loop Node's phases, installs the globals, and queues the main script. */
void gyre_node_start(JSContext *ctx, const gyre_node_config *config);
/* Call when the loop has nothing left to run. If the process has not exited, that is a failure. */
void gyre_node_finish(JSContext *ctx);

JSValue gyre_node_environment(JSContext *ctx); /* process.env */

#endif
