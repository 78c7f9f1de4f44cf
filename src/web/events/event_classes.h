/* The subclasses of Event that every kind of global has, with the indexes of their fields. */
#ifndef GYRE_WEB_EVENTS_EVENT_CLASSES_H
#define GYRE_WEB_EVENTS_EVENT_CLASSES_H

#include "web/events/event.h"

/* Installs EventTarget, Event and these classes. */
void gyre_web_install_events(JSContext *ctx);

extern const gyre_event_class gyre_custom_event;
enum { GYRE_CUSTOM_DETAIL, GYRE_CUSTOM_FIELDS };

/* In the order of the arguments of a global's `onerror`. */
extern const gyre_event_class gyre_error_event;
enum {
    GYRE_ERROR_MESSAGE,
    GYRE_ERROR_FILENAME,
    GYRE_ERROR_LINE,
    GYRE_ERROR_COLUMN,
    GYRE_ERROR_VALUE,
    GYRE_ERROR_FIELDS
};

extern const gyre_event_class gyre_rejection_event;
enum { GYRE_REJECTION_PROMISE, GYRE_REJECTION_REASON, GYRE_REJECTION_FIELDS };

/* Converters, named for their type and default. */
gyre_event_converter gyre_event_any, gyre_event_any_or_null, gyre_event_string,
    gyre_event_usv_string, gyre_event_unsigned;

#endif
