/* What kind of object a value is, and the heading that says so. */
#include "js/inspect/inspector.h"

#include <inttypes.h>
#include <math.h>

static const char *class_name(const inspect_subject *subject) {
    static const char *const names[] = {
        [GYRE_CLASS_ARRAY] = "Array",
        [GYRE_CLASS_ERROR] = "Error",
        [GYRE_CLASS_NUMBER] = "Number",
        [GYRE_CLASS_STRING] = "String",
        [GYRE_CLASS_BOOLEAN] = "Boolean",
        [GYRE_CLASS_SYMBOL] = "Symbol",
        [GYRE_CLASS_DATE] = "Date",
        [GYRE_CLASS_MODULE] = "Module",
        [GYRE_CLASS_REGEXP] = "RegExp",
        [GYRE_CLASS_BUFFER] = "ArrayBuffer",
        [GYRE_CLASS_SHARED_BUFFER] = "SharedArrayBuffer",
        [GYRE_CLASS_TYPED_ARRAY] = "Uint8ClampedArray",
        "Int8Array",
        "Uint8Array",
        "Int16Array",
        "Uint16Array",
        "Int32Array",
        "Uint32Array",
        "BigInt64Array",
        "BigUint64Array",
        "Float16Array",
        "Float32Array",
        "Float64Array",
        [GYRE_CLASS_DATA_VIEW] = "DataView",
        [GYRE_CLASS_BIG_INT] = "BigInt",
        [GYRE_CLASS_MAP] = "Map",
        [GYRE_CLASS_SET] = "Set",
        [GYRE_CLASS_WEAK_MAP] = "WeakMap",
        [GYRE_CLASS_WEAK_SET] = "WeakSet",
        [GYRE_CLASS_PROMISE] = "Promise",
    };
    JSClassID id = JS_GetClassID(subject->value);
    return id < GYRE_COUNT(names) && names[id] ? names[id] : "Object";
}

/* The name of the constructor that `holder` offers, if `value` is an instance of it. */
static const char *offered_name(inspector *in, JSValueConst holder, JSValueConst value) {
    JSPropertyDescriptor own;
    if (!gyre_inspect_own(in, holder, in->atoms->constructor, &own)) return NULL;
    if (!JS_IsFunction(in->ctx, own.value)) return NULL;
    JSValueConst name = gyre_inspect_get(in, own.value, in->atoms->name);
    const char *text = JS_IsSymbol(name) ? "" : gyre_inspect_string(in, name);
    int is_instance = *text ? JS_IsInstanceOf(in->ctx, value, own.value) : 0;
    if (is_instance < 0) JS_FreeValue(in->ctx, JS_GetException(in->ctx));
    return is_instance > 0 ? text : NULL;
}

static const char *constructor_name(inspector *in, const inspect_subject *subject) {
    JSValueConst value = subject->value, parent = gyre_inspect_prototype(in, value), holder = value;
    if (subject->kind == GYRE_CLASS_ARRAY || subject->kind == GYRE_CLASS_OBJECT) {
        JSValueConst usual = gyre_inspect_hold(in, JS_GetClassProto(in->ctx, subject->kind));
        if (JS_StrictEq(in->ctx, parent, usual)) return class_name(subject);
    }
    for (int i = 0; i < MAX_PROTOTYPES && JS_IsObject(holder); i++) {
        const char *name = offered_name(in, holder, value);
        if (name) return name;
        holder = gyre_inspect_prototype(in, holder);
    }
    if (!JS_IsObject(parent)) return NULL;

    /* No ancestor has a name, so describe the nearest. */
    size_t start = in->out->length;
    gyre_text_format(in->out, "%s <", class_name(subject));
    gyre_inspect_options options = in->options;
    in->options.depth = in->level > options.depth ? -1 : options.depth - 1;
    in->options.custom_inspect = false;
    inspect_subject ancestor = {parent, gyre_js_class(parent)};
    const char *name = "Complex prototype";
    if (in->level <= options.depth && in->nesting < 8) {
        in->nesting++;
        name = constructor_name(in, &ancestor);
        in->nesting--;
    }
    in->options.depth = -1;
    if (name)
        put(in, name);
    else
        gyre_inspect_value(in, parent);
    in->options = options;
    put(in, ">");
    JSValueConst text = gyre_inspect_hold(in, JS_NewString(in->ctx, in->out->bytes + start));
    gyre_text_truncate(in->out, start);
    return gyre_inspect_string(in, text);
}

static const char *tag_of(inspector *in, JSValueConst value) {
    JSValueConst tag = gyre_inspect_try(in, value, in->atoms->tag);
    if (!JS_IsString(tag)) return "";
    JSPropertyDescriptor own;
    bool is_listed = gyre_inspect_own(in, value, in->atoms->tag, &own) &&
                     (in->options.show_hidden || own.flags & JS_PROP_ENUMERABLE);
    return is_listed ? "" : gyre_inspect_string(in, tag);
}

/* Such as an event's isTrusted: part of the interface, though it sits on the instance. */
static bool is_native_accessor(inspector *in, JSValueConst object, JSAtom key) {
    JSPropertyDescriptor own;
    if (!gyre_inspect_own(in, object, key, &own) || !JS_IsObject(own.getter)) return false;
    return gyre_js_class(own.getter) != GYRE_CLASS_FUNCTION;
}

static void list_keys(inspector *in, inspect_subject *subject) {
    if (in->failed) return;
    /* Asking whether a module's export is enumerable throws until it is initialised. */
    bool is_module = subject->kind == GYRE_CLASS_MODULE;
    int flags = JS_GPN_STRING_MASK;
    if (!is_module || in->options.show_hidden) flags |= JS_GPN_SYMBOL_MASK;
    if (!is_module && !in->options.show_hidden) flags |= JS_GPN_ENUM_ONLY;
    bool has_items = subject->is_list || subject->kind == GYRE_CLASS_STRING;
    JSPropertyEnum *keys;
    uint32_t count;
    in->failed = (has_items ? gyre_js_keys_beside_items : JS_GetOwnPropertyNames)(
                     in->ctx, &keys, &count, subject->value, flags) < 0;
    if (in->failed) return;
    bool is_platform_object = gyre_js_as(in->ctx, subject->value, NULL);
    for (uint32_t i = 0; i < count; i++) {
        if (is_platform_object && is_native_accessor(in, subject->value, keys[i].atom)) continue;
        if (has_items && gyre_js_key_index(in->ctx, keys[i].atom) >= 0) continue;
        GYRE_PUSH(in->allocator, &subject->keys, JS_DupAtom(in->ctx, keys[i].atom));
    }
    JS_FreePropertyEnum(in->ctx, keys, count);
}

static void write_tag(inspector *in, const char *tag, const char *unless) {
    if (*tag && !same_text(tag, unless)) gyre_text_format(in->out, " [%s]", tag);
}

void gyre_inspect_title(inspector *in, const inspect_subject *subject, const char *fallback,
                        int64_t size) {
    const char *name = subject->constructor, *dot = strrchr(subject->tag, '.');
    if (dot && dot != subject->tag && same_text(dot + 1, name)) name = subject->tag;
    if (name)
        put(in, name);
    else
        gyre_text_format(in->out, "[%s", fallback);
    if (size >= 0) gyre_text_format(in->out, "(%" PRId64 ")", size);
    if (!name) put(in, ": null prototype]");
    write_tag(in, subject->tag, name ? name : fallback);
}

static bool is_class(inspector *in, JSValueConst function) {
    if (gyre_js_class(function) != GYRE_CLASS_FUNCTION) return false;
    if (in->failed || !JS_IsConstructor(in->ctx, function)) return false;
    JSValueConst source = gyre_inspect_hold(in, js_function_toString(in->ctx, function, 0, NULL));
    return strncmp(gyre_inspect_string(in, source), "class", 5) == 0;
}

static void write_class(inspector *in, const inspect_subject *subject) {
    JSValueConst name = JS_UNDEFINED, parent = gyre_inspect_prototype(in, subject->value);
    if (gyre_inspect_own(in, subject->value, in->atoms->name, NULL))
        name = gyre_inspect_get(in, subject->value, in->atoms->name);
    put(in, "[class ");
    put(in, JS_ToBool(in->ctx, name) ? gyre_inspect_string(in, name) : "(anonymous)");
    if (subject->constructor) write_tag(in, subject->constructor, "Function");
    write_tag(in, subject->tag, subject->constructor);
    name = JS_IsObject(parent) ? gyre_inspect_get(in, parent, in->atoms->name) : JS_UNDEFINED;
    if (!subject->constructor)
        put(in, " extends [null prototype]");
    else if (JS_ToBool(in->ctx, name))
        gyre_text_format(in->out, " extends %s", gyre_inspect_string(in, name));
    put(in, "]");
}

static void write_function(inspector *in, const inspect_subject *subject) {
    const char *type = "Function";
    if (subject->kind == GYRE_CLASS_GENERATOR_FUNCTION) type = "GeneratorFunction";
    if (subject->kind == GYRE_CLASS_ASYNC_FUNCTION) type = "AsyncFunction";
    if (subject->kind == GYRE_CLASS_ASYNC_GENERATOR_FUNCTION) type = "AsyncGeneratorFunction";
    gyre_text_format(in->out, "[%s%s", type, subject->constructor ? "" : " (null prototype)");
    JSValueConst name = gyre_inspect_get(in, subject->value, in->atoms->name);
    bool is_anonymous = JS_IsString(name) && !JS_ToBool(in->ctx, name);
    put(in, is_anonymous ? " (anonymous)" : ": ");
    GYRE_PUSH(in->allocator, &in->ancestors, JS_VALUE_GET_PTR(subject->value));
    if (JS_IsString(name))
        put(in, gyre_inspect_string(in, name));
    else
        gyre_inspect_value(in, name);
    in->ancestors.count--;
    put(in, "]");
    if (subject->constructor && !same_text(subject->constructor, type))
        gyre_text_format(in->out, " %s", subject->constructor);
    write_tag(in, subject->tag, subject->constructor);
}

static void write_boxed(inspector *in, const inspect_subject *subject) {
    const char *type = class_name(subject), *constructor = subject->constructor;
    gyre_text_format(in->out, "[%s", type);
    if (!same_text(constructor, type))
        gyre_text_format(in->out, " (%s)", constructor ? constructor : "null prototype");
    put(in, ": ");
    bool colors = in->options.colors;
    in->options.colors = false;
    gyre_inspect_primitive(in, gyre_js_unbox(subject->value));
    in->options.colors = colors;
    put(in, "]");
    write_tag(in, subject->tag, constructor);
}

static void write_title_if_unusual(inspector *in, const inspect_subject *subject, int64_t size) {
    const char *usual = class_name(subject);
    if (same_text(subject->constructor, usual) && !*subject->tag) return;
    gyre_inspect_title(in, subject, usual, size);
    put(in, " ");
}

static void write_date(inspector *in, const inspect_subject *subject) {
    double time;
    JS_ToFloat64(in->ctx, &time, gyre_js_unbox(subject->value));
    write_title_if_unusual(in, subject, -1);
    if (isnan(time)) {
        put(in, "Invalid Date");
        return;
    }
    JSValue text = get_date_string(in->ctx, subject->value, 0, NULL, GYRE_DATE_AS_ISO);
    put(in, gyre_inspect_string(in, gyre_inspect_hold(in, text)));
}

static void write_regexp(inspector *in, const inspect_subject *subject) {
    char flags[9];
    gyre_js_regexp_flags(in->ctx, subject->value, flags);
    write_title_if_unusual(in, subject, -1);
    put(in, "/");
    JSValueConst source = gyre_inspect_hold(in, js_regexp_get_source(in->ctx, subject->value));
    gyre_js_add_string(in->ctx, in->out, source);
    gyre_text_format(in->out, "/%s", flags);
}

/* Writes the base of an object that has one, and returns the style it takes if it stands alone. */
static inspect_style write_base(inspector *in, inspect_subject *subject) {
    if (JS_IsFunction(in->ctx, subject->value)) {
        (is_class(in, subject->value) ? write_class : write_function)(in, subject);
        return STYLE_SPECIAL;
    }
    if (same_text(subject->constructor, "Object")) return STYLE_NONE;
    switch (subject->kind) {
    case GYRE_CLASS_REGEXP: write_regexp(in, subject); return STYLE_REGEXP;
    case GYRE_CLASS_DATE: write_date(in, subject); return STYLE_DATE;
    case GYRE_CLASS_STRING:
    case GYRE_CLASS_SYMBOL: write_boxed(in, subject); return STYLE_STRING;
    case GYRE_CLASS_NUMBER:
    case GYRE_CLASS_BOOLEAN:
    case GYRE_CLASS_BIG_INT: write_boxed(in, subject); return STYLE_NUMBER;
    default:
        if (subject->kind == GYRE_CLASS_ERROR ||
            gyre_inspect_inherits(in, subject->value, GYRE_CLASS_ERROR))
            gyre_inspect_error(in, subject);
        return STYLE_NONE;
    }
}

/* Writes up to the opening brace, and returns whether more than properties follow it. */
static bool write_opening(inspector *in, const inspect_subject *subject) {
    JSValueConst value = subject->value, buffer;
    int64_t size = -1;
    bool has_contents = true;
    switch (subject->kind) {
    case GYRE_CLASS_ARRAY:
        JS_ToInt64(in->ctx, &size, gyre_inspect_get(in, value, in->atoms->length));
        write_title_if_unusual(in, subject, size);
        put(in, "[");
        return size > 0;
    case GYRE_CLASS_ARGUMENTS:
    case GYRE_CLASS_MAPPED_ARGUMENTS: put(in, "[Arguments] {"); return false;
    case GYRE_CLASS_MAP_ITERATOR:
    case GYRE_CLASS_SET_ITERATOR:
        put(in, subject->kind == GYRE_CLASS_MAP_ITERATOR ? "[Map " : "[Set ");
        put(in, gyre_js_yields_pairs(value) ? "Entries] {" : "Iterator] {");
        return true;
    case GYRE_CLASS_TYPED_ARRAY: {
        gyre_js_view view = gyre_js_view_of(value, &buffer);
        size = (int64_t)(view.length / view.item_size);
        has_contents = size > 0 || in->options.show_hidden;
        break;
    }
    case GYRE_CLASS_MAP:
    case GYRE_CLASS_SET:
        size = (int64_t)gyre_js_list_collection(in->ctx, value, 0, NULL, NULL);
        has_contents = size > 0;
        break;
    case GYRE_CLASS_BUFFER:
    case GYRE_CLASS_SHARED_BUFFER:
    case GYRE_CLASS_DATA_VIEW:
    case GYRE_CLASS_PROMISE:
    case GYRE_CLASS_WEAK_MAP:
    case GYRE_CLASS_WEAK_SET:
    case GYRE_CLASS_MODULE: break;
    default:
        write_title_if_unusual(in, subject, -1);
        put(in, "{");
        return gyre_inspect_has_attributes(in, value);
    }
    gyre_inspect_title(in, subject, class_name(subject), size);
    put(in, subject->is_list ? " [" : " {");
    return has_contents;
}

static void write_too_deep(inspector *in, const inspect_subject *subject) {
    gyre_text_truncate(in->out, subject->start);
    const char *name = class_name(subject);
    if (subject->constructor) put(in, "[");
    gyre_inspect_title(in, subject, same_text(name, subject->tag) ? "Object" : name, -1);
    if (subject->constructor) put(in, "]");
    gyre_inspect_style(in, subject->start, STYLE_SPECIAL);
}

static void write_entries(inspector *in, inspect_subject *subject, bool has_contents) {
    void *object = JS_VALUE_GET_PTR(subject->value);
    GYRE_PUSH(in->allocator, &in->ancestors, object);
    in->latest_level = ++in->level;
    subject->first_entry = in->entries.count;
    if (has_contents) gyre_inspect_contents(in, subject);
    size_t first_sorted = subject->is_list ? in->entries.count : subject->first_entry;
    gyre_inspect_properties(in, subject);
    if (in->options.sorted) gyre_inspect_sort(in, first_sorted);
    for (size_t i = 0; i < in->circular.count; i++)
        if (in->circular.items[i] == object) subject->reference = i + 1;
    bool stays_open = subject->kind == GYRE_CLASS_MODULE ||
                      subject->kind == GYRE_CLASS_MAP_ITERATOR ||
                      subject->kind == GYRE_CLASS_SET_ITERATOR;
    if (in->entries.count > subject->first_entry || stays_open)
        gyre_inspect_lay_out(in, subject);
    else
        put(in, subject->is_list ? "]" : "}");
    in->level--;
    in->ancestors.count--;
}

void gyre_inspect_object(inspector *in, JSValueConst value) {
    inspect_subject subject = {value, gyre_js_class(value), .start = in->out->length};
    subject.is_list = subject.kind == GYRE_CLASS_ARRAY || subject.kind == GYRE_CLASS_TYPED_ARRAY;
    subject.constructor = constructor_name(in, &subject);
    subject.tag = tag_of(in, value);
    list_keys(in, &subject);
    bool too_deep = in->level > in->options.depth;
    if (in->options.show_hidden && !too_deep) gyre_inspect_list_inherited(in, &subject);

    inspect_style style = write_base(in, &subject);
    subject.opening = in->out->length;
    bool has_base = subject.opening > subject.start;
    if (has_base && (!subject.keys.count || (too_deep && subject.kind == GYRE_CLASS_REGEXP))) {
        gyre_inspect_style(in, subject.start, style);
    } else {
        if (has_base) put(in, "{");
        bool has_contents = !has_base && write_opening(in, &subject);
        if (!has_contents && !subject.keys.count)
            put(in, subject.is_list ? "]" : "}");
        else if (too_deep)
            write_too_deep(in, &subject);
        else
            write_entries(in, &subject, has_contents);
    }
    GYRE_EACH (JSAtom, key, &subject.keys) JS_FreeAtom(in->ctx, *key);
    GYRE_VECTOR_FREE(in->allocator, &subject.keys);
}
