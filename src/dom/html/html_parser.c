/* HTML, #parsing and #dynamic-markup-insertion. parse5, in the library realm, turns text into calls
 * that build the tree, and stops at each script; what happens then is decided here. */
#include "dom/html/elements.h"
#include "dom/page/page.h"
#include "dom/tree/reactions.h"
#include "dom/tree/shadows.h"
#include "js/bindings/bundle.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"

GYRE_BUNDLE(entities, NULL);
static const gyre_bundle *const html_needs[] = {&entities_bundle, NULL};
GYRE_BUNDLE(html, html_needs);

/* The tree, as the library sees it */

static const char *const modes[] = {"no-quirks", "limited-quirks", "quirks"};

static JSValue add_attribute(JSContext *ctx, gyre_node *element, JSValueConst attribute) {
    GYRE_VALUE(name_value, JS_GetPropertyStr(ctx, attribute, "name"));
    GYRE_VALUE(text_value, JS_GetPropertyStr(ctx, attribute, "value"));
    GYRE_STRING(local, name_value.value);
    GYRE_STRING(text, text_value.value);
    gyre_qname name = gyre_plain_name(ctx, local.bytes);
    GYRE_VALUE(ns_value, gyre_is_html(element) ? JS_UNDEFINED
                                               : JS_GetPropertyStr(ctx, attribute, "namespace"));
    if (JS_IsString(ns_value.value)) {
        GYRE_VALUE(prefix_value, JS_GetPropertyStr(ctx, attribute, "prefix"));
        GYRE_STRING(ns, ns_value.value);
        GYRE_STRING(prefix, prefix_value.value);
        GYRE_TEXT(qualified);
        gyre_text_format(&qualified, "%s%s%s", prefix.bytes, prefix.length ? ":" : "", local.bytes);
        name = gyre_prefixed_name(ctx, qualified.bytes, ns.bytes);
    }
    if (!gyre_find_attribute(element, name.ns, name.local))
        gyre_put_attribute(element, name, text.bytes, text.length);
    return JS_UNDEFINED;
}

static void add_attributes(JSContext *ctx, gyre_node *element, JSValueConst list) {
    for (uint32_t i = 0;; i++) {
        GYRE_VALUE(attribute, JS_GetPropertyUint32(ctx, list, i));
        if (!JS_IsObject(attribute.value)) return;
        add_attribute(ctx, element, attribute.value);
    }
}

static const char *is_value_in(JSContext *ctx, JSValueConst given) {
    if (!JS_IsString(given)) return NULL;
    GYRE_ENDS(gyre_string_end) gyre_string text = gyre_string_of(ctx, given);
    return gyre_intern(ctx, text.bytes);
}

/* #create-an-element-for-the-token: (document, name, ns, attributes, scripts, is, isInTemplate) */
static JSValue create_element(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    GYRE_STRING(local, argv[1]);
    GYRE_STRING(ns, argv[2]);
    gyre_document *document = gyre_js_struct(ctx, argv[0]);
    gyre_qname name = gyre_plain_name(ctx, local.bytes);
    name.ns = gyre_intern(ctx, ns.bytes);
    const char *is = is_value_in(ctx, argv[5]);
    bool from_parser = JS_VALUE_GET_INT(argv[4]) == GYRE_SCRIPTS_PARSED;
    gyre_construction when = JS_ToBool(ctx, argv[6]) ? GYRE_CONSTRUCT_NEVER
                             : from_parser           ? GYRE_CONSTRUCT_NOW
                                                     : GYRE_CONSTRUCT_SOON;
    bool runs_script = when == GYRE_CONSTRUCT_NOW && gyre_has_definition(document, name, is);
    gyre_reaction_scope scope = {0};
    if (runs_script) {
        document->forbids_writing++;
        if (gyre_js_stack_is_empty(ctx)) gyre_loop_checkpoint(gyre_js_loop(ctx));
        scope = gyre_begin_reactions(ctx);
    }
    gyre_node *element = gyre_create_element(document, name, is, when);
    element->from_parser = from_parser;
    gyre_set_script_fate(element, JS_VALUE_GET_INT(argv[4]));
    add_attributes(ctx, element, argv[3]);
    if (runs_script) {
        gyre_end_reactions(ctx, scope, JS_UNDEFINED);
        document->forbids_writing--;
    }
    return element->target.object.self;
}

static JSValue list_children(JSContext *ctx, const gyre_node *parent) {
    JSValue list = JS_NewArray(ctx);
    uint32_t count = 0;
    GYRE_EACH_CHILD (child, parent) JS_SetPropertyUint32(ctx, list, count++, gyre_web_wrap(child));
    return list;
}

static JSValue list_attributes(JSContext *ctx, const gyre_node *element) {
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0; i < element->attributes.count; i++) {
        const gyre_attribute *attribute = &element->attributes.items[i];
        JSValue each = JS_NewObject(ctx);
        JS_SetPropertyStr(ctx, each, "name", JS_NewString(ctx, attribute->name.local));
        JS_SetPropertyStr(ctx, each, "value", gyre_text_value(ctx, &attribute->value));
        JS_SetPropertyUint32(ctx, list, i, each);
    }
    return list;
}

enum { TAG, NS, PARENT, FIRST, LAST, CHILDREN, ATTRIBUTES, CONTENT, MODE, FRAGMENT, DETACH, ADOPT };

static JSValue use_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int how) {
    gyre_node *node = gyre_js_as(ctx, argv[0], NULL);
    if (!node) return JS_UNDEFINED;
    switch (how) {
    case TAG: return gyre_nullable_string(ctx, node->name.local);
    case NS: return gyre_nullable_string(ctx, node->name.ns);
    case PARENT: return gyre_web_wrap(node->parent);
    case FIRST: return gyre_web_wrap(node->first);
    case LAST: return gyre_web_wrap(node->last);
    case CHILDREN: return list_children(ctx, node);
    case ATTRIBUTES: return list_attributes(ctx, node);
    case CONTENT: return gyre_web_wrap(gyre_template_content(node));
    case MODE: return JS_NewString(ctx, modes[node->document->mode]);
    case FRAGMENT: return gyre_new_fragment(node->document)->target.object.self;
    case DETACH: gyre_remove(node); return JS_UNDEFINED;
    default: add_attributes(ctx, node, argv[1]); return JS_UNDEFINED;
    }
}

/* Script may have moved anything since the parser saw it, so what would break a rule is dropped. */
static void insert(JSContext *ctx, gyre_node *node, gyre_node *parent, gyre_node *before) {
    if (!gyre_pre_insert(ctx, node, parent, before)) JS_FreeValue(ctx, JS_GetException(ctx));
}

/* #parsing-main-inhead: the content of such a template is its parent's shadow root. */
static bool declares_shadow(gyre_node *template, gyre_node *host) {
    const char *mode = gyre_attribute_value(template, "shadowrootmode");
    gyre_shadow_root like = {
        .is_closed = gyre_same_ignoring_case(mode, "closed"),
        .delegates_focus = gyre_attribute_value(template, "shadowrootdelegatesfocus"),
        .is_clonable = gyre_attribute_value(template, "shadowrootclonable"),
        .is_serializable = gyre_attribute_value(template, "shadowrootserializable"),
        .is_declarative = true};
    if (!(like.is_closed || gyre_same_ignoring_case(mode, "open")) ||
        !gyre_attach_shadow(host, &like))
        return false;
    gyre_js_assign(gyre_realm_of_node(template), gyre_slot_of(template, GYRE_SLOT_OWN),
                   gyre_web_wrap(host->shadow));
    return true;
}

static JSValue insert_node(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_node *node = gyre_js_struct(ctx, argv[1]), *parent = gyre_js_struct(ctx, argv[0]);
    if (node->from_parser && gyre_is(node, "template") && declares_shadow(node, parent))
        return JS_UNDEFINED;
    bool reacts = node->from_parser && node->custom;
    gyre_reaction_scope scope = reacts ? gyre_begin_reactions(ctx) : (gyre_reaction_scope){0};
    insert(ctx, node, parent, gyre_js_struct(ctx, argv[2]));
    return reacts ? gyre_end_reactions(ctx, scope, JS_UNDEFINED) : JS_UNDEFINED;
}

enum { TEXT, COMMENT, DOCTYPE, SET_MODE };

static JSValue use_text(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int how) {
    gyre_node *node = gyre_js_as(ctx, argv[0], NULL);
    GYRE_STRING(text, argv[1]);
    if (how == COMMENT)
        return gyre_new_data_node(node->document, GYRE_COMMENT, text.bytes, text.length)
            ->target.object.self;
    GYRE_OWNED gyre_node *made = NULL;
    gyre_node *before = gyre_js_as(ctx, argv[2], NULL);
    gyre_node *previous = before ? before->previous : node->last;
    if (how == SET_MODE) {
        for (int mode = 0; mode <= GYRE_QUIRKS; mode++)
            if (gyre_same(text.bytes, modes[mode])) node->document->mode = mode;
    } else if (how == DOCTYPE) {
        GYRE_STRING(public_id, argv[2]);
        GYRE_STRING(system_id, argv[3]);
        made = gyre_new_doctype(node->document, text.bytes, public_id.bytes, system_id.bytes);
    } else if (previous && previous->type == GYRE_TEXT_NODE) {
        gyre_append_data(previous, text.bytes, text.length);
    } else {
        made = gyre_new_data_node(node->document, GYRE_TEXT_NODE, text.bytes, text.length);
    }
    if (made) insert(ctx, made, node, before);
    return JS_UNDEFINED;
}

static const JSCFunctionListEntry tree_members[] = {
    GYRE_JS_METHOD("createElement", 7, create_element),
    GYRE_JS_METHOD("insertBefore", 3, insert_node),
    GYRE_JS_METHOD_MAGIC("getTagName", 1, use_node, TAG),
    GYRE_JS_METHOD_MAGIC("getNamespaceURI", 1, use_node, NS),
    GYRE_JS_METHOD_MAGIC("getParentNode", 1, use_node, PARENT),
    GYRE_JS_METHOD_MAGIC("getFirstChild", 1, use_node, FIRST),
    GYRE_JS_METHOD_MAGIC("getLastChild", 1, use_node, LAST),
    GYRE_JS_METHOD_MAGIC("getChildNodes", 1, use_node, CHILDREN),
    GYRE_JS_METHOD_MAGIC("getAttrList", 1, use_node, ATTRIBUTES),
    GYRE_JS_METHOD_MAGIC("getTemplateContent", 1, use_node, CONTENT),
    GYRE_JS_METHOD_MAGIC("getDocumentMode", 1, use_node, MODE),
    GYRE_JS_METHOD_MAGIC("createDocumentFragment", 1, use_node, FRAGMENT),
    GYRE_JS_METHOD_MAGIC("detachNode", 1, use_node, DETACH),
    GYRE_JS_METHOD_MAGIC("adoptAttributes", 2, use_node, ADOPT),
    GYRE_JS_METHOD_MAGIC("insertTextBefore", 3, use_text, TEXT),
    GYRE_JS_METHOD_MAGIC("createCommentNode", 3, use_text, COMMENT),
    GYRE_JS_METHOD_MAGIC("setDocumentType", 4, use_text, DOCTYPE),
    GYRE_JS_METHOD_MAGIC("setDocumentMode", 3, use_text, SET_MODE),
};

/* Calling the library */

static JSValue invoke(JSContext *ctx, JSValueConst object, const char *method, int argc,
                      JSValueConst *argv) {
    JSAtom name = JS_NewAtom(ctx, method);
    JSValue result = JS_Invoke(ctx, object, name, argc, argv);
    JS_FreeAtom(ctx, name);
    return result;
}

static void make_tree(JSContext *ctx, void *state) {
    JSValue *tree = state;
    *tree = JS_NewObject(ctx);
    JS_SetPropertyFunctionList(ctx, *tree, tree_members, GYRE_COUNT(tree_members));
}

static void free_tree(JSContext *ctx, void *state) {
    JS_FreeValue(ctx, *(JSValue *)state);
}

static JSValue call_library(const char *function, gyre_document *document, gyre_script_fate fate,
                            JSValueConst context, JSValueConst html) {
    static const gyre_js_state_type tree_type = {sizeof(JSValue), make_tree, free_tree};
    /* Frames share one copy of the library. */
    JSContext *ctx =
        gyre_js_library_realm(gyre_js_first_realm(gyre_realm_of_node(&document->node)));
    JSValueConst exports = gyre_js_bundle(ctx, &html_bundle);
    if (JS_IsException(exports)) return JS_EXCEPTION;
    JSValueConst arguments[] = {*(JSValue *)gyre_js_state(ctx, &tree_type),
                                document->node.target.object.self,
                                JS_NewInt32(ctx, fate),
                                JS_NewBool(ctx, document->page && !document->page->forbids_scripts),
                                context,
                                html};
    return invoke(ctx, exports, function, GYRE_COUNT(arguments), arguments);
}

/* Calls a method that returns nothing, or a boolean. */
static bool ask(JSContext *ctx, JSValueConst parser, const char *method) {
    return JS_IsObject(parser) && JS_ToBool(ctx, invoke(ctx, parser, method, 0, NULL)) > 0;
}

gyre_node *gyre_parse_fragment(gyre_node *context, JSValueConst html, bool scripts_may_run) {
    JSContext *ctx = gyre_realm_of_node(context);
    gyre_document *document = context->document;
    if (gyre_is_shadow_root(context)) context = context->host;
    GYRE_ENDS(gyre_string_end) gyre_string text = gyre_string_of(ctx, html);
    if (strcspn(text.bytes, "<&\r") == text.length &&
        !gyre_is_any(context, "html colgroup frameset")) {
        gyre_node *fragment = gyre_new_fragment(document);
        gyre_set_text_content(fragment, text.bytes, text.length);
        return fragment;
    }
    GYRE_OWNED gyre_node *element =
        context->kind ? gyre_web_hold(context) : gyre_new_html_element(document, "body");
    if (gyre_is(context, "template")) document = gyre_inert_document(document);
    JSValue fragment = call_library("parseFragment", document,
                                    scripts_may_run ? GYRE_SCRIPTS_FREE : GYRE_SCRIPTS_INERT,
                                    element->target.object.self, html);
    return gyre_js_as(ctx, fragment, NULL);
}

/* Documents */

static bool start_parser(gyre_document *document) {
    JSValue parser = call_library("createParser", document,
                                  document->page ? GYRE_SCRIPTS_PARSED : GYRE_SCRIPTS_INERT,
                                  JS_UNDEFINED, JS_UNDEFINED);
    if (JS_IsException(parser)) return false;
    gyre_js_assign(gyre_realm_of_node(&document->node), &document->parser, parser);
    return true;
}

static void run_with_insertion_point(JSValueConst parser, gyre_node **waiting,
                                     void (*run)(gyre_node *script)) {
    GYRE_OWNED gyre_node *script = *waiting;
    *waiting = NULL;
    ask(gyre_realm_of_node(script), parser, "enterScript");
    run(script);
    ask(gyre_realm_of_node(script), parser, "leaveScript");
}

static void resume(gyre_page *page, gyre_node *unused) {
    page->parser_is_pausing = false;
    gyre_parser_paused_before_markup(page, false);
    gyre_resume_parsing(page);
}

/* A document arrives in pieces, so other tasks may run at any point of it. Those that script can
 * best tell apart are before and after each script. */
static bool yields(gyre_page *page) {
    GYRE_JOB(resume_job, "parsing continued", resume);
    if (!gyre_js_stack_is_empty(page->ctx)) return false;
    gyre_loop_checkpoint(gyre_js_loop(page->ctx));
    const gyre_loop_status *status = gyre_loop_status_of(gyre_js_loop(page->ctx));
    if (!JS_IsObject(page->document->parser)) return false;
    bool markup_follows = !page->blocking_script && !page->unprepared_script &&
                          ask(page->ctx, page->document->parser, "isBeforeMarkup");
    if (markup_follows) gyre_parser_reaches_markup(page);
    if (page->blocking_script || !(status->pending || status->has_siblings)) return false;
    if (!page->unprepared_script && ask(page->ctx, page->document->parser, "isNearEnd"))
        return false;
    page->parser_is_pausing = true;
    gyre_parser_paused_before_markup(page, markup_follows);
    gyre_continue_loading(page, &resume_job);
    return true;
}

bool gyre_parser_is_within(const gyre_page *page, const gyre_node *node) {
    JSContext *ctx = page->ctx;
    if (!node || !JS_IsObject(page->document->parser)) return false;
    JSValueConst given = node->target.object.self;
    GYRE_VALUE(answer, invoke(ctx, page->document->parser, "isWithin", 1, &given));
    return JS_ToBool(ctx, answer.value);
}

/* Parses as far as it may. False with an exception pending. */
static bool pump(gyre_document *document) {
    JSContext *ctx = gyre_realm_of_node(&document->node);
    GYRE_OWNED gyre_document *held = gyre_web_hold(document);
    GYRE_VALUE(parser, JS_DupValue(ctx, document->parser));
    while (JS_IsObject(parser.value) && JS_SameValue(ctx, parser.value, document->parser)) {
        gyre_page *page = document->page;
        if (page && page->unprepared_script) {
            run_with_insertion_point(parser.value, &page->unprepared_script, gyre_prepare_script);
        } else if (page && page->blocking_script) {
            if (!gyre_script_is_ready(page->blocking_script)) break;
            run_with_insertion_point(parser.value, &page->blocking_script, gyre_execute_script);
        } else {
            GYRE_VALUE(result, invoke(ctx, parser.value, "run", 0, NULL));
            if (JS_IsException(result.value)) return false;
            gyre_node *script = gyre_js_as(ctx, result.value, NULL);
            if (!script && JS_ToBool(ctx, result.value)) {
                gyre_js_assign(ctx, &document->parser, JS_UNDEFINED);
                if (document->page) gyre_end_parsing(document->page);
            }
            if (!script) break;
            if (page) page->unprepared_script = gyre_web_hold(script);
        }
        if (page && yields(page)) break;
    }
    return true;
}

void gyre_resume_parsing(gyre_page *page) {
    if (!pump(page->document)) gyre_js_report_pending(page->ctx);
}

static bool parse_whole(gyre_document *document, JSValueConst html) {
    JSContext *ctx = gyre_realm_of_node(&document->node);
    if (!start_parser(document)) return false;
    invoke(ctx, document->parser, "insert", 1, &html);
    ask(ctx, document->parser, "close");
    return pump(document);
}

void gyre_parse_page(gyre_page *page, const char *html, size_t length) {
    JSContext *ctx = page->ctx;
    gyre_restart_loading(page);
    if (!strncmp(gyre_page_url(page), "http", 4)) {
        gyre_text_assign(&page->source, html, length);
        size_t kept = 0; /* Scripts are looked for in it by their text, which has no CRLF. */
        for (size_t i = 0; i < length; i++)
            if (html[i] != '\r') page->source.bytes[kept++] = html[i];
        gyre_text_truncate(&page->source, kept);
        gyre_text_truncate(&page->source_name, 0);
        gyre_web_add_script_name(&page->source_name, gyre_page_url(page));
        gyre_js_set_document_source(ctx, gyre_text_string(&page->source_name), page->source.bytes,
                                    kept);
        page->source_cursor = 0;
    }
    GYRE_VALUE(text, JS_NewStringLen(ctx, html, length));
    if (!parse_whole(page->document, text.value)) gyre_js_report_pending(ctx);
}

gyre_document *gyre_parse_inert(JSContext *ctx, JSValueConst html) {
    GYRE_OWNED gyre_document *document =
        gyre_new_document(ctx, &gyre_idl_HTMLDocument, "text/html");
    gyre_text_assign(&document->url, gyre_page_url(gyre_page_of(ctx)),
                     strlen(gyre_page_url(gyre_page_of(ctx))));
    return parse_whole(document, html) ? gyre_web_hold(document) : NULL;
}

static bool require_writable(JSContext *ctx, gyre_document *document) {
    if (document->page) gyre_page_reveal_stage(document->page);
    if (!document->is_html)
        gyre_web_throw(ctx, "InvalidStateError", "Only HTML documents can be written.");
    else if (document->forbids_writing)
        gyre_web_throw(ctx, "InvalidStateError", "The parser is constructing a custom element.");
    else if (ask(ctx, document->parser, "isBusy"))
        gyre_js_refuse(ctx, "Writing to a document from an event that its parser fires",
                       "write from a script element");
    else
        return true;
    return false;
}

/* The script of a lone .js file stands where the parser would be, at the end of the body. */
static bool is_in_lone_script(const gyre_page *page) {
    return page && page->is_lone_script && gyre_loop_status_of(gyre_js_loop(page->ctx))->turns == 1;
}

/* #document-open-steps */
JSValue gyre_document_open(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv) {
    if (argc > 2) return gyre_js_refuse(ctx, "Opening a window", GYRE_NO_NAVIGATION);
    if (!require_writable(ctx, document)) return JS_EXCEPTION;
    gyre_page *page = document->page;
    if (ask(ctx, document->parser, "isInScript") || is_in_lone_script(page))
        return gyre_web_wrap(document);
    GYRE_EACH_DEEPLY(node, &document->node) gyre_target_erase_listeners(&node->target);
    if (page) gyre_target_erase_listeners(gyre_global_target(page->ctx));
    gyre_replace_all(NULL, &document->node);
    document->mode = 0;
    if (page) gyre_abort_navigation(page);
    if (page) gyre_restart_loading(page);
    return start_parser(document) ? gyre_web_wrap(document) : JS_EXCEPTION;
}

JSValue gyre_document_close(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv) {
    if (!require_writable(ctx, document)) return JS_EXCEPTION;
    if (!ask(ctx, document->parser, "hasInsertionPoint")) return JS_UNDEFINED;
    ask(ctx, document->parser, "close");
    if (document->page)
        gyre_js_sample(ctx,
                       "when a written document loads, which in Chromium may be within close()");
    return pump(document) ? JS_UNDEFINED : JS_EXCEPTION;
}

/* #document-write-steps */
JSValue gyre_document_write(JSContext *ctx, gyre_document *document, int argc, JSValueConst *argv,
                            int newline) {
    GYRE_TEXT(text);
    for (int i = 0; i < argc; i++) {
        GYRE_STRING(piece, argv[i]);
        gyre_text_add(&text, piece.bytes, piece.length);
    }
    if (newline) gyre_text_add(&text, "\n", 1);
    GYRE_VALUE(html, gyre_text_value(ctx, &text));
    if (!require_writable(ctx, document)) return JS_EXCEPTION;
    if (is_in_lone_script(document->page) && gyre_body_of(document)) {
        gyre_node *fragment = gyre_parse_fragment(gyre_body_of(document), html.value, true);
        if (fragment) gyre_append_new(gyre_body_of(document), fragment);
        return fragment ? JS_UNDEFINED : JS_EXCEPTION;
    }
    if (!ask(ctx, document->parser, "hasInsertionPoint")) {
        if (document->page && document->page->ignores_writes) {
            gyre_js_note_once(ctx, "document.write was ignored, as it is in a browser when it "
                                   "comes from a script that the parser does not wait for");
            return JS_UNDEFINED;
        }
        GYRE_VALUE(opened, gyre_document_open(ctx, document, 0, NULL));
        if (JS_IsException(opened.value)) return JS_EXCEPTION;
    }
    invoke(ctx, document->parser, "insert", 1, &html.value);
    return pump(document) ? JS_UNDEFINED : JS_EXCEPTION;
}
