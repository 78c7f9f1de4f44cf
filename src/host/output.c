#include "host/output.h"

#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gyre_map inputs; /* A set, which lasts as long as the process. */

static uint64_t identity_of(const struct stat *file) {
    return gyre_hash(file->st_dev, &file->st_ino, sizeof file->st_ino);
}

void gyre_remember_input(int descriptor) {
    struct stat file;
    if (!fstat(descriptor, &file) && S_ISREG(file.st_mode))
        gyre_map_set(&gyre_malloc_or_exit, &inputs, identity_of(&file), &inputs);
}

bool gyre_is_input(const char *path) {
    struct stat file;
    return !stat(path, &file) && gyre_map_get(&inputs, identity_of(&file));
}

static bool write_and_close(int file, const gyre_text *text) {
    size_t done = 0;
    for (ssize_t wrote = 0; wrote >= 0 && done < text->length; done += GYRE_MAX(wrote, 0))
        wrote = write(file, text->bytes + done, text->length - done);
    int problem = done < text->length ? errno : 0;
    if (close(file) && !problem) problem = errno;
    errno = problem;
    return !problem;
}

static mode_t usual_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool replace(const char *path, mode_t mode, const gyre_text *text) {
    const char *slash = strrchr(path, '/');
    gyre_text draft = {&gyre_malloc_or_exit};
    gyre_text_format(&draft, "%.*s.gyre-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    int file = mkostemp(draft.bytes, O_CLOEXEC);
    if (file >= 0) fchmod(file, mode); /* Some file systems have no modes. */
    bool done = file >= 0 && write_and_close(file, text) && rename(draft.bytes, path) == 0;
    int problem = errno;
    if (file >= 0 && !done) unlink(draft.bytes);
    gyre_text_free(&draft);
    errno = problem;
    return done;
}

/* These names lead to a file that is open already, and may have been written to. */
static bool is_descriptor(const char *path) {
    return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
}

bool gyre_write_whole(const char *path, const gyre_text *text) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || is_descriptor(path))) {
        int stream = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        return stream >= 0 && write_and_close(stream, text);
    }
    char real[PATH_MAX];
    if (exists && (access(path, W_OK) || !realpath(path, real))) return false;
    /* A signal waits until the draft is gone. Passing a quota is an error like a full disk. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    void (*on_quota)(int) = signal(SIGXFSZ, SIG_IGN);
    bool done = replace(exists ? real : path, exists ? old.st_mode & 0777 : usual_mode(), text);
    int problem = errno;
    sigprocmask(SIG_SETMASK, &before, NULL);
    signal(SIGXFSZ, on_quota);
    errno = problem;
    return done;
}
