/* Intersection Observer. An observer belongs to the window in which it was made. */
#include "dom/css/layout.h"
#include "dom/tree/shadows.h"
#include "js/refusals.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    gyre_node *element; /* NULL once it is no longer observed. */
    JSValue kept;
    int threshold_index; /* -1 before the first look. */
    bool was_intersecting;
} observation;

typedef struct {
    gyre_watcher watcher;
    JSValue callback, root, thresholds;
    gyre_length margins[4]; /* Top, right, bottom, left. */
    GYRE_VECTOR(double) steps;
    GYRE_VECTOR(observation) observations;
    gyre_map places; /* By element: one more than its index there. */
    gyre_js_values entries;
} observer;

enum { ROOT_BOUNDS, TARGET_RECT, COMMON_RECT, IS_INTERSECTING, RATIO, TARGET, FIELDS };

typedef struct {
    gyre_js_object object;
    JSValue fields[FIELDS];
    gyre_time time;
} entry;

typedef struct {
    double start[2], end[2];
} area;

static area area_of(const gyre_node *element, bool only_inside) {
    const gyre_box *box = element->box;
    area found;
    for (int axis = 0; axis < 2; axis++) {
        found.start[axis] =
            gyre_place_in_viewport(element, axis) + (only_inside ? box->border[axis] : 0);
        found.end[axis] =
            found.start[axis] + (only_inside ? gyre_inner_size : gyre_outer_size)(box, axis);
    }
    return found;
}

/* False if they do not even touch. */
static bool clip(area *inner, area outer) {
    for (int axis = 0; axis < 2; axis++) {
        inner->start[axis] = fmax(inner->start[axis], outer.start[axis]);
        inner->end[axis] = fmin(inner->end[axis], outer.end[axis]);
    }
    return inner->start[GYRE_X] <= inner->end[GYRE_X] && inner->start[GYRE_Y] <= inner->end[GYRE_Y];
}

static double size_of(area each) {
    return (each.end[GYRE_X] - each.start[GYRE_X]) * (each.end[GYRE_Y] - each.start[GYRE_Y]);
}

static JSValue rect_of(JSContext *ctx, area each) {
    return gyre_new_rect(ctx, each.start[GYRE_X], each.start[GYRE_Y],
                         each.end[GYRE_X] - each.start[GYRE_X],
                         each.end[GYRE_Y] - each.start[GYRE_Y]);
}

/* #intersectionobserver-root-intersection-rectangle */
static area bounds_of(const observer *self, const gyre_page *page, const gyre_node *root) {
    area bounds = {{0, 0}, {page->screen->size[GYRE_X], page->screen->size[GYRE_Y]}};
    if (root) bounds = area_of(root, root->box->scrolls);
    area plain = bounds;
    for (int side = 0; side < 4; side++) {
        int axis = side % 2 ? GYRE_X : GYRE_Y;
        gyre_length margin = self->margins[side];
        double amount =
            margin.amount *
            (margin.unit == GYRE_PERCENT ? (plain.end[axis] - plain.start[axis]) / 100 : 1);
        if (side == 0 || side == 3)
            bounds.start[axis] -= amount;
        else
            bounds.end[axis] += amount;
    }
    return bounds;
}

typedef struct {
    area bounds, target, common;
    bool is_intersecting;
} sighting;

/* #calculate-intersection-rect-algo */
static sighting look_at(const observer *self, const gyre_page *page, const gyre_node *element) {
    const gyre_node *root = gyre_js_as(page->ctx, self->root, &gyre_idl_Element);
    if (element->document != page->document || !gyre_is_shown(element) ||
        (root && !gyre_is_shown(root)))
        return (sighting){0};
    sighting seen = {bounds_of(self, page, root), area_of(element, false), .is_intersecting = true};
    seen.common = seen.target;
    const gyre_node *above = gyre_flat_parent(element);
    for (; above->kind && above != root; above = gyre_flat_parent(above))
        if (above->box->scrolls) seen.is_intersecting &= clip(&seen.common, area_of(above, true));
    if (root && above != root) return (sighting){0};
    seen.is_intersecting &= clip(&seen.common, seen.bounds);
    if (!seen.is_intersecting) seen.common = (area){0};
    return seen;
}

static void update(observer *self, const gyre_page *page, observation *each, gyre_time time) {
    JSContext *ctx = page->ctx;
    sighting seen = look_at(self, page, each->element);
    double ratio =
        size_of(seen.target) ? size_of(seen.common) / size_of(seen.target) : seen.is_intersecting;
    int index = 0;
    while (seen.is_intersecting && index < (int)self->steps.count &&
           self->steps.items[index] <= ratio)
        index++;
    /* Browsers count an element as intersecting only from the lowest threshold on. */
    bool is_intersecting = index > 0;
    if (index == each->threshold_index && is_intersecting == each->was_intersecting) return;
    each->threshold_index = index;
    each->was_intersecting = is_intersecting;
    entry *made = gyre_js_create(ctx, &gyre_idl_IntersectionObserverEntry);
    *made = (entry){made->object,
                    {rect_of(ctx, seen.bounds), rect_of(ctx, seen.target),
                     rect_of(ctx, seen.common), JS_NewBool(ctx, is_intersecting),
                     JS_NewFloat64(ctx, ratio), gyre_web_wrap(each->element)},
                    time};
    GYRE_PUSH(gyre_js_allocator(ctx), &self->entries, made->object.self);
}

static JSValue take_records(JSContext *ctx, observer *self, int argc, JSValueConst *argv) {
    JSValue list = JS_NewArray(ctx);
    for (uint32_t i = 0; i < self->entries.count; i++)
        JS_DefinePropertyValueUint32(ctx, list, i, self->entries.items[i], JS_PROP_C_W_E);
    self->entries.count = 0;
    return list;
}

/* #notify-intersection-observers-algo */
static void notify(gyre_page *page, gyre_node *unused) {
    JSContext *ctx = page->ctx;
    gyre_js_values waiting = {0};
    page->screen->notifies_intersections = false;
    size_t with_entries = 0;
    GYRE_LIST_EACH (observer, self, &page->screen->intersection_observers, watcher.link) {
        GYRE_PUSH(gyre_js_allocator(ctx), &waiting, gyre_web_wrap(self));
        with_entries += self->entries.count > 0;
    }
    /* The reverse order exchanges every pair. */
    bool reverses = with_entries > 1 &&
                    gyre_loop_departs(gyre_js_loop(ctx), GYRE_DEPARTURE_INTERSECTIONS_UNORDERED);
    if (with_entries > 1) gyre_js_sample(ctx, "the order of intersection observers");
    for (size_t i = 0; i < waiting.count; i++) {
        const JSValue *value = &waiting.items[reverses ? waiting.count - 1 - i : i];
        observer *self = gyre_js_struct(ctx, *value);
        if (!self->entries.count) continue;
        GYRE_VALUE(entries, take_records(ctx, self, 0, NULL));
        JSValueConst arguments[] = {entries.value, *value};
        JS_FreeValue(ctx, gyre_js_call_reporting(ctx, self->callback, *value, 2, arguments));
    }
    gyre_js_free_values(ctx, &waiting);
}

/* #update-intersection-observations-algo */
void gyre_update_intersections(gyre_page *page, gyre_time frame_time) {
    GYRE_JOB(notify_job, "intersection observed", notify);
    bool has_entries = false;
    GYRE_LIST_EACH (observer, self, &page->screen->intersection_observers, watcher.link) {
        GYRE_EACH (observation, each, &self->observations)
            if (each->element) update(self, page, each, frame_time);
        has_entries |= self->entries.count > 0;
    }
    if (!has_entries || page->screen->notifies_intersections) return;
    page->screen->notifies_intersections = true;
    gyre_post_job(page, GYRE_SOURCE_INTERSECTION, &notify_job, NULL);
}

static void place(observer *self, observation each) {
    gyre_allocator *allocator = gyre_js_allocator(self->watcher.target.object.ctx);
    GYRE_PUSH(allocator, &self->observations, each);
    gyre_map_set(allocator, &self->places, (uintptr_t)each.element,
                 (void *)self->observations.count /* NOLINT(performance-no-int-to-ptr) */);
}

static void forget(JSContext *ctx, observer *self, observation *each) {
    if (each->element) gyre_map_remove(&self->places, (uintptr_t)each->element);
    each->element = NULL;
    gyre_js_assign(ctx, &each->kept, JS_UNDEFINED);
}

/* Closes the gaps once they are half of the list. */
static void tidy(observer *self, gyre_page *page) {
    size_t count = self->observations.count;
    if (2 * self->places.count <= count) {
        self->observations.count = 0;
        for (size_t i = 0; i < count; i++)
            if (self->observations.items[i].element) place(self, self->observations.items[i]);
    }
    gyre_list_watcher(&gyre_screen_of(page)->intersection_observers, &self->watcher,
                      self->observations.count || self->entries.count);
}

enum { OBSERVE, UNOBSERVE, DISCONNECT };

static JSValue change(JSContext *ctx, observer *self, int argc, JSValueConst *argv, int how) {
    gyre_node *element = how == DISCONNECT ? NULL : gyre_js_struct(ctx, argv[0]);
    gyre_page *page = gyre_page_of(self->watcher.target.object.ctx);
    uintptr_t known = (uintptr_t)gyre_map_get(&self->places, (uintptr_t)element);
    if (how == DISCONNECT) {
        GYRE_EACH (observation, each, &self->observations) forget(ctx, self, each);
        JS_FreeValue(ctx, take_records(ctx, self, 0, NULL));
    } else if (how == UNOBSERVE && known) {
        forget(ctx, self, &self->observations.items[known - 1]);
    } else if (how == OBSERVE && !known) {
        place(self, (observation){element, gyre_web_wrap(element), -1});
        gyre_js_sample(ctx, "geometry");
        if (page->parent || element->document != page->document)
            gyre_js_sample(ctx, "an intersection in a frame, taken with the frame's own viewport");
        gyre_request_layout_step(page);
    }
    tidy(self, page);
    return JS_UNDEFINED;
}

/* #parse-a-margin */
static JSValue read_margins(JSContext *ctx, observer *self, JSValueConst options) {
    GYRE_TEXT(text);
    if (!gyre_web_string_member(ctx, options, "rootMargin", &text)) return JS_EXCEPTION;
    const char *at = gyre_text_string(&text);
    int count = 0;
    for (gyre_span token; gyre_next_token(&at, &token); count++) {
        char *unit;
        double amount = strtod(token.bytes, &unit);
        size_t rest = (size_t)(token.bytes + token.length - unit);
        bool is_percent = rest == 1 && *unit == '%';
        if (count == 4 || unit == token.bytes ||
            !(is_percent || (rest == 2 && !strncasecmp(unit, "px", 2))))
            return gyre_web_throw(ctx, "SyntaxError", "rootMargin must be in pixels or percent.");
        self->margins[count] = (gyre_length){amount, is_percent ? GYRE_PERCENT : GYRE_PIXELS};
    }
    for (int i = GYRE_MAX(count, 1); i < 4; i++) self->margins[i] = self->margins[i == 3];
    return JS_UNDEFINED;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static JSValue read_thresholds(JSContext *ctx, observer *self, JSValueConst options) {
    GYRE_VALUE(given, gyre_js_member(ctx, options, "threshold"));
    uint32_t count = !JS_IsUndefined(given.value);
    GYRE_VALUE(list,
               JS_IsObject(given.value) ? gyre_js_to_sequence(ctx, given.value, &count) : JS_NULL);
    if (JS_IsException(given.value) || JS_IsException(list.value)) return JS_EXCEPTION;
    for (uint32_t i = 0; i < GYRE_MAX(count, 1); i++) {
        GYRE_VALUE(item, JS_IsObject(list.value) ? JS_GetPropertyUint32(ctx, list.value, i)
                                                 : JS_DupValue(ctx, given.value));
        double step = 0;
        if (count && !gyre_web_to_finite(ctx, "threshold", item.value, &step)) return JS_EXCEPTION;
        if (step < 0 || step > 1) return JS_ThrowRangeError(ctx, "A threshold must be from 0 to 1");
        GYRE_PUSH(gyre_js_allocator(ctx), &self->steps, step);
    }
    qsort(self->steps.items, self->steps.count, sizeof(double), compare_numbers);
    self->thresholds = JS_NewArray(ctx);
    for (uint32_t i = 0; i < self->steps.count; i++)
        JS_DefinePropertyValueUint32(ctx, self->thresholds, i,
                                     JS_NewFloat64(ctx, self->steps.items[i]), JS_PROP_C_W_E);
    gyre_web_freeze(ctx, self->thresholds);
    return JS_UNDEFINED;
}

static JSValue construct(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    JSValueConst options = gyre_js_argument(argc, argv, 1);
    GYRE_VALUE(root, gyre_js_member(ctx, options, "root"));
    if (JS_IsException(root.value)) return JS_EXCEPTION;
    if (!gyre_js_is_nullish(root.value) && !gyre_js_as(ctx, root.value, &gyre_idl_Element) &&
        !gyre_js_as(ctx, root.value, &gyre_idl_Document))
        return JS_ThrowTypeError(ctx, "IntersectionObserver: the root is no element or document");
    GYRE_OWNED observer *self = gyre_js_construct(ctx, target, &gyre_idl_IntersectionObserver);
    if (!self) return JS_EXCEPTION;
    self->callback = JS_DupValue(ctx, argv[0]);
    self->root = JS_IsObject(root.value) ? JS_DupValue(ctx, root.value) : JS_NULL;
    if (JS_IsException(read_margins(ctx, self, options)) ||
        JS_IsException(read_thresholds(ctx, self, options)))
        return JS_EXCEPTION;
    static const char *const lacking[] = {"delay", "scrollMargin", "trackVisibility"};
    for (size_t i = 0; i < GYRE_COUNT(lacking); i++) {
        int is_given = gyre_js_boolean_member(ctx, options, lacking[i]);
        if (is_given < 0) return JS_EXCEPTION;
        if (is_given)
            gyre_js_note_missing(ctx, lacking[i],
                                 "this option of an IntersectionObserver is ignored");
    }
    return gyre_web_wrap(self);
}

static JSValue get_root(JSContext *ctx, observer *self) {
    return JS_DupValue(ctx, self->root);
}

static JSValue get_thresholds(JSContext *ctx, observer *self) {
    return JS_DupValue(ctx, self->thresholds);
}

static JSValue get_margins(JSContext *ctx, observer *self) {
    GYRE_TEXT(text);
    for (int i = 0; i < 4; i++)
        gyre_text_format(&text, "%s%g%s", i ? " " : "", self->margins[i].amount,
                         self->margins[i].unit == GYRE_PERCENT ? "%" : "px");
    return gyre_text_value(ctx, &text);
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const observer *self = object;
    gyre_js_visit(visitor, self->callback);
    gyre_js_visit(visitor, self->root);
    gyre_js_visit(visitor, self->thresholds);
    GYRE_EACH (observation, each, &self->observations) gyre_js_visit(visitor, each->kept);
    GYRE_EACH (JSValue, each, &self->entries) gyre_js_visit(visitor, *each);
}

static void finalize(void *object) {
    observer *self = object;
    gyre_allocator *allocator = gyre_js_allocator(self->watcher.target.object.ctx);
    GYRE_VECTOR_FREE(allocator, &self->steps);
    GYRE_VECTOR_FREE(allocator, &self->observations);
    GYRE_VECTOR_FREE(allocator, &self->entries);
    gyre_map_free(allocator, &self->places);
}

GYRE_INTERFACE(IntersectionObserver,
    .size = sizeof(observer), .visit = visit, .finalize = finalize,
    exact(
        constructor = construct,
        root = get_root,
        rootMargin = get_margins,
        thresholds = get_thresholds,
        observe = change(OBSERVE),
        unobserve = change(UNOBSERVE),
        disconnect = change(DISCONNECT),
        takeRecords = take_records));

static JSValue get_field(JSContext *ctx, entry *known, int field) {
    return JS_DupValue(ctx, known->fields[field]);
}

static JSValue get_time(JSContext *ctx, entry *known) {
    return JS_NewFloat64(ctx, gyre_js_reveal_time(ctx, &known->time));
}

static void visit_entry(void *object, gyre_js_visitor *visitor) {
    for (int i = 0; i < FIELDS; i++) gyre_js_visit(visitor, ((entry *)object)->fields[i]);
}

GYRE_INTERFACE(IntersectionObserverEntry,
    .size = sizeof(entry), .visit = visit_entry, GYRE_SHOWS("isIntersecting", "intersectionRatio", "target"),
    exact(
        time = get_time,
        rootBounds = get_field(ROOT_BOUNDS),
        boundingClientRect = get_field(TARGET_RECT),
        intersectionRect = get_field(COMMON_RECT),
        isIntersecting = get_field(IS_INTERSECTING),
        intersectionRatio = get_field(RATIO),
        target = get_field(TARGET)));
