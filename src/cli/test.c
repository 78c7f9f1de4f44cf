/* gyre test */
#include "cli/test.h"

#include "cli/view.h"
#include "test/settings.h"

#include <errno.h>
#include <stdlib.h>

enum { EXIT_INTERRUPTED = 130 };

static bool open_file(const void *context, const char *path, gyre_program *program) {
    cli_options options = *(const cli_options *)context;
    options.file = path;
    return cli_open_program(&options, program);
}

static void add_command(const void *context, gyre_text *text, const char *verb, const char *path,
                        const char *test) {
    const cli_options *options = context;
    gyre_text_add_shell_word(text, options->program_name);
    gyre_text_format(text, " %s %s", verb, path[0] == '-' ? "./" : "");
    gyre_text_add_shell_word(text, path);
    gyre_text_add_string(text, " --test ");
    gyre_text_add_shell_word(text, test);
    gyre_text_add_string(text, gyre_text_string(&options->input_options));
}

static bool find_files(const cli_options *options, gyre_suite *suite) {
    if (!options->paths.count && !gyre_suite_add_path(suite, "."))
        return cli_refuse("this folder cannot be searched: %s", strerror(errno));
    GYRE_EACH (const char *, path, &options->paths)
        if (!gyre_suite_add_path(suite, *path))
            return cli_refuse("%s cannot be read: %s", *path, strerror(errno));
    return suite->files.count ||
           cli_refuse("there are no test files: none is named like a.test.js or a.spec.ts, and "
                      "none is in a folder named test or __tests__");
}

/* Each file runs by itself, so it cannot have the hooks of another. */
static bool files_are_independent(const cli_options *options, const gyre_suite *suite) {
    char setup[PATH_MAX] = "", real[PATH_MAX];
    if (options->setup && !realpath(options->setup, setup)) return true; /* Each file says so. */
    GYRE_EACH (const gyre_test_file, file, &suite->files) {
        if (suite->files.count == 1 || !realpath(file->path, real) || !strcmp(real, setup) ||
            !gyre_path_is_stored(real))
            continue;
        gyre_text ignored = {&gyre_malloc_or_exit};
        gyre_files *files =
            gyre_files_open(real, options->root, GYRE_SOURCE_LIMIT(options->limits), &ignored);
        bool has_hook = files && gyre_test_has_root_hook(files);
        gyre_files_free(files);
        gyre_text_free(&ignored);
        if (has_hook)
            return cli_refuse("%s has a hook outside any suite, which Mocha applies to every file "
                              "and the built-in runner cannot: move it into a describe, give the "
                              "file to --setup, or use --host live",
                              file->path);
    }
    return true;
}

static int exit_status(const cli_options *options, const gyre_suite *suite) {
    if (gyre_suite_count(suite, GYRE_FAILED) > gyre_suite_count_known(suite)) return 1;
    if (suite->was_interrupted) return EXIT_INTERRUPTED;
    if (gyre_suite_count(suite, GYRE_NOT_RUN)) return EXIT_INCOMPLETE;
    GYRE_EACH (gyre_test_file, file, &suite->files)
        if (file->results.count) return 0;
    if (options->shards > 1) return 0;
    cli_refuse(options->filter ? "no test's name matches --filter" : "the files declare no tests");
    return EXIT_USAGE;
}

static bool run_built_in(const cli_options *options, const gyre_test_reporter *reporter,
                         const regex_t *filter, const gyre_baseline *baseline, gyre_suite *suite) {
    gyre_suite_config config = {cli_search_config(options, NULL),
                                filter,
                                options->jobs,
                                options->shards ? options->shard - 1 : 0,
                                GYRE_MAX(options->shards, 1),
                                options->timeout,
                                baseline,
                                reporter,
                                options,
                                open_file,
                                cli_close_program,
                                add_command};
    config.search.progress = NULL;
    config.search.jobs = 1;
    config.search.shard = config.search.shards = 0;
    if (!find_files(options, suite) || !files_are_independent(options, suite)) return false;
    gyre_suite_run(suite, &config);
    return true;
}

static bool run_live(const cli_options *options, const gyre_test_reporter *reporter,
                     const gyre_baseline *baseline, gyre_suite *suite) {
    if (!cli_run_live_suite(options, suite)) return false;
    GYRE_EACH (gyre_test_file, file, &suite->files)
        GYRE_EACH (gyre_test_result, result, &file->results)
            result->is_known =
                result->is_flaky && gyre_baseline_has(baseline, file->path, result->fields->bytes);
    gyre_suite_report(suite, reporter);
    return true;
}

static int run_suite(const cli_options *options, const gyre_test_reporter *reporter,
                     const regex_t *filter) {
    gyre_suite suite = {0};
    gyre_baseline baseline;
    int status = EXIT_USAGE;
    if (cli_read_baseline(options->baseline, &baseline) &&
        (options->is_live ? run_live(options, reporter, &baseline, &suite)
                          : run_built_in(options, reporter, filter, &baseline, &suite)))
        status = exit_status(options, &suite);
    if (status != EXIT_USAGE && baseline.takes_all &&
        !cli_write_baseline(options->baseline, &suite))
        status = EXIT_USAGE;
    if (status != EXIT_USAGE && options->report && !cli_write_findings_page(options, &suite))
        status = EXIT_USAGE;
    gyre_baseline_free(&baseline);
    gyre_suite_free(&suite);
    return status;
}

/* Bad usage is said once, here, and not by the worker of each file. */
static bool options_are_sound(const cli_options *options) {
    cli_options trial = *options;
    gyre_program program;
    trial.file = "test.js";
    trial.setup = trial.server = NULL;
    trial.files = gyre_files_new(trial.file);
    if (!cli_open_program(&trial, &program)) return false;
    cli_close_program(&program);
    return true;
}

int cli_test(const cli_options *options, const gyre_program *program) {
    const char *name = options->reporter ? options->reporter : options->json ? "json" : "readable";
    const gyre_test_reporter *reporter = gyre_test_reporter_named(name);
    if (!reporter)
        cli_refuse("--reporter takes readable, github, tap, junit or json, not '%s'", name);
    if (!reporter || !(options->is_live || options_are_sound(options))) return EXIT_USAGE;
    if (options->report && !cli_prepare_site(options->report)) return EXIT_USAGE;
    if (!options->filter || options->is_live) return run_suite(options, reporter, NULL);
    regex_t filter;
    int problem = regcomp(&filter, options->filter, REG_EXTENDED | REG_NOSUB);
    if (problem) {
        char reason[128];
        regerror(problem, &filter, reason, sizeof reason);
        cli_refuse("--filter takes a regular expression, not '%s': %s", options->filter, reason);
        return EXIT_USAGE;
    }
    int status = run_suite(options, reporter, &filter);
    regfree(&filter);
    return status;
}
