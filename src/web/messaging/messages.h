/* HTML, #comms: MessageEvent, and the channels that deliver one. */
#ifndef GYRE_WEB_MESSAGING_MESSAGES_H
#define GYRE_WEB_MESSAGING_MESSAGES_H

#include "web/clone/clone.h"
#include "web/events/event_target.h"

/* Installs MessageEvent, MessageChannel and MessagePort. */
void gyre_web_install_ports(JSContext *ctx);
/* `origin` is copied. */
void gyre_web_install_broadcast(JSContext *ctx, const char *origin);

/* Fires `message` at the target, or `messageerror` if the clone cannot be rebuilt in its realm.
 * `origin` may be NULL, for the empty string, and so may `source`. */
void gyre_web_deliver_message(gyre_target *target, gyre_clone *clone, const char *origin,
                              gyre_target *source);

void gyre_web_install_window_messages(JSContext *ctx);
/* The steps of postMessage, called in `ctx` on the window of the realm `receiver`. */
JSValue gyre_web_post_to_window(JSContext *ctx, JSContext *window, int argc, JSValueConst *argv);

#endif
