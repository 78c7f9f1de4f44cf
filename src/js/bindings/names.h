/* A fixed set of names, as cmake/idl/names.mjs writes it. */
#ifndef GYRE_JS_BINDINGS_NAMES_H
#define GYRE_JS_BINDINGS_NAMES_H

#include <stdint.h>
#include <string.h>

/* Offsets cost nothing at start-up, where each pointer would be relocated. */
typedef struct {
    const char *text;      /* Each name stands between NULs. NULL if there is none. */
    const uint16_t *slots; /* An open hash table of offsets into the text. 0 is free. */
    uint32_t mask;
} gyre_js_names;

/* The set's own copy of the name, or NULL. */
static inline const char *gyre_js_find_name(const gyre_js_names *names, const char *name) {
    if (!names->text) return NULL;
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) hash = hash * 33 + (uint8_t)*at;
    for (; names->slots[hash & names->mask]; hash++) {
        const char *known = names->text + names->slots[hash & names->mask];
        if (*known == *name && strcmp(known, name) == 0) return known;
    }
    return NULL;
}

#endif
