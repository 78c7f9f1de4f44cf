/* ES modules. The host says where they are; this says when they load and run. */
#ifndef GYRE_JS_MODULES_MODULES_H
#define GYRE_JS_MODULES_MODULES_H

#include "js/js.h"

/* The microtasks that a loader takes, beyond those of the standard's import(). */
typedef struct {
    int microtasks; /* At least 1. */
    bool may_be_more;
    bool follows; /* It cannot end before the import that is loading the same module. */
} gyre_import_delay;

/* Names identify modules and appear in stacks. The first two return false or NULL with an
 * exception pending. */
typedef struct gyre_module_loader gyre_module_loader;
struct gyre_module_loader {
    bool (*resolve)(gyre_module_loader *self, JSContext *ctx, const char *referrer,
                    const char *specifier, gyre_text *name);
    /* The text ends in a NUL, and outlives the realm. */
    const char *(*load)(gyre_module_loader *self, JSContext *ctx, const char *name, size_t *length);
    void (*url_of)(gyre_module_loader *self, JSContext *ctx, const char *name, gyre_text *url);

    /* The rest is optional. */
    void (*add_meta)(gyre_module_loader *self, JSContext *ctx, const char *name, JSValueConst meta);
    /* True if the name is of something other than an ES module. `*module` is NULL on failure. */
    bool (*synthesize)(gyre_module_loader *self, JSContext *ctx, const char *name,
                       JSModuleDef **module);
    /* If set, import() fetches nothing. `name` is NULL if the specifier did not resolve. */
    gyre_import_delay (*import_delay)(gyre_module_loader *self, JSContext *ctx, const char *name);
};

void gyre_js_set_module_loader(JSContext *ctx, gyre_module_loader *loader);
gyre_module_loader *gyre_js_module_loader(JSContext *ctx);

/* Adds a path as a URL has it. */
void gyre_js_add_escaped_path(gyre_text *url, const char *path);
/* A name may end in a query or a fragment, so it has any "?" or "#" of its file's path escaped. */
void gyre_js_add_name_of_file(gyre_text *name, const char *path);
void gyre_js_add_file_of_name(gyre_text *path, const char *name);

/* These report what the program throws. `text` ends in a NUL. */
void gyre_js_run_module(JSContext *ctx, const char *text, size_t length, const char *name);
/* The same, but false with an exception pending if it or an import does not load or parse. */
bool gyre_js_try_module(JSContext *ctx, const char *text, size_t length, const char *name);
/* Returns the promise of its evaluation, and reports nothing. Unless that is JS_EXCEPTION,
 * `*exports` is its namespace. */
JSValue gyre_js_start_module(JSContext *ctx, const char *text, size_t length, const char *name,
                             JSValue *exports);
/* Runs it as a module only if it has syntax that a classic script may not. */
void gyre_js_run_script_or_module(JSContext *ctx, const char *text, size_t length,
                                  const char *name);
/* Whether a module that was run is still waiting at a top-level await. */
bool gyre_js_module_is_waiting(JSContext *ctx);

#endif
