/* Errors that script did not catch, as events at a global that is an event target. */
#ifndef GYRE_WEB_ERRORS_H
#define GYRE_WEB_ERRORS_H

#include "js/js.h"

/* reportError and the `error` event. Scripts are named from `origin`, which must outlive the realm.
 */
void gyre_web_install_errors(JSContext *ctx, const char *origin);
/* The `unhandledrejection` and `rejectionhandled` events. */
void gyre_web_install_rejections(JSContext *ctx);

/* If `error` says that a global of Node's is not defined, leaves a note on what to do. */
void gyre_web_advise_on(JSContext *ctx, JSValueConst error);

#endif
