#include "host/files.h"

#include "base/map.h"
#include "base/vector.h"
#include "host/output.h"
#include "web/loading/charset.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

typedef struct {
    gyre_file raw, text;
    gyre_text bytes, problem, decoded;
} cached_file;

struct gyre_files {
    gyre_text root; /* A real path that ends in a slash. */
    gyre_text
        own_folder; /* The program's, from the root, if that is an ancestor that gyre chose. */
    char *entry;
    gyre_size_limit limit;
    gyre_map cache; /* All the names of one file share it. */
    gyre_map refusals;
    GYRE_VECTOR(cached_file *) owned;
    GYRE_VECTOR(char *) added;
};

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static const gyre_file absent = {"does not exist"},
                       forbidden = {"cannot be read: Permission denied"},
                       outside = {"is outside the root folder; choose another with --root"},
                       hidden = {
                           "is hidden, and outside the program's own folder; allow it with --root",
                           .is_withheld = true};

enum { MOST_LINKS = 40 }; /* As in Linux. */

static uint64_t key_of(const char *name) {
    return gyre_hash(0, name, strlen(name));
}

static cached_file *new_file(gyre_files *files, const char *name) {
    cached_file *file = gyre_allocate(memory, sizeof *file);
    file->bytes = file->problem = file->decoded = (gyre_text){memory};
    gyre_map_set(memory, &files->cache, key_of(name), file);
    GYRE_PUSH(memory, &files->owned, file);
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
    size_t most = files->limit.mb << 20;
    struct stat status;
    ssize_t got = 0;
    gyre_remember_input(descriptor);
    bool is_too_large = !fstat(descriptor, &status) && (size_t)status.st_size > most;
    while (!is_too_large && (got = read(descriptor, chunk, sizeof chunk)) > 0) {
        gyre_text_add(&file->bytes, chunk, (size_t)got);
        is_too_large = file->bytes.length > most;
    }
    if (is_too_large)
        gyre_text_format(&file->problem, "is larger than %zu MB; raise the limit with %s",
                         files->limit.mb, files->limit.option);
    file->raw = (gyre_file){file->problem.bytes, gyre_text_string(&file->bytes), file->bytes.length,
                            .is_too_large = is_too_large};
    if (got < 0) fail_with_errno(file);
}

static void read_path(const gyre_files *files, cached_file *file, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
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

bool gyre_path_is_stored(const char *path) {
    struct stat status;
    struct statfs system;
    return !stat(path, &status) && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
           (statfs(path, &system) ||
            (system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC));
}

/* Whether the path is the folder, or within it. Neither ends in a slash. */
static bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* A package.json far above a script, as in a home folder, must not hand it the secrets there.
 * Package managers keep their stores in hidden folders of node_modules. */
bool gyre_files_withholds(const gyre_files *files, const char *real_name) {
    const char *own = files->own_folder.bytes;
    if (!own || is_within(real_name, own) || is_within(own, real_name)) return false;
    for (const char *part = real_name, *parent = ""; *part; part += strspn(part, "/")) {
        if (*part == '.' && !gyre_starts_with(parent, "node_modules/")) return true;
        parent = part;
        part += strcspn(part, "/");
    }
    return false;
}

typedef struct {
    const gyre_files *files;
    gyre_text real; /* Where it has got to, with no slash at the end. */
    int links;
} walk;

static const gyre_file *walk_along(walk *self, const char *name, bool is_in_link);

/* Outside the root, only a link and the root's own ancestors lead anywhere. */
static const gyre_file *enter(walk *self, const char *part, size_t length) {
    const gyre_files *files = self->files;
    gyre_text *real = &self->real;
    size_t parent = real->length;
    gyre_text_format(real, "/%.*s", (int)length, part);
    bool is_inside = is_under_root(files, real->bytes);
    if (is_within(files->root.bytes, real->bytes)) return NULL;
    if (is_inside && gyre_files_withholds(files, real->bytes + files->root.length)) return &hidden;
    char target[PATH_MAX];
    ssize_t size = readlink(real->bytes, target, sizeof target - 1);
    if (size < 0 && !is_inside) return &outside;
    if (size < 0) return errno == EINVAL ? NULL : errno == EACCES ? &forbidden : &absent;
    if (++self->links > MOST_LINKS) return &outside;
    target[size] = '\0';
    gyre_text_truncate(real, *target == '/' ? 0 : parent);
    return walk_along(self, target, true);
}

static const gyre_file *walk_along(walk *self, const char *name, bool is_in_link) {
    gyre_text *real = &self->real;
    for (size_t length; *(name += strspn(name, "/")); name += length) {
        length = strcspn(name, "/");
        const gyre_file *refusal = NULL;
        struct stat status;
        if (length > 2 || strspn(name, ".") < length)
            refusal = enter(self, name, length);
        else if (length == 2 && real->length)
            gyre_text_truncate(real, (size_t)(strrchr(real->bytes, '/') - real->bytes));
        if (refusal) return refusal;
        if (!is_in_link && !is_under_root(self->files, real->bytes)) return &outside;
        if (name[length] && !stat(real->bytes, &status) && !S_ISDIR(status.st_mode)) return &absent;
    }
    return NULL;
}

/* Follows links itself, a step at a time, so that the answer tells nothing of what exists outside
 * the root. Returns NULL with the real path in `real`, or else the answer. */
static const gyre_file *locate(const gyre_files *files, const char *name, char real[PATH_MAX]) {
    if (!files->root.bytes || strlen(name) >= PATH_MAX) return &absent;
    walk self = {files, {memory}};
    gyre_text_add(&self.real, files->root.bytes, files->root.length - 1);
    const gyre_file *refusal = walk_along(&self, name, false);
    (void)snprintf(real, PATH_MAX, "%s", self.real.length ? self.real.bytes : "/");
    gyre_text_free(&self.real);
    return refusal || gyre_path_is_stored(real) ? refusal : &absent;
}

bool gyre_files_locate(const gyre_files *files, const char *name, char real[PATH_MAX]) {
    return !locate(files, name, real);
}

/* NULL with `*refusal` set. */
static cached_file *find_file(gyre_files *files, const char *name, const gyre_file **refusal) {
    cached_file *file = gyre_map_get(&files->cache, key_of(name));
    if (file) return file;
    char real[PATH_MAX];
    if (!(*refusal = gyre_map_get(&files->refusals, key_of(name))))
        *refusal = locate(files, name, real);
    if (*refusal) {
        gyre_map_set(memory, &files->refusals, key_of(name), (void *)*refusal);
        return NULL;
    }
    const char *real_name = real + GYRE_MIN(files->root.length, strlen(real));
    if (!(file = gyre_map_get(&files->cache, key_of(real_name))))
        read_path(files, file = new_file(files, real_name), real);
    gyre_map_set(memory, &files->cache, key_of(name), file);
    return file;
}

const gyre_file *gyre_files_read(gyre_files *files, const char *name) {
    const gyre_file *refusal = NULL;
    const cached_file *file = find_file(files, name, &refusal);
    return file ? &file->raw : refusal;
}

bool gyre_files_was_read(const gyre_files *files, const char *name) {
    return gyre_map_get(&files->cache, key_of(name));
}

/* No script starts with "<", which is how a page is known on standard input. */
bool gyre_is_page(const char *name, const char *text) {
    const char *extension = strrchr(name, '.');
    return extension && !strchr(extension, '/')
               ? !strcasecmp(extension, ".html") || !strcasecmp(extension, ".htm")
               : text[strspn(text, " \t\r\n")] == '<';
}

/* What was added is text already, whatever it declares. */
static void decode(const gyre_files *files, cached_file *file, const char *name) {
    const gyre_file *raw = &file->raw;
    gyre_text *text = &file->decoded;
    gyre_add_file_text(text, raw->bytes, raw->length,
                       !files->added.count && gyre_is_page(name, raw->bytes)
                           ? gyre_encoding_of_page(raw->bytes)
                           : NULL,
                       &file->problem);
    file->text = (gyre_file){file->problem.bytes, text->bytes, text->length};
    if (text->length != raw->length || memcmp(text->bytes, raw->bytes, raw->length) != 0) return;
    file->text.bytes = raw->bytes;
    gyre_text_free(text);
}

const gyre_file *gyre_files_read_text(gyre_files *files, const char *name) {
    const gyre_file *refusal = NULL;
    cached_file *file = find_file(files, name, &refusal);
    if (!file || file->raw.problem) return file ? &file->raw : refusal;
    if (!file->text.bytes) decode(files, file, name);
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
        if (found && slash < own)
            gyre_text_add(&files->own_folder, slash + 1, (size_t)(own - slash) - 1);
        if (found) return;
    }
    gyre_text_add(&files->root, real_path, (size_t)(own - real_path) + 1);
}

/* The user named this file, so it may be a pipe. One with no place on disk goes in the root. */
static void open_entry(gyre_files *files, const char *path) {
    char real[PATH_MAX];
    bool from_stdin = strcmp(path, "-") == 0, on_disk = !from_stdin && realpath(path, real);
    if (!files->root.length && on_disk) find_root(files, real);
    if (!files->root.length && !set_root(files, "."))
        gyre_text_add_string(&files->root, "/dev/null/");
    const char *slash = strrchr(path, '/'), *name = from_stdin ? "stdin" : slash ? slash + 1 : path;
    if (on_disk && is_under_root(files, real)) name = real + files->root.length;
    files->entry = gyre_copy_text(memory, name, strlen(name));
    cached_file *file = new_file(files, name);
    if (from_stdin)
        read_all(files, file, STDIN_FILENO);
    else
        read_path(files, file, path);
}

gyre_files *gyre_files_open(const char *path, const char *root, gyre_size_limit limit,
                            gyre_text *error) {
    gyre_files *files = gyre_allocate(memory, sizeof *files);
    *files = (gyre_files){.root = {memory}, .own_folder = {memory}, .limit = limit};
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

gyre_files *gyre_files_open_folder(const char *root, gyre_size_limit limit) {
    gyre_files *files = gyre_allocate(memory, sizeof *files);
    *files = (gyre_files){.root = {memory}, .own_folder = {memory}, .limit = limit};
    if (set_root(files, root)) return files;
    gyre_files_free(files);
    return NULL;
}

const char *gyre_files_root(const gyre_files *files) {
    return files->root.bytes ? files->root.bytes : GYRE_MEMORY_ROOT "/";
}

gyre_files *gyre_files_new(const char *entry) {
    gyre_files *files = gyre_allocate(memory, sizeof *files);
    *files = (gyre_files){.root = {memory},
                          .own_folder = {memory},
                          .entry = gyre_copy_text(memory, entry, strlen(entry))};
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
    GYRE_EACH (cached_file *, file, &files->owned) {
        gyre_text_free(&(*file)->bytes);
        gyre_text_free(&(*file)->problem);
        gyre_text_free(&(*file)->decoded);
        gyre_release(memory, *file);
    }
    GYRE_VECTOR_FREE(memory, &files->owned);
    gyre_map_free(memory, &files->refusals);
    GYRE_EACH (char *, name, &files->added) gyre_release(memory, *name);
    GYRE_VECTOR_FREE(memory, &files->added);
    gyre_map_free(memory, &files->cache);
    gyre_text_free(&files->root);
    gyre_text_free(&files->own_folder);
    gyre_release(memory, files->entry);
    gyre_release(memory, files);
}
