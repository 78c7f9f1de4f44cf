/* Uncaught errors, written for a person. */
#include "js/agent.h"
#include "js/bindings/binding.h"
#include "js/inspect/inspect.h"
#include "js/refusals.h"

#include <string.h>

/* Of a long line, such as minified code has, only this many characters round the column are shown.
 */
enum { EXCERPT_BEFORE = 80, EXCERPT_AFTER = 60 };

static const char *next_character(const char *at, const char *end) {
    do at++;
    while (at < end && (*at & 0xc0) == 0x80);
    return at;
}

static void add_marked_line(gyre_text *text, const char *start, const char *end, int column) {
    int before = GYRE_MAX(column - 1, 0);
    for (; before > EXCERPT_BEFORE && start < end; before--) start = next_character(start, end);
    const char *stop = start;
    for (int i = 0; i < before + EXCERPT_AFTER && stop < end; i++) stop = next_character(stop, end);
    gyre_text_add(text, start, (size_t)(stop - start));
    gyre_text_add_string(text, "\n");
    for (const char *at = start; before-- > 0 && at < end; at = next_character(at, end))
        gyre_text_add_string(text, *at == '\t' ? "\t" : " ");
    gyre_text_add_string(text, "^\n");
}

const char *gyre_js_map_site(JSContext *ctx, gyre_js_site *site) {
    gyre_site_mapper *mapper = gyre_js_of(ctx)->config.mapper;
    return mapper && site->file[0] ? mapper->map(mapper, ctx, site) : NULL;
}

static void add_excerpt(JSContext *ctx, gyre_text *text, const gyre_js_site *site,
                        const char *original) {
    if (!site->file[0]) return;
    gyre_text_format(text, "%s:%d:%d\n", site->file, site->line, site->column);
    size_t length = original ? strlen(original) : 0;
    const char *start = original ? original : gyre_js_source_text(ctx, site->file, &length);
    if (!start || !length) return;
    const char *end = start + length, *newline = memchr(start, '\n', length);
    for (int line = 1; line < site->line; line++) {
        if (!newline) return;
        start = newline + 1;
        newline = memchr(start, '\n', (size_t)(end - start));
    }
    if (newline) end = newline;
    if (end > start && end[-1] == '\r') end--;
    add_marked_line(text, start, end, site->column);
}

void gyre_js_add_excerpt(JSContext *ctx, gyre_text *text, const gyre_js_site *site) {
    add_excerpt(ctx, text, site, NULL);
}

static bool add_description(JSContext *ctx, gyre_text *text, JSValueConst error, bool has_stack) {
    if (!has_stack && !JS_IsString(error)) return gyre_js_inspect(ctx, text, error);
    size_t length;
    const char *description = JS_ToCStringLen(ctx, &length, error);
    if (description) gyre_text_add(text, description, length);
    JS_FreeCString(ctx, description);
    return description;
}

static void end_without_newline(gyre_text *text) {
    if (text->bytes[text->length - 1] == '\n') gyre_text_truncate(text, text->length - 1);
}

/* Libraries that predate classes make their errors by hand, with a stack of their own. */
static bool inherits_from_error(JSContext *ctx, JSValueConst value) {
    JSValue constructor = JS_GetPropertyStr(ctx, gyre_js_global(ctx), "Error");
    int inherits = JS_IsException(constructor) ? -1 : JS_IsInstanceOf(ctx, value, constructor);
    if (inherits < 0) JS_FreeValue(ctx, JS_GetException(ctx));
    JS_FreeValue(ctx, constructor);
    return inherits > 0;
}

void gyre_js_describe_failure(JSContext *ctx, const char *prefix, JSValueConst error,
                              gyre_text *summary, gyre_text *report) {
    gyre_text stack = {gyre_js_allocator(ctx)};
    gyre_guard_lend_stack(ctx, 1);
    gyre_js_site site = gyre_js_error_site(ctx, error);
    gyre_js_add_error_stack(ctx, &stack, error);
    gyre_text_format(summary, "%s ", prefix);
    if (!add_description(ctx, summary, error,
                         JS_IsError(ctx, error) ||
                             (stack.length &&
                              (gyre_js_as(ctx, error, NULL) || inherits_from_error(ctx, error))))) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        gyre_text_add_string(summary, "exception that cannot be printed");
    }
    gyre_guard_lend_stack(ctx, -1);
    const char *original = gyre_js_map_site(ctx, &site);
    add_excerpt(ctx, report, &site, original);
    gyre_text_format(report, "%s\n", summary->bytes);
    gyre_js_add_mapped_frames(ctx, report, gyre_text_string(&stack));
    end_without_newline(report);
    gyre_text_free(&stack);
}

void gyre_js_record_failure(JSContext *ctx, const char *summary, const char *report) {
    gyre_js *js = gyre_js_of(ctx);
    if (js->halted) return;
    gyre_js_see_failure(ctx, summary);
    gyre_guard_count_output(ctx, strlen(report));
    js->config.sink->fail(js->config.sink, summary, report);
}

void gyre_js_fail(JSContext *ctx, const char *prefix, JSValueConst error) {
    gyre_text summary = {gyre_js_allocator(ctx)}, report = summary;
    gyre_js_enter(ctx);
    gyre_js_describe_failure(ctx, prefix, error, &summary, &report);
    gyre_js_record_failure(ctx, summary.bytes, report.bytes);
    gyre_text_free(&summary);
    gyre_text_free(&report);
    gyre_js_leave(ctx);
}

void gyre_js_set_error_handler(JSContext *ctx, gyre_js_error_handler *handler) {
    gyre_realm_of(ctx)->error_handler = handler;
}

void gyre_js_report(JSContext *ctx, JSValueConst error) {
    gyre_js_error_handler *handler = gyre_realm_of(ctx)->error_handler;
    if (gyre_js_of(ctx)->halted) return;
    gyre_guard_lend_stack(ctx, 1);
    if (!handler || !handler(ctx, error)) gyre_js_fail(ctx, "Uncaught", error);
    gyre_guard_lend_stack(ctx, -1);
}

void gyre_js_report_pending(JSContext *ctx) {
    JSValue error = JS_GetException(ctx);
    gyre_js_report(ctx, error);
    JS_FreeValue(ctx, error);
}
