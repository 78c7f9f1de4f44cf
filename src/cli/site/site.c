/* gyre site */
#include "cli/view.h"
#include "view/assets.h"
#include "view/picture.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static bool add_pictures(gyre_text *json, const cli_options *options) {
    gyre_data content;
    gyre_data_parse(&content, gyre_content, strlen(gyre_content));
    JSValueConst entries = gyre_data_get(&content, content.root, "glossary");
    bool done = true;
    for (uint32_t i = 0; done && i < gyre_data_count(&content, entries); i++) {
        JSValueConst entry = gyre_data_at(&content, entries, i);
        gyre_text_format(json, "%s\"%s\":", i ? ",\n" : "", gyre_data_text(&content, entry, "id"));
        done = cli_add_picture_of_data(
            json, options, &content, gyre_data_get(&content, entry, "example"), GYRE_PICTURE_WHOLE);
    }
    gyre_data_free(&content);
    return done;
}

static bool make_folder(gyre_text *path) {
    for (char *slash = path->bytes; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path->bytes, 0777) && errno != EEXIST)
            return cli_refuse("%s cannot be made: %s", path->bytes, strerror(errno));
    }
    return true;
}

bool cli_is_page_of_gyre(const char *path) {
    char start[1024] = "";
    FILE *file = fopen(path, "r");
    if (!file) return false;
    bool is_empty = !fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return !is_empty && strstr(start, "<title>gyre</title>");
}

/* A page that gyre wrote may be written again; anyone else's is kept. */
static bool may_replace(const char *path) {
    struct stat status;
    return stat(path, &status) || !status.st_size || cli_is_page_of_gyre(path) ||
           cli_refuse("%s is not a page of gyre's, so it is kept; choose another folder", path);
}

bool cli_prepare_site(const char *folder) {
    if (!folder || !*folder) return cli_refuse("give a folder to write the page into");
    gyre_text path = {memory};
    gyre_text_format(&path, "%s/index.html", folder);
    bool is_ready = may_replace(path.bytes) && make_folder(&path);
    gyre_text_free(&path);
    return is_ready;
}

static bool write_site(const cli_options *options, const char *folder, const gyre_text *course) {
    gyre_text json = {memory}, page = {memory}, path = {memory};
    gyre_text_format(&path, "%s/index.html", folder);
    gyre_text_add_string(&json, "{\"version\":1,\"mode\":\"site\",");
    if (course->length) gyre_text_format(&json, "\"course\":%s,\n", course->bytes);
    gyre_text_add_string(&json, "\"pictures\":{");
    bool done = cli_prepare_site(folder) && add_pictures(&json, options);
    gyre_text_add_string(&json, "}}");
    gyre_page_write(&page, &json, false);
    done = done && cli_write_file(path.bytes, &page);
    gyre_text_free(&json);
    gyre_text_free(&page);
    gyre_text_free(&path);
    return done;
}

bool cli_write_site(const char *folder, const gyre_text *course) {
    cli_options defaults;
    cli_parse(&defaults, COMMAND_SITE, 2, (char *[]){"gyre", "site", NULL});
    bool done = write_site(&defaults, folder, course);
    cli_free_options(&defaults);
    return done;
}

int cli_site(const cli_options *options, const gyre_program *program) {
    if (!options->file || !*options->file)
        return cli_refuse("give a folder to write the site into"), EXIT_USAGE;
    gyre_text course = {memory};
    bool done = (!options->examples || cli_add_course(&course, options)) &&
                write_site(options, options->file, &course);
    if (done) printf("%s/index.html\n", options->file);
    gyre_text_free(&course);
    return done ? 0 : EXIT_USAGE;
}
