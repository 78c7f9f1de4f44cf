/* The `gyre` key of package.json. */
#ifndef GYRE_CLI_SETTINGS_H
#define GYRE_CLI_SETTINGS_H

#include "cli/options.h"

typedef struct {
    GYRE_VECTOR(char *) argv; /* The command line with the settings as options, then NULL. */
    size_t added;             /* It owns that many, after the command's name. */
} cli_settings;

/* Prints the reason and returns false if they are wrong. Free them either way. */
bool cli_read_settings(cli_settings *settings, command_set command, int argc, char **argv);
void cli_free_settings(cli_settings *settings);
void cli_print_settings_schema(void);

#endif
