/* The names in capitals are those of the algorithm in Node's documentation of ES modules. */
#include "node/resolve.h"

#include "js/engine/slots.h"
#include "js/modules/provided.h"
#include "node/file_tree.h"
#include "node/parts.h"
#include "syntax/types.h"
#include "web/idl/scoped.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    JSContext *ctx;
    gyre_tree *tree;
    gyre_resolve_mode mode;
    const char *referrer, *specifier;
    gyre_text *out;
    gyre_text
        *missing; /* The first file that was lacking in a folder that is there. May be NULL. */
} resolution;

/* The first two leave an exception pending. */
typedef enum { INVALID_TARGET = -2, FAILED, NO_MATCH, EXCLUDED, FOUND } result;

static void free_manifests(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, *(JSValue *)state);
}

static void init_manifests(JSContext *ctx, void *state) {
    *(JSValue *)state = JS_NewObjectProto(ctx, JS_NULL);
}

static gyre_text path_in(const resolution *self, const char *folder, const char *relative) {
    gyre_text path = {gyre_js_allocator(self->ctx)};
    gyre_path_join(&path, folder);
    gyre_path_join(&path, relative + strspn(relative, "/"));
    return path;
}

static gyre_entry *entry_at(const resolution *self, const char *path, bool is_folder) {
    gyre_entry *entry;
    return gyre_tree_find(self->tree, path, &entry, NULL) == 0 && entry->is_folder == is_folder
               ? entry
               : NULL;
}

/* The folder's package.json: an object, null if there is none, or JS_EXCEPTION. */
static JSValue manifest_in(const resolution *self, const char *folder) {
    static const gyre_js_state_type type = {sizeof(JSValue), init_manifests, free_manifests};
    JSContext *ctx = self->ctx;
    JSValueConst cache = *(JSValue *)gyre_js_state(ctx, &type);
    JSValue manifest = JS_GetPropertyStr(ctx, cache, folder);
    if (!JS_IsUndefined(manifest)) return manifest;
    gyre_text path = path_in(self, folder, "package.json");
    gyre_entry *file = entry_at(self, path.bytes, false);
    size_t length;
    const char *problem,
        *text = file ? gyre_tree_read(self->tree, file, true, &length, &problem) : NULL;
    manifest = text ? JS_ParseJSON(ctx, text, length, path.bytes) : JS_NULL;
    if (file && !JS_IsObject(manifest)) {
        JS_FreeValue(ctx, manifest);
        manifest =
            gyre_node_throw(ctx, "ERR_INVALID_PACKAGE_CONFIG", "Invalid package config %s: it %s",
                            path.bytes, text ? "is not a JSON object" : problem);
    } else if (file) {
        JS_SetPrototype(ctx, manifest, JS_NULL);
        JS_SetPropertyStr(ctx, cache, folder, JS_DupValue(ctx, manifest));
    }
    gyre_text_free(&path);
    return manifest;
}

/* LOOKUP_PACKAGE_SCOPE. Cuts `path` down to the package's folder. */
static JSValue scope_of(const resolution *self, gyre_text *path) {
    JSValue manifest = JS_NULL;
    while (JS_IsNull(manifest) && path->length > 1) {
        gyre_path_cut_last(path);
        if (strcmp(strrchr(path->bytes, '/'), "/node_modules") == 0) break;
        manifest = manifest_in(self, path->bytes);
    }
    return manifest;
}

static const char *string_in(JSContext *ctx, JSValueConst manifest, const char *key) {
    JSValue value = JS_IsObject(manifest) ? JS_GetPropertyStr(ctx, manifest, key) : JS_UNDEFINED;
    const char *text = JS_IsString(value) ? JS_ToCString(ctx, value) : NULL;
    JS_FreeValue(ctx, value);
    return text;
}

/* Test runners and TypeScript's tools guess where Node does not. */
static bool is_lenient(const resolution *self) {
    return gyre_js_provides_modules(self->ctx) || gyre_is_typescript(self->referrer);
}

/* TypeScript has "./a.js" mean a.ts, from which that would be compiled. */
static bool try_typescript(const resolution *self, const char *path) {
    size_t length = strlen(path);
    if (!is_lenient(self) || length < 3 || strcmp(path + length - 2, "js") != 0) return false;
    gyre_text_truncate(self->out, 0);
    gyre_text_format(self->out, "%.*sts", (int)length - 2, path);
    return gyre_is_typescript(self->out->bytes) && entry_at(self, self->out->bytes, false);
}

/* Tries `path` with each ending, from the one numbered `first` to the one before `end`. */
static bool try_endings(const resolution *self, const char *path, size_t first, size_t end) {
    static const char *const endings[] = {"",          ".js",         ".json",    ".ts",
                                          "/index.js", "/index.json", "/index.ts"};
    for (size_t i = first; i < end; i++) {
        gyre_text_truncate(self->out, 0);
        gyre_text_format(self->out, "%s%s", path, endings[i]);
        if (entry_at(self, self->out->bytes, false) &&
            (!strstr(endings[i], ".ts") || is_lenient(self)))
            return true;
    }
    return false;
}
enum { EXACT = 0, EXTENSIONS = 1, INDEXES = 4, ALL_ENDINGS = 7 };

static result find_main(const resolution *self, const char *folder) {
    static const char *const fields[] = {"browser", "module", "main"};
    JSValue manifest = manifest_in(self, folder);
    if (JS_IsException(manifest)) return FAILED;
    bool found = false;
    for (size_t i = self->mode == GYRE_RESOLVE_BROWSER ? 0 : 2; i < GYRE_COUNT(fields) && !found;
         i++) {
        const char *main = string_in(self->ctx, manifest, fields[i]);
        if (!main) continue;
        gyre_text path = path_in(self, folder, main);
        found = try_endings(self, path.bytes, EXACT, ALL_ENDINGS);
        gyre_text_free(&path);
        JS_FreeCString(self->ctx, main);
    }
    JS_FreeValue(self->ctx, manifest);
    return found || try_endings(self, folder, INDEXES, ALL_ENDINGS) ? FOUND : NO_MATCH;
}

/* Whether its last part is empty, "." or "..". */
static bool ends_as_folder(const char *path) {
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    return *path && strlen(last) <= 2 && !last[strspn(last, ".")];
}

static result find_file(const resolution *self, const char *folder, const char *relative) {
    gyre_text path = path_in(self, folder, relative);
    bool guesses = self->mode != GYRE_RESOLVE_IMPORT || is_lenient(self),
         names_folder = ends_as_folder(relative);
    result outcome =
        !names_folder && (try_endings(self, path.bytes, EXACT, guesses ? INDEXES : EXTENSIONS) ||
                          try_typescript(self, path.bytes))
            ? FOUND
            : NO_MATCH;
    if (!outcome && entry_at(self, path.bytes, true)) {
        if (guesses)
            outcome = find_main(self, path.bytes);
        else
            outcome =
                (gyre_node_throw(
                     self->ctx, "ERR_UNSUPPORTED_DIR_IMPORT",
                     "Directory import '%s' is not supported resolving ES modules imported from %s",
                     path.bytes, self->referrer),
                 FAILED);
    }
    if (!outcome && self->missing && !self->missing->length && entry_at(self, folder, true))
        gyre_text_add_string(self->missing, path.bytes);
    gyre_text_free(&path);
    return outcome;
}

static result find_package(const resolution *self, const char *referrer, const char *specifier);

static bool is_condition(const resolution *self, const char *key) {
    static const char *const conditions[][4] = {
        [GYRE_RESOLVE_REQUIRE] = {"default", "node", "require", "module-sync"},
        [GYRE_RESOLVE_IMPORT] = {"default", "node", "import", "module-sync"},
        [GYRE_RESOLVE_BROWSER] = {"default", "browser", "import", "module"},
    };
    for (size_t i = 0; i < GYRE_COUNT(*conditions); i++)
        if (strcmp(key, conditions[self->mode][i]) == 0) return true;
    return false;
}

/* Whether any part is ".", ".." or "node_modules". */
static bool has_forbidden_part(const char *path) {
    for (size_t length; *(path += strspn(path, "/\\")); path += length) {
        length = strcspn(path, "/\\");
        if (length <= 2 ? strspn(path, ".") == length
                        : length == strlen("node_modules") &&
                              strncasecmp(path, "node_modules", length) == 0)
            return true;
    }
    return false;
}

static result fail(const resolution *self, const char *code, const char *what, const char *value) {
    gyre_node_throw(self->ctx, code, "%s \"%s\", imported from %s", what, value, self->referrer);
    return FAILED;
}

static result follow_string(const resolution *self, const char *folder, const char *target,
                            gyre_text *star) {
    bool is_valid = strncmp(target, "./", 2) == 0 && !has_forbidden_part(target + 2);
    gyre_text filled = {star->allocator};
    for (; *target; target++)
        gyre_text_format(&filled, *target == '*' && star->bytes ? "%s" : "%.1s",
                         *target == '*' && star->bytes ? star->bytes : target);
    const char *text = gyre_text_string(&filled);
    result outcome = FOUND;
    gyre_text path = path_in(self, folder, text);
    if (text[0] != '.' && text[0] != '/' && text[0] != '#' && self->specifier[0] == '#') {
        gyre_path_join(&path, folder);
        gyre_path_join(&path, "package.json");
        outcome = find_package(self, path.bytes, text);
    } else if (!is_valid) {
        gyre_node_throw(self->ctx, "ERR_INVALID_PACKAGE_TARGET",
                        "Invalid target \"%s\" defined in %s/package.json", text, folder);
        outcome = INVALID_TARGET;
    } else if (star->bytes && has_forbidden_part(star->bytes)) {
        outcome = fail(self, "ERR_INVALID_MODULE_SPECIFIER", "Invalid module", self->specifier);
    } else {
        try_endings(self, path.bytes, EXACT, EXTENSIONS);
    }
    gyre_text_free(&path);
    gyre_text_free(&filled);
    return outcome;
}

/* PACKAGE_TARGET_RESOLVE. */
static result follow(const resolution *self, const char *folder, JSValueConst target,
                     gyre_text *star, size_t depth) {
    JSContext *ctx = self->ctx;
    if (JS_IsString(target)) {
        const char *text = JS_ToCString(ctx, target);
        result outcome = follow_string(self, folder, text, star);
        JS_FreeCString(ctx, text);
        return outcome;
    }
    if (!gyre_js_has_stack(ctx, depth)) return FAILED;
    JSPropertyEnum *keys;
    uint32_t count;
    if (!JS_IsObject(target) ||
        JS_GetOwnPropertyNames(ctx, &keys, &count, target, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return EXCLUDED;
    result outcome = NO_MATCH;
    bool is_list = JS_IsArray(ctx, target); /* Of fallbacks. */
    for (uint32_t i = 0; i < count && outcome != FOUND && outcome != FAILED; i++) {
        if (outcome != NO_MATCH && !is_list) break;
        if (outcome == INVALID_TARGET) JS_FreeValue(ctx, JS_GetException(ctx));
        const char *key = JS_AtomToCString(ctx, keys[i].atom);
        JSValue value = JS_GetProperty(ctx, target, keys[i].atom);
        if (is_list || is_condition(self, key))
            outcome = follow(self, folder, value, star, depth + 1);
        JS_FreeValue(ctx, value);
        JS_FreeCString(ctx, key);
    }
    JS_FreePropertyEnum(ctx, keys, count);
    return outcome;
}

/* How well `key` fits `wanted`: 0 for not at all. Sets what its "*" stands for. */
static size_t fit(const char *key, const char *wanted, size_t *star_start, size_t *star_length) {
    const char *star = strchr(key, '*');
    size_t length = strlen(wanted), key_length = strlen(key);
    *star_length = 0;
    if (!star) return strcmp(key, wanted) == 0 ? SIZE_MAX : 0;
    size_t before = (size_t)(star - key), after = key_length - before - 1;
    if (length < key_length || strncmp(key, wanted, before) != 0 ||
        strcmp(wanted + length - after, star + 1) != 0)
        return 0;
    *star_start = before;
    *star_length = length - before - after;
    return (before << 16) + key_length;
}

/* PACKAGE_EXPORTS_RESOLVE and PACKAGE_IMPORTS_RESOLVE */
static result look_up(const resolution *self, const char *folder, JSValueConst map,
                      const char *wanted) {
    JSContext *ctx = self->ctx;
    JSPropertyEnum *keys = NULL;
    uint32_t count = 0;
    if (JS_IsObject(map))
        JS_GetOwnPropertyNames(ctx, &keys, &count, map, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY);
    JSValue target = JS_UNDEFINED;
    gyre_text star = {gyre_js_allocator(ctx)};
    bool has_paths = false, has_conditions = false;
    for (size_t i = 0, best = 0, start = 0, length; i < count; i++) {
        const char *key = JS_AtomToCString(ctx, keys[i].atom);
        size_t score = fit(key, wanted, &start, &length);
        has_paths |= key[0] == '.' || key[0] == '#';
        has_conditions |= key[0] != '.' && wanted[0] != '#';
        JS_FreeCString(ctx, key);
        if (score <= best) continue;
        best = score;
        gyre_js_assign(ctx, &target, JS_GetProperty(ctx, map, keys[i].atom));
        gyre_text_free(&star);
        if (length) gyre_text_add(&star, wanted + start, length);
    }
    if (keys) JS_FreePropertyEnum(ctx, keys, count);
    result outcome =
        has_paths && has_conditions
            ? fail(self, "ERR_INVALID_PACKAGE_CONFIG",
                   "Subpaths and conditions are mixed in the exports of", folder)
            : follow(self, folder, !has_paths && strcmp(wanted, ".") == 0 ? map : target, &star, 0);
    JS_FreeValue(ctx, target);
    gyre_text_free(&star);
    if (outcome == FOUND || outcome <= FAILED) return outcome == FOUND ? FOUND : FAILED;
    if (wanted[0] == '#')
        gyre_node_throw(ctx, "ERR_PACKAGE_IMPORT_NOT_DEFINED",
                        "Package import specifier \"%s\" is not defined in package %s/package.json",
                        wanted, folder);
    else
        gyre_node_throw(ctx, "ERR_PACKAGE_PATH_NOT_EXPORTED",
                        "Package subpath '%s' is not defined by \"exports\" in %s/package.json",
                        wanted, folder);
    return FAILED;
}

/* `subpath` is empty or starts with a slash. Takes `manifest`. */
static result enter_package(const resolution *self, const char *folder, JSValue manifest,
                            const char *subpath) {
    JSContext *ctx = self->ctx;
    JSValue exports =
        JS_IsObject(manifest) ? JS_GetPropertyStr(ctx, manifest, "exports") : manifest;
    gyre_text wanted = {gyre_js_allocator(ctx)};
    gyre_text_format(&wanted, ".%s", subpath);
    result outcome = JS_IsException(exports)        ? FAILED
                     : !gyre_js_is_nullish(exports) ? look_up(self, folder, exports, wanted.bytes)
                     : *subpath || self->mode == GYRE_RESOLVE_REQUIRE
                         ? find_file(self, folder, subpath)
                         : find_main(self, folder);
    gyre_text_free(&wanted);
    JS_FreeValue(ctx, exports);
    JS_FreeValue(ctx, manifest);
    return outcome;
}

/* PACKAGE_RESOLVE */
static result find_package(const resolution *self, const char *referrer, const char *specifier) {
    JSContext *ctx = self->ctx;
    const char *builtin =
        self->mode == GYRE_RESOLVE_BROWSER ? NULL : gyre_node_builtin_name(specifier);
    if (builtin) {
        gyre_text_truncate(self->out, 0);
        gyre_text_format(self->out, "node:%s", builtin);
        return FOUND;
    }
    const char *scope_end = specifier[0] == '@' ? strchr(specifier, '/') : NULL;
    if (self->mode == GYRE_RESOLVE_IMPORT && specifier[0] == '@' && !scope_end)
        return fail(self, "ERR_INVALID_MODULE_SPECIFIER", "Invalid module", specifier);
    const char *subpath = strchrnul(scope_end ? scope_end + 1 : specifier, '/');
    int name_length = (int)(subpath - specifier);
    gyre_text folder = path_in(self, referrer, ""), candidate = {folder.allocator};
    JSValue scope = scope_of(self, &folder);
    const char *own_name = string_in(ctx, scope, "name");
    JSValue own_exports = own_name ? JS_GetPropertyStr(ctx, scope, "exports") : JS_UNDEFINED;
    bool is_self = !gyre_js_is_nullish(own_exports) &&
                   strncmp(own_name, specifier, name_length) == 0 && !own_name[name_length];
    result outcome = is_self || JS_IsException(scope)
                         ? enter_package(self, folder.bytes, JS_DupValue(ctx, scope), subpath)
                         : NO_MATCH;
    for (gyre_path_join(&folder, referrer); !outcome && folder.length > 1;) {
        gyre_path_cut_last(&folder);
        gyre_text_truncate(&candidate, 0);
        gyre_text_format(&candidate, "%s/node_modules/%.*s", folder.bytes, name_length, specifier);
        outcome = enter_package(self, candidate.bytes, manifest_in(self, candidate.bytes), subpath);
    }
    JS_FreeValue(ctx, own_exports);
    JS_FreeValue(ctx, scope);
    JS_FreeCString(ctx, own_name);
    gyre_text_free(&folder);
    gyre_text_free(&candidate);
    return outcome;
}

static result find_own_import(const resolution *self) {
    if (!self->specifier[1] || self->specifier[strlen(self->specifier) - 1] == '/')
        return fail(self, "ERR_INVALID_MODULE_SPECIFIER", "Invalid module", self->specifier);
    gyre_text folder = path_in(self, self->referrer, "");
    JSValue scope = scope_of(self, &folder);
    JSValue imports =
        JS_IsObject(scope) ? JS_GetPropertyStr(self->ctx, scope, "imports") : JS_UNDEFINED;
    result outcome =
        JS_IsException(scope) ? FAILED : look_up(self, folder.bytes, imports, self->specifier);
    JS_FreeValue(self->ctx, imports);
    JS_FreeValue(self->ctx, scope);
    gyre_text_free(&folder);
    return outcome;
}

void gyre_node_add_unescaped(gyre_text *out, const char *text, size_t length) {
    for (const char *end = text + length; text < end; text++) {
        char byte = *text;
        if (byte == '%' && end - text > 2 && isxdigit((unsigned char)text[1]) &&
            isxdigit((unsigned char)text[2])) {
            char decoded = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            if (!strchr("/?#", decoded)) byte = decoded, text += 2;
        }
        gyre_text_add(out, &byte, 1);
    }
}

static bool is_path(const char *specifier) {
    size_t dots = strspn(specifier, ".");
    return dots <= 2 && (specifier[dots] == '/' || (dots && !specifier[dots]));
}

/* What Node rejects without looking at any file. */
static result check_specifier(const resolution *self) {
    const char *specifier = self->specifier;
    if (strncmp(specifier, "node:", strlen("node:")) == 0) {
        if (gyre_node_builtin_name(specifier)) return NO_MATCH;
        gyre_node_throw(self->ctx, "ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: %s",
                        specifier);
        return FAILED;
    }
    if (self->mode != GYRE_RESOLVE_IMPORT) return NO_MATCH;
    if (strncmp(specifier, "data:", strlen("data:")) == 0) {
        gyre_js_refuse(self->ctx, "Importing a data: URL", "put the module in a file");
        return FAILED;
    }
    if (isalpha((unsigned char)*specifier) && specifier[strcspn(specifier, ":/")] == ':')
        return fail(self, "ERR_UNSUPPORTED_ESM_URL_SCHEME", "Unsupported scheme in", specifier);
    if (strcasestr(specifier, "%2f"))
        return fail(self, "ERR_INVALID_MODULE_SPECIFIER", "Invalid module", specifier);
    if (is_path(specifier) && ends_as_folder(specifier) && !is_lenient(self))
        return fail(self, "ERR_UNSUPPORTED_DIR_IMPORT", "Unsupported directory import", specifier);
    return NO_MATCH;
}

bool gyre_node_resolve(JSContext *ctx, gyre_disk *disk, gyre_resolve_mode mode,
                       const char *referrer, const char *specifier, gyre_text *out) {
    GYRE_TEXT(missing);
    resolution self = {ctx, gyre_tree_of(ctx, disk), mode, referrer, specifier, out, &missing};
    if (mode != GYRE_RESOLVE_BROWSER && check_specifier(&self) == FAILED) return false;
    result outcome;
    if (is_path(specifier)) {
        gyre_text folder = path_in(&self, specifier[0] == '/' ? "/" : referrer, "..");
        outcome = find_file(&self, folder.bytes, specifier);
        gyre_text_free(&folder);
    } else {
        outcome =
            specifier[0] == '#' ? find_own_import(&self) : find_package(&self, referrer, specifier);
    }
    if (outcome == FAILED) return false;
    if (outcome == FOUND && out->bytes[0] != '/') return true;
    if (outcome == FOUND && entry_at(&self, out->bytes, false)) {
        gyre_tree_make_real(self.tree, out);
        return true;
    }
    if (mode == GYRE_RESOLVE_BROWSER) {
        gyre_node_throw(
            ctx, "ERR_MODULE_NOT_FOUND",
            "Cannot find module '%s' from %s (only files under %s can be read; see --root)",
            specifier, referrer, disk->root);
        return false;
    }
    gyre_js_note_once(ctx,
                      "'%.200s' was not found, but only files under %.200s can be read; see --root",
                      specifier, disk->root);
    if (mode == GYRE_RESOLVE_REQUIRE)
        gyre_node_throw_not_required(ctx, specifier, referrer);
    else
        gyre_node_throw_not_imported(ctx, specifier, referrer,
                                     outcome == FOUND ? out->bytes : missing.bytes);
    return false;
}

gyre_module_format gyre_node_package_format(JSContext *ctx, gyre_disk *disk, const char *path) {
    resolution self = {ctx, gyre_tree_of(ctx, disk)};
    gyre_text folder = path_in(&self, path, "");
    JSValue scope = scope_of(&self, &folder);
    if (JS_IsException(scope)) JS_FreeValue(ctx, JS_GetException(ctx));
    const char *type = string_in(ctx, scope, "type");
    gyre_module_format format = !type                         ? GYRE_FORMAT_DETECT
                                : strcmp(type, "module") == 0 ? GYRE_FORMAT_MODULE
                                                              : GYRE_FORMAT_COMMONJS;
    JS_FreeCString(ctx, type);
    JS_FreeValue(ctx, scope);
    gyre_text_free(&folder);
    return format;
}
