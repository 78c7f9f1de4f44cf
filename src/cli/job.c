/* Programs that come as data: a request to the playground, or an example of the glossary. */
#include "cli/view.h"
#include "view/picture.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* No option here reaches the network, or a file that the program itself could not read. */
static const char *const allowed[] = {"--host",        "--hidden",         "--server",   "--click",
                                      "--type",        "--scroll",         "--resize",   "--at",
                                      "--clock",       "--schedule",       "--seed",     "--until",
                                      "--late",        "--latency",        "--strict",   "--date",
                                      "--random-seed", "--max-microtasks", "--max-tasks"};

static bool is_allowed(const char *option) {
    size_t length = strcspn(option, "=");
    for (size_t i = 0; i < GYRE_COUNT(allowed); i++)
        if (strlen(allowed[i]) == length && strncmp(option, allowed[i], length) == 0) return true;
    return cli_refuse("the playground has no option %.*s", (int)GYRE_MIN(length, 100), option);
}

/* A file's name is anyone's text, so it stays out of the arguments. */
bool cli_read_options_of_data(cli_options *options, gyre_data *data, JSValueConst list,
                              const cli_options *ceiling) {
    uint32_t count = gyre_data_count(data, list);
    const char **argv = gyre_allocate(memory, (count + 4) * sizeof *argv);
    argv[0] = "gyre", argv[1] = "view", argv[2] = "-";
    bool valid = true;
    for (uint32_t i = 0; valid && i < count; i++) {
        argv[i + 3] = gyre_data_string(data, gyre_data_at(data, list, i), NULL);
        valid = argv[i + 3] ? is_allowed(argv[i + 3]) : cli_refuse("an option must be a string");
    }
    valid = valid && cli_parse(options, COMMAND_VIEW, (int)count + 3, (char **)argv);
    gyre_release(memory, argv);
    gyre_limits asked = options->limits, *limits = &options->limits;
    *limits = ceiling->limits;
    if (asked.microtasks != gyre_default_limits.microtasks)
        limits->microtasks = GYRE_MIN(asked.microtasks, limits->microtasks);
    if (asked.tasks != gyre_default_limits.tasks)
        limits->tasks = GYRE_MIN(asked.tasks, limits->tasks);
    options->trace_steps = ceiling->trace_steps;
    return valid;
}

static bool read_files(gyre_files *files, gyre_data *data, JSValueConst list) {
    for (uint32_t i = 0; i < gyre_data_count(data, list); i++) {
        JSValueConst file = gyre_data_at(data, list, i);
        size_t length;
        const char *name = gyre_data_text(data, file, "name");
        const char *text = gyre_data_string(data, gyre_data_get(data, file, "text"), &length);
        if (!name || !text) return cli_refuse("each file needs a name and a text");
        gyre_files_add(files, name, text, length);
    }
    const char *entry = gyre_files_entry(files),
               *problem = gyre_files_read_text(files, entry)->problem;
    return !problem || cli_refuse("%s %s", entry, problem);
}

bool cli_add_picture_of_data(gyre_text *out, const cli_options *ceiling, gyre_data *data,
                             JSValueConst given, unsigned parts) {
    JSValueConst list = gyre_data_get(data, given, "files");
    const char *entry = gyre_data_text(data, gyre_data_at(data, list, 0), "name");
    if (!entry || !*entry) return cli_refuse("the request names no file to run");
    gyre_files *files = gyre_files_new(entry);
    cli_options options = {0};
    gyre_program program;
    bool done =
        read_files(files, data, list) &&
        cli_read_options_of_data(&options, data, gyre_data_get(data, given, "options"), ceiling);
    options.file = entry;
    options.files = files;
    if (!done) gyre_files_free(files);
    if (done && (done = cli_open_program(&options, &program))) {
        done = cli_add_picture(out, &options, &program, parts);
        cli_close_program(&program);
    }
    cli_free_options(&options);
    return done;
}

bool cli_answer_request(gyre_text *out, const cli_options *ceiling, const gyre_text *request) {
    gyre_data data;
    gyre_data_parse(&data, gyre_text_string(request), request->length);
    const char *want = gyre_data_text(&data, data.root, "want");
    unsigned parts = !want                        ? 0
                     : strcmp(want, "run") == 0   ? GYRE_PICTURE_RUN
                     : strcmp(want, "check") == 0 ? GYRE_PICTURE_CHECK
                                                  : 0;
    bool done = parts
                    ? cli_add_picture_of_data(out, ceiling, &data, data.root, parts)
                    : cli_refuse("the request must be JSON whose \"want\" is \"run\" or \"check\"");
    gyre_data_free(&data);
    return done;
}
