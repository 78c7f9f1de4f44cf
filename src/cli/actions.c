/* --click, --type, --scroll and --resize */
#include "cli/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* The first "=" that is no part of the selector, or NULL. */
static const char *find_separator(const char *at) {
    char quote = 0;
    for (int depth = 0; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (quote)
            quote = *at == quote ? 0 : quote;
        else if (*at == '"' || *at == '\'')
            quote = *at;
        else if (*at == '=' && !depth)
            return at;
        else
            depth += (*at == '[') - (*at == ']');
    }
    return NULL;
}

static char *unescape(const char *at) {
    gyre_text text = {memory};
    for (; *at; at++) {
        char byte = *at;
        if (byte == '\\' && at[1] && strchr("nb\\", at[1]))
            byte = *++at == 'n' ? '\n' : *at == 'b' ? '\b' : '\\';
        gyre_text_add(&text, &byte, 1);
    }
    return text.bytes;
}

/* Reads "Y", or two numbers with a separator. */
static bool read_pair(const char *text, char separator, gyre_action *action) {
    long numbers[2] = {0};
    size_t count = 0;
    for (char *end; count < 2 && *text >= '0' && *text <= '9'; text = end + 1) {
        numbers[count++] = strtol(text, &end, 10);
        action->x = count == 2 ? (double)numbers[0] : NAN;
        action->y = (double)numbers[count - 1];
        if (*end != separator) return !*end;
    }
    return false;
}

bool cli_add_action(cli_options *options, const char *option, const char *value) {
    gyre_action action = {.at = options->next_action_at};
    const char *separator = find_separator(value);
    size_t selector_length = separator ? (size_t)(separator - value) : 0;
    if (strcmp(option, "click") == 0) {
        if (!(selector_length = strlen(value))) return cli_refuse("--click needs a selector");
    } else if (strcmp(option, "type") == 0) {
        if (!selector_length || !separator[1])
            return cli_refuse("--type takes SELECTOR=TEXT, such as '#name=Ada', not '%s'", value);
        action.kind = GYRE_TYPE;
        action.text = unescape(separator + 1);
    } else if (strcmp(option, "scroll") == 0) {
        action.kind = GYRE_SCROLL;
        if (!read_pair(separator ? separator + 1 : value, ',', &action))
            return cli_refuse("--scroll takes pixels, as in 200 or '#list=0,200', not '%s'", value);
    } else {
        action.kind = GYRE_RESIZE;
        if (!read_pair(value, 'x', &action) || isnan(action.x))
            return cli_refuse("--resize takes a size such as 400x300, not '%s'", value);
    }
    if (selector_length) action.selector = gyre_copy_text(memory, value, selector_length);
    GYRE_PUSH(memory, &options->actions, action);
    options->next_action_at = 0;
    return true;
}

void cli_free_actions(cli_options *options) {
    GYRE_EACH (gyre_action, action, &options->actions) {
        gyre_release(memory, (char *)action->selector);
        gyre_release(memory, (char *)action->text);
    }
    GYRE_VECTOR_FREE(memory, &options->actions);
}
