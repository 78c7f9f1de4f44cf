/* IndexedDB's keys, key paths and ranges. None belongs to a realm. */
#ifndef GYRE_WEB_DATABASE_KEYS_H
#define GYRE_WEB_DATABASE_KEYS_H

#include "web/idl/dom_exception.h"
#include "web/idl/scoped.h"

/* Bytes that sort as the keys do. No key is the start of another, so keys that are joined sort by
 * the first and then by the second, and all that start with KEY sort below KEY GYRE_KEY_TOP.
 * Names are keys too, since they sort by code unit and may hold anything. */
typedef gyre_text gyre_key;
#define GYRE_KEY_TOP "\xff"

typedef enum { GYRE_KEY_VALID, GYRE_KEY_INVALID, GYRE_KEY_THREW } gyre_key_status;

/* #convert-a-value-to-a-key, which adds to `out`. */
gyre_key_status gyre_key_try(JSContext *ctx, JSValueConst value, gyre_key *out);
/* These two return false with an exception pending. */
bool gyre_key_require(JSContext *ctx, JSValueConst value, gyre_key *out);
bool gyre_key_of_name(JSContext *ctx, JSValueConst value, gyre_key *out);
bool gyre_key_has_right_type(JSValueConst value);

void gyre_key_add_number(gyre_key *out, double number);
bool gyre_key_as_number(const gyre_key *key, double *out);
JSValue gyre_key_to_value(JSContext *ctx, const char *key); /* Reads one key. */
int gyre_key_compare(const char *a, size_t a_length, const char *b, size_t b_length);

static inline int gyre_key_order(const gyre_key *a, const gyre_key *b) {
    return gyre_key_compare(a->bytes, a->length, b->bytes, b->length);
}

/* key_paths.c */

typedef struct {
    gyre_text text; /* An array's paths have commas between them. */
    bool exists, is_array, is_valid;
} gyre_key_path;

/* Converts (DOMString or sequence<DOMString>). False with an exception pending. */
bool gyre_key_path_convert(JSContext *ctx, JSValueConst value, gyre_key_path *out);
JSValue gyre_key_path_to_value(JSContext *ctx, const gyre_key_path *path);
/* #evaluate-a-key-path-on-a-value, for a clone. Undefined stands for failure. */
JSValue gyre_key_path_evaluate(JSContext *ctx, const gyre_key_path *path, JSValueConst value);
/* Puts `key` into a clone. If that is NULL, it only says whether one could be. */
bool gyre_key_path_inject(JSContext *ctx, const gyre_key_path *path, JSValueConst value,
                          const gyre_key *key);

/* key_range.c */

/* All that is at least `from` and less than `to`. */
typedef struct {
    gyre_key from, to;
} gyre_key_range;

gyre_key_range gyre_key_range_everything(gyre_allocator *allocator);
void gyre_key_range_free(gyre_key_range *range);
/* Narrows a range to what is at or beyond `key`, or only beyond it, going up or else down. */
void gyre_key_range_cut(gyre_key_range *range, bool upwards, const char *key, size_t length,
                        bool is_open);
/* #convert-a-value-to-a-key-range, which narrows `range`. False with an exception pending. */
bool gyre_key_range_convert(JSContext *ctx, JSValueConst value, bool may_be_null,
                            gyre_key_range *range);

#endif
