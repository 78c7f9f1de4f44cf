#include "report/report.h"

#include "report/why.h"

enum {
    ALL_SHOWN_UP_TO = 6,
    SHOWN_OF_MANY = 3,
    LINES_SHOWN = 16,
    LINE_WIDTH = 200,
    LABEL_COLUMN = 24
};

typedef struct {
    gyre_text *out;
    const gyre_search *search;
    gyre_outcome *const *outcomes;
    size_t count;
    gyre_command command;
    size_t shared_first, shared_last; /* Lines that every outcome starts and ends with. */
} report;

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static size_t count_shared_first(gyre_lines a, gyre_lines b, size_t most) {
    size_t count = 0;
    for (size_t i = 0; count < most && i < GYRE_MIN(a.length, b.length) && a.bytes[i] == b.bytes[i];
         i++)
        count += a.bytes[i] == '\n';
    return count;
}

static size_t count_shared_last(gyre_lines a, gyre_lines b, size_t most) {
    size_t count = 0, i = a.length, j = b.length;
    while (count < most && i && j && a.bytes[--i] == b.bytes[--j])
        count += (!i || a.bytes[i - 1] == '\n') && (!j || b.bytes[j - 1] == '\n');
    return count;
}

static void find_shared_lines(report *self) {
    gyre_lines usual = self->outcomes[0]->console;
    size_t fewest = self->shared_first = self->shared_last = gyre_lines_count(usual);
    for (size_t i = 1; i < self->count; i++) {
        gyre_lines other = self->outcomes[i]->console;
        self->shared_first = count_shared_first(usual, other, self->shared_first);
        self->shared_last = count_shared_last(usual, other, self->shared_last);
        if (self->shared_last) fewest = GYRE_MIN(fewest, gyre_lines_count(other));
    }
    self->shared_last = GYRE_MIN(self->shared_last, fewest - self->shared_first);
}

static void add_line(gyre_text *out, const char *margin, gyre_line line) {
    size_t length = GYRE_MIN(line.length, LINE_WIDTH);
    while ((line.text[length] & 0xc0) == 0x80) length--;
    gyre_text_add_string(out, margin);
    gyre_text_add(out, line.text, length);
    if (length < line.length) gyre_text_add_string(out, "...");
}

static void add_omission(gyre_text *out, size_t count, const char *which) {
    if (count) gyre_text_format(out, "    (%zu %s line%s)\n", count, which, plural(count));
}

/* Shows a screenful of `lines` from number `from` on, with an arrow at number `marked`. */
static void add_lines(gyre_text *out, gyre_lines lines, size_t from, size_t marked) {
    size_t number = 0;
    for (gyre_line line; number < from + LINES_SHOWN && gyre_lines_next(&lines, &line); number++) {
        if (number < from) continue;
        add_line(out, number == marked ? "  > " : "    ", line);
        gyre_text_add_string(out, "\n");
    }
    if (number == marked && !lines.length)
        gyre_text_add_string(out, "  > (the output ends here)\n");
    else if (!number)
        gyre_text_add_string(out, "    (no output)\n");
    add_omission(out, gyre_lines_count(lines), "more");
}

static void add_errors(gyre_text *out, const gyre_outcome *outcome) {
    size_t shown = 0;
    for (const char *at = outcome->reports, *end; *at; at = end + 1) {
        end = strchr(at, '\n');
        if (shown++ == 2 * LINES_SHOWN) {
            gyre_text_add_string(out, "    (and more)\n");
            return;
        }
        add_line(out, "  ! ", (gyre_line){GYRE_LINE_ERROR, at, (size_t)(end - at)});
        gyre_text_add_string(out, "\n");
    }
}

/* Shows where an outcome's page parts from the usual one's, or the usual one's from another. */
static void add_page(const report *self, const gyre_outcome *outcome) {
    enum { CONTEXT = 40, SHOWN = 120 };
    gyre_lines own = outcome->page, other = own;
    for (size_t i = 0; i < (outcome == self->outcomes[0] ? self->count : 1); i++) {
        other = self->outcomes[i]->page;
        if (strcmp(own.bytes, other.bytes) != 0) break;
    }
    size_t start = 0, end = own.length;
    while (start < end && start < other.length && own.bytes[start] == other.bytes[start]) start++;
    if (outcome->ending != GYRE_FINISHED || (start == end && end == other.length)) return;
    for (size_t i = other.length;
         end > start && i > start && own.bytes[end - 1] == other.bytes[--i];)
        end--;
    for (size_t back = 0; start && back < CONTEXT; back++)
        if (own.bytes[--start] == '<') break;
    end = GYRE_MIN(GYRE_MIN(end + strcspn(own.bytes + end, ">") + 1, own.length), start + SHOWN);
    while ((own.bytes[start] & 0xc0) == 0x80) start--;
    while ((own.bytes[end] & 0xc0) == 0x80) end++;
    gyre_text_add_string(self->out,
                         own.length ? "  The page ends with: " : "  The page ends empty.");
    for (; start < end; start++)
        gyre_text_add(self->out, (unsigned char)own.bytes[start] < ' ' ? " " : own.bytes + start,
                      1);
    gyre_text_add_string(self->out, "\n");
}

static void add_console(report *self, const gyre_outcome *outcome) {
    gyre_lines usual = self->outcomes[0]->console;
    bool is_usual = outcome == self->outcomes[0];
    size_t parting =
        is_usual ? self->shared_first : count_shared_first(usual, outcome->console, SIZE_MAX);
    size_t from = self->count > 1 && parting > LINES_SHOWN / 2 ? parting - 2 : 0;
    bool differs = usual.length != outcome->console.length || parting < gyre_lines_count(usual);
    add_omission(self->out, from, "earlier");
    add_lines(self->out, outcome->console, from, !is_usual && differs ? parting : SIZE_MAX);
    add_errors(self->out, outcome);
    add_page(self, outcome);
}

static void tell_story(const gyre_program *given, const gyre_outcome *outcome, gyre_story *story) {
    *story = (gyre_story){.is_unknown = true};
    if (!given->files) return;
    gyre_program program = *given;
    /* Having waited once for an endless task to be stopped is enough. */
    if (outcome->ending == GYRE_STOPPED_BY_LIMIT) program.limits.turn_seconds = 1;
    gyre_story_tell(story, &program, &outcome->schedule,
                    outcome->rank.deviations ? 0 : LINES_SHOWN);
}

static void add_rule_for_first_lines(gyre_text *out, size_t synchronous, size_t microtasks) {
    if (!synchronous && !microtasks) return;
    gyre_text_add_string(out, "  The ");
    if (synchronous) gyre_text_format(out, "synchronous line%s", plural(synchronous));
    if (synchronous && microtasks) gyre_text_add_string(out, " and the ");
    if (microtasks) gyre_text_format(out, "microtask%s", plural(microtasks));
    gyre_text_format(out,
                     " always come%s first: a script runs to its end,\n"
                     "  and then its microtasks do, before any task may start.\n",
                     synchronous + microtasks == 1 ? "s" : "");
}

static void add_shared_first(report *self) {
    gyre_text *out = self->out;
    gyre_story story;
    tell_story(self->search->config.program, self->outcomes[0], &story);
    gyre_text_add_string(out, "\nEvery outcome starts with:\n");
    gyre_lines lines = self->outcomes[0]->console;
    size_t shown = GYRE_MIN(self->shared_first, LINES_SHOWN);
    size_t synchronous = 0, microtasks = 0;
    gyre_line line;
    for (size_t i = 0; i < shown && gyre_lines_next(&lines, &line); i++) {
        add_line(out, "    ", line);
        if (i >= story.lines.count) {
            gyre_text_add_string(out, "\n");
            continue;
        }
        const gyre_story_line *origin = &story.lines.items[i];
        if (origin->in_first_task)
            ++*(origin->in_microtask || origin->in_tick ? &microtasks : &synchronous);
        gyre_text_format(out, "%*s  (%s", (int)(LABEL_COLUMN - GYRE_MIN(line.length, LABEL_COLUMN)),
                         "",
                         origin->in_tick         ? "tick"
                         : origin->in_microtask  ? "microtask"
                         : origin->in_first_task ? "synchronous"
                                                 : "task");
        if (origin->site.file[0])
            gyre_text_format(out, ", %s:%d", origin->site.file, origin->site.line);
        gyre_text_add_string(out, ")\n");
    }
    add_omission(out, self->shared_first - shown, "more");
    add_rule_for_first_lines(out, synchronous, microtasks);
    gyre_story_free(&story);
}

static void add_shared_last(report *self) {
    gyre_lines usual = self->outcomes[0]->console;
    gyre_text_add_string(self->out, "\nEvery outcome ends with:\n");
    add_lines(self->out, usual, gyre_lines_count(usual) - self->shared_last, SIZE_MAX);
}

static void add_departures(gyre_text *out, const gyre_outcome *outcome) {
    if (!outcome->departures) return;
    gyre_text_add_string(out, "  This departs from the standard: ");
    gyre_outcome_add_departures(out, outcome);
    gyre_text_add_string(out, ".\n");
}

static void add_replay(report *self, const gyre_outcome *outcome) {
    bool is_bug = outcome->errors.length && outcome->rank.deviations;
    for (int drawn = 0; drawn <= is_bug; drawn++) {
        gyre_text_format(self->out,
                         drawn ? "  Draw:   %s view %s --schedule "
                               : "  Replay: %s run %s --schedule ",
                         self->command.program, self->command.arguments);
        gyre_schedule_write(self->out, &outcome->schedule);
        gyre_text_add_string(self->out, "\n");
    }
}

static void add_outcome(report *self, size_t index) {
    gyre_text *out = self->out;
    const gyre_outcome *outcome = self->outcomes[index];
    gyre_story story = {0};
    if (index) tell_story(self->search->config.program, outcome, &story);
    gyre_text_format(out, "\nOutcome %zu%s, ", index + 1, outcome->errors.length ? " fails" : "");
    if (!index) {
        gyre_text_add_string(out, "the usual one, with everything on time");
    } else if (outcome->lateness < GYRE_MS) {
        gyre_text_add_string(out, "with nothing late");
    } else {
        gyre_text_add_string(out, "if ");
        gyre_why_add_lateness(out, &story, outcome->lateness);
    }
    gyre_text_add_string(out, ":\n");
    add_console(self, outcome);
    gyre_why_add_turns(out, &story, self->search->config.program->files);
    add_departures(out, outcome);
    add_replay(self, outcome);
    gyre_story_free(&story);
}

/* The usual outcome, the one that is nearest to it, and the nearest that fails or does not. */
static void add_some_outcomes(report *self) {
    size_t failing = 0, on_time = 0, contrasting = SHOWN_OF_MANY - 1;
    bool contrast_found = false;
    for (size_t i = 0; i < self->count; i++) {
        const gyre_outcome *outcome = self->outcomes[i];
        failing += outcome->errors.length > 0;
        on_time += outcome->lateness < GYRE_MS;
        if (contrast_found || !outcome->errors.length == !self->outcomes[0]->errors.length)
            continue;
        contrast_found = true;
        contrasting = GYRE_MAX(contrasting, i);
    }
    for (size_t i = 0; i < SHOWN_OF_MANY; i++)
        add_outcome(self, i == SHOWN_OF_MANY - 1 ? contrasting : i);
    gyre_text_format(self->out,
                     "\n%zu more outcomes are not shown; --json lists them all.\n"
                     "Of the %zu: %zu with an error, %zu with nothing late",
                     self->count - SHOWN_OF_MANY, self->count, failing, on_time);
    if (on_time < self->count)
        gyre_text_format(self->out, ", the rest with something up to %lld ms late",
                         (long long)(self->outcomes[self->count - 1]->lateness / GYRE_MS));
    gyre_text_add_string(self->out, ".\n");
}

static bool saw_clock(const gyre_search *search) {
    GYRE_EACH (char *, sample, &search->transcript.samples)
        if (strcmp(*sample, GYRE_SAMPLED_CLOCK) == 0) return true;
    return false;
}

static void add_race(report *self) {
    const gyre_outcome *nearest = self->outcomes[1];
    /* Between the readings of the clock that were tried, there may be any outcome. */
    if (self->search->complete && nearest->lateness >= GYRE_MS && !saw_clock(self->search)) {
        gyre_story story;
        tell_story(self->search->config.program, nearest, &story);
        gyre_text_add_string(self->out, "Always the usual outcome, unless ");
        gyre_why_add_lateness(self->out, &story, nearest->lateness);
        gyre_text_add_string(self->out,
                             self->count > 2 ? ", or something is later still.\n" : ".\n");
        gyre_story_free(&story);
    }
    find_shared_lines(self);
    if (self->shared_first) add_shared_first(self);
    if (self->shared_last) add_shared_last(self);
    if (self->count > ALL_SHOWN_UP_TO)
        add_some_outcomes(self);
    else
        for (size_t i = 0; i < self->count; i++) add_outcome(self, i);
}

void gyre_report_add_headline(gyre_text *out, const gyre_search *search) {
    static const char *const meanings[] = {
        [GYRE_GUARANTEED] = "one outcome, in every order that the standard allows",
        [GYRE_STABLE] = "one outcome, but not a guarantee; see below",
        [GYRE_FAILING] = "one outcome, and it is an error",
        [GYRE_INCOMPLETE] = "one outcome so far, but there may be others",
    };
    gyre_text_format(out, "%s: ", gyre_verdict_name(search->verdict));
    if (gyre_search_refusal(search))
        gyre_text_add_string(out, "the program needs something that gyre does not provide");
    else if (search->verdict != GYRE_RACY)
        gyre_text_add_string(out, meanings[search->verdict]);
    else
        gyre_text_format(out, "%s%zu possible outcomes", search->complete ? "" : "at least ",
                         search->outcomes.all.count);
    gyre_text_format(out, " (%llu schedule%s tried", (unsigned long long)search->schedules,
                     plural(search->schedules));
    if (search->coverage.merges)
        gyre_text_format(out, ", through %llu state%s", (unsigned long long)search->coverage.states,
                         plural(search->coverage.states));
    gyre_text_add_string(out, ")\n");
}

static void add_coverage(gyre_text *out, const gyre_search *search) {
    const gyre_coverage *coverage = &search->coverage;
    if (coverage->lost_workers)
        gyre_text_format(out, "- %llu of the search's processes crashed, and its share is lost.\n",
                         (unsigned long long)coverage->lost_workers);
    else if (coverage->exhausted)
        return;
    else if (coverage->interrupted)
        gyre_text_add_string(out, "- The search was interrupted.\n");
    else if (coverage->stopped_at_failure)
        gyre_text_add_string(out, "- The search stopped at the first failure.\n");
    else if (coverage->outcomes_overflowed)
        gyre_text_add_string(out, "- The search stopped, having no room for more outcomes.\n");
    else
        gyre_text_format(out,
                         "- The search stopped at its budget of %g s; raise it with --budget.\n",
                         search->config.budget_seconds);
    if (coverage->deviations_covered)
        gyre_text_format(out, "- Every schedule with up to %u unusual choice%s was tried.\n",
                         coverage->deviations_covered, plural(coverage->deviations_covered));
    if (coverage->sampled)
        gyre_text_format(out, "- %llu more were sampled, by random priorities and long delays.\n",
                         (unsigned long long)coverage->sampled);
}

void gyre_report_add_race(gyre_text *out, const gyre_program *program,
                          const gyre_outcome *outcome) {
    gyre_story story;
    tell_story(program, outcome, &story);
    gyre_why_add_turns(out, &story, program->files);
    if (outcome->lateness >= GYRE_MS) {
        gyre_text_add_string(out, "  That happens if ");
        gyre_why_add_lateness(out, &story, outcome->lateness);
        gyre_text_add_string(out, ".\n");
    }
    add_departures(out, outcome);
    gyre_story_free(&story);
}

void gyre_report_add_untried(gyre_text *out, const gyre_search *search) {
    gyre_bounds bounds = search->config.bounds;
    add_coverage(out, search);
    if (search->coverage.late_bound_mattered)
        gyre_text_format(out,
                         "- Orders that need a task to be %g ms late or more were not tried; see "
                         "--late and --strict.\n",
                         (double)bounds.late / GYRE_MS);
    if (search->coverage.latency_bound_mattered)
        gyre_text_format(out,
                         "- Orders that need I/O to be %g ms late or more were not tried; see "
                         "--latency and --strict.\n",
                         (double)bounds.latency / GYRE_MS);
    if (search->coverage.timing_was_fixed)
        gyre_text_add_string(
            out,
            "- With over 60 timers waiting, no pause was tried between the starts of the rest.\n");
    if (search->coverage.steady_clock && search->coverage.exhausted)
        gyre_text_add_string(out, "- Many tasks read the clock. Every order was tried on one that "
                                  "only timers and frames move; the\n  times that tasks and I/O "
                                  "take, in every schedule with up to 2 unusual choices and in a\n"
                                  "  sample of the rest.\n");
    else if (search->coverage.thinned_clock && search->coverage.exhausted)
        gyre_text_add_string(out, "- Many tasks read the clock. Every order was tried with it on "
                                  "time; late readings, in every\n  schedule with up to 2 "
                                  "unusual choices and in a sample of the rest.\n");
    bool may_have_dom =
        search->config.program->host->has_page && !search->config.only_failures_matter;
    if (search->coverage.cut_short)
        gyre_text_format(out, "- Work that showed no sign of ending was cut short%s.\n",
                         may_have_dom ? "; a DOM that was still changing was not compared" : "");
    GYRE_EACH (char *, what, &search->transcript.samples) {
        gyre_text_format(out, "- The program saw %s; only sample values were tried", *what);
        if (strcmp(*what, GYRE_SAMPLED_CLOCK) == 0 && bounds.late != GYRE_FOREVER)
            gyre_text_format(out, " (on time, and just under %g ms late)",
                             (double)bounds.late / GYRE_MS);
        else if (strcmp(*what, GYRE_SAMPLED_RANDOM) == 0)
            gyre_text_format(out, " (--random-seed %llu)",
                             (unsigned long long)search->config.program->random_seed);
        gyre_text_add_string(out, ".\n");
    }
}

static void add_qualifications(gyre_text *out, const gyre_search *search) {
    gyre_text list = {out->allocator};
    gyre_report_add_untried(&list, search);
    GYRE_EACH (char *, note, &search->transcript.notes) gyre_text_format(&list, "- %s\n", *note);
    if (list.length) gyre_text_format(out, "\n%s", list.bytes);
    gyre_text_free(&list);
}

void gyre_report_write(gyre_text *out, const gyre_search *search, gyre_command command) {
    report self = {out, search, search->outcomes.all.items, search->outcomes.all.count, command};
    gyre_report_add_headline(out, search);
    if (search->verdict == GYRE_RACY) {
        add_race(&self);
    } else {
        gyre_text_add_string(out, "\n");
        const gyre_outcome *refusal = gyre_search_refusal(search);
        const gyre_outcome *shown = refusal ? refusal : self.outcomes[0];
        add_console(&self, shown);
        if (shown->errors.length) add_replay(&self, shown);
    }
    add_qualifications(out, search);
}
