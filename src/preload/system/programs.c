/* Other programs. They join the test's world, and a branch starts only those whose effects it sees.
 */
#include "preload/system/others.h"
#include "wire/processes.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* These touch files only through the calls in disk.c, and never the network. */
static const char *const tame[] = {
    "node",  "nodejs", "sh",      "bash",     "dash",     "env",   "cat",  "echo", "printf", "true",
    "false", "test",   "sleep",   "ls",       "pwd",      "head",  "tail", "wc",   "grep",   "tr",
    "cut",   "yes",    "seq",     "mkdir",    "rm",       "rmdir", "cp",   "mv",   "touch",  "tee",
    "which", "uname",  "dirname", "basename", "readlink", "date",  "ps",   "id",   "whoami"};

static bool is_tame(const char *file) {
    const char *name = strrchr(file, '/');
    for (size_t i = 0; i < GYRE_COUNT(tame); i++)
        if (strcmp(name ? name + 1 : file, tame[i]) == 0) return true;
    return false;
}

/* What is not there fails by itself, and a script is as tame as what runs it. */
static bool may_start_at(const char *path) {
    char line[128];
    struct stat status, own;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || access(path, X_OK)) return true;
    if (stat("/proc/self/exe", &own) == 0 && own.st_ino == status.st_ino) return true;
    FILE *file = fopen(path, "re");
    bool is_script = file && fgets(line, sizeof line, file) && strncmp(line, "#!", 2) == 0;
    if (file) fclose(file);
    const char *interpreter = is_script ? strtok(line + 2, " \t\r\n") : NULL;
    return is_tame(interpreter ? interpreter : path);
}

static bool may_start(const char *file, bool searches) {
    if (!world->is_offline || !world->is_virtual) return true;
    const char *folders = searches && !strchr(file, '/') ? getenv("PATH") : NULL;
    bool may = folders || may_start_at(file);
    for (const char *at = folders; may && at && *at; at += strcspn(at, ":"), at += *at == ':') {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%s", (int)strcspn(at, ":"), at, file);
        may = may_start_at(path);
    }
    return may || !world_trouble(GYRE_ENDED_OUTSIDE, EACCES,
                                 "it starts %.100s, whose effects gyre cannot undo", file);
}

static size_t count_of(char *const *list) {
    size_t count = 0;
    while (list && list[count]) count++;
    return count;
}

typedef struct {
    char preload[2 * PATH_MAX], folder[2 * SHORT_PATH], world[128];
} additions;

/* A test may give its child an environment of its own. `out` has room for four more. */
static char *const *complete(char *const *given, char **out, additions *added) {
    if (!world->is_shared) return given;
    const char *others = "";
    size_t count = 0;
    for (size_t i = 0; given && given[i]; i++)
        if (strncmp(given[i], "LD_PRELOAD=", 11) == 0)
            others = given[i] + 11;
        else if (strncmp(given[i], GYRE_ENV_FOLDER "=", sizeof GYRE_ENV_FOLDER) != 0 &&
                 strncmp(given[i], GYRE_ENV_CONFIG "=", sizeof GYRE_ENV_CONFIG) != 0)
            out[count++] = given[i];
    if (strstr(others, run_folder))
        snprintf(added->preload, sizeof added->preload, "LD_PRELOAD=%s", others);
    else
        snprintf(added->preload, sizeof added->preload, "LD_PRELOAD=%s/" GYRE_LIBRARY_FILE " %s",
                 run_folder, others);
    snprintf(added->folder, sizeof added->folder, GYRE_ENV_FOLDER "=%s", run_folder);
    snprintf(added->world, sizeof added->world, WORLD_VARIABLE "=%s", world_path);
    memcpy(out + count, (char *[]){added->preload, added->folder, added->world, NULL},
           4 * sizeof *out);
    return out;
}

#define COMPLETED(given) \
    complete(given, alloca((count_of(given) + 4) * sizeof(char *)), &(additions){0})

HOOK int execve(const char *path, char *const arguments[], char *const environment[]) {
    return may_start(path, false) ? REAL(execve)(path, arguments, COMPLETED(environment)) : -1;
}

HOOK int execvp(const char *file, char *const arguments[]) {
    return may_start(file, true) ? execvpe(file, arguments, COMPLETED(environ)) : -1;
}

HOOK int posix_spawn(pid_t *restrict child, const char *restrict path,
                     const posix_spawn_file_actions_t *actions,
                     const posix_spawnattr_t *restrict attributes, char *const arguments[restrict],
                     char *const environment[restrict]) {
    return may_start(path, false) ? REAL(posix_spawn)(child, path, actions, attributes, arguments,
                                                      COMPLETED(environment))
                                  : errno;
}

HOOK int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                      const posix_spawnattr_t *attributes, char *const arguments[],
                      char *const environment[]) {
    return may_start(file, true) ? REAL(posix_spawnp)(child, file, actions, attributes, arguments,
                                                      COMPLETED(environment))
                                 : errno;
}

static bool is_in_branch(pid_t process) {
    for (char text[128]; process > 1;) {
        if (process == world->conductor) return true;
        gyre_read_proc(text, sizeof text, "/proc/%d/stat", process);
        const char *end = strrchr(text, ')');
        if (!end) return true; /* It has gone, so the signal does nothing. */
        process = (pid_t)strtol(end + strlen(") S"), NULL, 10);
    }
    return false;
}

HOOK int kill(pid_t process, int number) {
    if (is_conductor && process == first_pid) process = getpid();
    if (world->is_branch && number && !is_in_branch(abs(process)))
        return world_trouble(GYRE_ENDED_OUTSIDE, EPERM,
                             "it signals a process that is older than the test");
    return REAL(kill)(process, number);
}
