#include "js/script_cache.h"

#include "base/base.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_SCRIPT = 16 << 10, LARGEST_SCRIPT = 16 << 20, MOST_SCRIPTS = 16 };

typedef struct {
    uint64_t key;
    uint8_t *bytecode; /* Made the second time, so that a single run pays nothing. */
    size_t size;
} entry;

static _Thread_local entry entries[MOST_SCRIPTS];

static entry *find(uint64_t key) {
    for (entry *each = entries; each < entries + MOST_SCRIPTS; each++)
        if (each->key == key || !each->key) return each;
    return NULL;
}

uint64_t gyre_script_cache_key(const char *file, const char *text, size_t length) {
    if (length < SMALLEST_SCRIPT || length > LARGEST_SCRIPT) return 0;
    return gyre_hash(gyre_hash(length, file, strlen(file)), text, length);
}

JSValue gyre_script_cache_get(JSContext *ctx, uint64_t key) {
    const entry *known = find(key);
    if (!known || !known->bytecode) return JS_UNDEFINED;
    return JS_ReadObject(ctx, known->bytecode, known->size, JS_READ_OBJ_BYTECODE);
}

void gyre_script_cache_offer(JSContext *ctx, uint64_t key, JSValueConst compiled) {
    entry *slot = find(key);
    if (!slot) return;
    if (!slot->key) {
        slot->key = key;
        return;
    }
    uint8_t *written = JS_WriteObject(ctx, &slot->size, compiled, JS_WRITE_OBJ_BYTECODE);
    if (!written) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        return;
    }
    if ((slot->bytecode = malloc(slot->size))) memcpy(slot->bytecode, written, slot->size);
    js_free(ctx, written);
}
