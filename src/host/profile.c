#include "host/profile.h"

#include "web/url/url_text.h"

static const gyre_js_state_type program_type = {sizeof(const gyre_program *)};

static void run_setup(JSContext *ctx, gyre_files *files, const char *name) {
    const gyre_file *file = gyre_files_read_text(files, name);
    gyre_js_run_script_or_module(ctx, file->bytes, file->length, name);
}

static void run_entry(void *ctx) {
    const gyre_program *program = *(const gyre_program **)gyre_js_state(ctx, &program_type);
    const char *name = gyre_files_entry(program->files), *extension = strrchr(name, '.');
    const gyre_file *file = gyre_files_read_text(program->files, name);
    if (gyre_is_page(name, file->bytes)) {
        gyre_dom_parse(ctx, file->bytes, file->length);
        return;
    }
    bool is_model_1 = gyre_loop_is_model_1(gyre_js_loop(ctx));
    if (is_model_1) gyre_dom_end_body(ctx);
    if (program->node.setup) run_setup(ctx, program->files, program->node.setup);
    gyre_text escaped = {gyre_js_allocator(ctx)};
    gyre_js_add_name_of_file(&escaped, name);
    if (extension && (!strcasecmp(extension, ".mjs") || !strcasecmp(extension, ".mts")))
        gyre_js_run_module(ctx, file->bytes, file->length, escaped.bytes);
    else
        gyre_js_run_script_or_module(ctx, file->bytes, file->length, escaped.bytes);
    gyre_text_free(&escaped);
    if (!is_model_1) gyre_dom_end_body(ctx);
}

static void start_browser(JSContext *ctx, const gyre_program *program, gyre_page_host *page) {
    static const gyre_work_type entry_type = {"script", run_entry};
    *(const gyre_program **)gyre_js_state(ctx, &program_type) = program;
    gyre_text url = {gyre_js_allocator(ctx)};
    gyre_text_add_string(&url, GYRE_ORIGIN "/");
    gyre_js_add_escaped_path(&url, gyre_files_entry(program->files));
    gyre_dom_open(ctx, page, url.bytes);
    gyre_text_free(&url);
    gyre_loop_post(gyre_js_loop(ctx), GYRE_SOURCE_SCRIPT, (gyre_work){&entry_type, ctx}, NULL);
}

static void finish_browser(JSContext *ctx) {
    if (gyre_js_module_is_waiting(ctx))
        gyre_js_note(ctx, "The module never finished: a top-level await is still waiting, "
                          "and nothing is left that could settle it.");
    gyre_dom_finish(ctx);
}

const gyre_host_profile gyre_browser_host = {
    .name = "browser",
    .has_page = true,
    .start = start_browser,
    .finish = finish_browser,
};

static void start_node(JSContext *ctx, const gyre_program *program, gyre_page_host *page) {
    gyre_node_start(ctx, &program->node);
}

const gyre_host_profile gyre_node_host = {
    .name = "node",
    .manners = {.is_only_v8 = true,
                .sorts_by_timsort = true,
                .has_no_origin = true,
                .reads_in_microtasks = true,
                .has_error_codes = true,
                .has_events_of_node = true},
    .start = start_node,
    .finish = gyre_node_finish,
};

const gyre_host_profile *gyre_host_named(const char *name) {
    static const gyre_host_profile *const hosts[] = {&gyre_browser_host, &gyre_node_host};
    for (size_t i = 0; i < GYRE_COUNT(hosts); i++)
        if (strcmp(hosts[i]->name, name) == 0) return hosts[i];
    return NULL;
}
