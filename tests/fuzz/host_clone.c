/* Structured clone. host_clone.js builds a value from the bytes, and throws if its copy differs. */
#include "fuzz.h"
#include "host/disk.h"
#include "host/network/network.h"
#include "host/world.h"

#include <stdio.h>

static void print(gyre_sink *sink, gyre_stream stream, const char *text, size_t length) {}
static void ignore(gyre_sink *sink, const char *text) {}

static void fail(gyre_sink *sink, const char *summary, const char *report) {
    puts(report);
    fflush(stdout);
    abort();
}

typedef struct {
    gyre_world *world;
    const char *bytes;
    size_t length;
} trial;

static void set_input(void *data) {
    const trial *self = data;
    JSContext *ctx = gyre_world_realm(self->world);
    JS_SetPropertyStr(ctx, gyre_js_global(ctx), "input",
                      JS_NewArrayBufferCopy(ctx, (const uint8_t *)self->bytes, self->length));
}

static void try_text(const char *text, size_t length) {
    static gyre_program program = {.host = &gyre_browser_host};
    if (!program.files) {
        gyre_text path = {&gyre_malloc_or_exit}, error = path;
        gyre_text_format(&path, "%.*sjs", (int)strlen(__FILE__) - 1, __FILE__);
        program.limits = gyre_default_limits;
        program.limits.stack_mb = 1;
        program.files =
            gyre_files_open(path.bytes, NULL, GYRE_SOURCE_LIMIT(program.limits), &error);
        assert(program.files);
        program.network = gyre_network_new(program.files, &program.limits);
        program.node.disk = gyre_disk_new(program.files);
        gyre_text_free(&path);
    }
    gyre_sink sink = {print, fail, ignore, ignore};
    trial self = {gyre_world_new(&program, &(gyre_world_hooks){&sink}, GYRE_USUAL_HEAP), text,
                  length};
    gyre_world_call(self.world, set_input, &self);
    gyre_world_run(self.world);
    gyre_world_free(self.world);
}
