#include "live/host.h"

#define SECONDS_TO_CONFIRM 180.0
#define SECONDS_TO_SEARCH_AGAIN 5.0

bool gyre_live_open(gyre_live_host *host, const gyre_live_config *config) {
    *host = (gyre_live_host){config, .folder.listener = -1, .error = {&gyre_malloc_or_exit}};
    if (!gyre_live_has_node()) {
        gyre_text_add_string(
            &host->error,
            "there is no `node` on the PATH, and the live host runs on that. Install Node 20 or "
            "later, or use a built-in host with --host node or --host browser");
        return false;
    }
    return gyre_live_find_packages(config, &host->packages, &host->error) &&
           gyre_live_folder_open(&host->folder, &host->error);
}

void gyre_live_close(gyre_live_host *host) {
    gyre_live_folder_close(&host->folder);
    gyre_live_free_packages(&host->packages);
    gyre_text_free(&host->error);
}

static bool ended_the_same(const gyre_live_finding *finding, const gyre_live_replay *replay) {
    return strcmp(finding->result.fields[GYRE_LIVE_MESSAGE],
                  replay->result.fields[GYRE_LIVE_MESSAGE]) == 0;
}

static gyre_live_replay replay_of(const gyre_live_host *host, const gyre_live_package *package,
                                  const gyre_live_finding *finding) {
    return (gyre_live_replay){{host->config, package, finding->start.fields[GYRE_LIVE_FILE],
                               finding->result.fields[GYRE_LIVE_NAME], &finding->schedule, "all",
                               .is_prepared = true},
                              &finding->contrast,
                              SECONDS_TO_CONFIRM};
}

static bool repeats(gyre_live_host *host, const gyre_live_package *package,
                    const gyre_live_finding *finding, gyre_live_race *race) {
    gyre_live_replay replay = replay_of(host, package, finding);
    gyre_live_run_replay(&replay, &host->folder, &host->error);
    bool is_same = replay.result.bytes && replay.had_contrast &&
                   (host->config->program
                        ? ended_the_same(finding, &replay)
                        : gyre_live_event_is_failure(&replay.result) &&
                              *replay.result.fields[GYRE_LIVE_IS_EXCUSED] != '1' &&
                              !gyre_live_event_is_failure(
                                  gyre_live_find_result(&replay.contrast_events, &replay.result)));
    if (is_same) *race = gyre_live_tell_race(&replay);
    if (is_same) race->overtaken = race->overtaker = NULL; /* They go with the replay. */
    gyre_live_replay_free(&replay);
    return is_same;
}

/* After other files, a process may number a test's choices otherwise than a fresh one does. */
static bool find_afresh(gyre_live_host *host, const gyre_live_package *package,
                        gyre_live_finding *finding) {
    gyre_live_findings found = {0};
    gyre_live_replay replay = replay_of(host, package, finding);
    replay.search = &(gyre_live_search_config){host->config, &found, SECONDS_TO_SEARCH_AGAIN,
                                               SECONDS_TO_SEARCH_AGAIN / 2};
    gyre_live_run_replay(&replay, &host->folder, &host->error);
    gyre_live_replay_free(&replay);
    bool is_found = false;
    GYRE_EACH (gyre_live_finding, each, &found) {
        if (is_found || each->is_inverted || !gyre_live_same_test(&each->result, &finding->result))
            continue;
        gyre_live_finding old = *finding;
        *finding = *each;
        *each = old;
        is_found = true;
    }
    gyre_live_findings_free(&found);
    return is_found;
}

bool gyre_live_confirm(gyre_live_host *host, const gyre_live_package *package,
                       gyre_live_finding *finding, gyre_live_race *race) {
    return repeats(host, package, finding, race) ||
           (!host->config->program && !finding->is_inverted &&
            find_afresh(host, package, finding) && repeats(host, package, finding, race));
}

bool gyre_live_replay_anywhere(gyre_live_host *host, gyre_live_replay *replay) {
    GYRE_EACH (const gyre_live_package, package, &host->packages) {
        replay->launch.package = package;
        if (!replay->result.bytes && !host->error.length && !gyre_search_interrupted)
            gyre_live_run_replay(replay, &host->folder, &host->error);
    }
    if (host->error.length || (replay->result.bytes && replay->was_reached))
        return !host->error.length;
    if (gyre_search_interrupted)
        gyre_text_add_string(&host->error, "interrupted");
    else if (replay->result.bytes)
        gyre_text_add_string(
            &host->error, "the schedule does not fit: the test that it delays did not run first");
    else if (host->config->program)
        gyre_text_format(&host->error, "node ended with status %d before the program did",
                         replay->status);
    else
        gyre_text_format(&host->error,
                         "the runner gave no result for a test named '%s' in %s; give its name in "
                         "full, as `gyre test` prints it",
                         replay->launch.test, gyre_live_short_path(replay->launch.replayed_file));
    return false;
}
