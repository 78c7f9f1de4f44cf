/* The statements of a text's outermost scope, for one that has more declarations than the engine
 * can take at once. */
#ifndef GYRE_SYNTAX_OUTLINE_H
#define GYRE_SYNTAX_OUTLINE_H

#include "base/vector.h"
#include "syntax/rewrite.h"

typedef struct {
    gyre_span span;
    bool is_function;
    /* Whether it and all after it could be in a nested function: nothing before it mentions what
     * they declare, and none is an import or an export. */
    bool may_start_nest;
} gyre_statement;

typedef struct {
    GYRE_VECTOR(gyre_statement) statements; /* From malloc. Empty if the text was not understood. */
    bool is_strict;
} gyre_outline;

/* `is_wrapped` says that the scope is the body of the one function that the text is. */
gyre_outline gyre_outline_of(const char *text, size_t length, bool is_wrapped);

#endif
