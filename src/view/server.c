#include "view/server.h"

#include "view/picture.h"

#include <dlfcn.h>
#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { MOST_JOBS = 6, MOST_CONNECTIONS = 64, IDLE_SECONDS = 60 };

#define FUNCTIONS(X) \
    X(start_daemon) \
    X(stop_daemon) \
    X(lookup_connection_value) \
    X(create_response_from_buffer) \
    X(create_response_from_fd) \
    X(add_response_header) \
    X(queue_response) \
    X(destroy_response) \
    X(set_connection_option)
#define MEMBER(name) __typeof__(MHD_##name) *name;
#define LOAD(name) loaded = loaded && (server->http.name = dlsym(library, "MHD_" #name));

struct gyre_server {
    struct {
        FUNCTIONS(MEMBER)
    } http;
    struct MHD_Daemon *daemon;
    uint16_t port;
    size_t largest_request;
    gyre_text page, too_large;
    char *const *job_argv;
    sem_t job_slots;
};

typedef struct {
    gyre_server *server;
    struct MHD_Connection *connection;
    const char *methods; /* Those that the path takes, if there is such a path. */
} exchange;

static bool load_library(gyre_server *server) {
    void *library = dlopen("libmicrohttpd.so.12", RTLD_NOW);
    if (!library) library = dlopen(GYRE_MICROHTTPD, RTLD_NOW);
    bool loaded = library;
    FUNCTIONS(LOAD)
    return loaded;
}

static const char *header(exchange self, const char *name) {
    return self.server->http.lookup_connection_value(self.connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result send_response(exchange self, unsigned status, const char *type,
                                     struct MHD_Response *response) {
    if (!response) return MHD_NO;
    const char *headers[][2] = {{"Content-Type", type},
                                {"Cache-Control", "no-store"},
                                {"X-Content-Type-Options", "nosniff"},
                                {"Referrer-Policy", "same-origin"},
                                {"Content-Security-Policy", "frame-ancestors 'none'"}};
    for (size_t i = 0; i < GYRE_COUNT(headers); i++)
        self.server->http.add_response_header(response, headers[i][0], headers[i][1]);
    if (self.methods) self.server->http.add_response_header(response, "Allow", self.methods);
    enum MHD_Result result = self.server->http.queue_response(self.connection, status, response);
    self.server->http.destroy_response(response);
    return result;
}

/* `text` must outlive the response. */
static enum MHD_Result send_text(exchange self, unsigned status, const char *type,
                                 const char *text) {
    return send_response(self, status, type,
                         self.server->http.create_response_from_buffer(strlen(text), (void *)text,
                                                                       MHD_RESPMEM_PERSISTENT));
}

static enum MHD_Result refuse(exchange self, unsigned status, const char *why) {
    return send_text(self, status, "text/plain; charset=utf-8", why);
}

/* Takes the descriptor. */
static enum MHD_Result send_file(exchange self, unsigned status, const char *type, int file) {
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    struct MHD_Response *response = self.server->http.create_response_from_fd(size, file);
    if (!response) close(file);
    return send_response(self, status, type, response);
}

/* Returns the job's wait status, or -1 if it could not be started. */
static int wait_for_job(gyre_server *server, const int files[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++) posix_spawn_file_actions_adddup2(&actions, files[i], i);
    pid_t child;
    int status = -1;
    while (sem_wait(&server->job_slots)) continue;
    if (!posix_spawn(&child, "/proc/self/exe", &actions, NULL, server->job_argv, environ))
        while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    sem_post(&server->job_slots);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

static enum MHD_Result run_job(exchange self, const gyre_text *body) {
    int files[3], status = -1;
    for (int i = 0; i < 3; i++) files[i] = memfd_create("job", MFD_CLOEXEC);
    if (pwrite(files[0], gyre_text_string(body), body->length, 0) == (ssize_t)body->length)
        status = wait_for_job(self.server, files);
    /* The wait counts as idleness, and would cost the answer. Leaving 0 starts the count anew. */
    for (unsigned seconds = 0; seconds <= IDLE_SECONDS; seconds += IDLE_SECONDS)
        self.server->http.set_connection_option(self.connection, MHD_CONNECTION_OPTION_TIMEOUT,
                                                seconds);
    int answer = status == 0 ? 1 : status > 0 && WIFEXITED(status) ? 2 : -1;
    for (int i = 0; i < 3; i++)
        if (i != answer && files[i] >= 0) close(files[i]);
    if (answer == 1) return send_file(self, MHD_HTTP_OK, "application/json", files[1]);
    if (answer == 2)
        return send_file(self, MHD_HTTP_BAD_REQUEST, "text/plain; charset=utf-8", files[2]);
    if (status > 0 && WTERMSIG(status) == SIGALRM)
        return refuse(self, MHD_HTTP_BAD_REQUEST,
                      "The program ran past the playground's time limit, and was stopped. It grows "
                      "with --max-task-seconds.");
    return refuse(self, MHD_HTTP_INTERNAL_SERVER_ERROR, "The program's process failed.");
}

static bool is_own_host(const gyre_server *server, const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; host && i < GYRE_COUNT(names); i++) {
        char own[32];
        (void)snprintf(own, sizeof own, "%s:%u", names[i], server->port);
        if (strcasecmp(host, own) == 0 || (server->port == 80 && strcasecmp(host, names[i]) == 0))
            return true;
    }
    return false;
}

/* A foreign Host means DNS rebinding; a foreign Origin means another site's page. */
static bool is_foreign(exchange self) {
    static const char scheme[] = "http://";
    const char *origin = header(self, "Origin");
    return !is_own_host(self.server, header(self, "Host")) ||
           (origin && (strncmp(origin, scheme, strlen(scheme)) != 0 ||
                       !is_own_host(self.server, origin + strlen(scheme))));
}

typedef struct {
    gyre_text body;
    bool is_too_large;
} upload;

static enum MHD_Result begin(exchange self, const char *path, const char *method, void **state) {
    if (is_foreign(self))
        return refuse(self, MHD_HTTP_FORBIDDEN, "The playground answers only its own page.");
    bool is_page = strcmp(path, "/") == 0;
    if (!is_page && strcmp(path, "/run") != 0)
        return refuse(self, MHD_HTTP_NOT_FOUND, "There is no such page.");
    self.methods = is_page ? "GET, HEAD" : "POST";
    if (is_page && (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0))
        return send_text(self, MHD_HTTP_OK, "text/html; charset=utf-8", self.server->page.bytes);
    if (is_page || strcmp(method, "POST") != 0)
        return refuse(self, MHD_HTTP_METHOD_NOT_ALLOWED, "That method is not served here.");
    upload *started = *state = gyre_allocate(memory, sizeof *started);
    started->body.allocator = memory;
    return MHD_YES;
}

/* A body that is too large is read to its end and dropped: to answer sooner closes the connection,
 * and a browser that is still sending then sees no answer at all. */
static enum MHD_Result handle(void *server, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *bytes,
                              size_t *length, void **state) {
    exchange self = {server, connection};
    upload *sent = *state;
    if (!sent) return begin(self, path, method, state);
    if (!*length && sent->is_too_large)
        return refuse(self, MHD_HTTP_CONTENT_TOO_LARGE, self.server->too_large.bytes);
    if (!*length) return run_job(self, &sent->body);
    sent->is_too_large |= sent->body.length + *length > self.server->largest_request;
    if (!sent->is_too_large) gyre_text_add(&sent->body, bytes, *length);
    *length = 0;
    return MHD_YES;
}

static void forget(void *server, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode why) {
    upload *sent = *state;
    if (sent) gyre_text_free(&sent->body);
    gyre_release(memory, sent);
    *state = NULL;
}

static int listen_on_loopback(uint16_t *port) {
    struct sockaddr_in address = {AF_INET, htons(*port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
    if (listener < 0) return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, MOST_CONNECTIONS) ||
        getsockname(listener, (struct sockaddr *)&address, &size)) {
        int problem = errno;
        close(listener);
        errno = problem;
        return -1;
    }
    *port = ntohs(address.sin_port);
    return listener;
}

gyre_server *gyre_server_start(uint16_t port, size_t request_mb, char *const *job_argv,
                               gyre_text *error) {
    gyre_server *server = gyre_allocate(memory, sizeof *server);
    *server = (gyre_server){.port = port,
                            .largest_request = request_mb << 20,
                            .page = {memory},
                            .too_large = {memory},
                            .job_argv = job_argv};
    gyre_text_format(
        &server->too_large,
        "The program is larger than the playground's limit of %zu MB. Raise it with --max-request.",
        request_mb);
    sem_init(&server->job_slots, false, MOST_JOBS);
    gyre_page_write(&server->page, &(gyre_text){.bytes = "{\"version\":1,\"mode\":\"playground\"}"},
                    true);
    int listener;
    if (!load_library(server))
        gyre_text_format(error, "the playground needs libmicrohttpd: %s", dlerror());
    else if ((listener = listen_on_loopback(&server->port)) < 0)
        gyre_text_format(error, "cannot listen on port %u: %s; choose another with --port", port,
                         strerror(errno));
    else if (!(server->daemon = server->http.start_daemon(
                   MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0,
                   NULL, NULL, handle, server, MHD_OPTION_LISTEN_SOCKET, listener,
                   MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
                   IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED, forget, server, MHD_OPTION_END)))
        gyre_text_add_string(error, "the server could not be started");
    if (server->daemon) return server;
    gyre_server_stop(server);
    return NULL;
}

uint16_t gyre_server_port(const gyre_server *server) {
    return server->port;
}

void gyre_server_stop(gyre_server *server) {
    if (server->daemon) server->http.stop_daemon(server->daemon);
    gyre_text_free(&server->page);
    gyre_text_free(&server->too_large);
    gyre_release(memory, server);
}
