#include "js/refusals.h"

#include "js/engine/engine.h"

#include <stdlib.h>

#define SAMPLED "an API that gyre does not provide"
#define ADVICE "do without it, or define a stand-in"

enum { LONGEST_NAME = 64, LINES_NEAR = 2, COLUMNS_NEAR = 60 };

typedef struct {
    const char *owner;
    char name[LONGEST_NAME];
    uint64_t turn;
    gyre_engine_place place;
} absence;

typedef struct {
    absence last;
    bool expects_assertions;
    int unheard;  /* See gyre_js_ignore_absences. */
    char *hidden; /* The report of a refusal that an assertion may have caught. */
} refusals;

static void free_refusals(JSContext *ctx, void *state) {
    gyre_release(gyre_js_allocator(ctx), ((refusals *)state)->hidden);
}

static refusals *refusals_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(refusals), NULL, free_refusals};
    return gyre_js_shared_state(ctx, &type);
}

void gyre_js_expect_assertions(JSContext *ctx) {
    refusals *self = refusals_of(ctx);
    if (!self->expects_assertions) self->expects_assertions = true;
}

/* Assertion libraries have no more in common than how they name these functions. */
static bool is_within_assertion(JSContext *ctx) {
    bool found = false;
    for (gyre_engine_frame *frame = NULL; !found && (frame = gyre_engine_next_frame(ctx, frame));) {
        const char *name = get_prop_string(ctx, gyre_engine_frame_function(frame), GYRE_ATOM_NAME);
        found = name && (strcasestr(name, "throws") || strcasestr(name, "rejects") ||
                         strcasestr(name, "toThrow") || strcasestr(name, "shouldThrow"));
        JS_FreeCString(ctx, name);
    }
    return found;
}

static void keep_from_assertions(JSContext *ctx, const gyre_text *message) {
    refusals *self = refusals_of(ctx);
    if (self->hidden || !(self->expects_assertions || is_within_assertion(ctx))) return;
    gyre_text report = {gyre_js_allocator(ctx)}, frames = report;
    gyre_text_format(&report, "Refused: %s\n", message->bytes);
    gyre_js_add_current_stack(ctx, &frames);
    gyre_js_add_mapped_frames(ctx, &report, gyre_text_string(&frames));
    gyre_text_truncate(&report, report.length - (report.bytes[report.length - 1] == '\n'));
    gyre_text_free(&frames);
    self->hidden = report.bytes;
}

void gyre_js_forgive_refusals(JSContext *ctx) {
    refusals *self = refusals_of(ctx);
    gyre_release(gyre_js_allocator(ctx), self->hidden);
    self->hidden = NULL;
}

void gyre_js_see_failure(JSContext *ctx, const char *summary) {
    if (strstr(summary, GYRE_NOT_PROVIDED)) gyre_js_forgive_refusals(ctx);
}

void gyre_js_report_hidden_refusal(JSContext *ctx, gyre_sink *sink) {
    const char *report = refusals_of(ctx)->hidden;
    if (!report) return;
    gyre_text summary = {gyre_js_allocator(ctx)};
    gyre_text_add(&summary, report, strcspn(report, "\n"));
    sink->fail(sink, summary.bytes, report);
    gyre_text_free(&summary);
    gyre_js_forgive_refusals(ctx);
}

void gyre_js_ignore_absences(JSContext *ctx, int change) {
    refusals_of(ctx)->unheard += change;
}

bool gyre_js_ignores_absences(JSContext *ctx) {
    return refusals_of(ctx)->unheard;
}

JSValue gyre_js_refuse(JSContext *ctx, const char *what, const char *instead) {
    /* Script may catch this and go on, in a way that it would not in a browser. */
    gyre_js_sample(ctx, SAMPLED);
    gyre_text message = {gyre_js_allocator(ctx)};
    gyre_text_format(&message, "%s" GYRE_NOT_PROVIDED ": %s", what, instead);
    keep_from_assertions(ctx, &message);
    JSValue error = gyre_js_new_error(ctx, true, message.bytes);
    gyre_text_free(&message);
    return JS_Throw(ctx, error);
}

JSValue gyre_js_refuse_for_glue(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    const char *what = JS_ToCString(ctx, argv[0]), *instead = JS_ToCString(ctx, argv[1]);
    if (what && instead) gyre_js_refuse(ctx, what, instead);
    JS_FreeCString(ctx, what);
    JS_FreeCString(ctx, instead);
    return JS_EXCEPTION;
}

void gyre_js_note_missing(JSContext *ctx, const char *what, const char *instead) {
    gyre_js_sample(ctx, SAMPLED);
    gyre_js_note_once(ctx, "%s" GYRE_NOT_PROVIDED ": %s", what, instead);
}

static gyre_engine_place current_place(JSContext *ctx) {
    gyre_engine_place place = {0};
    gyre_engine_frame *frame = NULL;
    while ((frame = gyre_engine_next_frame(ctx, frame)) && !gyre_engine_frame_place(frame, &place))
        continue;
    return place;
}

static void add_refusal(gyre_text *out, const absence *missed) {
    if (missed->owner) gyre_text_format(out, "%s.", missed->owner);
    gyre_text_format(out, "%s" GYRE_NOT_PROVIDED ": " ADVICE, missed->name);
}

void gyre_js_note_absent(JSContext *ctx, const char *owner, const char *name) {
    if (refusals_of(ctx)->unheard) return;
    absence *last = &refusals_of(ctx)->last;
    *last = (absence){owner, .turn = gyre_loop_status_of(gyre_js_loop(ctx))->turns,
                      .place = current_place(ctx)};
    strncpy(last->name, name, LONGEST_NAME - 1);
    gyre_text note = {gyre_js_allocator(ctx)};
    add_refusal(&note, last);
    gyre_js_sample(ctx, SAMPLED);
    gyre_js_note_once(ctx, "%s", note.bytes);
    gyre_text_free(&note);
}

void gyre_js_note_incomplete_list(JSContext *ctx) {
    if (!refusals_of(ctx)->unheard)
        gyre_js_sample(ctx, "a list of properties, some of which gyre does not provide");
}

static bool is_near(gyre_engine_place from, gyre_engine_place to) {
    if (from.file != to.file || from.function_text != to.function_text) return false;
    return from.line == to.line ? abs(to.column - from.column) <= COLUMNS_NEAR
                                : to.line > from.line && to.line - from.line <= LINES_NEAR;
}

/* "NAME is not defined", "navigator.NAME is not a function" */
static bool names(const char *message, const char *name) {
    const char *end = strstr(message, " is not ");
    size_t length = strlen(name);
    if (!end || (size_t)(end - message) < length) return false;
    const char *start = end - length;
    return !strncmp(start, name, length) && (start == message || start[-1] == '.');
}

static bool is_about_undefined(const char *message) {
    static const char *const signs[] = {"of undefined",         "is not a constructor",
                                        "is not a function",    "'instanceof' right",
                                        "parent class must be", "Cannot convert undefined"};
    for (size_t i = 0; i < GYRE_COUNT(signs); i++)
        if (strstr(message, signs[i])) return true;
    return false;
}

bool gyre_js_blame_absence(JSContext *ctx, const char *message, gyre_text *out) {
    const absence *last = &refusals_of(ctx)->last;
    if (!*last->name) return false;
    bool is_fresh = last->turn == gyre_loop_status_of(gyre_js_loop(ctx))->turns &&
                    is_near(last->place, current_place(ctx));
    if (!names(message, last->name)) {
        if (!is_fresh || !is_about_undefined(message)) return false;
        gyre_text_format(out, "%s, probably because ", message);
    }
    add_refusal(out, last);
    keep_from_assertions(ctx, out);
    return true;
}
