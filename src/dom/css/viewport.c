/* CSSOM View, #resizing-viewports and #scrolling-events. Scrolling is never smooth. */
#include "dom/css/layout.h"
#include "dom/css/style.h"
#include "web/idl/missing.h"
#include "web/scheduling/rendering.h"

#include <math.h>

static void run_resize_steps(JSContext *ctx, gyre_time *frame_time) {
    gyre_screen *screen = gyre_page_of(ctx)->screen;
    if (screen->size[GYRE_X] == screen->announced_size[GYRE_X] &&
        screen->size[GYRE_Y] == screen->announced_size[GYRE_Y])
        return;
    memcpy(screen->announced_size, screen->size, sizeof screen->size);
    gyre_fire(gyre_global_target(ctx), "resize", 0);
}

void gyre_resize_viewport(gyre_page *page, double width, double height) {
    gyre_screen *screen = gyre_screen_of(page);
    if (screen->size[GYRE_X] == width && screen->size[GYRE_Y] == height) return;
    screen->size[GYRE_X] = width;
    screen->size[GYRE_Y] = height;
    gyre_dirty_layout(page);
    gyre_web_request_render_step(page->ctx, GYRE_RENDER_RESIZE, run_resize_steps);
    gyre_web_request_render_step(page->ctx, GYRE_RENDER_MEDIA_QUERIES, gyre_report_media_changes);
}

static void run_scroll_steps(JSContext *ctx, gyre_time *frame_time) {
    gyre_screen *screen = gyre_page_of(ctx)->screen;
    GYRE_ENDS(gyre_nodes_free) gyre_nodes targets = screen->scrolled;
    screen->scrolled = (gyre_nodes){0};
    for (int ended = 0; ended < 2; ended++)
        GYRE_EACH (gyre_node *, each, &targets)
            gyre_fire(&(*each)->target, ended ? "scrollend" : "scroll",
                      (*each)->kind ? 0 : GYRE_EVENT_BUBBLES);
}

void gyre_scroll(gyre_page *page, gyre_node *element, double x, double y) {
    gyre_screen *screen = page->screen;
    if (!element || element == gyre_scrolling_element(page->document))
        element = &page->document->node;
    gyre_box *box = element->box;
    if (element->kind && !(gyre_is_shown(element) && box->scrolls)) return;
    double *place = element->kind ? box->scroll : screen->scroll;
    bool moved = false;
    for (int axis = 0; axis < 2; axis++) {
        double wanted = axis ? y : x;
        if (isnan(wanted)) continue;
        wanted = round(fmax(fmin(wanted, box->extent[axis] - box->content[axis]), 0));
        moved |= wanted != place[axis];
        place[axis] = wanted;
    }
    if (moved && screen->intersection_observers.first) gyre_request_layout_step(page);
    GYRE_EACH (gyre_node *, each, &screen->scrolled) moved &= *each != element;
    if (!moved) return;
    gyre_nodes_add(&screen->scrolled, element);
    gyre_web_request_render_step(page->ctx, GYRE_RENDER_SCROLL, run_scroll_steps);
}

JSValue gyre_scroll_method(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                           int relative) {
    double place[2] = {NAN, NAN};
    for (int axis = 0; axis < 2 && argc; axis++) {
        GYRE_VALUE(given, argc > 1 ? JS_DupValue(ctx, argv[axis])
                                   : gyre_js_member(ctx, argv[0], axis ? "top" : "left"));
        if (JS_IsException(given.value) || JS_ToFloat64(ctx, &place[axis], given.value))
            return JS_EXCEPTION;
    }
    gyre_page *page = element ? gyre_page_showing(element) : gyre_page_of(ctx);
    if (!page) return JS_UNDEFINED;
    gyre_sample_geometry(page);
    const double *now = element && element != gyre_scrolling_element(page->document)
                            ? gyre_measure(element)->scroll
                            : page->screen->scroll;
    for (int axis = 0; relative && axis < 2; axis++) place[axis] += now[axis];
    gyre_scroll(page, element, place[GYRE_X], place[GYRE_Y]);
    return JS_UNDEFINED;
}

/* The window's own members. A top-level window fills the screen. */

enum { WIDTH, HEIGHT, SCROLL_X, SCROLL_Y, OUTER_WIDTH, OUTER_HEIGHT, PIXEL_RATIO, SCREEN };

static JSValue get(JSContext *ctx, JSValueConst self, int which);

static JSValue get(JSContext *ctx, JSValueConst self, int which) {
    if (which == SCREEN) return gyre_singleton(ctx, &gyre_idl_Screen);
    gyre_page *page = gyre_page_of(ctx);
    gyre_js_sample(ctx, "geometry");
    if (which == PIXEL_RATIO) return JS_NewInt32(ctx, 1);
    if (which >= OUTER_WIDTH && gyre_is_near(ctx, page->top)) page = page->top;
    bool is_scroll = which == SCROLL_X || which == SCROLL_Y;
    if (is_scroll || page->parent) gyre_lay_out(page, true);
    const gyre_screen *screen = gyre_screen_of(page);
    return JS_NewFloat64(ctx, round((is_scroll ? screen->scroll : screen->size)[which % 2]));
}

static JSValue get_of_screen(JSContext *ctx, const gyre_js_object *screen, int which) {
    return get(ctx, screen->self, which);
}

GYRE_INTERFACE(Screen,
    exact(
        width = get_of_screen(OUTER_WIDTH),
        height = get_of_screen(OUTER_HEIGHT),
        availWidth = get_of_screen(OUTER_WIDTH),
        availHeight = get_of_screen(OUTER_HEIGHT)));

static JSValue scroll_window(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                             int relative) {
    return gyre_scroll_method(ctx, NULL, argc, argv, relative);
}

GYRE_MEMBERS(viewport_globals, Window,
    exact(
        innerWidth = get(WIDTH),
        innerHeight = get(HEIGHT),
        scrollX = get(SCROLL_X),
        scrollY = get(SCROLL_Y),
        pageXOffset = get(SCROLL_X),
        pageYOffset = get(SCROLL_Y),
        outerWidth = get(OUTER_WIDTH),
        outerHeight = get(OUTER_HEIGHT),
        devicePixelRatio = get(PIXEL_RATIO),
        screen = get(SCREEN),
        scroll = scroll_window(false),
        scrollTo = scroll_window(false),
        scrollBy = scroll_window(true),
        matchMedia = gyre_match_media,
        getComputedStyle = gyre_get_computed_style));

void gyre_install_viewport(JSContext *ctx) {
    gyre_js_define_globals(ctx, viewport_globals, GYRE_COUNT(viewport_globals));
}
