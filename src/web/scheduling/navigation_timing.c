/* Navigation Timing, #obsolete: `performance.timing` and `performance.navigation`. */
#include "base/memory/canon.h"
#include "loop/looks.h"
#include "web/scheduling/performance.h"

/* The page's own text is there from the start, and nothing was unloaded or redirected before it. */
enum { AT_START = GYRE_MILESTONES, NEVER };

static const struct {
    const char *name;
    int when;
} attributes[] = {{"navigationStart", AT_START},
                  {"unloadEventStart", NEVER},
                  {"unloadEventEnd", NEVER},
                  {"redirectStart", NEVER},
                  {"redirectEnd", NEVER},
                  {"fetchStart", AT_START},
                  {"domainLookupStart", AT_START},
                  {"domainLookupEnd", AT_START},
                  {"connectStart", AT_START},
                  {"connectEnd", AT_START},
                  {"secureConnectionStart", NEVER},
                  {"requestStart", AT_START},
                  {"responseStart", AT_START},
                  {"responseEnd", AT_START},
                  {"domLoading", AT_START},
                  {"domInteractive", GYRE_DOM_INTERACTIVE},
                  {"domContentLoadedEventStart", GYRE_CONTENT_EVENT_START},
                  {"domContentLoadedEventEnd", GYRE_CONTENT_EVENT_END},
                  {"domComplete", GYRE_DOM_COMPLETE},
                  {"loadEventStart", GYRE_LOAD_EVENT_START},
                  {"loadEventEnd", GYRE_LOAD_EVENT_END}};

typedef struct {
    gyre_time times[GYRE_MILESTONES];
    unsigned reached;
} milestones;

static void describe(void *state, gyre_canon *canon) {
    const milestones *self = state;
    gyre_canon_set_aside(canon, self->times, sizeof self->times, GYRE_FACET_CLOCK);
}

static milestones *milestones_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(milestones), .describe = describe};
    return gyre_js_state(ctx, &type);
}

void gyre_web_reach_milestone(JSContext *ctx, gyre_milestone milestone) {
    milestones *self = milestones_of(ctx);
    self->times[milestone] = gyre_loop_note_time(gyre_js_loop(ctx));
    self->reached |= 1U << milestone;
}

/* Since the page began, or -1 if that has not happened. */
static double time_of(JSContext *ctx, size_t attribute) {
    milestones *self = milestones_of(ctx);
    int when = attributes[attribute].when;
    gyre_loop_look(gyre_js_loop(ctx), GYRE_FACET_CLOCK);
    if (when == AT_START) return 0;
    return self->reached & 1U << when ? gyre_js_reveal_time(ctx, &self->times[when]) : -1;
}

bool gyre_web_find_navigation_time(JSContext *ctx, gyre_name name, double *out) {
    if (!gyre_js_as(ctx, gyre_js_global(ctx), &gyre_idl_Window)) return false;
    for (size_t i = 0; i < GYRE_COUNT(attributes); i++) {
        if (!gyre_web_name_is(ctx, name, attributes[i].name)) continue;
        *out = time_of(ctx, i);
        return true;
    }
    return false;
}

static JSValue get(JSContext *ctx, const gyre_js_object *timing, size_t attribute) {
    double time = time_of(timing->ctx, attribute);
    return JS_NewInt64(ctx, time < 0 ? 0 : gyre_js_epoch_ms(timing->ctx) + (int64_t)time);
}

static JSValue timing_to_json(JSContext *ctx, const gyre_js_object *timing, int argc,
                              JSValueConst *argv) {
    JSValue json = JS_NewObject(ctx);
    for (size_t i = 0; i < GYRE_COUNT(attributes); i++)
        JS_DefinePropertyValueStr(ctx, json, attributes[i].name, get(ctx, timing, i),
                                  JS_PROP_C_W_E);
    return json;
}

GYRE_INTERFACE(PerformanceTiming,
    navigationStart = get(0), unloadEventStart = get(1), unloadEventEnd = get(2),
    redirectStart = get(3), redirectEnd = get(4), fetchStart = get(5), domainLookupStart = get(6),
    domainLookupEnd = get(7), connectStart = get(8), connectEnd = get(9),
    secureConnectionStart = get(10), requestStart = get(11), responseStart = get(12),
    responseEnd = get(13), domLoading = get(14), domInteractive = get(15),
    domContentLoadedEventStart = get(16), domContentLoadedEventEnd = get(17), domComplete = get(18),
    loadEventStart = get(19), loadEventEnd = get(20),
    toJSON = timing_to_json);

static JSValue get_zero(JSContext *ctx, void *navigation) {
    return JS_NewInt32(ctx, 0);
}

static JSValue navigation_to_json(JSContext *ctx, void *navigation, int argc, JSValueConst *argv) {
    JSValue json = JS_NewObject(ctx);
    JS_DefinePropertyValueStr(ctx, json, "type", JS_NewInt32(ctx, 0), JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, json, "redirectCount", JS_NewInt32(ctx, 0), JS_PROP_C_W_E);
    return json;
}

GYRE_INTERFACE(PerformanceNavigation,
    type = get_zero,
    redirectCount = get_zero,
    toJSON = navigation_to_json);
