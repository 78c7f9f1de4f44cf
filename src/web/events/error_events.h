/* Errors that script did not catch, as events at a global that is an event target. */
#ifndef GYRE_WEB_EVENTS_ERROR_EVENTS_H
#define GYRE_WEB_EVENTS_ERROR_EVENTS_H

#include "web/events/event_target.h"

/* reportError and the `error` event. */
void gyre_web_install_errors(JSContext *ctx);
/* Passes what the realm does not handle to `worker`, in another agent, until `*terminated`. */
void gyre_web_relay_errors(JSContext *ctx, gyre_target *worker, const bool *terminated);
/* The `unhandledrejection` and `rejectionhandled` events. */
void gyre_web_install_rejections(JSContext *ctx);

/* If `error` says that a global of Node's is not defined, leaves a note on what to do. */
void gyre_web_advise_on(JSContext *ctx, JSValueConst error);

#endif
