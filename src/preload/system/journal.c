#include "preload/system/journal.h"

#include "preload/system/disk.h"
#include "preload/system/world.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define LARGEST_COPY ((off_t)256 << 20)

typedef struct {
    char path[PATH_MAX];
    struct stat status;
    bool exists;
} place;

static bool refuse(const char *what, const char *path) {
    return !world_trouble(GYRE_ENDED_OUTSIDE, EROFS, "it changes %.100s, %s", path, what);
}

bool disk_claim(void) {
    while (world->is_ending) pause();
    world->changed_files = true;
    return !world->has_neighbours ||
           !world_trouble(GYRE_ENDED_NEEDS_DISK, EROFS, "it changes files");
}

static bool is_under(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]) &&
           !strstr(path, "/..");
}

/* So that a link in a fresh folder does not pass for a part of it. */
static void resolve_links(place *at, bool follows) {
    char whole[PATH_MAX], *name = strrchr(at->path, '/');
    if (!name || name == at->path) return;
    bool is_resolved = follows && realpath(at->path, whole);
    if (!is_resolved) {
        *name = '\0';
        is_resolved = realpath(at->path, whole);
        *name = '/';
        is_resolved = is_resolved && strlen(whole) + strlen(name) < PATH_MAX;
        if (is_resolved) memcpy(whole + strlen(whole), name, strlen(name) + 1);
    }
    if (is_resolved) memcpy(at->path, whole, strlen(whole) + 1);
}

/* Returns false if a change there needs no record. */
static bool locate(place *out, int folder, const char *path, bool follows) {
    if (!world->is_journalled) return false;
    while (world->is_ending) pause();
    char link[32];
    ssize_t length = 0;
    snprintf(link, sizeof link, folder == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/%d", folder);
    if (!path || path[0] != '/') length = readlink(link, out->path, PATH_MAX - 1);
    if (length < 0) return false;
    snprintf(out->path + length, PATH_MAX - length, "%s%s", length && path ? "/" : "",
             path ? path : "");
    if (path && !is_under(out->path, "/proc") && !is_under(out->path, "/dev"))
        resolve_links(out, follows);
    out->exists =
        fstatat(AT_FDCWD, out->path, &out->status, follows ? 0 : AT_SYMLINK_NOFOLLOW) == 0;
    return out->path[0] == '/';
}

/* A folder that the branch made with mkdtemp is removed whole. */
static bool is_fresh(const place *at) {
    for (unsigned i = 0; i < GYRE_MIN(world->fresh_count, MOST_FRESH); i++)
        if (world->fresh[i][0] && is_under(at->path, world->fresh[i])) return true;
    return false;
}

static int name_journal(char *path, size_t size) {
    return snprintf(path, size, "%s/" GYRE_JOURNAL_FILE, run_folder, world->journal);
}

static bool record(gyre_undo_kind kind, const place *at, const char *second) {
    const struct stat *status = &at->status;
    gyre_undo_record head = {kind,
                             0,
                             status->st_mode,
                             status->st_uid,
                             status->st_gid,
                             status->st_size,
                             {status->st_atim.tv_sec, status->st_atim.tv_nsec,
                              status->st_mtim.tv_sec, status->st_mtim.tv_nsec}};
    struct iovec parts[] = {{&head, sizeof head},
                            {(void *)at->path, strlen(at->path) + 1},
                            {(void *)second, strlen(second) + 1}};
    head.length = (uint32_t)(sizeof head + parts[1].iov_len + parts[2].iov_len);
    char path[2 * SHORT_PATH];
    name_journal(path, sizeof path);
    int fd = REAL(open)(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    bool is_written = fd >= 0 && REAL(writev)(fd, parts, 3) == head.length;
    if (fd >= 0) REAL(close)(fd);
    return is_written || refuse("and the journal could not be written", at->path);
}

static bool copy_bytes(const place *at, const char *to) {
    int from = REAL(open)(at->path, O_RDONLY | O_CLOEXEC);
    int into = from < 0 ? -1 : REAL(open)(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent = into < 0 ? -1 : 1;
    while (sent > 0) sent = REAL(sendfile)(into, from, NULL, LARGEST_COPY);
    if (from >= 0) REAL(close)(from);
    if (into >= 0) REAL(close)(into);
    return !sent;
}

/* A removed file is kept by a link where it can be, so that it comes back as the same file. */
static bool record_with_copy(gyre_undo_kind kind, const place *at) {
    char copy[2 * SHORT_PATH + 32];
    int length = name_journal(copy, sizeof copy);
    snprintf(copy + length, sizeof copy - length, ".%d.%u", getpid(), world->copies++);
    if (kind == GYRE_UNDO_REMOVED && REAL(linkat)(AT_FDCWD, at->path, AT_FDCWD, copy, 0) == 0)
        return record(kind, at, copy);
    if (!S_ISREG(at->status.st_mode) || at->status.st_size > LARGEST_COPY || !copy_bytes(at, copy))
        return refuse("which could not be saved first", at->path);
    return record(kind, at, copy);
}

/* Whether the journal can already bring back the path's bytes. From now on it is taken to. */
static bool was_saved(const place *at) {
    uint64_t hash = hash_bytes(at->path, strlen(at->path));
    for (unsigned i = 0; i < GYRE_MIN(world->saved_count, MOST_SAVED); i++)
        if (world->saved[i] == hash) return true;
    world->saved[world->saved_count++ % MOST_SAVED] = hash;
    return false;
}

static bool record_bytes(const place *at, bool only_appends) {
    if (!S_ISREG(at->status.st_mode) || is_fresh(at) || is_under(at->path, "/proc") ||
        is_under(at->path, "/dev/fd") || strncmp(at->path, "/dev/std", 8) == 0)
        return true;
    if (!disk_claim()) return false;
    if (only_appends) return record(GYRE_UNDO_APPENDED, at, "");
    return was_saved(at) || record_with_copy(GYRE_UNDO_WRITTEN, at);
}

bool journal_create(int folder, const char *path) {
    place at;
    if (!locate(&at, folder, path, false) || at.exists || is_fresh(&at)) return true;
    return disk_claim() && record(GYRE_UNDO_CREATED, &at, "");
}

bool journal_link(int folder, const char *path) {
    /* A file in a fresh folder may now have another name, anywhere. */
    if (world->is_journalled) memset(world->fresh, 0, sizeof world->fresh);
    return journal_create(folder, path);
}

bool journal_open(int folder, const char *path, int flags) {
    place at;
    if (!(flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) || !locate(&at, folder, path, true))
        return true;
    if (at.exists)
        return flags & O_EXCL || record_bytes(&at, flags & O_APPEND && !(flags & O_TRUNC));
    if (!(flags & O_CREAT)) return true;
    locate(&at, folder, path, false);
    return at.exists ? flags & O_EXCL || refuse("through a link that leads nowhere", at.path)
                     : journal_create(folder, path);
}

bool journal_write(int folder, const char *path) {
    place at;
    if (!locate(&at, folder, path, true)) return true;
    if (at.exists) return record_bytes(&at, false);
    return path || is_fresh(&at) || !world->is_branch ||
           refuse("which no longer has a name", at.path);
}

static bool record_removal(const place *at) {
    char target[PATH_MAX] = "";
    world->saved_count = 0;
    if (S_ISLNK(at->status.st_mode) && readlink(at->path, target, sizeof target - 1) < 0)
        return false;
    if (S_ISLNK(at->status.st_mode) || S_ISDIR(at->status.st_mode))
        return record(GYRE_UNDO_REMOVED, at, target);
    return record_with_copy(GYRE_UNDO_REMOVED, at);
}

bool journal_remove(int folder, const char *path) {
    place at;
    if (!locate(&at, folder, path, false) || !at.exists || is_fresh(&at)) return true;
    return disk_claim() && record_removal(&at);
}

bool journal_rename(int from_folder, const char *from, int to_folder, const char *to) {
    place source, target;
    if (!locate(&source, from_folder, from, false) || !locate(&target, to_folder, to, false) ||
        !source.exists || (target.exists && target.status.st_ino == source.status.st_ino) ||
        (is_fresh(&source) && is_fresh(&target)))
        return true;
    if (!disk_claim()) return false;
    /* What is in those folders can no longer be told by its path. */
    if (is_fresh(&source) || is_fresh(&target)) memset(world->fresh, 0, sizeof world->fresh);
    world->saved_count = 0;
    return (!target.exists || record_removal(&target)) &&
           record(GYRE_UNDO_RENAMED, &source, target.path);
}

bool journal_touch(int folder, const char *path) {
    place at;
    if (!locate(&at, folder, path, true) || !at.exists || is_fresh(&at)) return true;
    return disk_claim() && record(GYRE_UNDO_TOUCHED, &at, "");
}

void journal_made_unique(const char *path, bool is_folder) {
    place at;
    if (!locate(&at, AT_FDCWD, path, false) || is_fresh(&at)) return;
    world->changed_files = true;
    record(GYRE_UNDO_CREATED_TREE, &at, "");
    unsigned slot = is_folder && strlen(at.path) < SHORT_PATH ? world->fresh_count++ : MOST_FRESH;
    if (slot < MOST_FRESH) memcpy(world->fresh[slot], at.path, strlen(at.path) + 1);
}
