/* What the files of the Node host share. */
#ifndef GYRE_NODE_PARTS_H
#define GYRE_NODE_PARTS_H

#include "js/bindings/binding.h"
#include "node/resolve.h"
#include "web/clone/clone.h"

#include <gyre/node_loop.h>

/* process.c */
const gyre_node_config *gyre_node_config_of(JSContext *ctx);
void gyre_node_install(JSContext *ctx, const gyre_node_config *config);
/* Calls script from a task or a tick, as Node's MakeCallback does. `continuation` is the one that
 * was current when the work was asked for, and stands for the stores of AsyncLocalStorage. */
void gyre_node_call(JSContext *ctx, uint32_t continuation, JSValueConst function, JSValueConst self,
                    int argc, JSValueConst *argv);
/* Calls an export of glue/node/process.js, and leaves what it throws pending. */
JSValue gyre_node_call_hook(JSContext *ctx, const char *name, int argc, JSValueConst *argv);
/* Deals with the pending exception, which has escaped from a task or a tick. */
void gyre_node_unwind(JSContext *ctx);
/* Calls a function that glue/node/process.js exports. An exception is fatal; then it is false. */
bool gyre_node_hook(JSContext *ctx, const char *name, int argc, JSValueConst *argv);
/* Ends this thread at once. */
void gyre_node_halt(JSContext *ctx);
/* Throws an Error, or a TypeError for a bad argument, with Node's `code`. */
JSValue gyre_node_throw(JSContext *ctx, const char *code, const char *format, ...)
    GYRE_PRINTF(3, 4);
bool gyre_node_require_callback(JSContext *ctx, JSValueConst value);

/* builtins.c */

JSValue gyre_node_builtin(JSContext *ctx, const char *name);
JSValue gyre_node_builtin_exports(JSContext *ctx, const char *name); /* An array of names. */
JSValue gyre_node_body_glue(JSContext *ctx);                         /* A gyre_body_glue. */
JSValueConst gyre_node_process_glue(JSContext *ctx);
/* The names that a CommonJS source seems to export: {exports, reexports}. */
JSValue gyre_node_lex_exports(JSContext *ctx, const char *text, size_t length);

/* not_found.c: Node's errors for a module that is not there. `path` is NULL for a whole package. */
void gyre_node_throw_not_required(JSContext *ctx, const char *specifier, const char *referrer);
void gyre_node_throw_not_imported(JSContext *ctx, const char *specifier, const char *referrer,
                                  const char *path);

/* names.c. `names` are as cmake/node_library/facts.mjs lists them, and `owner` ends in a dot. Each
 * that the holder lacks becomes a function that refuses, or else is undefined and sampled. */
void gyre_node_complete(JSContext *ctx, JSValueConst holder, const char *owner, const char *names);

/* Each adds its functions to the native object, or its globals. */
void gyre_node_add_process_natives(JSContext *ctx, JSValueConst native);
void gyre_node_add_value_natives(JSContext *ctx, JSValueConst native);
void gyre_node_add_byte_natives(JSContext *ctx, JSValueConst native);
void gyre_node_add_name_natives(JSContext *ctx, JSValueConst native);
void gyre_node_add_file_natives(JSContext *ctx, JSValueConst native);
void gyre_node_add_module_natives(JSContext *ctx, JSValueConst native);
void gyre_node_add_port_natives(JSContext *ctx, JSValueConst native);
void gyre_node_add_worker_natives(JSContext *ctx, JSValueConst native);
void gyre_node_install_timers(JSContext *ctx);
void gyre_node_install_rejections(JSContext *ctx);
void gyre_node_install_ports(JSContext *ctx);
void gyre_node_install_modules(JSContext *ctx);

JSCFunction gyre_node_process_rejections;   /* At once, not at the end of the checkpoint. */
void gyre_node_close_ports(JSContext *ctx); /* Tells their peers. */
void gyre_node_stop_workers(JSContext *ctx);

/* commonjs.c and es_modules.c. `path` is absolute. The first is false with an exception pending. */
bool gyre_node_run_main(JSContext *ctx, const char *path, const char *text, size_t length,
                        gyre_module_format format);
bool gyre_node_main_is_waiting(JSContext *ctx);                    /* At a top-level await. */
JSValue gyre_node_cached_module(JSContext *ctx, const char *path); /* Or undefined. */
JSValue gyre_node_require_path(JSContext *ctx, const char *path, JSValueConst parent);
JSValue gyre_node_require_module(JSContext *ctx, const char *path);
/* Whether the file is an ES module, by its extension, its package or else its syntax. */
bool gyre_node_is_module(JSContext *ctx, const char *path, const char *text, size_t length);
const char *gyre_node_read_source(JSContext *ctx, const char *path,
                                  size_t *length); /* Or throws. */
/* The name under which stacks and reports know a file: its path from the root, if it is there. */
const char *gyre_node_name_of(JSContext *ctx, const char *path);

#endif
