/* IndexedDB, #range-construct and #keyrange */
#include "web/database/keys.h"

enum { LOWER, UPPER, BOTH, ONLY };

typedef struct {
    gyre_js_object object;
    gyre_key bounds[2]; /* Empty for none. */
    bool is_open[2];
} range_object;

gyre_key_range gyre_key_range_everything(gyre_allocator *allocator) {
    gyre_key_range range = {{allocator}, {allocator}};
    gyre_text_add_string(&range.to, GYRE_KEY_TOP);
    return range;
}

void gyre_key_range_free(gyre_key_range *range) {
    gyre_text_free(&range->from);
    gyre_text_free(&range->to);
}

void gyre_key_range_cut(gyre_key_range *range, bool upwards, const char *key, size_t length,
                        bool is_open) {
    gyre_key *end = upwards ? &range->from : &range->to;
    bool is_above = upwards == is_open;
    /* With the top after it, `key` is above whatever it is the start of. */
    int order = gyre_key_compare(key, length, end->bytes,
                                 is_above ? GYRE_MIN(length, end->length) : end->length);
    if (upwards ? order < 0 : order > 0 || (is_above && !order)) return;
    gyre_text_truncate(end, 0);
    gyre_text_add(end, key, length);
    if (is_above) gyre_text_add_string(end, GYRE_KEY_TOP);
}

bool gyre_key_range_convert(JSContext *ctx, JSValueConst value, bool may_be_null,
                            gyre_key_range *range) {
    if (gyre_js_is_nullish(value)) {
        if (!may_be_null) gyre_web_throw(ctx, "DataError", "No key or key range specified.");
        return may_be_null;
    }
    const range_object *given = gyre_js_as(ctx, value, &gyre_idl_IDBKeyRange);
    GYRE_TEXT(only);
    if (!given && !gyre_key_require(ctx, value, &only)) return false;
    for (int end = LOWER; end <= UPPER; end++) {
        const gyre_key *key = given ? &given->bounds[end] : &only;
        if (key->length)
            gyre_key_range_cut(range, end == LOWER, key->bytes, key->length,
                               given && given->is_open[end]);
    }
    return true;
}

static JSValue make(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int kind) {
    GYRE_OWNED range_object *range = gyre_js_create(ctx, &gyre_idl_IDBKeyRange);
    for (int end = LOWER; end <= UPPER; end++) {
        gyre_key *key = &range->bounds[end];
        int at = kind == BOTH ? end : 0;
        key->allocator = gyre_js_allocator(ctx);
        range->is_open[end] =
            kind == !end ||
            (kind != ONLY &&
             JS_ToBool(ctx, gyre_js_argument(argc, argv, kind == BOTH ? at + 2 : 1)));
        if (kind == ONLY && end == UPPER)
            gyre_text_add(key, range->bounds[LOWER].bytes, range->bounds[LOWER].length);
        else if (kind != !end && !gyre_key_require(ctx, argv[at], key))
            return JS_EXCEPTION;
    }
    int order = kind == BOTH ? gyre_key_order(&range->bounds[LOWER], &range->bounds[UPPER]) : -1;
    if (order > 0)
        return gyre_web_throw(ctx, "DataError", "The lower key is greater than the upper key.");
    if (!order && (range->is_open[LOWER] || range->is_open[UPPER]))
        return gyre_web_throw(ctx, "DataError",
                              "The keys are equal and one of the bounds is open.");
    return gyre_web_wrap(range);
}

static JSValue get_bound(JSContext *ctx, const range_object *range, int end) {
    const gyre_key *key = &range->bounds[end];
    return key->length ? gyre_key_to_value(ctx, key->bytes) : JS_UNDEFINED;
}

static JSValue get_open(JSContext *ctx, const range_object *range, int end) {
    return JS_NewBool(ctx, range->is_open[end]);
}

static JSValue includes(JSContext *ctx, const range_object *range, int argc, JSValueConst *argv) {
    GYRE_TEXT(key);
    if (!gyre_key_require(ctx, argv[0], &key)) return JS_EXCEPTION;
    for (int end = LOWER; end <= UPPER; end++) {
        int inside = gyre_key_order(&key, &range->bounds[end]) * (end == LOWER ? 1 : -1);
        if (range->bounds[end].length && inside < range->is_open[end]) return JS_FALSE;
    }
    return JS_TRUE;
}

static void finalize(void *object) {
    range_object *range = object;
    for (int end = LOWER; end <= UPPER; end++)
        if (range->bounds[end].allocator) gyre_text_free(&range->bounds[end]);
}

GYRE_INTERFACE(IDBKeyRange,
    .size = sizeof(range_object), .finalize = finalize,
    exact(
        lower = get_bound(LOWER),
        upper = get_bound(UPPER),
        lowerOpen = get_open(LOWER),
        upperOpen = get_open(UPPER),
        static only = make(ONLY),
        static lowerBound = make(LOWER),
        static upperBound = make(UPPER),
        static bound = make(BOTH),
        includes = includes));
