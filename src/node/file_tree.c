#include "node/file_tree.h"

#include "base/memory/canon.h"
#include "loop/looks.h"

#include <errno.h>

struct gyre_tree {
    gyre_allocator *allocator;
    gyre_disk *disk;
    gyre_list changed;
    gyre_entry *top;
    uint32_t count;
};

void gyre_path_cut_last(gyre_text *path) {
    const char *slash = strrchr(gyre_text_string(path), '/');
    gyre_text_truncate(path, slash ? (size_t)(slash - path->bytes) : 0);
    if (!path->length) gyre_text_add_string(path, "/");
}

void gyre_path_join(gyre_text *out, const char *path) {
    if (path[0] == '/' || !out->length) {
        gyre_text_truncate(out, 0);
        gyre_text_add_string(out, "/");
    }
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0)
            gyre_path_cut_last(out);
        else if (length > 1 || path[0] != '.')
            gyre_text_format(out, "%s%.*s", out->length > 1 ? "/" : "", (int)length, path);
    }
}

static uint64_t key_of(const char *name) {
    return gyre_hash(0, name, strcspn(name, "/"));
}

static void link_child(gyre_tree *tree, gyre_entry *folder, const char *name, gyre_entry *entry) {
    gyre_release(tree->allocator, entry->name);
    entry->name = gyre_copy_text(tree->allocator, name, strcspn(name, "/"));
    if (folder) gyre_map_set(tree->allocator, &folder->children, key_of(name), entry);
}

static gyre_entry *add_entry(gyre_tree *tree, gyre_entry *folder, const char *name,
                             bool is_folder) {
    gyre_entry *entry = gyre_allocate(tree->allocator, sizeof *entry);
    *entry = (gyre_entry){.content = {tree->allocator}, .is_folder = is_folder};
    link_child(tree, folder, name, entry);
    return entry;
}

/* Its number does not tell when it was first listed, and is none that a new file gets. */
static gyre_entry *add_found(gyre_tree *tree, gyre_entry *folder, const char *name,
                             bool is_folder) {
    gyre_entry *entry = add_entry(tree, folder, name, is_folder);
    uint64_t hash =
        gyre_hash(folder ? (uint64_t)folder->stamps.number : 0, name, strcspn(name, "/"));
    entry->stamps.number = (int64_t)(hash >> 16) + UINT32_MAX + 1;
    if (!folder) return entry;
    entry->next_owned = folder->first_owned;
    return folder->first_owned = entry;
}

static void note_change(gyre_tree *tree, gyre_entry *entry) {
    if (!entry->is_changed) gyre_list_append(&tree->changed, &entry->link);
    entry->is_changed = true;
}

void gyre_tree_touch(gyre_tree *tree, gyre_entry *file, const gyre_loop *loop) {
    note_change(tree, file);
    file->stamps.modified = gyre_loop_note_time(loop);
}

void gyre_tree_reveal_stamps(const gyre_tree *tree, const gyre_loop *loop) {
    if (tree->changed.first) gyre_loop_look(loop, GYRE_FACET_CLOCK);
}

const gyre_map *gyre_tree_children(gyre_tree *tree, gyre_entry *folder) {
    size_t count = 0;
    const gyre_disk_entry *listed =
        folder->disk_name ? tree->disk->list(tree->disk, folder->disk_name, &count) : NULL;
    folder->disk_name = NULL;
    for (size_t i = 0; i < count; i++) {
        gyre_entry *entry = add_found(tree, folder, listed[i].name, listed[i].is_folder);
        entry->disk_name = entry->real_name = listed[i].real_name;
        entry->size = listed[i].size;
        entry->is_link = listed[i].is_link;
        entry->is_screened = listed[i].is_withheld && entry->is_folder;
        if (entry->is_screened) entry->disk_name = NULL;
    }
    return &folder->children;
}

static gyre_entry *make_folders(gyre_tree *tree, const char *path) {
    gyre_entry *folder = tree->top;
    for (; *(path += strspn(path, "/")); path += strcspn(path, "/")) {
        gyre_entry *child = gyre_map_get(gyre_tree_children(tree, folder), key_of(path));
        if (!child) (child = add_found(tree, folder, path, true))->is_screened = true;
        folder = child;
    }
    return folder;
}

static void free_entry(gyre_tree *tree, gyre_entry *entry) {
    for (gyre_entry *owned; (owned = entry->first_owned);) {
        entry->first_owned = owned->next_owned;
        free_entry(tree, owned);
    }
    gyre_release(tree->allocator, entry->name);
    gyre_text_free(&entry->content);
    gyre_map_free(tree->allocator, &entry->children);
    gyre_release(tree->allocator, entry);
}

static void free_tree(JSContext *ctx, void *state) {
    gyre_tree *tree = state;
    GYRE_LIST_EACH (gyre_entry, entry, &tree->changed, link)
        if (entry->is_made) free_entry(tree, entry);
    free_entry(tree, tree->top);
}

/* Only its stamps can tell when a file was written, or in what order files were made. */
static void describe_tree(void *state, gyre_canon *canon) {
    const gyre_tree *tree = state;
    GYRE_LEAVE_OUT(canon, tree->changed);
    GYRE_LIST_EACH (gyre_entry, entry, &tree->changed, link) {
        GYRE_LEAVE_OUT(canon, entry->link);
        gyre_canon_set_aside(canon, &entry->stamps, sizeof entry->stamps, GYRE_FACET_CLOCK);
    }
}

gyre_tree *gyre_tree_of(JSContext *ctx, gyre_disk *disk) {
    static const gyre_js_state_type type = {sizeof(gyre_tree), NULL, free_tree, describe_tree};
    gyre_tree *tree = gyre_js_shared_state(ctx, &type);
    if (tree->top) return tree;
    *tree = (gyre_tree){gyre_js_allocator(ctx), disk};
    (tree->top = add_found(tree, NULL, "", true))->is_screened = true;
    gyre_entry *root = make_folders(tree, disk->root);
    root->disk_name = root->real_name = "";
    root->is_screened = make_folders(tree, "/tmp")->is_screened = false;
    return tree;
}

int gyre_tree_find(gyre_tree *tree, const char *path, gyre_entry **entry, gyre_entry **folder) {
    gyre_entry *at = tree->top, *parent = NULL;
    for (; at && *(path += strspn(path, "/")); path += strcspn(path, "/")) {
        if (!at->is_folder) return ENOTDIR;
        parent = at;
        at = gyre_map_get(gyre_tree_children(tree, parent), key_of(path));
    }
    if (entry) *entry = at;
    if (folder) *folder = *path ? NULL : parent;
    return at ? 0 : parent && parent->is_screened ? EACCES : ENOENT;
}

int gyre_tree_create(gyre_tree *tree, const char *path, bool is_folder, gyre_entry **entry) {
    gyre_entry *folder = NULL;
    int error = gyre_tree_find(tree, path, NULL, &folder);
    if (error != ENOENT || !folder) return error ? error : EEXIST;
    gyre_entry *made = add_entry(tree, folder, strrchr(path, '/') + 1, is_folder);
    made->is_made = true;
    made->stamps.number = ++tree->count;
    note_change(tree, made);
    if (entry) *entry = made;
    return 0;
}

static int may_replace(gyre_tree *tree, gyre_entry *entry, bool by_folder) {
    if (entry->is_folder != by_folder) return by_folder ? ENOTDIR : EISDIR;
    if (entry->is_screened) return EACCES;
    return by_folder && gyre_tree_children(tree, entry)->count ? ENOTEMPTY : 0;
}

int gyre_tree_remove(gyre_tree *tree, const char *path, bool is_folder) {
    gyre_entry *entry, *folder;
    int error = gyre_tree_find(tree, path, &entry, &folder);
    if (!error) error = folder ? may_replace(tree, entry, is_folder) : EACCES;
    if (!error) gyre_map_remove(&folder->children, key_of(entry->name));
    return error;
}

int gyre_tree_rename(gyre_tree *tree, const char *from, const char *to) {
    gyre_entry *entry, *old_folder, *replaced = NULL, *new_folder = NULL;
    int error = gyre_tree_find(tree, from, &entry, &old_folder);
    if (error || entry->is_screened || !old_folder) return error ? error : EACCES;
    error = gyre_tree_find(tree, to, &replaced, &new_folder);
    if (replaced == entry) return 0;
    if (replaced)
        error = may_replace(tree, replaced, entry->is_folder);
    else if (error == ENOENT && new_folder)
        error = 0;
    if (error || !new_folder) return error ? error : EACCES;
    if (strncmp(to, from, strlen(from)) == 0 && to[strlen(from)] == '/') return EINVAL;
    gyre_map_remove(&old_folder->children, key_of(entry->name));
    link_child(tree, new_folder, strrchr(to, '/') + 1, entry);
    entry->real_name = NULL;
    return 0;
}

const char *gyre_tree_read(gyre_tree *tree, gyre_entry *file, bool as_text, size_t *length,
                           const char **problem) {
    if (file->disk_name)
        return tree->disk->read(tree->disk, file->disk_name, as_text, length, problem);
    *length = file->content.length;
    return gyre_text_string(&file->content);
}

gyre_text *gyre_tree_edit(gyre_tree *tree, gyre_entry *file, const char **problem) {
    if (file->disk_name) {
        size_t length;
        const char *bytes = gyre_tree_read(tree, file, false, &length, problem);
        if (!bytes) return NULL;
        gyre_text_add(&file->content, bytes, length);
        file->disk_name = NULL;
    }
    return &file->content;
}

void gyre_tree_make_real(gyre_tree *tree, gyre_text *path) {
    gyre_entry *entry;
    if (gyre_tree_find(tree, path->bytes, &entry, NULL) || !entry->real_name) return;
    gyre_path_join(path, tree->disk->root);
    gyre_path_join(path, entry->real_name);
}
