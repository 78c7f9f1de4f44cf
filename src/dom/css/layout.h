/* A small box model, and the steps of a frame that use it. docs/browser.md describes the model. */
#ifndef GYRE_DOM_CSS_LAYOUT_H
#define GYRE_DOM_CSS_LAYOUT_H

#include "dom/page/page.h"

enum { GYRE_X, GYRE_Y };

typedef struct {
    double amount;
    enum { GYRE_AUTO, GYRE_PIXELS, GYRE_PERCENT } unit;
} gyre_length;

/* Pairs are indexed by axis. Edges are left, top, right and bottom. */
typedef struct gyre_box {
    /* From the element's attributes. */
    bool styled, hidden, is_block, positioned, out_of_flow, scrolls, sized_by_border;
    gyre_length wanted[2];
    double offset[2], margin[4], border[4], padding[4];

    /* From the last layout. Places are in the document, as if nothing were scrolled. */
    uint64_t layout;
    bool shown, has_line, has_height;
    double place[2], content[2];
    double extent[2]; /* Of what is in it. */

    double scroll[2];
} gyre_box;

/* A window's viewport. It is made when script first depends on it. */
typedef struct gyre_screen {
    double size[2], announced_size[2], scroll[2];
    bool dirty;
    uint64_t layouts;
    gyre_nodes scrolled;
    gyre_list media_queries, resize_observers, intersection_observers; /* Of counted objects. */
    bool notifies_intersections;                                       /* A task is queued to. */

    /* For the report of thrashing. */
    gyre_js_site written_at;
    uint64_t forced_in_turn;
    uint32_t forced_count;
} gyre_screen;

/* layout.c */
gyre_screen *gyre_screen_of(gyre_page *page);
/* Brings the page's layout up to date, and that of the pages that hold it. */
void gyre_lay_out(gyre_page *page, bool forced);
/* For script: forces a layout, and counts as a sample. Never NULL. */
const gyre_box *gyre_measure(gyre_node *element);
void gyre_sample_geometry(gyre_page *page);
bool gyre_is_shown(const gyre_node *element); /* As of the last layout. */
bool gyre_is_block(const gyre_node *element);
bool gyre_hides_itself(gyre_node *element);
double gyre_inner_size(const gyre_box *box, int axis); /* With padding. */
double gyre_outer_size(const gyre_box *box, int axis); /* With borders too. */
bool gyre_add_computed(gyre_text *out, gyre_node *element, const char *property);
void gyre_request_layout_step(gyre_page *page);

/* viewport.c */
void gyre_resize_viewport(gyre_page *page, double width, double height);
/* Scrolls an element, or the viewport for NULL. NAN leaves an axis alone. Layout must be fresh. */
void gyre_scroll(gyre_page *page, gyre_node *element, double x, double y);
/* The steps of scrollTo, or with `relative` of scrollBy, for an element or the window. */
JSValue gyre_scroll_method(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                           int relative);
void gyre_install_viewport(JSContext *ctx);

/* media_queries.c */
JSValue gyre_match_media(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);
void gyre_report_media_changes(JSContext *ctx, gyre_time *frame_time);

/* resize_observer.c */
void gyre_deliver_resizes(gyre_page *page);
bool gyre_has_resizes(gyre_page *page); /* Layout must be fresh. */

/* intersection_observer.c. Layout must be fresh. */
void gyre_update_intersections(gyre_page *page, gyre_time frame_time);

/* What the lists of a screen hold. */
typedef struct {
    gyre_target target;
    gyre_link link;
    bool listed;
} gyre_watcher;
void gyre_list_watcher(gyre_list *list, gyre_watcher *watcher, bool listed);

/* geometry.c */
double gyre_place_in_viewport(const gyre_node *element, int axis); /* Of one that is shown. */
JSValue gyre_new_rect(JSContext *ctx, double x, double y, double width, double height);
JSValue gyre_geometry_get(JSContext *ctx, gyre_node *element, int which);
JSValue gyre_geometry_set(JSContext *ctx, gyre_node *element, JSValueConst value, int which);
JSValue gyre_offset_parent_get(JSContext *ctx, gyre_node *element);
JSValue gyre_get_client_rect(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv,
                             int as_list);
JSValue gyre_scroll_into_view(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv);
/* Add an axis to each. */
enum {
    GYRE_OFFSET_PLACE = 0,
    GYRE_OFFSET_SIZE = 2,
    GYRE_CLIENT_PLACE = 4,
    GYRE_CLIENT_SIZE = 6,
    GYRE_SCROLL_PLACE = 8,
    GYRE_SCROLL_SIZE = 10,
};

#endif
