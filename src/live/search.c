#include "live/search.h"

#include "explore/delta.h"
#include "live/agenda.h"
#include "live/process/printed.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* A polling helper looks this often, as a rule. */
#define POLLING_INTERVAL (50 * GYRE_MS)
#define SECONDS_TO_SHRINK 3.0
#define SECONDS_FOR_INVERSE 0.5
enum { MOST_STOPS = 8, MOST_OUTCOMES = 20, MOST_LOSSES = 2, PAIRS_IN_A_ROUND = 48 };

typedef struct {
    gyre_live_branches branches;
    const gyre_live_search_config *config;
    const gyre_live_caller *caller;
    gyre_live_agenda agenda;
    gyre_live_trials round;
    gyre_live_coverage coverage;
    size_t first_finding, passing; /* The second counts tests that pass in the usual order. */
    unsigned losses;
    double deadline;
    gyre_live_finding *shrinking;
    bool has_shrunk;
    bool has_gaps; /* A schedule could not be run to its end. */
} search;

void gyre_live_findings_free(gyre_live_findings *findings) {
    GYRE_EACH (gyre_live_finding, finding, findings) {
        gyre_live_event_free(&finding->start);
        gyre_live_event_free(&finding->result);
        gyre_text_free(&finding->output);
    }
    GYRE_VECTOR_FREE(memory, findings);
}

/* A test of the window that has not ended in it, or NULL. `*at` starts at 0. */
static const gyre_live_event *next_unended(const search *self, const gyre_live_account *run,
                                           size_t *at) {
    const gyre_live_events *before = &self->caller->window, *after = &run->events;
    while (*at < before->count + after->count) {
        const gyre_live_event *start =
            *at < before->count ? &before->items[*at] : &after->items[*at - before->count];
        ++*at;
        if (gyre_live_event_is(start, "start") && !gyre_live_find_result(before, start) &&
            !gyre_live_find_result(after, start))
            return start;
    }
    return NULL;
}

/* Of tests that overlap, the one that hangs could be any that a walker has not seen to its end. */
static void add_hang(const search *self, gyre_live_account *run) {
    const gyre_live_event *start =
        run->end.ending == GYRE_ENDED_HUNG ? next_unended(self, run, &(size_t){0}) : NULL;
    if (!start) return;
    gyre_live_event failure = gyre_live_event_failure(start, "hang", GYRE_LIVE_HANG);
    GYRE_PUSH(memory, &run->events, failure);
}

/* Delay that gyre added never counts against a limit, so that must have been missed by more. */
static bool counts_as_race(const search *self, const gyre_live_event *result) {
    const gyre_live_event *usual = gyre_live_find_result(&self->branches.usual.events, result);
    if (!gyre_live_event_is_failure(result) || gyre_live_event_is_failure(usual) ||
        *result->fields[GYRE_LIVE_IS_EXCUSED] == '1')
        return false;
    return *result->fields[GYRE_LIVE_IS_LIMIT] != '1' ||
           (usual && result->time.at - result->time.added - POLLING_INTERVAL > usual->time.at);
}

static bool same_text(const gyre_text *a, const gyre_text *b) {
    return gyre_live_output_ends_with(a, b, true);
}

/* A test has one finding at most. A program has one for each output and error. */
static bool is_same_outcome(const search *self, const gyre_live_event *known,
                            const gyre_text *known_output, const gyre_live_event *result,
                            const gyre_live_account *run) {
    if (!self->config->config->program)
        return gyre_live_same_test(known, result) && counts_as_race(self, result);
    return strcmp(known->fields[GYRE_LIVE_MESSAGE], result->fields[GYRE_LIVE_MESSAGE]) == 0 &&
           (self->coverage.output_varies || same_text(known_output, &run->output));
}

static bool is_unusual(const search *self, const gyre_live_event *result,
                       const gyre_live_account *run) {
    const gyre_live_account *usual = &self->branches.usual;
    if (!self->config->config->program) return counts_as_race(self, result);
    const gyre_live_event *known =
        gyre_live_event_is(result, "result") ? gyre_live_find_result(&usual->events, result) : NULL;
    return known && !is_same_outcome(self, known, &usual->output, result, run);
}

static void set_outcome(gyre_live_finding *finding, const gyre_live_event *result,
                        const gyre_live_account *run) {
    gyre_live_event_free(&finding->result);
    finding->result = gyre_live_event_copy(result);
    finding->schedule.count = run->schedule.count;
    memcpy(finding->schedule.delays, run->schedule.delays, sizeof run->schedule.delays);
    gyre_text_truncate(&finding->output, 0);
    gyre_text_add(&finding->output, run->output.bytes, run->output.length);
}

static gyre_live_finding *add_finding(search *self, const gyre_live_event *result,
                                      const gyre_live_account *run) {
    gyre_live_findings *findings = self->config->findings;
    const gyre_live_event *start = self->caller->window.items;
    gyre_live_schedule blank = {(uint32_t)strtoul(start->fields[GYRE_LIVE_ID], NULL, 16),
                                self->config->config->seed};
    GYRE_PUSH(memory, findings,
              (gyre_live_finding){blank, blank, .start = gyre_live_event_copy(start),
                                  .output = {memory}, 1});
    set_outcome(GYRE_LAST(findings), result, run);
    return GYRE_LAST(findings);
}

static void file_outcome(search *self, const gyre_live_event *result,
                         const gyre_live_account *run) {
    gyre_live_findings *findings = self->config->findings;
    for (size_t i = self->first_finding; i < findings->count; i++) {
        gyre_live_finding *known = &findings->items[i];
        if (is_same_outcome(self, &known->result, &known->output, result, run))
            return (void)known->count++;
    }
    add_finding(self, result, run);
    self->branches.must_stop |= findings->count - self->first_finding >=
                                (self->config->config->program ? MOST_OUTCOMES : self->passing);
}

static bool is_whole(const gyre_live_account *run) {
    return run->end.ending == GYRE_ENDED_WHOLE || run->end.ending == GYRE_ENDED_HUNG;
}

static void hear_trial(gyre_live_branches *branches, gyre_live_account *run, size_t index) {
    search *self = (search *)branches;
    bool is_usual = true;
    add_hang(self, run);
    if (is_whole(run)) {
        self->coverage.schedules++;
        GYRE_EACH (const gyre_live_event, result, &run->events) {
            if (is_unusual(self, result, run)) file_outcome(self, result, run), is_usual = false;
        }
        self->coverage.usual_count += is_usual;
        if (is_usual || self->config->config->program)
            gyre_live_agenda_learn(&self->agenda, &self->round.items[index], run);
    } else if ((run->end.ending == GYRE_ENDED_LOST || run->end.ending == GYRE_ENDED_ENDLESS) &&
               !gyre_search_interrupted) {
        self->coverage.was_lost = true;
        snprintf(self->coverage.reason, GYRE_REASON_SIZE, "%s",
                 run->end.ending == GYRE_ENDED_LOST ? run->end.reason
                                                    : "in one order it went on without end");
        branches->must_stop |= ++self->losses >= MOST_LOSSES;
    }
    self->has_gaps |= !is_whole(run);
    branches->must_stop |= gyre_wall_seconds() > self->deadline;
    if (self->config->tick) self->config->tick(self->config->context);
    gyre_live_account_free(run);
}

static void explore(search *self, double began) {
    const gyre_live_search_config *config = self->config;
    gyre_live_branches *branches = &self->branches;
    double cost = branches->usual.seconds / (branches->needs_disk ? 1 : (double)branches->jobs);
    branches->hear = hear_trial;
    for (unsigned rank; !branches->must_stop && !gyre_search_interrupted &&
                        (rank = gyre_live_agenda_rank(&self->agenda)) < GYRE_LIVE_RANKS;) {
        double now = gyre_wall_seconds();
        bool is_first = self->coverage.schedules <= 1, is_deep = rank >= GYRE_LIVE_RANK_OF_PAIRS;
        double end = began + (is_deep ? config->seconds_for_pairs : config->seconds);
        if (now > end && !is_first) break;
        size_t affordable = (size_t)GYRE_MAX((end - now) / cost, 2.0);
        gyre_live_agenda_take(&self->agenda,
                              is_deep ? GYRE_MIN(affordable, PAIRS_IN_A_ROUND) : affordable,
                              &self->round);
        /* A round that is cut short has missed the end of the test, so it may run over a little. */
        self->deadline = GYRE_MAX(end + (end - now) / 2, now + 4 * cost);
        gyre_live_run_trials(branches, self->round.items, self->round.count);
        cost = (gyre_wall_seconds() - now) / (double)self->round.count;
    }
    bool is_cut = branches->must_stop || self->has_gaps || gyre_search_interrupted;
    self->coverage.tried_each_alone =
        !is_cut && gyre_live_agenda_rank(&self->agenda) >= GYRE_LIVE_RANK_OF_PAIRS;
    self->coverage.tried_all = !is_cut && gyre_live_agenda_rank(&self->agenda) == GYRE_LIVE_RANKS;
}

/* Shrinking, in whole milliseconds. */

static void hear_smaller(gyre_live_branches *branches, gyre_live_account *run, size_t index) {
    search *self = (search *)branches;
    gyre_live_finding *goal = self->shrinking;
    add_hang(self, run);
    self->coverage.schedules += is_whole(run);
    GYRE_EACH (const gyre_live_event, result, &run->events)
        if (is_whole(run) && run->end.applied == run->schedule.count &&
            gyre_live_event_is(result, "result") &&
            is_same_outcome(self, &goal->result, &goal->output, result, run)) {
            set_outcome(goal, result, run);
            self->has_shrunk = true;
        }
    gyre_live_account_free(run);
}

static size_t count_delays(void *context) {
    return ((search *)context)->shrinking->schedule.count;
}

static uint32_t spare_ms(void *context, size_t index) {
    gyre_delay delay = ((search *)context)->shrinking->schedule.delays[index];
    return delay.op.kind == GYRE_OP_SPLIT ? 0 : (uint32_t)GYRE_MAX(delay.amount / GYRE_MS - 1, 0);
}

static bool try_less(void *context, size_t from, size_t count, uint32_t less) {
    search *self = context;
    gyre_live_trial trial = {self->shrinking->schedule};
    gyre_live_schedule *schedule = &trial.schedule;
    if (count == schedule->count || gyre_wall_seconds() > self->deadline) return false;
    schedule->count -= count;
    memmove(schedule->delays + from, schedule->delays + from + count,
            (schedule->count - from) * sizeof(gyre_delay));
    if (!count) schedule->delays[from].amount -= less * GYRE_MS;
    self->has_shrunk = false;
    gyre_live_run_trials(&self->branches, &trial, 1);
    return self->has_shrunk;
}

static void shrink_findings(search *self) {
    self->branches.hear = hear_smaller;
    self->branches.must_stop = false;
    self->deadline = gyre_wall_seconds() + SECONDS_TO_SHRINK;
    for (size_t i = self->first_finding; i < self->config->findings->count; i++) {
        self->shrinking = &self->config->findings->items[i];
        gyre_shrink_list(&(gyre_shrinkable){self, count_delays, spare_ms, try_less});
    }
}

/* Here computing takes no time, so a test may fail that passes while a slow job stays slow. */

static void hear_inverse(gyre_live_branches *branches, gyre_live_account *run, size_t index) {
    search *self = (search *)branches;
    GYRE_EACH (const gyre_live_event, usual, &branches->usual.events) {
        const gyre_live_event *result =
            gyre_live_event_is_failure(usual) ? gyre_live_find_result(&run->events, usual) : NULL;
        if (branches->must_stop || !result || gyre_live_event_is_failure(result)) continue;
        gyre_live_finding *finding = add_finding(self, usual, &branches->usual);
        finding->is_inverted = branches->must_stop = true;
        finding->contrast.delays[finding->contrast.count++] = run->schedule.delays[0];
    }
    branches->must_stop |= gyre_wall_seconds() > self->deadline;
    gyre_live_account_free(run);
}

static void look_for_inverse(search *self) {
    size_t kept = 0;
    if (gyre_live_agenda_rank(&self->agenda)) return;
    gyre_live_agenda_take(&self->agenda, SIZE_MAX, &self->round);
    GYRE_EACH (gyre_live_trial, trial, &self->round)
        if (trial->schedule.delays[0].op.kind <= GYRE_OP_MESSAGE)
            self->round.items[kept++] = *trial;
    self->branches.hear = hear_inverse;
    self->deadline = gyre_wall_seconds() + GYRE_MAX(SECONDS_FOR_INVERSE, self->config->seconds / 4);
    gyre_live_run_trials(&self->branches, self->round.items, kept);
}

static void hear_repeat(gyre_live_branches *branches, gyre_live_account *run, size_t index) {
    ((search *)branches)->coverage.output_varies =
        !same_text(&run->output, &branches->usual.output);
    gyre_live_account_free(run);
}

gyre_then gyre_live_then_after(gyre_live_ending ending, unsigned stops) {
    if (ending == GYRE_ENDED_NEEDS_RUNNER) return GYRE_THEN_STOP_AFTER_RUNNER;
    if (ending == GYRE_ENDED_UNCOPIED && stops < MOST_STOPS) return GYRE_THEN_STOP_AGAIN;
    return ending == GYRE_ENDED_WHOLE ? GYRE_THEN_GO_ON : GYRE_THEN_RUN_FREE;
}

static const char *why_unexplored(const gyre_end *end) {
    switch (end->ending) {
    case GYRE_ENDED_NEEDS_RUNNER:
        return "it loads a module while it runs, and has no choice after that";
    case GYRE_ENDED_WHOLE:
    case GYRE_ENDED_HUNG:
    case GYRE_ENDED_ENDLESS: return GYRE_LIVE_NEEDS_TIME;
    default: return end->reason;
    }
}

gyre_live_coverage gyre_live_search(const gyre_live_search_config *config, gyre_live_folder *folder,
                                    const gyre_live_caller *caller) {
    gyre_bounds bounds = config->config->bounds;
    search self = {
        {folder, caller->channel, config->config->jobs, 2 * (bounds.late + bounds.latency)},
        config,
        caller,
        .coverage = {1, 1},
        .first_finding = config->findings->count};
    double began = gyre_wall_seconds();
    const gyre_live_account *usual = &self.branches.usual;
    gyre_live_run_usual(&self.branches, NULL);
    gyre_live_coverage *coverage = &self.coverage;
    coverage->then = gyre_live_then_after(usual->end.ending, caller->stops);
    coverage->was_lost = usual->end.ending == GYRE_ENDED_LOST && !gyre_search_interrupted;
    bool is_program = config->config->program, is_whole_run = usual->end.ending == GYRE_ENDED_WHOLE;
    GYRE_EACH (const gyre_live_event, result, &usual->events) {
        bool has_failed = gyre_live_event_is_failure(result) && !is_program;
        self.passing += is_whole_run && gyre_live_event_is(result, "result") && !has_failed;
        /* The real clock says whether the runner would fail it too. */
        if (has_failed && is_whole_run)
            coverage->then = usual->end.saw_file_times ? GYRE_THEN_RUN_TODAY : GYRE_THEN_RUN_FREE;
    }
    gyre_live_agenda_init(&self.agenda, bounds, usual);
    coverage->choices = self.agenda.choices;
    if (self.passing && is_program) {
        self.branches.hear = hear_repeat;
        gyre_live_run_trials(&self.branches, &(gyre_live_trial){0}, 1);
    }
    if (self.passing) {
        explore(&self, began);
        shrink_findings(&self);
    } else {
        snprintf(coverage->reason, GYRE_REASON_SIZE, "%s", why_unexplored(&usual->end));
        if (is_whole_run) look_for_inverse(&self);
    }
    gyre_live_go(caller->channel, coverage->then, NULL);
    coverage->usual = *usual;
    gyre_live_agenda_free(&self.agenda);
    GYRE_VECTOR_FREE(memory, &self.round);
    return *coverage;
}
