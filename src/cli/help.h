/* What the command line says of itself: usage, the manual page and shell completions. */
#ifndef GYRE_CLI_HELP_H
#define GYRE_CLI_HELP_H

#include "cli/options.h"

#include <stdio.h>

typedef struct {
    const char *name;
    command_set id;
    int (*main)(const cli_options *options, const gyre_program *program);
    const char *summary, *details;
    const char *argument; /* NULL for FILE. */
} cli_command;

extern const cli_command cli_commands[]; /* The last has no name. */

typedef struct {
    const char *name, *value; /* The value is NULL for a flag. */
    char help[128];
} cli_option_help;

/* Start `*at` at 0. False after the command's last option. */
bool cli_next_option(command_set command, size_t *at, cli_option_help *option);

/* An option that package.json may have. */
typedef struct {
    size_t row;
    const char *name, *value, *help;
    bool is_flag, is_list, is_path, is_for_live, is_for_built_in;
} cli_setting;

bool cli_next_setting(command_set commands, size_t *at, cli_setting *out); /* As for options. */
bool cli_find_setting(const char *name, command_set commands, cli_setting *out);
bool cli_setting_takes(const cli_setting *setting, const char *value); /* Or prints the reason. */
/* The value of an option among `arguments`, which end in NULL: "" for a flag, NULL if absent. */
const char *cli_given_value(char **arguments, const char *name);

void cli_print_usage(FILE *file);
void cli_print_help(const cli_command *command);
void cli_print_manual(void);
bool cli_print_completions(const char *shell);

/* These print the reason, with the nearest name if it is near, and return false. */
bool cli_refuse_command(const char *typed);
bool cli_refuse_option(command_set command, const char *typed, size_t length);
bool cli_refuse_setting(const char *typed, const char *section, command_set commands);

#endif
