/* A module's name is its file's name, then any query or fragment. */
#include "host/origin.h"

#include <ctype.h>
#include <stdlib.h>

void gyre_origin_add_url(gyre_text *url, const char *name) {
    gyre_text_add_string(url, GYRE_ORIGIN "/");
    size_t path_length = strcspn(name, "?#");
    for (size_t i = 0; i < path_length; i++) {
        unsigned char byte = (unsigned char)name[i];
        bool plain = byte > ' ' && byte < 0x7f && !strchr("\"%<>\\^`{}", byte);
        gyre_text_format(url, plain ? "%c" : "%%%02X", byte);
    }
    gyre_text_add_string(url, name + path_length);
}

/* Leaves the name empty, or ending in a slash. */
static void cut_to_folder(gyre_text *name, size_t length) {
    while (length && name->bytes[length - 1] != '/') length--;
    gyre_text_truncate(name, length);
}

static void add_segment(gyre_text *name, const char *at, const char *end) {
    size_t start = name->length;
    for (; at < end; at++) {
        char byte = *at;
        if (byte == '%' && end - at > 2 && isxdigit((unsigned char)at[1]) &&
            isxdigit((unsigned char)at[2])) {
            char decoded = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            if (!strchr("/?#", decoded)) byte = decoded, at += 2;
        }
        gyre_text_add(name, &byte, 1);
    }
    const char *segment = gyre_text_string(name) + start;
    if (strcmp(segment, "..") == 0)
        cut_to_folder(name, start ? start - 1 : 0);
    else if (strcmp(segment, ".") == 0)
        gyre_text_truncate(name, start);
    else if (*end == '/' || *end == '\\')
        gyre_text_add_string(name, "/");
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool refuse(JSContext *ctx, const char *specifier) {
    gyre_text what = {gyre_js_allocator(ctx)};
    gyre_text_format(&what, "The module \"%.100s\"", specifier);
    if (starts_with(specifier, "node:"))
        gyre_js_refuse(ctx, what.bytes, "it belongs to Node, and this is the browser's loop");
    else if (strchr(specifier, ':') || starts_with(specifier, "//"))
        gyre_js_refuse(ctx, what.bytes, "save it under the root folder and import that file");
    else
        JS_ThrowTypeError(ctx,
                          "Failed to resolve module specifier \"%.100s\". Relative references "
                          "must start with \"/\", \"./\" or \"../\"",
                          specifier);
    gyre_text_free(&what);
    return false;
}

/* HTML, #resolve-a-module-specifier */
static bool resolve(gyre_module_loader *self, JSContext *ctx, const char *referrer,
                    const char *specifier, gyre_text *name) {
    if (starts_with(specifier, GYRE_ORIGIN "/")) specifier += strlen(GYRE_ORIGIN);
    if (referrer[0] == '<') referrer = gyre_files_entry(((gyre_origin *)self)->files);
    if (specifier[0] == '/' && specifier[1] != '/') {
        specifier++;
    } else if (starts_with(specifier, "./") || starts_with(specifier, "../")) {
        gyre_text_add(name, referrer, strcspn(referrer, "?#"));
        cut_to_folder(name, name->length);
    } else {
        return refuse(ctx, specifier);
    }
    const char *path_end = specifier + strcspn(specifier, "?#");
    for (const char *at = specifier, *end; at < path_end; at = end + 1) {
        end = at + strcspn(at, "/\\?#");
        add_segment(name, at, end);
    }
    gyre_text_add_string(name, path_end);
    return true;
}

static const char *load(gyre_module_loader *self, JSContext *ctx, const char *name,
                        size_t *length) {
    char *path = js_strndup(ctx, name, strcspn(name, "?#"));
    const gyre_file *file = gyre_files_read_text(((gyre_origin *)self)->files, path);
    if (file->problem)
        JS_ThrowTypeError(ctx, "Failed to fetch a module: %s %s", path, file->problem);
    js_free(ctx, path);
    *length = file->length;
    return file->problem ? NULL : file->bytes;
}

static void url_of(gyre_module_loader *self, const char *name, gyre_text *url) {
    gyre_origin_add_url(url, name);
}

void gyre_origin_init(gyre_origin *origin, gyre_files *files) {
    *origin = (gyre_origin){{resolve, load, url_of}, files};
}
