#include "cli/site/notes.h"

#include "cli/options.h"
#include "node/file_tree.h"
#include "node/resolve.h"

#include <ctype.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

typedef struct {
    const char *start, *end;
} span;

/* Without the space around it, and then without quotes. */
static span bare(span text) {
    while (text.start < text.end && isspace((unsigned char)*text.start)) text.start++;
    while (text.start < text.end && isspace((unsigned char)text.end[-1])) text.end--;
    bool is_quoted =
        text.end - text.start > 1 && strchr("\"'", *text.start) && text.end[-1] == *text.start;
    return is_quoted ? (span){text.start + 1, text.end - 1} : text;
}

static span line_at(const char *start) {
    return (span){start, start + strcspn(start, "\r\n")};
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static bool is_fence(const char *line) {
    return strncmp(line, "---", 3) == 0 && line + 3 + strspn(line + 3, " \t") == line_at(line).end;
}

/* They are split at each "--", as in the playground, so a value may hold spaces. */
static void add_options(gyre_text *json, span line) {
    gyre_text option = {memory};
    while (line.start < line.end) {
        const char *end = line.start + 1;
        while (end < line.end && !(isblank((unsigned char)end[-1]) && strncmp(end, "--", 2) == 0))
            end++;
        const char *name_end = GYRE_MIN(end, line.start + strcspn(line.start, "= \t"));
        span value = bare((span){GYRE_MIN(end, name_end + 1), end});
        gyre_text_truncate(&option, 0);
        gyre_text_format(&option, "%.*s%s%.*s", (int)(name_end - line.start), line.start,
                         value.start < value.end ? "=" : "", (int)(value.end - value.start),
                         value.start);
        if (json->length > 1) gyre_text_add_string(json, ",");
        gyre_text_add_json(json, option.bytes, option.length);
        line.start = end;
    }
    gyre_text_free(&option);
}

/* NULL unless the line gives that key. */
static const char *value_of(const char *line, const char *key) {
    size_t length = strlen(key);
    if (strncasecmp(line, key, length) != 0) return NULL;
    line += length + strspn(line + length, " \t");
    return *line == ':' ? line + 1 : NULL;
}

static bool continues_value(const char *line) {
    span text = bare(line_at(line));
    return text.start < text.end && !is_fence(line) && strchr(" \t-", *line);
}

bool cli_notes_read(cli_notes *notes, const char *name, const char *text) {
    *notes = (cli_notes){text, {memory}, {memory}};
    gyre_text_add_string(&notes->options, "[");
    const char *first = text + strspn(text, " \t\r\n"), *start = next_line(first), *end = start;
    while (*end && !is_fence(end)) end = next_line(end);
    /* A page may also start with a rule, and then no key follows. */
    bool has_keys = is_fence(first) && *end && start[strcspn(start, ": \r\n")] == ':';
    /* Other keys are for other tools. */
    for (const char *line = start; has_keys && line < end; line = next_line(line)) {
        const char *title = value_of(line, "title"), *options = value_of(line, "options");
        if (!title && !options) continue;
        span value = bare(line_at(title ? title : options));
        bool is_list = options && value.start < value.end && strncmp(value.start, "--", 2) != 0;
        if (is_list || continues_value(next_line(line)))
            return cli_refuse("%s: write this on one line, as in `%s`", name,
                              title ? "title: Timers" : "options: --click button --hidden");
        if (title) gyre_text_add(&notes->title, value.start, (size_t)(value.end - value.start));
        if (options) add_options(&notes->options, value);
    }
    gyre_text_add_string(&notes->options, "]");
    if (has_keys) notes->body = next_line(end);
    return true;
}

void cli_notes_free(cli_notes *notes) {
    gyre_text_free(&notes->title);
    gyre_text_free(&notes->options);
}

/* A link's target follows "](" or, in a definition, "]:". */
bool cli_notes_link_to(const char *body, const char *from, const char *name) {
    gyre_text target = {memory}, path = {memory};
    bool found = false;
    for (const char *at = body; !found && (at = strchr(at, ']'));) {
        if (*++at != '(' && *at != ':') continue;
        at += 1 + strspn(at + 1, " \t");
        bool is_bracketed = *at == '<';
        at += is_bracketed;
        gyre_text_truncate(&target, 0);
        gyre_node_add_unescaped(&target, at, strcspn(at, is_bracketed ? ">?#\n" : ")?# \t\r\n"));
        gyre_text_truncate(&path, 0);
        gyre_path_join(&path, "/");
        gyre_path_join(&path, from);
        gyre_path_cut_last(&path);
        gyre_path_join(&path, gyre_text_string(&target));
        found = strcmp(path.bytes + 1, name) == 0;
    }
    gyre_text_free(&target);
    gyre_text_free(&path);
    return found;
}
