/* The one way to load a URL: for scripts, images, frames, modules, fetch, XHR and workers.
 *
 * A load is worked out at once. The caller decides when the page learns of it, as a rule with
 * gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, resource.latency, ...). */
#ifndef GYRE_WEB_LOADING_RESOURCE_H
#define GYRE_WEB_LOADING_RESOURCE_H

#include "web/url/url_text.h"

/* About what Chromium takes to fetch from a local server. */
#define GYRE_USUAL_LATENCY (5 * GYRE_MS)
/* In a network's answer, this stands for gyre_local_latency. */
#define GYRE_LOCAL_LATENCY ((gyre_time)-1)
typedef enum { GYRE_BODY_AT_HAND, GYRE_BODY_OF_BLOB, GYRE_BODY_FROM_AFAR } gyre_body_origin;
gyre_body_origin gyre_origin_of_body(const char *url);
/* How long a body usually takes to come, once it is asked for. */
gyre_time gyre_usual_body_gap(JSContext *ctx, gyre_body_origin origin);

typedef struct {
    const char *name, *value; /* The name is in lower case. */
} gyre_header;

typedef struct {
    const gyre_header *items;
    size_t count;
} gyre_headers;

typedef enum { GYRE_MODE_NO_CORS, GYRE_MODE_CORS, GYRE_MODE_SAME_ORIGIN } gyre_request_mode;
typedef enum { GYRE_REDIRECT_FOLLOW, GYRE_REDIRECT_ERROR, GYRE_REDIRECT_MANUAL } gyre_redirect_mode;

typedef struct {
    const char *url;    /* From gyre_web_parse_url. The rest may be left zeroed. */
    const char *method; /* NULL for GET. */
    gyre_headers headers;
    const char *body;
    size_t body_length;
    gyre_request_mode mode;
    gyre_redirect_mode redirect;
    bool with_credentials;
    bool skips_preflight;
    bool has_blob;  /* Its blob: URL was live when it was parsed, which is what counts. */
    char unused[5]; /* Padding would hold what was on the stack, and tell equal states apart. */
    const char *integrity; /* Hashes, of which the body must match one. */
} gyre_request;

/* The method of a request for a WebSocket, whose URL is given as http(s). Script cannot name it. */
#define GYRE_SOCKET_METHOD "(socket)"

/* One message of a recorded WebSocket. */
typedef struct {
    gyre_text data;
    gyre_time gap; /* Since the one before. */
    bool is_sent, is_binary;
} gyre_socket_message;

/* A module that answers an origin. It lives outside the heap. */
typedef struct gyre_server_script gyre_server_script;
struct gyre_server_script {
    const char *name, *text;
    size_t length;
    struct gyre_module_loader *loader;
    /* The server's end of a new connection. */
    struct gyre_wire *(*connect)(const gyre_server_script *self, JSContext *client);
};

typedef enum {
    GYRE_RESPONSE_BASIC,
    GYRE_RESPONSE_CORS,
    GYRE_RESPONSE_OPAQUE,
    GYRE_RESPONSE_OPAQUE_REDIRECT,
} gyre_response_type;

/* Everything that it points to stays valid until the world ends, and is never freed by the caller.
 * Nothing is hidden from an opaque one: that is up to whoever shows it to script. */
typedef struct {
    const char *error; /* A network error's message, or NULL. Only `latency` goes with one. */
    const char *url;   /* After redirects, and without a fragment. */
    int status;
    gyre_response_type type;
    const char *status_text;
    gyre_headers headers;
    const char *bytes; /* Followed by a NUL. */
    size_t length;
    gyre_time latency;
    bool redirected;
    /* The host's word on where it came from. */
    bool sampled;             /* A real server. */
    bool recorded;            /* A recording, made for a page on another origin than this one. */
    bool varies;              /* A repeat of the request may get another answer. */
    bool is_decoded;          /* It was kept as text, so it is UTF-8 whatever it declares. */
    bool was_asked_again;     /* The recording has a later answer to the same request. */
    char unused[2];           /* As in gyre_request. */
    const char *recorded_for; /* The origin that CORS had to allow then, or NULL if none. */
    const gyre_server_script *server; /* It is this that answers, and the body comes from there. */
    const gyre_socket_message *messages;
    size_t message_count;
} gyre_resource;

/* Fetch, #concept-fetch, on behalf of the realm's origin. */
gyre_resource gyre_web_load(JSContext *ctx, const gyre_request *request);

/* A module is loaded later than it is asked for, and its blob: URL may be revoked meanwhile. */
void gyre_web_claim_blob_module(JSContext *ctx, const char *url);
bool gyre_web_is_claimed_blob_module(JSContext *ctx, const char *url);

static inline bool gyre_resource_is_ok(const gyre_resource *resource) {
    return !resource->error && resource->status >= 200 && resource->status <= 299;
}
const char *gyre_headers_get(gyre_headers headers, const char *name); /* The first, or NULL. */
bool gyre_resource_is_javascript(const gyre_resource *resource);      /* By its content type. */
/* Adds bytes decoded as UTF-8: no byte order mark, and U+FFFD for each that is malformed. */
void gyre_web_add_decoded(gyre_text *text, const char *bytes, size_t length);
/* gyre_add_file_text for a script or a document, with a note if it is damaged. */
void gyre_web_add_source(JSContext *ctx, gyre_text *text, const gyre_resource *resource,
                         const char *encoding);

/* A copy of `string` that lasts as long as the world. Equal strings share one. */
const char *gyre_web_keep_string(JSContext *ctx, const char *string);

/* File API, #url. The store is shared by every agent. The first fills the empty `url`. */
void gyre_web_add_blob_url(JSContext *ctx, gyre_text *url, const char *type, const char *bytes,
                           size_t length);
void gyre_web_revoke_blob_url(JSContext *ctx, const char *url);

/* What the host provides, in gyre_js_config. It lives outside the heap. */
struct gyre_network {
    /* One exchange with an http(s) server. `repeat` counts the same requests made before it. */
    const gyre_resource *(*send)(gyre_network *self, const gyre_request *request, uint32_t repeat);
    bool has_scripts;
};

#endif
