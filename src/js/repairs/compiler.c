/* The one door through which text is compiled: scripts, modules, eval and Function. */
#include "js/errors/sources.h"
#include "js/errors/stack.h"
#include "js/repairs/iteration.h"
#include "js/repairs/many_declarations.h"
#include "js/repairs/script_cache.h"
#include "js/tracer.h"
#include "syntax/probes.h"
#include "syntax/skim.h"
#include "syntax/types.h"

#include <inttypes.h>
#include <stdio.h>

static const gyre_pass *const passes[] = {&gyre_for_await_pass};

enum { LONG_TO_COMPILE = 1 << 20 };

typedef struct {
    JSValueConst self;
    const char *text;
    size_t length;
    const char *file;
    int flags, scope;
    const char *hollow; /* The same text with less in it, for the rewriter to parse; or NULL. */
} compilation;

static JSValue compile_plainly(JSContext *ctx, compilation job) {
    bool is_script = job.flags == (JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_COMPILE_ONLY);
    uint64_t key = is_script ? gyre_script_cache_key(job.file, job.text, job.length) : 0;
    JSValue result = key ? gyre_script_cache_get(ctx, key) : JS_UNDEFINED;
    if (!JS_IsUndefined(result)) return result;
    if (strcmp(job.file, "probe") != 0)
        result = gyre_compile_many_declarations(ctx, job.text, job.length, job.file, job.flags);
    if (!JS_IsUndefined(result)) return result;
    result = __JS_EvalInternal(ctx, job.self, job.text, job.length, job.file, job.flags, job.scope);
    if (key && !JS_IsException(result)) gyre_script_cache_offer(ctx, key, result);
    return result;
}

/* Asks the engine whether the text parses, with the words in `doubts` spoiled. Compiling a module
 * would register it and load its imports, so the text gets an ending that fails just after a
 * complete parse. If the answer is no, `*site` says where. */
static bool parses(JSContext *ctx, compilation job, const uint32_t *doubts, size_t doubt_count,
                   gyre_js_site *site) {
    gyre_text probe = {gyre_js_allocator(ctx)};
    gyre_text_add(&probe, job.text, job.length);
    gyre_text_add_string(&probe, "\nconst $gyre$probe = class { m() { this.#gyre$end } }");
    for (size_t i = 0; i < doubt_count; i++) probe.bytes[doubts[i] + 1] = '@';
    job.text = probe.bytes;
    job.length = probe.length;
    job.file = "probe";
    job.flags |= JS_EVAL_FLAG_COMPILE_ONLY;
    JS_FreeValue(ctx, compile_plainly(ctx, job));
    gyre_text_free(&probe);

    JSValue error = gyre_engine_take_exception(ctx);
    const char *message = get_prop_string(ctx, error, GYRE_ATOM_MESSAGE);
    bool complete =
        message && (strstr(message, "#gyre$end") || strstr(message, GYRE_YIELD_IN_HEAD));
    if (!complete) *site = gyre_js_error_site(ctx, error);
    JS_FreeCString(ctx, message);
    JS_FreeValue(ctx, error);
    return complete;
}

/* Throws the engine's own error if the text is invalid, and otherwise a refusal. */
static void explain_failure(JSContext *ctx, compilation job, int line) {
    gyre_js_site site;
    if (!parses(ctx, job, NULL, 0, &site)) {
        job.flags |= JS_EVAL_FLAG_COMPILE_ONLY;
        JSValue compiled = compile_plainly(ctx, job);
        if (JS_IsException(compiled)) return;
        JS_FreeValue(ctx, compiled);
    }
    char what[sizeof site.file + 64];
    (void)snprintf(what, sizeof what, "The `for await` at %s:%d", job.file, line);
    gyre_js_refuse(ctx, what,
                   "its parser misreads something in or near the loop, such as a keyword used as "
                   "a name; rename that, or move the loop to a function of its own");
}

/* Fails instead of stopping the program, which would leave the rewriter's scratch memory behind. */
typedef struct {
    gyre_allocator allocator;
    gyre_heap *heap;
} fallible_allocator;

static void *allocate_or_fail(gyre_allocator *self, void *block, size_t size) {
    return gyre_heap_allocate(((fallible_allocator *)self)->heap, size, 0);
}

static gyre_rewrite *run_passes(JSContext *ctx, compilation job, const gyre_pass *const *chosen,
                                size_t count) {
    fallible_allocator memory = {{allocate_or_fail}, gyre_js_of(ctx)->heap};
    gyre_rewrite *rewrite = gyre_rewrite_hollow(
        &memory.allocator, job.text, job.hollow ? job.hollow : job.text, job.length, chosen, count);
    if (!rewrite) gyre_js_stop_for_memory(ctx);
    return rewrite;
}

/* `probes` may be NULL. They go first, so that each stands outside what a repair adds. */
static gyre_rewrite *rewrite_text(JSContext *ctx, compilation job, const gyre_pass *probes) {
    const gyre_pass *all[1 + GYRE_COUNT(passes)] = {probes};
    memcpy(all + 1, passes, sizeof passes);
    return run_passes(ctx, job, all + !probes, GYRE_COUNT(all) - !probes);
}

static JSValue compile_rewritten(JSContext *ctx, compilation job, const gyre_source_file *source) {
    if (gyre_rewrite_applies(job.text, job.length, passes, GYRE_COUNT(passes)))
        gyre_define_loop_helper(ctx);
    job.text = source->rewrite->text;
    job.length = source->rewrite->length;
    /* The code may go on to call eval, which sweeps away sources whose names are unused. */
    JSAtom name = JS_DupAtom(ctx, source->name);
    JSValue result = compile_plainly(ctx, job);
    JS_FreeAtom(ctx, name);
    return result;
}

/* The text with a tracer's probes in it, or NULL if it has to be compiled without. */
static gyre_source_file *add_probes(JSContext *ctx, compilation job, bool is_eval) {
    gyre_js_tracer *tracer = gyre_js_tracing;
    gyre_js_site site;
    if (is_eval) tracer->leave_out(tracer, NULL);
    if (job.file[0] == '<' || !parses(ctx, job, NULL, 0, &site)) return NULL;
    gyre_js *js = gyre_js_of(ctx);
    if (!js->probe_key) js->probe_key = JS_NewAtom(ctx, GYRE_PROBE_KEY);
    gyre_probe_pass *probes = tracer->instrument(tracer, job.file, job.text, job.length);
    gyre_rewrite *rewrite = rewrite_text(ctx, job, &probes->pass);
    compilation traced = job;
    traced.text = rewrite->text;
    traced.length = rewrite->length;
    if (probes->understood && parses(ctx, traced, NULL, 0, &site) &&
        (!rewrite->doubt_count || parses(ctx, job, rewrite->doubts, rewrite->doubt_count, &site)))
        return gyre_sources_add(ctx, job.file, job.text, job.length, rewrite);
    gyre_release(gyre_js_allocator(ctx), rewrite);
    tracer->leave_out(tracer, job.file);
    return NULL;
}

/* Parses only what is near the places to be changed. NULL unless the engine agrees with that. */
static gyre_rewrite *rewrite_large_text(JSContext *ctx, compilation job) {
    char *hollow = job.length < GYRE_LARGE_TEXT
                       ? NULL
                       : gyre_hollow_out(job.text, job.length, &gyre_for_await_pass);
    if (!hollow) return NULL;
    job.hollow = hollow;
    gyre_rewrite *rewrite = rewrite_text(ctx, job, NULL);
    gyre_js_site site;
    job.text = hollow;
    if (!parses(ctx, job, rewrite->doubts, rewrite->doubt_count, &site)) {
        gyre_release(gyre_js_allocator(ctx), rewrite);
        rewrite = NULL;
    }
    gyre_release(&gyre_malloc_or_exit, hollow);
    return rewrite;
}

static JSValue compile_once(JSContext *ctx, JSValueConst self, const char *text, size_t length,
                            const char *file, int flags, int scope) {
    compilation job = {self, text, length, file, flags, scope};
    bool is_eval = strcmp(file, GYRE_EVAL_FILE) == 0;
    const gyre_source_file *traced = gyre_js_tracing ? add_probes(ctx, job, is_eval) : NULL;
    if (traced) return compile_rewritten(ctx, job, traced);
    if (!gyre_rewrite_applies(text, length, passes, GYRE_COUNT(passes))) {
        if (!is_eval) gyre_sources_add(ctx, file, text, length, NULL);
        return compile_plainly(ctx, job);
    }

    char eval_name[sizeof GYRE_EVAL_FILE + 16];
    (void)snprintf(eval_name, sizeof eval_name, GYRE_EVAL_FILE "%016" PRIx64,
                   gyre_hash(0, text, length));
    const char *name = is_eval ? eval_name : file;
    gyre_source_file *known = gyre_sources_find(ctx, name, text, length);
    gyre_rewrite *quick = known && known->rewrite ? NULL : rewrite_large_text(ctx, job);
    gyre_rewrite *rewrite = known && known->rewrite ? known->rewrite
                            : quick                 ? quick
                                                    : rewrite_text(ctx, job, NULL);
    bool is_new = !known || rewrite != known->rewrite;

    /* Even a known text is probed: whether it is valid depends on where it is compiled. */
    gyre_js_site site = {0};
    bool sound = quick || parses(ctx, job, rewrite->doubts, rewrite->doubt_count, &site);
    if (sound && rewrite->change_count) {
        job.file = name;
        if (is_new) known = gyre_sources_add(ctx, name, text, length, rewrite);
        return compile_rewritten(ctx, job, known);
    }
    if (is_new) gyre_release(gyre_js_allocator(ctx), rewrite);
    if (!is_eval) gyre_sources_add(ctx, file, text, length, NULL);
    if (sound) return compile_plainly(ctx, job);
    explain_failure(ctx, job, site.line);
    return JS_EXCEPTION;
}

/* Whether the pending exception is an error whose message starts like this. Runs no script. */
static bool error_starts_with(JSContext *ctx, const char *words) {
    JSValueConst error = gyre_engine_pending_exception(ctx);
    const char *message =
        JS_IsError(ctx, error) ? get_prop_string(ctx, error, GYRE_ATOM_MESSAGE) : NULL;
    bool starts = message && !strncmp(message, words, strlen(words));
    JS_FreeCString(ctx, message);
    return starts;
}

static JSValue compile_javascript(JSContext *ctx, JSValueConst self, const char *text,
                                  size_t length, const char *file, int flags, int scope) {
    JSValue result = compile_once(ctx, self, text, length, file, flags, scope);
    if (!JS_IsException(result) || !error_starts_with(ctx, GYRE_UNDEFINED_LABEL)) return result;
    compilation job = {self, text, length, file, flags, scope};
    gyre_rewrite *mended = run_passes(ctx, job, (const gyre_pass *[]){&gyre_labels_pass}, 1);
    if (mended->change_count) { /* So the text did not compile, and none of it has run. */
        gyre_repair_ignore_exception(ctx);
        result = compile_once(ctx, self, mended->text, mended->length, file, flags, scope);
    }
    gyre_release(gyre_js_allocator(ctx), mended);
    return result;
}

static JSValue throw_unplaced(JSContext *ctx, const char *file, gyre_type_problem problem) {
    enum { MOST_PATH = 200 }; /* The engine cuts a message at 255 bytes. */
    if (!problem.feature)
        return JS_ThrowSyntaxError(ctx, "%s:%u is not TypeScript that gyre can read",
                                   file + GYRE_MAX(strlen(file), MOST_PATH) - MOST_PATH,
                                   problem.line);
    gyre_text what = {gyre_js_allocator(ctx)};
    gyre_text_format(&what, "TypeScript's %s, at %s:%u,", problem.feature, file, problem.line);
    gyre_js_refuse(ctx, what.bytes, "it only erases types, as Node does; compile the file first");
    gyre_text_free(&what);
    return JS_EXCEPTION;
}

static JSValue throw_type_problem(JSContext *ctx, const char *file, gyre_type_problem problem) {
    throw_unplaced(ctx, file, problem);
    JSValue error = JS_GetException(ctx);
    gyre_engine_place place = {JS_NewAtom(ctx, file), (int)problem.line, 1};
    gyre_capture_stack(ctx, error, &place);
    JS_FreeAtom(ctx, place.file);
    return JS_Throw(ctx, error);
}

/* Whether a line has `using NAME` and then `=`, `:` or `of`. */
static bool declares_resource(const char *text, int line) {
    for (; text && line > 1; line--)
        if ((text = strchr(text, '\n'))) text++;
    const char *end = text ? text + strcspn(text, "\n") : NULL;
    for (const char *at = text; at && (at = memmem(at, end - at, "using ", strlen("using ")));) {
        at += strlen("using ");
        const char *name = at + strspn(at, " "), *after = name + strcspn(name, " =:\n");
        after += strspn(after, " ");
        if (after > name && (*after == '=' || *after == ':' || !strncmp(after, "of ", 3)))
            return true;
    }
    return false;
}

static JSValue refuse_using(JSContext *ctx, const char *file, int line) {
    char what[sizeof(gyre_js_site) + 32];
    (void)snprintf(what, sizeof what, "`using`, at %s:%d,", file, line);
    return gyre_js_refuse(ctx, what,
                          "call [Symbol.dispose]() in a finally block, or compile the file first");
}

/* The engine takes `using` for a name, and then misses a semicolon. */
static JSValue name_using(JSContext *ctx, JSValue result, const char *text, const char *file) {
    if (!JS_IsException(result) || !error_starts_with(ctx, "expect")) return result;
    JSValue error = gyre_engine_take_exception(ctx);
    gyre_js_site site = gyre_js_error_site(ctx, error);
    if (strcmp(site.file, file) != 0 || !declares_resource(text, site.line)) {
        gyre_engine_set_exception(ctx, error);
        return result;
    }
    JS_FreeValue(ctx, error);
    return refuse_using(ctx, file, site.line);
}

static JSValue compile_by_kind(JSContext *ctx, JSValueConst self, const char *text, size_t length,
                               const char *file, int flags, int scope) {
    if (!gyre_is_typescript(file))
        return name_using(ctx, compile_javascript(ctx, self, text, length, file, flags, scope),
                          text, file);
    char *erased = gyre_copy_text(gyre_js_allocator(ctx), text, length);
    gyre_type_problem problem = gyre_erase_types(text, length, erased);
    gyre_sources_add(ctx, file, text, length, NULL)->is_document = true;
    JSValue result = problem.line && declares_resource(text, (int)problem.line)
                         ? refuse_using(ctx, file, (int)problem.line)
                     : problem.line
                         ? throw_type_problem(ctx, file, problem)
                         : compile_javascript(ctx, self, erased, length, file, flags, scope);
    gyre_release(gyre_js_allocator(ctx), erased);
    return result;
}

static JSValue compile(JSContext *ctx, JSValueConst self, const char *text, size_t length,
                       const char *file, int flags, int scope) {
    bool is_large_file = length >= LONG_TO_COMPILE && flags & JS_EVAL_FLAG_COMPILE_ONLY;
    if (is_large_file) gyre_guard_excuse(ctx, true);
    JSValue result = compile_by_kind(ctx, self, text, length, file, flags, scope);
    if (is_large_file) gyre_guard_excuse(ctx, false);
    return result;
}

static JSValue function_to_string(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    size_t length;
    const char *text = gyre_sources_function_text(ctx, self, &length);
    return text ? JS_NewStringLen(ctx, text, length) : js_function_toString(ctx, self, argc, argv);
}

void gyre_repair_compiler(JSContext *ctx) {
    gyre_engine_set_compiler(ctx, compile);
    gyre_repair_method(ctx, "Function", "toString", function_to_string);
}
