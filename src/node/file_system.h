/* The folder on disk that a program may read. The host provides it, from outside the heap, and
 * gives the same answers in every schedule. Names are paths from the root. */
#ifndef GYRE_NODE_FILE_SYSTEM_H
#define GYRE_NODE_FILE_SYSTEM_H

#include "base/base.h"

typedef struct {
    const char *name;
    const char *real_name; /* From the root, with symbolic links followed. */
    size_t size;
    bool is_folder, is_link;
    bool is_withheld; /* Its name may be seen, but not what it holds. */
} gyre_disk_entry;

typedef struct gyre_disk gyre_disk;
struct gyre_disk {
    const char *root; /* An absolute path that ends in a slash. */
    const gyre_disk_entry *(*list)(gyre_disk *self, const char *folder, size_t *count);
    /* NULL, with the reason to follow the name in `*problem`. Ends in a NUL. */
    const char *(*read)(gyre_disk *self, const char *name, bool as_text, size_t *length,
                        const char **problem);
};

#endif
