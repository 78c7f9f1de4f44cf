/* Fetch, #headers-class. Names and values are kept as the bytes that are sent. */
#include "web/fetch/fetch.h"

#include <ctype.h>

bool gyre_is_http_token(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && (!text[i] || !strchr("!#$%&'*+-.^_`|~", text[i])))
            return false;
    return length;
}

JSValue gyre_header_value(JSContext *ctx, const char *value) {
    if (!value) return JS_NULL;
    gyre_text text = {gyre_js_allocator(ctx)};
    for (uint8_t encoded[6]; *value; value++)
        gyre_text_add(&text, (char *)encoded, (size_t)unicode_to_utf8(encoded, (uint8_t)*value));
    JSValue string = JS_NewStringLen(ctx, gyre_text_string(&text), text.length);
    gyre_text_free(&text);
    return string;
}

/* Web IDL, #es-ByteString, and then Fetch, #concept-header-value-normalize */
static bool to_value(JSContext *ctx, JSValueConst given, gyre_text *out) {
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, given), *at = text;
    if (!text) return false;
    const char *end = text + length;
    at += strspn(at, " \t\r\n");
    while (end > at && end[-1] && strchr(" \t\r\n", end[-1])) end--;
    gyre_text_add(out, "", 0);
    for (; at < end && (uint8_t)*at <= 0xc3 && !strchr("\r\n", *at); at++) {
        char byte = *at;
        if (byte & 0x80) byte = (char)((byte & 3) << 6 | (*++at & 0x3f));
        gyre_text_add(out, &byte, 1);
    }
    bool ok = at >= end;
    if (!ok) JS_ThrowTypeError(ctx, "\"%.100s\" is not a valid header value", text);
    JS_FreeCString(ctx, text);
    return ok;
}

static bool to_name(JSContext *ctx, JSValueConst given, gyre_text *out) {
    if (!gyre_js_add_string(ctx, out, given)) return false;
    if (!gyre_is_http_token(out->bytes, out->length)) {
        JS_ThrowTypeError(ctx, "\"%.100s\" is not a valid header name", gyre_text_string(out));
        return false;
    }
    for (char *at = out->bytes; *at; at++) *at = (char)tolower((unsigned char)*at);
    return true;
}

/* Fetch, #forbidden-request-header */
static bool is_forbidden(const char *name) {
    return strncmp(name, "proxy-", 6) == 0 || strncmp(name, "sec-", 4) == 0 ||
           gyre_header_list_has(
               "accept-charset accept-encoding access-control-request-headers "
               "access-control-request-method connection content-length cookie cookie2 date dnt "
               "expect host keep-alive origin referer set-cookie te trailer transfer-encoding "
               "upgrade via",
               name);
}

static bool allows(gyre_headers_guard guard, gyre_header header) {
    if (guard == GYRE_GUARD_REQUEST) return !is_forbidden(header.name);
    if (guard == GYRE_GUARD_NO_CORS) return gyre_header_is_safelisted(header);
    return guard != GYRE_GUARD_RESPONSE ||
           !gyre_header_list_has("set-cookie set-cookie2", header.name);
}

static void free_header(gyre_allocator *allocator, gyre_header header) {
    gyre_release(allocator, (char *)header.name);
    gyre_release(allocator, (char *)header.value);
}

static void remove_named(gyre_header_list *self, const char *name) {
    size_t kept = 0;
    GYRE_EACH (gyre_header, header, &self->list) {
        if (strcmp(header->name, name) == 0)
            free_header(gyre_js_allocator(self->object.ctx), *header);
        else
            self->list.items[kept++] = *header;
    }
    self->list.count = kept;
}

/* Fetch, #concept-header-list-sort-and-combine, done as each is added. */
static void add(gyre_header_list *self, gyre_header header) {
    if (!allows(self->guard, header)) return;
    gyre_text value = {gyre_js_allocator(self->object.ctx)};
    const char *earlier = gyre_headers_get(gyre_header_list_view(self), header.name);
    if (earlier && strcmp(header.name, "set-cookie") != 0) {
        gyre_text_format(&value, "%s, ", earlier);
        remove_named(self, header.name);
    }
    gyre_text_add_string(&value, header.value);
    GYRE_PUSH(value.allocator, &self->list, header);
    gyre_header *slot = GYRE_LAST(&self->list);
    for (; slot > self->list.items && strcmp(slot[-1].name, header.name) > 0; slot--)
        slot[0] = slot[-1];
    *slot = (gyre_header){gyre_copy_text(value.allocator, header.name, strlen(header.name)),
                          value.bytes};
}

gyre_header_list *gyre_header_list_new(JSContext *ctx, gyre_headers_guard guard) {
    gyre_header_list *self = gyre_js_create(ctx, &gyre_idl_Headers);
    self->guard = gyre_js_manners_of(ctx)->is_server && guard != GYRE_GUARD_IMMUTABLE
                      ? GYRE_GUARD_NONE
                      : guard;
    return self;
}

gyre_header_list *gyre_header_list_copy(const gyre_header_list *from, gyre_headers_guard guard) {
    gyre_header_list *self = gyre_header_list_new(from->object.ctx, guard);
    GYRE_EACH (gyre_header, header, &from->list) add(self, *header);
    return self;
}

gyre_header_list *gyre_header_list_of(JSContext *ctx, const gyre_resource *resource,
                                      bool with_credentials) {
    gyre_header_list *self = gyre_header_list_new(ctx, GYRE_GUARD_IMMUTABLE);
    GYRE_EACH (const gyre_header, header, &resource->headers)
        if (gyre_resource_exposes(resource, header->name, with_credentials)) add(self, *header);
    return self;
}

void gyre_header_list_default(gyre_header_list *self, const char *name, const char *value) {
    if (*value && !gyre_headers_get(gyre_header_list_view(self), name))
        add(self, (gyre_header){name, value});
}

enum { APPEND, SET, DELETE, GET, HAS };

static JSValue join_cookies(JSContext *ctx, const gyre_header_list *self, const char *name) {
    gyre_text joined = {gyre_js_allocator(ctx)};
    GYRE_EACH (gyre_header, header, &self->list)
        if (strcmp(header->name, name) == 0)
            gyre_text_format(&joined, "%s%s", joined.bytes ? ", " : "", header->value);
    JSValue value = gyre_header_value(ctx, joined.bytes);
    gyre_text_free(&joined);
    return value;
}

static JSValue apply(gyre_header_list *self, gyre_header header, int operation) {
    JSContext *ctx = self->object.ctx;
    const char *present = gyre_headers_get(gyre_header_list_view(self), header.name);
    if (operation == HAS) return JS_NewBool(ctx, present != NULL);
    if (operation == GET)
        return strcmp(header.name, "set-cookie") == 0 ? join_cookies(ctx, self, header.name)
                                                      : gyre_header_value(ctx, present);
    if (self->guard == GYRE_GUARD_IMMUTABLE)
        return JS_ThrowTypeError(ctx, "these headers cannot be changed");
    if (operation == DELETE || (operation == SET && allows(self->guard, header)))
        remove_named(self, header.name);
    if (operation != DELETE) add(self, header);
    return JS_UNDEFINED;
}

static JSValue convert_and_apply(gyre_header_list *self, JSValueConst *argv, int operation) {
    JSContext *ctx = self->object.ctx;
    gyre_text name = {gyre_js_allocator(ctx)}, value = name;
    bool ok = to_name(ctx, argv[0], &name) && (operation > SET || to_value(ctx, argv[1], &value));
    JSValue result =
        ok ? apply(self, (gyre_header){name.bytes, value.bytes}, operation) : JS_EXCEPTION;
    gyre_text_free(&name);
    gyre_text_free(&value);
    return result;
}

bool gyre_header_list_append(gyre_header_list *self, JSValueConst name, JSValueConst value) {
    return !JS_IsException(convert_and_apply(self, (JSValueConst[]){name, value}, APPEND));
}

/* Takes over both values. */
static bool append_owned(gyre_header_list *self, JSValue name, JSValue value) {
    bool ok = !JS_IsException(value) && gyre_header_list_append(self, name, value);
    JS_FreeValue(self->object.ctx, name);
    JS_FreeValue(self->object.ctx, value);
    return ok;
}

static bool fill_from_pairs(JSContext *ctx, gyre_header_list *self, JSValueConst init) {
    uint32_t count, length;
    JSValue pairs = gyre_js_to_sequence(ctx, init, &count);
    bool ok = !JS_IsException(pairs);
    for (uint32_t i = 0; ok && i < count; i++) {
        JSValue pair = JS_GetPropertyUint32(ctx, pairs, i);
        gyre_js_assign(ctx, &pair, gyre_js_to_sequence(ctx, pair, &length));
        if (!JS_IsException(pair) && length != 2)
            gyre_js_assign(ctx, &pair, JS_ThrowTypeError(ctx, "a header is a name and a value"));
        ok = !JS_IsException(pair) && append_owned(self, JS_GetPropertyUint32(ctx, pair, 0),
                                                   JS_GetPropertyUint32(ctx, pair, 1));
        JS_FreeValue(ctx, pair);
    }
    JS_FreeValue(ctx, pairs);
    return ok;
}

bool gyre_header_list_fill(gyre_header_list *self, JSValueConst init) {
    JSContext *ctx = self->object.ctx;
    if (JS_IsUndefined(init) || JS_IsException(init)) return JS_IsUndefined(init);
    if (!JS_IsObject(init)) {
        JS_ThrowTypeError(ctx, "headers must be an object or a list of pairs");
        return false;
    }
    int iterable = gyre_js_is_iterable(ctx, init);
    if (iterable) return iterable > 0 && fill_from_pairs(ctx, self, init);
    JSPropertyEnum *keys;
    uint32_t count;
    if (JS_GetOwnPropertyNames(ctx, &keys, &count, init, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY) < 0)
        return false;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = append_owned(self, JS_AtomToString(ctx, keys[i].atom),
                          JS_GetProperty(ctx, init, keys[i].atom));
    JS_FreePropertyEnum(ctx, keys, count);
    return ok;
}

static JSValue construct(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv) {
    gyre_header_list *self = gyre_js_construct(ctx, new_target, &gyre_idl_Headers);
    if (self && gyre_header_list_fill(self, gyre_js_argument(argc, argv, 0)))
        return self->object.self;
    gyre_web_release(self);
    return JS_EXCEPTION;
}

static JSValue operate(JSContext *ctx, gyre_header_list *self, int argc, JSValueConst *argv,
                       int operation) {
    return convert_and_apply(self, argv, operation);
}

static JSValue get_set_cookie(JSContext *ctx, const gyre_header_list *self, int argc,
                              JSValueConst *argv) {
    JSValue list = JS_NewArray(ctx);
    uint32_t count = 0;
    GYRE_EACH (gyre_header, header, &self->list)
        if (strcmp(header->name, "set-cookie") == 0)
            JS_DefinePropertyValueUint32(ctx, list, count++, gyre_header_value(ctx, header->value),
                                         JS_PROP_C_W_E);
    return list;
}

static bool read_pair(void *object, uint32_t index, JSValue pair[2]) {
    const gyre_header_list *self = object;
    if (index >= self->list.count) return false;
    pair[0] = gyre_header_value(self->object.ctx, self->list.items[index].name);
    pair[1] = gyre_header_value(self->object.ctx, self->list.items[index].value);
    return true;
}

static JSValue list_pairs(JSContext *ctx, void *object) {
    return gyre_pairs_list(ctx, object, read_pair);
}

static void finalize(void *object) {
    gyre_header_list *self = object;
    gyre_allocator *allocator = gyre_js_allocator(self->object.ctx);
    GYRE_EACH (gyre_header, header, &self->list) free_header(allocator, *header);
    GYRE_VECTOR_FREE(allocator, &self->list);
}

GYRE_INTERFACE(Headers,
    .size = sizeof(gyre_header_list), .finalize = finalize, .shown_pairs = list_pairs,
    PairIterable,
    exact(
        constructor = construct,
        append = operate(APPEND),
        delete = operate(DELETE),
        get = operate(GET),
        getSetCookie = get_set_cookie,
        has = operate(HAS),
        set = operate(SET)));
