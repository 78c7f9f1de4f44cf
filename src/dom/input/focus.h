/* Focus, beyond what the folders below ask of it. */
#ifndef GYRE_DOM_INPUT_FOCUS_H
#define GYRE_DOM_INPUT_FOCUS_H

#include "dom/forms/controls.h"

void gyre_begin_edit(gyre_node *element);
void gyre_commit_edit(gyre_node *element); /* Fires `change` if edits have changed its value. */
bool gyre_is_hidden(gyre_node *element);   /* As far as attributes and inline styles tell. */
JSValue gyre_focus_method(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                          int focuses);

#endif
