/* gyre run */
#include "check/json.h"
#include "cli/options.h"
#include "host/network.h"

#include <stdlib.h>

/* Prints as the program runs. The transcript only keeps notes from repeating. */
typedef struct {
    gyre_sink sink;
    gyre_transcript notes;
    bool failed, unflushed;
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
    print(sink, GYRE_STDERR, report, strlen(report));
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

/* Returns whether the program failed. */
static bool run_once(const cli_options *options, const gyre_program *program,
                     gyre_chooser *chooser) {
    terminal output = {{print, fail, sample, note}};
    gyre_transcript transcript;
    gyre_transcript_init(&output.notes);
    gyre_transcript_init(&transcript);
    gyre_world_hooks hooks = {options->json ? &transcript.sink : &output.sink, chooser, NULL,
                              program->real_clock ? flush_output : NULL, &output};
    gyre_world *world = gyre_world_new(program, &hooks, GYRE_USUAL_HEAP);
    gyre_world_run(world);
    if (options->json) gyre_json_write_run(stdout, &transcript);
    fflush(stdout);
    gyre_world_free(world);
    bool failed = output.failed || transcript.errors.length;
    gyre_transcript_free(&transcript);
    gyre_transcript_free(&output.notes);
    return failed;
}

static int replay(const cli_options *options, const gyre_program *program) {
    gyre_schedule schedule;
    const char *problem = gyre_schedule_parse(options->schedule, &schedule);
    if (problem) {
        cli_refuse("'%s' %s", options->schedule, problem);
        return EXIT_USAGE;
    }
    gyre_replayer replayer;
    gyre_replayer_init(&replayer, &schedule);
    int status = run_once(options, program, &replayer.chooser);
    if (!gyre_replayer_fitted(&replayer)) {
        cli_refuse(
            "the schedule does not fit, so this run is not the one that it names: the program "
            "never offered its choice %zu of %zu. Have the program or the options changed? "
            "Run `gyre check` again.",
            GYRE_MIN(replayer.done + 1, schedule.count), schedule.count);
        status = EXIT_USAGE;
    }
    gyre_release(&gyre_malloc, (void *)schedule.swaps);
    return status;
}

int cli_run(const cli_options *options, const gyre_program *program) {
    if (!options->schedule) gyre_network_ask_each_time(program->network);
    if (options->schedule) return replay(options, program);
    gyre_shuffler shuffler;
    gyre_shuffler_init(&shuffler, options->bounds, options->seed);
    return run_once(options, program, options->has_seed ? &shuffler.chooser : NULL);
}
