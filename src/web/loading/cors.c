/* Fetch, #http-cors-protocol */
#include "web/loading/resource_parts.h"

#include <string.h>

bool gyre_header_list_has(const char *list, const char *item) {
    for (size_t length; list && *(list += strspn(list, ", \t")); list += length) {
        length = strcspn(list, ", \t");
        if (length == strlen(item) && strncasecmp(list, item, length) == 0) return true;
    }
    return false;
}

static bool is_simple_type(const char *value) {
    char essence[40] = "";
    size_t length = strcspn(value, "; \t,");
    if (length >= sizeof essence || value[length] == ',') return false;
    return gyre_header_list_has("application/x-www-form-urlencoded multipart/form-data text/plain",
                                memcpy(essence, value, length));
}

bool gyre_header_is_safelisted(gyre_header header) {
    if (strlen(header.value) > 128 || strpbrk(header.value, "\"():<>?@[\\]{}")) return false;
    if (strcmp(header.name, "content-type") == 0) return is_simple_type(header.value);
    if (strcmp(header.name, "range") == 0)
        return strncmp(header.value, "bytes=", 6) == 0 && header.value[6] != '-' &&
               !strchr(header.value, ',');
    return gyre_header_list_has("accept accept-language content-language", header.name);
}

/* A header may come in several lines. "*" counts only where there are no credentials. */
static bool lists(const gyre_resource *response, const char *name, const char *item, bool star) {
    for (size_t i = 0; i < response->headers.count; i++) {
        gyre_header header = response->headers.items[i];
        if (strcmp(header.name, name) == 0 && (gyre_header_list_has(header.value, item) ||
                                               (star && gyre_header_list_has(header.value, "*"))))
            return true;
    }
    return false;
}

bool gyre_resource_exposes(const gyre_resource *resource, const char *name, bool with_credentials) {
    if (gyre_header_list_has("set-cookie set-cookie2", name)) return false;
    if (resource->type != GYRE_RESPONSE_CORS) return resource->type == GYRE_RESPONSE_BASIC;
    if (resource->recorded && !gyre_headers_get(resource->headers, "access-control-allow-origin"))
        return true; /* It was on the page's own origin then. */
    return gyre_header_list_has("cache-control content-language content-length content-type "
                                "expires last-modified pragma",
                                name) ||
           lists(resource, "access-control-expose-headers", name, !with_credentials);
}

/* Fetch, #concept-cors-check */
const char *gyre_cors_check(const gyre_resource *response, const char *origin, bool credentials) {
    const char *allowed = gyre_headers_get(response->headers, "access-control-allow-origin");
    if (!allowed) return "the response has no Access-Control-Allow-Origin header";
    if (strcmp(allowed, "*") == 0)
        return credentials ? "Access-Control-Allow-Origin may not be * with credentials" : NULL;
    if (strcmp(allowed, origin) != 0) return "Access-Control-Allow-Origin names another origin";
    if (credentials && !lists(response, "access-control-allow-credentials", "true", false))
        return "Access-Control-Allow-Credentials is not true";
    return NULL;
}

static bool is_simple_method(const char *method) {
    return gyre_header_list_has("GET HEAD POST", method);
}

bool gyre_cors_needs_preflight(const gyre_request *request, gyre_text *unsafe_names) {
    for (size_t i = 0; i < request->headers.count; i++) {
        gyre_header header = request->headers.items[i];
        if (!gyre_header_is_safelisted(header))
            gyre_text_format(unsafe_names, "%s%s", unsafe_names->length ? "," : "", header.name);
    }
    return unsafe_names->length || !is_simple_method(request->method);
}

/* Fetch, #cors-preflight-fetch, step 7 */
const char *gyre_cors_check_preflight(const gyre_resource *response, const gyre_request *request) {
    bool star = !request->with_credentials;
    if (!gyre_resource_is_ok(response)) return "the preflight's status is not a success";
    if (!is_simple_method(request->method) &&
        !lists(response, "access-control-allow-methods", request->method, star))
        return "the method is not in Access-Control-Allow-Methods";
    for (size_t i = 0; i < request->headers.count; i++) {
        gyre_header header = request->headers.items[i];
        if (!gyre_header_is_safelisted(header) &&
            !lists(response, "access-control-allow-headers", header.name,
                   star && strcmp(header.name, "authorization") != 0))
            return "a header is not in Access-Control-Allow-Headers";
    }
    return NULL;
}
