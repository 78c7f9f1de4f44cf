#include "host/network/network.h"

#include "base/map.h"
#include "host/network/answer.h"
#include "host/network/script.h"

#include <ctype.h>
#include <stdlib.h>

/* [SCHEME://]HOST[:PORT], from the command line or from a URL. */
typedef struct {
    char host[256];
    long port; /* 0 if none was written. */
    enum { ANY_SCHEME, HTTP, HTTPS } scheme;
} site;

typedef struct {
    site name;
    gyre_files *folder;
} served_folder;

typedef struct {
    site name;
    gyre_script_origin *script;
} served_script;

typedef struct {
    gyre_network network;
    gyre_limits limits;
    size_t kept;                        /* Roughly the bytes of all answers that were made. */
    GYRE_VECTOR(served_folder) folders; /* The first is the root, and is borrowed. */
    GYRE_VECTOR(served_script) scripts;
    GYRE_VECTOR(site) allowed;
    gyre_recordings recordings;
    gyre_map recorded; /* A gyre_answers for each key of a request. */
    gyre_map answers;
    gyre_answers replaced; /* Script may still refer to these. */
    bool asks_each_time;
} servers;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { BYTES_PER_ANSWER = 1024 };

/* Returns what follows the site, or NULL if there is none. */
static const char *parse_site(const char *text, site *out) {
    *out = (site){0};
    if (strncasecmp(text, "http://", 7) == 0) out->scheme = HTTP, text += 7;
    if (strncasecmp(text, "https://", 8) == 0 && !out->scheme) out->scheme = HTTPS, text += 8;
    size_t length = 0;
    if (*text == '[') {
        length = 1 + strspn(text + 1, "0123456789abcdefABCDEF:.");
        if (text[length++] != ']') return NULL;
    } else {
        while (isalnum((unsigned char)text[length]) ||
               (text[length] && strchr("-._", text[length])))
            length++;
    }
    if (!length || length >= sizeof out->host) return NULL;
    for (size_t i = 0; i < length; i++) out->host[i] = (char)tolower((unsigned char)text[i]);
    char *end = (char *)text + length;
    if (*end != ':') return end;
    out->port = isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, 10) : 0;
    return out->port > 0 && out->port <= 65535 ? end : NULL;
}

static bool matches(const site *pattern, const site *url, bool any_port) {
    long usual = url->scheme == HTTP ? 80 : 443, port = url->port ? url->port : usual;
    return strcmp(pattern->host, url->host) == 0 &&
           (!pattern->scheme || pattern->scheme == url->scheme) &&
           (pattern->port ? pattern->port == port : any_port || port == usual);
}

static uint64_t hash_string(uint64_t hash, const char *string) {
    return gyre_hash(hash, string, strlen(string) + 1);
}

static uint64_t key_of(const char *method, const char *url) {
    return hash_string(hash_string(0, method), url);
}

static uint64_t with_body(uint64_t key, const char *body, size_t length) {
    return gyre_hash(gyre_mix(key, 1), body ? body : "", length);
}

static void index_answer(servers *self, uint64_t key, gyre_answer *answer) {
    gyre_answers *list = gyre_map_get(&self->recorded, key);
    if (!list) list = gyre_allocate(memory, sizeof *list);
    gyre_map_set(memory, &self->recorded, key, list);
    GYRE_PUSH(memory, list, answer);
    if (list->count > 1) list->items[0]->resource.varies = true;
    if (list->count > 1) list->items[list->count - 2]->resource.was_asked_again = true;
}

/* The recordings with the same body too, if there are any. They answer in turn; the last stays. */
static const gyre_resource *replay(servers *self, const gyre_request *request, const char *url,
                                   uint32_t repeat) {
    uint64_t key = key_of(request->method, url);
    gyre_answers *list =
        gyre_map_get(&self->recorded, with_body(key, request->body, request->body_length));
    if (!list) list = gyre_map_get(&self->recorded, key);
    return list ? &list->items[GYRE_MIN(repeat, list->count - 1)]->resource : NULL;
}

static gyre_files *folder_for(const servers *self, const site *target) {
    GYRE_EACH (served_folder, each, &self->folders)
        if (matches(&each->name, target, false)) return each->folder;
    return NULL;
}

static bool is_allowed(const servers *self, const site *target) {
    GYRE_EACH (site, each, &self->allowed)
        if (matches(each, target, true)) return true;
    return false;
}

static gyre_answer *make_answer(servers *self, const gyre_request *request) {
    gyre_answer *answer = gyre_answer_new(request->method, request->url);
    site target;
    const char *path = parse_site(request->url, &target);
    gyre_files *folder = path ? folder_for(self, &target) : NULL;
    if (!path || *path != '/')
        gyre_text_add_string(&answer->error, "its host is unusual, or it has a user name");
    else if (strcmp(request->method, GYRE_SOCKET_METHOD) == 0)
        gyre_text_format(&answer->error,
                         "gyre has no answer for a WebSocket there. Replay one with --har FILE, or "
                         "give a server script with --origin %s=server.js",
                         target.host);
    else if (folder)
        gyre_answer_from_folder(answer, folder);
    else if (is_allowed(self, &target))
        gyre_answer_from_server(answer, request, &self->limits);
    else
        gyre_text_format(&answer->error,
                         "gyre has no answer for it. Replay one with --har FILE, or reach the "
                         "server with --allow-net %s",
                         target.host);
    gyre_answer_finish(answer);
    self->kept += BYTES_PER_ANSWER + answer->url.capacity + answer->body.capacity;
    return answer;
}

/* A script that shares its origin with a folder gets the requests that are not for its files. */
static const gyre_resource *script_for(const servers *self, const gyre_request *request) {
    site target;
    const char *path = self->scripts.count ? parse_site(request->url, &target) : NULL;
    if (!path || *path != '/') return NULL;
    GYRE_EACH (served_script, each, &self->scripts) {
        if (!matches(&each->name, &target, false)) continue;
        gyre_files *folder = folder_for(self, &target);
        if (!folder ||
            (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0))
            return &each->script->answer;
        gyre_answer *file = gyre_answer_new(request->method, request->url);
        gyre_answer_from_folder(file, folder);
        bool is_found = file->resource.status == 200;
        gyre_answer_free(file);
        return is_found ? NULL : &each->script->answer;
    }
    return NULL;
}

/* The root's files go before what was recorded for the same path on the page's real origin. */
static const gyre_resource *send(gyre_network *network, const gyre_request *request,
                                 uint32_t repeat) {
    servers *self = (servers *)network;
    const gyre_resource *recorded = replay(self, request, request->url, repeat);
    if (recorded || (recorded = script_for(self, request))) return recorded;
    uint64_t key =
        with_body(key_of(request->method, request->url), request->body, request->body_length);
    for (size_t i = 0; i < request->headers.count; i++)
        key =
            gyre_mix(key, key_of(request->headers.items[i].name, request->headers.items[i].value));
    gyre_answer *answer = gyre_map_get(&self->answers, key);
    if (!answer || (answer->resource.sampled && self->asks_each_time)) {
        static const gyre_resource too_many = {
            "the responses so far fill all the memory allowed; raise the limit with --max-heap", "",
            .sampled = true};
        if (self->kept >> 20 >= self->limits.heap_mb) return &too_many;
        if (answer) GYRE_PUSH(memory, &self->replaced, answer);
        gyre_map_set(memory, &self->answers, key, answer = make_answer(self, request));
    }
    size_t root = strlen(GYRE_ORIGIN);
    if ((answer->resource.status == 404 || strcmp(request->method, GYRE_SOCKET_METHOD) == 0) &&
        strncmp(request->url, GYRE_ORIGIN "/", root + 1) == 0)
        recorded = replay(self, request, request->url + root, repeat);
    return recorded ? recorded : &answer->resource;
}

gyre_network *gyre_network_new(gyre_files *root, const gyre_limits *limits) {
    servers *self = gyre_allocate(memory, sizeof *self);
    *self = (servers){{send}, *limits};
    served_folder own = {.folder = root};
    parse_site(GYRE_ORIGIN, &own.name);
    GYRE_PUSH(memory, &self->folders, own);
    return &self->network;
}

void gyre_network_ask_each_time(gyre_network *network) {
    ((servers *)network)->asks_each_time = true;
}

/* Takes over the script, which may be NULL. */
static void add_script(servers *self, const site *name, gyre_script_origin *script) {
    if (!script) return;
    GYRE_EACH (served_script, each, &self->scripts) {
        if (strcmp(each->script->path, script->path) != 0) continue;
        gyre_script_origin_release(script);
        (script = each->script)->users++;
        break;
    }
    GYRE_PUSH(memory, &self->scripts, ((served_script){*name, script}));
    self->network.has_scripts = true;
}

bool gyre_network_add_server(gyre_network *network, const char *path, gyre_text *error) {
    servers *self = (servers *)network;
    const served_folder *own = &self->folders.items[0];
    add_script(self, &own->name, gyre_script_origin_under_root(path, own->folder, error));
    return !error->length;
}

bool gyre_network_add_origin(gyre_network *network, const char *name_and_folder, gyre_text *error) {
    servers *self = (servers *)network;
    served_folder added;
    const char *rest = parse_site(name_and_folder, &added.name);
    if (rest && *rest == '/') rest++;
    if (!rest || *rest != '=')
        gyre_text_format(
            error, "--origin takes NAME=DIR or NAME=SCRIPT, such as cdn.test=assets, not '%s'",
            name_and_folder);
    else if (gyre_is_server_script(rest + 1))
        add_script(self, &added.name,
                   gyre_script_origin_open(rest + 1, self->folders.items[0].folder,
                                           GYRE_SOURCE_LIMIT(self->limits), error));
    else if (matches(&added.name, &self->folders.items[0].name, false))
        gyre_text_format(error, "%s is the page's own origin; choose its folder with --root",
                         GYRE_ORIGIN);
    else if (!(added.folder = gyre_files_open_folder(rest + 1, GYRE_SOURCE_LIMIT(self->limits))))
        gyre_text_format(error, "--origin: %s is not a folder", rest + 1);
    else
        GYRE_PUSH(memory, &self->folders, added);
    return !error->length;
}

bool gyre_network_allow_host(gyre_network *network, const char *host, gyre_text *error) {
    site added;
    const char *rest = parse_site(host, &added);
    if (rest && (!*rest || strcmp(rest, "/") == 0))
        GYRE_PUSH(memory, &((servers *)network)->allowed, added);
    else
        gyre_text_format(error, "--allow-net takes a host such as example.com:8080, not '%s'",
                         host);
    return !error->length;
}

static void index_recording(servers *self, const gyre_recording *each, const char *url) {
    uint64_t key = key_of(each->answer->method.bytes, url);
    index_answer(self, key, each->answer);
    index_answer(self, with_body(key, each->request_body.bytes, each->request_body.length),
                 each->answer);
}

/* The first request of a recording is taken to be for the page itself. */
bool gyre_network_add_har(gyre_network *network, const char *path, gyre_text *error) {
    servers *self = (servers *)network;
    size_t next = self->recordings.count;
    if (!gyre_read_har(path, self->limits.har_mb, &self->recordings, error)) return false;
    site page = {0}, own;
    for (; next < self->recordings.count; next++) {
        const gyre_recording *each = &self->recordings.items[next];
        const char *url = each->answer->url.bytes, *rest = parse_site(url, &own);
        if (!rest || !own.scheme) continue;
        if (!page.scheme) page = own;
        index_recording(self, each, url);
        if (matches(&page, &own, false)) index_recording(self, each, rest);
    }
    return true;
}

void gyre_network_free(gyre_network *network) {
    servers *self = (servers *)network;
    if (!self) return;
    for (size_t i = 1; i < self->folders.count; i++) gyre_files_free(self->folders.items[i].folder);
    for (size_t i = 0; i < self->answers.capacity; i++)
        gyre_answer_free(self->answers.slots[i].value);
    for (size_t i = 0; i < self->recorded.capacity; i++) {
        gyre_answers *list = self->recorded.slots[i].value;
        if (list) GYRE_VECTOR_FREE(memory, list);
        gyre_release(memory, list);
    }
    GYRE_EACH (gyre_recording, each, &self->recordings) {
        gyre_answer_free(each->answer);
        gyre_text_free(&each->request_body);
    }
    GYRE_EACH (gyre_answer *, each, &self->replaced) gyre_answer_free(*each);
    GYRE_VECTOR_FREE(memory, &self->replaced);
    gyre_map_free(memory, &self->answers);
    gyre_map_free(memory, &self->recorded);
    GYRE_VECTOR_FREE(memory, &self->recordings);
    GYRE_VECTOR_FREE(memory, &self->folders);
    GYRE_EACH (served_script, each, &self->scripts) gyre_script_origin_release(each->script);
    GYRE_VECTOR_FREE(memory, &self->scripts);
    GYRE_VECTOR_FREE(memory, &self->allowed);
    gyre_release(memory, self);
}
