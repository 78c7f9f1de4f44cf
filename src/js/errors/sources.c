#include "js/errors/sources.h"

enum { EVALS_BETWEEN_SWEEPS = 64 };

typedef struct {
    gyre_map newest_of_name;
    GYRE_VECTOR(gyre_source_file *) evals;
    size_t evals_in_use; /* At the last sweep. */
} registry;

static void free_chain(JSContext *ctx, gyre_source_file *source) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    while (source) {
        gyre_source_file *older = source->older;
        JS_FreeAtom(ctx, source->name);
        gyre_release(allocator, (char *)source->original.text);
        gyre_lines_free(allocator, &source->original);
        gyre_lines_free(allocator, &source->compiled);
        gyre_release(allocator, source->rewrite);
        gyre_release(allocator, source);
        source = older;
    }
}

static void free_registry(JSContext *ctx, void *state) {
    registry *sources = state;
    for (size_t i = 0; i < sources->newest_of_name.capacity; i++)
        free_chain(ctx, sources->newest_of_name.slots[i].value);
    gyre_map_free(gyre_js_allocator(ctx), &sources->newest_of_name);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &sources->evals);
}

/* One stack can hold frames from several realms, so the first realm keeps the texts of all. */
static registry *registry_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(registry), NULL, free_registry};
    gyre_realm *first = GYRE_CONTAINER(gyre_js_of(ctx)->realms.first, gyre_realm, link);
    return gyre_js_state(first->ctx, &type);
}

static gyre_source_file *newest(JSContext *ctx, JSAtom name) {
    return gyre_map_get(&registry_of(ctx)->newest_of_name, name);
}

static gyre_source_file *newest_named(JSContext *ctx, const char *name) {
    JSAtom atom = JS_NewAtom(ctx, name);
    gyre_source_file *source = newest(ctx, atom);
    JS_FreeAtom(ctx, atom);
    return source;
}

/* Each function that was compiled from a text holds its name. */
static void sweep_evals(JSContext *ctx, registry *sources) {
    if (sources->evals.count < 2 * sources->evals_in_use + EVALS_BETWEEN_SWEEPS) return;
    size_t kept = 0;
    for (size_t i = 0; i < sources->evals.count; i++) {
        gyre_source_file *source = sources->evals.items[i];
        if (gyre_engine_atom_uses(ctx, source->name) > 1)
            sources->evals.items[kept++] = source;
        else
            free_chain(ctx, gyre_map_remove(&sources->newest_of_name, source->name));
    }
    sources->evals.count = sources->evals_in_use = kept;
}

gyre_source_file *gyre_sources_find(JSContext *ctx, const char *name, const char *text,
                                    size_t length) {
    for (gyre_source_file *source = newest_named(ctx, name); source; source = source->older)
        if (source->original.length == length && !memcmp(source->original.text, text, length))
            return source;
    return NULL;
}

gyre_source_file *gyre_sources_add(JSContext *ctx, const char *name, const char *text,
                                   size_t length, gyre_rewrite *rewrite) {
    gyre_allocator *allocator = gyre_js_allocator(ctx);
    registry *sources = registry_of(ctx);
    for (gyre_source_file *known = newest_named(ctx, name); known && !rewrite; known = known->older)
        if (known->is_document) return known;
    sweep_evals(ctx, sources);
    gyre_source_file *source = gyre_allocate(allocator, sizeof *source);
    source->name = JS_NewAtom(ctx, name);
    source->is_eval = strncmp(name, GYRE_EVAL_FILE, strlen(GYRE_EVAL_FILE)) == 0;
    source->original = (gyre_lines){gyre_copy_text(allocator, text, length), length};
    source->rewrite = rewrite;
    if (rewrite) source->compiled = (gyre_lines){rewrite->text, rewrite->length};
    source->older = newest(ctx, source->name);
    if (source->older && !source->older->rewrite && !source->older->is_document) {
        /* Only a rewritten text is needed for right answers, so reusing a name costs nothing. */
        gyre_source_file *replaced = source->older;
        source->older = replaced->older;
        replaced->older = NULL;
        free_chain(ctx, replaced);
    }
    gyre_map_set(allocator, &sources->newest_of_name, source->name, source);
    if (source->is_eval && !source->older) GYRE_PUSH(allocator, &sources->evals, source);
    return source;
}

void gyre_js_set_document_source(JSContext *ctx, const char *file, const char *text,
                                 size_t length) {
    gyre_sources_add(ctx, file, text, length, NULL)->is_document = true;
}

static bool compiled_offset(JSContext *ctx, gyre_source_file *source, gyre_engine_place place,
                            size_t *offset) {
    return gyre_lines_offset(gyre_js_allocator(ctx),
                             source->rewrite ? &source->compiled : &source->original,
                             (gyre_position){place.line, place.column}, offset);
}

/* A page's scripts have one name and may share a line, so a position alone does not tell which. */
static bool holds_place(JSContext *ctx, gyre_source_file *source, gyre_engine_place place,
                        size_t *offset) {
    if (!compiled_offset(ctx, source, place, offset)) return false;
    const gyre_lines *text = source->rewrite ? &source->compiled : &source->original;
    if (!place.function_text) return text->text[*offset] != ' ';
    size_t from = *offset - GYRE_MIN(*offset, place.function_length);
    size_t to = GYRE_MIN(text->length, *offset + place.function_length);
    return memmem(text->text + from, to - from, place.function_text, place.function_length);
}

gyre_source_file *gyre_sources_locate(JSContext *ctx, gyre_engine_place place, size_t *offset) {
    gyre_source_file *first = newest(ctx, place.file),
                     *source = first && first->older ? first : NULL;
    while (source && !holds_place(ctx, source, place, offset)) source = source->older;
    if (!source) source = first;
    while (source && !compiled_offset(ctx, source, place, offset)) source = source->older;
    if (source && source->rewrite) *offset = gyre_rewrite_original_offset(source->rewrite, *offset);
    return source;
}

const char *gyre_sources_function_text(JSContext *ctx, JSValueConst function, size_t *length) {
    gyre_engine_place place;
    size_t size;
    const char *text = gyre_engine_function_text(function, &size, &place);
    if (!text) return NULL;
    for (gyre_source_file *source = newest(ctx, place.file); source; source = source->older) {
        const gyre_rewrite *rewrite = source->rewrite;
        size_t start;
        if (!rewrite || !compiled_offset(ctx, source, place, &start)) continue;
        if (size > rewrite->length - start || memcmp(rewrite->text + start, text, size) != 0) {
            /* A class's place is that of its constructor, somewhere within its text. */
            size_t from = start > size ? start - size : 0;
            const char *found = memmem(rewrite->text + from, rewrite->length - from, text, size);
            if (!found) continue;
            start = found - rewrite->text;
        }
        size_t original_start = gyre_rewrite_original_offset(rewrite, start);
        *length = gyre_rewrite_original_offset(rewrite, start + size) - original_start;
        return source->original.text + original_start;
    }
    return NULL;
}

size_t gyre_sources_prefix_length(const gyre_source_file *source) {
    size_t length = strlen(GYRE_COMMONJS_PREFIX);
    bool is_wrapped = source->original.length >= length + strlen(GYRE_COMMONJS_SUFFIX) &&
                      memcmp(source->original.text, GYRE_COMMONJS_PREFIX, length) == 0;
    return is_wrapped ? length : 0;
}

const char *gyre_js_source_text(JSContext *ctx, const char *file, size_t *length) {
    const gyre_source_file *source = newest_named(ctx, file);
    for (const gyre_source_file *older = source; older; older = older->older)
        if (older->is_document) source = older;
    if (!source) return NULL;
    size_t prefix = gyre_sources_prefix_length(source);
    *length = source->original.length - (prefix ? prefix + strlen(GYRE_COMMONJS_SUFFIX) : 0);
    return source->original.text + prefix;
}

const char *gyre_js_document_source(JSContext *ctx, const char *file, size_t *length) {
    return gyre_js_source_text(ctx, file, length);
}
