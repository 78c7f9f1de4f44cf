/* The subclasses of Event that every kind of global has. */
#ifndef GYRE_WEB_EVENTS_EVENT_CLASSES_H
#define GYRE_WEB_EVENTS_EVENT_CLASSES_H

#include "web/events/event.h"

/* Installs EventTarget, Event and these classes. */
void gyre_web_install_events(JSContext *ctx);

#endif
