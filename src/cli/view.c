/* gyre view */
#include "cli/view.h"
#include "cli/order.h"
#include "host/output.h"
#include "view/picture.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

bool cli_add_picture(gyre_text *out, const cli_options *options, const gyre_program *program,
                     unsigned parts) {
    cli_order order;
    if (!cli_order_open(&order, options)) return false;
    gyre_text command = {memory};
    gyre_text_add_string(&command, options->file[0] == '-' && options->file[1] ? "gyre view ./"
                                                                               : "gyre view ");
    gyre_text_add_shell_word(&command, options->file);
    gyre_text_add_string(&command, gyre_text_string(&options->input_options));
    gyre_picture_write(
        out, &(gyre_picture_config){program,
                                    {NULL, order.chooser, options->bounds, options->trace_steps},
                                    (double)options->budget / (1000 * GYRE_MS),
                                    parts,
                                    command.bytes});
    gyre_text_free(&command);
    return cli_order_close(&order);
}

bool cli_write_file(const char *path, const gyre_text *text) {
    bool written = strcmp(path, "-") == 0
                       ? fwrite(text->bytes, 1, text->length, stdout) == text->length
                       : gyre_write_whole(path, text);
    return written || cli_refuse("%s cannot be written: %s", path, strerror(errno));
}

bool cli_spares_program(const cli_options *options, const char *output) {
    struct stat from, to;
    if (!output || strcmp(output, "-") == 0 || stat(output, &to) || !S_ISREG(to.st_mode))
        return true;
    if (!stat(options->file, &from) && from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return cli_refuse("%s is the program itself; write to another file", output);
    return !gyre_is_input(output) ||
           cli_refuse("%s is a file that the program loaded; write to another", output);
}

static bool open_in_browser(const gyre_text *page) {
    const char *folder = getenv("TMPDIR"), *browser = getenv("BROWSER");
    gyre_text path = {memory};
    gyre_text_format(&path, "%s/gyre-XXXXXX.html", folder && *folder ? folder : "/tmp");
    int file = mkstemps(path.bytes, sizeof ".html" - 1);
    bool written = file >= 0 ? !close(file) && cli_write_file(path.bytes, page)
                             : cli_refuse("%s cannot be made: %s", path.bytes, strerror(errno));
    if (!written && file >= 0) unlink(path.bytes);
    char *argv[] = {(char *)(browser && *browser ? browser : "xdg-open"), path.bytes, NULL};
    pid_t child;
    if (written) printf("%s\n", path.bytes);
    if (written && posix_spawnp(&child, argv[0], NULL, NULL, argv, environ))
        cli_refuse("%s could not be started; open that file in a browser", argv[0]);
    gyre_text_free(&path);
    return written;
}

bool cli_show_picture(const cli_options *options, const gyre_text *picture) {
    gyre_text json = {memory}, page = {memory};
    gyre_text_format(&json, CLI_EXPORT_START "%s}\n", picture->bytes);
    if (!options->json) gyre_page_write(&page, &json, false);
    bool done = options->json     ? cli_write_file(options->output ? options->output : "-", &json)
                : options->output ? cli_write_file(options->output, &page)
                                  : open_in_browser(&page);
    gyre_text_free(&json);
    gyre_text_free(&page);
    return done;
}

int cli_view(const cli_options *options, const gyre_program *program) {
    gyre_text picture = {memory};
    bool done = cli_spares_program(options, options->output) &&
                cli_add_picture(&picture, options, program, GYRE_PICTURE_WHOLE) &&
                cli_spares_program(options, options->output) && cli_show_picture(options, &picture);
    gyre_text_free(&picture);
    return done ? 0 : EXIT_USAGE;
}
