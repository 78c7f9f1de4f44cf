/* The files that a program may read: those under one root. Each is read once and kept outside the
 * world's heap, so every schedule of a search sees the same bytes. */
#ifndef GYRE_HOST_FILES_H
#define GYRE_HOST_FILES_H

#include "base/text.h"

#include <limits.h>

typedef struct gyre_files gyre_files;

typedef struct {
    const char *problem; /* Why it cannot be read, to follow its name: "does not exist". Or NULL. */
    const char *bytes;   /* Followed by a NUL. */
    size_t length;
    bool is_folder, is_too_large, is_withheld;
} gyre_file;

typedef struct {
    size_t mb;
    const char *option; /* That raises it. */
} gyre_size_limit;
#define GYRE_SOURCE_LIMIT(limits) ((gyre_size_limit){(limits).source_mb, "--max-source"})

/* Opens the program at `path`, or standard input for "-". A NULL `root` stands for the nearest
 * folder with a package.json, or else the program's own. NULL with a message in `error`. */
gyre_files *gyre_files_open(const char *path, const char *root, gyre_size_limit limit,
                            gyre_text *error);
/* A further root, with no program in it. NULL if it is not a folder. */
gyre_files *gyre_files_open_folder(const char *root, gyre_size_limit limit);
/* A program that is nothing but what gyre_files_add gives it: no name leads to the disk. */
gyre_files *gyre_files_new(const char *entry);
#define GYRE_MEMORY_ROOT "/playground" /* Where such a program is told that it is. */
void gyre_files_add(gyre_files *files, const char *name, const char *bytes, size_t length);
/* The names that were added; NULL past the last, and always for files on disk. */
const char *gyre_files_added(const gyre_files *files, size_t index);
void gyre_files_free(gyre_files *files); /* Accepts NULL. */

/* Names are paths from the root, without a leading slash. */
const char *gyre_files_root(const gyre_files *files); /* Absolute, and ends in a slash. */
const char *gyre_files_entry(const gyre_files *files);
const gyre_file *gyre_files_read(gyre_files *files, const char *name);
bool gyre_files_was_read(const gyre_files *files, const char *name);
/* Whether the name leads to something that the program may see, whose path is then in `real`. */
bool gyre_files_locate(const gyre_files *files, const char *name, char real[PATH_MAX]);
/* Whether it is hidden, in a root that the user did not name, and not in the program's folder. */
bool gyre_files_withholds(const gyre_files *files, const char *real_name);
/* As gyre_files_read, but as text, from gyre_add_file_text. */
const gyre_file *gyre_files_read_text(gyre_files *files, const char *name);

bool gyre_is_page(const char *name, const char *text);
/* Whether it is a file or a folder that a program may see: no device, no pipe, and none of the
 * kernel's, where the environment can be read. */
bool gyre_path_is_stored(const char *path);

#endif
