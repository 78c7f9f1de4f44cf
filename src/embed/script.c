/* A world with no program of its own, whose turns a C program takes. */
#include "embed/host.h"
#include "host/disk.h"
#include "host/network/network.h"
#include "js/agent.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#define ENTRY "main.js"
#define VIRTUAL_EPOCH_MS 1735689600000 /* The start of 2025, as on the command line. */
#define NO_LIMIT ((uint64_t)1 << 62)

static gyre_allocator *const memory = &gyre_malloc_or_exit;

char *gyre_embed_copy(const char *text) {
    return gyre_copy_text(memory, text, strlen(text));
}

static void output(gyre_script *self, gyre_output kind, const char *text, size_t length) {
    if (self->config.print) {
        self->config.print(self->config.data, kind, text, length);
        return;
    }
    FILE *file = kind == GYRE_OUTPUT_LOG ? stdout : stderr;
    fwrite(text, 1, length, file);
    putc('\n', file);
}

static void print(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {
    output((gyre_script *)sink, stream == GYRE_STDOUT ? GYRE_OUTPUT_LOG : GYRE_OUTPUT_WARNING, text,
           length);
}

static void keep_error(gyre_script *self, const char *text) {
    char *copy = gyre_embed_copy(text);
    gyre_release(memory, self->error);
    self->error = copy;
    self->status = GYRE_SCRIPT_ERROR;
}

static void fail(gyre_sink *sink, const char *summary, const char *report) {
    const char *advice = strstr(report, "\nRaise the limit with --"); /* For the command line. */
    keep_error((gyre_script *)sink, summary);
    output((gyre_script *)sink, GYRE_OUTPUT_UNCAUGHT, report,
           advice ? (size_t)(advice - report) : strlen(report));
}

static void ignore(gyre_sink *sink, const char *text) {}

typedef struct {
    gyre_script *script;
    void (*action)(void *context);
    void *context;
} visit;

static void call_world(void *context) {
    visit *self = context;
    if (!gyre_world_call(self->script->world, self->action, self->context))
        self->script->stopped = GYRE_LIMIT_REACHED;
}

gyre_status gyre_embed_enter(gyre_script *self, void (*action)(void *context), void *context) {
    if (self->stopped) return self->stopped;
    if (self->busy) return GYRE_INVALID;
    /* The caller may be a native function of another host. */
    JSContext *outer = gyre_js_running_realm;
    gyre_js_running_realm = NULL;
    self->busy = true;
    self->status = GYRE_OK;
    if (!gyre_embed_with_memory(&self->blocks, call_world, &(visit){self, action, context})) {
        gyre_world_abandon(self->world);
        self->stopped = GYRE_NO_MEMORY;
    }
    self->busy = false;
    gyre_js_running_realm = outer;
    return self->stopped ? self->stopped : self->status;
}

bool gyre_embed_to_json(JSContext *ctx, JSValueConst value, char **out) {
    *out = NULL;
    JSValue json = JS_JSONStringify(ctx, value, JS_UNDEFINED, JS_UNDEFINED);
    if (!JS_IsString(json)) return !JS_IsException(json);
    const char *text = JS_ToCString(ctx, json);
    if (text) *out = gyre_embed_copy(text);
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, json);
    return *out;
}

typedef struct {
    gyre_script *script;
    const char *text, *name;
    bool wants_result, done;
} evaluation;

/* The caller gets the exception, so the page's error handlers do not. */
static void keep_exception(gyre_script *script, JSContext *ctx) {
    JSValue error = JS_GetException(ctx);
    gyre_text summary = {gyre_js_allocator(ctx)}, report = summary;
    gyre_js_describe_failure(ctx, "Uncaught", error, &summary, &report);
    keep_error(script, gyre_text_string(&report));
    gyre_text_free(&summary);
    gyre_text_free(&report);
    JS_FreeValue(ctx, error);
}

static void run_evaluation(void *data) {
    evaluation *self = data;
    gyre_script *script = self->script;
    JSContext *ctx = gyre_world_realm(script->world);
    gyre_js_enter(ctx);
    JSValue value = JS_Eval(ctx, self->text, strlen(self->text), self->name, JS_EVAL_TYPE_GLOBAL);
    gyre_release(memory, script->result); /* Only now, since the text may be the last result. */
    script->result = NULL;
    if (JS_IsException(value) ||
        (self->wants_result && !gyre_embed_to_json(ctx, value, &script->result)))
        keep_exception(script, ctx);
    JS_FreeValue(ctx, value);
    self->done = true;
    gyre_js_leave(ctx);
}

static void evaluate(void *context) {
    static const gyre_work_type type = {"script", run_evaluation};
    evaluation *self = context;
    gyre_loop *loop = gyre_world_loop(self->script->world);
    gyre_queue_post(self->script->evaluations, gyre_loop_ticket(loop), (gyre_work){&type, self},
                    NULL);
    while (!self->done && gyre_loop_step(loop) == GYRE_STEP_RAN) continue;
}

gyre_status gyre_script_evaluate(gyre_script *script, const char *text, const char *name,
                                 const char **result) {
    if (!text) return GYRE_INVALID;
    evaluation job = {script, text, name ? name : "<script>", result};
    gyre_status status = gyre_embed_enter(script, evaluate, &job);
    if (status == GYRE_OK && result) *result = script->result;
    return status;
}

const char *gyre_script_error(const gyre_script *script) {
    return script->error ? script->error : "";
}

typedef struct {
    gyre_script *script;
    gyre_step (*function)(gyre_driver *driver);
    gyre_step step;
} drive;

static void take_turns(void *context) {
    drive *self = context;
    self->step = self->function(self->script->driver);
    if (self->step == GYRE_STEP_NO_MEMORY) self->script->status = GYRE_NO_MEMORY;
}

gyre_status gyre_script_run(gyre_script *script) {
    return gyre_embed_enter(script, take_turns, &(drive){script, gyre_driver_run});
}

gyre_status gyre_script_try_step(gyre_script *script, gyre_step *step) {
    drive job = {script, gyre_driver_try_step};
    gyre_status status = gyre_embed_enter(script, take_turns, &job);
    if (status == GYRE_OK || status == GYRE_SCRIPT_ERROR) *step = job.step;
    return status;
}

int gyre_script_descriptor(const gyre_script *script) {
    return gyre_driver_descriptor(script->driver);
}

int gyre_script_timeout_ms(gyre_script *script) {
    return script->stopped ? -1 : gyre_driver_timeout_ms(script->driver);
}

/* Lets the empty page load. */
static void start(void *context) {
    gyre_script *self = context;
    gyre_loop *loop = gyre_world_loop(self->world);
    gyre_loop_run(loop);
    gyre_queue_new(loop, GYRE_SOURCE_SCRIPT, &self->evaluations);
    gyre_queue_prefer(self->evaluations);
    self->status = gyre_driver_new(loop, NULL, &self->driver);
}

/* A host may live for months, so only the limits on one task and on memory apply. */
static gyre_limits limits_for(const gyre_script_config *config) {
    gyre_limits limits = gyre_default_limits;
    limits.steps = limits.tasks = limits.microtasks = limits.pending = NO_LIMIT;
    limits.output_mb = NO_LIMIT >> 20;
    if (config->heap_mb) limits.heap_mb = config->heap_mb;
    if (config->task_seconds) limits.turn_seconds = config->task_seconds;
    return limits;
}

static void make_world(void *context) {
    gyre_script *self = context;
    gyre_program *program = &self->program;
    *program = (gyre_program){.host = &gyre_browser_host,
                              .limits = limits_for(&self->config),
                              .epoch_ms = VIRTUAL_EPOCH_MS};
    if (!self->config.virtual_clock) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        program->real_clock = true;
        program->epoch_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
        if (getentropy(&program->random_seed, sizeof program->random_seed)) {
            self->status = GYRE_SYSTEM_ERROR;
            return;
        }
    }
    program->files = gyre_files_new(ENTRY);
    gyre_files_add(program->files, ENTRY, "", 0);
    program->network = gyre_network_new(program->files, &program->limits);
    program->node.disk = gyre_disk_new(program->files);
    self->world = gyre_world_try_new(program, &(gyre_world_hooks){&self->sink}, GYRE_USUAL_HEAP);
}

gyre_status gyre_script_new(const gyre_script_config *config, gyre_script **out) {
    gyre_script *self = gyre_allocate(&gyre_malloc, sizeof *self);
    if (!self) return GYRE_NO_MEMORY;
    *self = (gyre_script){{print, fail, ignore, ignore}, .status = GYRE_NO_MEMORY};
    if (config) self->config = *config;
    gyre_embed_with_memory(&self->blocks, make_world, self);
    gyre_status status = self->world ? gyre_embed_enter(self, start, self) : self->status;
    if (status == GYRE_OK)
        *out = self;
    else
        gyre_script_free(self);
    return status;
}

static void free_world(void *context) {
    gyre_script *self = context;
    gyre_driver_free(self->driver);
    if (self->evaluations && !self->stopped) gyre_queue_free(self->evaluations);
    gyre_world_free(self->world);
    gyre_embed_free_calls(self);
}

void gyre_script_free(gyre_script *self) {
    if (!self) return;
    JSContext *outer = gyre_js_running_realm;
    gyre_embed_with_memory(&self->blocks, free_world, self);
    gyre_js_running_realm = outer;
    gyre_embed_free_memory(&self->blocks);
    free(self);
}
