#include "cli/options.h"

#include "cli/help.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum { FLAG, TEXT, LIST, ACTION, NUMBER, LIMIT, MILLISECONDS, SECONDS, SHARD } value_kind;
enum { ONE_RUN = COMMAND_RUN | COMMAND_VIEW, CHECKS = COMMAND_CHECK | COMMAND_COMPARE };
enum { BOTH = ONE_RUN | CHECKS };
enum { ALL = BOTH | COMMAND_TEST, SEARCH = COMMAND_CHECK | COMMAND_TEST };
enum { LIMITED = ALL | COMMAND_SERVE };

enum {
    INPUT = 1,     /* It changes what the program sees. */
    LIVE = 2,      /* The live host takes it too... */
    LIVE_ONLY = 6, /* ...or alone. */
    SET = 8,       /* A project's settings may have it. */
};

typedef struct {
    const char *name, *value;
    value_kind kind;
    size_t offset;
    unsigned commands;
    unsigned traits;
    const char *help;
} option;

#define AT(member) offsetof(cli_options, member)
/* clang-format off */
static const option table[] = {
    {"schedule", "ID", TEXT, AT(schedule), ONE_RUN, LIVE, "replay an order that check found"},
    {"seed", "N", NUMBER, AT(seed), ONE_RUN, 0, "take an allowed order at random"},
    {"clock", "virtual|real", TEXT, AT(clock), ONE_RUN, 0, "virtual time is instant and repeats exactly"},
    {"explain", NULL, FLAG, AT(explain), COMMAND_RUN, 0, "narrate each step"},
    {"voice", "NAME", TEXT, AT(voice), COMMAND_RUN | COMMAND_EXPLAIN, SET, "kitchen, developer or spec (developer)"},
    {"trace", "FILE", TEXT, AT(trace), COMMAND_RUN, 0, "write Chrome trace events, for Perfetto"},
    {"trace-steps", "N", LIMIT, AT(trace_steps), ONE_RUN | COMMAND_SERVE, SET, "fold a trace after this many steps"},
    {"output", "FILE", TEXT, AT(output), COMMAND_VIEW, LIVE, "or -o: write one page that works offline"},
    {"examples", "FOLDER", TEXT, AT(examples), COMMAND_SITE, 0, "make lessons of its programs and their Markdown"},
    {"port", "N", NUMBER, AT(port), COMMAND_SERVE, 0, "on 127.0.0.1; 0 takes a free one (4973)"},
    {"one-request", NULL, FLAG, AT(one_request), COMMAND_SERVE, 0, "answer the request on standard input, and exit"},
    {"budget", "SECONDS", SECONDS, AT(budget), COMMAND_VIEW, SET, "search for other outcomes this long (2s)"},
    {"filter", "REGEX", TEXT, AT(filter), COMMAND_TEST, LIVE, "or -t: only tests whose full name matches"},
    {"filter", "REGEX", TEXT, AT(filter), ONE_RUN | COMMAND_CHECK, LIVE_ONLY, "live: the runner's filter, as it was for `test`"},
    {"reporter", "NAME", TEXT, AT(reporter), COMMAND_TEST, LIVE | SET, "readable, github, tap, junit or json (readable)"},
    {"report", "DIR", TEXT, AT(report), COMMAND_TEST, LIVE | SET, "write one page with the findings and their pictures"},
    {"budget", "SECONDS", SECONDS, AT(budget), COMMAND_TEST, LIVE | SET, "search each test this long (live: a share of 4m; 1s)"},
    {"baseline", "FILE", TEXT, AT(baseline), COMMAND_TEST, LIVE | SET, "pass the flaky tests listed there; write it if missing"},
    {"inspect-brk", NULL, FLAG, AT(inspect), COMMAND_RUN, LIVE_ONLY, "live: wait for a debugger as the test starts"},
    {"timeout", "MS", MILLISECONDS, AT(timeout), ALL, INPUT | SET, "a test's time limit on a built-in host (its framework's)"},
    {"test", "NAME", TEXT, AT(test), BOTH, INPUT | LIVE, "FILE holds tests: take the one with this full name"},
    {"setup", "FILE", TEXT, AT(setup), ALL, INPUT | SET, "run this script first, to define globals or add plug-ins"},
    {"late", "MS", MILLISECONDS, AT(bounds.late), ALL, LIVE | SET, "the loop's own work is less late than this (1s; live 20ms)"},
    {"latency", "MS", MILLISECONDS, AT(bounds.latency), ALL, LIVE | SET, "I/O is less late than this (5s; live 100ms)"},
    {"strict", NULL, FLAG, AT(strict), ALL, SET, "lift both bounds: all that the standard allows"},
    {"budget", "SECONDS", SECONDS, AT(budget), CHECKS, LIVE | SET, "stop searching after this long (10s)"},
    {"first-failure", NULL, FLAG, AT(first_failure), COMMAND_CHECK, 0, "stop at the first order that gives an error"},
    {"jobs", "N", NUMBER, AT(jobs), SEARCH | CHECKS, LIVE | SET, "or -j: search in this many processes (one a core)"},
    {"shard", "K/N", SHARD, AT(shard), SEARCH, LIVE, "do one part of the work, for N machines"},
    {"no-snapshots", NULL, FLAG, AT(no_snapshots), CHECKS, 0, "run each schedule from the start (slow)"},
    {"no-pruning", NULL, FLAG, AT(no_pruning), SEARCH | CHECKS, 0, "try even orders that cannot differ (slow)"},
    {"json", NULL, FLAG, AT(json), ALL | COMMAND_MERGE, LIVE, "print the result as JSON"},
    {"host", "browser|node|live", TEXT, AT(host), ALL & ~COMMAND_COMPARE, INPUT | LIVE | SET, "whose loop to run (browser; node for .cjs; live for test)"},
    {"hidden", NULL, FLAG, AT(hidden), ALL & ~COMMAND_COMPARE, INPUT | SET, "a hidden page: timers once a second, no frames"},
    {"click", "SELECTOR", ACTION, AT(actions), BOTH, INPUT, "after load, click that element; actions run in order"},
    {"type", "SELECTOR=TEXT", ACTION, AT(actions), BOTH, INPUT, "type into it; \\n is Enter and \\b Backspace"},
    {"scroll", "[SELECTOR=]Y", ACTION, AT(actions), BOTH, INPUT, "scroll it, or the window, to Y or X,Y"},
    {"resize", "WxH", ACTION, AT(actions), BOTH, INPUT, "resize the window (800x600)"},
    {"at", "MS", MILLISECONDS, AT(next_action_at), BOTH, INPUT, "the next action comes no sooner than this time"},
    {"root", "DIR", TEXT, AT(root), ALL, INPUT | SET, "the folder served as / (the nearest with a package.json)"},
    {"origin", "NAME=PATH", LIST, AT(origins), ALL, INPUT | SET, "answer an origin from a folder or a server script"},
    {"server", "FILE", TEXT, AT(server), ALL, INPUT | SET, "a server script for the page's own origin"},
    {"har", "FILE", LIST, AT(hars), ALL, INPUT | SET, "answer requests from a HAR file (repeatable)"},
    {"allow-net", "HOST", LIST, AT(allowed_hosts), ALL, INPUT | LIVE | SET, "let requests reach this real host (repeatable)"},
    {"date", "DATE", TEXT, AT(date), ALL, INPUT | SET, "where Date starts (2025-01-01T00:00:00Z)"},
    {"time-zone", "ZONE", TEXT, AT(time_zone), ALL, INPUT | SET, "such as Europe/Paris (UTC)"},
    {"random-seed", "N", NUMBER, AT(random_seed), ALL, INPUT | LIVE | SET, "seeds Math.random (0; live: any), and crypto if built in"},
    {"until", "MS", MILLISECONDS, AT(until), ALL, INPUT | SET, "end the run at this time (endless work: 10m)"},
    {"max-steps", "N", LIMIT, AT(limits.steps), LIMITED, INPUT | SET, "loop iterations and calls in a task"},
    {"max-task-seconds", "N", LIMIT, AT(limits.turn_seconds), LIMITED, INPUT | SET, "processor time for a task"},
    {"max-microtasks", "N", LIMIT, AT(limits.microtasks), LIMITED, INPUT | SET, "microtasks in a row"},
    {"max-tasks", "N", LIMIT, AT(limits.tasks), LIMITED, INPUT | SET, "tasks in a run"},
    {"max-pending", "N", LIMIT, AT(limits.pending), LIMITED, INPUT | SET, "timers and tasks waiting at once"},
    {"max-heap", "MB", LIMIT, AT(limits.heap_mb), LIMITED, INPUT | SET, "memory"},
    {"max-stack", "MB", LIMIT, AT(limits.stack_mb), LIMITED, INPUT | SET, "recursion and nesting"},
    {"max-output", "MB", LIMIT, AT(limits.output_mb), LIMITED, INPUT | SET, "console output"},
    {"max-source", "MB", LIMIT, AT(limits.source_mb), ALL, INPUT | SET, "the size of a file"},
    {"max-har", "MB", LIMIT, AT(limits.har_mb), ALL, INPUT | SET, "the size of a HAR file"},
    {"max-fetch-seconds", "N", LIMIT, AT(limits.fetch_seconds), ALL, INPUT | SET, "the wait for a real server"},
    {"max-request", "MB", LIMIT, AT(request_mb), COMMAND_SERVE, 0, "the size of a program that is sent"},
    {"no-settings", NULL, FLAG, AT(no_settings), ALL, LIVE, "ignore the \"gyre\" key of package.json"},
    {"help", NULL, FLAG, AT(help), ~0U, LIVE, "print this"},
};
/* clang-format on */

#define LARGEST_LIMIT 1000000000000U
#define LONGEST_DURATION 1e15
enum { MOST_JOBS = 1024 };

static cli_options defaults_for(command_set command) {
    cli_options options = {.bounds = gyre_default_bounds,
                           .budget = 10000 * GYRE_MS,
                           .until = -1,
                           .limits = gyre_default_limits,
                           .voice = "developer",
                           .trace_steps = 1000000,
                           .port = 4973,
                           .request_mb = 16};
    if (command == COMMAND_VIEW) options.budget = 2000 * GYRE_MS;
    if (command == COMMAND_TEST) options.budget = 1000 * GYRE_MS;
    if (command & (COMMAND_SERVE | COMMAND_SITE)) { /* Someone is waiting at the editor. */
        options.limits.turn_seconds = 2;
        options.limits.microtasks = 1000000;
        options.limits.tasks = 200000;
        options.limits.heap_mb = 256;
        options.limits.output_mb = 4;
        options.trace_steps = 100000;
    }
    return options;
}

bool cli_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    gyre_text message = {&gyre_malloc_or_exit};
    gyre_text_add_string(&message, "gyre: ");
    gyre_text_vformat(&message, format, arguments);
    gyre_put_printable(stderr, message.bytes, message.length);
    gyre_text_free(&message);
    fputs("\n", stderr);
    va_end(arguments);
    return false;
}

bool cli_next_option(command_set command, size_t *at, cli_option_help *out) {
    while (*at < GYRE_COUNT(table) && !(table[*at].commands & command)) ++*at;
    if (*at == GYRE_COUNT(table)) return false;
    const option *each = &table[(*at)++];
    *out = (cli_option_help){each->name, each->value};
    cli_options defaults = defaults_for(command);
    if (each->kind == LIMIT)
        snprintf(out->help, sizeof out->help, "%s (%" PRIu64 ")", each->help,
                 *(const uint64_t *)((const char *)&defaults + each->offset));
    else
        snprintf(out->help, sizeof out->help, "%s", each->help);
    return true;
}

static bool parse_duration(const char *text, gyre_time bare_unit, gyre_time *out) {
    static const struct {
        const char *suffix;
        gyre_time length;
    } units[] = {
        {"ms", GYRE_MS}, {"s", 1000 * GYRE_MS}, {"m", 60000 * GYRE_MS}, {"h", 3600000 * GYRE_MS}};
    char *suffix;
    double number = strtod(text, &suffix);
    gyre_time unit = *suffix ? 0 : bare_unit;
    for (size_t i = 0; i < GYRE_COUNT(units); i++)
        if (strcmp(suffix, units[i].suffix) == 0) unit = units[i].length;
    number *= (double)unit;
    if (suffix == text || !unit || !(number >= 0 && number <= LONGEST_DURATION)) return false;
    *out = (gyre_time)number;
    return true;
}

static bool parse_number(const char *text, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return text[0] >= '0' && text[0] <= '9' && !*end && !errno;
}

static bool parse_shard(const char *text, cli_options *options) {
    char *slash;
    options->shard = strtoull(text, &slash, 10);
    return *slash == '/' && parse_number(slash + 1, &options->shards) &&
           options->shard - 1 < options->shards && options->shards <= CLI_MOST_SHARDS;
}

static bool store(cli_options *options, const option *known, const char *value) {
    void *field = (char *)options + known->offset;
    switch (known->kind) {
    case FLAG: *(bool *)field = true; return true;
    case TEXT: *(const char **)field = value; return true;
    case LIST: GYRE_PUSH(&gyre_malloc_or_exit, (cli_list *)field, value); return true;
    case ACTION: return cli_add_action(options, known->name, value);
    case SHARD:
        return parse_shard(value, options) ||
               cli_refuse("--shard takes K/N, with K from 1 to N and N up to %d, not '%s'",
                          CLI_MOST_SHARDS, value);
    case NUMBER:
        return parse_number(value, field) ||
               cli_refuse("--%s takes a whole number, not '%s'", known->name, value);
    case LIMIT:
        return (parse_number(value, field) && *(uint64_t *)field - 1 < LARGEST_LIMIT) ||
               cli_refuse("--%s takes a whole number from 1 to 10^12, not '%s'", known->name,
                          value);
    default:
        return parse_duration(value, known->kind == SECONDS ? 1000 * GYRE_MS : GYRE_MS, field) ||
               cli_refuse("--%s takes a duration such as 250ms, 5s or 2m, not '%s'", known->name,
                          value);
    }
}

static const char *long_form(const char *argument) {
    if (strcmp(argument, "-h") == 0) return "--help";
    if (strcmp(argument, "-t") == 0) return "--filter";
    if (strcmp(argument, "-o") == 0) return "--output";
    return argument[1] == 'j' && !isalpha((unsigned char)argument[2]) ? "--jobs" : argument;
}

static bool is_named(const char *argument, const char *name) {
    size_t length = strcspn(argument, "=");
    return argument[1] == '-' && length == strlen(name) + 2 &&
           strncmp(argument + 2, name, length - 2) == 0;
}

const char *cli_given_value(char **arguments, const char *name) {
    const char *found = NULL;
    for (char **at = arguments; *at && strcmp(*at, "--") != 0; at++) {
        if ((*at)[0] != '-' || !(*at)[1]) continue;
        const char *argument = long_form(*at), *value = strchr(*at, '=');
        bool takes_next = false;
        for (const option *each = table; each < table + GYRE_COUNT(table); each++)
            takes_next |= is_named(argument, each->name) && each->kind != FLAG && !value && at[1] &&
                          !((*at)[1] == 'j' && (*at)[2]);
        if (is_named(argument, name)) found = takes_next ? at[1] : value ? value + 1 : "";
        at += takes_next;
    }
    return found;
}

bool cli_next_setting(command_set commands, size_t *at, cli_setting *out) {
    for (; *at < GYRE_COUNT(table); ++*at) {
        const option *each = &table[*at], *first = table;
        if (!(each->commands & commands) || !(each->traits & SET)) continue;
        while (!(first->commands & commands) || strcmp(first->name, each->name) != 0) first++;
        if (first != each) continue;
        const char *value = each->value ? each->value : "";
        *out = (cli_setting){
            (*at)++, each->name, value, each->help, each->kind == FLAG, each->kind == LIST,
            .is_path = strstr(value, "FILE") || strstr(value, "DIR") || strstr(value, "PATH"),
            .is_for_live = each->traits & LIVE,
            /* The built-in hosts promise that a stranger's program reaches no network. */
            .is_for_built_in = each->offset != AT(allowed_hosts)};
        return true;
    }
    return false;
}

bool cli_find_setting(const char *name, command_set commands, cli_setting *out) {
    for (size_t at = 0; cli_next_setting(commands, &at, out);)
        if (strcmp(out->name, name) == 0) return true;
    return false;
}

bool cli_setting_takes(const cli_setting *setting, const char *value) {
    return setting->is_list || store(&(cli_options){0}, &table[setting->row], value);
}

static const option *find_option(const char *argument, command_set command) {
    argument = long_form(argument);
    size_t length = strcspn(argument, "=");
    bool exists = false;
    for (const option *each = table; each < table + GYRE_COUNT(table); each++) {
        if (!is_named(argument, each->name)) continue;
        if (each->commands & command) return each;
        exists = true;
    }
    if (exists)
        cli_refuse("%.*s is not an option of this command; see --help", (int)length, argument);
    else
        cli_refuse_option(command, argument, length);
    return NULL;
}

static bool parse_option(cli_options *options, command_set command, char ***at) {
    const char *argument = **at, *value = strchr(argument, '=');
    const option *known = find_option(argument, command);
    if (!known) return false;
    if (value && known->kind == FLAG) return cli_refuse("--%s takes no value", known->name);
    if (value)
        value++;
    else if (argument[1] == 'j' && argument[2])
        value = argument + 2;
    else if (known->kind != FLAG && !(value = *++*at))
        return cli_refuse("--%s needs a value: %s", known->name, known->value);
    options->has_seed |= known->offset == AT(seed);
    options->has_random_seed |= known->offset == AT(random_seed);
    options->has_budget |= known->offset == AT(budget);
    options->has_late |= known->offset == AT(bounds.late);
    options->has_latency |= known->offset == AT(bounds.latency);
    if (!(known->traits & LIVE)) options->built_in_option = known->name;
    if ((known->traits & LIVE_ONLY) == LIVE_ONLY) options->live_option = known->name;
    if (known->traits & INPUT) {
        gyre_text_format(&options->input_options, " --%s%s", known->name, value ? " " : "");
        if (value) gyre_text_add_shell_word(&options->input_options, value);
    }
    return store(options, known, value ? value : "");
}

bool cli_parse(cli_options *options, command_set command, int argc, char **argv) {
    *options = defaults_for(command);
    options->argv = argv;
    options->program_name = argv[0];
    cpu_set_t cores;
    bool knows_cores = sched_getaffinity(0, sizeof cores, &cores) == 0;
    options->jobs = knows_cores ? (uint64_t)CPU_COUNT(&cores) : 1;
    options->input_options = options->words = (gyre_text){&gyre_malloc_or_exit};
    options->is_live = command == COMMAND_TEST;
    bool only_files = false;
    for (char **at = argv + 2; at < argv + argc; at++) {
        if (only_files && options->is_live && (options->file || command == COMMAND_TEST))
            GYRE_PUSH(&gyre_malloc_or_exit, &options->passed, *at);
        else if (!only_files && strcmp(*at, "--") == 0)
            only_files = true;
        else if (!only_files && (*at)[0] == '-' && (*at)[1]) {
            if (!parse_option(options, command, &at)) return false;
            if (options->host) options->is_live = strcmp(options->host, "live") == 0;
        } else if (command == COMMAND_EXPLAIN)
            gyre_text_format(&options->words, "%s%s", options->words.length ? " " : "", *at);
        else if (command == COMMAND_MERGE)
            GYRE_PUSH(&gyre_malloc_or_exit, &options->shard_files, *at);
        else if (command == COMMAND_TEST)
            GYRE_PUSH(&gyre_malloc_or_exit, &options->paths, *at);
        else if (command == COMMAND_SERVE)
            return cli_refuse("serve takes no file; `gyre view %s` draws one", *at);
        else if (options->file)
            return cli_refuse("give one file, not both %s and %s", options->file, *at);
        else
            options->file = *at;
    }
    if (options->is_live && options->built_in_option)
        return cli_refuse("--%s is for the built-in hosts; add --host node or --host browser",
                          options->built_in_option);
    if (!options->is_live && options->live_option)
        return cli_refuse("--%s needs --host live", options->live_option);
    if (options->next_action_at)
        return cli_refuse("--at must come before a --click, --type, --scroll or --resize");
    if (options->jobs - 1 >= MOST_JOBS) return cli_refuse("--jobs takes 1 to %d", MOST_JOBS);
    if (options->strict) options->bounds = gyre_strict_bounds;
    /* An ID with no choices only says which model the seed shuffles. */
    if (options->has_seed && options->schedule && strchr(options->schedule, '-'))
        return cli_refuse("give --seed or --schedule, not both");
    const char *voice = options->voice;
    if (strcmp(voice, "kitchen") != 0 && strcmp(voice, "developer") != 0 &&
        strcmp(voice, "spec") != 0)
        return cli_refuse("--voice takes kitchen, developer or spec, not '%s'", voice);
    if (options->trace_steps < 100 || options->trace_steps > 10000000)
        return cli_refuse("--trace-steps takes 100 to 10000000");
    if (options->limits.stack_mb > GYRE_LARGEST_STACK_MB)
        return cli_refuse("--max-stack takes 1 to %d", GYRE_LARGEST_STACK_MB);
    if (options->explain && options->json) return cli_refuse("give --explain or --json, not both");
    return options->file || options->help || command & COMMANDS_WITHOUT_PROGRAM ||
           cli_refuse("give a file, or - for standard input; see --help");
}

void cli_free_options(cli_options *options) {
    for (const option *each = table; each < table + GYRE_COUNT(table); each++)
        if (each->kind == LIST)
            GYRE_VECTOR_FREE(&gyre_malloc_or_exit, (cli_list *)((char *)options + each->offset));
    GYRE_VECTOR_FREE(&gyre_malloc_or_exit, &options->shard_files);
    cli_free_actions(options);
    GYRE_VECTOR_FREE(&gyre_malloc_or_exit, &options->paths);
    GYRE_VECTOR_FREE(&gyre_malloc_or_exit, &options->passed);
    gyre_text_free(&options->input_options);
    gyre_text_free(&options->words);
}
