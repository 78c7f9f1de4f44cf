#include "live/process/keeper.h"

#include "live/process/undo.h"
#include "wire/processes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static void add_string(gyre_text *json, const char *key, const char *value) {
    gyre_text_format(json, ",\"%s\":", key);
    gyre_text_add_json(json, value, strlen(value));
}

static void add_list(gyre_text *json, const char *key, gyre_words list) {
    gyre_text_format(json, ",\"%s\":[", key);
    for (size_t i = 0; i < list.count; i++) {
        if (i) gyre_text_add_string(json, ",");
        gyre_text_add_json(json, list.items[i], strlen(list.items[i]));
    }
    gyre_text_add_string(json, "]");
}

/* glue/live/native.cjs has the other side. */
static void add_config(gyre_text *json, const gyre_live_launch *launch) {
    const gyre_live_config *config = launch->config;
    gyre_text_format(json, "{\"seed\":%u,\"program\":%d",
                     launch->schedule ? launch->schedule->seed : config->seed, !!config->program);
    add_list(json, "paths",
             (gyre_words){(const char *const *)launch->package->paths.items,
                          launch->package->paths.count});
    add_list(json, "options", gyre_live_has_command(config) ? (gyre_words){0} : config->passed);
    if (config->filter) add_string(json, "filter", config->filter);
    if (launch->schedule) {
        gyre_text_format(json, ",\"replay\":{\"test\":\"%08x\",\"inspect\":%d,\"picture\":%d",
                         launch->schedule->test, config->is_inspected, launch->is_for_picture);
        add_string(json, "file", launch->replayed_file);
        if (!launch->schedule->test) add_string(json, "name", launch->test);
        gyre_text_add_string(json, "}");
    }
    gyre_text_add_string(json, "}");
}

static void add_export(gyre_text *script, const char *name, gyre_text *value, bool keeps_old) {
    gyre_text_format(script, "export %s=", name);
    gyre_text_add_shell_word(script, gyre_text_string(value));
    if (keeps_old) gyre_text_format(script, "\"${%s:+ $%s}\"", name, name);
    gyre_text_add_string(script, "; ");
    gyre_text_truncate(value, 0);
}

/* The preparation runs as it would without gyre. */
static void write_script(gyre_text *script, const char *folder, const gyre_live_launch *launch) {
    gyre_text value = {memory};
    if (!launch->is_prepared && *launch->package->preparation)
        gyre_text_format(script, "{ %s\n} || exit; ", launch->package->preparation);
    gyre_text_add_string(&value, folder);
    add_export(script, GYRE_ENV_FOLDER, &value, false);
    gyre_text_format(&value, "%s/" GYRE_LIBRARY_FILE, folder);
    add_export(script, "LD_PRELOAD", &value, true);
    gyre_text_format(&value, GYRE_REQUIRE_GLUE, folder);
    add_export(script, "NODE_OPTIONS", &value, true);
    add_config(&value, launch);
    add_export(script, GYRE_ENV_CONFIG, &value, false);
    for (size_t i = 0; i < launch->config->allowed_hosts.count; i++)
        gyre_text_format(&value, "%s,", launch->config->allowed_hosts.items[i]);
    if (value.length) add_export(script, GYRE_ENV_ALLOWED, &value, false);
    if (launch->contained)
        gyre_text_format(script, "export " GYRE_ENV_CONTAINED "=%s; ", launch->contained);
    gyre_text_format(script, "failed=; %s\nexit ${failed:-$?}", launch->package->command);
    gyre_text_free(&value);
}

/* As npm does: the programs of this package, and of those around it. */
static void set_path(const char *folder) {
    gyre_text path = {memory};
    for (size_t length = strlen(folder) + 1; length--;)
        if (!folder[length] || folder[length] == '/')
            gyre_text_format(&path, "%.*s/node_modules/.bin:", (int)length, folder);
    const char *before = getenv("PATH");
    gyre_text_add_string(&path, before ? before : "");
    setenv("PATH", path.bytes, true);
}

/* As npm does too. */
static void describe_package(const char *folder) {
    gyre_text path = {memory};
    gyre_data data;
    gyre_text_format(&path, "%s/package.json", folder);
    gyre_live_read_json(&data, path.bytes);
    const char *name = gyre_data_text(&data, data.root, "name"),
               *version = gyre_data_text(&data, data.root, "version");
    if (name) setenv("npm_package_name", name, true);
    if (version) setenv("npm_package_version", version, true);
    if (JS_IsObject(data.root)) setenv("npm_package_json", path.bytes, true);
    setenv("npm_lifecycle_event", "test", true);
    gyre_data_free(&data);
    gyre_text_free(&path);
}

static _Noreturn void become_runner(const char *folder, const gyre_live_launch *launch) {
    gyre_text script = {memory}, output = {memory};
    gyre_text_format(&output, "%s/" GYRE_LIVE_OUTPUT_FILE, folder);
    if (!launch->is_heard) {
        int fd = open(output.bytes, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
        dup2(fd, STDOUT_FILENO);
        dup2(fd, STDERR_FILENO);
    }
    if (!launch->is_heard || !launch->config->program)
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (!launch->config->program) {
        set_path(launch->package->folder);
        describe_package(launch->package->folder);
    }
    /* These would tell a runner that it is a part of one that has started gyre. */
    unsetenv("NODE_TEST_CONTEXT");
    unsetenv(GYRE_ENV_CONTAINED);
    write_script(&script, folder, launch);
    if (chdir(launch->package->folder) == 0) execl("/bin/sh", "sh", "-c", script.bytes, NULL);
    perror(launch->package->folder);
    _exit(127);
}

static int wait_for_end(pid_t runner, const sigset_t *signals) {
    for (;;) {
        int number = sigwaitinfo(signals, NULL), status;
        if (number == SIGTERM) return 128 + SIGTERM;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0;)
            if (ended == runner)
                return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
}

static _Noreturn void keep(const char *folder, const gyre_live_launch *launch, pid_t parent) {
    sigset_t all, before, awaited;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGCHLD);
    setsid(); /* Ctrl-C is for gyre to deal with. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t runner = getppid() == parent ? fork() : -1;
    if (!runner) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        become_runner(folder, launch);
    }
    int status = runner < 0 ? 127 : wait_for_end(runner, &awaited);
    gyre_kill_descendants(getpid());
    while (waitpid(-1, NULL, WNOHANG | __WALL) > 0) continue;
    gyre_live_undo_all(folder);
    if (getppid() != parent) gyre_live_remove_tree(folder);
    _exit(status);
}

pid_t gyre_live_start_keeper(const gyre_live_folder *folder, const gyre_live_launch *launch,
                             int *ended) {
    int ends[2];
    pid_t parent = getpid();
    fflush(NULL);
    if (pipe2(ends, O_CLOEXEC)) return -1;
    pid_t keeper = fork();
    if (!keeper) keep(folder->path.bytes, launch, parent);
    close(ends[1]);
    *ended = ends[0];
    return keeper;
}

bool gyre_live_has_node(void) {
    gyre_text path = {memory};
    bool found = false;
    for (const char *at = getenv("PATH"); !found && at && *at;
         at += strcspn(at, ":"), at += *at == ':') {
        gyre_text_truncate(&path, 0);
        gyre_text_format(&path, "%.*s/node", (int)strcspn(at, ":"), at);
        found = access(path.bytes, X_OK) == 0;
    }
    gyre_text_free(&path);
    return found;
}
