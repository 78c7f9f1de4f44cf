/* A program, and the hosts that can run one. Nothing else asks which host it is on. */
#ifndef GYRE_HOST_PROFILE_H
#define GYRE_HOST_PROFILE_H

#include "dom/page/dom.h"
#include "host/files.h"
#include "host/one_test.h"
#include "js/limits.h"
#include "node/node_host.h"

typedef struct gyre_world gyre_world;
typedef struct gyre_host_profile gyre_host_profile;

/* What to run, and everything that it can see. The same for every schedule. */
typedef struct {
    const gyre_host_profile *host;
    gyre_files *files;
    gyre_network *network;
    gyre_limits limits;
    gyre_node_config node;      /* The browser uses its disk too, for packages. */
    const gyre_action *actions; /* What the user does to a page. */
    size_t action_count;
    bool hidden, real_clock;
    int64_t epoch_ms;
    uint64_t random_seed;
    gyre_time horizon; /* See gyre_loop_config. */
    uint32_t horizon_generation;
    bool looks_ahead;         /* See lookahead.h. Not where that would send real requests. */
    gyre_site_mapper *mapper; /* May be NULL. */
    gyre_harness *harness;    /* Set if the program is one test of its file. */
    gyre_world *loaded;       /* From gyre_world_load, or NULL. New worlds start from it. */
} gyre_program;

struct gyre_host_profile {
    const char *name; /* As --host takes it. */
    bool has_page;
    gyre_js_manners manners;
    /* Installs the globals in a new realm, and queues the program's first task. */
    void (*start)(JSContext *ctx, const gyre_program *program, gyre_page_host *page);
    void (*finish)(JSContext *ctx); /* When no task is left. */
};

extern const gyre_host_profile gyre_browser_host, gyre_node_host;
const gyre_host_profile *gyre_host_named(const char *name); /* Or NULL. */

#endif
