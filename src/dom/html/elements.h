/* HTML's elements and its parser. */
#ifndef GYRE_DOM_HTML_ELEMENTS_H
#define GYRE_DOM_HTML_ELEMENTS_H

#include "dom/css/style.h"
#include "dom/input/focus.h"

#define GYRE_REFERRER_POLICIES \
    "no-referrer no-referrer-when-downgrade same-origin origin strict-origin " \
    "origin-when-cross-origin strict-origin-when-cross-origin unsafe-url"

/* serialize.c */
gyre_element_syntax gyre_syntax_of(const char *html_name);

/* handlers.c */
/* These put the `on...` attributes on an object. */
void gyre_define_handlers(JSContext *ctx, JSValueConst object);
void gyre_define_window_handlers(JSContext *ctx, JSValueConst object);
void gyre_define_document_handlers(JSContext *ctx, JSValueConst object);

/* element.c. `what` is a gyre_markup. */
JSValue gyre_markup_get(JSContext *ctx, gyre_node *node, int what);
JSValue gyre_markup_set(JSContext *ctx, gyre_node *node, JSValueConst value, int what);

/* dom/components defines these. */
bool gyre_is_custom_name(const char *name);
JSValue gyre_attach_shadow_method(JSContext *ctx, gyre_node *host, int argc, JSValueConst *argv);
JSValue gyre_shadow_root_get(JSContext *ctx, gyre_node *host);
JSValue gyre_attach_internals(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv);

/* html_elements.c */
JSCFunction gyre_construct_image;

/* Kinds that have a file of their own. */
extern const gyre_element_kind gyre_script_kind, gyre_svg_script_kind, gyre_iframe_kind,
    gyre_image_kind, gyre_link_kind, gyre_style_kind, gyre_anchor_kind, gyre_area_kind,
    gyre_details_kind, gyre_summary_kind, gyre_dialog_kind;

/* partial_page.c */
void gyre_parser_paused_before_markup(gyre_page *page, bool paused);
/* Brackets a task that markup caused, which in a browser may run before the rest is parsed. */
void gyre_parser_might_lag(gyre_page *page, bool might);
void gyre_parser_reaches_markup(gyre_page *page);

/* html_parser.c */
bool gyre_parser_is_within(const gyre_page *page, const gyre_node *node); /* Accepts NULL. */
/* NULL with an exception pending. */
gyre_document *gyre_parse_inert(JSContext *ctx, JSValueConst html);
JSValue gyre_document_write(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv,
                            int newline);
JSValue gyre_document_open(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv);
JSValue gyre_document_close(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv);

#endif
