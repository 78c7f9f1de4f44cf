/* gyre compare */
#include "check/comparison.h"
#include "cli/options.h"

int cli_compare(const cli_options *options, const gyre_program *program) {
    const char *extension = strrchr(options->file, '.');
    if (extension && strncasecmp(extension, ".htm", 4) == 0) {
        cli_refuse("compare runs a script on every host, so it takes no page");
        return EXIT_USAGE;
    }
    cli_limit_wait_after_interrupt();
    gyre_search_config config = cli_search_config(options, program);
    gyre_comparison comparison;
    gyre_compare(&comparison, &config);
    cli_end_progress(&config);
    if (options->json) {
        gyre_comparison_write_json(stdout, &comparison);
    } else {
        gyre_text report = {&gyre_malloc_or_exit};
        gyre_comparison_write(&report, &comparison);
        gyre_put_printable(stdout, report.bytes, report.length);
        gyre_text_free(&report);
    }
    gyre_portability verdict = comparison.verdict;
    bool was_refused = comparison.was_refused;
    gyre_comparison_free(&comparison);
    if (was_refused) return EXIT_USAGE;
    return verdict == GYRE_UNDECIDED ? EXIT_INCOMPLETE : verdict == GYRE_NOT_PORTABLE;
}
