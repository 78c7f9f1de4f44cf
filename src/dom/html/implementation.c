/* Documents without a window: DOM, #interface-domimplementation, and HTML, #domparser */
#include "dom/html/elements.h"

static JSValue create_doctype(JSContext *ctx, gyre_view *view, int argc, JSValueConst *argv) {
    GYRE_STRING(name, argv[0]);
    GYRE_STRING(public_id, argv[1]);
    GYRE_STRING(system_id, argv[2]);
    if (strcspn(name.bytes, GYRE_WHITESPACE ">") < name.length)
        return gyre_web_throw(ctx, "InvalidCharacterError", "'%s' is not a valid name.",
                              name.bytes);
    return gyre_new_doctype(view->element->document, name.bytes, public_id.bytes, system_id.bytes)
        ->target.object.self;
}

static JSValue create_document(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    GYRE_STRING(ns, argv[0]);
    GYRE_STRING_OR_EMPTY(qualified, argv[1]);
    gyre_node *doctype = gyre_js_as(ctx, gyre_js_argument(argc, argv, 2), &gyre_idl_DocumentType);
    gyre_qname name = {0};
    if (qualified.length && !gyre_to_qname(ctx, argv[0], argv[1], true, &name)) return JS_EXCEPTION;
    gyre_document *document =
        gyre_new_document(ctx, &gyre_idl_XMLDocument,
                          gyre_same(ns.bytes, gyre_html_ns)  ? "application/xhtml+xml"
                          : gyre_same(ns.bytes, gyre_svg_ns) ? "image/svg+xml"
                                                             : "application/xml");
    if (doctype) gyre_insert(doctype, &document->node, NULL);
    if (name.local)
        gyre_append_new(&document->node,
                        gyre_create_element(document, name, NULL, GYRE_CONSTRUCT_NEVER));
    return document->node.target.object.self;
}

static JSValue create_html(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    JSValueConst given = gyre_js_argument(argc, argv, 0);
    GYRE_STRING(text, given);
    gyre_document *document = gyre_new_document(ctx, &gyre_idl_HTMLDocument, "text/html");
    gyre_append_new(&document->node, gyre_new_doctype(document, "html", "", ""));
    gyre_add_skeleton(document);
    if (!JS_IsUndefined(given)) {
        gyre_node *title = gyre_new_html_element(document, "title");
        gyre_append_new(title,
                        gyre_new_data_node(document, GYRE_TEXT_NODE, text.bytes, text.length));
        gyre_append_new(gyre_document_element(document)->first, title);
    }
    return document->node.target.object.self;
}

static JSValue has_feature(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    return JS_TRUE;
}

GYRE_INTERFACE(DOMImplementation,
    GYRE_VIEW,
    exact(
        createDocumentType = create_doctype,
        createDocument = create_document,
        createHTMLDocument = create_html,
        hasFeature = has_feature));

static JSValue parse_from_string(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    GYRE_VALUE(html, JS_ToString(ctx, argv[0]));
    if (JS_IsException(html.value)) return JS_EXCEPTION;
    GYRE_STRING(type, argv[1]);
    if (!gyre_same(type.bytes, "text/html"))
        return gyre_js_refuse(ctx, "Parsing anything but text/html", GYRE_NO_XML);
    gyre_document *document = gyre_parse_inert(ctx, html.value);
    return document ? document->node.target.object.self : JS_EXCEPTION;
}

static JSValue construct_parser(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    const gyre_js_object *parser = gyre_js_construct(ctx, target, &gyre_idl_DOMParser);
    return parser ? parser->self : JS_EXCEPTION;
}

GYRE_INTERFACE(DOMParser,
    exact(
        constructor = construct_parser,
        parseFromString = parse_from_string));
