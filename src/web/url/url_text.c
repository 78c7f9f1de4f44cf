/* URLs as C strings. Only what is not plain goes to the library, which takes milliseconds to load.
 */
#include "web/url/url_text.h"
#include "web/url/url.h"

#include <ctype.h>
#include <stdlib.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
/* No part of a URL changes these. */
#define PLAIN LOWER DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ-._~/?#=&%+,;:@!$()*"

/* The length of "http://" or "https://", or 0. */
static size_t http_prefix(const char *url) {
    return gyre_starts_with(url, "http://") ? 7 : gyre_starts_with(url, "https://") ? 8 : 0;
}

/* Where the path starts, if all that comes before it is already as the parser would write it. */
static const char *after_plain_host(const char *url) {
    size_t prefix = http_prefix(url);
    const char *host = url + prefix, *end = host + strspn(host, LOWER DIGITS "-."), *label = end;
    while (label > host && label[-1] != '.') label--;
    bool is_name = label < end && islower((unsigned char)*label) && !strstr(host, "xn--");
    if (!prefix || !(is_name || (end - host == 9 && gyre_starts_with(host, "127.0.0.1"))))
        return NULL;
    if (*end == ':') {
        size_t digits = strspn(end + 1, DIGITS);
        long port = strtol(end + 1, NULL, 10);
        if (!digits || end[1] == '0' || port > 65535 || port == (prefix == 7 ? 80 : 443))
            return NULL;
        end += digits + 1;
    }
    return strchr("/?#", *end) ? end : NULL;
}

static void cut_to_folder(gyre_text *url, size_t length) {
    while (url->bytes[length - 1] != '/') length--;
    gyre_text_truncate(url, length);
}

/* `url` ends in a slash, and is `root` long when its path is only that. */
static void add_path(gyre_text *url, size_t root, const char *at) {
    for (;; at++) {
        size_t length = strcspn(at, "/?#");
        if (length == 2 && gyre_starts_with(at, ".."))
            cut_to_folder(url, GYRE_MAX(url->length - 1, root));
        else if (length != 1 || *at != '.')
            gyre_text_add(url, at, length + (at[length] == '/'));
        if (*(at += length) != '/') break;
    }
    gyre_text_add_string(url, at);
}

static bool parse_plain(gyre_text *out, const char *input, const char *base) {
    if (input[strspn(input, PLAIN)] || strcasestr(input, "%2e")) return false;
    if ((gyre_starts_with(input, "blob:") || gyre_starts_with(input, "data:")) && input[5] != '/') {
        gyre_text_add_string(out, input);
        return true;
    }
    bool absolute = input[strcspn(input, ":/?#")] == ':';
    const char *start = absolute ? input : base, *path = after_plain_host(start);
    if (!path || gyre_starts_with(input, "//") || (!absolute && *path != '/')) return false;
    size_t root = out->length + (size_t)(path - start) + 1;
    if (absolute || *input == '/') {
        gyre_text_add(out, start, (size_t)(path - start));
        gyre_text_add_string(out, "/");
        if (absolute) input = path;
        add_path(out, root, input + (*input == '/'));
    } else if (strchr("?#", *input)) {
        gyre_text_add(out, base, strcspn(base, *input == '?' ? "?#" : "#"));
        gyre_text_add_string(out, input);
    } else {
        gyre_text_add(out, base, strcspn(base, "?#"));
        cut_to_folder(out, out->length);
        add_path(out, root, input);
    }
    return true;
}

bool gyre_web_parse_url(JSContext *ctx, gyre_text *out, const char *input, const char *base) {
    if (!base) base = gyre_web_base_url(ctx);
    return parse_plain(out, input, base) ||
           gyre_web_resolve_url(ctx, out, input, *base ? base : NULL);
}

bool gyre_web_parse_given_url(JSContext *ctx, gyre_text *out, const gyre_text *input) {
    const char *at = gyre_text_string(input), *end = at + input->length;
    while (at < end && (unsigned char)*at <= ' ') at++;
    while (at < end && (unsigned char)end[-1] <= ' ') end--;
    gyre_text escaped = {gyre_js_allocator(ctx)};
    for (size_t length; at < end; at += length + 1) {
        length = strnlen(at, (size_t)(end - at));
        gyre_text_add(&escaped, at, length);
        if (at + length < end) gyre_text_add_string(&escaped, "%00");
    }
    bool ok = gyre_web_parse_url(ctx, out, gyre_text_string(&escaped), NULL);
    gyre_text_free(&escaped);
    return ok;
}

void gyre_web_add_url_origin(gyre_text *origin, const char *url) {
    if (gyre_starts_with(url, "blob:")) url += 5;
    size_t prefix = http_prefix(url);
    if (!prefix) {
        gyre_text_add_string(origin, "null");
        return;
    }
    const char *host = url + prefix, *end = host + strcspn(host, "/?#");
    const char *at_sign = memchr(host, '@', (size_t)(end - host));
    if (at_sign) host = at_sign + 1;
    gyre_text_add(origin, url, prefix);
    gyre_text_add(origin, host, (size_t)(end - host));
}

/* Leaves alone the escapes of NUL and of the bytes in `kept`, unless that is NULL. */
static void add_decoded(gyre_text *text, const char *at, size_t length, const char *kept) {
    gyre_text_add(text, "", 0);
    for (const char *end = at + length; at < end; at++) {
        char byte = *at;
        if (byte == '%' && end - at > 2 && isxdigit((unsigned char)at[1]) &&
            isxdigit((unsigned char)at[2])) {
            char decoded = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            if (!kept || !strchr(kept, decoded)) byte = decoded, at += 2;
        }
        gyre_text_add(text, &byte, 1);
    }
}

void gyre_web_add_percent_decoded(gyre_text *text, const char *bytes, size_t length) {
    add_decoded(text, bytes, length, NULL);
}

bool gyre_web_script_name_is_url(const char *name) {
    return http_prefix(name) || gyre_starts_with(name, "data:") || gyre_starts_with(name, "blob:");
}

void gyre_web_add_script_name(gyre_text *name, const char *url) {
    size_t root = strlen(GYRE_ORIGIN "/");
    if (gyre_starts_with(url, GYRE_ORIGIN "/") && !gyre_web_script_name_is_url(url + root)) {
        size_t length = strcspn(url += root, "?#");
        add_decoded(name, url, length, "/?#");
        url += length;
    }
    gyre_text_add_string(name, url);
}

void gyre_web_add_script_url(gyre_text *url, const char *name) {
    if (!gyre_web_script_name_is_url(name)) {
        gyre_text_add_string(url, GYRE_ORIGIN "/");
        for (; !strchr("?#", *name); name++) {
            unsigned char byte = (unsigned char)*name;
            bool kept = gyre_starts_with(name, "%2F") || gyre_starts_with(name, "%3F") ||
                        gyre_starts_with(name, "%23");
            bool plain = kept || (byte > ' ' && byte < 0x7f && !strchr("\"%<>\\^`{}", byte));
            gyre_text_format(url, plain ? "%c" : "%%%02X", byte);
        }
    }
    gyre_text_add_string(url, name);
}

typedef struct {
    gyre_text origin, base_url;
} settings;

static void init_settings(JSContext *ctx, void *state) {
    *(settings *)state = (settings){{gyre_js_allocator(ctx)}, {gyre_js_allocator(ctx)}};
}

static void free_settings(JSContext *ctx, void *state) {
    gyre_text_free(&((settings *)state)->origin);
    gyre_text_free(&((settings *)state)->base_url);
}

static settings *settings_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(settings), init_settings, free_settings};
    return gyre_js_state(ctx, &type);
}

static void replace(gyre_text *text, const char *string) {
    gyre_text copy = {text->allocator};
    gyre_text_add_string(&copy, string);
    gyre_text_free(text);
    *text = copy;
}

void gyre_web_set_origin(JSContext *ctx, const char *origin) {
    replace(&settings_of(ctx)->origin, origin);
}

void gyre_web_set_base_url(JSContext *ctx, const char *url) {
    replace(&settings_of(ctx)->base_url, url);
}

const char *gyre_web_origin(JSContext *ctx) {
    return gyre_text_string(&settings_of(ctx)->origin);
}

const char *gyre_web_base_url(JSContext *ctx) {
    return gyre_text_string(&settings_of(ctx)->base_url);
}
