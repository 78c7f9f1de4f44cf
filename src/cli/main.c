#include "cli/help.h"
#include "cli/settings.h"
#include "host/watchdog.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

const cli_command cli_commands[] = {
    {"run", COMMAND_RUN, cli_run, "run once, in the order that Chromium usually takes",
     "Exits 1 after an uncaught error.\n\n"
     "  gyre run app.js\n"
     "  gyre run app.js --seed 7\n"
     "  gyre run app.js --explain --voice kitchen\n"
     "  gyre run app.js --clock real\n"},
    {"check", COMMAND_CHECK, cli_check, "find every outcome that the standard allows",
     "Exits 0 if guaranteed or stable, 1 if racy or failing, 3 if incomplete.\n\n"
     "  gyre check app.js\n"
     "  gyre check app.js --strict --json\n"},
    {"test", COMMAND_TEST, cli_test, "find the flaky tests of a project",
     "It runs the project's own test script (Vitest, Jest, Mocha, node:test or AVA) on your Node, "
     "and\n"
     "tries each test with things late. Paths, and options after --, go to the runner; a command\n"
     "after -- takes the script's place. With --host node or browser, gyre's own runner tries "
     "every\n"
     "order instead. Exits 1 if a test fails in some order.\n\n"
     "  gyre test\n"
     "  gyre test test/queue.test.ts --filter 'drains' --budget 30s\n"
     "  gyre test --shard 2/4 --reporter junit > report.xml\n",
     "PATH"},
    {"view", COMMAND_VIEW, cli_view, "open a picture of every step of a run",
     "The page also holds what `check` finds, and the first few other outcomes.\n\n"
     "  gyre view app.js\n"
     "  gyre view app.js --schedule ID -o report.html\n"},
    {"serve", COMMAND_SERVE, cli_serve, "start the playground: edit, run, check, glossary",
     "It listens on loopback only.\n\n"
     "  gyre serve --port 8000\n",
     ""},
    {"site", COMMAND_SITE, cli_site, "write the glossary, or your lessons, as a static site",
     "It writes DIR/index.html, which needs no server. With --examples, each program in FOLDER\n"
     "is a lesson, and NAME.md beside it holds its notes.\n\n"
     "  gyre site public\n"
     "  gyre site public --examples lessons\n",
     "DIR"},
    {"explain", COMMAND_EXPLAIN, cli_explain, "look a term up in the glossary",
     "With no term, it lists them.\n\n"
     "  gyre explain macrotask\n"
     "  gyre explain await --voice kitchen\n",
     "TERM"},
    {"compare", COMMAND_COMPARE, cli_compare, "browser, Node CommonJS and Node ESM side by side",
     "Exits 0 if portable, 1 if not, 3 if the budget ran out first.\n\n"
     "  gyre compare app.js\n"},
    {"merge", COMMAND_MERGE, cli_merge, "join the results of `check --shard` into one verdict",
     "Exits as `check` does. Give the file of every shard.\n\n"
     "  gyre merge 1.json 2.json 3.json\n"},
    {NULL},
};

static int run_command(const cli_command *chosen, int argc, char **argv) {
    cli_options options;
    gyre_program program;
    int status = EXIT_USAGE;
    bool parsed = cli_parse(&options, chosen->id, argc, argv);
    gyre_watchdog_start();
    if (parsed && options.help) {
        cli_print_help(chosen);
        status = 0;
    } else if (parsed && chosen->id & COMMANDS_WITHOUT_PROGRAM) {
        status = chosen->main(&options, NULL);
    } else if (parsed && options.is_live) {
        status = cli_live(&options, chosen->id);
    } else if (parsed && cli_open_program(&options, &program)) {
        status = chosen->main(&options, &program);
        cli_close_program(&program);
    }
    cli_free_options(&options);
    return status;
}

static int run_in_project(const cli_command *chosen, int argc, char **argv) {
    cli_settings settings;
    int status = cli_read_settings(&settings, chosen->id, argc, argv)
                     ? run_command(chosen, (int)settings.argv.count - 1, settings.argv.items)
                     : EXIT_USAGE;
    cli_free_settings(&settings);
    return status;
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int dispatch(int argc, char **argv) {
    const char *first = argc > 1 ? argv[1] : "", *second = argc > 2 ? argv[2] : "";
    for (const cli_command *each = cli_commands; each->name; each++) {
        if (strcmp(first, each->name) == 0) return run_in_project(each, argc, argv);
        if (is_help(first) && strcmp(second, each->name) == 0) return cli_print_help(each), 0;
    }
    if (strcmp(first, "--completions") == 0) return cli_print_completions(second) ? 0 : EXIT_USAGE;
    if (strcmp(first, "--schema") == 0) return cli_print_settings_schema(), 0;
    if (strcmp(first, "--man") == 0) return cli_print_manual(), 0;
    if (strcmp(first, "--version") == 0) return puts("gyre " GYRE_VERSION), 0;
    if (is_help(first)) return cli_print_usage(stdout), 0;
    if (first[0]) cli_refuse_command(first);
    cli_print_usage(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    signal(SIGPIPE,
           SIG_DFL); /* A closed pipe ends gyre quietly, even if its parent ignores that. */
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    cli_refuse("the output could not be written: %s", strerror(errno));
    return EXIT_USAGE;
}
