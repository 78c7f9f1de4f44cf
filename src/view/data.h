/* Reads JSON, with the engine's parser. Values and strings are valid until the data is freed. A
 * member that is missing, or a member of what is no object, is undefined. */
#ifndef GYRE_VIEW_DATA_H
#define GYRE_VIEW_DATA_H

#include "base/vector.h"

#include <quickjs.h>

typedef struct {
    JSContext *ctx;
    JSValue root;
    GYRE_VECTOR(const char *) strings;
} gyre_data;

/* `json` ends in a NUL. The root is undefined if it is not valid. Free the data either way. */
void gyre_data_parse(gyre_data *data, const char *json, size_t length);
void gyre_data_free(gyre_data *data);

JSValueConst gyre_data_get(gyre_data *data, JSValueConst object, const char *key);
JSValueConst gyre_data_at(gyre_data *data, JSValueConst array, uint32_t index);
uint32_t gyre_data_count(gyre_data *data, JSValueConst array); /* 0 if it is no array. */
/* NULL if the value is no string. `length` may be NULL. */
const char *gyre_data_string(gyre_data *data, JSValueConst value, size_t *length);
const char *gyre_data_text(gyre_data *data, JSValueConst object, const char *key);

#endif
