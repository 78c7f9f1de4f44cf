/* The steps that HTML and CSS add to the tree's algorithms. The folders above define them. */
#ifndef GYRE_DOM_TREE_HOOKS_H
#define GYRE_DOM_TREE_HOOKS_H

#include "dom/tree/node.h"

/* dom/page */
/* Call after each change to what a page shows. Accepts NULL. */
void gyre_page_changed(gyre_page *page);
void gyre_page_listener_added(gyre_target *target, gyre_name type);
JSContext *gyre_page_realm(const gyre_page *page);
void gyre_page_want_autofocus(gyre_page *page);

/* dom/forms */
JSValue gyre_find_control(void *form, const char *name, size_t length);

/* dom/css */
void gyre_restyle(gyre_node *element);
void gyre_forget_box(gyre_node *element);

/* dom/input */
/* Call before removing `node`, or else its children, and before checking that this is possible:
 * script may run. */
void gyre_blur_before_removal(gyre_node *node, bool only_children);
void gyre_lose_focus(gyre_node *element);

/* dom/html */
void gyre_handler_attribute_changed(gyre_node *element, const char *name, const char *value);
JSValue gyre_compile_handler(gyre_target *target, gyre_name type, JSValueConst uncompiled);
gyre_target *gyre_handler_owner(gyre_target *target, const char *type);
/* Leaves a note if a browser might fire such an event by itself and gyre never will. */
void gyre_note_unfired(gyre_target *target, gyre_name type);
void gyre_note_css(gyre_page *page, const char *css); /* Accepts a NULL page. */
/* NULL with an exception pending. */
gyre_node *gyre_parse_fragment(gyre_node *context, JSValueConst html, bool scripts_may_run);

#endif
