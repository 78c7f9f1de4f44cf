#include "live/process/packages.h"

#include "live/process/script.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

typedef struct {
    const gyre_live_config *config;
    gyre_live_packages *found;
    gyre_text *error;
} finder;

bool gyre_live_has_command(const gyre_live_config *config) {
    return !config->program && config->passed.count && config->passed.items[0][0] != '-';
}

bool gyre_live_is_under(const char *path, const char *folder) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

void gyre_live_add_file(gyre_text *text, const char *path) {
    FILE *file = fopen(path, "re");
    char chunk[1 << 14];
    for (size_t got; file && (got = fread(chunk, 1, sizeof chunk, file));)
        gyre_text_add(text, chunk, got);
    if (file) fclose(file);
}

void gyre_live_read_json(gyre_data *data, const char *path) {
    gyre_text json = {memory};
    gyre_live_add_file(&json, path);
    size_t mark = strncmp(gyre_text_string(&json), "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    gyre_data_parse(data, gyre_text_string(&json) + mark, json.length - mark);
    gyre_text_free(&json);
}

static void free_package(gyre_live_package *package) {
    GYRE_EACH (char *, path, &package->paths) free(*path);
    GYRE_VECTOR_FREE(memory, &package->paths);
    free(package->folder);
    free(package->preparation);
    free(package->command);
}

/* Returns false if the paths that the user gave are all elsewhere. */
static bool add_package(finder *self, const char *folder, const char *preparation,
                        const char *command, bool is_member) {
    gyre_live_package package = {gyre_live_copy(folder), gyre_live_copy(preparation),
                                 gyre_live_copy(command)};
    bool takes_all = !self->config->paths.count;
    for (size_t i = 0; i < self->config->paths.count; i++) {
        char whole[PATH_MAX];
        const char *path =
            realpath(self->config->paths.items[i], whole) ? whole : self->config->paths.items[i];
        if (path == whole && gyre_live_is_under(folder, path))
            takes_all = true;
        else if (path != whole || !is_member || gyre_live_is_under(path, folder))
            GYRE_PUSH(memory, &package.paths, gyre_live_copy(path));
    }
    while (takes_all && package.paths.count) free(package.paths.items[--package.paths.count]);
    if (!takes_all && !package.paths.count) return free_package(&package), false;
    GYRE_PUSH(memory, self->found, package);
    return true;
}

static void look_in(finder *self, const char *folder, bool is_member);

static void look_in_members(finder *self, const char *folder, const char *pattern, size_t length) {
    if (pattern[0] == '!') return;
    const char *any_depth = memmem(pattern, length, "**", 2);
    gyre_text path = {memory};
    if (any_depth)
        gyre_text_format(&path, "%s/%.*s{*,*/*}%.*s", folder, (int)(any_depth - pattern), pattern,
                         (int)(pattern + length - any_depth - 2), any_depth + 2);
    else
        gyre_text_format(&path, "%s/%.*s", folder, (int)length, pattern);
    gyre_text_add_string(&path, "/package.json");
    glob_t matches;
    if (glob(path.bytes, GLOB_BRACE, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++) {
            char member[PATH_MAX];
            *strrchr(matches.gl_pathv[i], '/') = '\0';
            if (realpath(matches.gl_pathv[i], member) && strcmp(member, folder) != 0 &&
                !strstr(member + strlen(folder), "/node_modules/"))
                look_in(self, member, true);
        }
    globfree(&matches);
    gyre_text_free(&path);
}

static void look_in_workspace(finder *self, const char *folder, gyre_data *data) {
    JSValueConst list = gyre_data_get(data, data->root, "workspaces");
    if (!gyre_data_count(data, list)) list = gyre_data_get(data, list, "packages");
    for (uint32_t i = 0; i < gyre_data_count(data, list); i++) {
        const char *pattern = gyre_data_string(data, gyre_data_at(data, list, i), NULL);
        if (pattern) look_in_members(self, folder, pattern, strlen(pattern));
    }
    gyre_text path = {memory}, pnpm = {memory};
    gyre_text_format(&path, "%s/pnpm-workspace.yaml", folder);
    gyre_live_add_file(&pnpm, path.bytes);
    gyre_text_free(&path);
    const char *at = strstr(gyre_text_string(&pnpm), "packages:");
    while (at && (at = strchr(at, '\n')) && strchr("-#", *(at += strspn(at, " \t\r\n"))) && *at) {
        if (*at == '#') continue;
        at += strspn(at, "- \t'\"");
        look_in_members(self, folder, at, strcspn(at, "'\" \t\r\n"));
    }
    gyre_text_free(&pnpm);
}

/* For a project with no test script. */
static const char *runner_among_dependencies(gyre_data *data) {
    static const char *const runners[] = {"vitest", "jest", "mocha", "ava"};
    for (size_t i = 0; i < GYRE_COUNT(runners); i++)
        if (gyre_data_text(data, gyre_data_get(data, data->root, "devDependencies"), runners[i]))
            return runners[i];
    return NULL;
}

static void look_in(finder *self, const char *folder, bool is_member) {
    gyre_text path = {memory};
    gyre_text_format(&path, "%s/package.json", folder);
    gyre_data data;
    gyre_live_read_json(&data, path.bytes);
    JSValueConst scripts = gyre_data_get(&data, data.root, "scripts");
    const char *test = gyre_data_text(&data, scripts, "test"),
               *runner = runner_among_dependencies(&data);
    gyre_live_script script = gyre_live_follow_script(&data, scripts, folder);
    size_t before = self->found->count;
    bool has_runner = script.runners.length;
    if (has_runner)
        add_package(self, folder, gyre_text_string(&script.preparation), script.runners.bytes,
                    is_member);
    if (!is_member && (script.fans_out || !has_runner)) look_in_workspace(self, folder, &data);
    if (test && strstr(test, "no test specified")) test = NULL;
    if (self->found->count == before && !has_runner && !is_member && !test && runner)
        has_runner = add_package(self, folder, "", runner, false);
    if (!JS_IsObject(data.root))
        gyre_text_format(self->error, "%s/package.json is not valid JSON", folder);
    else if (self->found->count == before && !has_runner && !is_member)
        gyre_text_format(self->error,
                         test ? "the test script of %s/package.json, `%s`, could not be followed "
                                "to Vitest, Jest, Mocha, node:test or AVA. %s"
                              : "%s/package.json has no test script%s. %s",
                         folder, test ? test : "",
                         "Give the runner's command after --, as in `gyre test -- node --test`");
    gyre_text_free(&script.preparation);
    gyre_text_free(&script.runners);
    gyre_data_free(&data);
    gyre_text_free(&path);
}

static bool go_up_to_package(char *folder) {
    for (char *end = folder + strlen(folder); end; end = strrchr(folder, '/')) {
        memcpy(end, "/package.json", sizeof "/package.json");
        bool exists = access(folder, F_OK) == 0;
        *end = '\0';
        if (exists) return true;
    }
    return false;
}

bool gyre_live_find_packages(const gyre_live_config *config, gyre_live_packages *out,
                             gyre_text *error) {
    finder self = {config, out, error};
    char folder[PATH_MAX + sizeof "/package.json"];
    *out = (gyre_live_packages){0};
    if (!getcwd(folder, PATH_MAX)) {
        gyre_text_format(error, "this folder cannot be read: %s", strerror(errno));
    } else if (config->program || gyre_live_has_command(config)) {
        gyre_text command = {memory};
        if (config->program)
            gyre_text_add_string(&command, config->program[0] == '-' ? "node ./" : "node ");
        if (config->program) gyre_text_add_shell_word(&command, config->program);
        for (size_t i = 0; i < config->passed.count; i++) {
            gyre_text_add_string(&command, " ");
            gyre_text_add_shell_word(&command, config->passed.items[i]);
        }
        add_package(&self, folder, "", command.bytes, false);
        gyre_text_free(&command);
    } else if (go_up_to_package(folder)) {
        look_in(&self, folder, false);
    } else {
        gyre_text_add_string(
            error,
            "there is no package.json here or above. Give the runner's command after --, as in "
            "`gyre test -- node --test`, or use the built-in runner with --host node or --host "
            "browser");
    }
    if (!out->count && !error->length)
        gyre_text_add_string(error, "no package with tests is at those paths");
    return !error->length;
}

void gyre_live_free_packages(gyre_live_packages *packages) {
    GYRE_EACH (gyre_live_package, package, packages) free_package(package);
    GYRE_VECTOR_FREE(memory, packages);
}
