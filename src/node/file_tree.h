/* The file system that a program sees: the root folder of the disk, its ancestors and /tmp. Every
 * change stays in the heap, so it is part of each snapshot and never reaches the disk. */
#ifndef GYRE_NODE_FILE_TREE_H
#define GYRE_NODE_FILE_TREE_H

#include "base/list.h"
#include "base/map.h"
#include "js/js.h"
#include "node/file_system.h"

typedef struct gyre_entry gyre_entry;
struct gyre_entry {
    /* A folder owns what it had at first, wherever that has gone since. */
    gyre_entry *first_owned, *next_owned;
    gyre_link link; /* In the list of changed ones, which owns those that the program made. */
    char *name;
    const char *disk_name; /* NULL once its content is in the heap. */
    const char *real_name; /* Where on the disk it came from, if it did. */
    gyre_text content;
    gyre_map children;
    size_t size; /* While it is on the disk. */
    struct {
        gyre_time modified;
        int64_t number;
    } stamps; /* Script may see these only after gyre_tree_reveal_stamps. */
    bool is_folder, is_link, is_changed, is_made;
    /* An ancestor of the root, or a hidden folder: the disk has more than the program may see. */
    bool is_screened;
};

typedef struct gyre_tree gyre_tree;

gyre_tree *gyre_tree_of(JSContext *ctx, gyre_disk *disk); /* One for all the threads. */

/* Appends `path` to the absolute path in `out`, dropping "." and ".." and any final slash. */
void gyre_path_join(gyre_text *out, const char *path);
void gyre_path_cut_last(gyre_text *path);

/* These take such a path, and return 0 or an errno. `*folder` is set if only the last part is
 * missing. Either pointer may be NULL. */
int gyre_tree_find(gyre_tree *tree, const char *path, gyre_entry **entry, gyre_entry **folder);
int gyre_tree_create(gyre_tree *tree, const char *path, bool is_folder, gyre_entry **entry);
int gyre_tree_remove(gyre_tree *tree, const char *path, bool is_folder);
int gyre_tree_rename(gyre_tree *tree, const char *from, const char *to);

const gyre_map *gyre_tree_children(gyre_tree *tree, gyre_entry *folder);
/* A file's bytes, or NULL with the reason in `*problem`. Valid until the file changes. */
const char *gyre_tree_read(gyre_tree *tree, gyre_entry *file, bool as_text, size_t *length,
                           const char **problem);
gyre_text *gyre_tree_edit(gyre_tree *tree, gyre_entry *file,
                          const char **problem); /* NULL if it cannot be read. */
void gyre_tree_touch(gyre_tree *tree, gyre_entry *file,
                     const gyre_loop *loop); /* It is modified now. */
void gyre_tree_reveal_stamps(const gyre_tree *tree, const gyre_loop *loop);
/* Follows the disk's symbolic links. */
void gyre_tree_make_real(gyre_tree *tree, gyre_text *path);

#endif
