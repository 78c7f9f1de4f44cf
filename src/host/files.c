#include "host/files.h"

#include "base/map.h"
#include "base/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    gyre_file raw, text;
    gyre_text bytes, problem, with_line_feeds;
} cached_file;

struct gyre_files {
    gyre_text root; /* A real path that ends in a slash. */
    char *entry;
    size_t size_limit;
    gyre_map cache;
    GYRE_VECTOR(char *) added;
};

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static uint64_t key_of(const char *name) {
    return gyre_hash(0, name, strlen(name));
}

static cached_file *new_file(gyre_files *files, const char *name) {
    cached_file *file = gyre_allocate(memory, sizeof *file);
    file->bytes = file->problem = file->with_line_feeds = (gyre_text){memory};
    gyre_map_set(memory, &files->cache, key_of(name), file);
    return file;
}

static void fail_with_errno(cached_file *file) {
    file->raw.is_folder = errno == EISDIR;
    if (errno == ENOENT || errno == ENOTDIR)
        gyre_text_add_string(&file->problem, "does not exist");
    else if (errno == EISDIR)
        gyre_text_add_string(&file->problem, "is a folder, not a file");
    else
        gyre_text_format(&file->problem, "cannot be read: %s", strerror(errno));
    file->raw.problem = file->problem.bytes;
}

static void read_all(const gyre_files *files, cached_file *file, int descriptor) {
    char chunk[1 << 16];
    ssize_t got = 0;
    while (file->bytes.length <= files->size_limit &&
           (got = read(descriptor, chunk, sizeof chunk)) > 0)
        gyre_text_add(&file->bytes, chunk, (size_t)got);
    if (got > 0)
        gyre_text_format(&file->problem, "is larger than %zu MB; raise the limit with --max-source",
                         files->size_limit >> 20);
    file->raw =
        (gyre_file){file->problem.bytes, gyre_text_string(&file->bytes), file->bytes.length};
    file->raw.is_too_large = got > 0;
    if (got < 0) fail_with_errno(file);
}

static void read_path(const gyre_files *files, cached_file *file, const char *path, int flags) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | flags);
    if (descriptor < 0) {
        fail_with_errno(file);
        return;
    }
    read_all(files, file, descriptor);
    close(descriptor);
}

static bool is_under_root(const gyre_files *files, const char *real_path) {
    size_t length = files->root.length - 1;
    return strncmp(real_path, files->root.bytes, length) == 0 &&
           (real_path[length] == '/' || !real_path[length]);
}

static cached_file *find_file(gyre_files *files, const char *name) {
    cached_file *file = gyre_map_get(&files->cache, key_of(name));
    if (file) return file;
    file = new_file(files, name);
    if (!files->root.bytes) {
        file->raw.problem = "does not exist";
        return file;
    }
    gyre_text path = {memory};
    gyre_text_format(&path, "%s%s", files->root.bytes, name);
    char real[PATH_MAX];
    if (!realpath(path.bytes, real))
        fail_with_errno(file);
    else if (is_under_root(files, real))
        read_path(files, file, real, O_NONBLOCK);
    else
        file->raw.problem = "is outside the root folder; choose another with --root";
    gyre_text_free(&path);
    return file;
}

const gyre_file *gyre_files_read(gyre_files *files, const char *name) {
    return &find_file(files, name)->raw;
}

static void decode(cached_file *file) {
    gyre_file text = file->raw;
    if (text.length >= 3 && memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0)
        text = (gyre_file){NULL, text.bytes + 3, text.length - 3};
    size_t line = 1;
    for (size_t at = 0, size; at < text.length; at += size) {
        if (!(size = gyre_utf8_length(text.bytes + at, text.length - at))) {
            gyre_text_format(&file->problem, "is not UTF-8 text (see line %zu); save it as UTF-8",
                             line);
            text.problem = file->problem.bytes;
            break;
        }
        if (text.bytes[at] == '\r' && text.bytes[at + 1] != '\n') {
            if (!file->with_line_feeds.bytes)
                gyre_text_add(&file->with_line_feeds, text.bytes, text.length);
            text.bytes = file->with_line_feeds.bytes;
            file->with_line_feeds.bytes[at] = '\n';
        }
        line += text.bytes[at] == '\n';
    }
    file->text = text;
}

const gyre_file *gyre_files_read_text(gyre_files *files, const char *name) {
    cached_file *file = find_file(files, name);
    if (file->raw.problem) return &file->raw;
    if (!file->text.bytes) decode(file);
    return &file->text;
}

static bool set_root(gyre_files *files, const char *folder) {
    char real[PATH_MAX];
    struct stat status;
    if (!realpath(folder, real) || stat(real, &status) || !S_ISDIR(status.st_mode)) return false;
    gyre_text_format(&files->root, "%s%s", real, real[1] ? "/" : "");
    return true;
}

static void find_root(gyre_files *files, const char *real_path) {
    const char *own = strrchr(real_path, '/');
    for (const char *slash = own; slash;
         slash = memrchr(real_path, '/', (size_t)(slash - real_path))) {
        gyre_text_format(&files->root, "%.*s/package.json", (int)(slash - real_path), real_path);
        bool found = access(files->root.bytes, F_OK) == 0;
        gyre_text_truncate(&files->root, found ? (size_t)(slash - real_path) + 1 : 0);
        if (found) return;
    }
    gyre_text_add(&files->root, real_path, (size_t)(own - real_path) + 1);
}

/* The user named this file, so it may be a pipe. One with no place on disk goes in the root. */
static void open_entry(gyre_files *files, const char *path) {
    char real[PATH_MAX];
    bool from_stdin = strcmp(path, "-") == 0, on_disk = !from_stdin && realpath(path, real);
    if (!files->root.bytes && on_disk) find_root(files, real);
    if (!files->root.bytes && !set_root(files, "."))
        gyre_text_add_string(&files->root, "/dev/null/");
    const char *slash = strrchr(path, '/'), *name = from_stdin ? "stdin" : slash ? slash + 1 : path;
    if (on_disk && is_under_root(files, real)) name = real + files->root.length;
    files->entry = gyre_copy_text(memory, name, strlen(name));
    cached_file *file = new_file(files, name);
    if (from_stdin)
        read_all(files, file, STDIN_FILENO);
    else
        read_path(files, file, path, 0);
}

gyre_files *gyre_files_open(const char *path, const char *root, size_t size_limit,
                            gyre_text *error) {
    gyre_files *files = gyre_allocate(memory, sizeof *files);
    *files = (gyre_files){.root = {memory}, .size_limit = size_limit};
    if (root && !set_root(files, root)) {
        gyre_text_format(error, "the root %s is not a folder", root);
    } else {
        open_entry(files, path);
        const char *problem = gyre_files_read_text(files, files->entry)->problem;
        if (!problem) return files;
        gyre_text_format(error, "%s %s", strcmp(path, "-") ? path : "standard input", problem);
    }
    gyre_files_free(files);
    return NULL;
}

gyre_files *gyre_files_open_folder(const char *root, size_t size_limit) {
    gyre_files *files = gyre_allocate(memory, sizeof *files);
    *files = (gyre_files){.root = {memory}, .size_limit = size_limit};
    if (set_root(files, root)) return files;
    gyre_files_free(files);
    return NULL;
}

const char *gyre_files_root(const gyre_files *files) {
    return files->root.bytes ? files->root.bytes : GYRE_MEMORY_ROOT "/";
}

gyre_files *gyre_files_new(const char *entry) {
    gyre_files *files = gyre_allocate(memory, sizeof *files);
    *files = (gyre_files){.root = {memory}, .entry = gyre_copy_text(memory, entry, strlen(entry))};
    return files;
}

void gyre_files_add(gyre_files *files, const char *name, const char *bytes, size_t length) {
    if (gyre_map_get(&files->cache, key_of(name))) return;
    cached_file *file = new_file(files, name);
    gyre_text_add(&file->bytes, bytes, length);
    file->raw = (gyre_file){NULL, gyre_text_string(&file->bytes), length};
    GYRE_PUSH(memory, &files->added, gyre_copy_text(memory, name, strlen(name)));
}

const char *gyre_files_added(const gyre_files *files, size_t index) {
    return index < files->added.count ? files->added.items[index] : NULL;
}

const char *gyre_files_entry(const gyre_files *files) {
    return files->entry;
}

void gyre_files_free(gyre_files *files) {
    if (!files) return;
    for (size_t i = 0; i < files->cache.capacity; i++) {
        cached_file *file = files->cache.slots[i].value;
        if (!file) continue;
        gyre_text_free(&file->bytes);
        gyre_text_free(&file->problem);
        gyre_text_free(&file->with_line_feeds);
        gyre_release(memory, file);
    }
    GYRE_EACH (char *, name, &files->added) gyre_release(memory, *name);
    GYRE_VECTOR_FREE(memory, &files->added);
    gyre_map_free(memory, &files->cache);
    gyre_text_free(&files->root);
    gyre_release(memory, files->entry);
    gyre_release(memory, files);
}
