/* Reads the engine's blocks for a fingerprint, as far as script could tell them apart. */
#ifndef GYRE_JS_ENGINE_CONTENTS_H
#define GYRE_JS_ENGINE_CONTENTS_H

#include "base/memory/canon.h"

#include <quickjs.h>

typedef struct gyre_contents gyre_contents;

/* As gyre_canon_new. One may exist at a time. */
gyre_contents *gyre_contents_new(gyre_heap *arena, const gyre_snapshots *snapshots);
void gyre_contents_free(gyre_contents *contents); /* Accepts NULL. */
gyre_canon *gyre_contents_canon(const gyre_contents *contents);

/* As gyre_canon_begin. Then name each runtime, always in the same order, and each of its realms. */
bool gyre_contents_begin(gyre_contents *contents);
typedef void gyre_describe_object(JSValueConst object, gyre_canon *canon);
/* `describe` is shown the objects of the host's classes: all in the survey, and then the new ones.
 */
bool gyre_contents_include_runtime(gyre_contents *contents, JSRuntime *runtime,
                                   gyre_describe_object *describe);
void gyre_contents_include_realm(gyre_contents *contents, JSContext *ctx);
size_t gyre_contents_finish(gyre_contents *contents); /* As gyre_canon_finish. */

/* Just before the base is taken: leaves arrays of pending promises out of it until they are read.
 */
void gyre_contents_veil_promises(JSContext *ctx);
/* Whether one has been, since the last call. No state before that can be merged. */
bool gyre_contents_take_veil_was_lifted(void);
void gyre_contents_intern_strings(JSContext *ctx); /* Just before the base is taken, too. */

/* The facets that the engine has looked at since the last call. */
unsigned gyre_contents_take_looks(void);

#endif
