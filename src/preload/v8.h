/* A garbage collection in a branch copies most of the heap, and every branch would repeat it. So
 * the process that they come from collects first, when a branch has shown that one is near. */
#ifndef GYRE_PRELOAD_V8_H
#define GYRE_PRELOAD_V8_H

#include "wire/protocol.h"

/* The largest since it was last cleared. */
extern gyre_collection v8_collected;

/* `has_gc` says whether the program has --expose-gc itself. */
void v8_attach(bool has_gc);
void v8_collect(gyre_collection kind);
/* Once the heap is made. With other flags than its own, Node could not use its cache of its code.
 */
void v8_restore_flags(void);
void v8_enter_branch(void);
void v8_compile_eagerly(bool is_on);

#endif
