/* The loop through its C API, with no JavaScript. */
#include "base/base.h"

#include <cmocka.h>
#include <gyre/loop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gyre_loop *loop;
static char trail[256];
static int accepted, dropped;

static void write_letter(void *letter) {
    memcpy(trail + strlen(trail), letter, 2);
}

static void count_drop(void *data) {
    dropped++;
}

static gyre_work work_of(const gyre_work_type *type, const void *data) {
    accepted++;
    return (gyre_work){type, (void *)data};
}

static gyre_work say(const char *letter) {
    static const gyre_work_type type = {"letter", write_letter, count_drop};
    return work_of(&type, letter);
}

static void timer(gyre_timer_group group, int ms, const char *letter) {
    gyre_loop_start_timer(loop, (gyre_timer){group, GYRE_SOURCE_TIMER, ms}, say(letter), NULL);
}

static void post(gyre_source source, const char *letter) {
    gyre_loop_post(loop, source, say(letter), NULL);
}

static void one_source(void) {
    post(GYRE_SOURCE_PORT, "a");
    post(GYRE_SOURCE_PORT, "b");
    gyre_loop_queue_microtask(loop, say("m"));
}

static void two_sources(void) {
    one_source();
    post(GYRE_SOURCE_POSTED_MESSAGE, "w");
}

static void one_then_zero(void) {
    timer(1, 1, "a");
    timer(1, 0, "b");
    timer(1, 1, "c");
}

static void two_groups(void) {
    timer(1, 5, "a");
    timer(2, 5, "b");
}

static void beyond_the_bound(void) {
    timer(1, 2000, "a");
    timer(1, 0, "b");
}

static void priorities(void) {
    gyre_task *raised;
    gyre_loop_post_prioritised(loop, GYRE_BACKGROUND, false, say("a"), &raised);
    gyre_loop_post_prioritised(loop, GYRE_USER_VISIBLE, false, say("b"), NULL);
    gyre_loop_post_prioritised(loop, GYRE_USER_VISIBLE, true, say("c"), NULL);
    gyre_loop_post_prioritised(loop, GYRE_USER_BLOCKING, false, say("d"), NULL);
    gyre_task_set_priority(raised, GYRE_USER_BLOCKING);
}

static void idle_waits_for_queues(void) {
    gyre_loop_request_idle(loop, say("i"), NULL);
    post(GYRE_SOURCE_PORT, "p");
    gyre_loop_request_frame(loop, say("f"), NULL);
}

static void io_behind_its_queue(void) {
    post(GYRE_SOURCE_NETWORKING, "q");
    gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, GYRE_MS, say("a"), NULL);
    gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, GYRE_MS, say("b"), NULL);
}

static void held_work(void) {
    uint64_t ticket = gyre_loop_ticket(loop);
    post(GYRE_SOURCE_PORT, "b");
    gyre_queue_post(gyre_loop_queue(loop, GYRE_SOURCE_PORT), ticket, say("a"), NULL);
}

typedef struct {
    const char *name;
    void (*start)(void);
    const char *orders; /* Every allowed order, the usual one first. */
} scenario;

static const scenario scenarios[] = {
    {"one source keeps its order, behind microtasks", one_source, "mab"},
    {"two sources interleave", two_sources, "mabw mawb mwab"},
    {"a timer waits for earlier ones that are no longer", one_then_zero, "bac abc"},
    {"groups are unordered", two_groups, "ab ba"},
    {"the bound rules out an order", beyond_the_bound, "ba"},
    {"priority, then continuations, then age", priorities, "adcb"},
    {"idle work waits for queued tasks alone", idle_waits_for_queues, "pfi pif fpi"},
    {"I/O is unordered, but joins its queue", io_behind_its_queue, "qab qba"},
    {"a ticket keeps a place", held_work, "ab"},
};

static void start_scenario(void *data) {
    ((const scenario *)data)->start();
}

/* Counts through every sequence of choices. */
typedef struct {
    gyre_chooser chooser;
    size_t picks[16], counts[16], depth;
} odometer;

static size_t read_odometer(gyre_chooser *chooser, const gyre_choice *choice) {
    odometer *self = (odometer *)chooser;
    self->counts[self->depth] = choice->count;
    return self->picks[self->depth++];
}

static bool turn_odometer(odometer *self) {
    while (self->depth && ++self->picks[self->depth - 1] == self->counts[self->depth - 1])
        self->picks[--self->depth] = 0;
    bool more = self->depth;
    self->depth = 0;
    return more;
}

static void play(const scenario *each, const gyre_loop_config *config) {
    static const gyre_work_type type = {"start", start_scenario, count_drop};
    if (gyre_loop_new(config, &loop) != GYRE_OK) return;
    gyre_loop_post(loop, GYRE_SOURCE_SCRIPT, work_of(&type, each), NULL);
    while (gyre_loop_step(loop) == GYRE_STEP_RAN) continue;
    gyre_loop_free(loop);
    assert_int_equal(accepted, dropped);
}

static void allows_exactly_these_orders(void **unused) {
    for (const scenario *each = scenarios; each < scenarios + GYRE_COUNT(scenarios); each++) {
        odometer choices = {{read_odometer, 1000 * GYRE_MS, 5000 * GYRE_MS}};
        trail[0] = '\0';
        do {
            if (trail[0]) write_letter(" ");
            play(each, &(gyre_loop_config){.chooser = &choices.chooser});
        } while (turn_odometer(&choices));
        if (strcmp(trail, each->orders) != 0) fail_msg("%s: got %s", each->name, trail);
    }
}

typedef struct {
    gyre_allocator allocator;
    int until_failure, live;
} failing_allocator;

static void *resize_or_fail(gyre_allocator *allocator, void *block, size_t size) {
    failing_allocator *self = (failing_allocator *)allocator;
    if (size && self->until_failure-- == 0) return NULL;
    self->live += !block - !size;
    return gyre_malloc.resize(&gyre_malloc, block, size);
}

static void survives_each_allocation_failing(void **unused) {
    const scenario timers_and_queues[] = {{"", one_then_zero}, {"", two_sources}};
    for (size_t i = 0; i < GYRE_COUNT(timers_and_queues); i++) {
        for (int failure = 0; failure < 20; failure++) {
            failing_allocator memory = {{resize_or_fail}, failure};
            odometer choices = {{read_odometer, GYRE_FOREVER, GYRE_FOREVER}};
            trail[0] = '\0';
            play(&timers_and_queues[i],
                 &(gyre_loop_config){&memory.allocator, NULL, &choices.chooser});
            assert_int_equal(memory.live, 0);
        }
    }
}

enum { MANY = 3000 };
typedef struct {
    gyre_task *task;
    gyre_time due;
} tracked_timer;
static tracked_timer timers[MANY];
static const tracked_timer *last_fired;

static void check_order(void *data) {
    tracked_timer *fired = data;
    assert_non_null(fired->task);
    assert_true(gyre_loop_now(loop) == fired->due);
    assert_true(!last_fired || last_fired->due < fired->due || last_fired < fired);
    last_fired = fired;
    fired->task = NULL;
}

static void many_timers_fire_on_time_and_ties_keep_their_order(void **unused) {
    static const gyre_work_type type = {"timer", check_order};
    uint64_t seed = 7;
    gyre_loop_new(NULL, &loop);
    for (int i = 0; i < MANY; i++) {
        gyre_timer settings = {1, GYRE_SOURCE_TIMER, 1 + (int64_t)(gyre_random(&seed) % 700)};
        timers[i].due = settings.timeout_ms * GYRE_MS;
        gyre_loop_start_timer(loop, settings, (gyre_work){&type, &timers[i]}, &timers[i].task);
        tracked_timer *victim = &timers[gyre_random(&seed) % MANY];
        if (victim->task) gyre_task_cancel(victim->task);
        victim->task = NULL;
    }
    while (gyre_loop_step(loop) == GYRE_STEP_RAN) continue;
    for (int i = 0; i < MANY; i++) assert_null(timers[i].task);
    gyre_loop_free(loop);
}

static void post_urgent_work_until_heard(void *data) {
    static const gyre_work_type type = {"urgent", post_urgent_work_until_heard};
    if (!trail[0])
        gyre_loop_post_prioritised(loop, GYRE_USER_BLOCKING, false, (gyre_work){&type}, NULL);
}

static void urgent_work_does_not_starve_a_timer(void **unused) {
    trail[0] = '\0';
    gyre_loop_new(&(gyre_loop_config){0}, &loop);
    timer(1, 0, "t");
    post_urgent_work_until_heard(NULL);
    for (int i = 0; i < 100000 && gyre_loop_step(loop) == GYRE_STEP_RAN; i++) continue;
    assert_string_equal(trail, "t");
    assert_int_in_range(gyre_loop_now(loop), 100 * GYRE_MS, 101 * GYRE_MS);
    gyre_loop_free(loop);
}

static void animate(void *frames) {
    static const gyre_work_type type = {"frame", animate};
    if (gyre_loop_now(loop) >= 1000 * GYRE_MS) return;
    ++*(int *)frames;
    gyre_loop_request_frame(loop, (gyre_work){&type, frames}, NULL);
}

static void there_are_sixty_frames_in_a_second(void **unused) {
    int frames = 0;
    gyre_loop_new(&(gyre_loop_config){0}, &loop);
    animate(&frames);
    while (gyre_loop_step(loop) == GYRE_STEP_RAN) continue;
    assert_int_equal(frames - 1, 60); /* The first call was no frame. */
    gyre_loop_free(loop);
}

static void count_refusal(void *drops) {
    ++*(int *)drops;
}

static void an_unknown_source_or_priority_is_refused(void **unused) {
    static const gyre_work_type type = {"refused", NULL, count_refusal};
    int drops = 0;
    gyre_work refused = {&type, &drops};
    gyre_source source = GYRE_SOURCE_COUNT;
    gyre_priority priority = GYRE_USER_BLOCKING;
    gyre_queue *queue = NULL;
    gyre_loop_new(&(gyre_loop_config){0}, &loop);
    assert_int_equal(gyre_loop_post(loop, source, refused, NULL), GYRE_INVALID);
    assert_int_equal(gyre_loop_post_quiet(loop, source, refused), GYRE_INVALID);
    assert_int_equal(gyre_loop_start_io(loop, source, 0, refused, NULL), GYRE_INVALID);
    assert_int_equal(gyre_loop_start_timer(loop, (gyre_timer){0, source}, refused, NULL),
                     GYRE_INVALID);
    assert_int_equal(gyre_loop_post_prioritised(loop, ++priority, false, refused, NULL),
                     GYRE_INVALID);
    assert_int_equal(gyre_queue_new(loop, source, &queue), GYRE_INVALID);
    assert_int_equal(drops, 5);
    assert_null(gyre_loop_queue(loop, source));
    gyre_task *task;
    gyre_loop_post(loop, GYRE_SOURCE_PORT, refused, &task);
    assert_int_equal(gyre_task_set_priority(task, GYRE_BACKGROUND), GYRE_INVALID);
    gyre_task_cancel(task);
    assert_int_equal(gyre_loop_step(loop), GYRE_STEP_FINISHED);
    gyre_loop_free(loop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allows_exactly_these_orders),
        cmocka_unit_test(survives_each_allocation_failing),
        cmocka_unit_test(many_timers_fire_on_time_and_ties_keep_their_order),
        cmocka_unit_test(urgent_work_does_not_starve_a_timer),
        cmocka_unit_test(there_are_sixty_frames_in_a_second),
        cmocka_unit_test(an_unknown_source_or_priority_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
