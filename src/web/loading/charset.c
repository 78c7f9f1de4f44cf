#include "web/loading/charset.h"

#include "web/loading/resource_parts.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

typedef struct {
    const char *name, *labels;
    const char *converter; /* If the C library means something narrower by the name. */
} encoding;

/* Encoding, #names-and-labels, without the rarest of each. */
static const encoding encodings[] = {
    {"UTF-8", "utf8"},
    {"windows-1252", "iso-8859-1 iso8859-1 iso_8859-1 latin1 l1 us-ascii ascii cp1252 x-cp1252"},
    {"windows-1250", "cp1250"},
    {"windows-1251", "cp1251"},
    {"windows-1253", "cp1253"},
    {"windows-1254", "cp1254 iso-8859-9 latin5"},
    {"windows-1255", "cp1255"},
    {"windows-1256", "cp1256"},
    {"windows-1257", "cp1257"},
    {"windows-1258", "cp1258"},
    {"windows-874", "tis-620 iso-8859-11"},
    {"ISO-8859-2", "latin2"},
    {"ISO-8859-4", "latin4"},
    {"ISO-8859-5", "cyrillic"},
    {"ISO-8859-6", "arabic"},
    {"ISO-8859-7", "greek"},
    {"ISO-8859-8", "hebrew"},
    {"ISO-8859-13", "iso8859-13"},
    {"ISO-8859-15", "iso8859-15 l9"},
    {"KOI8-R", "koi8"},
    {"KOI8-U", "koi8-ru"},
    {"IBM866", "cp866"},
    {"macintosh", "x-mac-roman"},
    {"Shift_JIS", "shift-jis sjis x-sjis windows-31j ms932", "CP932"},
    {"EUC-JP", "x-euc-jp", "EUC-JP-MS"},
    {"EUC-KR", "ks_c_5601-1987 windows-949", "CP949"},
    {"GBK", "gb2312 x-gbk", "GB18030"},
    {"gb18030", "gb18030"},
    {"Big5", "big5-hkscs", "BIG5-HKSCS"},
};

#define SPACE " \t\r\n\f"

const char *gyre_encoding_of_label(const char *label) {
    if (!label) return NULL;
    char word[24] = "";
    label += strspn(label, SPACE "\"'");
    memcpy(word, label, GYRE_MIN(strcspn(label, SPACE "\"';/>"), sizeof word - 1));
    for (size_t i = 0; *word && i < GYRE_COUNT(encodings); i++)
        if (!strcasecmp(word, encodings[i].name) || gyre_header_list_has(encodings[i].labels, word))
            return encodings[i].name;
    return NULL;
}

const char *gyre_any_encoding_of_label(const char *label) {
    if (!strcasecmp(label, "UTF-16BE")) return "UTF-16BE";
    return gyre_header_list_has("utf-16 utf-16le unicode ucs-2", label)
               ? "UTF-16LE"
               : gyre_encoding_of_label(label);
}

const char *gyre_encoding_of_type(const char *type) {
    for (const char *at = type; at && (at = strcasestr(at, "charset"));) {
        at += strlen("charset");
        at += strspn(at, SPACE);
        if (*at == '=') return gyre_encoding_of_label(at + 1);
    }
    return NULL;
}

/* HTML, #prescan-a-byte-stream-to-determine-its-encoding. Like browsers, it looks past the
 * 1,024 bytes that the standard asks for: up to the body or a script. */
const char *gyre_encoding_of_page(const char *bytes) {
    const char *found = NULL;
    for (const char *at = bytes; !found && at && (at = strchr(at, '<'));) {
        if (at - bytes >= 1024 && (!strncasecmp(at, "<body", 5) || !strncasecmp(at, "<script", 7)))
            break;
        if (strncmp(at, "<!--", 4) == 0) {
            at = strstr(at + 2, "-->");
        } else if (strncasecmp(at++, "<meta", 5) == 0) {
            char tag[256] = "";
            size_t size = strcspn(at, ">");
            found = gyre_encoding_of_type(memcpy(tag, at, GYRE_MIN(size, sizeof tag - 1)));
            at += size;
        }
    }
    return found;
}

static size_t well_formed_length(const char *bytes, size_t length) {
    size_t at = 0;
    for (size_t size = 1; at < length && size; at += size)
        size = bytes[at] & 0x80 ? gyre_utf8_length(bytes + at, length - at) : 1;
    return at;
}

static bool is_ascii(const char *bytes, size_t length) {
    while (length && !(bytes[length - 1] & 0x80)) length--;
    return !length;
}

static const char *converter_of(const char *name) {
    for (size_t i = 0; i < GYRE_COUNT(encodings); i++)
        if (encodings[i].name == name && encodings[i].converter) return encodings[i].converter;
    return name;
}

/* These two return where in `text` the first damage is, or SIZE_MAX. */
static size_t add_utf8(gyre_text *text, const char *bytes, size_t length, size_t sound) {
    size_t damage = sound < length ? text->length + sound : SIZE_MAX;
    (sound < length ? gyre_web_add_decoded : gyre_text_add)(text, bytes, length);
    return damage;
}

static size_t add_converted(gyre_text *text, const char *bytes, size_t length, iconv_t converter,
                            bool is_windows) {
    size_t damage = SIZE_MAX;
    for (bool more = true; more;) {
        char chunk[4096], *end = chunk;
        size_t room = sizeof chunk;
        more = length; /* A last call gives up a letter that was waiting for an accent. */
        bool is_stuck =
            iconv(converter, more ? (char **)&bytes : NULL, &length, &end, &room) == (size_t)-1 &&
            errno != E2BIG;
        gyre_text_add(text, chunk, (size_t)(end - chunk));
        if (!is_stuck || !more) continue;
        if (is_windows && (uint8_t)*bytes < 0xa0) { /* On the web these gaps are control codes. */
            gyre_text_add(text, (char[]){'\xc2', *bytes}, 2);
        } else {
            damage = GYRE_MIN(damage, text->length);
            gyre_text_add_string(text, "\xef\xbf\xbd");
        }
        bytes++, length--;
    }
    return damage;
}

typedef struct {
    const char *name;
    size_t damage;
    bool is_unknown; /* To the C library. */
} decoding;

static decoding add_decoded(gyre_text *text, const char *bytes, size_t length,
                            const char *declared) {
    static const char *const marks[][2] = {
        {"\xef\xbb\xbf", "UTF-8"}, {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}};
    const char *name = NULL;
    for (size_t i = 0; !name && i < GYRE_COUNT(marks); i++) {
        size_t size = strlen(marks[i][0]);
        if (length < size || memcmp(bytes, marks[i][0], size) != 0) continue;
        name = marks[i][1], bytes += size, length -= size;
    }
    size_t sound = well_formed_length(bytes, length);
    if (!name)
        name = declared && (gyre_starts_with(declared, "UTF-16") || !is_ascii(bytes, length))
                   ? declared
                   : "UTF-8";
    bool is_utf8 = strcmp(name, "UTF-8") == 0;
    iconv_t converter = is_utf8 ? NULL : iconv_open("UTF-8", converter_of(name));
    bool converts = !is_utf8 && (intptr_t)converter != -1;
    size_t damage =
        converts ? add_converted(text, bytes, length, converter, gyre_starts_with(name, "windows-"))
                 : add_utf8(text, bytes, length, sound);
    if (converts) iconv_close(converter);
    return (decoding){name, damage, !is_utf8 && !converts};
}

void gyre_add_encoded_text(gyre_text *text, const char *bytes, size_t length,
                           const char *declared) {
    add_decoded(text, bytes, length, declared);
}

void gyre_add_file_text(gyre_text *text, const char *bytes, size_t length, const char *declared,
                        gyre_text *problem) {
    size_t start = text->length;
    decoding done = add_decoded(text, bytes, length, declared);
    char *end = text->bytes + text->length;
    for (char *at = text->bytes + start; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at[1] != '\n') *at = '\n';
    if (done.is_unknown) {
        gyre_text_format(problem, "is in %s, which this system cannot convert", done.name);
    } else if (memchr(text->bytes + start, '\0', GYRE_MIN(text->length - start, 2))) {
        gyre_text_add_string(problem, "is not UTF-8 text: it seems to be UTF-32, UTF-16 without a "
                                      "byte order mark, or no text at all");
    } else if (done.damage != SIZE_MAX) {
        size_t line = 1;
        for (size_t at = start; at < done.damage; at++) line += text->bytes[at] == '\n';
        gyre_text_format(problem, "is not %s text (see line %zu)", done.name, line);
    }
    if (problem->length) gyre_text_add_string(problem, "; save it as UTF-8");
}
