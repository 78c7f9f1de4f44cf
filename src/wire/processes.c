#include "wire/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

size_t gyre_read_proc(char *text, size_t size, const char *format, ...) {
    char path[96];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    for (ssize_t got; fd >= 0 && (got = read(fd, text + length, size - 1 - length)) > 0;)
        length += (size_t)got;
    if (fd >= 0) close(fd);
    text[length] = '\0';
    return length;
}

bool gyre_list_numbers(const char *folder, gyre_ids *out) {
    _Alignas(struct dirent64) char entries[4096];
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool fits = true;
    out->count = 0;
    for (long size; fd >= 0 && (size = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0;)
        for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen) {
            const char *name = ((struct dirent64 *)at)->d_name;
            if (name[0] == '.' || !(fits = out->count < GYRE_MOST_IDS)) continue;
            out->items[out->count++] = (int)strtol(name, NULL, 10);
        }
    if (fd >= 0) close(fd);
    return fits;
}

void gyre_list_threads(pid_t process, gyre_ids *out) {
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/task", process);
    gyre_list_numbers(folder, out);
}

void gyre_list_children(pid_t process, gyre_ids *out) {
    gyre_ids threads;
    char text[8192];
    gyre_list_threads(process, &threads);
    out->count = 0;
    for (size_t i = 0; i < threads.count; i++) {
        gyre_read_proc(text, sizeof text, "/proc/%d/task/%d/children", process, threads.items[i]);
        char *at = text;
        for (int child; out->count < GYRE_MOST_IDS && (child = (int)strtol(at, &at, 10));)
            out->items[out->count++] = child;
    }
}

static char state_of(pid_t process, pid_t thread) {
    char text[64]; /* The state follows the name, which is short. */
    gyre_read_proc(text, sizeof text, "/proc/%d/task/%d/stat", process, thread);
    const char *end = strrchr(text, ')');
    return end ? end[2] : 'X';
}

bool gyre_thread_is_awake(pid_t process, pid_t thread) {
    char state = state_of(process, thread);
    return state == 'R' || state == 'D';
}

bool gyre_process_has_ended(pid_t process) {
    gyre_ids threads;
    gyre_list_threads(process, &threads);
    for (size_t i = 0; i < threads.count; i++)
        if (!strchr("ZX", state_of(process, threads.items[i]))) return false;
    return true;
}

void gyre_kill_descendants(pid_t process) {
    /* An orphan may arrive just after the list was made, so the last round finds nothing twice. */
    for (int calm_rounds = 0; calm_rounds < 2; sched_yield()) {
        gyre_ids children;
        gyre_list_children(process, &children);
        calm_rounds++;
        for (size_t i = 0; i < children.count; i++)
            if (!gyre_process_has_ended(children.items[i]) && kill(children.items[i], SIGKILL) == 0)
                calm_rounds = 0;
    }
}
