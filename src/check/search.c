#include "check/search.h"

#include "check/explorer.h"
#include "check/least_lateness.h"
#include "js/refusals.h"

volatile sig_atomic_t gyre_search_interrupted;

void gyre_coverage_add(gyre_coverage *to, const gyre_coverage *more) {
    to->exhausted &= more->exhausted;
    to->deviations_covered = GYRE_MIN(to->deviations_covered, more->deviations_covered);
    to->sampled += more->sampled;
    to->outcomes_overflowed |= more->outcomes_overflowed;
    to->interrupted |= more->interrupted;
    to->stopped_at_failure |= more->stopped_at_failure;
    to->lost_workers += more->lost_workers;
    to->states += more->states;
    to->merges += more->merges;
    to->schedules_merged += more->schedules_merged;
    to->timing_was_fixed |= more->timing_was_fixed;
    to->late_bound_mattered |= more->late_bound_mattered;
    to->latency_bound_mattered |= more->latency_bound_mattered;
    to->cut_short |= more->cut_short;
    to->quiet_was_revealed |= more->quiet_was_revealed;
}

const gyre_outcome *gyre_search_refusal(const gyre_search *search) {
    if (search->config.only_failures_matter || !search->outcomes.has_errors) return NULL;
    GYRE_EACH (gyre_outcome *, outcome, &search->outcomes.all) {
        gyre_lines errors = (*outcome)->errors;
        if (errors.length &&
            memmem(errors.bytes, errors.length, GYRE_NOT_PROVIDED, strlen(GYRE_NOT_PROVIDED)))
            return *outcome;
    }
    return NULL;
}

static gyre_verdict judge(const gyre_search *search) {
    const gyre_coverage *coverage = &search->coverage;
    if (gyre_search_refusal(search)) return GYRE_INCOMPLETE;
    if (search->outcomes.all.count > 1) return GYRE_RACY;
    if (search->outcomes.all.items[0]->errors.length) return GYRE_FAILING;
    if (!search->complete) return GYRE_INCOMPLETE;
    bool qualified = coverage->late_bound_mattered || coverage->latency_bound_mattered ||
                     coverage->timing_was_fixed || coverage->cut_short ||
                     search->transcript.samples.count;
    return qualified ? GYRE_STABLE : GYRE_GUARANTEED;
}

void gyre_search_conclude(gyre_search *search) {
    search->complete = search->coverage.exhausted && !search->config.shards;
    search->schedules = 0;
    GYRE_EACH (gyre_outcome *, item, &search->outcomes.all) {
        gyre_outcome *outcome = *item;
        /* Once depth first search has met every schedule, its counts alone are exact. */
        if (!search->coverage.exhausted) outcome->count += outcome->extra_count;
        if (search->complete && !outcome->count) outcome->count = 1;
        outcome->extra_count = 0;
        search->schedules += outcome->count;
    }
    gyre_outcomes_sort(&search->outcomes);
    gyre_transcript_sort_remarks(&search->transcript);
    search->complete &= !gyre_search_refusal(search);
    search->verdict = judge(search);
}

/* The search starts again if what it assumed of the program turns out to be wrong. */
void gyre_search_run(gyre_search *search, const gyre_search_config *config) {
    double started = gyre_wall_seconds();
    for (gyre_coverage assumed = {.skipped_quiet = config->prunes};;) {
        *search = (gyre_search){.config = *config, .coverage = assumed, .may_start_again = true};
        search->config.stops_at_failure |= config->only_failures_matter;
        gyre_transcript_init(&search->transcript);
        search->transcript.keeps_only_errors = config->only_failures_matter;
        gyre_run_explorer(search, started);
        const gyre_coverage *found = &search->coverage;
        /* Other processes may have found a second outcome meanwhile, and that must not be lost. */
        bool steadies = found->must_steady_clock && search->outcomes.all.count == 1;
        bool was_misled = found->steady_clock && found->steady_clock_misled;
        if (!found->quiet_was_revealed && !found->must_thin_clock && !steadies && !was_misled)
            break;
        assumed.skipped_quiet &= !found->quiet_was_revealed;
        assumed.thinned_clock |= found->must_thin_clock;
        assumed.steady_clock_misled |= was_misled;
        assumed.steady_clock = (assumed.steady_clock || steadies) && !was_misled;
        gyre_search_free(search);
    }
    gyre_search_conclude(search);
    if (!search->coverage.interrupted) gyre_find_least_lateness(search);
    search->seconds = gyre_wall_seconds() - started;
}

const char *gyre_search_stopped_by(const gyre_search *search) {
    const gyre_coverage *coverage = &search->coverage;
    return gyre_search_refusal(search)     ? "refusal"
           : coverage->lost_workers        ? "crash"
           : coverage->interrupted         ? "interrupt"
           : coverage->stopped_at_failure  ? "failure"
           : coverage->outcomes_overflowed ? "memory"
                                           : "budget";
}

void gyre_search_free(gyre_search *search) {
    gyre_outcomes_free(&search->outcomes);
    gyre_transcript_free(&search->transcript);
}

const char *gyre_verdict_name(gyre_verdict verdict) {
    static const char *const names[] = {"guaranteed", "stable", "racy", "failing", "incomplete"};
    return names[verdict];
}
