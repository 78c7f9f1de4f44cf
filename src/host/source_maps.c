#include "host/source_maps.h"

#include "base/map.h"
#include "base/vector.h"
#include "node/file_tree.h"
#include "node/resolve.h"
#include "web/encoding/encoding.h"

#include <stdio.h>
#include <string.h>

/* All from 0. A `source` of -1 is code that came from none. */
typedef struct {
    int64_t line, column, source, source_line, source_column;
} segment;

typedef struct {
    gyre_text name, content;
    bool is_ignored;
    bool is_scanned, has_pairs;
} source;

/* Empty for a file that has no map, or one that cannot be read: its own places are still true. */
typedef struct {
    GYRE_VECTOR(segment) segments; /* In order of line. */
    GYRE_VECTOR(source) sources;
    bool has_pairs; /* Whether its file has characters that take two units of UTF-16. */
} source_map;

typedef struct {
    gyre_site_mapper mapper;
    gyre_files *files;
    gyre_map maps; /* By the hash of the generated file's name. */
} source_maps;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Adds one base64 VLQ to `*total`. False if there is none at `*at`. */
static bool add_number(const char **at, int64_t *total) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    int64_t value = 0;
    for (int shift = 0; shift < 35; shift += 5) {
        const char *digit = **at ? strchr(digits, **at) : NULL;
        if (!digit) return false;
        ++*at;
        value |= ((digit - digits) & 31) << shift;
        if (digit - digits >= 32) continue;
        *total += value & 1 ? -(value >> 1) : value >> 1;
        return true;
    }
    return false;
}

static bool decode_mappings(source_map *map, const char *at, segment next) {
    while (*at) {
        if (*at == ';') next.line++, next.column = 0;
        if (*at == ';' || *at == ',') {
            at++;
            continue;
        }
        if (!add_number(&at, &next.column)) return false;
        bool has_source = add_number(&at, &next.source);
        if (has_source &&
            !(add_number(&at, &next.source_line) && add_number(&at, &next.source_column) &&
              (uint64_t)next.source < map->sources.count &&
              (uint64_t)next.source_line < INT32_MAX && (uint64_t)next.source_column < INT32_MAX))
            return false;
        add_number(&at, &(int64_t){0}); /* A name. */
        GYRE_PUSH(memory, &map->segments, next);
        if (!has_source) GYRE_LAST(&map->segments)->source = -1;
    }
    return true;
}

/* Frees `value`. It is left out unless it is a string. */
static void add_string(JSContext *ctx, gyre_text *text, JSValue value) {
    size_t length;
    const char *bytes = JS_IsString(value) ? JS_ToCStringLen(ctx, &length, value) : NULL;
    if (bytes) gyre_text_add(text, bytes, length);
    JS_FreeCString(ctx, bytes);
    JS_FreeValue(ctx, value);
}

/* The name of what `url` means in the file `referrer`: from the root, if it is under it. */
static gyre_text name_for(const source_maps *self, const char *referrer, const char *url) {
    const char *root = gyre_files_root(self->files);
    gyre_text relative = {memory}, path = {memory}, name = {memory};
    if (strncmp(url, "file://", strlen("file://")) == 0) url += strlen("file://");
    gyre_node_add_unescaped(&relative, url, strlen(url));
    gyre_path_join(&path, root);
    gyre_path_join(&path, referrer);
    gyre_path_cut_last(&path);
    gyre_path_join(&path, gyre_text_string(&relative));
    size_t skipped = strncmp(path.bytes, root, strlen(root)) == 0 ? strlen(root) : 0;
    gyre_text_add_string(&name, strstr(url, "://") ? url : path.bytes + skipped);
    gyre_text_free(&relative);
    gyre_text_free(&path);
    return name;
}

static void read_sources(const source_maps *self, JSContext *ctx, JSValueConst json,
                         const char *map_name, source_map *map) {
    JSValue names = JS_GetPropertyStr(ctx, json, "sources"),
            contents = JS_GetPropertyStr(ctx, json, "sourcesContent");
    gyre_text url = {memory};
    add_string(ctx, &url, JS_GetPropertyStr(ctx, json, "sourceRoot"));
    if (url.length && url.bytes[url.length - 1] != '/') gyre_text_add_string(&url, "/");
    size_t root_length = url.length;
    for (uint32_t i = 0; JS_IsArray(ctx, names); i++) {
        JSValue name = JS_GetPropertyUint32(ctx, names, i);
        if (JS_IsUndefined(name)) break;
        add_string(ctx, &url, name);
        source made = {name_for(self, map_name, gyre_text_string(&url)), {memory}};
        if (JS_IsArray(ctx, contents))
            add_string(ctx, &made.content, JS_GetPropertyUint32(ctx, contents, i));
        GYRE_PUSH(memory, &map->sources, made);
        gyre_text_truncate(&url, root_length);
    }
    gyre_text_free(&url);
    JS_FreeValue(ctx, names);
    JS_FreeValue(ctx, contents);
}

/* Bundlers wrote the second name before the standard had the first. */
static void read_ignore_list(JSContext *ctx, JSValueConst json, source_map *map, size_t first) {
    JSValue list = JS_GetPropertyStr(ctx, json, "ignoreList");
    if (JS_IsUndefined(list)) list = JS_GetPropertyStr(ctx, json, "x_google_ignoreList");
    for (uint32_t i = 0; JS_IsArray(ctx, list); i++) {
        JSValue index = JS_GetPropertyUint32(ctx, list, i);
        JS_FreeValue(ctx, index);
        if (JS_VALUE_GET_TAG(index) != JS_TAG_INT) break;
        if ((uint32_t)JS_VALUE_GET_INT(index) < map->sources.count - first)
            map->sources.items[first + (uint32_t)JS_VALUE_GET_INT(index)].is_ignored = true;
    }
    JS_FreeValue(ctx, list);
}

static bool read_map(const source_maps *self, JSContext *ctx, JSValueConst json,
                     const char *map_name, source_map *map, segment start) {
    if (!JS_IsObject(json)) return false;
    gyre_text mappings = {memory};
    start.source = (int64_t)map->sources.count;
    read_sources(self, ctx, json, map_name, map);
    read_ignore_list(ctx, json, map, (size_t)start.source);
    add_string(ctx, &mappings, JS_GetPropertyStr(ctx, json, "mappings"));
    bool is_sound = decode_mappings(map, gyre_text_string(&mappings), start);
    gyre_text_free(&mappings);
    return is_sound;
}

/* 0 unless it is a whole number. */
static int64_t number_in(JSContext *ctx, JSValueConst object, const char *name) {
    JSValue value = JS_IsObject(object) ? JS_GetPropertyStr(ctx, object, name) : JS_UNDEFINED;
    JS_FreeValue(ctx, value);
    return JS_VALUE_GET_TAG(value) == JS_TAG_INT ? JS_VALUE_GET_INT(value) : 0;
}

/* One part of an index map. Frees it. */
static bool read_section(const source_maps *self, JSContext *ctx, JSValue section,
                         const char *map_name, source_map *map) {
    bool is_sound = JS_IsObject(section);
    if (is_sound) {
        JSValue offset = JS_GetPropertyStr(ctx, section, "offset"),
                json = JS_GetPropertyStr(ctx, section, "map");
        segment start = {number_in(ctx, offset, "line"), number_in(ctx, offset, "column"), -1};
        GYRE_PUSH(memory, &map->segments, start);
        is_sound = read_map(self, ctx, json, map_name, map, start);
        JS_FreeValue(ctx, offset);
        JS_FreeValue(ctx, json);
    }
    JS_FreeValue(ctx, section);
    return is_sound;
}

static void parse(const source_maps *self, JSContext *ctx, const gyre_text *text,
                  const char *map_name, source_map *map) {
    JSValue json = JS_ParseJSON(ctx, gyre_text_string(text), text->length, "<input>");
    if (JS_IsException(json)) JS_FreeValue(ctx, JS_GetException(ctx));
    JSValue sections = JS_IsObject(json) ? JS_GetPropertyStr(ctx, json, "sections") : JS_UNDEFINED;
    bool is_sound = true;
    if (JS_IsArray(ctx, sections))
        for (uint32_t i = 0; is_sound && i < number_in(ctx, sections, "length"); i++)
            is_sound =
                read_section(self, ctx, JS_GetPropertyUint32(ctx, sections, i), map_name, map);
    else
        is_sound = read_map(self, ctx, json, map_name, map, (segment){0});
    if (!is_sound) map->segments.count = 0;
    JS_FreeValue(ctx, sections);
    JS_FreeValue(ctx, json);
}

static bool has_only_comments(const char *text) {
    while (*(text += strspn(text, " \t\r\n"))) {
        const char *end = gyre_starts_with(text, "/*") ? strstr(text + 2, "*/") : NULL;
        if (!end && !gyre_starts_with(text, "//")) return false;
        text = end ? end + 2 : text + strcspn(text, "\n");
    }
    return true;
}

/* From the file's last such comment, which no code may follow. */
static gyre_text url_of_map(const gyre_file *file) {
    static const char mark[] = "//# sourceMappingURL=";
    const char *last = NULL;
    for (const char *at = file->problem ? "" : file->bytes; (at = strstr(at, mark));)
        last = at += strlen(mark);
    gyre_text url = {memory};
    size_t length = last ? strcspn(last, " \t\r\n\"'`") : 0;
    if (length && has_only_comments(last + length)) gyre_text_add(&url, last, length);
    return url;
}

static void load(const source_maps *self, JSContext *ctx, const char *name, source_map *map) {
    gyre_text url = url_of_map(gyre_files_read_text(self->files, name)), text = {memory};
    if (!url.length) return;
    const char *data = strncmp(url.bytes, "data:", 5) == 0 ? strchr(url.bytes, ',') : NULL;
    gyre_text map_name = data ? (gyre_text){memory} : name_for(self, name, url.bytes);
    if (data) {
        gyre_node_add_unescaped(&text, data + 1, strlen(data + 1));
        if (strstr(url.bytes, ";base64,") && text.length) gyre_web_decode_base64(&text);
    } else {
        const gyre_file *file = gyre_files_read_text(self->files, map_name.bytes);
        if (!file->problem) gyre_text_add(&text, file->bytes, file->length);
    }
    parse(self, ctx, &text, data ? name : map_name.bytes, map);
    gyre_text_free(&url);
    gyre_text_free(&text);
    gyre_text_free(&map_name);
}

/* The segment of that line which starts last, at or before the column. */
static const segment *find(const source_map *map, int64_t line, int64_t column) {
    size_t low = 0, high = map->segments.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const segment *probe = &map->segments.items[middle];
        if (probe->line < line || (probe->line == line && probe->column <= column))
            low = middle + 1;
        else
            high = middle;
    }
    const segment *found = low ? &map->segments.items[low - 1] : NULL;
    return found && found->line == line && found->source >= 0 ? found : NULL;
}

/* A map counts columns in UTF-16 units, and gyre in code points. All are from 0. */
static int64_t convert_column(const char *text, int64_t line, int64_t column, bool to_units) {
    for (; line > 0 && text; line--)
        if ((text = strchr(text, '\n'))) text++;
    int64_t points = 0, pairs = 0;
    for (; text && *text && *text != '\n' && points + (to_units ? 0 : pairs) < column; text++) {
        points += (*text & 0xc0) != 0x80;
        pairs += (*text & 0xf8) == 0xf0;
    }
    return to_units ? column + pairs : GYRE_MAX(column - pairs, 0);
}

static bool has_pairs(const char *text) {
    return strpbrk(text, "\xf0\xf1\xf2\xf3\xf4");
}

static const char *text_of(const source_maps *self, const char *name) {
    const gyre_file *file = gyre_files_read_text(self->files, name);
    return file->problem ? "" : file->bytes;
}

static const char *map_site(gyre_site_mapper *mapper, JSContext *ctx, gyre_js_site *site) {
    source_maps *self = (source_maps *)mapper;
    uint64_t key = gyre_hash(0, site->file, strlen(site->file));
    source_map *map = gyre_map_get(&self->maps, key);
    if (!map) {
        gyre_map_set(memory, &self->maps, key, map = gyre_allocate(memory, sizeof *map));
        load(self, ctx, site->file, map);
        map->has_pairs = map->segments.count && has_pairs(text_of(self, site->file));
    }
    int64_t line = site->line - 1, column = site->column - 1;
    if (map->has_pairs) column = convert_column(text_of(self, site->file), line, column, true);
    const segment *found = find(map, line, column);
    if (!found) return NULL;
    source *original = &map->sources.items[found->source];
    snprintf(site->file, sizeof site->file, "%s", gyre_text_string(&original->name));
    site->is_library = original->is_ignored;
    site->line = (int)found->source_line + 1;
    const char *text =
        original->content.length ? original->content.bytes : text_of(self, site->file);
    if (!original->is_scanned) original->has_pairs = has_pairs(text);
    original->is_scanned = true;
    column = found->source_column;
    if (original->has_pairs) column = convert_column(text, found->source_line, column, false);
    site->column = (int)column + 1;
    return text;
}

gyre_site_mapper *gyre_source_maps_new(gyre_files *files) {
    source_maps *self = gyre_allocate(memory, sizeof *self);
    *self = (source_maps){{map_site}, files};
    return &self->mapper;
}

void gyre_source_maps_free(gyre_site_mapper *mapper) {
    source_maps *self = (source_maps *)mapper;
    if (!self) return;
    for (size_t i = 0; i < self->maps.capacity; i++) {
        source_map *map = self->maps.slots[i].value;
        if (!map) continue;
        GYRE_EACH (source, each, &map->sources) {
            gyre_text_free(&each->name);
            gyre_text_free(&each->content);
        }
        GYRE_VECTOR_FREE(memory, &map->sources);
        GYRE_VECTOR_FREE(memory, &map->segments);
        gyre_release(memory, map);
    }
    gyre_map_free(memory, &self->maps);
    gyre_release(memory, self);
}
