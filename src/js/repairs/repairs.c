/* Source texts and stacks, read from what the engine records. */
#include "js/agent.h"

#include <stdio.h>
#include <stdlib.h>

void gyre_js_install_repairs(JSContext *ctx) {}

const char *gyre_js_source_text(JSContext *ctx, const char *file, size_t *length) {
    return NULL;
}

void gyre_js_add_error_stack(JSContext *ctx, gyre_text *text, JSValueConst error) {
    if (!JS_IsError(ctx, error)) return;
    JSValue stack = JS_GetPropertyStr(ctx, error, "stack");
    const char *frames = JS_IsString(stack) ? JS_ToCString(ctx, stack) : NULL;
    if (frames) gyre_text_add_string(text, frames);
    JS_FreeCString(ctx, frames);
    JS_FreeValue(ctx, stack);
}

static JSValue new_error(JSContext *ctx) {
    JSValue constructor = JS_GetPropertyStr(ctx, gyre_js_global(ctx), "Error");
    JSValue error = JS_CallConstructor(ctx, constructor, 0, NULL);
    JS_FreeValue(ctx, constructor);
    return error;
}

void gyre_js_add_current_stack(JSContext *ctx, gyre_text *text) {
    JSValue error = new_error(ctx);
    gyre_js_add_error_stack(ctx, text, error);
    JS_FreeValue(ctx, error);
}

gyre_js_site gyre_js_error_site(JSContext *ctx, JSValueConst error) {
    gyre_js_site site = {0};
    gyre_text text = {gyre_js_allocator(ctx)};
    gyre_js_add_error_stack(ctx, &text, error);
    for (const char *at = gyre_text_string(&text); (at = strstr(at, "    at ")); at++) {
        const char *open = at + strcspn(at, "(\n");
        const char *place = *open == '(' ? open + 1 : at + 7;
        if (sscanf(place, "%255[^:\n]:%d:%d", site.file, &site.line, &site.column) == 3) break;
        site = (gyre_js_site){0};
    }
    gyre_text_free(&text);
    return site;
}

gyre_js_site gyre_js_current_site(JSContext *ctx) {
    JSValue error = new_error(ctx);
    gyre_js_site site = gyre_js_error_site(ctx, error);
    JS_FreeValue(ctx, error);
    return site;
}
