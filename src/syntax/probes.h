/* The pass that adds a trace's probes. A probe is the object literal `{$gyre$at: NUMBER}`, whose
 * one property src/js intercepts. It looks up no name, calls nothing and has no source position,
 * so script cannot tell that it is there. */
#ifndef GYRE_SYNTAX_PROBES_H
#define GYRE_SYNTAX_PROBES_H

#include "syntax/pass.h"

#define GYRE_PROBE_KEY "$gyre$at"
/* Added to each number, so that every probe compiles to instructions of one length. */
enum { GYRE_PROBE_BASE = 1 << 16 };

enum {
    GYRE_PROBE_ENTRY = 1,
    GYRE_PROBE_STATEMENT = 2,
    GYRE_PROBE_CATCH = 4, /* These two are at the start of that block. */
    GYRE_PROBE_FINALLY = 8,
};

typedef struct gyre_probe_pass gyre_probe_pass;
struct gyre_probe_pass {
    gyre_pass pass;
    /* Returns the number of a new probe. Rows count from 0, and columns are in bytes. */
    uint32_t (*add)(gyre_probe_pass *self, unsigned kinds, TSPoint start, TSPoint end);
    bool understood; /* Set if the parser could follow the text; otherwise no probe is added. */
};

extern const gyre_pass gyre_probe_pass_functions; /* For `pass`. */

#endif
