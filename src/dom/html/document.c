/* DOM, #interface-document, and HTML, #the-document-object */
#include "dom/html/elements.h"
#include "dom/page/page.h"
#include "dom/tree/shadows.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"

static gyre_document *set_up(gyre_document *document, const char *content_type) {
    gyre_node_init(document, document, GYRE_DOCUMENT)->connected = true;
    document->content_type = content_type;
    document->is_html = gyre_same(content_type, "text/html");
    document->url = document->base_url = document->node.data;
    gyre_text_add_string(&document->url, "about:blank");
    return document;
}

gyre_document *gyre_new_document(JSContext *ctx, const gyre_js_interface *interface,
                                 const char *content_type) {
    return set_up(gyre_js_create(ctx, interface), content_type);
}

void gyre_add_skeleton(gyre_document *document) {
    gyre_node *html = gyre_new_html_element(document, "html");
    gyre_append_new(html, gyre_new_html_element(document, "head"));
    gyre_append_new(html, gyre_new_html_element(document, "body"));
    gyre_append_new(&document->node, html);
}

gyre_document *gyre_inert_document(gyre_document *document) {
    JSContext *ctx = gyre_realm_of_node(&document->node);
    if (document->is_inert) return document;
    if (!JS_IsObject(document->inert)) {
        gyre_document *inert =
            gyre_new_document(ctx, document->node.target.object.interface, document->content_type);
        inert->is_inert = true;
        document->inert = inert->node.target.object.self;
    }
    return gyre_js_as(ctx, document->inert, NULL);
}

gyre_node *gyre_document_element(const gyre_document *document) {
    return gyre_element_from(document->node.first, true);
}

static gyre_node *child_of_html(const gyre_document *document, const char *names) {
    const gyre_node *html = gyre_document_element(document);
    if (!gyre_is(html, "html")) return NULL;
    GYRE_EACH_CHILD (child, html)
        if (gyre_is_any(child, names)) return child;
    return NULL;
}

gyre_node *gyre_body_of(const gyre_document *document) {
    return child_of_html(document, "body frameset");
}

gyre_node *gyre_scrolling_element(const gyre_document *document) {
    return document->mode == GYRE_QUIRKS ? gyre_body_of(document) : gyre_document_element(document);
}

/* HTML, #document-base-url */
const char *gyre_base_url_of(gyre_document *document) {
    if (document->base_url.length) return document->base_url.bytes;
    const gyre_page *parent = document->page ? document->page->parent : NULL;
    const char *fallback = parent && !strncmp(document->url.bytes, "about:", 6)
                               ? gyre_web_base_url(parent->ctx)
                               : document->url.bytes;
    const char *href = NULL;
    for (gyre_node *node = &document->node; document->has_base && node && !href;
         node = gyre_following(node, NULL))
        if (gyre_is(node, "base")) href = gyre_attribute_value(node, "href");
    if (!href || !gyre_web_parse_url(gyre_realm_of_node(&document->node), &document->base_url, href,
                                     fallback))
        gyre_text_assign(&document->base_url, fallback, strlen(fallback));
    return document->base_url.bytes;
}

void gyre_base_url_changed(gyre_document *document) {
    gyre_text_free(&document->base_url);
    if (document->page) gyre_web_set_base_url(document->page->ctx, gyre_base_url_of(document));
}

bool gyre_resolve_in(gyre_document *document, gyre_text *url, const char *input) {
    return gyre_web_parse_url(gyre_realm_of_node(&document->node), url, input,
                              gyre_base_url_of(document));
}

/* Attributes */

enum {
    URL,
    COMPAT_MODE,
    CHARSET,
    CONTENT_TYPE,
    DOCTYPE,
    ROOT,
    HEAD,
    BODY,
    READY_STATE,
    CURRENT_SCRIPT,
    DEFAULT_VIEW,
    ACTIVE_ELEMENT,
    SCROLLING_ELEMENT,
    HIDDEN,
    VISIBILITY,
    REFERRER,
    IMPLEMENTATION,
    ALL,
    LOCATION,
};

static JSValue get(JSContext *ctx, gyre_document *document, int which) {
    gyre_page *page = document->page;
    gyre_node *node = document->node.first;
    bool hidden = !page || page->host->hidden;
    switch (which) {
    case URL: return gyre_text_value(ctx, &document->url);
    case COMPAT_MODE:
        return JS_NewString(ctx, document->mode == GYRE_QUIRKS ? "BackCompat" : "CSS1Compat");
    case CHARSET: return JS_NewString(ctx, page && page->encoding ? page->encoding : "UTF-8");
    case CONTENT_TYPE: return JS_NewString(ctx, document->content_type);
    case DOCTYPE:
        while (node && node->type != GYRE_DOCTYPE) node = node->next;
        return gyre_web_wrap(node);
    case ROOT: return gyre_web_wrap(gyre_document_element(document));
    case HEAD: return gyre_web_wrap(child_of_html(document, "head"));
    case BODY: return gyre_web_wrap(gyre_body_of(document));
    case READY_STATE: return JS_NewString(ctx, gyre_ready_state(document));
    case CURRENT_SCRIPT:
        return gyre_web_wrap(page && page->current_script && !page->current_script->in_shadow
                                 ? page->current_script
                                 : NULL);
    case DEFAULT_VIEW: return gyre_web_wrap(page ? gyre_global_target(page->ctx) : NULL);
    case ACTIVE_ELEMENT:
        return gyre_web_wrap(document->focused ? gyre_focused_within(&document->node)
                                               : gyre_body_of(document));
    case SCROLLING_ELEMENT: return gyre_web_wrap(gyre_scrolling_element(document));
    case HIDDEN: return JS_NewBool(ctx, hidden);
    case VISIBILITY: return JS_NewString(ctx, hidden ? "hidden" : "visible");
    case REFERRER:
        return JS_NewString(ctx, page && page->parent ? gyre_page_url(page->parent) : "");
    case IMPLEMENTATION:
        return gyre_view_of(&document->node, GYRE_SLOT_DATASET, &gyre_idl_DOMImplementation, NULL);
    case ALL: return gyre_all_elements(document);
    default: return page ? gyre_location_get(page->ctx, JS_UNDEFINED) : JS_NULL;
    }
}

static JSValue set_location(JSContext *ctx, gyre_document *document, JSValueConst value) {
    GYRE_VALUE(location, get(ctx, document, LOCATION));
    return JS_IsObject(location.value)
               ? gyre_location_set(ctx, gyre_js_as(ctx, location.value, NULL), value, 0)
               : location.value;
}

static JSValue set_body(JSContext *ctx, gyre_document *document, JSValueConst value) {
    gyre_node *body = gyre_js_as(ctx, value, &gyre_idl_Element);
    gyre_node *old = gyre_body_of(document), *root = gyre_document_element(document);
    if (!root || !gyre_is_any(body, "body frameset"))
        return gyre_web_throw(ctx, "HierarchyRequestError", "That cannot be the body.");
    bool done = old == body ||
                (old ? gyre_replace(ctx, old, body, root) : gyre_pre_insert(ctx, body, root, NULL));
    return done ? JS_UNDEFINED : JS_EXCEPTION;
}

static gyre_node *title_of(const gyre_document *document) {
    GYRE_EACH_DESCENDANT (node, &document->node)
        if (gyre_is(node, "title")) return node;
    return NULL;
}

static JSValue get_title(JSContext *ctx, gyre_document *document) {
    GYRE_TEXT(text);
    GYRE_TEXT(title);
    if (title_of(document)) gyre_add_child_text(&text, title_of(document));
    gyre_add_collapsed(&title, gyre_text_string(&text));
    return gyre_text_value(ctx, &title);
}

static JSValue set_title(JSContext *ctx, gyre_document *document, JSValueConst value) {
    GYRE_STRING(text, value);
    gyre_node *head = child_of_html(document, "head");
    if (head && !title_of(document))
        gyre_append_new(head, gyre_new_html_element(document, "title"));
    if (title_of(document)) gyre_set_text_content(title_of(document), text.bytes, text.length);
    return JS_UNDEFINED;
}

static bool is_link(const gyre_node *element, const gyre_node *root, const char *names) {
    return gyre_is_any(element, names) && gyre_attribute_value(element, "href");
}

static bool has_name(const gyre_node *element, const gyre_node *root, const char *names) {
    return gyre_is_any(element, names) && gyre_attribute_value(element, "name");
}

static JSValue get_collection(JSContext *ctx, gyre_document *document, gyre_filter *filter,
                              const char *names) {
    return gyre_collection(&document->node, filter, names);
}

static JSValue refuse_attribute(JSContext *ctx, void *object, int which) {
    static const char *const rows[][2] = {{"document.styleSheets", GYRE_NO_CSS},
                                          {"document.fonts", GYRE_NO_CSS}};
    gyre_js_note_missing(ctx, rows[which][0], rows[which][1]);
    return JS_UNDEFINED;
}

/* Methods */

static JSValue create_with_options(JSContext *ctx, gyre_document *document, gyre_qname name,
                                   JSValueConst options) {
    GYRE_VALUE(given, JS_IsObject(options) ? gyre_js_member(ctx, options, "is") : JS_UNDEFINED);
    const char *is = NULL;
    if (!JS_IsUndefined(given.value)) {
        GYRE_STRING(text, given.value);
        is = gyre_intern(ctx, text.bytes);
    }
    return gyre_create_element(document, name, is, GYRE_CONSTRUCT_NOW)->target.object.self;
}

static JSValue create_element(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv,
                              int type) {
    GYRE_STRING(given, argv[0]);
    if (!gyre_is_valid_name(given.bytes, given.length, type == GYRE_ELEMENT))
        return gyre_web_throw(ctx, "InvalidCharacterError", "'%s' is not a valid name.",
                              given.bytes);
    GYRE_TEXT(local);
    for (size_t i = 0; document->is_html && !local.length && i < given.length; i++)
        if (given.bytes[i] >= 'A' && given.bytes[i] <= 'Z')
            gyre_add_lower(&local, given.bytes, given.length);
    gyre_qname name = gyre_plain_name(ctx, local.length ? local.bytes : given.bytes);
    if (type == GYRE_ATTR) return gyre_new_attr(document, name)->target.object.self;
    if (document->is_html || strstr(document->content_type, "html")) name.ns = gyre_html_ns;
    return create_with_options(ctx, document, name, gyre_js_argument(argc, argv, 1));
}

static JSValue create_in_namespace(JSContext *ctx, gyre_document *document, int argc,
                                   JSValueConst *argv, int type) {
    gyre_qname name;
    if (!gyre_to_qname(ctx, argv[0], argv[1], type == GYRE_ELEMENT, &name)) return JS_EXCEPTION;
    if (type == GYRE_ATTR) return gyre_new_attr(document, name)->target.object.self;
    return create_with_options(ctx, document, name, gyre_js_argument(argc, argv, 2));
}

static JSValue create_node(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv,
                           int type) {
    if (type == GYRE_FRAGMENT) return gyre_new_fragment(document)->target.object.self;
    bool has_target = type == GYRE_INSTRUCTION;
    GYRE_STRING(data, argv[has_target]);
    if (!has_target)
        return gyre_new_data_node(document, type, data.bytes, data.length)->target.object.self;
    GYRE_STRING(target, argv[0]);
    if (!gyre_is_valid_name(target.bytes, target.length, true) || strstr(data.bytes, "?>"))
        return gyre_web_throw(ctx, "InvalidCharacterError", "The target or data is not valid.");
    gyre_node *node = gyre_new_data_node(document, type, data.bytes, data.length);
    node->name = gyre_plain_name(ctx, target.bytes);
    return node->target.object.self;
}

static JSValue bring_node(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv,
                          int adopts) {
    gyre_node *node = gyre_js_struct(ctx, argv[0]);
    if (node->type == GYRE_DOCUMENT)
        return gyre_web_throw(ctx, "NotSupportedError", "A document cannot join another.");
    if (gyre_is_shadow_root(node))
        return gyre_web_throw(ctx, adopts ? "HierarchyRequestError" : "NotSupportedError",
                              "A shadow root cannot leave its host.");
    if (!adopts)
        return gyre_clone_node(node, document, argc > 1 && JS_ToBool(ctx, argv[1]))
            ->target.object.self;
    if (node->type != GYRE_FRAGMENT || !node->host) gyre_adopt(node, document);
    return gyre_web_wrap(node);
}

static JSValue create_cdata(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv) {
    if (!document->is_html) return gyre_js_refuse(ctx, "createCDATASection()", GYRE_NO_XML);
    return gyre_web_throw(ctx, "NotSupportedError", "An HTML document has no CDATA sections.");
}

static JSValue has_focus(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv) {
    const gyre_page *page = document->page;
    return JS_NewBool(ctx, page && !page->host->hidden && (!page->parent || document->focused));
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    gyre_document *document = gyre_js_construct(ctx, new_target, &gyre_idl_Document);
    return document ? set_up(document, "application/xml")->node.target.object.self : JS_EXCEPTION;
}

/* Named properties would slow every use of the document. */
static void note_miss(JSContext *ctx, const char *name) {
    gyre_document *document = gyre_page_of(ctx)->document;
    if (!document || !gyre_may_have_name(document, name)) return;
    GYRE_EACH_DESCENDANT (node, &document->node) {
        if (!gyre_is_any(node, GYRE_KNOWN_BY_NAME) ||
            !gyre_same(gyre_attribute_value(node, "name"), name))
            continue;
        gyre_js_note_missing(ctx, "An element's name as a property of the document",
                             "use document.forms, or querySelector");
        return;
    }
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const gyre_document *document = object;
    gyre_js_visit(visitor, document->inert);
    gyre_js_visit(visitor, document->parser);
}

static void finalize(void *object) {
    gyre_document *document = object;
    gyre_allocator *allocator = document->url.allocator;
    for (size_t i = 0; i < document->ids.capacity; i++)
        gyre_release(allocator, document->ids.slots[i].value);
    gyre_map_free(allocator, &document->ids);
    gyre_text_free(&document->url);
    gyre_text_free(&document->base_url);
}

GYRE_INTERFACE(Document,
    .size = sizeof(gyre_document), .visit = visit, .finalize = finalize, .on_miss = note_miss,
    .extend = gyre_define_document_handlers, GYRE_SHOWS("URL"),
    ElementSearch, ParentNode,
    referrer = get(REFERRER),
    hasFocus = has_focus,
    elementFromPoint = refused("use a selector"),
    evaluate = refused("there is no XPath; use querySelector"),
    execCommand = refused("change the nodes directly"),
    getAnimations = refused(GYRE_NO_CSS),
    exact(
        anchors = get_collection(has_name, "a"),
        embeds = get_collection(gyre_filter_by_names, "embed"),
        plugins = get_collection(gyre_filter_by_names, "embed"),
        applets = get_collection(gyre_filter_by_names, ""),
        adoptedStyleSheets = {gyre_adopted_sheets_get, gyre_adopted_sheets_set},
        constructor = construct,
        URL = get(URL),
        documentURI = get(URL),
        compatMode = get(COMPAT_MODE),
        characterSet = get(CHARSET),
        charset = get(CHARSET),
        inputEncoding = get(CHARSET),
        contentType = get(CONTENT_TYPE),
        doctype = get(DOCTYPE),
        documentElement = get(ROOT),
        head = get(HEAD),
        body = {get(BODY), set_body},
        readyState = get(READY_STATE),
        currentScript = get(CURRENT_SCRIPT),
        defaultView = get(DEFAULT_VIEW),
        activeElement = get(ACTIVE_ELEMENT),
        scrollingElement = get(SCROLLING_ELEMENT),
        hidden = get(HIDDEN),
        visibilityState = get(VISIBILITY),
        implementation = get(IMPLEMENTATION),
        location = {get(LOCATION), set_location},
        title = {get_title, set_title},
        cookie = {gyre_cookie_get, gyre_cookie_set},
        all = get(ALL),
        links = get_collection(is_link, "a area"),
        forms = get_collection(gyre_filter_by_names, "form"),
        images = get_collection(gyre_filter_by_names, "img"),
        scripts = get_collection(gyre_filter_by_names, "script"),
        styleSheets = refuse_attribute(0),
        fonts = refuse_attribute(1),
        createElement = create_element(GYRE_ELEMENT),
        createAttribute = create_element(GYRE_ATTR),
        createElementNS = create_in_namespace(GYRE_ELEMENT),
        createAttributeNS = create_in_namespace(GYRE_ATTR),
        createDocumentFragment = create_node(GYRE_FRAGMENT),
        createTextNode = create_node(GYRE_TEXT_NODE),
        createComment = create_node(GYRE_COMMENT),
        createProcessingInstruction = create_node(GYRE_INSTRUCTION),
        createEvent = gyre_create_event,
        createRange = gyre_create_range,
        createNodeIterator = gyre_create_traverser(false),
        createTreeWalker = gyre_create_traverser(true),
        importNode = bring_node(false),
        adoptNode = bring_node(true),
        getElementById = gyre_get_element_by_id,
        getElementsByName = gyre_get_elements(GYRE_BY_NAME),
        open = gyre_document_open,
        close = gyre_document_close,
        write = gyre_document_write(false),
        writeln = gyre_document_write(true),
        createCDATASection = create_cdata));

GYRE_INTERFACE(HTMLDocument);
GYRE_INTERFACE(XMLDocument);
