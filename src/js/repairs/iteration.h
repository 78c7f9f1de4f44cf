/* The standard's operations on async iterators, for C. */
#ifndef GYRE_JS_REPAIRS_ITERATION_H
#define GYRE_JS_REPAIRS_ITERATION_H

#include "js/repairs/repairs.h"

/* Calls `resume` with the outcome in argv[0], `magic` plus 1 if that is a rejection, and `owner`
 * in data[0]. False with an exception pending. */
bool gyre_await(JSContext *ctx, JSValueConst value, JSCFunctionData *resume, int magic,
                JSValueConst owner);

/* A promise rejected with the pending exception. */
JSValue gyre_rejection(JSContext *ctx);

extern const JSAtom gyre_iterator_methods[3]; /* By gyre_resumption. */
/* Redirects all three on a built-in prototype. The magic is the gyre_resumption. */
void gyre_redirect_iterator_methods(JSContext *ctx, JSClassID class_id, JSCFunctionMagic *body);

typedef struct {
    JSValue object, next;
} gyre_async_iterator;

/* Wraps a plain iterator if there is no async one. False with an exception pending. */
bool gyre_async_iterator_open(JSContext *ctx, gyre_async_iterator *iterator, JSValueConst iterable);
/* Reads the awaited result of `next`: 1 with `*value` set, 0 at the end, -1 on an exception. */
int gyre_async_iterator_read(JSContext *ctx, JSValueConst result, JSValue *value);
/* Calls `return`: 1 with what must be awaited in `*result`, 0 if there is no such method, -1 on
 * an exception. */
int gyre_async_iterator_close(JSContext *ctx, const gyre_async_iterator *iterator, JSValue *result);
/* False with a TypeError pending unless `result` is an object. */
bool gyre_require_iterator_result(JSContext *ctx, JSValueConst result);

/* Defines GYRE_LOOP_HELPER in the realm, unless that has been done. */
void gyre_define_loop_helper(JSContext *ctx);

#endif
