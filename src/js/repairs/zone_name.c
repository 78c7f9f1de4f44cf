/* V8 ends the text of a date with the name of its time zone. */
#include "js/engine/slots.h"
#include "js/repairs/repairs.h"

#include <math.h>
#include <time.h>

static JSValue to_string(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                         int form) {
    JSValue plain = get_date_string(ctx, self, argc, argv, form);
    double ms = NAN;
    if (!JS_IsException(plain)) JS_ToFloat64(ctx, &ms, gyre_js_unbox(self));
    struct tm local;
    if (isnan(ms) || !localtime_r(&(time_t){(time_t)floor(ms / 1000)}, &local)) return plain;
    /* The C library knows only the short names of other zones. */
    bool is_utc = strcmp(local.tm_zone, "UTC") == 0;
    if (!is_utc) gyre_js_sample(ctx, "the name of the time zone");
    gyre_text text = {gyre_js_allocator(ctx)};
    const char *start = JS_ToCString(ctx, plain);
    gyre_text_format(&text, "%s (%s)", start,
                     is_utc ? "Coordinated Universal Time" : local.tm_zone);
    JS_FreeCString(ctx, start);
    gyre_js_assign(ctx, &plain, JS_NewStringLen(ctx, text.bytes, text.length));
    gyre_text_free(&text);
    return plain;
}

void gyre_repair_zone_name(JSContext *ctx) {
    gyre_repair_methods(ctx, "Date", (const char *[]){"toString", "toTimeString", NULL}, to_string);
}
