/* HTML, #event-handlers-on-elements,-document-objects,-and-window-objects */
#include "dom/html/elements.h"
#include "dom/page/page.h"
#include "js/bindings/lacking.h"
#include "web/idl/missing.h"

#include <stdlib.h>

GYRE_MEMBERS(global_handlers, GlobalEventHandlers,
    exact(
        onblur, onerror, onfocus, onload, onresize, onscroll, onabort, onanimationend,
        onanimationiteration, onanimationstart, onauxclick, onbeforeinput, oncancel, onchange,
        onclick, onclose, oncontextmenu, oncopy, oncut, ondblclick, ondrag, ondragend,
        ondragenter, ondragleave, ondragover, ondragstart, ondrop, onended, oninput, oninvalid,
        onkeydown, onkeypress, onkeyup, onmousedown, onmouseenter, onmouseleave, onmousemove,
        onmouseout, onmouseover, onmouseup, onpaste, onpause, onplay, onpointercancel,
        onpointerdown, onpointerenter, onpointerleave, onpointermove, onpointerout,
        onpointerover, onpointerup, onreset, onscrollend, onselect, onselectionchange, onslotchange, onsubmit,
        ontoggle, ontransitionend, onwheel),
    inert(onanimation*, ontransition*, onwebkit*, ontouch*, ongotpointercapture,
          onlostpointercapture, onpointerrawupdate, oncanplay*, oncuechange, ondurationchange,
          onemptied, onloaded*, onloadstart, onplaying, onprogress, onratechange, onseek*,
          onstalled, onsuspend, ontimeupdate, onvolumechange, onwaiting, oncontext*,
          onsecuritypolicyviolation));

GYRE_MEMBERS(window_handlers, WindowEventHandlers,
    exact(
        onbeforeunload, onhashchange, onmessage, onmessageerror, onoffline, ononline, onpagehide,
        onpageshow, onpopstate, onrejectionhandled, onstorage, onunhandledrejection, onunload),
    inert(ongamepad*, onafterprint, onbeforeprint, onlanguagechange));

GYRE_MEMBERS(document_handlers, Document, exact(onreadystatechange, onvisibilitychange),
    inert(onfullscreen*, onpointerlock*, onfreeze, onresume));

static bool is_among(const JSCFunctionListEntry *handlers, size_t count, const char *type) {
    while (count && !gyre_same(handlers[count - 1].name + strlen("on"), type)) count--;
    return count;
}

static bool is_for_window(gyre_node *node, const char *type) {
    return gyre_is_any(node, "body frameset") &&
           (gyre_is_one_of(type, "blur error focus load resize scroll") ||
            is_among(window_handlers, GYRE_COUNT(window_handlers), type));
}

gyre_target *gyre_handler_owner(gyre_target *target, const char *type) {
    gyre_node *node = (gyre_node *)target;
    if (!is_for_window(node, type)) return target;
    return node->document->page ? gyre_global_target(node->document->page->ctx) : NULL;
}

void gyre_define_handlers(JSContext *ctx, JSValueConst object) {
    JS_SetPropertyFunctionList(ctx, object, global_handlers, GYRE_COUNT(global_handlers));
}

void gyre_define_window_handlers(JSContext *ctx, JSValueConst object) {
    JS_SetPropertyFunctionList(ctx, object, window_handlers, GYRE_COUNT(window_handlers));
}

void gyre_define_document_handlers(JSContext *ctx, JSValueConst object) {
    gyre_define_unscopables(ctx, object);
    gyre_define_handlers(ctx, object);
    JS_SetPropertyFunctionList(ctx, object, document_handlers, GYRE_COUNT(document_handlers));
}

/* An uncompiled handler is its offset in the document, a space and its text. */
void gyre_handler_attribute_changed(gyre_node *element, const char *name, const char *value) {
    JSContext *ctx = gyre_realm_of_node(element);
    const char *type = name + strlen("on");
    /* Browsers honour the last two as attributes, though they have no properties. */
    if (!is_among(global_handlers, GYRE_COUNT(global_handlers), type) &&
        !is_for_window(element, type) && !gyre_is_one_of(type, "focusin focusout"))
        return;
    gyre_target *target = gyre_handler_owner(&element->target, type);
    gyre_page *page = element->document->page;
    GYRE_TEXT(text);
    if (value)
        gyre_text_format(&text, "%zu %s",
                         page ? gyre_locate_in_source(page, value, strlen(value), "\"'=") : 0,
                         value);
    GYRE_VALUE(handler, gyre_nullable_string(ctx, text.bytes));
    if (target) gyre_target_set_handler(target, type, handler.value);
}

/* #getting-the-current-value-of-the-event-handler */
JSValue gyre_compile_handler(gyre_target *target, gyre_name type, JSValueConst uncompiled) {
    JSContext *ctx = target->object.ctx;
    gyre_node *element = gyre_js_as(ctx, target->object.self, &gyre_idl_Element);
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
        gyre_js_note_missing(page->ctx, "An event of a CSS transition or animation",
                             "there is no CSS engine, so it is never fired; use a timer");
}

void gyre_note_css(gyre_page *page, const char *css) {
    if (page && strcasestr(css, "@import"))
        gyre_js_note_missing(page->ctx, "Loading an @import rule", "scripts do not wait for it");
    if (page && strchr(css, '{')) {
        bool sets_display = strstr(css, "display");
        page->sheets_set_display |= sets_display;
        page->sheets_set_visibility |= strstr(css, "visibility") != NULL;
        page->sheets_may_hide |=
            (sets_display && strstr(css, "none")) || page->sheets_set_visibility;
    }
    if (!page || !(strstr(css, "animation") || strstr(css, "transition"))) return;
    page->animates = true;
    note_if_both(page);
}

void gyre_note_unfired(gyre_target *target, gyre_name type) {
    JSContext *ctx = target->object.ctx;
    GYRE_ENDS(gyre_string_end) gyre_string name = gyre_string_of(ctx, type.string);
    char handler[40] = "on";
    strncat(handler, name.bytes, sizeof handler - sizeof "on");
    if (gyre_js_is_unmodelled(target->object.interface, handler)) {
        GYRE_TEXT(what);
        gyre_text_format(&what, "The %s event", name.bytes);
        gyre_js_note_missing(ctx, what.bytes, "it is never fired");
    }
    const gyre_node *node = gyre_js_as(ctx, target->object.self, &gyre_idl_HTMLStyleElement);
    if (node && node->connected && gyre_same(name.bytes, "load"))
        gyre_js_note_missing(ctx, "The load event of a style element that is in the page already",
                             "listen before you insert it");
    if (!strcasestr(name.bytes, "animation") && !strcasestr(name.bytes, "transition")) return;
    gyre_page_of(ctx)->hears_animations = true;
    note_if_both(gyre_page_of(ctx));
}
