/* From the command line to the program that a world runs. */
#include "cli/options.h"
#include "host/disk.h"
#include "host/network/network.h"
#include "host/source_maps.h"
#include "test/harness.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_DATE "2025-01-01"
#define DEFAULT_HORIZON (600000 * GYRE_MS)
/* A long timer, or a short chain of them, is not endless, however far off it is. */
enum { ENDLESS_GENERATION = 100 };

static bool choose_host(const cli_options *options, gyre_program *program) {
    const char *extension = strrchr(options->file, '.');
    if (!extension) extension = "";
    bool is_commonjs = strcasecmp(extension, ".cjs") == 0 || strcasecmp(extension, ".cts") == 0;
    program->host = gyre_host_named(options->host ? options->host
                                    : is_commonjs ? "node"
                                                  : "browser");
    if (!program->host)
        return cli_refuse("--host takes browser, node or live, not '%s'", options->host);
    if (!program->host->has_page && (options->hidden || strncasecmp(extension, ".htm", 4) == 0))
        return cli_refuse("Node has no page to load or hide; use --host browser");
    if (strncasecmp(extension, ".htm", 4) == 0 && (options->test || options->setup))
        return cli_refuse("--test and --setup take a script, not a page");
    if (!program->host->has_page && options->actions.count)
        return cli_refuse("Node has no page to click, type in, scroll or resize");
    program->actions = options->actions.items;
    program->action_count = options->actions.count;
    if (strcasecmp(extension, ".jsx") == 0 || strcasecmp(extension, ".tsx") == 0)
        return cli_refuse(
            "JSX is not provided by gyre: compile %s first, or use --host live for a test",
            options->file);
    return true;
}

static bool parse_date(const char *text, int64_t *epoch_ms) {
    static const char *const formats[] = {"%F", "%FT%T%z", "%FT%R%z"};
    for (size_t i = 0; i < GYRE_COUNT(formats); i++) {
        struct tm date = {0};
        const char *end = strptime(text, formats[i], &date);
        if (!end || *end) continue;
        struct tm written = date;
        *epoch_ms = ((int64_t)timegm(&date) - written.tm_gmtoff) * 1000;
        if (date.tm_mday == written.tm_mday) return true; /* Not the 30th of February. */
    }
    return cli_refuse("--date takes a date such as 2030-06-01 or 2030-06-01T12:00:00Z, not '%s'",
                      text);
}

/* The C library takes an unknown zone for UTC without a word. */
static bool set_time_zone(const char *zone) {
    bool is_utc = !zone || strcmp(zone, "UTC") == 0;
    if (!is_utc) {
        const char *folder = getenv("TZDIR");
        char path[PATH_MAX], magic[4] = "";
        snprintf(path, sizeof path, "%s/%s", folder ? folder : "/usr/share/zoneinfo", zone);
        FILE *file = fopen(path, "rb");
        bool known = file && fread(magic, sizeof magic, 1, file) && memcmp(magic, "TZif", 4) == 0;
        if (file) fclose(file);
        if (!known)
            return cli_refuse("there is no time zone '%s'; give one such as Europe/Paris", zone);
    }
    setenv("TZ", is_utc ? "UTC0" : zone, true);
    tzset();
    return true;
}

static bool set_clock(const cli_options *options, gyre_program *program) {
    program->real_clock = options->clock && strcmp(options->clock, "real") == 0;
    if (options->clock && !program->real_clock && strcmp(options->clock, "virtual") != 0)
        return cli_refuse("--clock takes virtual or real, not '%s'", options->clock);
    program->horizon = options->until < 0 ? DEFAULT_HORIZON : GYRE_MAX(options->until, 1);
    program->horizon_generation = options->until < 0 ? ENDLESS_GENERATION : 0;
    program->looks_ahead = options->until < 0 && !options->allowed_hosts.count;
    if (options->date || !program->real_clock)
        return parse_date(options->date ? options->date : DEFAULT_DATE, &program->epoch_ms);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    program->epoch_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    return true;
}

static bool open_network(const cli_options *options, gyre_program *program, gyre_text *error) {
    gyre_network *network = program->network = gyre_network_new(program->files, &options->limits);
    GYRE_EACH (const char *, each, &options->origins)
        if (!gyre_network_add_origin(network, *each, error)) return false;
    if (options->server && !gyre_network_add_server(network, options->server, error)) return false;
    GYRE_EACH (const char *, each, &options->hars)
        if (!gyre_network_add_har(network, *each, error)) return false;
    GYRE_EACH (const char *, each, &options->allowed_hosts)
        if (!gyre_network_allow_host(network, *each, error)) return false;
    return true;
}

static bool find_setup(const cli_options *options, gyre_program *program, const char **name,
                       gyre_text *error) {
    if (!options->setup) return true;
    const char *root = gyre_files_root(program->files), *problem = "does not exist";
    char real[PATH_MAX];
    if (realpath(options->setup, real))
        problem = strncmp(real, root, strlen(root)) == 0
                      ? gyre_files_read_text(program->files, real + strlen(root))->problem
                      : "is outside the root folder; choose another with --root";
    if (problem)
        gyre_text_format(error, "%s %s", options->setup, problem);
    else
        *name = strdup(real + strlen(root));
    return !problem;
}

void cli_close_program(gyre_program *program) {
    gyre_source_maps_free(program->mapper);
    free((char *)program->node.setup);
    gyre_test_harness_free(program->harness);
    gyre_network_free(program->network);
    gyre_disk_free(program->node.disk);
    free((char *)program->node.folder);
    gyre_files_free(program->files);
}

bool cli_open_program(const cli_options *options, gyre_program *program) {
    *program = (gyre_program){
        .limits = options->limits, .hidden = options->hidden, .random_seed = options->random_seed};
    if (!choose_host(options, program) || !set_clock(options, program) ||
        !set_time_zone(options->time_zone)) {
        gyre_files_free(options->files);
        return false;
    }
    gyre_text error = {&gyre_malloc_or_exit};
    program->files = options->files ? options->files
                                    : gyre_files_open(options->file, options->root,
                                                      GYRE_SOURCE_LIMIT(options->limits), &error);
    const char *setup = NULL;
    bool ok = program->files && open_network(options, program, &error) &&
              find_setup(options, program, &setup, &error);
    if (ok) {
        program->node =
            (gyre_node_config){gyre_disk_new(program->files), gyre_files_entry(program->files),
                               options->files ? strdup(GYRE_MEMORY_ROOT) : getcwd(NULL, 0)};
        if (!program->node.folder) program->node.folder = strdup("/");
        program->node.setup = setup;
        program->mapper = gyre_source_maps_new(program->files);
        if (options->test) gyre_test_harness_attach(program, options->test, options->timeout);
    } else {
        cli_refuse("%s", error.bytes);
        cli_close_program(program);
    }
    gyre_text_free(&error);
    return ok;
}
