/* gyre serve, and the process that it starts for each run. */
#include "cli/view.h"
#include "view/server.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* The program's own limits usually stop it first, and say where. These hold whatever happens. */
static void confine(const cli_options *options) {
    const gyre_limits *limits = &options->limits;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm((unsigned)GYRE_MIN(5 + 5 * limits->turn_seconds, INT32_MAX));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* An answer holds the trace, and the files and output several times over, as JSON. */
    rlim_t answer =
        options->trace_steps * 256 + ((128 + 8 * (limits->output_mb + options->request_mb)) << 20);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){answer, answer});
#ifndef GYRE_PLAIN_MALLOC /* Sanitizers reserve terabytes. */
    rlim_t space = ((1024 + 8 * limits->heap_mb) << 20) + 4 * answer;
    setrlimit(RLIMIT_AS, &(struct rlimit){space, space});
#endif
}

static int answer_request(const cli_options *options) {
    confine(options);
    gyre_text request = {memory}, answer = {memory};
    char chunk[1 << 16];
    for (ssize_t got; request.length <= options->request_mb << 20 &&
                      (got = read(STDIN_FILENO, chunk, sizeof chunk)) > 0;)
        gyre_text_add(&request, chunk, (size_t)got);
    bool done = cli_answer_request(&answer, options, &request) && cli_write_file("-", &answer);
    gyre_text_free(&answer);
    gyre_text_free(&request);
    return done ? 0 : EXIT_USAGE;
}

int cli_serve(const cli_options *options, const gyre_program *program) {
    if (options->one_request) return answer_request(options);
    if (options->port > UINT16_MAX) return cli_refuse("--port takes 0 to 65535"), EXIT_USAGE;
    /* Blocked before the server's threads inherit the mask, so that only sigwait sees them. */
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    GYRE_VECTOR(char *) job = {0};
    for (char **at = options->argv; *at; at++) {
        GYRE_PUSH(memory, &job, *at);
        if (at == options->argv + 1) GYRE_PUSH(memory, &job, "--one-request");
    }
    GYRE_PUSH(memory, &job, NULL);
    gyre_text error = {memory};
    gyre_server *server =
        gyre_server_start((uint16_t)options->port, options->request_mb, job.items, &error);
    if (!server) cli_refuse("%s", error.bytes);
    gyre_text_free(&error);
    if (!server) {
        GYRE_VECTOR_FREE(memory, &job);
        return EXIT_USAGE;
    }
    printf("The playground is at http://127.0.0.1:%u/ (Ctrl+C stops it)\n",
           gyre_server_port(server));
    fflush(stdout);
    int signal;
    sigwait(&endings, &signal);
    sigprocmask(SIG_UNBLOCK, &endings, NULL); /* A second one does not wait for running programs. */
    gyre_server_stop(server);
    GYRE_VECTOR_FREE(memory, &job);
    return 0;
}
