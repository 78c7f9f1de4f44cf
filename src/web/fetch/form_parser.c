/* Fetch, #dom-body-formdata */
#include "web/fetch/fetch.h"
#include "web/idl/scoped.h"

static JSValue decoded(JSContext *ctx, const char *bytes, size_t length) {
    return gyre_blob_read(ctx, &(gyre_blob){.bytes = bytes, length}, GYRE_AS_TEXT, NULL);
}

static JSValue unescaped(JSContext *ctx, const char *at, const char *end) {
    GYRE_TEXT(spaced);
    GYRE_TEXT(bytes);
    for (; at < end; at++) gyre_text_add(&spaced, *at == '+' ? " " : at, 1);
    gyre_web_add_percent_decoded(&bytes, gyre_text_string(&spaced), spaced.length);
    return decoded(ctx, gyre_text_string(&bytes), bytes.length);
}

static const char *find(const char *at, const char *end, const char *text) {
    return memmem(at, (size_t)(end - at), text, strlen(text));
}

/* URL, #urlencoded-parsing */
static void parse_pairs(JSContext *ctx, void *form, const char *at, const char *end) {
    for (const char *stop; at < end; at = stop + 1) {
        if (!(stop = find(at, end, "&"))) stop = end;
        const char *equals = find(at, stop, "=");
        if (stop > at)
            gyre_form_data_add(form, unescaped(ctx, at, equals ? equals : stop),
                               unescaped(ctx, equals ? equals + 1 : stop, stop));
    }
}

/* Adds the value of a parameter, such as `name` in a Content-Disposition. */
static bool add_parameter(gyre_text *out, const char *header, const char *name) {
    for (const char *at = header; *(at += strcspn(at, ";\r")) == ';';) {
        at += 1 + strspn(at + 1, " \t");
        size_t length = strcspn(at, "=;\r");
        bool is_wanted = length == strlen(name) && !strncasecmp(at, name, length);
        if (*(at += length) != '=') continue;
        bool is_quoted = *++at == '"';
        length = strcspn(at += is_quoted, is_quoted ? "\"" : "; \r");
        if (is_wanted) {
            gyre_text_add(out, at, length);
            return true;
        }
        at += length;
    }
    return false;
}

/* A name has only its quotes and line breaks escaped. */
static JSValue name_of(JSContext *ctx, const gyre_text *name) {
    GYRE_TEXT(plain);
    for (const char *at = name->bytes; *at; at++) {
        const char *meant = gyre_starts_with(at, "%22")   ? "\""
                            : gyre_starts_with(at, "%0D") ? "\r"
                            : gyre_starts_with(at, "%0A") ? "\n"
                                                          : NULL;
        gyre_text_add(&plain, meant ? meant : at, 1);
        if (meant) at += 2;
    }
    return decoded(ctx, gyre_text_string(&plain), plain.length);
}

/* `at` is the line break before the part's headers. */
static bool parse_part(JSContext *ctx, void *form, const char *at, const char *end) {
    const char *content = find(at, end, "\r\n\r\n");
    if (!content) return false;
    GYRE_TEXT(head);
    GYRE_TEXT(name);
    GYRE_TEXT(file_name);
    gyre_text_add(&head, at, (size_t)(content - at));
    content += strlen("\r\n\r\n");
    size_t length = (size_t)(end - content);
    const char *disposition = strcasestr(head.bytes, "\ncontent-disposition:");
    if (!disposition || !add_parameter(&name, disposition, "name")) return false;
    if (!add_parameter(&file_name, disposition, "filename")) {
        gyre_form_data_add(form, name_of(ctx, &name), decoded(ctx, content, length));
        return true;
    }
    char *type = strcasestr(head.bytes, "\ncontent-type:");
    if (type) type += strlen("\ncontent-type:");
    if (type) type += strspn(type, " \t"), type[strcspn(type, "\r")] = '\0';
    GYRE_VALUE(blob, gyre_blob_read(ctx, &(gyre_blob){.bytes = content, length}, GYRE_AS_BLOB,
                                    type ? type : "text/plain"));
    gyre_blob *file = gyre_blob_as_file(gyre_js_struct(ctx, blob.value), name_of(ctx, &file_name));
    gyre_form_data_add(form, name_of(ctx, &name), file->object.self);
    return true;
}

/* RFC 7578 */
static bool parse_parts(JSContext *ctx, void *form, const char *at, const char *end,
                        const char *type) {
    GYRE_TEXT(delimiter);
    gyre_text_add_string(&delimiter, "\r\n--");
    if (!add_parameter(&delimiter, type, "boundary") || !(at = find(at, end, delimiter.bytes + 2)))
        return false;
    for (at += delimiter.length - 2; end - at >= 2;) {
        if (memcmp(at, "--", 2) == 0) return true;
        const char *next = find(at, end, delimiter.bytes);
        if (!next || !parse_part(ctx, form, at, next)) return false;
        at = next + delimiter.length;
    }
    return false;
}

static bool has_essence(const char *type, const char *essence) {
    return type && !strncasecmp(type, essence, strlen(essence)) &&
           strchr("; \t", type[strlen(essence)]);
}

JSValue gyre_form_data_parse(JSContext *ctx, const char *bytes, size_t length, const char *type) {
    GYRE_OWNED void *form = gyre_js_create(ctx, &gyre_idl_FormData);
    if (has_essence(type, "application/x-www-form-urlencoded"))
        parse_pairs(ctx, form, bytes, bytes + length);
    else if (!has_essence(type, "multipart/form-data"))
        return JS_ThrowTypeError(ctx, "formData: the body's Content-Type is not that of a form");
    else if (!parse_parts(ctx, form, bytes, bytes + length, type))
        return JS_ThrowTypeError(ctx, "formData: the body is not valid multipart/form-data");
    return gyre_web_wrap(form);
}
