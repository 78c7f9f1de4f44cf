/* The classes of event that only a window has. */
#ifndef GYRE_DOM_TREE_UI_EVENTS_H
#define GYRE_DOM_TREE_UI_EVENTS_H

#include "dom/interfaces.h"
#include "web/events/event_classes.h"
#include "web/events/event_target.h"

/* Bubbles, can be canceled and is composed, as most input events are. */
enum { GYRE_USER_EVENT = GYRE_EVENT_BUBBLES | GYRE_EVENT_CANCELABLE | GYRE_EVENT_COMPOSED };

/* A trusted event of a UIEvent class, whose view is the realm's window. */
gyre_event *gyre_new_ui_event(JSContext *ctx, const gyre_js_interface *class, const char *type,
                              unsigned flags);
/* Fires the event in a DOM manipulation task, and releases it. */
void gyre_queue_event(gyre_target *target, gyre_event *event);
gyre_work gyre_event_work(gyre_target *target, gyre_event *event); /* What that queues. */
JSValue gyre_create_event(JSContext *ctx, void *document, int argc, JSValueConst *argv);

#endif
