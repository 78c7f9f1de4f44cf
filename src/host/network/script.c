#include "host/network/script.h"

#include "web/server/server.h"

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

bool gyre_script_origin_is(const gyre_script_origin *self, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) && strcmp(real, self->path) == 0;
}

/* A script outside the page's root has a root of its own, which the page cannot read. */
gyre_script_origin *gyre_script_origin_open(const char *path, gyre_files *root,
                                            gyre_size_limit limit, gyre_text *error) {
    gyre_script_origin *self = gyre_allocate(memory, sizeof *self);
    self->users = 1;
    self->name.allocator = memory;
    const char *top = gyre_files_root(root);
    bool is_under_root = realpath(path, self->path) && gyre_starts_with(self->path, top);
    gyre_files *files =
        is_under_root ? root : (self->own_files = gyre_files_open(path, NULL, limit, error));
    const char *name = !files          ? NULL
                       : is_under_root ? self->path + strlen(top)
                                       : gyre_files_entry(files);
    const gyre_file *file = files ? gyre_files_read_text(files, name) : NULL;
    if (file && file->problem) gyre_text_format(error, "--origin: %s %s", path, file->problem);
    if (!file || file->problem) {
        gyre_script_origin_release(self);
        return NULL;
    }
    gyre_js_add_name_of_file(&self->name, name);
    gyre_origin_init(&self->modules, files, gyre_disk_new(files));
    self->script = (gyre_server_script){self->name.bytes, file->bytes, file->length,
                                        &self->modules.loader, gyre_server_connect};
    self->answer.server = &self->script;
    return self;
}

void gyre_script_origin_release(gyre_script_origin *self) {
    if (--self->users) return;
    gyre_disk_free(self->modules.disk);
    gyre_files_free(self->own_files);
    gyre_text_free(&self->name);
    gyre_release(memory, self);
}
