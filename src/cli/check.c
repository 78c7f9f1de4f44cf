/* gyre check */
#include "cli/options.h"
#include "report/colour.h"
#include "report/json_report.h"
#include "report/report.h"

#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { SECONDS_TO_WIND_UP = 3 };

static volatile sig_atomic_t impatient_process;

static void show_progress(const gyre_search *search) {
    fprintf(stderr, ERASE_LINE "Searching: %llu schedules, %zu outcomes, %.0f s of %g",
            (unsigned long long)search->schedules, search->outcomes.all.count, search->seconds,
            search->config.budget_seconds);
}

static int status_of(const gyre_search *search) {
    if (gyre_search_refusal(search)) return EXIT_USAGE;
    if (search->verdict == GYRE_RACY || search->verdict == GYRE_FAILING) return 1;
    return search->coverage.exhausted ? 0 : EXIT_INCOMPLETE;
}

int cli_print_search(const cli_options *options, const gyre_search *search, gyre_command command) {
    if (options->json) {
        alarm(0); /* A report that has begun is written whole. */
        gyre_json_write_search(stdout, search);
        return status_of(search);
    }
    gyre_text report = {&gyre_malloc_or_exit};
    gyre_report_write(&report, search, command);
    alarm(0);
    gyre_put_check_report(stdout, &report);
    gyre_text_free(&report);
    return status_of(search);
}

/* The usual outcome stands in for the files that the program goes on to load. */
static int print_shard(const cli_options *options, const gyre_search *search,
                       gyre_command command) {
    gyre_files *files = search->config.program->files;
    const gyre_file *entry = gyre_files_read(files, gyre_files_entry(files));
    gyre_text settings = {&gyre_malloc_or_exit};
    gyre_text_format(&settings, GYRE_VERSION "%s %d %lld %lld",
                     gyre_text_string(&options->input_options), options->no_pruning,
                     (long long)options->bounds.late, (long long)options->bounds.latency);
    uint64_t identity = search->outcomes.all.items[0]->console_hash;
    identity = gyre_hash(identity, entry->bytes, entry->length);
    identity = gyre_hash(identity, settings.bytes, settings.length);
    alarm(0);
    gyre_json_write_shard(stdout, search, command, identity);
    gyre_text_free(&settings);
    return status_of(search);
}

static void interrupt(int number) {
    gyre_search_interrupted = true;
    if (impatient_process) alarm(SECONDS_TO_WIND_UP);
}

/* The first Ctrl-C has put the default action back. */
static void give_up(int number) {
    static const char message[] = "\ngyre: interrupted in a long run, so there is no report\n";
    if (getpid() == impatient_process) (void)!write(STDERR_FILENO, message, sizeof message - 1);
    (void)raise(SIGINT);
}

void cli_limit_wait_after_interrupt(void) {
    impatient_process = getpid();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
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
    cli_limit_wait_after_interrupt();
    gyre_search_config config = cli_search_config(options, program);
    config.shard = options->shard;
    config.shards = options->shards;
    gyre_search search;
    gyre_search_run(&search, &config);
    cli_end_progress(&config);

    gyre_text name = {&gyre_malloc_or_exit}, arguments = name;
    gyre_text_add_shell_word(&name, options->program_name);
    if (options->file[0] == '-' && options->file[1]) gyre_text_add_string(&arguments, "./");
    gyre_text_add_shell_word(&arguments, options->file);
    gyre_text_add_string(&arguments, gyre_text_string(&options->input_options));
    gyre_command command = {name.bytes, arguments.bytes};
    int status = (config.shards ? print_shard : cli_print_search)(options, &search, command);
    gyre_text_free(&name);
    gyre_text_free(&arguments);
    gyre_search_free(&search);
    return status;
}
