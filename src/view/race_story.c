/* Names the culprits of a race as `check` does, by running the unusual order again. */
#include "report/why.h"
#include "view/race.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* The task that is running at a side's step, as far as its trace knows it. */
static gyre_story_task task_at(const gyre_race_side *side) {
    const gyre_trace *trace = side->trace;
    int32_t at = side->step;
    while (at >= 0 && trace->steps.items[at].kind != GYRE_TRACE_START)
        at = trace->steps.items[at].kind == GYRE_TRACE_END && at < side->step ? GYRE_NONE : at - 1;
    if (at < 0) return (gyre_story_task){.what = NULL};
    const gyre_trace_item *item = &trace->items.items[trace->steps.items[at].subject];
    gyre_story_task task = {gyre_trace_string(trace, item->type), .timeout_ms = item->timeout_ms};
    if (item->site == GYRE_NONE) return task;
    const gyre_trace_site *site = &trace->sites.items[item->site];
    task.site.line = site->line;
    strncat(task.site.file, gyre_trace_string(trace, trace->files.items[site->file].name),
            sizeof task.site.file - 1);
    return task;
}

static bool is_like(const gyre_story_task *a, const gyre_story_task *b) {
    return a->what && b->what && strcmp(a->what, b->what) == 0 && a->timeout_ms == b->timeout_ms;
}

/* The first unusual choice may have no effect but to allow a later one. */
static const gyre_story_turn *turn_of(const gyre_story *story, const gyre_story_task tasks[2]) {
    GYRE_EACH (const gyre_story_turn, turn, &story->turns)
        if (is_like(&turn->usual, &tasks[0]) || is_like(&turn->taken, &tasks[1])) return turn;
    return story->turns.count ? story->turns.items : NULL;
}

/* By the innermost call whose arguments differ, or else by age. */
static void add_difference(gyre_text *out, const gyre_story_task *own,
                           const gyre_story_task *rival) {
    const char *call = own->calls, *other = rival->calls;
    for (const char *end; (end = strchr(call, '\n')) && strchr(other, '\n'); call = end + 1) {
        size_t length = (size_t)(end - call);
        if (strncmp(call, other, length + 1) != 0) {
            gyre_text_format(out, "for %.*s", (int)length, call);
            return;
        }
        other += length + 1;
    }
    gyre_text_add_string(out, own->number < rival->number ? "the earlier one" : "the later one");
}

void gyre_race_tell(gyre_text *json, const gyre_program *program, const gyre_trace *usual,
                    const gyre_trace *other) {
    gyre_schedule schedule;
    gyre_schedule_parse(gyre_trace_string(other, other->schedule), &schedule);
    gyre_story story;
    gyre_program brief = *program;
    if (other->was_stopped) brief.limits.turn_seconds = 1; /* It has been waited for once. */
    gyre_story_tell(&story, &brief, &schedule, 0);
    gyre_race race = {{{usual}, {other}}};
    gyre_race_find_steps(&race);

    gyre_story_task tasks[] = {task_at(&race.sides[0]), task_at(&race.sides[1])};
    const gyre_story_turn *turn = turn_of(&story, tasks);
    /* A story knows a task better: it passes over libraries, and has the calls. */
    for (size_t i = 0; turn && i < 2; i++) {
        const gyre_story_task *told = i ? &turn->taken : &turn->usual;
        if (race.sides[i].step == GYRE_NONE || (is_like(told, &tasks[i]) && told->site.file[0]))
            tasks[i] = *told;
    }
    enum { NAME, DETAIL = 2, CONDITION = 4, WHY, TEXTS };
    gyre_text texts[TEXTS];
    for (size_t i = 0; i < TEXTS; i++) texts[i] = (gyre_text){memory};
    for (size_t i = 0; i < 2; i++) {
        if (!tasks[i].what) continue;
        gyre_story_add_task(&texts[NAME + i],
                            &(gyre_story_task){tasks[i].what, .timeout_ms = tasks[i].timeout_ms});
        if (tasks[0].number != tasks[1].number && gyre_why_read_alike(&tasks[0], &tasks[1]))
            add_difference(&texts[DETAIL + i], &tasks[i], &tasks[1 - i]);
        race.sides[i] =
            (gyre_race_side){race.sides[i].trace, race.sides[i].step, texts[NAME + i].bytes,
                             tasks[i].site.file,  tasks[i].site.line, texts[DETAIL + i].bytes};
    }
    if (story.lateness >= GYRE_MS) gyre_why_add_lateness(&texts[CONDITION], &story, story.lateness);
    if (turn) gyre_why_add_freedom(&texts[WHY], turn);
    race.sides[1].condition = texts[CONDITION].bytes;
    race.why = texts[WHY].bytes;
    gyre_race_write_json(json, &race);

    for (size_t i = 0; i < TEXTS; i++) gyre_text_free(&texts[i]);
    gyre_story_free(&story);
    gyre_release(memory, (void *)schedule.swaps);
}
