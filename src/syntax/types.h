/* TypeScript to JavaScript by blanking out types, so that every position stays as it was. */
#ifndef GYRE_SYNTAX_TYPES_H
#define GYRE_SYNTAX_TYPES_H

#include "base/base.h"

/* By its extension. A query or a fragment may follow. */
bool gyre_is_typescript(const char *name);

typedef struct {
    uint32_t line;       /* From 1; 0 if there is no problem. */
    const char *feature; /* What cannot be erased, such as "enum". NULL for a syntax error. */
} gyre_type_problem;

/* `erased` starts as a copy of `text`. */
gyre_type_problem gyre_erase_types(const char *text, size_t length, char *erased);

#endif
