/* Subresource Integrity, #does-response-match-metadatalist */
#include "web/encoding/encoding.h"
#include "web/loading/resource_parts.h"
#include "web/loading/sha2.h"

#include <string.h>

#define SPACE " \t\r\n\f"

/* Of the hash that the item names, or 0 if there is no such hash. */
static unsigned bits_of(const char *item) {
    return gyre_starts_with(item, "sha256-")   ? 256
           : gyre_starts_with(item, "sha384-") ? 384
           : gyre_starts_with(item, "sha512-") ? 512
                                               : 0;
}

static const char *next_item(const char *item) {
    item += strcspn(item, SPACE);
    return item + strspn(item, SPACE);
}

/* Browsers take the URL-safe alphabet too. */
static bool spells(JSContext *ctx, const char *item, const uint8_t *digest, size_t length) {
    gyre_text value = {gyre_js_allocator(ctx)};
    item += strlen("sha256-");
    gyre_text_add(&value, item, strcspn(item, SPACE "?"));
    for (char *at = value.bytes; *at; at++)
        if (*at == '-' || *at == '_') *at = *at == '-' ? '+' : '/';
    bool same = gyre_web_decode_base64(&value) && value.length == length &&
                memcmp(value.bytes, digest, length) == 0;
    gyre_text_free(&value);
    return same;
}

const char *gyre_integrity_check(JSContext *ctx, const gyre_resource *response, const char *list) {
    unsigned strongest = 0;
    for (const char *item = list; *item; item = next_item(item))
        strongest = GYRE_MAX(strongest, bits_of(item));
    if (!strongest) return NULL;
    if (response->type == GYRE_RESPONSE_OPAQUE)
        return "integrity can be checked on another origin only with CORS; add crossorigin";
    if (response->server) {
        gyre_js_sample(ctx, "integrity that was not checked");
        return "gyre cannot check the integrity of a server script's response";
    }
    uint8_t digest[GYRE_LONGEST_DIGEST];
    gyre_sha2(strongest, response->bytes, response->length, digest);
    for (const char *item = list; *item; item = next_item(item))
        if (bits_of(item) == strongest && spells(ctx, item, digest, strongest / 8)) return NULL;
    return "it does not match its integrity hash";
}
