/* The files of a server script. For network.c alone. */
#ifndef GYRE_HOST_NETWORK_SCRIPT_H
#define GYRE_HOST_NETWORK_SCRIPT_H

#include "host/origin.h"

typedef struct {
    gyre_server_script script;
    gyre_resource answer; /* It only says whom to ask. */
    gyre_origin modules;
    gyre_files *own_files; /* NULL if the script is under the page's root. */
    gyre_text name;
    char path[PATH_MAX];
    size_t users;
} gyre_script_origin;

bool gyre_is_server_script(const char *path); /* And not a folder. */
/* NULL with a message in `error`. */
gyre_script_origin *gyre_script_origin_open(const char *path, gyre_files *root,
                                            gyre_size_limit limit, gyre_text *error);
/* The same for one that must be under the root, where it may also be named from the program's
 * folder. */
gyre_script_origin *gyre_script_origin_under_root(const char *path, gyre_files *root,
                                                  gyre_text *error);
void gyre_script_origin_release(gyre_script_origin *self);

#endif
