/* What the commands that draw share. */
#ifndef GYRE_CLI_VIEW_H
#define GYRE_CLI_VIEW_H

#include "cli/options.h"
#include "view/data.h"

#define CLI_EXPORT_START "{\"version\":1,\"mode\":\"export\",\"picture\":"

/* These print the reason and return false if they fail. `parts` is of gyre_picture_config. */
bool cli_add_picture(gyre_text *out, const cli_options *options, const gyre_program *program,
                     unsigned parts);
/* The same for a program that is given as data, and is trusted with nothing. It gets the
 * limits of `ceiling`. */
bool cli_add_picture_of_data(gyre_text *out, const cli_options *ceiling, gyre_data *data,
                             JSValueConst program, unsigned parts);
/* Those options that such a program may have, from an array of strings. Free them either way. */
bool cli_read_options_of_data(cli_options *options, gyre_data *data, JSValueConst list,
                              const cli_options *ceiling);
/* Writes it where the options say, or opens it. */
bool cli_show_picture(const cli_options *options, const gyre_text *picture);
/* The lessons of `options->examples`. */
bool cli_add_course(gyre_text *out, const cli_options *options);
/* Makes the folder, and checks that its index.html, if any, is gyre's to replace. */
bool cli_prepare_site(const char *folder);
/* `course` is JSON, or empty. */
bool cli_write_site(const char *folder, const gyre_text *course);
bool cli_is_page_of_gyre(const char *path);
bool cli_answer_request(gyre_text *out, const cli_options *ceiling, const gyre_text *request);
bool cli_write_file(const char *path, const gyre_text *text);
/* Whether writing to `output`, which may be NULL, spares the program and what it has loaded so far.
 */
bool cli_spares_program(const cli_options *options, const char *output);

#endif
