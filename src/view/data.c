#include "view/data.h"

void gyre_data_parse(gyre_data *data, const char *json, size_t length) {
    JSRuntime *runtime = JS_NewRuntime();
    *data = (gyre_data){runtime ? JS_NewContext(runtime) : NULL, JS_UNDEFINED};
    if (!data->ctx) gyre_exit_for_memory();
    data->root = JS_ParseJSON(data->ctx, json, length, "data");
    if (JS_IsException(data->root)) data->root = JS_UNDEFINED;
}

void gyre_data_free(gyre_data *data) {
    JSRuntime *runtime = JS_GetRuntime(data->ctx);
    GYRE_EACH (const char *, string, &data->strings) JS_FreeCString(data->ctx, *string);
    GYRE_VECTOR_FREE(&gyre_malloc, &data->strings);
    JS_FreeValue(data->ctx, data->root);
    JS_FreeContext(data->ctx);
    JS_FreeRuntime(runtime);
}

/* The root keeps the value alive. */
static JSValueConst borrow(gyre_data *data, JSValue value) {
    JS_FreeValue(data->ctx, value);
    return value;
}

JSValueConst gyre_data_get(gyre_data *data, JSValueConst object, const char *key) {
    if (!JS_IsObject(object)) return JS_UNDEFINED;
    return borrow(data, JS_GetPropertyStr(data->ctx, object, key));
}

JSValueConst gyre_data_at(gyre_data *data, JSValueConst array, uint32_t index) {
    if (!JS_IsObject(array)) return JS_UNDEFINED;
    return borrow(data, JS_GetPropertyUint32(data->ctx, array, index));
}

uint32_t gyre_data_count(gyre_data *data, JSValueConst array) {
    if (JS_IsArray(data->ctx, array) <= 0) return 0;
    return JS_VALUE_GET_INT(gyre_data_get(data, array, "length"));
}

const char *gyre_data_string(gyre_data *data, JSValueConst value, size_t *length) {
    if (!JS_IsString(value)) return NULL;
    GYRE_PUSH(&gyre_malloc_or_exit, &data->strings, JS_ToCStringLen(data->ctx, length, value));
    return *GYRE_LAST(&data->strings);
}

const char *gyre_data_text(gyre_data *data, JSValueConst object, const char *key) {
    return gyre_data_string(data, gyre_data_get(data, object, key), NULL);
}
