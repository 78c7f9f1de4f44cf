/* A trace as the viewer reads it. Long tables are flat arrays of numbers, which parse quickly. */
#include "trace/recorder.h"

enum { FORMAT_VERSION = 1 };

static void add_row(gyre_text *out, const int64_t *numbers, size_t count) {
    char row[16 * 21], *end = row + sizeof row, *at = end;
    while (count--) {
        uint64_t size = numbers[count] < 0 ? -(uint64_t)numbers[count] : (uint64_t)numbers[count];
        do *--at = (char)('0' + size % 10);
        while (size /= 10);
        if (numbers[count] < 0) *--at = '-';
        *--at = ',';
    }
    at += out->bytes[out->length - 1] == '[';
    gyre_text_add(out, at, (size_t)(end - at));
}

#define ROW(out, ...) \
    add_row(out, (const int64_t[]){__VA_ARGS__}, GYRE_COUNT(((const int64_t[]){__VA_ARGS__})))

/* Ends the array before it, too. */
static void start_table(gyre_text *out, const char *key) {
    gyre_text_format(out, "],\n\"%s\":[", key);
}

static void separate(gyre_text *out) {
    if (out->bytes[out->length - 1] != '[') gyre_text_add(out, ",", 1);
}

static void add_choices(gyre_text *out, const gyre_trace *trace) {
    static const char *const kinds[] = {[GYRE_CHOICE_TASK] = "task",
                                        [GYRE_CHOICE_LATENESS] = "lateness",
                                        [GYRE_CHOICE_DEPARTURE] = "departure",
                                        [GYRE_CHOICE_TIMING] = "timing",
                                        [GYRE_CHOICE_CUT] = "cut"};
    start_table(out, "choices");
    GYRE_EACH (const gyre_trace_choice, choice, &trace->choices) {
        separate(out);
        bool is_rare = choice->kind == GYRE_CHOICE_DEPARTURE && !choice->usual_departs;
        gyre_text_format(out,
                         "{\"kind\":\"%s\",\"step\":%d,\"departure\":%d,\"count\":%u,\"taken\":%u,"
                         "\"options\":[",
                         is_rare ? "rare-departure" : kinds[choice->kind], choice->step,
                         choice->departure, choice->count, choice->taken);
        for (size_t i = 0; i < choice->listed; i++) {
            const gyre_trace_option *option = &trace->options.items[choice->first_option + i];
            ROW(out, option->item, option->made_late, option->lateness, option->schedule);
        }
        gyre_text_add_string(out, "]}");
    }
}

static void add_description(gyre_text *out, const gyre_trace *trace) {
    for (size_t kind = 0; kind < GYRE_TRACE_KINDS; kind++)
        gyre_text_format(out, "%s\"%s\"", kind ? "," : "", gyre_trace_kind_names[kind]);
    start_table(out, "strings");
    GYRE_EACH (const gyre_text, string, &trace->strings) {
        separate(out);
        gyre_text_add_json(out, string->bytes, string->length);
    }
    start_table(out, "lanes");
    GYRE_EACH (const int32_t, name, &trace->lanes) ROW(out, *name);
    start_table(out, "loop_steps");
    GYRE_EACH (const int32_t, name, &trace->loop_steps) ROW(out, *name);
    start_table(out, "notes");
    GYRE_EACH (const int32_t, note, &trace->notes) ROW(out, *note);
    start_table(out, "sheets");
    GYRE_EACH (const int32_t, sheet, &trace->sheets) ROW(out, *sheet);
    start_table(out, "queues");
    GYRE_EACH (const gyre_trace_queue, queue, &trace->queues)
        ROW(out, queue->name, queue->loop_step, queue->holds_microtasks);
    start_table(out, "files");
    GYRE_EACH (const gyre_trace_file, file, &trace->files) ROW(out, file->name, file->text);
    start_table(out, "library");
    for (size_t i = 0; i < trace->files.count; i++)
        if (trace->files.items[i].is_library && !trace->files.items[i].lacks_source)
            ROW(out, (int32_t)i);
    start_table(out, "sites");
    GYRE_EACH (const gyre_trace_site, site, &trace->sites)
        ROW(out, site->file, site->line, site->column, site->end_line, site->end_column);
    start_table(out, "functions");
    GYRE_EACH (const gyre_trace_function, function, &trace->functions)
        ROW(out, function->name, function->file, function->line);
}

void gyre_trace_write_json(gyre_text *out, const gyre_trace *trace) {
    gyre_text_format(out,
                     "{\"version\":%d,\"schedule\":\"%s\",\"clock\":\"%s\",\"microtasks\":%llu,"
                     "\"choices_end\":%d,\n\"kinds\":[",
                     FORMAT_VERSION, gyre_trace_string(trace, trace->schedule),
                     trace->real_clock ? "real" : "virtual", (unsigned long long)trace->microtasks,
                     trace->choices_end);
    add_description(out, trace);
    start_table(out, "items");
    GYRE_EACH (const gyre_trace_item, item, &trace->items)
        ROW(out, item->lane, item->queue, item->type, item->function, item->site, item->parent,
            item->flags & ~ITEM_WAITING, item->work_us, item->due, item->timeout_ms);
    start_table(out, "steps");
    gyre_time before = 0;
    GYRE_EACH (const gyre_trace_step, step, &trace->steps) {
        ROW(out, step->kind, step->lane, step->subject, step->site, step->via, step->time - before);
        before = step->time;
    }
    add_choices(out, trace);
    start_table(out, "findings");
    GYRE_EACH (const gyre_trace_finding, found, &trace->findings) {
        separate(out);
        gyre_text_format(out,
                         "{\"kind\":\"%s\",\"step\":%d,\"item\":%d,\"amount\":%.15g,\"count\":%u}",
                         found->kind, found->step, found->item, found->amount, found->count);
    }
    gyre_text_add_string(out, "]}");
}
