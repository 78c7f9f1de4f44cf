/* The classes of event that only a window has, with the indexes of their fields. */
#ifndef GYRE_DOM_TREE_UI_EVENTS_H
#define GYRE_DOM_TREE_UI_EVENTS_H

#include "web/events/event_classes.h"
#include "web/events/event_target.h"

extern const gyre_event_class gyre_ui_event, gyre_focus_event, gyre_mouse_event, gyre_pointer_event,
    gyre_wheel_event, gyre_keyboard_event, gyre_input_event, gyre_composition_event,
    gyre_submit_event, gyre_toggle_event, gyre_hash_change_event, gyre_pop_state_event,
    gyre_page_transition_event, gyre_storage_event, gyre_media_query_event, gyre_animation_event,
    gyre_transition_event;

enum { GYRE_UI_DETAIL, GYRE_UI_VIEW, GYRE_UI_WHICH, GYRE_UI_FIELDS };
enum { GYRE_FOCUS_RELATED = GYRE_UI_FIELDS, GYRE_FOCUS_FIELDS };
enum { GYRE_ALT = GYRE_UI_FIELDS, GYRE_CONTROL_KEY, GYRE_META, GYRE_SHIFT, GYRE_MODIFIER_FIELDS };
enum {
    GYRE_MOUSE_BUTTON = GYRE_MODIFIER_FIELDS,
    GYRE_MOUSE_BUTTONS,
    GYRE_MOUSE_X,
    GYRE_MOUSE_Y,
    GYRE_MOUSE_RELATED,
    GYRE_MOUSE_SCREEN_X,
    GYRE_MOUSE_SCREEN_Y,
    GYRE_MOUSE_MOVEMENT_X,
    GYRE_MOUSE_MOVEMENT_Y,
    GYRE_MOUSE_FIELDS
};
enum {
    GYRE_POINTER_PRIMARY = GYRE_MOUSE_FIELDS,
    GYRE_POINTER_ID,
    GYRE_POINTER_TYPE,
    GYRE_POINTER_PRESSURE,
    GYRE_POINTER_FIELDS
};
enum {
    GYRE_KEY_CHAR_CODE = GYRE_MODIFIER_FIELDS,
    GYRE_KEY_CODE,
    GYRE_KEY_COMPOSING,
    GYRE_KEY,
    GYRE_KEY_KEY_CODE,
    GYRE_KEY_LOCATION,
    GYRE_KEY_REPEAT,
    GYRE_KEY_FIELDS
};
enum { GYRE_INPUT_DATA = GYRE_UI_FIELDS, GYRE_INPUT_TYPE, GYRE_INPUT_COMPOSING, GYRE_INPUT_FIELDS };
enum { GYRE_SUBMITTER };
enum { GYRE_TOGGLE_NEW, GYRE_TOGGLE_OLD };
enum { GYRE_HASH_NEW, GYRE_HASH_OLD };
enum { GYRE_POP_STATE };
enum {
    GYRE_STORAGE_KEY,
    GYRE_STORAGE_NEW,
    GYRE_STORAGE_OLD,
    GYRE_STORAGE_AREA,
    GYRE_STORAGE_URL,
    GYRE_STORAGE_FIELDS
};
enum { GYRE_MEDIA_MATCHES, GYRE_MEDIA_TEXT };

/* Bubbles, can be canceled and is composed, as most input events are. */
enum { GYRE_USER_EVENT = GYRE_EVENT_BUBBLES | GYRE_EVENT_CANCELABLE | GYRE_EVENT_COMPOSED };

/* A trusted event of a UIEvent class, whose view is the realm's window. */
gyre_event *gyre_new_ui_event(JSContext *ctx, const gyre_event_class *class, const char *type,
                              unsigned flags);
/* Fires the event in a DOM manipulation task, and releases it. */
void gyre_queue_event(gyre_target *target, gyre_event *event);
JSCFunction gyre_create_event;

#endif
