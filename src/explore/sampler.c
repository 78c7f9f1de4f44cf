/* PCT is from Burckhardt, Kothari, Musuvathi and Nagarakatte, "A Randomized Scheduler with
 * Probabilistic Guarantees of Finding Bugs" (2010): take the option of highest priority, and at a
 * few random points send that one to the bottom. */
#include "explore/sampler.h"

enum {
    RANDOM_PRIORITIES,
    USUAL_PRIORITIES,
    SLOW_IO, /* What is demoted is a completion, which then waits until its bound. */
    SCATTERED,
    STYLE_COUNT
};

static uint64_t priority(const gyre_sampler *self, const gyre_choice *choice, size_t option) {
    uint64_t name = choice->options[option].name;
    for (size_t i = 0; i < self->demoted_count; i++)
        if (self->demoted[i] == name) return GYRE_MOST_CHANGE_POINTS - i;
    if (self->style != RANDOM_PRIORITIES) return UINT64_MAX - option;
    return gyre_mix(self->seed, name) | (uint64_t)1 << 63;
}

static size_t highest(const gyre_sampler *self, const gyre_choice *choice) {
    size_t best = 0;
    for (size_t i = 1; i < choice->count; i++)
        if (priority(self, choice, i) > priority(self, choice, best)) best = i;
    return best;
}

static bool is_io(const gyre_option *option) {
    if (!option->task) return false;
    gyre_source source = gyre_task_describe(option->task).source;
    return source == GYRE_SOURCE_NETWORKING || source == GYRE_SOURCE_STORAGE ||
           source == GYRE_SOURCE_POOL || source == GYRE_SOURCE_DATABASE ||
           source == GYRE_SOURCE_FILE_READING;
}

static size_t sample(gyre_chooser *chooser, const gyre_choice *choice) {
    gyre_sampler *self = (gyre_sampler *)chooser;
    size_t number = self->choices_made++;
    if (self->style == SCATTERED || choice->kind == GYRE_CHOICE_LATENESS ||
        choice->kind == GYRE_CHOICE_DEPARTURE || choice->kind == GYRE_CHOICE_CUT) {
        if (gyre_random(&self->state) % self->one_in) return 0;
        return 1 + gyre_random(&self->state) % (choice->count - 1);
    }
    size_t best = highest(self, choice);
    if (self->demoted_count == self->change_count ||
        number < self->change_at[self->demoted_count] ||
        (self->style == SLOW_IO && !is_io(&choice->options[best])))
        return best;
    self->demoted[self->demoted_count++] = choice->options[best].name;
    return highest(self, choice);
}

void gyre_sampler_init(gyre_sampler *sampler, uint64_t seed, size_t length) {
    gyre_sampler self = {{sample}, gyre_mix(2, seed), gyre_mix(3, seed), seed % STYLE_COUNT};
    self.one_in = (size_t)2 << gyre_random(&self.state) % 6;
    self.change_count = 1 + gyre_random(&self.state) % GYRE_MOST_CHANGE_POINTS;
    for (size_t i = 0; i < self.change_count; i++) {
        size_t point = gyre_random(&self.state) % GYRE_MAX(length, 1), at = i;
        for (; at && self.change_at[at - 1] > point; at--)
            self.change_at[at] = self.change_at[at - 1];
        self.change_at[at] = point;
    }
    *sampler = self;
}

static size_t wish(gyre_chooser *chooser, const gyre_choice *choice) {
    gyre_wisher *self = (gyre_wisher *)chooser;
    if (self->holds_left && choice->kind == GYRE_CHOICE_TASK &&
        choice->options[0].name == self->held) {
        self->holds_left--;
        return 1;
    }
    for (size_t pick = 1; pick < choice->count; pick++) {
        uint64_t name = gyre_swap_name(choice, pick);
        for (size_t i = 0; i < self->count; i++) {
            if (self->swaps[i].swap != name) continue;
            self->held = choice->options[0].name;
            self->holds_left = self->swaps[i].holds;
            return pick;
        }
    }
    return 0;
}

void gyre_wisher_init(gyre_wisher *wisher, const gyre_swap *swaps, size_t count) {
    *wisher = (gyre_wisher){{wish}, swaps, count};
}
