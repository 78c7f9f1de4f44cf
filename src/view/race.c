#include "view/race.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Gives each item a name that is the same in another run: "the Nth of this type from this line". */
static uint64_t *name_items(const gyre_trace *trace) {
    uint64_t *names = gyre_allocate(memory, (trace->items.count + 1) * sizeof *names);
    gyre_map counts = {0};
    for (size_t i = 0; i < trace->items.count; i++) {
        const gyre_trace_item *item = &trace->items.items[i];
        const char *type = gyre_trace_string(trace, item->type);
        uint64_t kind = gyre_hash(1, type, strlen(type));
        if (item->site != GYRE_NONE) {
            const gyre_trace_site *site = &trace->sites.items[item->site];
            const char *file = gyre_trace_string(trace, trace->files.items[site->file].name);
            kind = gyre_mix(gyre_hash(kind, file, strlen(file)), (uint64_t)site->line);
        }
        uintptr_t count = (uintptr_t)gyre_map_get(&counts, kind) + 1;
        gyre_map_set(memory, &counts, kind, (void *)count);
        names[i] = gyre_mix(kind, count);
    }
    gyre_map_free(memory, &counts);
    return names;
}

/* The next step that starts a task which the program can see; else the one that ends the trace. */
static size_t next_start(const gyre_trace *trace, size_t at) {
    for (; at + 1 < trace->steps.count; at++) {
        const gyre_trace_step *step = &trace->steps.items[at];
        if (step->kind == GYRE_TRACE_CUT) break;
        if (step->kind != GYRE_TRACE_START) continue;
        const gyre_trace_item *item = &trace->items.items[step->subject];
        if (!(item->flags & GYRE_ITEM_QUIET) || item->function != GYRE_NONE) break;
    }
    return at;
}

/* Leaves the steps as they are if the traces start the same tasks, as far as they go. */
static void find_other_task(gyre_race *race) {
    const gyre_trace *a = race->sides[0].trace, *b = race->sides[1].trace;
    uint64_t *a_names = name_items(a), *b_names = name_items(b);
    size_t i = next_start(a, 0), j = next_start(b, 0);
    const gyre_trace_step *left, *right;
    for (;; i = next_start(a, i + 1), j = next_start(b, j + 1)) {
        left = &a->steps.items[i], right = &b->steps.items[j];
        if (left->kind != GYRE_TRACE_START || right->kind != GYRE_TRACE_START ||
            a_names[left->subject] != b_names[right->subject] || i + 1 == a->steps.count ||
            j + 1 == b->steps.count)
            break;
    }
    gyre_release(memory, a_names);
    gyre_release(memory, b_names);
    if (left->kind == GYRE_TRACE_CUT || right->kind == GYRE_TRACE_CUT ||
        (left->kind != GYRE_TRACE_START && right->kind != GYRE_TRACE_START))
        return;
    race->sides[0].step = (int32_t)i;
    race->sides[1].step = (int32_t)j;
}

void gyre_race_find_steps(gyre_race *race) {
    const gyre_trace *a = race->sides[0].trace, *b = race->sides[1].trace;
    size_t same = 0, count = GYRE_MIN(a->choices.count, b->choices.count);
    while (same < count && a->choices.items[same].taken == b->choices.items[same].taken) same++;
    for (size_t i = 0; i < 2; i++)
        race->sides[i].step =
            same < count ? race->sides[i].trace->choices.items[same].step : GYRE_NONE;
    /* Runs may also part within a task, as when it reads the clock. */
    gyre_choice_kind kind = same < count ? a->choices.items[same].kind : GYRE_CHOICE_TASK;
    if (kind == GYRE_CHOICE_TASK || kind == GYRE_CHOICE_TIMING) find_other_task(race);
}

static void add_text(gyre_text *out, const char *key, const char *text) {
    gyre_text_format(out, ",\"%s\":", key);
    gyre_text_add_json(out, text ? text : "", text ? strlen(text) : 0);
}

void gyre_race_write_json(gyre_text *out, const gyre_race *race) {
    gyre_text_add_string(out, "{\"sides\":[");
    for (size_t i = 0; i < 2; i++) {
        const gyre_race_side *side = &race->sides[i];
        gyre_text_format(out, "%s{\"step\":%d,\"line\":%d", i ? "," : "", side->step, side->line);
        add_text(out, "schedule", gyre_trace_string(side->trace, side->trace->schedule));
        add_text(out, "name", side->name);
        add_text(out, "file", side->file);
        add_text(out, "detail", side->detail);
        add_text(out, "condition", side->condition);
        gyre_text_add_string(out, "}");
    }
    gyre_text_add_string(out, "]");
    add_text(out, "why", race->why);
    gyre_text_add_string(out, "}");
}
