/* The calls that change files. */
#include "preload/system/disk.h"

#include "preload/system/descriptors.h"
#include "preload/system/journal.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { LARGEST_PIECE = 16 << 20 };

static atomic_bool is_mapped;

bool disk_is_mapped(void) {
    return is_mapped;
}

bool disk_before_create(const char *path) {
    return journal_create(AT_FDCWD, path);
}

bool disk_before_write(int fd) {
    if (!journal_write(fd, NULL)) return false;
    descriptor_open(fd, FD_INHERITED);
    return true;
}

#define MODE_AFTER(flags) \
    ({ \
        va_list arguments; \
        va_start(arguments, flags); \
        mode_t given = va_arg(arguments, mode_t); \
        va_end(arguments); \
        given; \
    })

static int open_file(int folder, const char *path, int flags, mode_t mode) {
    return journal_open(folder, path, flags) ? REAL(openat)(folder, path, flags, mode) : -1;
}

HOOK int openat(int folder, const char *path, int flags, ...) {
    return open_file(folder, path, flags, MODE_AFTER(flags));
}
ALSO(openat64, openat);

HOOK int open(const char *path, int flags, ...) {
    return open_file(AT_FDCWD, path, flags, MODE_AFTER(flags));
}
ALSO(open64, open);
ALSO(__open_2, open);
ALSO(__open64_2, open);

HOOK FILE *fopen(const char *restrict path, const char *restrict mode) {
    int flags = mode[0] == 'w'      ? O_CREAT | O_TRUNC
                : mode[0] == 'a'    ? O_CREAT | O_APPEND
                : strchr(mode, '+') ? O_RDWR
                                    : 0;
    return journal_open(AT_FDCWD, path, flags) ? REAL(fopen)(path, mode) : NULL;
}
ALSO(fopen64, fopen);

#define GUARD(name, parameters, arguments, guard) \
    HOOK int name parameters { \
        return (guard) ? REAL(name) arguments : -1; \
    }
#define HERE AT_FDCWD
typedef const char *text;

/* clang-format off */
GUARD(mkdir, (text path, mode_t mode), (path, mode), journal_create(HERE, path))
GUARD(mkdirat, (int at, text path, mode_t mode), (at, path, mode), journal_create(at, path))
GUARD(mkfifo, (text path, mode_t mode), (path, mode), journal_create(HERE, path))
GUARD(link, (text from, text to), (from, to), journal_link(HERE, to))
GUARD(linkat, (int at, text from, int to_at, text to, int flags), (at, from, to_at, to, flags), journal_link(to_at, to))
GUARD(symlink, (text from, text to), (from, to), journal_create(HERE, to))
GUARD(symlinkat, (text from, int at, text to), (from, at, to), journal_create(at, to))
GUARD(unlink, (text path), (path), journal_remove(HERE, path))
GUARD(unlinkat, (int at, text path, int flags), (at, path, flags), journal_remove(at, path))
GUARD(rmdir, (text path), (path), journal_remove(HERE, path))
GUARD(remove, (text path), (path), journal_remove(HERE, path))
GUARD(rename, (text from, text to), (from, to), journal_rename(HERE, from, HERE, to))
GUARD(renameat, (int at, text from, int to_at, text to), (at, from, to_at, to), journal_rename(at, from, to_at, to))
GUARD(renameat2, (int at, text from, int to_at, text to, unsigned flags), (at, from, to_at, to, flags), journal_rename(at, from, to_at, to))
GUARD(truncate, (text path, off_t size), (path, size), journal_write(HERE, path))
GUARD(ftruncate, (int fd, off_t size), (fd, size), journal_write(fd, NULL))
GUARD(chmod, (text path, mode_t mode), (path, mode), journal_touch(HERE, path))
GUARD(fchmod, (int fd, mode_t mode), (fd, mode), journal_touch(fd, NULL))
GUARD(fchmodat, (int at, text path, mode_t mode, int flags), (at, path, mode, flags), journal_touch(at, path))
GUARD(chown, (text path, uid_t user, gid_t group), (path, user, group), journal_touch(HERE, path))
GUARD(fchown, (int fd, uid_t user, gid_t group), (fd, user, group), journal_touch(fd, NULL))
GUARD(futimens, (int fd, const struct timespec times[2]), (fd, times), journal_touch(fd, NULL))
GUARD(utimensat, (int at, text path, const struct timespec times[2], int flags), (at, path, times, flags), journal_touch(at, path))
/* clang-format on */
ALSO(truncate64, truncate);
ALSO(ftruncate64, ftruncate);

HOOK char *mkdtemp(char *pattern) {
    char *path = REAL(mkdtemp)(pattern);
    if (path) journal_made_unique(path, true);
    return path;
}

HOOK int mkostemp(char *pattern, int flags) {
    int fd = REAL(mkostemp)(pattern, flags);
    if (fd >= 0) journal_made_unique(pattern, false);
    return fd;
}
ALSO(mkostemp64, mkostemp);

HOOK int mkstemp(char *pattern) {
    return mkostemp(pattern, 0);
}
ALSO(mkstemp64, mkstemp);

HOOK void *mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
    if (flags & MAP_SHARED && protection & PROT_WRITE && fd >= 0) {
        is_mapped = true;
        if (descriptor_of(fd)->kind == FD_OLD_FILE && !disk_before_write(fd)) return MAP_FAILED;
    }
    /* V8 asks for each piece of its heap at a random address. Side by side they share page tables,
     * which each fork must copy and each exit free. */
    if (flags & MAP_ANONYMOUS && !(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) &&
        size < LARGEST_PIECE)
        at = NULL;
    return REAL(mmap)(at, size, protection, flags, fd, offset);
}
ALSO(mmap64, mmap);
