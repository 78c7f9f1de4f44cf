/* CSSOM View, #the-mediaquerylist-interface, for a desktop screen with default preferences. */
#include "dom/css/layout.h"
#include "dom/tree/ui_events.h"
#include "web/idl/missing.h"

#include <stdlib.h>

typedef struct {
    gyre_watcher watcher;
    gyre_text query;
    bool matched;
} media_list;

/* `text` is a feature in lower case, with no spaces: "min-width:300px" or "width>=300px". */
static bool has_feature(JSContext *ctx, const char *text, const double size[2]) {
    static const char holding[] =
        "prefers-color-scheme:light prefers-reduced-motion:no-preference hover hover:hover "
        "any-hover:hover pointer pointer:fine any-pointer:fine display-mode:browser color "
        "prefers-contrast:no-preference forced-colors:none";
    static const char known[] =
        "prefers-color-scheme prefers-reduced-motion hover any-hover pointer "
        "any-pointer display-mode prefers-contrast forced-colors color";
    size_t length = strcspn(text, ":<>=");
    if (gyre_has_token(known, text, length)) return gyre_is_one_of(text, holding);
    if (!strncmp(text, "orientation:", 12))
        return (text[12] == 'p') == (size[GYRE_Y] >= size[GYRE_X]);
    const char *relation = !strncmp(text, "min-", 4)   ? ">="
                           : !strncmp(text, "max-", 4) ? "<="
                                                       : NULL;
    size_t skipped = relation ? 4 : 0;
    if (!relation) relation = text[length] == ':' ? "=" : text + length;
    char *unit;
    double limit = strtod(text + length + strspn(text + length, ":<>="), &unit);
    if (!gyre_has_token("width height", text + skipped, length - skipped) || strpbrk(unit, "<>")) {
        gyre_js_note_missing(ctx, text, "this media feature counts as false");
        return false;
    }
    if (strstr(unit, "em")) limit *= 16;
    double actual = size[text[skipped] == 'h'];
    if (!*relation) return actual > 0;
    if (actual == limit) return relation[0] == '=' || relation[1] == '=';
    return *relation == (actual > limit ? '>' : '<');
}

static bool evaluate(const media_list *list) {
    JSContext *ctx = list->watcher.target.object.ctx;
    const double *size = gyre_screen_of(gyre_page_of(ctx))->size;
    bool holds = true, negated = false;
    for (const char *at = gyre_text_string(&list->query);; at++) {
        at += strspn(at, GYRE_WHITESPACE);
        if (!*at || *at == ',') {
            if (holds != negated || !*at) return holds != negated;
            holds = true, negated = false;
            continue;
        }
        GYRE_TEXT(word);
        bool is_feature = *at == '(';
        for (; *at && !strchr(is_feature ? ")" : GYRE_WHITESPACE ",(", *at); at++)
            if (!strchr(GYRE_WHITESPACE "(", *at)) gyre_add_lower(&word, at, 1);
        if (!is_feature || !*at) at--;
        if (is_feature)
            holds &= has_feature(ctx, gyre_text_string(&word), size);
        else if (gyre_same(word.bytes, "not"))
            negated = true;
        else
            holds &= gyre_is_one_of(word.bytes, "and only all screen");
    }
}

void gyre_report_media_changes(JSContext *ctx, gyre_time *frame_time) {
    GYRE_LIST_EACH (media_list, list, &gyre_page_of(ctx)->screen->media_queries, watcher.link) {
        if (evaluate(list) == list->matched) continue;
        list->matched = !list->matched;
        gyre_event *event = gyre_event_new(ctx, &gyre_idl_MediaQueryListEvent, "change", 0);
        event->fields[GYRE_MediaQueryListEvent_matches] = JS_NewBool(ctx, list->matched);
        event->fields[GYRE_MediaQueryListEvent_media] = gyre_text_value(ctx, &list->query);
        gyre_target_fire(&list->watcher.target, event);
    }
}

static void listener_added(gyre_target *target, gyre_name type) {
    gyre_screen *screen = gyre_screen_of(gyre_page_of(target->object.ctx));
    media_list *list = (media_list *)target;
    if (!list->watcher.listed) list->matched = evaluate(list);
    gyre_list_watcher(&screen->media_queries, &list->watcher, true);
}

JSValue gyre_match_media(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const gyre_target_type type = {.listener_added = listener_added};
    GYRE_STRING(query, argv[0]);
    media_list *list = gyre_js_create(ctx, &gyre_idl_MediaQueryList);
    list->watcher.target.type = &type;
    list->query.allocator = gyre_js_allocator(ctx);
    gyre_add_collapsed(&list->query, query.bytes);
    gyre_js_sample(ctx, "geometry");
    return list->watcher.target.object.self;
}

static JSValue get(JSContext *ctx, media_list *list, int wants_text) {
    if (wants_text) return gyre_text_value(ctx, &list->query);
    gyre_page *page = gyre_page_of(list->watcher.target.object.ctx);
    if (page->parent) gyre_lay_out(page, true);
    return JS_NewBool(ctx, evaluate(list));
}

static JSValue change_listener(JSContext *ctx, gyre_target *list, int argc, JSValueConst *argv,
                               int adds) {
    GYRE_VALUE(type, JS_NewString(ctx, "change"));
    return gyre_change_listeners(ctx, list, 2, (JSValueConst[]){type.value, argv[0]}, adds);
}

static void finalize(void *object) {
    gyre_text_free(&((media_list *)object)->query);
}

GYRE_INTERFACE(MediaQueryList,
    .size = sizeof(media_list), .finalize = finalize,
    exact(
        media = get(true),
        matches = get(false),
        onchange,
        addListener = change_listener(true),
        removeListener = change_listener(false)));
