#include "js/repairs/script_cache.h"

#include "base/base.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_SCRIPT = 16 << 10, LARGEST_SCRIPT = 16 << 20, MOST_SCRIPTS = 16 };

typedef struct {
    uint64_t key;
    uint8_t *bytecode; /* Made the second time, so that a single run pays nothing. */
    size_t size;
} entry;

/* Shared by threads, so that one that ends leaves nothing behind. Bytecode, once there, stays. */
static entry entries[MOST_SCRIPTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Returns the entry for `offered`'s key, as it was. If it `may_store`, `offered` takes the place of
 * one that has no bytecode. */
static entry exchange(entry offered, bool may_store) {
    entry known = {0};
    pthread_mutex_lock(&lock);
    entry *each = entries;
    while (each < entries + MOST_SCRIPTS && each->key && each->key != offered.key) each++;
    if (each < entries + MOST_SCRIPTS) {
        known = *each;
        if (may_store && !known.bytecode) *each = offered;
    }
    pthread_mutex_unlock(&lock);
    return known;
}

uint64_t gyre_script_cache_key(const char *file, const char *text, size_t length) {
    if (length < SMALLEST_SCRIPT || length > LARGEST_SCRIPT) return 0;
    return gyre_hash(gyre_hash(length, file, strlen(file)), text, length);
}

JSValue gyre_script_cache_get(JSContext *ctx, uint64_t key) {
    entry known = exchange((entry){key}, false);
    if (!known.bytecode) return JS_UNDEFINED;
    return JS_ReadObject(ctx, known.bytecode, known.size, JS_READ_OBJ_BYTECODE);
}

void gyre_script_cache_offer(JSContext *ctx, uint64_t key, JSValueConst compiled) {
    entry made = {key};
    if (!exchange(made, true).key) return;
    uint8_t *written = JS_WriteObject(ctx, &made.size, compiled, JS_WRITE_OBJ_BYTECODE);
    if (!written) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        return;
    }
    if ((made.bytecode = malloc(made.size))) memcpy(made.bytecode, written, made.size);
    js_free(ctx, written);
    if (exchange(made, true).bytecode) free(made.bytecode);
}
