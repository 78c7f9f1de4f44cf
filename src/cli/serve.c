/* gyre serve, and the process that it starts for each run. */
#include "cli/picture.h"
#include "view/picture.h"
#include "view/server.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { JOB_SECONDS = 15 };
#define JOB_OUTPUT ((rlim_t)256 << 20)
#define JOB_ADDRESS_SPACE ((rlim_t)4 << 30)

/* The program's own limits usually stop it first, and say where. These hold whatever happens. */
static void confine(void) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(JOB_SECONDS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){JOB_OUTPUT, JOB_OUTPUT});
#ifndef GYRE_PLAIN_MALLOC /* Sanitizers reserve terabytes. */
    setrlimit(RLIMIT_AS, &(struct rlimit){JOB_ADDRESS_SPACE, JOB_ADDRESS_SPACE});
#endif
}

static int answer_request(void) {
    confine();
    char *request = gyre_allocate(memory, GYRE_LARGEST_REQUEST + 1);
    gyre_data data;
    gyre_data_parse(&data, request, fread(request, 1, GYRE_LARGEST_REQUEST, stdin));
    const char *want = gyre_data_text(&data, data.root, "want");
    unsigned parts = !want                        ? 0
                     : strcmp(want, "run") == 0   ? GYRE_PICTURE_RUN
                     : strcmp(want, "check") == 0 ? GYRE_PICTURE_CHECK
                                                  : 0;
    gyre_text answer = {memory};
    bool done = parts
                    ? cli_add_picture_of_data(&answer, &data, data.root, parts) &&
                          cli_write_file("-", &answer)
                    : cli_refuse("the request must be JSON whose \"want\" is \"run\" or \"check\"");
    gyre_text_free(&answer);
    gyre_data_free(&data);
    gyre_release(memory, request);
    return done ? 0 : EXIT_USAGE;
}

int cli_serve(const cli_options *options, const gyre_program *program) {
    if (options->one_request) return answer_request();
    if (options->port > UINT16_MAX) return cli_refuse("--port takes 0 to 65535"), EXIT_USAGE;
    /* Blocked before the server's threads inherit the mask, so that only sigwait sees them. */
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    static char *const job_argv[] = {"gyre", "serve", "--one-request", NULL};
    gyre_text error = {memory};
    gyre_server *server = gyre_server_start((uint16_t)options->port, job_argv, &error);
    if (!server) cli_refuse("%s", error.bytes);
    gyre_text_free(&error);
    if (!server) return EXIT_USAGE;
    printf("The playground is at http://127.0.0.1:%u/ (Ctrl+C stops it)\n",
           gyre_server_port(server));
    fflush(stdout);
    int signal;
    sigwait(&endings, &signal);
    sigprocmask(SIG_UNBLOCK, &endings, NULL); /* A second one does not wait for running programs. */
    gyre_server_stop(server);
    return 0;
}
