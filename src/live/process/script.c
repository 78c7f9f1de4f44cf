#include "live/process/script.h"

#include "base/vector.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { DEEPEST = 8 };

typedef struct {
    gyre_text text; /* Without its quotes. */
    const char *start, *end;
} word;
typedef GYRE_VECTOR(word) words;

typedef struct {
    gyre_data *data;
    JSValueConst scripts;
    const char *folder;
    gyre_live_script found;
    gyre_text since_runner;
} follower;

/* What goes before and after each command of a script that another one calls. */
typedef struct {
    const char *before, *after;
    const char *setting; /* Earlier commands that changed the script's shell, each with its &&. */
    int depth;
    bool has_moved; /* To another folder, whose scripts are not these. */
} calling;

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB)) return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

/* Takes the words up to the next && or ; and returns what follows that. */
static const char *read_command(const char *at, words *out) {
    for (int nesting = 0; *(at += strspn(at, " \t\r\n"));) {
        if (!nesting && (*at == ';' || strncmp(at, "&&", 2) == 0)) return at + 1 + (*at == '&');
        word next = {{memory}, at};
        for (char quote = 0; *at && (quote || !strchr(" \t\r\n", *at)); at++) {
            if (!quote && at > next.start && (*at == ';' || strncmp(at, "&&", 2) == 0)) break;
            if (*at == '\\' && at[1] && quote != '\'')
                gyre_text_add(&next.text, ++at, 1);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? 0 : *at;
            else if (!quote && (*at == '(' || *at == ')'))
                nesting += *at == '(' ? 1 : -1;
            else
                gyre_text_add(&next.text, at, 1);
        }
        next.end = at;
        GYRE_PUSH(memory, out, next);
    }
    return at;
}

static const char *word_at(const words *command, size_t index) {
    return index < command->count ? gyre_text_string(&command->items[index].text) : "";
}

static size_t find_word(const words *command, const char *pattern) {
    size_t index = 0;
    while (index < command->count && !matches(word_at(command, index), pattern)) index++;
    return index;
}

static bool has_word(const words *command, const char *pattern) {
    return find_word(command, pattern) < command->count;
}

static void add_words(gyre_text *out, const words *command, size_t from, size_t to) {
    if (from < to && to <= command->count)
        gyre_text_add(out, command->items[from].start,
                      (size_t)(command->items[to - 1].end - command->items[from].start));
}

static bool is_checker(const words *command) {
    size_t first = find_word(command, "^[^=]*$");
    first += matches(word_at(command, first), "^(npx|pnpx)$");
    const char *program = word_at(command, first);
    if (strcmp(program, "echo") == 0) return !has_word(command, ">");
    return matches(
               program,
               "^(eslint|xo|prettier|(semi|ts-)?standard|tsd|tstyche|biome|oxlint|stylelint|jshint|"
               "tslint|knip|publint|attw|flow|dtslint|markdownlint.*|size-limit)$") ||
           (matches(program, "^(vue-)?tsc$") && has_word(command, "^--noEmit$"));
}

/* A replay leaves out the preparation, but needs these. */
static bool changes_shell(const words *command) {
    return matches(word_at(command, 0), "^(cd|export|unset|set|\\.|source|umask|ulimit)$") ||
           (command->count && !has_word(command, "^[^=]*$"));
}

/* A file that declares tests with node:test may be run without --test. */
static bool runs_tests_directly(const follower *self, const words *command) {
    if (strcmp(word_at(command, 0), "node") != 0) return false;
    gyre_text path = {memory};
    char start[8192] = "";
    gyre_text_format(&path, "%s/%s", self->folder, word_at(command, command->count - 1));
    FILE *file = fopen(path.bytes, "re");
    gyre_text_free(&path);
    bool is_read = file && fread(start, 1, sizeof start - 1, file);
    if (file) fclose(file);
    return is_read && strstr(start, "node:test");
}

static bool is_runner(const follower *self, const words *command) {
    if (matches(word_at(command, 0), "^(rm|rimraf|del|mkdir|cp|mv)$")) return false;
    return has_word(
               command,
               "(^|/"
               ")(jest|vitest|_?mocha|ava)(\\.[cm]?js)?$|^(ts-mocha|tsdx|react-scripts|craco)$") ||
           (has_word(command, "^(node|tsx)$") && has_word(command, "^--test$")) ||
           runs_tests_directly(self, command);
}

static void join(gyre_text *out, const char *command) {
    if (*command) gyre_text_format(out, "%s%s", out->length ? " && " : "", command);
}

static void follow_named(follower *self, const char *name, calling call);

/* `pattern` is a name, a glob as for npm-run-all, or /a regular expression/ as for pnpm. */
static void follow_matching(follower *self, const char *pattern, calling call) {
    JSContext *ctx = self->data->ctx;
    JSPropertyEnum *keys;
    uint32_t count;
    if (JS_GetOwnPropertyNames(ctx, &keys, &count, self->scripts, JS_GPN_STRING_MASK)) return;
    size_t length = strlen(pattern);
    char *expression =
        length > 2 && pattern[0] == '/' ? gyre_copy_text(memory, pattern + 1, length - 2) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = JS_AtomToCString(ctx, keys[i].atom);
        if (expression ? matches(name, expression) : fnmatch(pattern, name, 0) == 0)
            follow_named(self, name, call);
        JS_FreeCString(ctx, name);
    }
    JS_FreePropertyEnum(ctx, keys, count);
    gyre_release(memory, expression);
}

/* Returns false if the command calls no script. */
static bool follow_call(follower *self, const words *command, calling outer) {
    size_t tool = find_word(command, "^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|--run)$"),
           at = tool + 1;
    const char *program = word_at(command, tool);
    if (!*program ||
        (strcmp(program, "--run") == 0 && strcmp(word_at(command, tool - 1), "node") != 0))
        return false;
    bool takes_many = matches(program, "^(run-|npm-run)");
    while (matches(word_at(command, at), "^(run|run-script|-.*)$")) at++;
    const char *name = strcmp(word_at(command, at), "t") == 0 ? "test" : word_at(command, at);
    if (!takes_many && name[0] != '/' && !gyre_data_text(self->data, self->scripts, name))
        return false;
    gyre_text before = {memory}, after = {memory};
    gyre_text_add_string(&before, outer.before);
    add_words(&before, command, 0, tool - (program[0] == '-'));
    if (before.length) gyre_text_add_string(&before, " ");
    if (!takes_many)
        add_words(&after, command, at + 1 + (strcmp(word_at(command, at + 1), "--") == 0),
                  command->count);
    gyre_text_format(&after, " %s", outer.after);
    calling call = {before.bytes, after.bytes, outer.setting, outer.depth + 1};
    follow_matching(self, name, call);
    while (takes_many && ++at < command->count) follow_matching(self, word_at(command, at), call);
    gyre_text_free(&before);
    gyre_text_free(&after);
    return true;
}

static void follow_command(follower *self, const words *command, calling call, bool is_check) {
    if (!command->count || is_checker(command)) return;
    if (has_word(command, "^(turbo|lerna|nx|wsrun)$") ||
        (has_word(command, "^(npm|pnpm|yarn)$") &&
         has_word(command, "^(--workspaces|-ws|-r|--recursive|workspaces)$") &&
         has_word(command, "test"))) {
        self->found.fans_out = true;
        return;
    }
    if (!call.has_moved && follow_call(self, command, call)) return;
    gyre_text text = {memory};
    gyre_text_format(&text, "( %s%s", call.setting, call.before);
    add_words(&text, command, 0, command->count);
    gyre_text_format(&text, " %s\n)", call.after);
    if (is_runner(self, command)) {
        join(self->found.runners.length ? &self->found.runners : &self->found.preparation,
             gyre_text_string(&self->since_runner));
        gyre_text_truncate(&self->since_runner, 0);
        /* A second runner runs even if the first has failed. */
        gyre_text_format(&self->found.runners, "%s{ %s || failed=$?; }",
                         self->found.runners.length ? " && " : "", text.bytes);
    } else if (!is_check) {
        join(&self->since_runner, text.bytes);
    }
    gyre_text_free(&text);
}

static void follow_text(follower *self, const char *name, calling call) {
    const char *at = gyre_data_text(self->data, self->scripts, name);
    bool is_check = matches(name, "lint|format|prettier|type-?check|(:|^)(types|tsd|style)$");
    gyre_text setting = {memory};
    gyre_text_add_string(&setting, call.setting);
    while (at && *at) {
        words command = {0};
        at = read_command(at, &command);
        calling each = call;
        if (*at) each.after = ""; /* Arguments are added to the script's end. */
        each.setting = gyre_text_string(&setting);
        if (changes_shell(&command)) {
            add_words(&setting, &command, 0, command.count);
            gyre_text_add_string(&setting, " && ");
            call.has_moved |= strcmp(word_at(&command, 0), "cd") == 0;
        } else {
            follow_command(self, &command, each, is_check);
        }
        GYRE_EACH (word, unused, &command) gyre_text_free(&unused->text);
        GYRE_VECTOR_FREE(memory, &command);
    }
    gyre_text_free(&setting);
}

static void follow_named(follower *self, const char *name, calling call) {
    if (call.depth > DEEPEST) return;
    gyre_text first = {memory};
    gyre_text_format(&first, "pre%s", name);
    follow_text(self, first.bytes, (calling){call.before, "", call.setting, call.depth});
    gyre_text_free(&first);
    follow_text(self, name, call);
}

gyre_live_script gyre_live_follow_script(gyre_data *data, JSValueConst scripts,
                                         const char *folder) {
    follower self = {data, scripts, folder, {{memory}, {memory}}, {memory}};
    follow_named(&self, "test", (calling){"", "", ""});
    gyre_text_free(&self.since_runner);
    return self.found;
}
