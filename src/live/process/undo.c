/* Each record was written before its change, which may then have failed. So each step looks first.
 */
#include "live/process/undo.h"

#include "live/process/packages.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    remove(path);
    return 0;
}

void gyre_live_remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool restore_status(const gyre_undo_record *record, const char *path) {
    struct stat now;
    const int64_t *times = record->times;
    if (stat(path, &now)) return false;
    if ((now.st_uid != record->owner || now.st_gid != record->group) &&
        chown(path, record->owner, record->group))
        return false;
    utimensat(AT_FDCWD, path, (struct timespec[]){{times[0], times[1]}, {times[2], times[3]}}, 0);
    return now.st_mode == record->mode || chmod(path, record->mode & ALLPERMS) == 0;
}

static bool restore_bytes(const gyre_undo_record *record, const char *path, const char *copy) {
    int from = open(copy, O_RDONLY | O_CLOEXEC);
    int to = from < 0
                 ? -1
                 : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, record->mode & ALLPERMS);
    /* If we may not write it, nor could the test. */
    bool was_refused =
        from >= 0 && to < 0 && (errno == EACCES || errno == EROFS || errno == ETXTBSY);
    ssize_t sent = to < 0 ? -1 : 1;
    while (sent > 0) sent = sendfile(to, from, NULL, 1 << 30);
    if (from >= 0) close(from);
    if (to >= 0) close(to);
    return was_refused || (!sent && restore_status(record, path));
}

static bool put_back(const gyre_undo_record *record, const char *path, const char *second) {
    if (exists(path)) return true;
    if (S_ISLNK(record->mode)) return symlink(second, path) == 0;
    if (S_ISDIR(record->mode)) return mkdir(path, 0700) == 0 && restore_status(record, path);
    return link(second, path) == 0 ? restore_status(record, path)
                                   : restore_bytes(record, path, second);
}

static bool undo_one(const gyre_undo_record *record, const char *path, const char *second) {
    struct stat now;
    switch (record->kind) {
    case GYRE_UNDO_CREATED: return !exists(path) || remove(path) == 0;
    case GYRE_UNDO_CREATED_TREE: return gyre_live_remove_tree(path), true;
    case GYRE_UNDO_REMOVED: return put_back(record, path, second);
    case GYRE_UNDO_RENAMED: return exists(path) || rename(second, path) == 0;
    case GYRE_UNDO_WRITTEN: return restore_bytes(record, path, second);
    case GYRE_UNDO_APPENDED:
        return stat(path, &now) == 0 &&
               (now.st_size == record->size ||
                (truncate(path, record->size) == 0 && restore_status(record, path)));
    default: return restore_status(record, path);
    }
}

void gyre_live_undo(const char *run_folder, uint32_t journal) {
    gyre_text name = {memory}, text = {memory};
    gyre_text_format(&name, "%s/" GYRE_JOURNAL_FILE, run_folder, journal);
    gyre_live_add_file(&text, name.bytes);
    GYRE_VECTOR(size_t) starts = {0};
    gyre_undo_record record;
    for (size_t at = 0; at + sizeof record <= text.length; at += record.length) {
        memcpy(&record, text.bytes + at, sizeof record);
        if (record.length < sizeof record || at + record.length > text.length) break;
        GYRE_PUSH(memory, &starts, at);
    }
    while (starts.count--) {
        size_t at = starts.items[starts.count];
        const char *path = text.bytes + at + sizeof record, *second = path + strlen(path) + 1;
        memcpy(&record, text.bytes + at, sizeof record);
        if (!undo_one(&record, path, second))
            fprintf(stderr, "gyre: %s could not be put back as it was: %s\n", path,
                    strerror(errno));
        /* If gyre is killed here, what is left of the journal is still right. */
        if (truncate(name.bytes, (off_t)at) == 0 && strncmp(second, name.bytes, name.length) == 0)
            unlink(second);
    }
    if (text.length) unlink(name.bytes);
    GYRE_VECTOR_FREE(memory, &starts);
    gyre_text_free(&name);
    gyre_text_free(&text);
}

void gyre_live_undo_all(const char *run_folder) {
    struct dirent **entries;
    int count = scandir(run_folder, &entries, NULL, versionsort);
    for (int i = count; i-- > 0; free(entries[i])) {
        const char *name = entries[i]->d_name;
        if (strncmp(name, GYRE_JOURNAL_FILE, strcspn(GYRE_JOURNAL_FILE, "%")) == 0 &&
            !strchr(name, '.'))
            gyre_live_undo(run_folder, (uint32_t)strtoul(strchr(name, '-') + 1, NULL, 10));
    }
    if (count >= 0) free(entries);
}
