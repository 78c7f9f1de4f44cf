/* Arranges an object's entries: on one line, in columns, or one to a line. */
#include "js/inspect/inspector.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <wchar.h>

enum { MAX_COLUMNS = 15, SEPARATOR = 2, FEWEST_FOR_COLUMNS = 7, NARROW_ENTRY = 6 };

typedef struct {
    const char *bytes;
    size_t length;
} span;

size_t gyre_js_text_units(const char *bytes, size_t length) {
    const unsigned char *at = (const unsigned char *)bytes;
    size_t units = 0;
    for (size_t i = 0; i < length; i++) units += ((at[i] & 0xc0) != 0x80) + (at[i] >= 0xf0);
    return units;
}

/* The length of the colour code that starts the text, or 0. */
static size_t colour_length(const char *bytes, size_t length) {
    if (length < 3 || bytes[0] != '\033' || bytes[1] != '[') return 0;
    size_t end = 2 + strspn(bytes + 2, "0123456789;");
    return end < length && bytes[end] == 'm' ? end + 1 : 0;
}

static size_t wide_character_width(const unsigned char *at, size_t size) {
    static locale_t unicode; /* Never changes once made, so a snapshot need not hold it. */
    if (!unicode) unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    wchar_t character = at[0] & 0xff >> (size + 1);
    for (size_t i = 1; i < size; i++) character = character << 6 | (at[i] & 0x3f);
    locale_t usual = uselocale(unicode);
    int width = wcwidth(character);
    uselocale(usual);
    return width >= 0 ? width : character >= 0xa0;
}

size_t gyre_js_text_width(const char *bytes, size_t length) {
    size_t width = 0;
    for (size_t at = 0, size; at < length; at += size) {
        const unsigned char *next = (const unsigned char *)bytes + at;
        size = colour_length(bytes + at, length - at);
        if (size) continue;
        size = *next < 0x80 ? 1 : *next < 0xe0 ? 2 : *next < 0xf0 ? 3 : 4;
        if (size > length - at) break;
        width += size > 1 ? wide_character_width(next, size) : *next >= ' ' && *next != 0x7f;
    }
    return width;
}

static span entry(const inspector *in, size_t index) {
    size_t start = in->entries.items[index];
    size_t end = index + 1 < in->entries.count ? in->entries.items[index + 1] : in->out->length;
    return (span){in->out->bytes + start, end - start};
}

static void add(inspector *in, span text) {
    gyre_text_add(&in->scratch, text.bytes, text.length);
}

static void replace_with_scratch(inspector *in, size_t start) {
    gyre_text_truncate(in->out, start);
    gyre_text_add(in->out, in->scratch.bytes, in->scratch.length);
}

static int compare_spans(const void *left, const void *right) {
    const span *a = left, *b = right;
    int order = memcmp(a->bytes, b->bytes, GYRE_MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

void gyre_inspect_sort(inspector *in, size_t first_entry) {
    size_t count = in->entries.count - first_entry;
    if (count < 2) return;
    span *spans = gyre_allocate(in->allocator, count * sizeof *spans);
    for (size_t i = 0; i < count; i++) spans[i] = entry(in, first_entry + i);
    qsort(spans, count, sizeof *spans, compare_spans);
    size_t start = in->entries.items[first_entry];
    gyre_text_truncate(&in->scratch, 0);
    for (size_t i = 0; i < count; i++) {
        in->entries.items[first_entry + i] = start + in->scratch.length;
        add(in, spans[i]);
    }
    replace_with_scratch(in, start);
    gyre_release(in->allocator, spans);
}

static size_t entry_width(const inspector *in, size_t index) {
    span text = entry(in, index);
    return gyre_js_text_width(text.bytes, text.length);
}

/* Aims at a block about as wide as it is tall. `cells` leaves out the "more items" entry. */
static size_t count_columns(const inspector *in, size_t first, size_t cells) {
    double total = 0, widest = 0, room = in->options.break_length - (double)in->indent;
    for (size_t i = 0; i < cells; i++) {
        double width = (double)(entry_width(in, first + i) + SEPARATOR);
        total += width;
        widest = fmax(widest, width);
    }
    bool one_dominates = total / widest <= 5 && widest > NARROW_ENTRY + SEPARATOR;
    if (!cells || widest * 3 >= room || one_dominates) return 1;
    double slack = sqrt(widest - total / (double)(in->entries.count - first));
    double cell = fmax(widest - 3 - slack, 1);
    double square = round(sqrt(2.5 * cell * (double)cells) / cell);
    double most = GYRE_MIN(in->options.compact * 4, MAX_COLUMNS);
    return (size_t)fmin(fmin(square, floor(room / widest)), most);
}

static bool holds_only_numbers(inspector *in, JSValueConst list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        JSPropertyDescriptor item;
        if (!gyre_inspect_own(in, list, JS_NewAtomUInt32(in->ctx, i), &item)) return false;
        if (!JS_IsNumber(item.value) && !JS_IsBigInt(in->ctx, item.value)) return false;
    }
    return true;
}

static void add_columns(inspector *in, const inspect_subject *list, size_t cells, size_t columns) {
    size_t first = list->first_entry, count = in->entries.count - first, widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < cells; i++) {
        size_t width = entry_width(in, first + i);
        widths[i % columns] = GYRE_MAX(widths[i % columns], width);
    }
    bool to_right = holds_only_numbers(in, list->value, count);
    size_t owed = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0) gyre_text_add(&in->scratch, ",", 1);
        if (i % columns == 0 || i == cells)
            put_newline(&in->scratch, in->indent + 2);
        else
            gyre_text_add_repeated(&in->scratch, ' ', owed + 1);
        size_t padding = i < cells ? widths[i % columns] - entry_width(in, first + i) : 0;
        gyre_text_add_repeated(&in->scratch, ' ', to_right ? padding : 0);
        owed = to_right ? 0 : padding;
        add(in, entry(in, first + i));
    }
}

/* `used` is what the line holds besides the entries. */
static bool fits(const inspector *in, size_t first, size_t used) {
    size_t count = in->entries.count - first;
    if ((double)(used + count * SEPARATOR) > in->options.break_length) return false;
    if (!count) return true;
    const char *text = in->out->bytes + in->entries.items[first];
    size_t length = in->out->length - in->entries.items[first];
    used += count + gyre_js_text_units(text, length);
    for (size_t i = 0; in->options.colors && i < length; i++)
        used -= colour_length(text + i, length - i);
    return (double)used <= in->options.break_length;
}

static void add_joined(inspector *in, size_t first, bool one_line) {
    for (size_t i = first; i < in->entries.count; i++) {
        if (i > first) gyre_text_add(&in->scratch, ", ", one_line ? 2 : 1);
        if (i > first && !one_line) put_newline(&in->scratch, in->indent + 2);
        add(in, entry(in, i));
    }
}

static void add_usual(inspector *in, const inspect_subject *subject, span base, span opening) {
    size_t first = subject->first_entry, count = in->entries.count - first;
    add(in, base);
    if (base.length) gyre_text_add(&in->scratch, " ", 1);
    add(in, opening);
    size_t cells = count - ((double)count > in->options.max_array_length), columns = 1;
    if (in->options.compact && subject->is_list && count >= FEWEST_FOR_COLUMNS)
        columns = count_columns(in, first, cells);
    size_t heading = gyre_js_text_units(in->scratch.bytes, in->scratch.length) -
                     (base.length || subject->reference);
    bool one_line = columns <= 1 && in->options.compact &&
                    in->latest_level - in->level < in->options.compact &&
                    fits(in, first, count + in->indent + heading + 10) &&
                    !memchr(base.bytes, '\n', in->out->length - subject->start);
    if (columns > 1) {
        add_columns(in, subject, cells, columns);
    } else {
        if (one_line)
            gyre_text_add(&in->scratch, " ", 1);
        else
            put_newline(&in->scratch, in->indent + 2);
        add_joined(in, first, one_line);
    }
    if (one_line)
        gyre_text_add(&in->scratch, " ", 1);
    else
        put_newline(&in->scratch, in->indent);
}

/* `compact: true` puts the base inside the braces, and gives neither brace its own line. */
static void add_compact(inspector *in, const inspect_subject *subject, span base, span opening) {
    size_t watched =
        isinf(in->options.break_length) ? in->out->length - subject->start : base.length;
    bool one_line = fits(in, subject->first_entry, 0) && !memchr(base.bytes, '\n', watched);
    add(in, opening);
    if (base.length) gyre_text_add(&in->scratch, " ", 1);
    add(in, base);
    if (one_line || in->scratch.length == 1)
        gyre_text_add(&in->scratch, " ", 1);
    else
        put_newline(&in->scratch, in->indent + 2);
    add_joined(in, subject->first_entry, one_line);
    gyre_text_add(&in->scratch, " ", 1);
}

void gyre_inspect_lay_out(inspector *in, const inspect_subject *subject) {
    size_t first = subject->first_entry;
    size_t heading_end = first < in->entries.count ? in->entries.items[first] : in->out->length;
    span base = {in->out->bytes + subject->start, subject->opening - subject->start};
    span opening = {in->out->bytes + subject->opening, heading_end - subject->opening};
    gyre_text_truncate(&in->scratch, 0);
    if (subject->reference) {
        const char *on = in->options.colors ? "\033[36m" : "", *off = *on ? "\033[39m" : "";
        gyre_text_format(&in->scratch, "%s<ref *%zu>%s ", on, subject->reference, off);
    }
    if (in->options.compact == GYRE_COMPACT_TRUE)
        add_compact(in, subject, base, opening);
    else
        add_usual(in, subject, base, opening);
    gyre_text_add(&in->scratch, subject->is_list ? "]" : "}", 1);
    replace_with_scratch(in, subject->start);
    in->entries.count = first;
}
