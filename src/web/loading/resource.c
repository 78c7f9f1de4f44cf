/* Fetch, #main-fetch: schemes, origins and redirects. The host makes each exchange. */
#include "base/map.h"
#include "base/vector.h"
#include "loop/habits.h"
#include "web/idl/missing.h"
#include "web/loading/charset.h"
#include "web/loading/resource_parts.h"

#include <gyre/node_loop.h>
#include <string.h>

enum { MOST_REDIRECTS = 20 };

const char *gyre_headers_get(gyre_headers headers, const char *name) {
    for (size_t i = 0; i < headers.count; i++)
        if (strcmp(headers.items[i].name, name) == 0) return headers.items[i].value;
    return NULL;
}

/* MIME Sniffing, #javascript-mime-type */
bool gyre_resource_is_javascript(const gyre_resource *resource) {
    const char *type = gyre_headers_get(resource->headers, "content-type");
    char essence[32] = "";
    size_t length = type ? strcspn(type, "; \t") : 0;
    return length && length < sizeof essence &&
           gyre_header_list_has("text/javascript application/javascript application/x-javascript "
                                "text/ecmascript application/ecmascript application/x-ecmascript "
                                "text/x-javascript text/x-ecmascript text/jscript text/livescript",
                                memcpy(essence, type, length));
}

/* How much of a malformed sequence one U+FFFD stands for. */
static size_t malformed_length(const char *bytes, size_t length) {
    for (size_t size = GYRE_MIN(length, 3); size > 1; size--) {
        char completed[4] = {'\x80', '\x80', '\x80', '\x80'};
        if (gyre_utf8_length(memcpy(completed, bytes, size), 4) > size) return size;
    }
    return 1;
}

void gyre_web_add_decoded(gyre_text *text, const char *bytes, size_t length) {
    const char *end = bytes + length;
    if (length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) bytes += 3;
    for (const char *at = bytes; at < end;) {
        size_t size = *at & 0x80 ? gyre_utf8_length(at, (size_t)(end - at)) : 1;
        at += size;
        if (size) continue;
        gyre_text_add(text, bytes, (size_t)(at - bytes));
        gyre_text_add_string(text, "\xef\xbf\xbd");
        bytes = at += malformed_length(at, (size_t)(end - at));
    }
    gyre_text_add(text, bytes, (size_t)(end - bytes));
}

void gyre_web_add_source(JSContext *ctx, gyre_text *text, const gyre_resource *resource,
                         const char *encoding) {
    gyre_text problem = {gyre_js_allocator(ctx)};
    gyre_add_file_text(text, resource->bytes, resource->length,
                       resource->is_decoded ? NULL : encoding, &problem);
    if (problem.length) {
        gyre_js_sample(ctx, "text in an unknown encoding");
        gyre_js_note_once(ctx, "%.200s %s", resource->url, problem.bytes);
    }
    gyre_text_free(&problem);
}

typedef struct {
    JSContext *ctx;
    gyre_request request; /* As redirects have left it. */
    GYRE_VECTOR(gyre_header) headers;
    gyre_text url, problem;
    const char *origin; /* As servers are told it. */
    gyre_response_type tainting;
    gyre_time latency;
    gyre_dialogue *dialogue; /* May be NULL. */
} load;

static void free_repeats(JSContext *ctx, void *state) {
    gyre_map *repeats = state;
    for (size_t i = 0; i < repeats->capacity; i++)
        gyre_release(gyre_js_allocator(ctx), repeats->slots[i].value);
    gyre_map_free(gyre_js_allocator(ctx), repeats);
}

/* A server that answers one URL in several ways has state, which all the loops share. */
static gyre_resource ask_host(load *self, const gyre_request *request) {
    static const gyre_js_state_type type = {sizeof(gyre_map), .free = free_repeats};
    JSContext *ctx = self->ctx;
    gyre_network *network = gyre_js_network(ctx);
    const gyre_resource *answer = network->send(network, request, 0);
    if (answer->varies) {
        gyre_map *repeats = gyre_js_shared_state(ctx, &type);
        uint32_t *count = gyre_map_get(repeats, (uintptr_t)answer);
        if (!count) count = gyre_allocate(gyre_js_allocator(ctx), sizeof *count);
        gyre_map_set(gyre_js_allocator(ctx), repeats, (uintptr_t)answer, count);
        gyre_loop_touch_shared_state(gyre_js_loop(ctx));
        answer = network->send(network, request, (*count)++);
    }
    if (answer->sampled) gyre_js_sample(ctx, "network responses");
    self->latency += answer->latency == GYRE_LOCAL_LATENCY ? gyre_local_latency(gyre_js_loop(ctx))
                                                           : answer->latency;
    return *answer;
}

static gyre_resource send(load *self, const gyre_request *request) {
    gyre_dialogue *dialogue = self->dialogue;
    gyre_resource unanswered = {"a server script answers only fetch, an asynchronous "
                                "XMLHttpRequest, EventSource and WebSocket",
                                request->url};
    if (dialogue && dialogue->is_waiting) return unanswered;
    if (dialogue && dialogue->used < dialogue->answers.count)
        return dialogue->answers.items[dialogue->used++];
    gyre_resource answer = ask_host(self, request);
    if (answer.server && dialogue) {
        dialogue->is_waiting = true;
        dialogue->ask(dialogue, request, answer.server);
    } else if (answer.server) {
        gyre_js_sample(self->ctx, "a load that a server script was not asked for");
    } else if (dialogue) {
        GYRE_PUSH(gyre_js_allocator(self->ctx), &dialogue->answers, answer);
        dialogue->used++;
    }
    return answer.server ? unanswered : answer;
}

static gyre_resource blocked(load *self, const char *reason) {
    gyre_text_format(&self->problem, "blocked by CORS: %s", reason);
    return (gyre_resource){self->problem.bytes};
}

/* Fetch, #cors-preflight-fetch. Returns why the request may not go on, or NULL. */
static const char *preflight(load *self) {
    gyre_text names = {gyre_js_allocator(self->ctx)};
    const char *refusal = NULL;
    if (gyre_cors_needs_preflight(&self->request, &names)) {
        gyre_header headers[] = {{"origin", self->origin},
                                 {"access-control-request-method", self->request.method},
                                 {"access-control-request-headers", names.bytes}};
        gyre_resource answer = send(
            self, &(gyre_request){self->url.bytes, "OPTIONS", {headers, names.length ? 3 : 2}});
        if (!answer.error && !answer.recorded) {
            refusal = gyre_cors_check(&answer, self->origin, self->request.with_credentials);
            if (!refusal) refusal = gyre_cors_check_preflight(&answer, &self->request);
        }
        if (refusal) refusal = blocked(self, refusal).error;
        if (answer.sampled && answer.error) refusal = answer.error;
    }
    gyre_text_free(&names);
    return refusal;
}

static gyre_resource load_http(load *self) {
    bool cors = self->tainting == GYRE_RESPONSE_CORS;
    const char *refusal = cors && !self->request.skips_preflight ? preflight(self) : NULL;
    if (refusal) return (gyre_resource){refusal};
    gyre_request request = self->request;
    if ((cors || !gyre_header_list_has("GET HEAD", request.method)) &&
        !gyre_js_manners_of(self->ctx)->is_server)
        self->headers.items[request.headers.count++] = (gyre_header){"origin", self->origin};
    gyre_resource answer = send(self, &request);
    const char *asker = answer.recorded ? answer.recorded_for : self->origin;
    if (cors && !answer.error && asker)
        refusal = gyre_cors_check(&answer, asker, request.with_credentials);
    if (strcmp(answer.url, request.url) != 0)
        answer.url = gyre_web_keep_string(self->ctx, request.url);
    return refusal ? blocked(self, refusal) : answer;
}

static bool has_origin(JSContext *ctx, const char *url, const char *origin) {
    gyre_text own = {gyre_js_allocator(ctx)};
    gyre_web_add_url_origin(&own, url);
    bool same = strcmp(own.bytes, origin) == 0;
    gyre_text_free(&own);
    return same;
}

static gyre_resource load_once(load *self) {
    gyre_text_truncate(&self->url, strcspn(self->url.bytes, "#"));
    const char *url = self->request.url = self->url.bytes;
    if (strncmp(url, "data:", 5) == 0) return gyre_web_load_data_url(self->ctx, url);
    bool same_origin = gyre_js_manners_of(self->ctx)->has_no_origin ||
                       has_origin(self->ctx, url, gyre_web_origin(self->ctx));
    if (strncmp(url, "blob:", 5) == 0) {
        if (!same_origin) return (gyre_resource){"the blob: URL belongs to another origin"};
        if (strcmp(self->request.method, "GET") != 0)
            return (gyre_resource){"a blob: URL takes only GET"};
        return gyre_web_load_blob_url(self->ctx, url, self->request.has_blob);
    }
    if (strncmp(url, "http:", 5) != 0 && strncmp(url, "https:", 6) != 0)
        return (gyre_resource){"only http, https, data and blob URLs can be loaded"};
    if (!same_origin && self->request.mode == GYRE_MODE_SAME_ORIGIN)
        return (gyre_resource){"it is on another origin"};
    if (!same_origin)
        self->tainting =
            self->request.mode == GYRE_MODE_CORS ? GYRE_RESPONSE_CORS : GYRE_RESPONSE_OPAQUE;
    return load_http(self);
}

static void remove_headers(load *self, const char *names) {
    size_t kept = 0;
    for (size_t i = 0; i < self->request.headers.count; i++)
        if (!gyre_header_list_has(names, self->headers.items[i].name))
            self->headers.items[kept++] = self->headers.items[i];
    self->request.headers.count = kept;
}

/* Fetch, #http-redirect-fetch */
static bool follow(load *self, int status, const char *location) {
    gyre_text next = {self->url.allocator}, from = next;
    bool ok = gyre_web_parse_url(self->ctx, &next, location, self->url.bytes) &&
              strncmp(next.bytes, "http", 4) == 0;
    gyre_web_add_url_origin(&from, self->url.bytes);
    if (ok && !has_origin(self->ctx, next.bytes, from.bytes)) {
        remove_headers(self, "authorization");
        if (strcmp(from.bytes, self->origin) != 0) self->origin = "null";
    }
    const char *method = self->request.method;
    if (status == 303 ? strcmp(method, "HEAD") != 0 : status < 303 && strcmp(method, "POST") == 0) {
        self->request.method = "GET";
        self->request.body = NULL;
        self->request.body_length = 0;
        remove_headers(self, "content-encoding content-language content-location content-type");
    }
    gyre_text_free(&from);
    gyre_text_free(&self->url);
    self->url = next;
    return ok;
}

static gyre_resource load_through_redirects(load *self) {
    for (int count = 0; count <= MOST_REDIRECTS; count++) {
        gyre_resource answer = load_once(self);
        answer.redirected = count;
        answer.type = self->tainting;
        int status = answer.status;
        if (!gyre_status_is_redirect(status)) return answer;
        if (self->request.redirect == GYRE_REDIRECT_ERROR)
            return (gyre_resource){"it redirects, and the request forbids that"};
        const char *location = gyre_headers_get(answer.headers, "location");
        bool is_manual = self->request.redirect == GYRE_REDIRECT_MANUAL;
        if (is_manual && !gyre_js_manners_of(self->ctx)->has_no_origin)
            answer.type = GYRE_RESPONSE_OPAQUE_REDIRECT;
        if (!location || is_manual) return answer;
        if (!follow(self, status, location))
            return (gyre_resource){"it redirects to something other than an http URL"};
    }
    return (gyre_resource){"it redirects more than 20 times"};
}

/* A browser tells its console why a load failed, since script is often told nothing. */
static const char *explain(JSContext *ctx, const char *url, const char *reason) {
    gyre_text message = {gyre_js_allocator(ctx)};
    gyre_text_format(&message, "Failed to fetch %.200s: %s", url, reason);
    const char *kept = gyre_web_keep_string(ctx, message.bytes);
    gyre_js_note(ctx, kept);
    gyre_text_free(&message);
    return kept;
}

gyre_resource gyre_web_load(JSContext *ctx, const gyre_request *request) {
    return gyre_web_load_in(NULL, ctx, request);
}

gyre_resource gyre_web_load_in(gyre_dialogue *dialogue, JSContext *ctx,
                               const gyre_request *request) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    load self = {
        ctx, *request, .url = {allocator}, {allocator}, gyre_web_origin(ctx), .dialogue = dialogue};
    if (!request->method) self.request.method = "GET";
    GYRE_EACH (const gyre_header, header, &request->headers)
        GYRE_PUSH(allocator, &self.headers, *header);
    GYRE_PUSH(allocator, &self.headers, (gyre_header){0}); /* Room for Origin. */
    self.request.headers.items = self.headers.items;
    gyre_text_add_string(&self.url, request->url);

    gyre_resource result = load_through_redirects(&self);
    if (!result.error && request->integrity)
        result.error = gyre_integrity_check(ctx, &result, request->integrity);
    if (result.error && !(dialogue && dialogue->is_waiting))
        result = (gyre_resource){explain(ctx, request->url, result.error)};
    result.latency = GYRE_MAX(self.latency, GYRE_MS);
    /* Chromium decodes a data: URL on the spot, so only its task has to wait its turn. */
    if (!strncmp(request->url, "data:", 5) && !gyre_loop_is_model_1(gyre_js_loop(ctx)) &&
        !gyre_loop_has_phases(gyre_js_loop(ctx)))
        result.latency = GYRE_AT_ONCE;
    if (!result.error && strcmp(self.request.method, "HEAD") == 0)
        result.bytes = "", result.length = 0;
    GYRE_VECTOR_FREE(allocator, &self.headers);
    gyre_text_free(&self.url);
    gyre_text_free(&self.problem);
    return result;
}

gyre_body_origin gyre_origin_of_body(const char *url) {
    return gyre_starts_with(url, "data:") ? GYRE_BODY_AT_HAND : GYRE_BODY_FROM_AFAR;
}

gyre_time gyre_usual_body_gap(JSContext *ctx, gyre_body_origin origin) {
    static const gyre_time gaps[] = {
        [GYRE_BODY_AT_HAND] = GYRE_AT_ONCE, [GYRE_BODY_OF_BLOB] = 300, [GYRE_BODY_FROM_AFAR] = 100};
    const gyre_loop *loop = gyre_js_loop(ctx);
    return gyre_loop_is_model_1(loop) || gyre_loop_has_phases(loop) ? GYRE_MS : gaps[origin];
}
