/* HTML, #workers: dedicated ones. */
#ifndef GYRE_WEB_WORKERS_DEDICATED_WORKER_H
#define GYRE_WEB_WORKERS_DEDICATED_WORKER_H

#include "web/workers/agents.h"

/* What the globals of windows and of workers both start with. */
void gyre_web_install_window_or_worker(JSContext *ctx, const char *origin);
void gyre_web_install_workers(JSContext *ctx);

/* Between worker.c, the outside of a worker, and worker_scope.c, its inside. */

typedef struct {
    gyre_child *child;
    const char *origin, *url;
    const char *name;
    bool is_module;
} gyre_worker_config;

/* Makes the child's global a DedicatedWorkerGlobalScope. Copies the strings. */
void gyre_web_install_worker_scope(const gyre_worker_config *config);
/* The `location` and `navigator` of that global. */
void gyre_web_install_worker_places(JSContext *ctx);

#endif
