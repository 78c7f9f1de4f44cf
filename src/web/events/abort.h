/* DOM, #aborting-ongoing-activities */
#ifndef GYRE_WEB_EVENTS_ABORT_H
#define GYRE_WEB_EVENTS_ABORT_H

#include "js/engine/slots.h"
#include "web/events/event_target.h"

typedef struct gyre_following gyre_following;

/* A signal keeps its sources alive until it aborts. They keep it only if script has had it, so that
 * a request which is over leaves nothing on a signal that lives on. */
typedef struct {
    gyre_target target;
    JSValue reason;
    bool aborted, ran_algorithms, dependent, is_kept, is_of_request;
    uint32_t continuation; /* That in which Node started its timeout. */
    gyre_list algorithms;
    gyre_js_values sources, kept;
    gyre_following *followings; /* One for each source. */
    gyre_list dependents;       /* Of other signals' followings. */
} gyre_signal;

typedef struct {
    gyre_js_object object;
    JSValue signal;
} gyre_controller;

#define GYRE_SAMPLED_ABORT_ORDER "the order in which Node passes an abort on"

void gyre_web_install_abort(JSContext *ctx);

/* Steps to run on abort, once. Embed one, zeroed, in the operation that it stops. From _watch until
 * _unwatch it keeps the signal alive; call _unwatch whether it has run or not. */
typedef struct gyre_abort_watch gyre_abort_watch;
struct gyre_abort_watch {
    gyre_link link;
    gyre_signal *signal;
    void (*run)(gyre_abort_watch *self); /* NULL once it has run. */
};

/* The signal must not be aborted. */
void gyre_signal_watch(gyre_signal *signal, gyre_abort_watch *watch,
                       void (*run)(gyre_abort_watch *self));
void gyre_signal_unwatch(gyre_abort_watch *watch); /* Accepts one that watches nothing. */

/* DOM, #abortsignal-signal-abort. An undefined `reason` stands for an AbortError. */
void gyre_signal_abort(gyre_signal *signal, JSValueConst reason);
/* DOM, #create-a-dependent-abort-signal, from an array of signals. The caller releases it. */
gyre_signal *gyre_signal_new_dependent(JSContext *ctx, const gyre_js_interface *interface,
                                       JSValueConst signals, uint32_t count);
/* The same for a request, from one source or from NULL. Call _keep before script gets it. */
gyre_signal *gyre_signal_new_follower(JSContext *ctx, gyre_signal *source);
void gyre_signal_keep(gyre_signal *signal);
/* A dictionary's `signal`: an AbortSignal, undefined, or JS_EXCEPTION. */
JSValue gyre_signal_member(JSContext *ctx, JSValueConst dictionary);

#endif
