/* What the playground's server passes on to a job. Each answer is JSON. */
#include "cli/view.h"
#include "fuzz.h"

/* Text that is no request becomes the program of one. It may end in a line of options. */
static void add_request(gyre_text *request, const char *text, size_t length) {
    static const char *const names[] = {"main.js", "main.js", "main.mjs", "main.cjs", "main.ts"};
    if (text[0] == '{') {
        gyre_text_add(request, text, length);
        return;
    }
    const char *options = strstr(text, "\",\"--");
    gyre_text_format(request, "{\"want\":\"%s\",\"files\":[{\"name\":\"%s\",\"text\":",
                     length % 8 ? "run" : "check",
                     text[0] == '<' ? "main.html" : names[length % GYRE_COUNT(names)]);
    gyre_text_add_json(request, text, options ? (size_t)(options - text) : length);
    gyre_text_format(request, "}],\"options\":[\"--until=50%.*s\"]}",
                     options ? (int)strcspn(options, "\n") : 0, options ? options : "");
}

static void try_text(const char *text, size_t length) {
    /* On the real clock it would wait. */
    if (strstr(text, "real")) return;
    cli_options ceiling = {.limits = gyre_default_limits, .trace_steps = 1000};
    ceiling.limits.steps = 100000;
    ceiling.limits.microtasks = ceiling.limits.tasks = 200;
    ceiling.limits.heap_mb = 32;
    ceiling.limits.stack_mb = ceiling.limits.output_mb = 1;
    gyre_text request = {&gyre_malloc_or_exit}, answer = request;
    add_request(&request, text, length);
    if (cli_answer_request(&answer, &ceiling, &request)) {
        gyre_data data;
        gyre_data_parse(&data, answer.bytes, answer.length);
        assert(JS_IsObject(data.root));
        gyre_data_free(&data);
    }
    gyre_text_free(&request);
    gyre_text_free(&answer);
}
