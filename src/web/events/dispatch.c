/* DOM, #dispatching-events */
#include "base/vector.h"
#include "web/events/event_target.h"

#include <string.h>

enum { STEPS_ON_STACK = 16 };

static gyre_target *parent_of(gyre_target *target, const gyre_event *event) {
    return target->type && target->type->parent ? target->type->parent(target, event) : NULL;
}

static const gyre_shadow_hooks *shadows_of(gyre_target *target) {
    const gyre_shadow_hooks *hooks = target && target->type ? target->type->shadows : NULL;
    return hooks && hooks->may_matter(target) ? hooks : NULL;
}

static gyre_target *retarget(gyre_target *target, gyre_target *against) {
    return shadows_of(target) ? shadows_of(target)->retarget(target, against) : target;
}

static gyre_tree_place place_of(gyre_target *target) {
    return shadows_of(target) ? shadows_of(target)->place_of(target) : (gyre_tree_place){0};
}

/* NULL if the event has no such field. */
static JSValue *related_field(gyre_event *event) {
    for (const gyre_js_interface *class = event->object.interface; class; class = class->parent)
        for (size_t i = 0; i < class->field_count; i++)
            if (strcmp(class->fields[i].name, "relatedTarget") == 0)
                return &event->fields[class->fields[i].index];
    return NULL;
}

/* Fills `steps`, which has room for every ancestor, and returns how many the event reaches. It
 * stops where its target and its related target would come to be seen as one. */
static size_t find_path(gyre_event_step *steps, gyre_target *target, gyre_target *related,
                        const gyre_event *event) {
    size_t count = 0;
    for (gyre_target *each = target; each; each = parent_of(each, event)) {
        gyre_event_step step = {each, retarget(target, each), retarget(related, each),
                                place_of(each)};
        if (step.seen_target == each && step.seen_related == each && (count || related != each))
            break;
        gyre_web_hold(step.target);
        gyre_web_hold(step.seen_target);
        gyre_web_hold(step.seen_related);
        steps[count++] = step;
    }
    return count;
}

static bool is_at_target(const gyre_event_step *step) {
    return step->target == step->seen_target;
}

static void show(gyre_event *event, JSValue *related, const gyre_event_step *step) {
    JSContext *ctx = event->object.ctx;
    gyre_js_assign(ctx, &event->target, gyre_web_wrap(step->seen_target));
    if (related) gyre_js_assign(ctx, related, gyre_web_wrap(step->seen_related));
}

static bool is_node(const gyre_target *target) {
    return target->type && target->type->shadows;
}

/* A removed frame's tasks do not run, so its requests, readers and the like report nothing more. A
 * node may have moved to another document. */
static bool is_silenced(const gyre_target *target, const gyre_event *event) {
    return event->flags & GYRE_EVENT_TRUSTED && !is_node(target) &&
           gyre_js_realm_is_closed(target->object.ctx);
}

/* Chromium has a capturing phase at the target only for a node, and Node has none. */
static bool takes_one_pass(const gyre_event *event) {
    const gyre_target *target = event->path_length ? event->path->target : NULL;
    if (!target || !target->has_had_capturer || is_node(target) ||
        !gyre_target_captures_late(target, event))
        return false;
    JSContext *ctx = target->object.ctx;
    if (gyre_loop_is_model_1(gyre_js_loop(ctx))) return false;
    if (event->path_length == 1)
        return gyre_js_manners_of(ctx)->has_events_of_node ||
               gyre_loop_departs(gyre_js_loop(ctx), GYRE_DEPARTURE_CAPTURE_IN_TURN);
    gyre_js_sample(ctx, "the turn of a capturing listener at its target");
    return false;
}

static void walk_path(gyre_event *event, bool retargets, JSValue *related) {
    size_t count = event->path_length;
    bool one_pass = takes_one_pass(event);
    for (size_t i = one_pass; i < 2 * count; i++) {
        bool capturing = i < count;
        const gyre_event_step *step = &event->path[capturing ? count - 1 - i : i - count];
        if (!capturing && !is_at_target(step) && !(event->flags & GYRE_EVENT_BUBBLES)) continue;
        if (is_silenced(step->target, event)) continue;
        event->phase = is_at_target(step) ? GYRE_AT_TARGET
                       : capturing        ? GYRE_CAPTURING
                                          : GYRE_BUBBLING;
        if (retargets) show(event, related, step);
        gyre_target_invoke(step->target, event,
                           one_pass    ? GYRE_ALL_LISTENERS
                           : capturing ? GYRE_CAPTURING_LISTENERS
                                       : GYRE_PLAIN_LISTENERS,
                           step->place.in_shadow);
    }
}

static const gyre_activation *find_activation(const gyre_event *event, gyre_target **found) {
    for (const gyre_event_step *step = event->path; step < event->path + event->path_length;
         step++) {
        const gyre_target_type *type = step->target->type;
        if (!type || !type->activation ||
            !(is_at_target(step) || event->flags & GYRE_EVENT_BUBBLES))
            continue;
        const gyre_activation *activation = type->activation(*found = step->target, event);
        if (activation) return activation;
    }
    return NULL;
}

bool gyre_target_dispatch(gyre_target *target, gyre_event *event, gyre_target *shown_target) {
    JSContext *ctx = target->object.ctx;
    event->flags |= GYRE_EVENT_DISPATCHING;
    gyre_js_assign(ctx, &event->target, gyre_web_wrap(shown_target ? shown_target : target));
    JSValue *related = event->field_count ? related_field(event) : NULL;
    gyre_target *related_target = related ? gyre_js_as(ctx, *related, &gyre_idl_EventTarget) : NULL;
    bool retargets = shadows_of(target) || shadows_of(related_target);

    size_t room = 1;
    for (gyre_target *above = target; (above = parent_of(above, event));) room++;
    gyre_event_step few[STEPS_ON_STACK], *path = few;
    if (room > STEPS_ON_STACK) path = gyre_allocate(gyre_js_allocator(ctx), room * sizeof *path);
    size_t length = event->path_length = find_path(path, target, related_target, event);
    event->path = path;
    /* Afterwards an event must not give away a shadow tree. */
    gyre_event_step last = length ? path[length - 1] : (gyre_event_step){0};
    if (place_of(last.seen_target).in_shadow || place_of(last.seen_related).in_shadow)
        last = (gyre_event_step){0};

    gyre_target *activated = NULL;
    const gyre_activation *activation = find_activation(event, &activated);
    if (activation && activation->before) activation->before(activated);
    walk_path(event, retargets, related);

    if (retargets) show(event, length ? related : NULL, &last);
    event->phase = GYRE_NO_PHASE;
    event->current_target = NULL;
    event->path = NULL;
    event->path_length = 0;
    event->flags &= ~(GYRE_EVENT_DISPATCHING | GYRE_EVENT_STOPPED | GYRE_EVENT_STOPPED_AT_ONCE |
                      GYRE_EVENT_SEEMS_OVER);
    if (activation && !(event->flags & GYRE_EVENT_CANCELED))
        activation->activate(activated, event);
    else if (activation && activation->canceled)
        activation->canceled(activated);

    for (size_t i = 0; i < length; i++) {
        gyre_web_release(path[i].target);
        gyre_web_release(path[i].seen_target);
        gyre_web_release(path[i].seen_related);
    }
    if (path != few) gyre_release(gyre_js_allocator(ctx), path);
    return !(event->flags & GYRE_EVENT_CANCELED);
}

bool gyre_target_fire(gyre_target *target, gyre_event *event) {
    bool proceed = gyre_target_dispatch(target, event, NULL);
    gyre_web_release(event);
    return proceed;
}

/* How many more closed trees hide a step than hide the one after it. */
static int deeper_than_next(const gyre_event_step *step) {
    return step->place.is_closed_root - step->place.has_closed_slot;
}

/* #dom-event-composedpath: going either way from the current target, a step is hidden while it is
 * in more closed trees than any before it. */
JSValue gyre_event_composed_path(JSContext *ctx, const gyre_event *event, int argc,
                                 JSValueConst *argv) {
    JSValue list = JS_NewArray(ctx);
    const gyre_event_step *path = event->path;
    if (!event->path_length) return list;
    size_t current = event->path_length - 1;
    while (current && path[current].target != event->current_target) current--;
    GYRE_VECTOR(gyre_target *) inner = {0};
    int level = 0, least = 0;
    for (size_t i = current; i--;) {
        level += deeper_than_next(&path[i]);
        least = GYRE_MIN(least, level);
        if (level == least) GYRE_PUSH(gyre_js_allocator(ctx), &inner, path[i].target);
    }
    uint32_t count = 0;
    while (inner.count)
        JS_DefinePropertyValueUint32(ctx, list, count++, gyre_web_wrap(inner.items[--inner.count]),
                                     JS_PROP_C_W_E);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), &inner);
    level = least = 0;
    for (size_t i = current; i < event->path_length; level -= deeper_than_next(&path[i++])) {
        least = GYRE_MIN(least, level);
        if (level == least)
            JS_DefinePropertyValueUint32(ctx, list, count++, gyre_web_wrap(path[i].target),
                                         JS_PROP_C_W_E);
    }
    return list;
}
