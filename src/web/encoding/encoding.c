/* Encoding, #api. Text is decoded to UTF-8, which is how the engine takes strings. */
#include "web/encoding/encoding.h"
#include "js/engine/slots.h"
#include "js/inspect/inspect.h"
#include "web/idl/idl.h"

#include <string.h>
#include <strings.h>

static JSValue construct_encoder(JSContext *ctx, JSValueConst new_target, int argc,
                                 JSValueConst *argv) {
    gyre_js_object *self = gyre_js_construct(ctx, new_target, &gyre_idl_TextEncoder);
    return self ? self->self : JS_EXCEPTION;
}

static JSValue get_encoder_encoding(JSContext *ctx, void *encoder) {
    return JS_NewString(ctx, "utf-8");
}

static JSValue encode(JSContext *ctx, void *object, int argc, JSValueConst *argv) {
    JSValueConst input = gyre_js_argument(argc, argv, 0);
    gyre_text text = {gyre_js_allocator(ctx)};
    if (!JS_IsUndefined(input) && !gyre_js_add_string(ctx, &text, input)) return JS_EXCEPTION;
    gyre_js_replace_surrogates(&text, 0);
    JSValue buffer = JS_NewArrayBufferCopy(ctx, (uint8_t *)text.bytes, text.length);
    gyre_text_free(&text);
    if (JS_IsException(buffer)) return buffer;
    JSValueConst arguments[] = {buffer, JS_UNDEFINED, JS_UNDEFINED};
    JSValue array = JS_NewTypedArray(ctx, 3, arguments, JS_TYPED_ARRAY_UINT8);
    JS_FreeValue(ctx, buffer);
    return array;
}

static JSValue encode_into(JSContext *ctx, void *encoder, int argc, JSValueConst *argv) {
    gyre_text text = {gyre_js_allocator(ctx)};
    if (!gyre_js_add_string(ctx, &text, argv[0])) return JS_EXCEPTION;
    if (JS_GetClassID(argv[1]) != GYRE_CLASS_TYPED_ARRAY + JS_TYPED_ARRAY_UINT8) {
        gyre_text_free(&text);
        return JS_ThrowTypeError(ctx, "encodeInto: the destination must be a Uint8Array");
    }
    gyre_js_replace_surrogates(&text, 0);
    uint8_t *destination;
    size_t written;
    gyre_js_bytes_of(argv[1], &destination, &written);
    written = GYRE_MIN(written, text.length);
    while ((text.bytes[written] & 0xc0) == 0x80) written--; /* Never part of a character. */
    if (written) memcpy(destination, text.bytes, written);
    JSValue result = JS_NewObject(ctx);
    JS_DefinePropertyValueStr(ctx, result, "read",
                              JS_NewUint32(ctx, gyre_js_text_units(text.bytes, written)),
                              JS_PROP_C_W_E);
    JS_DefinePropertyValueStr(ctx, result, "written", JS_NewUint32(ctx, written), JS_PROP_C_W_E);
    gyre_text_free(&text);
    return result;
}

GYRE_INTERFACE(TextEncoder,
    exact(
        constructor = construct_encoder,
        encoding = get_encoder_encoding,
        encode = encode,
        encodeInto = encode_into));

enum { MALFORMED = -1, REPLACEMENT = 0xfffd };

/* Reads one character, or MALFORMED, and returns the bytes it took: 0 if more could change it. */
typedef size_t character_reader(const uint8_t *bytes, size_t length, int32_t *character);

/* #utf-8-decoder */
static size_t read_utf8(const uint8_t *bytes, size_t length, int32_t *character) {
    uint8_t lead = bytes[0];
    *character = lead < 0x80 ? lead : MALFORMED;
    if (lead < 0xc2 || lead > 0xf4) return 1;
    size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    int32_t value = lead & 0xff >> (size + 1);
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xbf) {
        if (i == length) return 0;
        if (bytes[i] < low || bytes[i] > high) return i;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    *character = value;
    return size;
}

/* #shared-utf-16-decoder. `high` is the place of a unit's high byte. */
static size_t read_utf16(const uint8_t *bytes, size_t length, int32_t *character, int high) {
    if (length < 2) return 0;
    int32_t first = bytes[high] << 8 | bytes[1 - high];
    *character = first >> 11 == 0xd800 >> 11 ? MALFORMED : first;
    if (first >> 10 != 0xd800 >> 10) return 2;
    if (length < 4) return 0;
    int32_t second = bytes[2 + high] << 8 | bytes[3 - high];
    if (second >> 10 != 0xdc00 >> 10) return 2;
    *character = 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
    return 4;
}

static size_t read_utf16le(const uint8_t *bytes, size_t length, int32_t *character) {
    return read_utf16(bytes, length, character, 1);
}

static size_t read_utf16be(const uint8_t *bytes, size_t length, int32_t *character) {
    return read_utf16(bytes, length, character, 0);
}

static size_t read_windows_1252(const uint8_t *bytes, size_t length, int32_t *character) {
    static const uint16_t from_0x80[32] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
    *character = bytes[0] >= 0x80 && bytes[0] < 0xa0 ? from_0x80[bytes[0] - 0x80] : bytes[0];
    return 1;
}

typedef struct {
    const char *name, *labels;
    character_reader *read;
    bool keeps_ascii;
} encoding;

static const encoding encodings[] = {
    {"utf-8", "utf-8 utf8 unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8", read_utf8,
     true},
    {"utf-16le", "utf-16le utf-16 csunicode iso-10646-ucs-2 ucs-2 unicode unicodefeff",
     read_utf16le},
    {"utf-16be", "utf-16be unicodefffe", read_utf16be},
    {"windows-1252",
     "windows-1252 ansi_x3.4-1968 ascii cp1252 cp819 csisolatin1 ibm819 iso-8859-1 iso-ir-100 "
     "iso8859-1 iso88591 iso_8859-1 iso_8859-1:1987 l1 latin1 us-ascii x-cp1252",
     read_windows_1252, true},
};

static const encoding *find_encoding(const char *label, size_t length) {
    static const char space[] = {'\t', '\n', '\f', '\r', ' '};
    while (length && memchr(space, label[length - 1], sizeof space)) length--;
    for (; length && memchr(space, *label, sizeof space); length--) label++;
    for (size_t i = 0; i < GYRE_COUNT(encodings); i++) {
        for (const char *at = encodings[i].labels; *at; at += *at == ' ') {
            size_t size = strcspn(at, " ");
            if (size == length && strncasecmp(at, label, length) == 0) return &encodings[i];
            at += size;
        }
    }
    return NULL;
}

typedef struct {
    gyre_js_object object;
    const encoding *encoding;
    bool fatal, ignore_bom, started;
    gyre_text held; /* The bytes of a stream that are not decoded yet. */
} decoder;

static JSValue construct_decoder(JSContext *ctx, JSValueConst new_target, int argc,
                                 JSValueConst *argv) {
    JSValueConst given = gyre_js_argument(argc, argv, 0), options = gyre_js_argument(argc, argv, 1);
    gyre_text label = {gyre_js_allocator(ctx)};
    if (JS_IsUndefined(given))
        gyre_text_add_string(&label, "utf-8");
    else if (!gyre_js_add_string(ctx, &label, given))
        return JS_EXCEPTION;
    int fatal = gyre_js_boolean_member(ctx, options, "fatal");
    int ignore_bom = fatal < 0 ? -1 : gyre_js_boolean_member(ctx, options, "ignoreBOM");
    const encoding *found = ignore_bom < 0 ? NULL : find_encoding(label.bytes, label.length);
    if (!found && ignore_bom >= 0)
        JS_ThrowRangeError(ctx,
                           "The encoding \"%.40s\" is not provided by gyre: use utf-8, utf-16le, "
                           "utf-16be or windows-1252",
                           label.bytes);
    gyre_text_free(&label);
    decoder *self = found ? gyre_js_construct(ctx, new_target, &gyre_idl_TextDecoder) : NULL;
    if (!self) return JS_EXCEPTION;
    *self = (decoder){self->object, found, fatal, ignore_bom, .held = {gyre_js_allocator(ctx)}};
    return self->object.self;
}

static void finalize_decoder(void *object) {
    gyre_text_free(&((decoder *)object)->held);
}

/* Adds text to `out` and moves `*at` past what it read. False on an error that is fatal. */
static bool decode_bytes(decoder *self, gyre_text *out, const uint8_t **at, const uint8_t *end,
                         bool stream) {
    while (*at < end) {
        const uint8_t *plain = *at;
        while (self->encoding->keeps_ascii && *at < end && **at < 0x80) ++*at;
        if (*at > plain) {
            gyre_text_add(out, (const char *)plain, *at - plain);
            self->started = true;
            continue;
        }
        int32_t character;
        size_t size = self->encoding->read(*at, end - *at, &character);
        if (!size && stream) break;
        *at = size ? *at + size : end;
        if (!size || character == MALFORMED) {
            if (self->fatal) return false;
            character = REPLACEMENT;
        }
        uint8_t bytes[6];
        if (character != 0xfeff || self->started || self->ignore_bom)
            gyre_text_add(out, (char *)bytes, unicode_to_utf8(bytes, character));
        self->started = true;
    }
    return true;
}

static JSValue decode(JSContext *ctx, decoder *self, int argc, JSValueConst *argv) {
    JSValueConst input = gyre_js_argument(argc, argv, 0);
    /* The options come first, since reading them may detach the input. */
    int stream = gyre_js_boolean_member(ctx, gyre_js_argument(argc, argv, 1), "stream");
    if (stream < 0) return JS_EXCEPTION;
    uint8_t *bytes = NULL;
    size_t length = 0;
    if (!JS_IsUndefined(input) && !gyre_js_bytes_of(input, &bytes, &length))
        return JS_ThrowTypeError(ctx, "decode: the input must be an ArrayBuffer or a view of one");

    gyre_text joined = self->held, text = {joined.allocator};
    self->held = text;
    if (joined.length || !bytes) {
        gyre_text_add(&joined, bytes ? (char *)bytes : "", length);
        bytes = (uint8_t *)joined.bytes;
        length = joined.length;
    }
    const uint8_t *at = bytes, *end = bytes + length;
    bool ok = decode_bytes(self, &text, &at, end, stream);
    if (stream && at < end) gyre_text_add(&self->held, (const char *)at, end - at);
    if (!stream) self->started = false;
    JSValue result =
        ok ? JS_NewStringLen(ctx, gyre_text_string(&text), text.length)
           : JS_ThrowTypeError(ctx, "decode: the data is not valid %s", self->encoding->name);
    gyre_text_free(&joined);
    gyre_text_free(&text);
    return result;
}

enum { ENCODING, FATAL, IGNORE_BOM };

static JSValue get_setting(JSContext *ctx, decoder *self, int setting) {
    if (setting == ENCODING) return JS_NewString(ctx, self->encoding->name);
    return JS_NewBool(ctx, setting == FATAL ? self->fatal : self->ignore_bom);
}

GYRE_INTERFACE(TextDecoder,
    .is_shown_as_in_node = true,
    .size = sizeof(decoder), .finalize = finalize_decoder,
    exact(
        constructor = construct_decoder,
        encoding = get_setting(ENCODING),
        fatal = get_setting(FATAL),
        ignoreBOM = get_setting(IGNORE_BOM),
        decode = decode));

void gyre_web_install_encoding(JSContext *ctx) {
    gyre_js_expose(ctx, &gyre_idl_TextEncoder);
    gyre_js_expose(ctx, &gyre_idl_TextDecoder);
}
