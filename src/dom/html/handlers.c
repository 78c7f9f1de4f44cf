/* HTML, #event-handlers-on-elements,-document-objects,-and-window-objects */
#include "dom/html/elements.h"
#include "dom/page/page.h"
#include "web/idl/missing.h"

#include <stdlib.h>

/* clang-format off */
/* A body element passes these on to its window. */
#define SHARED(X) X(blur) X(error) X(focus) X(load) X(resize) X(scroll)
#define GLOBAL(X) \
    X(abort) X(animationend) X(animationiteration) X(animationstart) X(auxclick) X(beforeinput) \
    X(cancel) X(change) X(click) X(close) X(contextmenu) X(copy) X(cut) X(dblclick) X(drag) \
    X(dragend) X(dragenter) X(dragleave) X(dragover) X(dragstart) X(drop) X(ended) X(input) \
    X(invalid) X(keydown) X(keypress) X(keyup) X(mousedown) X(mouseenter) X(mouseleave) \
    X(mousemove) X(mouseout) X(mouseover) X(mouseup) X(paste) X(pause) X(play) X(pointercancel) \
    X(pointerdown) X(pointerenter) X(pointerleave) X(pointermove) X(pointerout) X(pointerover) \
    X(pointerup) X(reset) X(scrollend) X(select) X(selectionchange) X(submit) X(toggle) \
    X(transitionend) X(wheel)
#define WINDOW(X) \
    X(beforeunload) X(hashchange) X(message) X(messageerror) X(offline) X(online) X(pagehide) \
    X(pageshow) X(popstate) X(rejectionhandled) X(storage) X(unhandledrejection) X(unload)
#define DOCUMENT(X) X(readystatechange) X(visibilitychange)
/* clang-format on */

#define ID(type) ON_##type,
#define NAME(type) #type,
enum { SHARED(ID) GLOBAL(ID) WINDOW(ID) DOCUMENT(ID) };
static const char *const types[] = {SHARED(NAME) GLOBAL(NAME) WINDOW(NAME) DOCUMENT(NAME)};

/* #determining-the-target-of-an-event-handler */
static gyre_target *target_for(gyre_target *target, int type) {
    gyre_node *node = gyre_js_as(target->object.ctx, target->object.self, &gyre_node_interface);
    bool is_windows = type < ON_abort || type >= ON_beforeunload;
    if (!is_windows || !gyre_is_any(node, "body frameset")) return target;
    return node->document->page ? gyre_global_target(node->document->page->ctx) : NULL;
}

static JSValue get(JSContext *ctx, JSValueConst self, int type) {
    GYRE_THIS(gyre_target, target, gyre_target_interface);
    target = target_for(target, type);
    return target ? gyre_handler_get(ctx, target->object.self, &gyre_target_interface, types[type])
                  : JS_NULL;
}

static JSValue set(JSContext *ctx, JSValueConst self, JSValueConst value, int type) {
    GYRE_THIS(gyre_target, target, gyre_target_interface);
    target = target_for(target, type);
    if (target) gyre_target_set_handler(target, types[type], JS_IsObject(value) ? value : JS_NULL);
    return JS_UNDEFINED;
}

#define ROW(type) GYRE_JS_ATTRIBUTE("on" #type, get, set, ON_##type),
static const JSCFunctionListEntry rows[] = {SHARED(ROW) GLOBAL(ROW) WINDOW(ROW) DOCUMENT(ROW)};

void gyre_define_handlers(JSContext *ctx, JSValueConst object) {
    JS_SetPropertyFunctionList(ctx, object, rows, ON_beforeunload);
}

void gyre_define_window_handlers(JSContext *ctx, JSValueConst object) {
    JS_SetPropertyFunctionList(ctx, object, rows + ON_beforeunload,
                               ON_readystatechange - ON_beforeunload);
}

void gyre_define_document_handlers(JSContext *ctx, JSValueConst object) {
    gyre_define_unscopables(ctx, object);
    gyre_define_handlers(ctx, object);
    JS_SetPropertyFunctionList(ctx, object, rows + ON_readystatechange, 2);
}

/* An uncompiled handler is its offset in the document, a space and its text. */
void gyre_handler_attribute_changed(gyre_node *element, const char *name, const char *value) {
    JSContext *ctx = gyre_realm_of_node(element);
    int type = 0,
        end = gyre_is_any(element, "body frameset") ? ON_readystatechange : ON_beforeunload;
    while (type < end && !gyre_same(types[type], name + 2)) type++;
    /* Browsers honour these two as attributes, though they have no properties. */
    if (type == end && !gyre_is_one_of(name, "onfocusin onfocusout")) return;
    gyre_target *target = type < end ? target_for(&element->target, type) : &element->target;
    gyre_page *page = element->document->page;
    GYRE_TEXT(text);
    if (value)
        gyre_text_format(&text, "%zu %s",
                         page ? gyre_locate_in_source(page, value, strlen(value), "\"'=") : 0,
                         value);
    GYRE_VALUE(handler, gyre_nullable_string(ctx, text.bytes));
    if (target) gyre_target_set_handler(target, name + 2, handler.value);
}

/* #getting-the-current-value-of-the-event-handler */
JSValue gyre_compile_handler(gyre_target *target, gyre_name type, JSValueConst uncompiled) {
    JSContext *ctx = target->object.ctx;
    gyre_node *element = gyre_js_as(ctx, target->object.self, &gyre_element_interface);
    gyre_page *page = element ? element->document->page : gyre_page_of(ctx);
    if (!page || page->forbids_scripts) return JS_UNDEFINED;
    ctx = page->ctx;
    GYRE_STRING(event, type.string);
    GYRE_STRING(text, uncompiled);
    GYRE_TEXT(prefix);
    GYRE_TEXT(code);
    GYRE_TEXT(name);
    char *body;
    size_t offset = strtoull(text.bytes, &body, 10);
    gyre_text_format(&prefix, "(function(){%sreturn function on%s(%s){",
                     element ? "with(this[0])with(this[1])with(this[2])" : "", event.bytes,
                     !element && gyre_same(event.bytes, "error") ? "event,source,lineno,colno,error"
                                                                 : "event");
    gyre_place_in_source(page, offset, prefix.bytes, &code, &name);
    gyre_text_format(&code, "%s\n}})", body + 1);
    GYRE_VALUE(scopes, JS_NewArray(ctx));
    if (element) {
        gyre_node *form = gyre_form_of(element);
        gyre_node *const chain[] = {&element->document->node, form ? form : element, element};
        for (uint32_t i = 0; i < GYRE_COUNT(chain); i++)
            JS_DefinePropertyValueUint32(ctx, scopes.value, i, gyre_web_wrap(chain[i]), 0);
    }
    GYRE_VALUE(maker, JS_Eval(ctx, code.bytes, code.length, name.bytes, 0));
    return JS_IsException(maker.value) ? JS_EXCEPTION
                                       : JS_Call(ctx, maker.value, scopes.value, 0, NULL);
}

/* Events that come of CSS */

static void note_if_both(gyre_page *page) {
    if (page->animates && page->hears_animations)
        gyre_web_note_missing(page->ctx, "An event of a CSS transition or animation",
                              "there is no CSS engine, so it is never fired; use a timer");
}

void gyre_note_css(gyre_page *page, const char *css) {
    if (page && strchr(css, '{')) {
        bool sets_display = strstr(css, "display");
        page->sheets_set_display |= sets_display;
        page->sheets_may_hide |= (sets_display && strstr(css, "none")) || strstr(css, "visibility");
    }
    if (!page || !(strstr(css, "animation") || strstr(css, "transition"))) return;
    page->animates = true;
    note_if_both(page);
}

void gyre_note_unfired(gyre_target *target, gyre_name type) {
    JSContext *ctx = target->object.ctx;
    GYRE_ENDS(gyre_string_end) gyre_string name = gyre_string_of(ctx, type.string);
    if (!strcasestr(name.bytes, "animation") && !strcasestr(name.bytes, "transition")) return;
    gyre_page_of(ctx)->hears_animations = true;
    note_if_both(gyre_page_of(ctx));
}
