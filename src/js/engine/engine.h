/* What gyre knows of QuickJS beyond its public header. cmake/quickjs.cmake makes these symbols
 * reachable in the one build that environment.yml pins. */
#ifndef GYRE_JS_ENGINE_ENGINE_H
#define GYRE_JS_ENGINE_ENGINE_H

#include <engine_facts.h>
#include <quickjs.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/time.h>

/* The kinds of job that reach JS_EnqueueJob, which gyre defines (jobs.c). */
JSJobFunc promise_reaction_job;  /* resolve, reject, handler, is_rejection, value */
JSJobFunc js_dynamic_import_job; /* resolve, reject, referrer, specifier, attributes */
JSJobFunc js_finrec_job;         /* callback, held value */

int perform_promise_then(JSContext *ctx, JSValueConst promise, JSValueConst *handlers,
                         JSValueConst *resolving_functions);

/* The engine's calls to gettimeofday, which feed Date, come here (outside.c). */
int gyre_js_gettimeofday(struct timeval *time, void *zone);

/* One call each in the engine is diverted to these. */
JSValue gyre_js_throw_from_script(JSContext *ctx, JSValue value);      /* errors/thrown.c */
JSValue gyre_js_result_of_module(JSContext *ctx, JSValue promise);     /* modules/modules.c */
JSValue gyre_js_new_async_promise(JSContext *ctx, JSValue *resolvers); /* repairs/await.c */

/* gyre also defines JS_DefinePropertyValue, JS_GetException and JS_ThrowInternalError
 * (errors/construction.c) and JS_Throw (errors/thrown.c) in the engine's place. */

enum {
    GYRE_ATOM_RETURN = ENGINE_JS_ATOM_return,
    GYRE_ATOM_THROW = ENGINE_JS_ATOM_throw,
    GYRE_ATOM_LENGTH = ENGINE_JS_ATOM_length,
    GYRE_ATOM_FILE_NAME = ENGINE_JS_ATOM_fileName,
    GYRE_ATOM_LINE_NUMBER = ENGINE_JS_ATOM_lineNumber,
    GYRE_ATOM_COLUMN_NUMBER = ENGINE_JS_ATOM_columnNumber,
    GYRE_ATOM_MESSAGE = ENGINE_JS_ATOM_message,
    GYRE_ATOM_ERRORS = ENGINE_JS_ATOM_errors,
    GYRE_ATOM_STACK = ENGINE_JS_ATOM_stack,
    GYRE_ATOM_NAME = ENGINE_JS_ATOM_name,
    GYRE_ATOM_CONSTRUCTOR = ENGINE_JS_ATOM_constructor,
    GYRE_ATOM_VALUE = ENGINE_JS_ATOM_value,
    GYRE_ATOM_DONE = ENGINE_JS_ATOM_done,
    GYRE_ATOM_NEXT = ENGINE_JS_ATOM_next,
    GYRE_ATOM_ITERATOR = ENGINE_JS_ATOM_Symbol_iterator,
    GYRE_ATOM_ASYNC_ITERATOR = ENGINE_JS_ATOM_Symbol_asyncIterator,
};
enum {
    GYRE_RANGE_ERROR = ENGINE_JS_RANGE_ERROR,
    GYRE_SYNTAX_ERROR = ENGINE_JS_SYNTAX_ERROR,
    GYRE_TYPE_ERROR = ENGINE_JS_TYPE_ERROR
};

/* Private functions */

typedef JSValue gyre_engine_compiler(JSContext *ctx, JSValueConst self, const char *text,
                                     size_t length, const char *file, int flags, int scope);
gyre_engine_compiler __JS_EvalInternal;
JSCFunction js_function_toString, js_error_toString;
JSCFunction js_weakref_constructor, js_weakref_deref, js_finrec_constructor, js_finrec_register;
JSCFunctionMagic js_promise_resolve, js_error_constructor;
JSValue js_create_iterator_result(JSContext *ctx, JSValue value, int done);
JSValue JS_GetIterator(JSContext *ctx, JSValueConst iterable, int is_async);
int JS_IteratorClose(JSContext *ctx, JSValueConst iterator, int has_exception);
JSCFunctionData js_async_from_sync_iterator_unwrap;     /* data: done */
JSCFunctionData js_async_from_sync_iterator_close_wrap; /* data: the iterator */
JSValue JS_ThrowError(JSContext *ctx, int kind, const char *format, va_list arguments);
/* A string in a data property of the object or its prototype, or NULL. Runs no script. */
const char *get_prop_string(JSContext *ctx, JSValueConst object, JSAtom name);
typedef int gyre_engine_comparison(const void *a, const void *b, void *context);
gyre_engine_comparison js_array_cmp_generic, js_TA_cmp_generic;
JSClassFinalizer js_promise_resolve_function_finalizer;
JSClassGCMark js_promise_resolve_function_mark;

/* Private structures, read by structures.c */

/* JS_Eval, eval and the Function constructors then all compile through `compiler`. */
void gyre_engine_set_compiler(JSContext *ctx, gyre_engine_compiler *compiler);
/* Gives a built-in function another body, of the same C type as its own. */
void gyre_engine_redirect(JSValueConst function, JSCFunctionType body);
JSValueConst gyre_engine_promise_constructor(JSContext *ctx);
JSValueConst gyre_engine_error_prototype(JSContext *ctx, int kind);
JSValueConst gyre_engine_pending_exception(JSContext *ctx);
JSValue gyre_engine_take_exception(JSContext *ctx);
void gyre_engine_set_exception(JSContext *ctx, JSValue exception);
/* Measures the stack from the same place as `other`, once its size is next set. */
void gyre_engine_share_stack(JSContext *ctx, const JSRuntime *other);
/* Makes the engine call the interrupt handler after this many loop iterations and calls. */
void gyre_engine_poll_after(JSContext *ctx, int steps);
/* js_array_cmp_generic, but it asks script about identical items too. */
gyre_engine_comparison gyre_engine_compare_items;

/* A place in compiled text. The atom is borrowed. */
typedef struct {
    JSAtom file;
    int line, column;
    const char *function_text; /* As compiled. NULL at the top level, or if unknown. */
    size_t function_length;
} gyre_engine_place;

typedef struct gyre_engine_frame gyre_engine_frame;
/* The innermost frame if `inner` is NULL, else its caller. NULL past the end. */
gyre_engine_frame *gyre_engine_next_frame(JSContext *ctx, const gyre_engine_frame *inner);
JSValueConst gyre_engine_frame_function(const gyre_engine_frame *frame);
const JSValue *gyre_engine_frame_arguments(const gyre_engine_frame *frame, int *count);
/* False for C functions and stripped code. */
bool gyre_engine_frame_place(const gyre_engine_frame *frame, gyre_engine_place *place);
/* The first place that the frame has not reached yet. False if it has no more. */
bool gyre_engine_frame_next_place(const gyre_engine_frame *frame, gyre_engine_place *place);
/* Spares the engine the work of writing its own backtrace, which gyre would discard. */
void gyre_engine_cut_backtrace(JSContext *ctx);

typedef enum {
    GYRE_FRAME_OTHER,
    GYRE_FRAME_MAKING_ERROR, /* It is one of the Error constructors. */
    GYRE_FRAME_CALLING,
    GYRE_FRAME_SETTING_VARIABLE,
} gyre_frame_activity;
gyre_frame_activity gyre_engine_frame_activity(const gyre_engine_frame *frame);

/* The compiled text of a function and where it starts; NULL if it has none. */
const char *gyre_engine_function_text(JSValueConst function, size_t *length,
                                      gyre_engine_place *place);
JSContext *gyre_engine_function_realm(JSValueConst function); /* NULL unless it is script's. */
bool gyre_engine_is_derived_constructor(JSValueConst function);
size_t gyre_engine_collection_threshold(const JSRuntime *runtime); /* See JS_SetGCThreshold. */
/* How many references there are to an atom that is not built in. */
int gyre_engine_atom_uses(JSContext *ctx, JSAtom atom);

/* What an object of GYRE_CLASS_ASYNC_FROM_SYNC wraps. Script never sees such an object. */
typedef struct {
    JSValue object, next;
} gyre_engine_sync_iterator;

/* An async generator. The engine creates, marks and frees it; repairs/async_generator.c runs it. */

typedef enum { GYRE_RESUME_NEXT, GYRE_RESUME_RETURN, GYRE_RESUME_THROW } gyre_resumption;

typedef struct gyre_engine_link {
    struct gyre_engine_link *previous, *next; /* Circular. */
} gyre_engine_link;

typedef struct {
    gyre_engine_link link;
    gyre_resumption kind;
    JSValue value, promise, resolvers[2];
} gyre_engine_request;

typedef struct gyre_engine_coroutine gyre_engine_coroutine;

typedef struct {
    void *object;
    int state; /* Starts at 0. */
    gyre_engine_coroutine *body;
    gyre_engine_link requests;
} gyre_engine_generator;

typedef enum {
    GYRE_PAUSE_START,
    GYRE_PAUSE_YIELD,
    GYRE_PAUSE_DELEGATE, /* The yield within a `yield*`. */
    GYRE_PAUSE_AWAIT,
    GYRE_PAUSE_AWAIT_DELEGATE_RETURN, /* Of the value with which a `yield*` returns. */
    GYRE_PAUSE_AWAIT_SYNC_CLOSE,      /* Of what a plain iterator's `return` gave. */
    GYRE_PAUSE_RETURNED,
    GYRE_PAUSE_THREW,
} gyre_pause;

/* Gives `*value` to a body that is paused at `from`, and runs it to its next pause, whose value
 * then takes the place of `*value`. */
gyre_pause gyre_engine_resume(JSContext *ctx, gyre_engine_coroutine *body, gyre_pause from,
                              gyre_resumption kind, JSValue *value);
JSValue async_func_resume(JSContext *ctx, gyre_engine_coroutine *body);

/* `resolvers` lie in an async function's coroutine. The one that rejects becomes of this class. */
void gyre_engine_divert_rejection(JSValue resolvers[2], JSClassID class_id);
/* Throws `error` into that function if it has not finished, and otherwise rejects its promise. */
JSValue gyre_engine_fail_async_function(JSContext *ctx, JSValueConst rejecter, JSValueConst error);
void js_async_function_resume(JSContext *ctx, gyre_engine_coroutine *body);

/* For tracing */

/* The coroutine that a frame belongs to, or NULL. */
gyre_engine_coroutine *gyre_engine_frame_coroutine(const gyre_engine_frame *frame);
const gyre_engine_frame *gyre_engine_coroutine_frame(const gyre_engine_coroutine *coroutine);
/* The async function that a promise's handler resumes, or NULL if it is another handler. */
gyre_engine_coroutine *gyre_engine_awaiter(JSValueConst handler);

typedef enum {
    GYRE_COROUTINE_RUNNING,
    GYRE_COROUTINE_RESUMED, /* Running, but it has been resumed since it was last looked at. */
    GYRE_COROUTINE_AWAITING,
    GYRE_COROUTINE_YIELDED,
    GYRE_COROUTINE_FINISHED,
} gyre_coroutine_state;

/* A coroutine that is held can be looked at even after it has finished. */
void gyre_engine_hold(gyre_engine_coroutine *coroutine);
gyre_coroutine_state gyre_engine_look(gyre_engine_coroutine *coroutine);
void gyre_engine_let_go(JSRuntime *engine, gyre_engine_coroutine *coroutine);
/* For an object that a frame is making as the first thing in a `finally` block: whether the block
 * was entered by an exception. */
bool gyre_engine_finally_rethrows(const gyre_engine_frame *frame, JSValueConst literal);
/* Overwrites the unused literal `{key: number}` in a frame's code with cheap instructions. */
void gyre_engine_erase_literal(const gyre_engine_frame *frame, JSAtom key, int32_t number);

/* JS_GetContextOpaque, without the call. */
static inline void *gyre_engine_opaque_of(JSContext *ctx) {
    return *(void **)((char *)ctx + ENGINE_AT_JSContext__user_opaque);
}

#endif
