/* What gyre knows of QuickJS beyond its public header. cmake/quickjs.cmake makes these symbols
 * reachable in the one build that environment.yml pins. */
#ifndef GYRE_JS_ENGINE_H
#define GYRE_JS_ENGINE_H

#include <quickjs.h>
#include <sys/time.h>

/* The kinds of job that reach JS_EnqueueJob, which gyre defines (jobs.c). */
JSJobFunc promise_reaction_job;  /* resolve, reject, handler, is_rejection, value */
JSJobFunc js_dynamic_import_job; /* resolve, reject, referrer, specifier, attributes */
JSJobFunc js_finrec_job;         /* callback, held value */

int perform_promise_then(JSContext *ctx, JSValueConst promise, JSValueConst *handlers,
                         JSValueConst *resolving_functions);

/* The engine's calls to gettimeofday, which feed Date, come here (outside.c). */
int gyre_js_gettimeofday(struct timeval *time, void *zone);

#endif
