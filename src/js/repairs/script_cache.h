/* A search loads a script again whenever an order differs before it, so the bytecode of large
 * classic scripts is kept, outside any world's heap. */
#ifndef GYRE_JS_REPAIRS_SCRIPT_CACHE_H
#define GYRE_JS_REPAIRS_SCRIPT_CACHE_H

#include <quickjs.h>
#include <stdint.h>

/* 0 if the script is not worth keeping. */
uint64_t gyre_script_cache_key(const char *file, const char *text, size_t length);
/* Undefined if it is not there. */
JSValue gyre_script_cache_get(JSContext *ctx, uint64_t key);
void gyre_script_cache_offer(JSContext *ctx, uint64_t key, JSValueConst compiled);

#endif
