/* data: and blob: URLs. Their bytes stay in the heap until the world ends, because a load that has
 * begun outlives the revoking of its URL. */
#include "base/map.h"
#include "loop/looks.h"
#include "web/encoding/encoding.h"
#include "web/loading/resource_parts.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    gyre_text url, type, bytes;
    char length[24];
    gyre_header headers[2];
    JSContext *maker; /* Of a blob: URL. */
    bool is_claimed;  /* As a module. */
    bool revoked;
} entry;

typedef struct {
    gyre_map entries; /* By the hash of a URL. */
    gyre_map strings;
} store;

static void free_entry(JSContext *ctx, entry *each) {
    if (!each) return;
    gyre_text_free(&each->url);
    gyre_text_free(&each->type);
    gyre_text_free(&each->bytes);
    gyre_release(gyre_js_allocator(ctx), each);
}

static void free_store(JSContext *ctx, void *state) {
    store *self = state;
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    for (size_t i = 0; i < self->entries.capacity; i++)
        free_entry(ctx, self->entries.slots[i].value);
    for (size_t i = 0; i < self->strings.capacity; i++)
        gyre_release(allocator, self->strings.slots[i].value);
    gyre_map_free(allocator, &self->entries);
    gyre_map_free(allocator, &self->strings);
}

static store *store_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(store), .free = free_store};
    return gyre_js_shared_state(ctx, &type);
}

static uint64_t key_of(const char *string) {
    return gyre_hash(0, string, strlen(string));
}

const char *gyre_web_keep_string(JSContext *ctx, const char *string) {
    gyre_map *strings = &store_of(ctx)->strings;
    char *kept = gyre_map_get(strings, key_of(string));
    if (kept) return kept;
    kept = gyre_copy_text(gyre_js_allocator(ctx), string, strlen(string));
    gyre_map_set(gyre_js_allocator(ctx), strings, key_of(string), kept);
    return kept;
}

static entry *find_entry(JSContext *ctx, const char *url) {
    return gyre_map_get(&store_of(ctx)->entries, key_of(url));
}

static entry *add_entry(JSContext *ctx, const char *url) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    entry *added = gyre_allocate(allocator, sizeof *added);
    added->url = added->type = added->bytes = (gyre_text){allocator};
    gyre_text_add_string(&added->url, url);
    gyre_map_set(allocator, &store_of(ctx)->entries, key_of(url), added);
    return added;
}

static gyre_resource resource_of(entry *found, size_t header_count) {
    snprintf(found->length, sizeof found->length, "%zu", found->bytes.length);
    found->headers[0] = (gyre_header){"content-type", gyre_text_string(&found->type)};
    found->headers[1] = (gyre_header){"content-length", found->length};
    return (gyre_resource){.url = found->url.bytes,
                           .status = 200,
                           .status_text = "OK",
                           .headers = {found->headers, header_count},
                           .bytes = gyre_text_string(&found->bytes),
                           .length = found->bytes.length,
                           .latency = GYRE_MS};
}

/* Fetch, #data-url-processor */
static bool process_data_url(entry *data) {
    const char *type = data->url.bytes + strlen("data:"), *comma = strchr(type, ','), *end = comma;
    if (!comma) return false;
    gyre_web_add_percent_decoded(&data->bytes, comma + 1, strlen(comma + 1));
    type += strspn(type, " ");
    while (end > type && end[-1] == ' ') end--;
    if (end - type > 6 && strncasecmp(end - 6, "base64", 6) == 0) {
        const char *mark = end - 7;
        while (mark > type && *mark == ' ') mark--;
        if (*mark == ';') end = mark;
        if (*mark == ';' && !gyre_web_decode_base64(&data->bytes)) return false;
    }
    if (type < end && *type == ';') gyre_text_add_string(&data->type, "text/plain");
    gyre_text_add(&data->type, type, (size_t)(end - type));
    if (data->type.bytes[strcspn(data->type.bytes, "/;")] != '/') {
        gyre_text_truncate(&data->type, 0);
        gyre_text_add_string(&data->type, "text/plain;charset=US-ASCII");
    }
    return true;
}

gyre_resource gyre_web_load_data_url(JSContext *ctx, const char *url) {
    entry *data = find_entry(ctx, url);
    if (!data) {
        data = add_entry(ctx, url);
        data->revoked = !process_data_url(data);
    }
    if (data->revoked) return (gyre_resource){"it is not a valid data: URL", .latency = GYRE_MS};
    return resource_of(data, 1);
}

bool gyre_web_is_live_blob_url(JSContext *ctx, const char *url) {
    if (!gyre_starts_with(url, "blob:") || gyre_loop_is_model_1(gyre_js_loop(ctx))) return false;
    char *bare = gyre_copy_text(gyre_js_allocator(ctx), url, strcspn(url, "#"));
    bool is_live = !gyre_web_load_blob_url(ctx, bare, false).error;
    gyre_release(gyre_js_allocator(ctx), bare);
    return is_live;
}

void gyre_web_claim_blob_module(JSContext *ctx, const char *url) {
    entry *blob = gyre_web_is_live_blob_url(ctx, url) ? find_entry(ctx, url) : NULL;
    if (blob) blob->is_claimed = true;
}

bool gyre_web_is_claimed_blob_module(JSContext *ctx, const char *url) {
    const entry *blob = gyre_starts_with(url, "blob:") ? find_entry(ctx, url) : NULL;
    return blob && blob->is_claimed;
}

gyre_resource gyre_web_load_blob_url(JSContext *ctx, const char *url, bool was_live) {
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    entry *blob = find_entry(ctx, url);
    if (blob && (was_live || !blob->revoked)) return resource_of(blob, 2);
    return (gyre_resource){"the blob: URL is unknown or was revoked", .latency = GYRE_MS};
}

/* File API, #lifeTime */
static void revoke_own(JSContext *ctx, void *state) {
    const gyre_map *entries = &store_of(ctx)->entries;
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    for (size_t i = 0; i < entries->capacity; i++) {
        entry *each = entries->slots[i].value;
        if (each && each->maker == ctx && !gyre_loop_is_model_1(gyre_js_loop(ctx)))
            each->revoked = true;
    }
}

/* Named after the task that makes it, so that other loops' turns cannot change the name. */
void gyre_web_add_blob_url(JSContext *ctx, gyre_text *url, const char *type, const char *bytes,
                           size_t length) {
    static const gyre_js_state_type counter = {sizeof(uint64_t), .leave = revoke_own};
    uint64_t *count = gyre_js_state(ctx, &counter);
    gyre_loop_look(gyre_js_loop(ctx), GYRE_FACET_HISTORY);
    uint64_t state = gyre_loop_status_of(gyre_js_loop(ctx))->turn.name;
    do {
        uint64_t high = gyre_mix(state, ++*count), low = gyre_mix(high, 1);
        gyre_text_truncate(url, 0);
        gyre_text_format(url, "blob:%s/%08x-%04x-4%03x-a%03x-%012" PRIx64, gyre_web_origin(ctx),
                         (unsigned)(high >> 32), (unsigned)(high >> 16 & 0xffff),
                         (unsigned)(high & 0xfff), (unsigned)(low & 0xfff), low >> 16);
    } while (find_entry(ctx, url->bytes));
    entry *blob = add_entry(ctx, url->bytes);
    blob->maker = ctx;
    gyre_text_add_string(&blob->type, type);
    gyre_text_add(&blob->bytes, bytes, length);
}

void gyre_web_revoke_blob_url(JSContext *ctx, const char *url) {
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    entry *blob = strncmp(url, "blob:", 5) == 0 ? find_entry(ctx, url) : NULL;
    if (blob) blob->revoked = true;
}
