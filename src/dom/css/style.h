/* Inline and computed style. */
#ifndef GYRE_DOM_CSS_STYLE_H
#define GYRE_DOM_CSS_STYLE_H

#include "dom/tree/element_parts.h"

JSValue gyre_style_get(JSContext *ctx, gyre_node *element);
JSValue gyre_style_set(JSContext *ctx, gyre_node *element, JSValueConst value);
JSValue gyre_get_computed_style(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);
typedef struct {
    gyre_span name, value;
    bool important;
} gyre_declaration;
/* Takes the next declaration from the text of a style attribute. */
bool gyre_next_declaration(const char **at, gyre_declaration *out);
gyre_declaration gyre_find_declaration(const gyre_node *element, const char *name); /* Or empty. */

/* sheets.c, for a document or a shadow root. */
JSValue gyre_adopted_sheets_get(JSContext *ctx, gyre_node *root);
JSValue gyre_adopted_sheets_set(JSContext *ctx, gyre_node *root, JSValueConst value);
void gyre_add_adopted_css(gyre_text *out, const gyre_node *root);

#endif
