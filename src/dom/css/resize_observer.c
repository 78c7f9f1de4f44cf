/* Resize Observer. An observer belongs to the window in which it was made. */
#include "dom/css/layout.h"
#include "web/events/event_classes.h"

typedef struct {
    gyre_node *element;
    JSValue kept;
    bool of_border, active;
    double reported[2];
} observation;

typedef struct {
    gyre_watcher watcher;
    JSValue callback;
    GYRE_VECTOR(observation) observations;
} observer;

enum { TARGET, CONTENT_RECT, CONTENT_SIZE, BORDER_SIZE, FIELDS };

typedef struct {
    gyre_js_object object;
    JSValue fields[FIELDS];
} entry;

static double size_of(const gyre_node *element, bool of_border, int axis) {
    if (!gyre_is_shown(element)) return 0;
    return of_border ? gyre_outer_size(element->box, axis) : element->box->content[axis];
}

static bool has_changed(const observation *each) {
    return size_of(each->element, each->of_border, GYRE_X) != each->reported[GYRE_X] ||
           size_of(each->element, each->of_border, GYRE_Y) != each->reported[GYRE_Y];
}

bool gyre_has_resizes(gyre_page *page) {
    GYRE_LIST_EACH (observer, self, &page->screen->resize_observers, watcher.link)
        GYRE_EACH (observation, each, &self->observations)
            if (has_changed(each)) return true;
    return false;
}

static JSValue new_sizes(JSContext *ctx, const gyre_node *element, bool of_border) {
    JSValue size = JS_NewObject(ctx), list = JS_NewArray(ctx);
    for (int axis = 0; axis < 2; axis++)
        JS_DefinePropertyValueStr(ctx, size, axis ? "blockSize" : "inlineSize",
                                  JS_NewFloat64(ctx, size_of(element, of_border, axis)),
                                  JS_PROP_ENUMERABLE);
    JS_DefinePropertyValueUint32(ctx, list, 0, size, JS_PROP_C_W_E);
    return gyre_web_freeze(ctx, list);
}

static JSValue new_entry(JSContext *ctx, gyre_node *element) {
    static const double none[2];
    const double *padding = gyre_is_shown(element) ? element->box->padding : none;
    entry *made = gyre_js_create(ctx, &gyre_idl_ResizeObserverEntry);
    made->fields[TARGET] = gyre_web_wrap(element);
    made->fields[CONTENT_RECT] =
        gyre_new_rect(ctx, padding[GYRE_X], padding[GYRE_Y], size_of(element, false, GYRE_X),
                      size_of(element, false, GYRE_Y));
    made->fields[CONTENT_SIZE] = new_sizes(ctx, element, false);
    made->fields[BORDER_SIZE] = new_sizes(ctx, element, true);
    return made->object.self;
}

/* #broadcast-active-observations, for one observer. Lowers `*shallowest`. */
static void broadcast(observer *self, size_t *shallowest) {
    JSContext *ctx = self->watcher.target.object.ctx;
    GYRE_VALUE(entries, JS_NewArray(ctx));
    uint32_t count = 0;
    GYRE_EACH (observation, each, &self->observations) {
        if (!each->active) continue;
        each->active = false;
        for (int axis = 0; axis < 2; axis++)
            each->reported[axis] = size_of(each->element, each->of_border, axis);
        *shallowest = GYRE_MIN(*shallowest, gyre_depth_of(each->element));
        JS_DefinePropertyValueUint32(ctx, entries.value, count++, new_entry(ctx, each->element),
                                     JS_PROP_C_W_E);
    }
    JSValueConst arguments[] = {entries.value, self->watcher.target.object.self};
    if (count)
        JS_FreeValue(ctx, gyre_js_call_reporting(ctx, self->callback, arguments[1], 2, arguments));
}

static void report_loop(JSContext *ctx) {
    static const char message[] = "ResizeObserver loop completed with undelivered notifications.";
    gyre_event *event = gyre_event_new(ctx, &gyre_idl_ErrorEvent, "error", GYRE_EVENT_CANCELABLE);
    event->fields[GYRE_ErrorEvent_message] = JS_NewString(ctx, message);
    event->fields[GYRE_ErrorEvent_error] = JS_NULL;
    if (gyre_target_fire(gyre_global_target(ctx), event)) gyre_js_note(ctx, message);
}

/* HTML, #update-the-rendering, step 16: each round goes deeper than the last, so it ends. */
void gyre_deliver_resizes(gyre_page *page) {
    gyre_allocator *allocator = gyre_js_allocator(page->ctx);
    for (size_t depth = 0, shallowest; depth != SIZE_MAX; depth = shallowest) {
        GYRE_VECTOR(observer *) round = {0};
        GYRE_LIST_EACH (observer, self, &page->screen->resize_observers, watcher.link) {
            GYRE_PUSH(allocator, &round, gyre_web_hold(self));
            GYRE_EACH (observation, each, &self->observations)
                each->active = has_changed(each) && gyre_depth_of(each->element) > depth;
        }
        shallowest = SIZE_MAX;
        GYRE_EACH (observer *, each, &round) broadcast(*each, &shallowest);
        GYRE_EACH (observer *, each, &round) gyre_web_release(*each);
        GYRE_VECTOR_FREE(allocator, &round);
        gyre_lay_out(page, false);
    }
    if (gyre_has_resizes(page)) report_loop(page->ctx);
}

enum { OBSERVE, UNOBSERVE, DISCONNECT };

static JSValue change(JSContext *ctx, observer *known, int argc, JSValueConst *argv, int how) {
    gyre_node *element = how == DISCONNECT ? NULL : gyre_js_as(ctx, argv[0], &gyre_idl_Element);
    int box = 0;
    if (how == OBSERVE &&
        !gyre_web_enum_member(ctx, gyre_js_argument(argc, argv, 1), "box",
                              "content-box border-box device-pixel-content-box", &box))
        return JS_EXCEPTION;
    size_t kept = 0;
    GYRE_EACH (observation, each, &known->observations) {
        if (element && each->element != element)
            known->observations.items[kept++] = *each;
        else
            JS_FreeValue(ctx, each->kept);
    }
    known->observations.count = kept;
    gyre_page *page = gyre_page_of(known->watcher.target.object.ctx);
    if (how == OBSERVE) {
        /* Browsers report an element once even if it has no size. */
        GYRE_PUSH(gyre_js_allocator(ctx), &known->observations,
                  (observation){element, gyre_web_wrap(element), box == 1, false, {-1, -1}});
        gyre_js_sample(ctx, "geometry");
        gyre_request_layout_step(page);
    }
    gyre_list_watcher(&gyre_screen_of(page)->resize_observers, &known->watcher,
                      known->observations.count);
    return JS_UNDEFINED;
}

static JSValue construct(JSContext *ctx, JSValueConst target, int argc, JSValueConst *argv) {
    observer *self = gyre_js_construct(ctx, target, &gyre_idl_ResizeObserver);
    if (!self) return JS_EXCEPTION;
    self->callback = JS_DupValue(ctx, argv[0]);
    return self->watcher.target.object.self;
}

static void visit(void *object, gyre_js_visitor *visitor) {
    const observer *self = object;
    gyre_js_visit(visitor, self->callback);
    GYRE_EACH (observation, each, &self->observations) gyre_js_visit(visitor, each->kept);
}

static void finalize(void *object) {
    observer *self = object;
    GYRE_VECTOR_FREE(gyre_js_allocator(self->watcher.target.object.ctx), &self->observations);
}

GYRE_INTERFACE(ResizeObserver,
    .size = sizeof(observer), .visit = visit, .finalize = finalize,
    exact(
        constructor = construct,
        observe = change(OBSERVE),
        unobserve = change(UNOBSERVE),
        disconnect = change(DISCONNECT)));

static JSValue get_field(JSContext *ctx, entry *known, int field) {
    return JS_DupValue(ctx, known->fields[field]);
}

static void visit_entry(void *object, gyre_js_visitor *visitor) {
    for (int i = 0; i < FIELDS; i++) gyre_js_visit(visitor, ((entry *)object)->fields[i]);
}

GYRE_INTERFACE(ResizeObserverEntry,
    .size = sizeof(entry), .visit = visit_entry,
    exact(
        target = get_field(TARGET),
        contentRect = get_field(CONTENT_RECT),
        contentBoxSize = get_field(CONTENT_SIZE),
        borderBoxSize = get_field(BORDER_SIZE),
        devicePixelContentBoxSize = get_field(CONTENT_SIZE)));
