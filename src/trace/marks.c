/* The line that each step marks. */
#include "trace/trace.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

bool gyre_trace_is_script(const gyre_trace *trace, int32_t function) {
    const gyre_trace_function *known = &trace->functions.items[function];
    return known->file != GYRE_NONE && known->name == trace->files.items[known->file].name;
}

gyre_trace_site gyre_trace_rest_of_line(const gyre_trace *trace, int32_t file, int line,
                                        int column) {
    const char *text = gyre_trace_string(trace, trace->files.items[file].text);
    for (int number = 1; text && number < line; number++)
        if ((text = strchr(text, '\n'))) text++;
    if (!text) return (gyre_trace_site){GYRE_NONE};
    int32_t length = (int32_t)strcspn(text, "\r\n"), start = 0;
    for (int left = column - 1; left > 0 && start < length; left--)
        start += (int32_t)GYRE_MAX(gyre_utf8_length(text + start, length - start), 1);
    return (gyre_trace_site){file, line, start, line, length};
}

/* The function whose first line a step should mark, or GYRE_NONE. What schedules a task stays
 * marked while it does so; what runs next is marked from when it is ready. */
static int32_t function_to_mark(const gyre_trace *trace, const gyre_trace_step *step) {
    if (gyre_step_is_of_function(step)) return step->site == GYRE_NONE ? step->subject : GYRE_NONE;
    if (!gyre_step_is_of_item(step)) return GYRE_NONE;
    int32_t function = trace->items.items[step->subject].function;
    if (function == GYRE_NONE || gyre_trace_is_script(trace, function)) return GYRE_NONE;
    switch (step->kind) {
    case GYRE_TRACE_READY:
    case GYRE_TRACE_START:
    case GYRE_TRACE_START_MICROTASK: return function;
    case GYRE_TRACE_QUEUE_MICROTASK:
        return trace->functions.items[function].name == GYRE_NONE ? function : GYRE_NONE;
    default: return GYRE_NONE;
    }
}

void gyre_trace_mark_functions(gyre_trace *trace) {
    int32_t first_heading = (int32_t)trace->sites.count;
    GYRE_EACH (const gyre_trace_function, function, &trace->functions)
        GYRE_PUSH(
            memory, &trace->sites,
            (gyre_trace_site){GYRE_MAX(function->file, 0), function->line, 0, function->line});
    GYRE_EACH (gyre_trace_step, step, &trace->steps) {
        int32_t function = function_to_mark(trace, step);
        if (function != GYRE_NONE && trace->functions.items[function].file != GYRE_NONE)
            step->site = first_heading + function;
    }
}
