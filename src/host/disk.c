#include "host/disk.h"

#include "base/map.h"
#include "base/vector.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef GYRE_VECTOR(gyre_disk_entry) listing;

typedef struct {
    gyre_disk disk;
    gyre_files *files;
    gyre_map listings;
} cached_disk;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* A link that leads out of the root, and anything but a file or a folder, is left out. */
static void add_entry(const cached_disk *self, listing *entries, const char *folder,
                      const struct dirent *found) {
    gyre_text path = {memory};
    gyre_text_format(&path, "%s%s%s%s", self->disk.root, folder, *folder ? "/" : "", found->d_name);
    size_t root_length = strlen(self->disk.root);
    const char *name = path.bytes + root_length;
    char followed[PATH_MAX];
    bool is_withheld = gyre_files_withholds(self->files, name);
    bool is_plain = is_withheld || found->d_type == DT_REG || found->d_type == DT_DIR;
    const char *real = is_plain ? path.bytes : followed;
    struct stat status;
    if ((is_plain || gyre_files_locate(self->files, name, followed)) &&
        strlen(real) >= root_length && lstat(real, &status) == 0 &&
        (found->d_type != DT_DIR || gyre_path_is_stored(real)))
        GYRE_PUSH(memory, entries,
                  (gyre_disk_entry){
                      gyre_copy_text(memory, found->d_name, strlen(found->d_name)),
                      gyre_copy_text(memory, real + root_length, strlen(real) - root_length),
                      (size_t)status.st_size, S_ISDIR(status.st_mode),
                      found->d_type == DT_LNK && !is_withheld, is_withheld});
    gyre_text_free(&path);
}

/* For a program that is in memory alone, whose folders are implied by the names of its files. */
static void list_added(gyre_files *files, listing *entries, const char *folder) {
    size_t skip = strlen(folder) + (*folder != '\0');
    const char *path;
    for (size_t i = 0; (path = gyre_files_added(files, i)); i++) {
        if (skip && (strncmp(path, folder, skip - 1) != 0 || path[skip - 1] != '/')) continue;
        size_t length = strcspn(path + skip, "/");
        bool known = !length;
        GYRE_EACH (gyre_disk_entry, entry, entries)
            known |= strlen(entry->name) == length && !memcmp(entry->name, path + skip, length);
        if (known) continue;
        GYRE_PUSH(memory, entries,
                  (gyre_disk_entry){gyre_copy_text(memory, path + skip, length),
                                    gyre_copy_text(memory, path, skip + length),
                                    gyre_files_read(files, path)->length,
                                    path[skip + length] == '/'});
    }
}

static void list_on_disk(const gyre_disk *disk, listing *entries, const char *folder) {
    gyre_text path = {memory};
    gyre_text_format(&path, "%s%s", disk->root, folder);
    struct dirent **found = NULL;
    for (int i = 0, total = scandir(path.bytes, &found, NULL, alphasort); i < total;
         free(found[i++]))
        if (strcmp(found[i]->d_name, ".") != 0 && strcmp(found[i]->d_name, "..") != 0)
            add_entry((const cached_disk *)disk, entries, folder, found[i]);
    free(found);
    gyre_text_free(&path);
}

static const gyre_disk_entry *list(gyre_disk *disk, const char *folder, size_t *count) {
    cached_disk *self = (cached_disk *)disk;
    uint64_t key = gyre_hash(0, folder, strlen(folder));
    listing *entries = gyre_map_get(&self->listings, key);
    if (!entries) {
        gyre_map_set(memory, &self->listings, key,
                     entries = gyre_allocate(memory, sizeof *entries));
        if (gyre_files_added(self->files, 0))
            list_added(self->files, entries, folder);
        else
            list_on_disk(disk, entries, folder);
    }
    *count = entries->count;
    return entries->items;
}

static const char *read_file(gyre_disk *disk, const char *name, bool as_text, size_t *length,
                             const char **problem) {
    const gyre_file *file =
        (as_text ? gyre_files_read_text : gyre_files_read)(((cached_disk *)disk)->files, name);
    *length = file->length;
    *problem = file->problem;
    return file->problem ? NULL : file->bytes;
}

gyre_disk *gyre_disk_new(gyre_files *files) {
    cached_disk *self = gyre_allocate(memory, sizeof *self);
    *self = (cached_disk){{gyre_files_root(files), list, read_file}, files};
    return &self->disk;
}

void gyre_disk_free(gyre_disk *disk) {
    cached_disk *self = (cached_disk *)disk;
    if (!self) return;
    for (size_t i = 0; i < self->listings.capacity; i++) {
        listing *entries = self->listings.slots[i].value;
        if (!entries) continue;
        GYRE_EACH (gyre_disk_entry, entry, entries) {
            gyre_release(memory, (char *)entry->name);
            gyre_release(memory, (char *)entry->real_name);
        }
        GYRE_VECTOR_FREE(memory, entries);
        gyre_release(memory, entries);
    }
    gyre_map_free(memory, &self->listings);
    gyre_release(memory, self);
}
