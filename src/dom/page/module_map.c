/* HTML, #import-maps: a page's module loader, which stands in front of the host's. */
#include "dom/page/page.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"

/* All interned. The top level has an empty scope, and a blocked specifier has no URL. */
typedef struct {
    const char *scope, *specifier, *url;
} mapping;

typedef struct {
    const char *referrer, *specifier;
} import;

typedef struct {
    const char *url, *hashes;
} integrity;

typedef struct {
    gyre_module_loader loader;
    gyre_page *page;
    GYRE_VECTOR(mapping) mappings;
    GYRE_VECTOR(import) resolved;
    GYRE_VECTOR(integrity) integrities;
    bool fetch_failed;
} page_loader;

static void free_loader(JSContext *ctx, void *state) {
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &((page_loader *)state)->mappings);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &((page_loader *)state)->resolved);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &((page_loader *)state)->integrities);
}

static page_loader *loader_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(page_loader), NULL, free_loader};
    return gyre_js_state(ctx, &type);
}

/* #resolving-a-url-like-module-specifier */
static bool add_url_like(JSContext *ctx, gyre_text *url, const char *specifier, const char *base) {
    bool relative =
        *specifier == '/' || !strncmp(specifier, "./", 2) || !strncmp(specifier, "../", 3);
    return (relative || strchr(specifier, ':')) && gyre_web_parse_url(ctx, url, specifier, base);
}

static bool covers(const char *key, const char *text) {
    size_t length = strlen(key);
    return !strncmp(key, text, length) && (!length || !text[length] || key[length - 1] == '/');
}

static const mapping *find_mapping(const page_loader *self, const char *base, const char *key) {
    const mapping *best = NULL;
    GYRE_EACH (mapping, each, &self->mappings) {
        if (!covers(each->scope, base) || !covers(each->specifier, key)) continue;
        if (!best || strlen(each->scope) > strlen(best->scope) ||
            (each->scope == best->scope && strlen(each->specifier) > strlen(best->specifier)))
            best = each;
    }
    return best;
}

/* Fills `base`, and returns what a map's keys are compared with, which may be in `url`. */
static const char *normalize(JSContext *ctx, import asked, gyre_text *base, gyre_text *url) {
    if (*asked.referrer == '<')
        gyre_text_add_string(base, gyre_web_base_url(ctx));
    else
        gyre_web_add_script_url(base, asked.referrer);
    return add_url_like(ctx, url, asked.specifier, base->bytes) ? url->bytes : asked.specifier;
}

/* #resolve-a-module-specifier */
static bool resolve_by_map(const page_loader *self, JSContext *ctx, const char *referrer,
                           const char *specifier, gyre_text *name) {
    gyre_module_loader *host = self->page->host->loader;
    if (!self->mappings.count) return host->resolve(host, ctx, referrer, specifier, name);
    GYRE_TEXT(base);
    GYRE_TEXT(url);
    GYRE_TEXT(mapped);
    const char *key = normalize(ctx, (import){referrer, specifier}, &base, &url);
    const mapping *found = find_mapping(self, base.bytes, key);
    if (!found) return host->resolve(host, ctx, referrer, specifier, name);
    const char *rest = key + strlen(found->specifier);
    if (found->url && !*rest) return host->resolve(host, ctx, referrer, found->url, name);
    if (found->url && gyre_web_parse_url(ctx, &mapped, rest, found->url) &&
        covers(found->url, mapped.bytes))
        return host->resolve(host, ctx, referrer, mapped.bytes, name);
    JS_ThrowTypeError(ctx, "The import map blocks the module specifier \"%.100s\"", specifier);
    return false;
}

static bool resolve(gyre_module_loader *loader, JSContext *ctx, const char *referrer,
                    const char *specifier, gyre_text *name) {
    page_loader *self = (page_loader *)loader;
    /* An inline script imports from the document's base URL. */
    if (!strcmp(referrer, gyre_text_string(&self->page->source_name))) referrer = "<script>";
    if (!resolve_by_map(self, ctx, referrer, specifier, name)) return false;
import done = {gyre_intern(ctx, referrer), gyre_intern(ctx, specifier) };
    GYRE_PUSH(gyre_js_allocator(ctx), &self->resolved, done);
    return true;
}

bool gyre_module_is_intact(JSContext *ctx, const char *url, const char *hashes) {
    return !gyre_web_load(ctx, &(gyre_request){url, .mode = GYRE_MODE_CORS, .integrity = hashes})
                .error;
}

/* #resolving-a-module-integrity-metadata */
static bool has_mapped_integrity(const page_loader *self, JSContext *ctx, const char *name) {
    if (!self->integrities.count) return true;
    GYRE_TEXT(url);
    gyre_web_add_script_url(&url, name);
    GYRE_EACH (integrity, each, &self->integrities)
        if (gyre_same(each->url, url.bytes))
            return gyre_module_is_intact(ctx, url.bytes, each->hashes);
    return true;
}

static const char *load(gyre_module_loader *loader, JSContext *ctx, const char *name,
                        size_t *length) {
    page_loader *self = (page_loader *)loader;
    gyre_module_loader *host = self->page->host->loader;
    const char *text = host->load(host, ctx, name, length);
    if (text && !has_mapped_integrity(self, ctx, name)) {
        JS_ThrowTypeError(ctx, "Failed to fetch a module: %.150s fails its integrity check", name);
        text = NULL;
    }
    self->fetch_failed = !text;
    return text;
}

static void url_of(gyre_module_loader *loader, JSContext *ctx, const char *name, gyre_text *url) {
    const gyre_page *page = ((page_loader *)loader)->page;
    if (*name == '<' && !gyre_same(name, "<stdin>"))
        gyre_text_add_string(url, gyre_web_base_url(page->ctx));
    else
        page->host->loader->url_of(page->host->loader, ctx, name, url);
}

void gyre_install_module_loader(gyre_page *page) {
    page_loader *self = loader_of(page->ctx);
    *self = (page_loader){{resolve, load, url_of}, page};
    gyre_js_set_module_loader(page->ctx, &self->loader);
}

bool gyre_run_page_module(gyre_page *page, const gyre_text *code, const char *name) {
    JSContext *ctx = page->ctx;
    loader_of(ctx)->fetch_failed = false;
    if (gyre_js_try_module(ctx, code->bytes, code->length, name)) return true;
    GYRE_VALUE(error, JS_GetException(ctx));
    if (!loader_of(ctx)->fetch_failed) {
        gyre_js_report(ctx, error.value);
        return true;
    }
    GYRE_ENDS(gyre_string_end) gyre_string message = gyre_string_of(ctx, error.value);
    if (message.bytes) gyre_js_note_once(ctx, "a module script did not run: %s", message.bytes);
    return false;
}

/* Parsing */

typedef bool entry_reader(JSContext *ctx, const char *scope, const char *key, JSValueConst value);

static bool read_entries(JSContext *ctx, const char *scope, JSValueConst object,
                         entry_reader *read) {
    JSPropertyEnum *keys;
    uint32_t count;
    if (JS_IsUndefined(object)) return true;
    if (!JS_IsObject(object) || JS_IsArray(ctx, object) ||
        JS_GetOwnPropertyNames(ctx, &keys, &count, object, JS_GPN_STRING_MASK)) {
        JS_ThrowTypeError(ctx, "An import map, its imports and its scopes must be JSON objects");
        return false;
    }
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        const char *key = JS_AtomToCString(ctx, keys[i].atom);
        GYRE_VALUE(value, JS_GetProperty(ctx, object, keys[i].atom));
        ok = read(ctx, scope, key, value.value);
        JS_FreeCString(ctx, key);
    }
    JS_FreePropertyEnum(ctx, keys, count);
    return ok;
}

/* #merge-existing-and-new-import-maps: a specifier keeps the meaning that it was given. */
static bool comes_too_late(JSContext *ctx, mapping rule) {
    GYRE_EACH (import, done, &loader_of(ctx)->resolved) {
        GYRE_TEXT(base);
        GYRE_TEXT(url);
        const char *key = normalize(ctx, *done, &base, &url);
        if (covers(rule.scope, base.bytes) && covers(rule.specifier, key)) return true;
    }
    return false;
}

static bool read_import(JSContext *ctx, const char *scope, const char *key, JSValueConst value) {
    if (!*key) return true;
    GYRE_TEXT(specifier);
    GYRE_TEXT(url);
    GYRE_ENDS(gyre_string_end)
    gyre_string address = gyre_string_or_empty(ctx, JS_IsString(value) ? value : JS_NULL);
    bool valid = add_url_like(ctx, &url, address.bytes, NULL) &&
                 (key[strlen(key) - 1] != '/' || url.bytes[url.length - 1] == '/');
    mapping entry = {
        gyre_intern(ctx, scope),
        gyre_intern(ctx, add_url_like(ctx, &specifier, key, NULL) ? specifier.bytes : key),
        valid ? gyre_intern(ctx, url.bytes) : NULL};
    if (!comes_too_late(ctx, entry))
        GYRE_PUSH(gyre_js_allocator(ctx), &loader_of(ctx)->mappings, entry);
    return true;
}

static bool read_scope(JSContext *ctx, const char *scope, const char *key, JSValueConst value) {
    GYRE_TEXT(url);
    return !gyre_web_parse_url(ctx, &url, key, NULL) ||
           read_entries(ctx, url.bytes, value, read_import);
}

static bool read_integrity(JSContext *ctx, const char *scope, const char *key, JSValueConst value) {
    GYRE_TEXT(url);
    if (!JS_IsString(value) || !add_url_like(ctx, &url, key, NULL)) return true;
    GYRE_ENDS(gyre_string_end) gyre_string hashes = gyre_string_of(ctx, value);
    integrity entry = {gyre_intern(ctx, url.bytes), gyre_intern(ctx, hashes.bytes)};
    GYRE_PUSH(gyre_js_allocator(ctx), &loader_of(ctx)->integrities, entry);
    return true;
}

static bool read_part(JSContext *ctx, const char *scope, const char *key, JSValueConst value) {
    if (gyre_same(key, "imports")) return read_entries(ctx, scope, value, read_import);
    if (gyre_same(key, "integrity")) return read_entries(ctx, scope, value, read_integrity);
    return !gyre_same(key, "scopes") || read_entries(ctx, scope, value, read_scope);
}

/* #register-an-import-map. Where maps disagree, the earlier one holds. */
void gyre_register_import_map(gyre_page *page, const gyre_text *json) {
    JSContext *ctx = page->ctx;
    size_t count = loader_of(ctx)->mappings.count, hashed = loader_of(ctx)->integrities.count;
    GYRE_VALUE(map, JS_ParseJSON(ctx, json->bytes, json->length, "<import map>"));
    if (!JS_IsException(map.value) && read_entries(ctx, "", map.value, read_part)) return;
    loader_of(ctx)->mappings.count = count;
    loader_of(ctx)->integrities.count = hashed;
    gyre_js_report_pending(ctx);
}
