/* console.table, drawn as Node draws it. */
#include "js/engine/slots.h"
#include "js/inspect/inspect.h"
#include "web/console/console.h"

#include <math.h>

typedef struct {
    size_t start, length; /* In the table's text. */
} cell;

typedef struct {
    JSAtom key; /* JS_ATOM_NULL unless it shows a property. */
    size_t width;
    GYRE_VECTOR(cell) cells; /* The title first. Rows past the end are blank. */
} column;

typedef struct {
    JSContext *ctx;
    gyre_text text;
    GYRE_VECTOR(column) named;
    column index, keys, values;
    bool names_fixed;
    size_t rows;
} table;

/* Makes the text from `start` on the column's cell in `row`. */
static void fill(table *self, column *into, size_t row, size_t start) {
    size_t length = self->text.length - start;
    size_t width = gyre_js_text_width(gyre_text_string(&self->text) + start, length);
    while (into->cells.count <= row) GYRE_PUSH(self->text.allocator, &into->cells, (cell){0});
    into->cells.items[row] = (cell){start, length};
    into->width = GYRE_MAX(into->width, width);
}

static void fill_title(table *self, column *into, const char *title) {
    size_t start = self->text.length;
    gyre_text_add_string(&self->text, title);
    fill(self, into, 0, start);
}

static void fill_key(table *self, column *into, size_t row, JSAtom key) {
    size_t start = self->text.length;
    JSValue name = JS_AtomToString(self->ctx, key);
    gyre_js_add_string(self->ctx, &self->text, name);
    JS_FreeValue(self->ctx, name);
    fill(self, into, row, start);
}

static bool list_keys(JSContext *ctx, JSValueConst object, JSPropertyEnum **keys, uint32_t *count) {
    return JS_GetOwnPropertyNames(ctx, keys, count, object,
                                  JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY) == 0;
}

static bool fill_value(table *self, column *into, JSValueConst value) {
    gyre_inspect_options options = gyre_inspect_defaults;
    options.depth = 0;
    options.max_array_length = 3;
    options.break_length = INFINITY;
    gyre_class kind = gyre_js_class(value);
    if (kind && kind != GYRE_CLASS_ARRAY && kind != GYRE_CLASS_TYPED_ARRAY) {
        JSPropertyEnum *keys;
        uint32_t count;
        if (!list_keys(self->ctx, value, &keys, &count)) return false;
        JS_FreePropertyEnum(self->ctx, keys, count);
        if (count > 2) options.depth = -1;
    }
    size_t start = self->text.length;
    bool ok = gyre_js_inspect_with(self->ctx, &self->text, value, &options);
    fill(self, into, self->rows, start);
    return ok;
}

/* Columns stand in the order of an object's keys: indices first. */
static column *column_for(table *self, JSAtom key) {
    GYRE_EACH (column, known, &self->named)
        if (known->key == key) return known;
    if (self->names_fixed) return NULL;
    GYRE_PUSH(self->text.allocator, &self->named, (column){0});
    column *at = GYRE_LAST(&self->named);
    uint64_t index = gyre_js_key_index(self->ctx, key);
    for (; at > self->named.items && (uint64_t)gyre_js_key_index(self->ctx, at[-1].key) > index;
         at--)
        at[0] = at[-1];
    *at = (column){JS_DupAtom(self->ctx, key)};
    fill_key(self, at, 0, key);
    return at;
}

static bool fill_properties(table *self, JSValueConst item) {
    JSPropertyEnum *keys;
    uint32_t count;
    int flags = JS_GPN_STRING_MASK | (self->names_fixed ? 0 : JS_GPN_ENUM_ONLY);
    if (JS_GetOwnPropertyNames(self->ctx, &keys, &count, item, flags) < 0) return false;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        column *into = column_for(self, keys[i].atom);
        if (!into) continue;
        JSValue value = JS_GetProperty(self->ctx, item, keys[i].atom);
        ok = !JS_IsException(value) && fill_value(self, into, value);
        JS_FreeValue(self->ctx, value);
    }
    JS_FreePropertyEnum(self->ctx, keys, count);
    return ok;
}

static bool read_object(table *self, JSValueConst data) {
    JSPropertyEnum *keys;
    uint32_t count;
    if (!list_keys(self->ctx, data, &keys, &count)) return false;
    fill_title(self, &self->index, "(index)");
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        fill_key(self, &self->index, ++self->rows, keys[i].atom);
        JSValue item = JS_GetProperty(self->ctx, data, keys[i].atom);
        if (JS_IsException(item))
            ok = false;
        else if (JS_IsObject(item))
            ok = fill_properties(self, item);
        else if (!self->names_fixed)
            ok = fill_value(self, &self->values, item);
        JS_FreeValue(self->ctx, item);
    }
    JS_FreePropertyEnum(self->ctx, keys, count);
    if (self->values.cells.count) fill_title(self, &self->values, "Values");
    return ok;
}

static bool read_collection(table *self, JSValueConst data) {
    bool pairs = gyre_js_yields_pairs(data), ok = true;
    fill_title(self, &self->index, "(iteration index)");
    if (pairs) fill_title(self, &self->keys, "Key");
    fill_title(self, &self->values, "Values");
    gyre_js_values items = {0};
    gyre_js_list_collection(self->ctx, data, SIZE_MAX, gyre_js_allocator(self->ctx), &items);
    for (size_t i = 0; ok && i < items.count; i += 1 + pairs) {
        JSValue index = JS_NewInt64(self->ctx, (int64_t)self->rows++);
        ok = fill_value(self, &self->index, index) &&
             (!pairs || fill_value(self, &self->keys, items.items[i])) &&
             fill_value(self, &self->values, items.items[i + pairs]);
    }
    gyre_js_free_values(self->ctx, &items);
    return ok;
}

static bool read_names(table *self, JSValueConst columns) {
    if (JS_IsUndefined(columns)) return true;
    uint32_t count = 0;
    JSValue names = gyre_js_to_sequence(self->ctx, columns, &count);
    bool ok = !JS_IsException(names);
    for (uint32_t i = 0; ok && i < count; i++) {
        JSValue name = JS_GetPropertyUint32(self->ctx, names, i);
        JSAtom key = JS_ValueToAtom(self->ctx, name);
        ok = key != JS_ATOM_NULL;
        if (ok) column_for(self, key);
        JS_FreeAtom(self->ctx, key);
        JS_FreeValue(self->ctx, name);
    }
    JS_FreeValue(self->ctx, names);
    self->names_fixed = true;
    return ok;
}

/* Every column in order, in use or not; NULL after the last. */
static column *column_at(table *self, size_t i) {
    if (i == 0) return &self->index;
    if (i <= self->named.count) return &self->named.items[i - 1];
    i -= self->named.count;
    return i == 1 ? &self->keys : i == 2 ? &self->values : NULL;
}

static void draw_rule(table *self, gyre_text *out, const char *left, const char *cross,
                      const char *right) {
    const column *at;
    for (size_t i = 0; (at = column_at(self, i)); i++) {
        if (!at->cells.count) continue;
        gyre_text_add_string(out, i ? cross : left);
        for (size_t k = 0; k < at->width + 2; k++) gyre_text_add_string(out, "─");
    }
    gyre_text_add_string(out, right);
}

static void draw_row(table *self, gyre_text *out, size_t row) {
    const column *at;
    for (size_t i = 0; (at = column_at(self, i)); i++) {
        if (!at->cells.count) continue;
        cell shown = row < at->cells.count ? at->cells.items[row] : (cell){0};
        const char *text = self->text.bytes + shown.start;
        gyre_text_add_string(out, "│ ");
        gyre_text_add(out, text, shown.length);
        gyre_text_add_repeated(out, ' ', at->width - gyre_js_text_width(text, shown.length) + 1);
    }
    gyre_text_add_string(out, "│\n");
}

bool gyre_web_add_table(JSContext *ctx, gyre_text *out, JSValueConst data, JSValueConst columns) {
    table self = {ctx, {gyre_js_allocator(ctx)}};
    gyre_class kind = gyre_js_class(data);
    bool is_collection = kind == GYRE_CLASS_MAP || kind == GYRE_CLASS_SET ||
                         kind == GYRE_CLASS_MAP_ITERATOR || kind == GYRE_CLASS_SET_ITERATOR;
    bool ok = is_collection ? read_collection(&self, data)
                            : read_names(&self, columns) && read_object(&self, data);
    if (ok) {
        draw_rule(&self, out, "┌", "┬", "┐\n");
        draw_row(&self, out, 0);
        draw_rule(&self, out, "├", "┼", "┤\n");
        for (size_t row = 1; row <= self.rows; row++) draw_row(&self, out, row);
        draw_rule(&self, out, "└", "┴", "┘");
    }
    column *at;
    for (size_t i = 0; (at = column_at(&self, i)); i++) {
        JS_FreeAtom(ctx, at->key);
        GYRE_VECTOR_FREE(self.text.allocator, &at->cells);
    }
    GYRE_VECTOR_FREE(self.text.allocator, &self.named);
    gyre_text_free(&self.text);
    return ok;
}
