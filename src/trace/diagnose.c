/* Finds, in a finished trace, what keeps a page from being responsive. */
#include "trace/trace.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

#define LONG_TASK (50 * GYRE_MS) /* As in the Long Tasks API. */
#define LATE_TIMER (10 * GYRE_MS)
enum { STARVING_MICROTASKS = 1000, MOST_FINDINGS = 50 };

/* A line that gives the same finding again is counted, and the worst case stands for all. */
static void report(gyre_trace *trace, const char *kind, size_t step, int32_t item, double amount) {
    gyre_trace_finding found = {kind, (int32_t)step, item, amount, 1};
    GYRE_EACH (gyre_trace_finding, known, &trace->findings) {
        if (known->kind != kind ||
            trace->items.items[known->item].site != trace->items.items[item].site)
            continue;
        found.count = ++known->count;
        if (amount > known->amount) *known = found;
        return;
    }
    if (trace->findings.count < MOST_FINDINGS) GYRE_PUSH(memory, &trace->findings, found);
}

static double in_ms(gyre_time time) {
    gyre_time whole = time / GYRE_MS;
    return (double)whole;
}

static void judge_start(gyre_trace *trace, size_t at) {
    const gyre_trace_step *step = &trace->steps.items[at];
    const gyre_trace_item *item = &trace->items.items[step->subject];
    gyre_time late = step->time - item->due, frames = late / GYRE_REFRESH;
    const char *queue = gyre_trace_string(trace, trace->queues.items[item->queue].name);
    if (item->timeout_ms >= 0 && late >= LATE_TIMER)
        report(trace, "late-timer", at, step->subject, in_ms(late));
    if (frames > 0 && strcmp(queue, gyre_source_name(GYRE_SOURCE_RENDERING)) == 0)
        report(trace, "dropped-frames", at, step->subject, (double)frames);
    if (item->flags & GYRE_ITEM_PASSES_BLOCKED_TIMER)
        report(trace, "blocked-timer", at, step->subject, 0);
    if (item->flags & GYRE_ITEM_PASSES_LAX_TIMER) report(trace, "lax-timer", at, step->subject, 0);
    if (item->flags & GYRE_ITEM_CLAMPED)
        report(trace, "clamped", at, step->subject, (double)item->timeout_ms);
}

/* A task that was stopped may have starved the rest for good, and would be no shorter on the real
 * clock. */
static void judge_task(gyre_trace *trace, size_t start, gyre_time end, bool others_wait,
                       bool was_stopped) {
    const gyre_trace_step *step = &trace->steps.items[start];
    const gyre_trace_item *item = &trace->items.items[step->subject];
    gyre_time length = end - step->time, work = item->work_us;
    bool starves = was_stopped ? item->microtasks >= STARVING_MICROTASKS / 10
                               : others_wait && item->microtasks >= STARVING_MICROTASKS;
    if (starves) report(trace, "starvation", start, step->subject, (double)item->microtasks);
    if (length >= LONG_TASK)
        report(trace, "long-task", start, step->subject, in_ms(length));
    else if (work >= LONG_TASK && !starves && !was_stopped && !trace->real_clock)
        report(trace, "heavy-task", start, step->subject, in_ms(work));
}

static void report_stop(gyre_trace *trace) {
    size_t at = trace->steps.count - 1;
    while (at && trace->steps.items[at].kind != GYRE_TRACE_FAIL) at--;
    GYRE_PUSH(memory, &trace->findings,
              (gyre_trace_finding){"stopped", (int32_t)at, GYRE_NONE, 0, 1});
}

static int by_step(const void *a, const void *b) {
    return ((const gyre_trace_finding *)a)->step - ((const gyre_trace_finding *)b)->step;
}

void gyre_trace_diagnose(gyre_trace *trace) {
    GYRE_VECTOR(size_t) starts = {0};
    size_t pending = 0;
    for (size_t at = 0; at < trace->steps.count; at++) {
        const gyre_trace_step *step = &trace->steps.items[at];
        switch (step->kind) {
        case GYRE_TRACE_WAIT:
        case GYRE_TRACE_QUEUE: pending++; break;
        case GYRE_TRACE_CANCEL: pending--; break;
        case GYRE_TRACE_START:
            pending--;
            judge_start(trace, at);
            GYRE_PUSH(memory, &starts, at);
            break;
        case GYRE_TRACE_END:
            if (starts.count)
                judge_task(trace, starts.items[--starts.count], step->time, pending, false);
            break;
        default: break;
        }
    }
    if (starts.count)
        judge_task(trace, *GYRE_LAST(&starts), GYRE_LAST(&trace->steps)->time, pending,
                   trace->stopped_in_trace);
    if (trace->was_stopped) report_stop(trace);
    GYRE_VECTOR_FREE(memory, &starts);
    if (trace->findings.count)
        qsort(trace->findings.items, trace->findings.count, sizeof(gyre_trace_finding), by_step);
}
