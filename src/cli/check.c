/* gyre check */
#include "check/json.h"
#include "check/report.h"
#include "cli/options.h"

#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static void show_progress(const gyre_search *search) {
    fprintf(stderr, ERASE_LINE "Searching: %llu schedules, %zu outcomes, %.0f s of %g",
            (unsigned long long)search->schedules, search->outcomes.all.count, search->seconds,
            search->config.budget_seconds);
}

static void print_report(const cli_options *options, const gyre_search *search) {
    gyre_text name = {&gyre_malloc_or_exit}, arguments = name, report = name;
    cli_add_shell_word(&name, options->program_name);
    if (options->file[0] == '-' && options->file[1]) gyre_text_add_string(&arguments, "./");
    cli_add_shell_word(&arguments, options->file);
    gyre_text_add_string(&arguments, gyre_text_string(&options->input_options));
    gyre_report_write(&report, search, (gyre_command){name.bytes, arguments.bytes});
    fwrite(report.bytes, 1, report.length, stdout);
    gyre_text_free(&name);
    gyre_text_free(&arguments);
    gyre_text_free(&report);
}

static void interrupt(int number) {
    gyre_search_interrupted = true;
}

/* A second Ctrl-C ends the process. */
gyre_search_config cli_search_config(const cli_options *options, const gyre_program *program) {
    struct sigaction once = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    return (gyre_search_config){program, options->bounds,
                                (double)options->budget / (1000 * GYRE_MS), !options->no_snapshots,
                                !options->no_pruning, isatty(STDERR_FILENO) ? show_progress : NULL,
                                options->first_failure,
                                /* Processes could not share the answers to real requests. */
                                .jobs = options->allowed_hosts.count ? 1 : options->jobs};
}

void cli_end_progress(const gyre_search_config *config) {
    if (config->progress) fputs(ERASE_LINE, stderr);
}

int cli_check(const cli_options *options, const gyre_program *program) {
    gyre_search_config config = cli_search_config(options, program);
    gyre_search search;
    gyre_search_run(&search, &config);
    cli_end_progress(&config);
    if (options->json)
        gyre_json_write_search(stdout, &search);
    else
        print_report(options, &search);
    gyre_verdict verdict = search.verdict;
    gyre_search_free(&search);
    return verdict == GYRE_INCOMPLETE ? EXIT_INCOMPLETE
                                      : verdict == GYRE_RACY || verdict == GYRE_FAILING;
}
