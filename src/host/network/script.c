#include "host/network/script.h"

#include "web/server/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

bool gyre_is_server_script(const char *path) {
    static const char *const extensions[] = {".js", ".mjs", ".ts", ".mts"};
    struct stat found;
    const char *extension = strrchr(path, '.');
    if (!extension || (stat(path, &found) == 0 && S_ISDIR(found.st_mode))) return false;
    for (size_t i = 0; i < GYRE_COUNT(extensions); i++)
        if (strcasecmp(extension, extensions[i]) == 0) return true;
    return false;
}

static gyre_script_origin *new_origin(gyre_files *files, const char *name, const char *given,
                                      gyre_text *error) {
    const gyre_file *file = gyre_files_read_text(files, name);
    if (file->problem) {
        gyre_text_format(error, "the server script %s %s", given, file->problem);
        return NULL;
    }
    gyre_script_origin *self = gyre_allocate(memory, sizeof *self);
    self->users = 1;
    self->name.allocator = memory;
    snprintf(self->path, sizeof self->path, "%s%s", gyre_files_root(files), name);
    gyre_js_add_name_of_file(&self->name, name);
    gyre_origin_init(&self->modules, files, gyre_disk_new(files));
    self->script = (gyre_server_script){self->name.bytes, file->bytes, file->length,
                                        &self->modules.loader, gyre_server_connect};
    self->answer.server = &self->script;
    return self;
}

/* Its name from the root, in `real`, or NULL. */
static const char *name_under(const gyre_files *root, const char *path, char real[PATH_MAX]) {
    const char *top = gyre_files_root(root);
    return !gyre_files_added(root, 0) && realpath(path, real) && gyre_starts_with(real, top)
               ? real + strlen(top)
               : NULL;
}

gyre_script_origin *gyre_script_origin_under_root(const char *path, gyre_files *root,
                                                  gyre_text *error) {
    char real[PATH_MAX];
    const char *name = name_under(root, path, real), *entry = gyre_files_entry(root),
               *slash = strrchr(entry, '/');
    if (!name)
        snprintf(real, sizeof real, "%.*s%s", slash ? (int)(slash + 1 - entry) : 0, entry, path);
    gyre_script_origin *self = new_origin(root, name ? name : real, path, error);
    if (!self && !name)
        gyre_text_add_string(error,
                             "; for one outside the root folder, use --origin gyre.test=FILE");
    return self;
}

/* A script outside the page's root has a root of its own, which the page cannot read. */
gyre_script_origin *gyre_script_origin_open(const char *path, gyre_files *root,
                                            gyre_size_limit limit, gyre_text *error) {
    char real[PATH_MAX];
    const char *name = name_under(root, path, real);
    if (name) return new_origin(root, name, path, error);
    gyre_files *files = gyre_files_open(path, NULL, limit, error);
    gyre_script_origin *self =
        files ? new_origin(files, gyre_files_entry(files), path, error) : NULL;
    if (self)
        self->own_files = files;
    else
        gyre_files_free(files);
    return self;
}

void gyre_script_origin_release(gyre_script_origin *self) {
    if (--self->users) return;
    gyre_disk_free(self->modules.disk);
    gyre_files_free(self->own_files);
    gyre_text_free(&self->name);
    gyre_release(memory, self);
}
