#include "dom/css/layout.h"

#include "dom/css/style.h"
#include "dom/tree/shadows.h"
#include "web/idl/missing.h"
#include "web/scheduling/rendering.h"

#include <math.h>
#include <stdlib.h>

enum { LINE_HEIGHT = 18, BODY_MARGIN = 8, THRASHING_FROM = 3 };
static const double window_size[2] = {800, 600}, frame_size[2] = {300, 150};

/* Style */

static bool span_is(gyre_span span, const char *words) {
    return gyre_has_token(words, span.bytes, span.length);
}

static gyre_length parse_length(const char *text) {
    char *end = NULL;
    double amount = text ? strtod(text, &end) : NAN;
    if (!(fabs(amount) < 1e9) || end == text) return (gyre_length){0};
    if (!strncmp(end, "em", 2) || !strncmp(end, "rem", 3)) amount *= 16;
    return (gyre_length){amount, *end == '%' ? GYRE_PERCENT : GYRE_PIXELS};
}

/* Reads a shorthand of one to four lengths, or one side's own property. */
static void read_edges(double edges[4], gyre_declaration each, const char *property) {
    static const char *const sides[] = {"-left", "-top", "-right", "-bottom"};
    size_t length = strlen(property);
    if (strncmp(each.name.bytes, property, length) != 0) return;
    gyre_span rest = {each.name.bytes + length, each.name.length - length};
    if (rest.length >= 6 && !memcmp(rest.bytes + rest.length - 6, "-width", 6)) rest.length -= 6;
    double values[4] = {0};
    int count = 0;
    const char *at = each.value.bytes;
    for (gyre_span token; count < 4 && gyre_next_token(&at, &token) &&
                          token.bytes < each.value.bytes + each.value.length;)
        if (*property != 'b' || parse_length(token.bytes).unit)
            values[count++] = parse_length(token.bytes).amount;
    for (int i = GYRE_MAX(count, 1); i < 4; i++) values[i] = values[i == 3];
    for (int side = 0; side < 4; side++)
        if (!rest.length || span_is(rest, sides[side]))
            edges[side] = values[rest.length ? 0 : (side + 3) % 4];
}

static void apply(gyre_box *box, gyre_declaration each) {
    if (span_is(each.name, "display")) {
        box->hidden = span_is(each.value, "none");
        box->is_block = strncmp(each.value.bytes, "inline", 6) != 0;
    } else if (span_is(each.name, "width height")) {
        box->wanted[*each.name.bytes == 'h'] = parse_length(each.value.bytes);
    } else if (span_is(each.name, "left top")) {
        box->offset[*each.name.bytes == 't'] = parse_length(each.value.bytes).amount;
    } else if (span_is(each.name, "position")) {
        box->positioned = !span_is(each.value, "static");
        box->out_of_flow = span_is(each.value, "absolute fixed");
    } else if (span_is(each.name, "overflow overflow-x overflow-y")) {
        box->scrolls = !span_is(each.value, "visible clip");
    } else if (span_is(each.name, "box-sizing")) {
        box->sized_by_border = span_is(each.value, "border-box");
    }
    read_edges(box->margin, each, "margin");
    read_edges(box->border, each, "border");
    read_edges(box->padding, each, "padding");
}

static void apply_defaults(gyre_box *box, const gyre_node *element) {
    box->hidden =
        gyre_is_any(element, "head script style template link meta title base noscript") ||
        gyre_attribute_value(element, "hidden") ||
        (gyre_is(element, "dialog") && !gyre_attribute_value(element, "open"));
    box->is_block =
        !gyre_is_any(element, "span a b i u s em strong code small label sub sup br slot");
    for (int side = 0; side < 4; side++) {
        if (gyre_is(element, "body")) box->margin[side] = BODY_MARGIN;
        if (gyre_is(element, "iframe")) box->border[side] = 2;
    }
    if (gyre_is_any(element, "input select"))
        box->wanted[GYRE_Y] = (gyre_length){LINE_HEIGHT, GYRE_PIXELS};
    if (!gyre_is_any(element, "img iframe canvas video")) return;
    double natural[2] = {frame_size[GYRE_X], frame_size[GYRE_Y]};
    if (gyre_is(element, "img")) gyre_image_size(element, natural, natural + 1);
    for (int axis = 0; axis < 2; axis++) {
        box->wanted[axis] = parse_length(gyre_attribute_value(element, axis ? "height" : "width"));
        if (!box->wanted[axis].unit) box->wanted[axis] = (gyre_length){natural[axis], GYRE_PIXELS};
    }
}

static gyre_box *styled_box(gyre_node *element) {
    if (!element->box) element->box = gyre_allocate(element->data.allocator, sizeof(gyre_box));
    gyre_box *box = element->box;
    if (box->styled) return box;
    memset(box, 0, offsetof(gyre_box, layout));
    box->styled = true;
    apply_defaults(box, element);
    const char *at = gyre_attribute_value(element, "style");
    for (gyre_declaration each; gyre_next_declaration(&at, &each);) apply(box, each);
    return box;
}

void gyre_restyle(gyre_node *element) {
    if (element->box) element->box->styled = false;
}

void gyre_forget_box(gyre_node *element) {
    gyre_release(element->data.allocator, element->box);
    element->box = NULL;
}

bool gyre_hides_itself(gyre_node *element) {
    return styled_box(element)->hidden;
}

bool gyre_is_block(const gyre_node *element) {
    return element->box && element->box->is_block && !element->box->hidden;
}

bool gyre_is_shown(const gyre_node *element) {
    const gyre_page *page = gyre_page_showing(element);
    return page && page->screen && element->box && element->box->layout == page->screen->layouts;
}

/* Layout */

static double both(const double edges[4], int axis) {
    return edges[axis] + edges[axis + 2];
}

double gyre_inner_size(const gyre_box *box, int axis) {
    return box->content[axis] + both(box->padding, axis);
}

double gyre_outer_size(const gyre_box *box, int axis) {
    return gyre_inner_size(box, axis) + both(box->border, axis);
}

static double content_start(const gyre_box *box, int axis) {
    return box->place[axis] + box->border[axis] + box->padding[axis];
}

static void enter(gyre_box *box, const gyre_box *parent) {
    box->shown = true;
    box->has_line = !box->is_block && parent->has_line;
    for (int axis = 0; axis < 2; axis++) {
        gyre_length wanted = box->wanted[axis];
        double around = both(box->border, axis) + both(box->padding, axis);
        bool relative = wanted.unit == GYRE_PERCENT;
        bool definite = wanted.unit && !(relative && axis == GYRE_Y && !parent->has_height);
        double size = wanted.amount * (relative ? parent->content[axis] / 100 : 1);
        if (!definite) size = parent->content[axis] - both(box->margin, axis);
        box->content[axis] = fmax(size - (box->sized_by_border || !definite ? around : 0), 0);
        box->has_height = definite;
        box->extent[axis] = 0;
        box->place[axis] = content_start(parent, axis) + box->margin[axis] +
                           (box->positioned ? box->offset[axis] : 0);
    }
    if (!box->out_of_flow) box->place[GYRE_Y] += parent->extent[GYRE_Y];
}

static void leave(gyre_box *box, gyre_box *parent) {
    if (!box->has_height) box->content[GYRE_Y] = box->extent[GYRE_Y];
    if (box->out_of_flow) return;
    parent->has_line = !box->is_block && box->has_line;
    parent->extent[GYRE_Y] += gyre_outer_size(box, GYRE_Y) + both(box->margin, GYRE_Y);
    parent->extent[GYRE_X] =
        fmax(parent->extent[GYRE_X], gyre_outer_size(box, GYRE_X) + box->margin[GYRE_X]);
}

static void add_text(const gyre_node *text, gyre_box *parent) {
    if (parent->has_line || !gyre_trim(gyre_text_string(&text->data), text->data.length).length)
        return;
    parent->has_line = true;
    parent->extent[GYRE_Y] += LINE_HEIGHT;
}

static void place_boxes(gyre_page *page) {
    gyre_node *root = &gyre_window_document(page->ctx)->node;
    const gyre_screen *screen = page->screen;
    if (!root->box) root->box = gyre_allocate(root->data.allocator, sizeof(gyre_box));
    *root->box = (gyre_box){.has_height = true, .content = {screen->size[0], screen->size[1]}};
    for (gyre_node *node = root->first; node;) {
        if (node->type == GYRE_TEXT_NODE) add_text(node, gyre_flat_parent(node)->box);
        if (node->kind && !styled_box(node)->hidden) {
            node->box->layout = screen->layouts;
            enter(node->box, gyre_flat_parent(node)->box);
            if (gyre_flat_first(node)) {
                node = gyre_flat_first(node);
                continue;
            }
            leave(node->box, gyre_flat_parent(node)->box);
        }
        for (; !gyre_flat_next(node) && node->parent != root;
             leave(node->box, gyre_flat_parent(node)->box))
            node = gyre_flat_parent(node);
        node = gyre_flat_next(node);
    }
}

/* When it happens */

void gyre_list_watcher(gyre_list *list, gyre_watcher *watcher, bool listed) {
    if (watcher->listed == listed) return;
    watcher->listed = listed;
    (listed ? gyre_list_append : gyre_list_remove)(list, &watcher->link);
    if (listed)
        gyre_web_hold(watcher);
    else
        gyre_web_release(watcher);
}

static void free_screen(JSContext *ctx, void *state) {
    gyre_screen *screen = state;
    gyre_nodes_free(&screen->scrolled);
    GYRE_LIST_EACH (gyre_watcher, each, &screen->media_queries, link) gyre_web_release(each);
    GYRE_LIST_EACH (gyre_watcher, each, &screen->resize_observers, link) gyre_web_release(each);
    GYRE_LIST_EACH (gyre_watcher, each, &screen->intersection_observers, link)
        gyre_web_release(each);
}

static bool has_near_parent(const gyre_page *page) {
    return page->parent && page->container && gyre_is_near(page->ctx, page->parent);
}

gyre_screen *gyre_screen_of(gyre_page *page) {
    static const gyre_js_state_type type = {sizeof(gyre_screen), NULL, free_screen};
    if (page->screen) return page->screen;
    double size[2];
    memcpy(size, page->parent ? frame_size : window_size, sizeof size);
    if (has_near_parent(page)) gyre_lay_out(page->parent, false);
    if (has_near_parent(page) && gyre_is_shown(page->container))
        memcpy(size, page->container->box->content, sizeof size);
    page->screen = gyre_js_state(page->ctx, &type);
    *page->screen = (gyre_screen){{size[0], size[1]}, {size[0], size[1]}, .dirty = true};
    return page->screen;
}

static void tell(gyre_page *page, gyre_page_event_kind kind, bool forced) {
    gyre_page_observer *observer = page->host->observer;
    if (observer) observer->observe(observer, &(gyre_page_event){kind, page->ctx, forced});
}

static void count_forced_layout(gyre_page *page) {
    gyre_screen *screen = page->screen;
    uint64_t turn = gyre_loop_status_of(gyre_js_loop(page->ctx))->turns;
    screen->forced_count = screen->forced_in_turn == turn ? screen->forced_count + 1 : 1;
    screen->forced_in_turn = turn;
    if (screen->forced_count < THRASHING_FROM) return;
    gyre_js_site read = gyre_js_current_site(page->ctx);
    tell(page, GYRE_PAGE_THRASHED, true);
    gyre_js_note_once(page->ctx,
                      "layout thrashing: the read at %s:%d follows the write at %s:%d, and forces "
                      "layout again and again in one task; do all the reads first",
                      read.file, read.line, screen->written_at.file, screen->written_at.line);
}

void gyre_lay_out(gyre_page *page, bool forced) {
    if (has_near_parent(page)) gyre_lay_out(page->parent, forced);
    gyre_screen *screen = gyre_screen_of(page);
    if (!screen->dirty) return;
    screen->dirty = false;
    screen->layouts++;
    tell(page, GYRE_PAGE_STYLED, forced);
    place_boxes(page);
    tell(page, GYRE_PAGE_LAID_OUT, forced);
    if (forced) count_forced_layout(page);
    GYRE_LIST_EACH (gyre_page, frame, &page->frames, sibling) {
        if (!has_near_parent(frame) || !frame->screen || !gyre_is_shown(frame->container)) continue;
        const double *size = frame->container->box->content;
        gyre_resize_viewport(frame, size[GYRE_X], size[GYRE_Y]);
    }
}

static void layout_step(JSContext *ctx, gyre_time *frame_time) {
    gyre_page *page = gyre_page_of(ctx);
    gyre_lay_out(page, false);
    gyre_deliver_resizes(page);
    gyre_update_intersections(page, *frame_time);
    gyre_web_request_render_step(ctx, GYRE_RENDER_STYLE_AND_LAYOUT, NULL);
    if (gyre_has_resizes(page)) gyre_request_layout_step(page);
}

void gyre_request_layout_step(gyre_page *page) {
    gyre_web_request_render_step(page->ctx, GYRE_RENDER_STYLE_AND_LAYOUT, layout_step);
}

/* A frame's size comes of its parent's layout. */
static bool is_watched(const gyre_page *page) {
    if (page->screen &&
        (page->screen->resize_observers.first || page->screen->intersection_observers.first))
        return true;
    GYRE_LIST_EACH (gyre_page, frame, &page->frames, sibling)
        if (has_near_parent(frame) && frame->screen) return true;
    return false;
}

void gyre_dirty_layout(gyre_page *page) {
    gyre_screen *screen = page->screen;
    if (screen && !screen->dirty) {
        screen->dirty = true;
        if (screen->forced_count) screen->written_at = gyre_js_current_site(page->ctx);
        tell(page, GYRE_PAGE_DIRTIED, false);
    }
    if (screen && is_watched(page)) gyre_request_layout_step(page);
}

void gyre_sample_geometry(gyre_page *page) {
    gyre_js_sample(page->ctx, "geometry");
    gyre_lay_out(page, true);
}

const gyre_box *gyre_measure(gyre_node *element) {
    static const gyre_box none = {0};
    gyre_page *page = gyre_page_showing(element);
    if (page) gyre_sample_geometry(page);
    return gyre_is_shown(element) ? element->box : &none;
}

bool gyre_add_computed(gyre_text *out, gyre_node *element, const char *property) {
    bool is_size = gyre_is_one_of(property, "width height");
    const gyre_box *box = gyre_measure(element);
    if (is_size && box->shown) {
        int axis = *property == 'h';
        gyre_text_format(out, "%gpx",
                         box->sized_by_border ? gyre_outer_size(box, axis) : box->content[axis]);
    } else if (gyre_same(property, "display") &&
               !gyre_find_declaration(element, property).value.length) {
        box = styled_box(element);
        gyre_text_add_string(out, box->hidden ? "none" : box->is_block ? "block" : "inline");
    }
    return out->length;
}
