#include "view/glossary.h"

#include "view/assets.h"
#include "view/data.h"

#include <ctype.h>

enum { LONGEST_TERM = 48, WIDTH = 80 };

/* Only letters and digits count, so "set-timeout()" finds "setTimeout". */
static size_t simplify(char out[LONGEST_TERM], const char *term) {
    size_t length = 0;
    for (; *term && length < LONGEST_TERM; term++)
        if (isalnum((unsigned char)*term)) out[length++] = (char)tolower((unsigned char)*term);
    return length;
}

static size_t edit_distance(const char *first, const char *second) {
    char a[LONGEST_TERM], b[LONGEST_TERM];
    size_t a_length = simplify(a, first), b_length = simplify(b, second), row[LONGEST_TERM + 1];
    for (size_t j = 0; j <= b_length; j++) row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t replaced = diagonal + (a[i] != b[j]);
            diagonal = row[j + 1];
            row[j + 1] = GYRE_MIN(replaced, GYRE_MIN(row[j], diagonal) + 1);
        }
    }
    return row[b_length];
}

static void add_wrapped(gyre_text *out, const char *text) {
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        size_t word = strcspn(text, " ");
        if (column) gyre_text_add_string(out, column + word >= WIDTH ? "\n" : " ");
        column = (column + word >= WIDTH ? 0 : column) + word + 1;
        gyre_text_add(out, text, word);
        text += word;
    }
    gyre_text_add_string(out, "\n\n");
}

static void add_indented(gyre_text *out, const char *text) {
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        gyre_text_format(out, "%s%.*s\n", length ? "    " : "", (int)length, text);
    }
}

static void add_example(gyre_text *out, gyre_data *data, JSValueConst example) {
    JSValueConst files = gyre_data_get(data, example, "files");
    for (uint32_t i = 0; i < gyre_data_count(data, files); i++) {
        JSValueConst file = gyre_data_at(data, files, i);
        gyre_text_format(out, "%s:\n", gyre_data_text(data, file, "name"));
        add_indented(out, gyre_data_text(data, file, "text"));
        gyre_text_add_string(out, "\n");
    }
    gyre_text_format(out, "gyre run %s",
                     gyre_data_text(data, gyre_data_at(data, files, 0), "name"));
    JSValueConst options = gyre_data_get(data, example, "options");
    for (uint32_t i = 0; i < gyre_data_count(data, options); i++)
        gyre_text_format(out, " %s", gyre_data_string(data, gyre_data_at(data, options, i), NULL));
    gyre_text_add_string(out, "\n");
    JSValueConst output = gyre_data_get(data, example, "output");
    for (uint32_t i = 0; i < gyre_data_count(data, output); i++)
        add_indented(out, gyre_data_string(data, gyre_data_at(data, output, i), NULL));
}

static void add_entry(gyre_text *out, gyre_data *data, JSValueConst entry, const char *voice) {
    gyre_text_format(out, "%s\n\n", gyre_data_text(data, entry, "title"));
    add_wrapped(out, gyre_data_text(data, entry, voice));
    JSValueConst links = gyre_data_get(data, entry, "links");
    uint32_t count = strcmp(voice, "spec") == 0 ? gyre_data_count(data, links) : 0;
    for (uint32_t i = 0; i < count; i++)
        gyre_text_format(out, "%s\n%s", gyre_data_text(data, gyre_data_at(data, links, i), "url"),
                         i + 1 == count ? "\n" : "");
    add_example(out, data, gyre_data_get(data, entry, "example"));
    gyre_text_format(out, "\nTo see its picture, run `gyre serve` and open the glossary.\n");
}

void gyre_glossary_list(gyre_text *out) {
    gyre_data data;
    gyre_data_parse(&data, gyre_content, strlen(gyre_content));
    JSValueConst entries = gyre_data_get(&data, data.root, "glossary");
    for (uint32_t i = 0; i < gyre_data_count(&data, entries); i++) {
        JSValueConst entry = gyre_data_at(&data, entries, i);
        gyre_text_format(out, "  %-20s %s\n", gyre_data_text(&data, entry, "id"),
                         gyre_data_text(&data, entry, "title"));
    }
    gyre_data_free(&data);
}

bool gyre_glossary_explain(gyre_text *out, const char *term, const char *voice) {
    gyre_data data;
    gyre_data_parse(&data, gyre_content, strlen(gyre_content));
    JSValueConst entries = gyre_data_get(&data, data.root, "glossary"), nearest = JS_UNDEFINED;
    const char *suggestion = "";
    size_t least = strlen(term) / 3 + 2;
    for (uint32_t i = 0; i < gyre_data_count(&data, entries); i++) {
        JSValueConst entry = gyre_data_at(&data, entries, i);
        JSValueConst names = gyre_data_get(&data, entry, "names");
        for (uint32_t j = 0; j < gyre_data_count(&data, names); j++) {
            const char *name = gyre_data_string(&data, gyre_data_at(&data, names, j), NULL);
            size_t distance = edit_distance(term, name);
            if (distance < least) least = distance, nearest = entry, suggestion = name;
        }
    }
    if (least == 0)
        add_entry(out, &data, nearest, voice);
    else
        gyre_text_add_string(out, suggestion);
    gyre_data_free(&data);
    return least == 0;
}
