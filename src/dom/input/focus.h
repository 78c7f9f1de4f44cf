/* Focus, beyond what the folders below ask of it. */
#ifndef GYRE_DOM_INPUT_FOCUS_H
#define GYRE_DOM_INPUT_FOCUS_H

#include "dom/forms/controls.h"

void gyre_commit_edit(gyre_node *element); /* Fires `change` if the user has edited it. */
JSValue gyre_focus_method(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                          int focuses);

#endif
