/* What to run, and where: one command for each package that has tests. */
#ifndef GYRE_LIVE_PROCESS_PACKAGES_H
#define GYRE_LIVE_PROCESS_PACKAGES_H

#include "live/process/live.h"
#include "view/data.h"

typedef struct {
    char *folder;
    char *preparation, *command; /* For a shell. The first may be empty. */
    GYRE_VECTOR(char *) paths;   /* Those that the user gave for it, whole if they exist. */
} gyre_live_package;

typedef GYRE_VECTOR(gyre_live_package) gyre_live_packages;

/* False with the reason in `error`. Free them either way. */
bool gyre_live_find_packages(const gyre_live_config *config, gyre_live_packages *out,
                             gyre_text *error);
void gyre_live_free_packages(gyre_live_packages *packages);

/* Whether what came after `--` is a command, and not options. */
bool gyre_live_has_command(const gyre_live_config *config);
bool gyre_live_is_under(const char *path, const char *folder);
void gyre_live_add_file(gyre_text *text, const char *path);  /* Nothing if it cannot be read. */
void gyre_live_read_json(gyre_data *data, const char *path); /* As gyre_data_parse. */

#endif
