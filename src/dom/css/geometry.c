/* CSSOM View, #extension-to-the-element-interface, and Geometry Interfaces, #DOMRect */
#include "dom/css/layout.h"
#include "dom/css/style.h"
#include "dom/tree/shadows.h"

#include <math.h>

static bool stands_for_viewport(const gyre_node *element) {
    return element == gyre_scrolling_element(element->document);
}

static gyre_node *offset_parent(const gyre_node *element) {
    if (!gyre_is_shown(element) || gyre_is(element, "body")) return NULL;
    gyre_node *above = gyre_flat_parent(element);
    while (above->kind && (above->in_shadow && !gyre_contains_deeply(gyre_root_of(above), element)
                               ? true
                               : !above->box->positioned && !gyre_is(above, "body")))
        above = gyre_flat_parent(above);
    return above->kind ? above : NULL;
}

JSValue gyre_offset_parent_get(JSContext *ctx, gyre_node *element) {
    gyre_measure(element);
    return gyre_web_wrap(offset_parent(element));
}

static double measure(gyre_node *element, int what, int axis) {
    const gyre_box *box = gyre_measure(element);
    if (!box->shown) return 0;
    const gyre_screen *screen = element->document->page->screen;
    const gyre_node *parent = offset_parent(element);
    bool whole = stands_for_viewport(element);
    switch (what) {
    case GYRE_OFFSET_PLACE:
        if (!parent || !parent->box->positioned) return parent ? box->place[axis] : 0;
        return box->place[axis] - parent->box->place[axis] - parent->box->border[axis];
    case GYRE_OFFSET_SIZE: return gyre_outer_size(box, axis);
    case GYRE_CLIENT_PLACE: return box->border[axis];
    case GYRE_CLIENT_SIZE: return whole ? screen->size[axis] : gyre_inner_size(box, axis);
    case GYRE_SCROLL_PLACE: return whole ? screen->scroll[axis] : box->scroll[axis];
    default:
        if (whole) return fmax(screen->size[axis], element->document->node.box->extent[axis]);
        return gyre_inner_size(box, axis) + fmax(box->extent[axis] - box->content[axis], 0);
    }
}

JSValue gyre_geometry_get(JSContext *ctx, gyre_node *element, int which) {
    return JS_NewFloat64(ctx, round(measure(element, which & ~1, which & 1)));
}

JSValue gyre_geometry_set(JSContext *ctx, gyre_node *element, JSValueConst value, int which) {
    double place[2] = {NAN, NAN};
    if (JS_ToFloat64(ctx, &place[which & 1], value)) return JS_EXCEPTION;
    if (gyre_measure(element)->shown)
        gyre_scroll(element->document->page, element, place[GYRE_X], place[GYRE_Y]);
    return JS_UNDEFINED;
}

/* Where a shown element is within `container`, or within the document for NULL. */
static double scrolled_place(const gyre_node *element, const gyre_node *container, int axis) {
    double place = element->box->place[axis];
    while ((element = gyre_flat_parent(element)) != container && element->kind)
        place -= element->box->scroll[axis];
    return container ? place - container->box->place[axis] - container->box->border[axis] : place;
}

double gyre_place_in_viewport(const gyre_node *element, int axis) {
    return scrolled_place(element, NULL, axis) - element->document->page->screen->scroll[axis];
}

JSValue gyre_get_client_rect(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                             int as_list) {
    const gyre_box *box = gyre_measure(element);
    if (!box->shown) return as_list ? JS_NewArray(ctx) : gyre_new_rect(ctx, 0, 0, 0, 0);
    JSValue rect = gyre_new_rect(ctx, gyre_place_in_viewport(element, GYRE_X),
                                 gyre_place_in_viewport(element, GYRE_Y),
                                 gyre_outer_size(box, GYRE_X), gyre_outer_size(box, GYRE_Y));
    if (!as_list) return rect;
    JSValue list = JS_NewArray(ctx);
    JS_DefinePropertyValueUint32(ctx, list, 0, rect, JS_PROP_C_W_E);
    return list;
}

/* It always goes to the top, at once. */
JSValue gyre_scroll_into_view(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv) {
    gyre_page *page = element->document->page;
    if (!gyre_measure(element)->shown) return JS_UNDEFINED;
    for (gyre_node *above = gyre_flat_parent(element); above->kind; above = gyre_flat_parent(above))
        if (above->box->scrolls)
            gyre_scroll(page, above, NAN, scrolled_place(element, above, GYRE_Y));
    gyre_scroll(page, NULL, NAN, scrolled_place(element, NULL, GYRE_Y));
    return JS_UNDEFINED;
}

/* Rectangles */

enum { X, Y, WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM };

typedef struct {
    gyre_js_object object;
    double values[4];
} rect;

JSValue gyre_new_rect(JSContext *ctx, double x, double y, double width, double height) {
    rect *made = gyre_js_create(ctx, &gyre_idl_DOMRect);
    *made = (rect){made->object, {x, y, width, height}};
    return made->object.self;
}

static JSValue get_side(JSContext *ctx, rect *known, int which) {
    double start = known->values[which % 2], end = start + known->values[WIDTH + which % 2];
    return JS_NewFloat64(ctx, which < LEFT    ? known->values[which]
                              : which < RIGHT ? fmin(start, end)
                                              : fmax(start, end));
}

static JSValue set_side(JSContext *ctx, rect *known, JSValueConst value, int which) {
    return JS_ToFloat64(ctx, &known->values[which], value) ? JS_EXCEPTION : JS_UNDEFINED;
}

static JSValue construct(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    GYRE_OWNED rect *made = gyre_js_construct(ctx, target, &gyre_idl_DOMRect);
    for (int i = 0; made && i < GYRE_MIN(argc, LEFT); i++)
        if (!JS_IsUndefined(argv[i]) && JS_ToFloat64(ctx, &made->values[i], argv[i]))
            return JS_EXCEPTION;
    return made ? gyre_web_wrap(made) : JS_EXCEPTION;
}

static JSValue to_json(JSContext *ctx, rect *known, int argc, JSValueConst *argv) {
    JSValue json = JS_NewObject(ctx);
    for (const JSCFunctionListEntry *each = gyre_idl_DOMRectReadOnly.members;
         each->def_type == JS_DEF_CGETSET_MAGIC; each++)
        JS_DefinePropertyValueStr(ctx, json, each->name,
                                  each->u.getset.get.getter_magic(ctx, known->object.self, 0),
                                  JS_PROP_C_W_E);
    return json;
}

GYRE_INTERFACE(DOMRectReadOnly,
    .size = sizeof(rect),
    exact(
        constructor = construct,
        x = get_side(X),
        y = get_side(Y),
        width = get_side(WIDTH),
        height = get_side(HEIGHT),
        top = get_side(TOP),
        right = get_side(RIGHT),
        bottom = get_side(BOTTOM),
        left = get_side(LEFT),
        toJSON = to_json));

GYRE_INTERFACE(DOMRect,
    GYRE_SHOWS_NOTHING,
    exact(
        constructor = construct,
        x = {get_side(X), set_side(X)},
        y = {get_side(Y), set_side(Y)},
        width = {get_side(WIDTH), set_side(WIDTH)},
        height = {get_side(HEIGHT), set_side(HEIGHT)}));
