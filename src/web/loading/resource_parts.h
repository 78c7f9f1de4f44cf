/* The parts of a load, for src/web alone. */
#ifndef GYRE_WEB_LOADING_RESOURCE_PARTS_H
#define GYRE_WEB_LOADING_RESOURCE_PARTS_H

#include "web/loading/resource.h"

/* What servers have answered so far, in a load that may have to wait for a server script. */
typedef struct gyre_dialogue gyre_dialogue;
struct gyre_dialogue {
    GYRE_VECTOR(gyre_resource) answers;
    size_t used;
    bool is_waiting; /* `ask` was called, so the load's result means nothing. */
    void (*ask)(gyre_dialogue *self, const gyre_request *request, const gyre_server_script *server);
};
/* gyre_web_load, which takes the answers that it has before it sends anything. */
gyre_resource gyre_web_load_in(gyre_dialogue *dialogue, JSContext *ctx,
                               const gyre_request *request);

/* These take a URL without a fragment. */
gyre_resource gyre_web_load_data_url(JSContext *ctx, const char *url);
gyre_resource gyre_web_load_blob_url(JSContext *ctx, const char *url, bool was_live);
bool gyre_web_is_live_blob_url(JSContext *ctx, const char *url);

static inline bool gyre_status_is_redirect(int status) {
    return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

/* Whether a comma-separated list, which may be NULL, has that item, in any case. */
bool gyre_header_list_has(const char *list, const char *item);
bool gyre_header_is_safelisted(gyre_header header); /* Fetch, #cors-safelisted-request-header */
/* Whether script may see that header of the response. */
bool gyre_resource_exposes(const gyre_resource *resource, const char *name, bool with_credentials);
/* These return why the request is refused, or NULL. */
const char *gyre_integrity_check(JSContext *ctx, const gyre_resource *response, const char *list);
const char *gyre_cors_check(const gyre_resource *response, const char *origin, bool credentials);
const char *gyre_cors_check_preflight(const gyre_resource *response, const gyre_request *request);
/* Adds the names that the server must allow, and says whether it must be asked first. */
bool gyre_cors_needs_preflight(const gyre_request *request, gyre_text *unsafe_names);

#endif
