/* DOM, #aborting-ongoing-activities */
#ifndef GYRE_WEB_EVENTS_ABORT_H
#define GYRE_WEB_EVENTS_ABORT_H

#include "js/engine/slots.h"
#include "web/events/event_target.h"

/* A signal and its sources keep each other alive until it aborts, where the standard holds both
 * weakly. That costs memory, but only a weak reference can tell. */
typedef struct {
    gyre_target target;
    JSValue reason;
    bool aborted, ran_algorithms, dependent;
    uint32_t continuation; /* That in which Node started its timeout. */
    gyre_list algorithms;
    gyre_js_values sources, dependents;
} gyre_signal;

typedef struct {
    gyre_js_object object;
    JSValue signal;
} gyre_controller;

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
/* A dictionary's `signal`: an AbortSignal, undefined, or JS_EXCEPTION. */
JSValue gyre_signal_member(JSContext *ctx, JSValueConst dictionary);

#endif
