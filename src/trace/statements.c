/* Statements, calls and suspensions. Probes say when to look; the engine's own stack says what has
 * happened, so no function has to be wrapped. */
#include "js/errors/sources.h"
#include "trace/recorder.h"

#include <stdio.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Once the trace is full, each task still shows its first steps. */
enum { STEPS_OF_A_LATE_TURN = 200 };
/* A probe that fires this often unrecorded is taken out, so that a heavy loop runs at full speed.
 */
enum { HITS_BEFORE_SILENCE = 20000 };

int32_t gyre_recorder_file(recorder *self, const char *name, const char *text, size_t length) {
    gyre_trace *trace = self->trace;
    int32_t key = gyre_trace_intern_string(trace, name);
    for (size_t i = 0; i < trace->files.count; i++)
        if (trace->files.items[i].name == key) return (int32_t)i;
    if (!text) return GYRE_NONE;
    /* A page's script is shown within its page. */
    const gyre_file *whole = gyre_files_read_text(self->program->files, name);
    int32_t shown = whole->problem ? gyre_trace_intern(trace, text, length)
                                   : gyre_trace_intern(trace, whole->bytes, whole->length);
    GYRE_PUSH(memory, &trace->files, (gyre_trace_file){key, shown});
    return (int32_t)trace->files.count - 1;
}

/* Moves a place to the source that its file was generated from, if a source map tells of one.
 * Returns that source's file, or GYRE_NONE. */
static int32_t map_place(recorder *self, int32_t file, gyre_js_site *site) {
    if (file == GYRE_NONE) return GYRE_NONE;
    snprintf(site->file, sizeof site->file, "%s",
             gyre_trace_string(self->trace, self->trace->files.items[file].name));
    const char *text = gyre_js_map_site(gyre_world_realm(self->world), site);
    if (text && !*text) self->trace->files.items[file].lacks_source = true;
    if (!text || !*text) return GYRE_NONE;
    int32_t source = gyre_recorder_file(self, site->file, NULL, 0);
    if (source == GYRE_NONE) source = gyre_recorder_file(self, site->file, text, strlen(text));
    self->trace->files.items[file].is_library |= source != file;
    self->trace->files.items[source].is_library |= site->is_library;
    return source;
}

/* Maps seldom say where a statement ends, so the site takes in the rest of its first line. */
static void map_site(recorder *self, gyre_trace_site *site) {
    gyre_js_site start = {.line = site->line, .column = site->column + 1};
    int32_t file = map_place(self, site->file, &start);
    if (file == GYRE_NONE) return;
    gyre_trace_site mapped = gyre_trace_rest_of_line(self->trace, file, start.line, start.column);
    mapped.probe_kinds = site->probe_kinds;
    if (mapped.file != GYRE_NONE) *site = mapped;
}

int32_t gyre_recorder_reported_site(recorder *self, const char *summary, const char *report) {
    gyre_js_site place = gyre_js_site_of_report(summary, report);
    if (!place.line) return GYRE_NONE;
    /* A file with a syntax error was never compiled, so the trace may not have it yet. */
    bool is_readable = !gyre_files_read_text(self->program->files, place.file)->problem;
    int32_t file = gyre_recorder_file(self, place.file, is_readable ? "" : NULL, 0);
    if (file == GYRE_NONE) return GYRE_NONE;
    gyre_trace_site site = gyre_trace_rest_of_line(self->trace, file, place.line, place.column);
    if (site.file == GYRE_NONE) return GYRE_NONE;
    GYRE_PUSH(memory, &self->trace->sites, site);
    return (int32_t)self->trace->sites.count - 1;
}

static void map_function(recorder *self, JSContext *ctx, gyre_engine_place place,
                         gyre_trace_function *function) {
    size_t offset; /* Probes have moved the columns. */
    gyre_source_file *source = gyre_sources_locate(ctx, place, &offset);
    if (!source) return;
    gyre_position at = gyre_lines_position(gyre_js_allocator(ctx), &source->original, offset);
    if (at.line == 1) at.column -= (int)gyre_sources_prefix_length(source);
    gyre_js_site start = {.line = at.line, .column = at.column};
    int32_t file = map_place(self, function->file, &start);
    if (file != GYRE_NONE) *function = (gyre_trace_function){function->name, file, start.line};
}

static int32_t intern_name(recorder *self, JSContext *ctx, JSValueConst function) {
    const char *name = get_prop_string(ctx, function, GYRE_ATOM_NAME);
    int32_t index = name && *name ? gyre_trace_intern_string(self->trace, name) : GYRE_NONE;
    JS_FreeCString(ctx, name);
    return index;
}

/* False for built-in functions and gyre's own script. */
static bool find_start(const gyre_engine_frame *frame, gyre_engine_place *place) {
    size_t length;
    place->line = 0;
    gyre_engine_function_text(gyre_engine_frame_function(frame), &length, place);
    return place->line;
}

static int32_t function_of(recorder *self, JSContext *ctx, const gyre_engine_frame *frame) {
    gyre_engine_place place = {0};
    size_t length;
    bool has_text = gyre_engine_function_text(gyre_engine_frame_function(frame), &length, &place);
    int32_t name = intern_name(self, ctx, gyre_engine_frame_function(frame));
    uint64_t key = gyre_mix(gyre_mix((uintptr_t)JS_GetRuntime(ctx), place.file), name);
    key = gyre_mix(gyre_mix(key, place.line), place.column);
    int32_t index = get_index(&self->function_of_key, key);
    if (index != GYRE_NONE) return index;
    const char *path = JS_AtomToCString(ctx, place.file);
    gyre_trace_function function = {name, gyre_recorder_file(self, path, NULL, 0), place.line};
    /* A script's top level is named "<eval>". A module's has no name and no text. */
    bool starts_file =
        function.file != GYRE_NONE && name == GYRE_NONE && place.line == 1 &&
        place.column <= (has_text ? self->trace->files.items[function.file].wrapper : 1);
    if (starts_file || strcmp(gyre_trace_string(self->trace, name), "<eval>") == 0)
        function.name = gyre_trace_intern_string(self->trace, path[0] == '<' ? "eval" : path);
    JS_FreeCString(ctx, path);
    map_function(self, ctx, place, &function);
    GYRE_PUSH(memory, &self->trace->functions, function);
    index = (int32_t)self->trace->functions.count - 1;
    set_index(&self->function_of_key, key, index);
    return index;
}

static const void *callee_of(const gyre_engine_frame *frame) {
    return JS_VALUE_GET_PTR(gyre_engine_frame_function(frame));
}

static void push(recorder *self, JSContext *ctx, const gyre_engine_frame *frame, bool is_entry) {
    lane *on = self->lane;
    on->runtime = JS_GetRuntime(ctx);
    seen_frame seen = {frame, callee_of(frame), gyre_engine_frame_coroutine(frame),
                       function_of(self, ctx, frame), GYRE_NONE};
    if (seen.coroutine) gyre_engine_hold(seen.coroutine);
    bool resumes = seen.coroutine && !is_entry;
    if (resumes) seen.site = get_index(&self->site_of_coroutine, (uintptr_t)seen.coroutine);
    seen.entered = resumes;
    set_index(&on->depth_of_frame, (uintptr_t)frame, (int32_t)on->stack.count);
    GYRE_PUSH(memory, &on->stack, seen);
    int32_t running = running_item(on);
    if (running != GYRE_NONE && self->trace->items.items[running].function == GYRE_NONE)
        self->trace->items.items[running].function = seen.function;
    gyre_recorder_add_step(self, on, resumes ? GYRE_TRACE_RESUME : GYRE_TRACE_CALL, seen.function,
                           seen.site);
}

static void pop(recorder *self) {
    lane *on = self->lane;
    seen_frame seen = on->stack.items[--on->stack.count];
    gyre_map_remove(&on->depth_of_frame, (uintptr_t)seen.frame);
    bool is_unwound = on->exception.is_flying && on->stack.count >= on->exception.safe_depth;
    gyre_trace_kind kind = is_unwound ? on->exception.kind : GYRE_TRACE_RETURN;
    if (seen.coroutine) {
        gyre_coroutine_state state = gyre_engine_look(seen.coroutine);
        if (state != GYRE_COROUTINE_FINISHED)
            kind = state == GYRE_COROUTINE_AWAITING ? GYRE_TRACE_AWAIT : GYRE_TRACE_YIELD;
        set_index(&self->site_of_coroutine, (uintptr_t)seen.coroutine,
                  state == GYRE_COROUTINE_FINISHED ? GYRE_NONE : seen.site);
        gyre_engine_let_go(on->runtime, seen.coroutine);
    }
    if (seen.site != GYRE_NONE) on->last_site = seen.site;
    gyre_recorder_add_step(self, on, kind, seen.function, seen.site);
}

/* Whether a frame has been on the stack all the time since it was seen. */
static bool has_stayed(seen_frame *seen, const gyre_engine_frame *frame, bool is_entry) {
    if (seen->frame != frame || seen->callee != callee_of(frame)) return false;
    if (is_entry && seen->entered) return false;
    if (!seen->coroutine) return true;
    bool stayed = gyre_engine_look(seen->coroutine) == GYRE_COROUTINE_RUNNING || seen->expected;
    seen->expected = false;
    return stayed;
}

/* Pops the frames that have left, and lists those that are new. `at_entry` says that the innermost
 * frame has only just begun. */
static void follow_returns(recorder *self, JSContext *ctx, bool at_entry) {
    lane *on = self->lane;
    size_t kept = 0;
    bool is_pending = ctx && JS_HasException(ctx);
    if (is_pending) on->exception.safe_depth = 0;
    self->new_frames.count = 0;
    const gyre_engine_frame *top = ctx ? gyre_engine_next_frame(ctx, NULL) : NULL;
    /* Every call is seen as it begins, so what is under a known frame is known too. */
    for (const gyre_engine_frame *frame = top; frame && !kept;
         frame = gyre_engine_next_frame(ctx, frame)) {
        gyre_engine_place place;
        if (!find_start(frame, &place)) continue;
        int32_t depth =
            on->missed_probes ? GYRE_NONE : get_index(&on->depth_of_frame, (uintptr_t)frame);
        if (depth >= 0 && has_stayed(&on->stack.items[depth], frame, at_entry && frame == top))
            kept = depth + 1;
        else
            GYRE_PUSH(memory, &self->new_frames, frame);
    }
    while (on->missed_probes && kept < on->stack.count && self->new_frames.count &&
           has_stayed(&on->stack.items[kept], *GYRE_LAST(&self->new_frames), false))
        kept++, self->new_frames.count--;
    while (on->stack.count > kept) pop(self);
    on->exception.is_flying &= is_pending;
}

static void follow_stack(recorder *self, JSContext *ctx, bool at_entry) {
    follow_returns(self, ctx, at_entry);
    self->lane->missed_probes = false;
    self->is_pushing = true;
    for (size_t i = self->new_frames.count; i--;) {
        const gyre_engine_frame *frame = self->new_frames.items[i];
        push(self, ctx, frame, at_entry && frame == gyre_engine_next_frame(ctx, NULL));
    }
    self->is_pushing = false;
}

/* Exceptions. Each is seen as it is thrown, and again where it is caught: by a probe in a `catch`
 * or `finally` block, or by native code. The frames that left in between were unwound. */

static bool can_follow(const recorder *self, JSContext *ctx) {
    return self->lane && !self->cut && !self->is_pushing && self->lane->loop == gyre_js_loop(ctx);
}

/* Script without probes, such as gyre's own, may catch unseen. Returns how many frames are under
 * the innermost such. */
static size_t depth_under_unprobed(const lane *on, JSContext *ctx) {
    size_t depth = on->stack.count;
    for (const gyre_engine_frame *frame = NULL;
         depth && (frame = gyre_engine_next_frame(ctx, frame));) {
        if (!gyre_engine_function_realm(gyre_engine_frame_function(frame))) continue;
        const seen_frame *seen = &on->stack.items[depth - 1];
        if (seen->frame != frame || !seen->entered) break;
        depth--;
    }
    return depth;
}

static void see_throw(gyre_js_tracer *tracer, JSContext *ctx) {
    recorder *self = GYRE_CONTAINER(tracer, recorder, tracer);
    if (!can_follow(self, ctx)) return;
    lane *on = self->lane;
    /* A rejection is thrown just before the function that awaits it is back on the stack. */
    bool is_resuming = on->stack.count && GYRE_LAST(&on->stack)->expected;
    if (!is_resuming) (self->folded ? follow_returns : follow_stack)(self, ctx, false);
    on->exception.is_flying = true;
    on->exception.kind = gyre_js_is_halted(ctx) ? GYRE_TRACE_ABORT : GYRE_TRACE_THROW;
    on->exception.safe_depth = gyre_js_is_halted(ctx) ? 0 : depth_under_unprobed(on, ctx);
}

static void see_catch(gyre_js_tracer *tracer, JSContext *ctx) {
    recorder *self = GYRE_CONTAINER(tracer, recorder, tracer);
    if (!can_follow(self, ctx) || !self->lane->exception.is_flying) return;
    follow_returns(self, ctx, false);
    self->lane->exception.is_flying = false;
}

cause gyre_recorder_look(recorder *self) {
    lane *on = self->lane;
    if (!on) return no_cause;
    JSContext *ctx = self->cut ? NULL : gyre_js_realm_on(on->loop);
    size_t depth = on->stack.count;
    if (!ctx && !depth) return (cause){on->last_site, GYRE_NONE};
    follow_stack(self, ctx, false);
    cause found = {on->last_site, GYRE_NONE};
    const gyre_engine_frame *top = ctx ? gyre_engine_next_frame(ctx, NULL) : NULL;
    gyre_engine_place place;
    if (top && !find_start(top, &place))
        found.via = intern_name(self, ctx, gyre_engine_frame_function(top));
    /* If no built-in was called, the cause is the function that has just paused or returned. */
    bool just_left = on->stack.count < depth && found.via == GYRE_NONE;
    if (on->stack.count && !just_left && !self->folded) found.site = GYRE_LAST(&on->stack)->site;
    return found;
}

void gyre_recorder_expect_awaiter(recorder *self, gyre_work microtask) {
    JSContext *ctx;
    gyre_engine_coroutine *awaiter = gyre_js_job_awaiter(microtask, &ctx);
    gyre_engine_place place;
    if (!awaiter || !find_start(gyre_engine_coroutine_frame(awaiter), &place)) return;
    push(self, ctx, gyre_engine_coroutine_frame(awaiter), false);
    GYRE_LAST(&self->lane->stack)->expected = true;
}

static bool has_room(recorder *self) {
    size_t count = self->trace->steps.count;
    if (!self->folded && count >= self->config.most_steps &&
        count - self->turn_first_step >= STEPS_OF_A_LATE_TURN) {
        gyre_recorder_add_step(self, self->lane, GYRE_TRACE_FOLD, GYRE_NONE, GYRE_NONE);
        self->folded = true;
    }
    return !self->folded && !self->cut;
}

static void hit(gyre_js_tracer *tracer, JSContext *ctx, uint32_t probe, JSValueConst literal) {
    recorder *self = GYRE_CONTAINER(tracer, recorder, tracer);
    if (probe >= self->trace->sites.count || !self->trace->sites.items[probe].probe_kinds) return;
    gyre_trace_site *site = &self->trace->sites.items[probe];
    lane *on = self->lane = gyre_recorder_lane(self, gyre_js_loop(ctx));
    bool is_statement = site->probe_kinds & (GYRE_PROBE_STATEMENT | GYRE_PROBE_CATCH);
    gyre_trace_kind kind =
        site->probe_kinds & GYRE_PROBE_CATCH ? GYRE_TRACE_CATCH : GYRE_TRACE_STATEMENT;
    bool catches = site->probe_kinds & (GYRE_PROBE_CATCH | GYRE_PROBE_FINALLY);
    if (catches && on->exception.is_flying &&
        (kind == GYRE_TRACE_CATCH ||
         gyre_engine_finally_rethrows(gyre_engine_next_frame(ctx, NULL), literal)))
        on->exception.safe_depth = 0;
    if (has_room(self)) {
        follow_stack(self, ctx, site->probe_kinds & GYRE_PROBE_ENTRY);
        seen_frame *top = GYRE_LAST(&on->stack);
        top->entered = true;
        if (is_statement) top->site = (int32_t)probe;
        if (is_statement) gyre_recorder_add_step(self, on, kind, GYRE_NONE, probe);
    } else {
        on->missed_probes = true;
        if (on->exception.is_flying && !self->cut) follow_returns(self, ctx, false);
        if (!catches && ++site->unrecorded_hits == HITS_BEFORE_SILENCE)
            gyre_js_silence_probe(ctx, probe);
    }
    if (is_statement) on->last_site = (int32_t)probe;
}

static uint32_t add_site(gyre_probe_pass *pass, unsigned kinds, TSPoint start, TSPoint end) {
    recorder *self = GYRE_CONTAINER(pass, recorder, pass);
    uint32_t wrapper = self->trace->files.items[self->file].wrapper;
    if (wrapper && !start.row && !start.column) kinds = 0; /* It only makes the wrapper. */
    if (start.row == self->glue_end.row && start.column < self->glue_end.column) kinds = 0;
    if (!start.row) start.column -= GYRE_MIN(start.column, wrapper);
    if (!end.row) end.column -= GYRE_MIN(end.column, wrapper);
    GYRE_PUSH(
        memory, &self->trace->sites,
        (gyre_trace_site){self->file, start.row + 1, start.column, end.row + 1, end.column, kinds});
    map_site(self, GYRE_LAST(&self->trace->sites));
    return (uint32_t)self->trace->sites.count - 1;
}

/* A handler attribute is compiled inside a line of the page's own making. */
static TSPoint end_of_glue(const char *text, const char *written) {
    static const char opening[] = "(function(){", handler[] = "return function on";
    const char *start = text + strspn(text, " \n"), *end = strstr(start, handler);
    TSPoint point = {0};
    if (!end || strncmp(start, opening, strlen(opening)) != 0 || strstr(written, start))
        return point;
    for (end += strcspn(end, "{"); text < end; text++)
        point =
            *text == '\n' ? (TSPoint){point.row + 1, 0} : (TSPoint){point.row, point.column + 1};
    return point;
}

static gyre_probe_pass *instrument(gyre_js_tracer *tracer, const char *file, const char *text,
                                   size_t length) {
    recorder *self = GYRE_CONTAINER(tracer, recorder, tracer);
    self->file = gyre_recorder_file(self, file, text, length);
    gyre_trace_file *known = &self->trace->files.items[self->file];
    const char *written = gyre_trace_string(self->trace, known->text);
    const char *inside = *written ? strstr(text, written) : NULL;
    known->wrapper = inside && !memchr(text, '\n', inside - text) ? (int32_t)(inside - text) : 0;
    if (strncmp(text, GYRE_COMMONJS_PREFIX, strlen(GYRE_COMMONJS_PREFIX)) == 0 && !inside)
        known->wrapper = strlen(GYRE_COMMONJS_PREFIX); /* Its types have been erased. */
    self->glue_end = end_of_glue(text, written);
    self->pass = (gyre_probe_pass){gyre_probe_pass_functions, add_site};
    return &self->pass;
}

static void leave_out(gyre_js_tracer *tracer, const char *file) {
    gyre_text note = {memory};
    if (file)
        gyre_text_format(&note, "%s has syntax that the tracer cannot read, so it runs", file);
    else
        gyre_text_add_string(&note, "Code from eval or Function runs");
    gyre_text_add_string(&note,
                         " untraced: its tasks and output are shown, its statements are not.");
    gyre_recorder_note(GYRE_CONTAINER(tracer, recorder, tracer), note.bytes);
    gyre_text_free(&note);
}

const gyre_js_tracer gyre_recorder_tracer = {instrument, leave_out, hit, see_throw, see_catch};
