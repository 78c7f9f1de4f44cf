#include "js/modules/modules.h"

#include "js/agent.h"
#include "js/bindings/binding.h"
#include "js/engine/engine.h"
#include "js/modules/provided.h"
#include "loop/habits.h"

#include <gyre/node_loop.h>

#define USUAL_TIME_TO_LINK(loop) (gyre_loop_is_model_1(loop) ? 0 : (gyre_time)300)

/* The import() calls that are waiting for one module. */
typedef struct {
    JSContext *ctx;
    uint64_t key;
    GYRE_VECTOR(gyre_work) jobs;
} module_fetch;

typedef struct {
    gyre_module_loader *loader;
    gyre_map delayed; /* Those that wait for an import whose loader is taking its microtasks. */
    gyre_map loaded, fetching; /* By the hash of a name. */
    int waiting;
    gyre_text referrer, specifier; /* Of the import that was last resolved. */
} module_map;

static void drop_fetch(void *data);

static void free_module_map(JSContext *ctx, void *state) {
    module_map *modules = state;
    gyre_map_free(gyre_js_allocator(ctx), &modules->loaded);
    gyre_map_free(gyre_js_allocator(ctx), &modules->fetching);
    for (size_t i = 0; i < modules->delayed.capacity; i++)
        if (modules->delayed.slots[i].value) drop_fetch(modules->delayed.slots[i].value);
    gyre_map_free(gyre_js_allocator(ctx), &modules->delayed);
    gyre_text_free(&modules->referrer);
    gyre_text_free(&modules->specifier);
}

static void init_module_map(JSContext *ctx, void *state) {
    module_map *modules = state;
    modules->referrer = modules->specifier = (gyre_text){gyre_js_allocator(ctx)};
}

static module_map *modules_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(module_map), init_module_map, free_module_map};
    return gyre_js_state(ctx, &type);
}

static uint64_t key_of(const char *name) {
    return gyre_hash(0, name, strlen(name));
}

/* No script is on the stack when an import fails, so the place must be looked up. */
static void blame_import(JSContext *ctx) {
    const module_map *modules = modules_of(ctx);
    JSValue error = JS_GetException(ctx);
    gyre_js_locate_error(ctx, error, gyre_text_string(&modules->referrer),
                         gyre_text_string(&modules->specifier));
    JS_Throw(ctx, error);
}

static char *resolve(JSContext *ctx, const char *referrer, const char *specifier, void *opaque) {
    module_map *modules = modules_of(ctx);
    gyre_module_loader *loader = modules->loader;
    gyre_text_truncate(&modules->referrer, 0);
    gyre_text_truncate(&modules->specifier, 0);
    gyre_text_add_string(&modules->referrer, referrer);
    gyre_text_add_string(&modules->specifier, specifier);
    gyre_text name = {gyre_js_allocator(ctx)};
    JSValue provided = gyre_js_provided_exports(ctx, specifier);
    if (JS_IsObject(provided)) gyre_text_format(&name, GYRE_PROVIDED_PREFIX "%s", specifier);
    JS_FreeValue(ctx, provided);
    bool found = name.length || loader->resolve(loader, ctx, referrer, specifier, &name);
    if (!found) blame_import(ctx);
    char *copy = found ? js_strdup(ctx, gyre_text_string(&name)) : NULL;
    gyre_text_free(&name);
    return copy;
}

static JSValue url_of(JSContext *ctx, const char *name) {
    gyre_module_loader *loader = modules_of(ctx)->loader;
    gyre_text url = {gyre_js_allocator(ctx)};
    loader->url_of(loader, ctx, name, &url);
    JSValue string = JS_NewStringLen(ctx, url.bytes, url.length);
    gyre_text_free(&url);
    return string;
}

static char *resolve_values(JSContext *ctx, JSValueConst referrer, JSValueConst specifier) {
    const char *from = JS_ToCString(ctx, referrer),
               *wanted = gyre_js_to_c_string(ctx, NULL, specifier);
    char *name = from && wanted ? resolve(ctx, from, wanted, NULL) : NULL;
    JS_FreeCString(ctx, from);
    JS_FreeCString(ctx, wanted);
    return name;
}

static JSValue meta_resolve(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                            int magic, JSValue *referrer) {
    char *name = resolve_values(ctx, *referrer, argv[0]);
    JSValue url = name ? url_of(ctx, name) : JS_EXCEPTION;
    js_free(ctx, name);
    return url;
}

/* Loads the modules that it imports, too. */
static JSValue compile(JSContext *ctx, const char *text, size_t length, const char *name) {
    JSValue module =
        JS_Eval(ctx, text, length, name, JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY);
    if (JS_IsException(module)) return module;
    JSValue meta = JS_GetImportMeta(ctx, JS_VALUE_GET_PTR(module)),
            referrer = JS_NewString(ctx, name);
    JS_DefinePropertyValueStr(ctx, meta, "url", url_of(ctx, name), JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, meta, "resolve",
                              JS_NewCFunctionData(ctx, meta_resolve, 1, 0, 1, &referrer),
                              JS_PROP_C_W_E);
    JS_FreeValue(ctx, referrer);
    gyre_module_loader *loader = modules_of(ctx)->loader;
    if (loader->add_meta) loader->add_meta(loader, ctx, name, meta);
    JS_FreeValue(ctx, meta);
    gyre_map_set(gyre_js_allocator(ctx), &modules_of(ctx)->loaded, key_of(name), ctx);
    return module;
}

static int export_json(JSContext *ctx, JSModuleDef *module) {
    return JS_SetModuleExport(ctx, module, "default", JS_GetModulePrivateValue(ctx, module));
}

static JSModuleDef *json_module(JSContext *ctx, const char *text, size_t length, const char *name) {
    JSValue value = JS_ParseJSON(ctx, text, length, name);
    if (JS_IsException(value)) return NULL;
    JSModuleDef *module = JS_NewCModule(ctx, name, export_json);
    JS_AddModuleExport(ctx, module, "default");
    JS_SetModulePrivateValue(ctx, module, value);
    return module;
}

/* 1 for JSON, 0 for JavaScript, or -1 with an exception pending. */
static void throw_mismatch(JSContext *ctx, const char *code, const char *name, const char *kind) {
    gyre_js_throw_type_error(ctx, "%s is %s", name, kind);
    JSValue error = JS_GetException(ctx);
    if (gyre_js_manners_of(ctx)->has_error_codes)
        JS_DefinePropertyValueStr(ctx, error, "code", JS_NewString(ctx, code), JS_PROP_C_W_E);
    JS_Throw(ctx, error);
}

static int wants_json(JSContext *ctx, const char *name, JSValueConst attributes) {
    JSValue value = gyre_js_member(ctx, attributes, "type");
    const char *type = JS_IsUndefined(value) ? NULL : JS_ToCString(ctx, value);
    size_t length = strcspn(name, "?#");
    int json = length >= 5 && strncasecmp(name + length - 5, ".json", 5) == 0, result = -1;
    if (type && strcmp(type, "json") != 0)
        gyre_js_refuse(ctx, "A module type other than \"json\"", "import JavaScript or JSON");
    else if (json && !type && !gyre_js_provides_modules(ctx)) /* Jest and Vitest need none. */
        throw_mismatch(ctx, "ERR_IMPORT_ATTRIBUTE_MISSING", name,
                       "JSON: import it with { type: \"json\" }");
    else if (!json && type)
        throw_mismatch(ctx, "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", name, "not JSON");
    else
        result = json;
    JS_FreeCString(ctx, type);
    JS_FreeValue(ctx, value);
    return result;
}

static JSModuleDef *load(JSContext *ctx, const char *name, void *opaque, JSValueConst attributes) {
    gyre_module_loader *loader = modules_of(ctx)->loader;
    size_t length;
    int json = wants_json(ctx, name, attributes);
    JSModuleDef *made = json ? NULL : gyre_js_provided_module(ctx, name);
    if (made) return made;
    if (!json && loader->synthesize && loader->synthesize(loader, ctx, name, &made)) return made;
    const char *text = json < 0 ? NULL : loader->load(loader, ctx, name, &length);
    if (!text) {
        blame_import(ctx);
        return NULL;
    }
    if (json) return json_module(ctx, text, length, name);
    JSValue module = compile(ctx, text, length, name);
    if (JS_IsException(module)) return NULL;
    JS_FreeValue(ctx, module); /* The realm keeps it. */
    return JS_VALUE_GET_PTR(module);
}

void gyre_js_set_module_loader(JSContext *ctx, gyre_module_loader *loader) {
    modules_of(ctx)->loader = loader;
    JS_SetModuleLoaderFunc2(JS_GetRuntime(ctx), resolve, load, NULL, NULL);
}

static JSValue evaluation_settled(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                                  int rejected) {
    modules_of(ctx)->waiting--;
    if (rejected) gyre_js_report(ctx, argv[0]);
    return JS_UNDEFINED;
}

/* HTML, #run-a-module-script */
static void evaluate(JSContext *ctx, JSValue module) {
    gyre_js_enter(ctx);
    JSValue promise = JS_IsException(module) ? module : JS_EvalFunction(ctx, module);
    if (JS_IsException(promise)) {
        gyre_js_report_pending(ctx);
    } else {
        modules_of(ctx)->waiting++;
        JSValue handlers[2];
        for (int i = 0; i < 2; i++)
            handlers[i] =
                JS_NewCFunctionMagic(ctx, evaluation_settled, "", 1, JS_CFUNC_generic_magic, i);
        gyre_js_react(ctx, promise, handlers[0], handlers[1]);
    }
    JS_FreeValue(ctx, promise);
    gyre_js_leave(ctx);
}

void gyre_js_run_module(JSContext *ctx, const char *text, size_t length, const char *name) {
    evaluate(ctx, compile(ctx, text, length, name));
}

bool gyre_js_try_module(JSContext *ctx, const char *text, size_t length, const char *name) {
    JSValue module = compile(ctx, text, length, name);
    if (!JS_IsException(module)) evaluate(ctx, module);
    return !JS_IsException(module);
}

JSValue gyre_js_start_module(JSContext *ctx, const char *text, size_t length, const char *name,
                             JSValue *exports) {
    JSValue module = compile(ctx, text, length, name);
    if (JS_IsException(module)) return module;
    JSModuleDef *definition = JS_VALUE_GET_PTR(module);
    JSValue promise = JS_EvalFunction(ctx, module);
    if (!JS_IsException(promise)) *exports = JS_GetModuleNamespace(ctx, definition);
    return promise;
}

gyre_module_loader *gyre_js_module_loader(JSContext *ctx) {
    return modules_of(ctx)->loader;
}

bool gyre_js_module_is_waiting(JSContext *ctx) {
    return modules_of(ctx)->waiting;
}

/* Whether parsing as a module got as far as the place where parsing as a script failed. */
static bool module_got_further(JSContext *ctx, JSValueConst script_error,
                               JSValueConst module_error) {
    gyre_js_site script = gyre_js_error_site(ctx, script_error);
    gyre_js_site module = gyre_js_error_site(ctx, module_error);
    return strcmp(script.file, module.file) != 0 || module.line > script.line ||
           (module.line == script.line && module.column >= script.column);
}

void gyre_js_run_script_or_module(JSContext *ctx, const char *text, size_t length,
                                  const char *name) {
    JSValue script = JS_Eval(ctx, text, length, name, JS_EVAL_FLAG_COMPILE_ONLY);
    if (!JS_IsException(script)) {
        gyre_js_run_compiled(ctx, script);
        return;
    }
    JSValue error = JS_GetException(ctx), module = compile(ctx, text, length, name);
    if (JS_IsException(module)) {
        JSValue other = JS_GetException(ctx);
        JS_Throw(ctx, JS_DupValue(ctx, module_got_further(ctx, error, other) ? other : error));
        JS_FreeValue(ctx, other);
    }
    JS_FreeValue(ctx, error);
    evaluate(ctx, module);
}

/* HTML, #fetch-a-single-module-script: the first to ask goes on in the task that completes the
 * fetch, and each of the others in a task of its own, for which it has waited in parallel. */
static void finish_fetch(void *data) {
    module_fetch *fetch = data;
    gyre_map_remove(&modules_of(fetch->ctx)->fetching, fetch->key);
    gyre_loop *loop = gyre_js_loop(fetch->ctx);
    bool is_model_1 = gyre_loop_is_model_1(loop);
    if (fetch->jobs.count > 1 && !is_model_1 &&
        gyre_loop_departs(loop, GYRE_DEPARTURE_IMPORTS_TOGETHER)) {
        gyre_js_enter(fetch->ctx);
        GYRE_EACH (gyre_work, job, &fetch->jobs) job->type->run(job->data);
        gyre_js_leave(fetch->ctx);
        return;
    }
    size_t at_once = fetch->jobs.count == 1 || is_model_1 ||
                     !gyre_loop_departs(loop, GYRE_DEPARTURE_IMPORTS_UNORDERED);
    for (size_t i = at_once; i < fetch->jobs.count; i++) {
        if (is_model_1)
            gyre_loop_post(loop, GYRE_SOURCE_NETWORKING, fetch->jobs.items[i], NULL);
        else
            gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, 0, fetch->jobs.items[i], NULL);
    }
    fetch->jobs.count = at_once;
    if (at_once) fetch->jobs.items[0].type->run(fetch->jobs.items[0].data);
}

static void drop_fetch(void *data) {
    module_fetch *fetch = data;
    gyre_allocator *allocator = gyre_js_allocator(fetch->ctx);
    GYRE_EACH (gyre_work, job, &fetch->jobs) job->type->drop(job->data);
    GYRE_VECTOR_FREE(allocator, &fetch->jobs);
    gyre_release(allocator, fetch);
}

typedef struct {
    JSContext *ctx;
    gyre_work job;
    uint64_t key;
    gyre_import_delay left;
} delayed_import;

static void delay_import(JSContext *ctx, gyre_work job, uint64_t key, gyre_import_delay delay);

static void pass_on(void *data) {
    delayed_import *self = data;
    gyre_loop *loop = gyre_js_loop(self->ctx);
    gyre_map *delayed = &modules_of(self->ctx)->delayed;
    module_fetch *followers = --self->left.microtasks ? NULL : gyre_map_get(delayed, self->key);
    if (!self->left.microtasks && self->left.may_be_more && gyre_loop_has_microtasks(loop))
        gyre_js_sample(self->ctx, "the number of microtasks that an import() takes");
    if (followers && self->left.follows)
        GYRE_PUSH(gyre_js_allocator(self->ctx), &followers->jobs, self->job);
    else
        delay_import(self->ctx, self->job, self->key, self->left);
    if (followers && !self->left.follows) {
        GYRE_EACH (gyre_work, job, &followers->jobs) gyre_loop_queue_microtask(loop, *job);
        followers->jobs.count = 0;
        drop_fetch(gyre_map_remove(delayed, self->key));
    }
    self->job.type = NULL;
}

static void drop_delayed(void *data) {
    delayed_import *self = data;
    if (self->job.type) self->job.type->drop(self->job.data);
    js_free(self->ctx, self);
}

static void delay_import(JSContext *ctx, gyre_work job, uint64_t key, gyre_import_delay delay) {
    static const gyre_work_type type = {"module loader's step", pass_on, drop_delayed};
    if (delay.microtasks) {
        delayed_import *delayed = js_malloc(ctx, sizeof *delayed);
        *delayed = (delayed_import){ctx, job, key, delay};
        job = (gyre_work){&type, delayed};
    }
    gyre_loop_queue_microtask(gyre_js_loop(ctx), job);
}

void gyre_js_queue_import(JSContext *ctx, JSValueConst referrer, JSValueConst specifier,
                          gyre_work job) {
    static const gyre_work_type fetch_type = {"module imported", finish_fetch, drop_fetch};
    module_map *modules = modules_of(ctx);
    char *name = resolve_values(ctx, referrer, specifier);
    bool resolved = name;
    uint64_t key = resolved ? key_of(name) : 0;
    if (!resolved) JS_FreeValue(ctx, JS_GetException(ctx)); /* The job will meet it again. */
    gyre_module_loader *loader = modules->loader;
    gyre_import_delay delay =
        loader->import_delay ? loader->import_delay(loader, ctx, name) : (gyre_import_delay){0};
    js_free(ctx, name);

    gyre_allocator *allocator = gyre_js_allocator(ctx);
    module_fetch *fetch = gyre_map_get(&modules->fetching, key);
    if (delay.microtasks) {
        gyre_loop_use(gyre_js_loop(ctx), GYRE_FEATURE_IMPORT);
        if (!delay.follows && !gyre_map_get(&modules->delayed, key)) {
            module_fetch *followers = gyre_allocate(allocator, sizeof *followers);
            followers->ctx = ctx;
            gyre_map_set(allocator, &modules->delayed, key, followers);
        }
        delay_import(ctx, job, key, delay);
        return;
    }
    if (!resolved) { /* The promise is rejected before script gets it. */
        job.type->run(job.data);
        job.type->drop(job.data);
        return;
    }
    if (!fetch && gyre_map_get(&modules->loaded, key)) {
        if (gyre_loop_departs(gyre_js_loop(ctx), GYRE_DEPARTURE_IMPORT_TAKES_TASK))
            gyre_loop_post(gyre_js_loop(ctx), GYRE_SOURCE_NETWORKING, job, NULL);
        else
            gyre_loop_queue_microtask(gyre_js_loop(ctx), job);
        return;
    }
    if (!fetch) {
        fetch = gyre_allocate(allocator, sizeof *fetch);
        *fetch = (module_fetch){ctx, key};
        gyre_map_set(allocator, &modules->fetching, key, fetch);
        gyre_task *task;
        gyre_loop_start_io(gyre_js_loop(ctx), GYRE_SOURCE_NETWORKING,
                           gyre_local_latency(gyre_js_loop(ctx)) +
                               USUAL_TIME_TO_LINK(gyre_js_loop(ctx)),
                           (gyre_work){&fetch_type, fetch}, &task);
        gyre_task_make_roundabout(task);
    }
    GYRE_PUSH(allocator, &fetch->jobs, job);
}

void gyre_js_add_escaped_path(gyre_text *url, const char *path) {
    for (; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        bool plain = byte > ' ' && byte < 0x7f && !strchr("\"#%<>?\\^`{}", byte);
        gyre_text_format(url, plain ? "%c" : "%%%02X", byte);
    }
}

void gyre_js_add_name_of_file(gyre_text *name, const char *path) {
    for (; *path; path++) gyre_text_format(name, strchr("?#", *path) ? "%%%02X" : "%c", *path);
}

void gyre_js_add_file_of_name(gyre_text *path, const char *name) {
    gyre_text_add_string(path, "");
    while (!strchr("?#", *name)) {
        const char *sign = !strncmp(name, "%3F", 3) ? "?" : !strncmp(name, "%23", 3) ? "#" : NULL;
        gyre_text_add(path, sign ? sign : name, 1);
        name += sign ? 3 : 1;
    }
}

/* The engine runs even a module without `await` as an async function, and reads its exception out
 * of the promise. That promise must not count as an unhandled rejection as well. */
JSValue gyre_js_result_of_module(JSContext *ctx, JSValue promise) {
    gyre_js_react(ctx, promise, JS_UNDEFINED, JS_UNDEFINED);
    return JS_PromiseResult(ctx, promise);
}
