#include "check/comparison.h"

#include "check/story.h"

static bool mentions(gyre_line line, const char *words) {
    return memmem(line.text, line.length, words, strlen(words));
}

static gyre_line find_obstacle(const gyre_search *search) {
    gyre_lines errors = search->outcomes.all.items[0]->errors;
    for (gyre_line line; gyre_lines_next(&errors, &line);)
        if (mentions(line, " is not defined") || mentions(line, "SyntaxError") ||
            mentions(line, " is not provided by gyre") || mentions(line, "Cannot find module") ||
            mentions(line, "Cannot find package") || mentions(line, "Failed to resolve module"))
            return line;
    return (gyre_line){0};
}

static bool runs(const gyre_host_result *host) {
    return !host->obstacle.text;
}

static size_t common_length(gyre_lines a, gyre_lines b) {
    size_t length = 0;
    while (length < GYRE_MIN(a.length, b.length) && a.bytes[length] == b.bytes[length]) length++;
    return length;
}

static const gyre_outcome *most_like(const gyre_host_result *host, const gyre_outcome *outcome) {
    const gyre_outcome *best = host->search.outcomes.all.items[0];
    GYRE_EACH (gyre_outcome *, each, &host->search.outcomes.all)
        if (common_length((*each)->console, outcome->console) >
            common_length(best->console, outcome->console))
            best = *each;
    return best;
}

/* An outcome of `one` that `other` is known not to have, if there is one. */
static bool find_difference(gyre_difference *found, const gyre_host_result *one,
                            const gyre_host_result *other, bool only_usual) {
    if (!runs(one) || !runs(other) || !other->search.complete) return false;
    for (size_t i = 0; i < (only_usual ? 1 : one->search.outcomes.all.count); i++) {
        const gyre_outcome *outcome = one->search.outcomes.all.items[i];
        if (gyre_outcomes_include(&other->search.outcomes, outcome)) continue;
        *found = (gyre_difference){
            {one, other},
            {outcome, only_usual ? other->search.outcomes.all.items[0] : most_like(other, outcome)},
            .is_of_usual_orders = only_usual};
        return true;
    }
    return false;
}

static void find_line(gyre_difference *difference) {
    gyre_lines consoles[] = {difference->outcomes[0]->console, difference->outcomes[1]->console};
    gyre_line *lines = difference->lines;
    for (;; difference->line++) {
        for (int i = 0; i < 2; i++)
            if (!gyre_lines_next(&consoles[i], &lines[i])) lines[i] = (gyre_line){0};
        if (!lines[0].text || !lines[1].text || lines[0].kind != lines[1].kind ||
            lines[0].length != lines[1].length ||
            memcmp(lines[0].text, lines[1].text, lines[0].length) != 0)
            return;
    }
}

static const char *rule_for(const gyre_difference *difference, const gyre_story_line origins[2]) {
    unsigned sources = 1U << origins[0].source | 1U << origins[1].source;
    bool same_place = origins[0].site.line == origins[1].site.line &&
                      origins[0].site.column == origins[1].site.column;
    if (!difference->lines[0].text && !difference->lines[1].text)
        return "The output is the same, but the hosts end differently. Node stops at an uncaught "
               "error and waits for an open port; a page does neither.";
    if (!difference->lines[0].text || !difference->lines[1].text)
        return "One host prints no more. Node ends at an uncaught error, or when nothing keeps it "
               "alive; a page goes on.";
    if (origins[0].in_tick != origins[1].in_tick)
        return "Ticks run before promises after a callback or a CommonJS file. An ES module is "
               "evaluated within a microtask, so there the promises come first.";
    if (same_place && origins[0].in_first_task && origins[1].in_first_task)
        return "The same statement prints something else. That comes from a value which differs "
               "between the hosts, not from the order of tasks.";
    if (origins[0].in_first_task != origins[1].in_first_task ||
        origins[0].in_microtask != origins[1].in_microtask)
        return "What takes a task in one host takes only microtasks in the other, as import() and "
               "the report of a rejection do in Node.";
    if (sources == 1U << GYRE_SOURCE_TIMER)
        return "Node makes a timeout below 1 ms into 1 ms and runs timers by their deadlines. A "
               "browser keeps 0 ms, clamps nested timers to 4 ms, and may run any timer late "
               "unless an earlier one is no longer.";
    if (sources == 1U << GYRE_SOURCE_PORT)
        return "A browser delivers the messages of ports that were never transferred in the order "
               "they were sent. Node serves ports in the order they were made.";
    if (sources & (1U << GYRE_SOURCE_IMMEDIATE | 1U << GYRE_SOURCE_PORT | 1U << GYRE_SOURCE_POOL |
                   1U << GYRE_SOURCE_CLOSE))
        return "Node goes round fixed phases: timers, poll (files and ports), immediates, close. A "
               "browser may take its task sources in any order.";
    return "Only the microtask queue, and the order within one task source, are the same in every "
           "host.";
}

static void explain(gyre_difference *difference) {
    find_line(difference);
    gyre_story_line origins[2] = {0};
    for (int i = 0; i < 2; i++) {
        gyre_story story;
        gyre_story_tell(&story, &difference->hosts[i]->program, &difference->outcomes[i]->schedule,
                        difference->line + 1);
        if (difference->line < story.lines.count) origins[i] = story.lines.items[difference->line];
        gyre_story_free(&story);
    }
    difference->rule = rule_for(difference, origins);
}

/* A difference between usual orders is the one that people meet, so it is looked for first. */
static bool differs(gyre_comparison *self) {
    for (int only_usual = 1; only_usual >= 0; only_usual--)
        for (int pair = 0; pair < GYRE_HOST_COUNT * GYRE_HOST_COUNT; pair++)
            if (pair / GYRE_HOST_COUNT != pair % GYRE_HOST_COUNT &&
                find_difference(&self->difference, &self->hosts[pair / GYRE_HOST_COUNT],
                                &self->hosts[pair % GYRE_HOST_COUNT], only_usual))
                return true;
    return false;
}

void gyre_compare(gyre_comparison *self, const gyre_search_config *config) {
    static const char *const names[] = {"Browser", "Node (CommonJS)", "Node (ES module)"};
    *self = (gyre_comparison){0};
    double deadline = gyre_wall_seconds() + config->budget_seconds;
    bool complete = true;
    for (int i = 0; i < GYRE_HOST_COUNT; i++) {
        gyre_host_result *host = &self->hosts[i];
        host->name = names[i];
        host->program = *config->program;
        host->program.host = i == GYRE_BROWSER ? &gyre_browser_host : &gyre_node_host;
        host->program.node.format =
            i == GYRE_NODE_MODULE ? GYRE_FORMAT_MODULE : GYRE_FORMAT_COMMONJS;
        gyre_search_config own = *config;
        own.program = &host->program;
        own.budget_seconds = GYRE_MAX(deadline - gyre_wall_seconds(), 0) / (GYRE_HOST_COUNT - i);
        gyre_search_run(&host->search, &own);
        host->obstacle = find_obstacle(&host->search);
        complete &= host->search.complete || !runs(host);
        self->was_refused |= gyre_search_refusal(&host->search) != NULL;
    }
    /* A file needs only one of Node's two formats. */
    bool runs_everywhere =
        runs(&self->hosts[GYRE_BROWSER]) &&
        (runs(&self->hosts[GYRE_NODE_COMMONJS]) || runs(&self->hosts[GYRE_NODE_MODULE]));
    if (differs(self)) explain(&self->difference);
    self->verdict = self->was_refused                           ? GYRE_UNDECIDED
                    : self->difference.rule || !runs_everywhere ? GYRE_NOT_PORTABLE
                    : complete                                  ? GYRE_PORTABLE
                                                                : GYRE_UNDECIDED;
}

void gyre_comparison_free(gyre_comparison *self) {
    for (int i = 0; i < GYRE_HOST_COUNT; i++) gyre_search_free(&self->hosts[i].search);
}
