/* gyre run */
#include "cli/order.h"
#include "cli/view.h"
#include "host/network/network.h"
#include "js/refusals.h"
#include "report/json_report.h"
#include "view/narration.h"

#include <stdlib.h>

/* Prints as the program runs. The transcript only keeps notes from repeating. */
typedef struct {
    gyre_sink sink;
    gyre_transcript notes;
    bool failed, refused, unflushed;
} terminal;

static void print(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {
    FILE *file = stream == GYRE_STDOUT ? stdout : stderr;
    if (file == stderr) fflush(stdout);
    fwrite_unlocked(text, 1, length, file);
    putc_unlocked('\n', file);
    ((terminal *)sink)->unflushed = true;
}

static void fail(gyre_sink *sink, const char *summary, const char *report) {
    ((terminal *)sink)->failed = true;
    ((terminal *)sink)->refused |= strstr(summary, GYRE_NOT_PROVIDED) != NULL;
    fflush(stdout);
    gyre_put_printable(stderr, report, strlen(report));
    fputs("\n", stderr);
}

static void sample(gyre_sink *sink, const char *what) {}

static void note(gyre_sink *sink, const char *text) {
    gyre_transcript *notes = &((terminal *)sink)->notes;
    size_t known = notes->notes.count;
    notes->sink.note(&notes->sink, text);
    if (notes->notes.count > known) cli_refuse("note: %s", text);
}

/* On the real clock the loop may be about to sleep. */
static bool flush_output(void *context) {
    terminal *self = context;
    if (self->unflushed) fflush(stdout);
    self->unflushed = false;
    return true;
}

static void note_nothing(gyre_sink *sink, const char *text) {}

/* Returns false if the trace could not be written. */
static bool run_traced(const cli_options *options, const gyre_program *program, gyre_sink *sink,
                       gyre_chooser *chooser) {
    gyre_trace trace;
    if (!options->json) sink->note = note_nothing; /* The trace has them, with its own. */
    gyre_trace_record(&trace, program,
                      &(gyre_trace_config){sink, chooser, options->bounds, options->trace_steps});
    if (options->explain) gyre_narrate(stdout, &trace, options->voice);
    fflush(stdout);
    if (!options->explain) gyre_narrate_findings(stderr, &trace, options->voice);
    gyre_text events = {&gyre_malloc_or_exit};
    if (options->trace) gyre_trace_write_events(&events, &trace);
    bool written = !options->trace || (cli_spares_program(options, options->trace) &&
                                       cli_write_file(options->trace, &events));
    gyre_text_free(&events);
    gyre_trace_free(&trace);
    return written;
}

static int run_once(const cli_options *options, const gyre_program *program,
                    gyre_chooser *chooser) {
    terminal output = {{print, fail, sample, note}};
    gyre_transcript transcript;
    gyre_transcript_init(&output.notes);
    gyre_transcript_init(&transcript);
    gyre_sink *sink = options->json || options->explain ? &transcript.sink : &output.sink;
    gyre_world *world = NULL;
    bool written = true;
    if (options->trace || options->explain) {
        written = run_traced(options, program, sink, chooser);
    } else {
        gyre_world_hooks hooks = {sink, chooser, NULL, program->real_clock ? flush_output : NULL,
                                  &output};
        gyre_world_run(world = gyre_world_new(program, &hooks, GYRE_USUAL_HEAP));
    }
    if (options->json) gyre_json_write_run(stdout, &transcript);
    fflush(stdout);
    if (options->explain)
        gyre_put_printable(stderr, transcript.reports.bytes, transcript.reports.length);
    gyre_world_free(world);
    bool failed = output.failed || transcript.errors.length;
    bool refused =
        output.refused || strstr(gyre_text_string(&transcript.errors), GYRE_NOT_PROVIDED);
    gyre_transcript_free(&transcript);
    gyre_transcript_free(&output.notes);
    return written && !refused ? failed : EXIT_USAGE;
}

int cli_run(const cli_options *options, const gyre_program *program) {
    cli_order order;
    if (!cli_spares_program(options, options->trace) || !cli_order_open(&order, options))
        return EXIT_USAGE;
    if (!options->schedule) gyre_network_ask_each_time(program->network);
    int status = run_once(options, program, order.chooser);
    return cli_order_close(&order) ? status : EXIT_USAGE;
}
