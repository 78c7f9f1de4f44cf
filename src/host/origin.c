/* A module's name is its file's name, then any query or fragment. */
#include "host/origin.h"

#include "js/modules/provided.h"
#include "node/resolve.h"
#include "syntax/types.h"
#include "web/idl/idl.h"
#include "web/idl/missing.h"

static bool refuse(JSContext *ctx, const char *specifier) {
    gyre_text what = {gyre_js_allocator(ctx)};
    gyre_text_format(&what, "The module \"%.100s\"", specifier);
    if (gyre_node_builtin_name(specifier))
        gyre_js_refuse(ctx, what.bytes,
                       "it belongs to Node, and this is the browser's loop; use --host node");
    else
        JS_ThrowTypeError(ctx,
                          "Failed to resolve module specifier \"%.100s\". No such package is in "
                          "node_modules, and relative references "
                          "must start with \"/\", \"./\" or \"../\"",
                          specifier);
    gyre_text_free(&what);
    return false;
}

/* Takes the resolver's exception. A browser's own message says enough of a package that is absent.
 */
static void note_bad_package(JSContext *ctx) {
    JSValue error = JS_GetException(ctx);
    const char *message = JS_ToCString(ctx, error);
    if (message && strstr(message, "package.json")) gyre_js_note_once(ctx, "%s", message);
    JS_FreeCString(ctx, message);
    JS_FreeValue(ctx, error);
}

/* A bare name is looked up in node_modules, as a bundler would. */
static bool resolve_package(gyre_origin *self, JSContext *ctx, const char *referrer,
                            const char *specifier, gyre_text *name) {
    const char *root = self->disk->root;
    gyre_text from = {gyre_js_allocator(ctx)}, path = from;
    gyre_text_add_string(&from, root);
    gyre_js_add_file_of_name(&from, referrer);
    bool found =
        gyre_node_resolve(ctx, self->disk, GYRE_RESOLVE_BROWSER, from.bytes, specifier, &path);
    if (found)
        gyre_js_add_name_of_file(name, path.bytes + strlen(root));
    else
        note_bad_package(ctx);
    gyre_text_free(&from);
    gyre_text_free(&path);
    return found;
}

/* HTML, #resolve-a-module-specifier */
static bool resolve(gyre_module_loader *self, JSContext *ctx, const char *referrer,
                    const char *specifier, gyre_text *name) {
    bool relative = specifier[0] == '/' || gyre_starts_with(specifier, "./") ||
                    gyre_starts_with(specifier, "../");
    if (gyre_starts_with(specifier, "node:")) return refuse(ctx, specifier);
    if (!relative && !strchr(specifier, ':'))
        return resolve_package((gyre_origin *)self, ctx, referrer, specifier, name) ||
               refuse(ctx, specifier);
    /* Tests and TypeScript are written for a bundler, which guesses extensions. */
    if (specifier[0] == '.' && !gyre_web_script_name_is_url(referrer) &&
        (gyre_js_provides_modules(ctx) || gyre_is_typescript(referrer)) &&
        resolve_package((gyre_origin *)self, ctx, referrer, specifier, name))
        return true;
    gyre_text base = {gyre_js_allocator(ctx)}, url = base;
    if (referrer[0] != '<') gyre_web_add_script_url(&base, referrer);
    bool ok = gyre_web_parse_url(ctx, &url, specifier, base.bytes);
    if (ok) gyre_web_add_script_name(name, url.bytes);
    if (ok) gyre_web_claim_blob_module(ctx, url.bytes);
    gyre_text_free(&base);
    gyre_text_free(&url);
    return ok || refuse(ctx, specifier);
}

/* The root's file of that name, or NULL if the name is a URL or CORS applies. */
static const gyre_file *file_for(gyre_origin *self, JSContext *ctx, const char *name) {
    if (gyre_web_script_name_is_url(name) || strcmp(gyre_web_origin(ctx), GYRE_ORIGIN) != 0)
        return NULL;
    gyre_text path = {gyre_js_allocator(ctx)};
    gyre_js_add_file_of_name(&path, name);
    const gyre_file *file = gyre_files_read_text(self->files, path.bytes);
    gyre_text_free(&path);
    return file;
}

static const char *fetch(JSContext *ctx, const char *name, const gyre_file *file, size_t *length) {
    gyre_text url = {gyre_js_allocator(ctx)}, text = url;
    gyre_web_add_script_url(&url, name);
    gyre_resource module = gyre_web_load(
        ctx, &(gyre_request){url.bytes, .mode = GYRE_MODE_CORS,
                             .has_blob = gyre_web_is_claimed_blob_module(ctx, url.bytes)});
    const char *type = gyre_headers_get(module.headers, "content-type"), *kept = NULL;
    if (file && !(module.recorded && gyre_resource_is_ok(&module))) {
        gyre_text_format(&text, "Failed to fetch a module: %.*s %s", (int)strcspn(name, "?#"), name,
                         file->problem);
        JS_Throw(ctx, gyre_js_new_load_error(ctx, text.bytes));
    } else if (module.error) {
        JS_Throw(ctx, gyre_js_new_load_error(ctx, module.error));
    } else if (!gyre_resource_is_ok(&module)) {
        JS_ThrowTypeError(ctx, "Failed to fetch a module: %.150s has status %d", name,
                          module.status);
    } else if (!gyre_resource_is_javascript(&module) && !(type && strstr(type, "json"))) {
        JS_ThrowTypeError(ctx, "Failed to fetch a module: %.150s is not JavaScript", name);
    } else {
        gyre_web_add_source(ctx, &text, &module, NULL);
        *length = strlen(kept = gyre_web_keep_string(ctx, text.bytes));
    }
    gyre_text_free(&url);
    gyre_text_free(&text);
    return kept;
}

/* A file that cannot be read gets a more exact message than a 404. */
static const char *load(gyre_module_loader *self, JSContext *ctx, const char *name,
                        size_t *length) {
    const gyre_file *file = file_for((gyre_origin *)self, ctx, name);
    if (!file || file->problem) return fetch(ctx, name, file, length);
    *length = file->length;
    return file->bytes;
}

static void url_of(gyre_module_loader *self, JSContext *ctx, const char *name, gyre_text *url) {
    gyre_web_add_script_url(url, name);
}

void gyre_origin_init(gyre_origin *origin, gyre_files *files, gyre_disk *disk) {
    *origin = (gyre_origin){{resolve, load, url_of}, files, disk};
}
