#include "trace/trace.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

#define NAME(name, text) text,
const char *const gyre_trace_kind_names[GYRE_TRACE_KINDS] = {GYRE_STEP_KINDS(NAME)};

int32_t gyre_trace_intern(gyre_trace *trace, const char *bytes, size_t length) {
    uint64_t hash = gyre_hash(0, bytes, length);
    uintptr_t known = (uintptr_t)gyre_map_get(&trace->string_of_hash, hash);
    const gyre_text *same = known ? &trace->strings.items[known - 1] : NULL;
    if (same && same->length == length && memcmp(same->bytes, bytes, length) == 0)
        return (int32_t)known - 1;
    gyre_text copy = {memory, gyre_copy_text(memory, bytes, length), length, length + 1};
    GYRE_PUSH(memory, &trace->strings, copy);
    gyre_map_set(memory, &trace->string_of_hash, hash, (void *)trace->strings.count);
    return (int32_t)trace->strings.count - 1;
}

int32_t gyre_trace_intern_string(gyre_trace *trace, const char *string) {
    return gyre_trace_intern(trace, string, strlen(string));
}

const char *gyre_trace_string(const gyre_trace *trace, int32_t index) {
    return index == GYRE_NONE ? "" : trace->strings.items[index].bytes;
}

void gyre_trace_free(gyre_trace *trace) {
    GYRE_EACH (gyre_text, string, &trace->strings) gyre_text_free(string);
    gyre_map_free(memory, &trace->string_of_hash);
    void *tables[] = {trace->strings.items,  trace->lanes.items,     trace->loop_steps.items,
                      trace->notes.items,    trace->queues.items,    trace->files.items,
                      trace->sites.items,    trace->functions.items, trace->items.items,
                      trace->steps.items,    trace->choices.items,   trace->options.items,
                      trace->findings.items, trace->sheets.items};
    for (size_t i = 0; i < GYRE_COUNT(tables); i++) gyre_release(memory, tables[i]);
}
