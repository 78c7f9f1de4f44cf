/* Bytes go to a server of this process, on loopback. It serves nobody who does not name it. */
#include "fuzz.h"
#include "view/server.h"

#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

static gyre_server *server;

/* The server starts this program again for each job. It then ends as its input says. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static char *const job[] = {"job", NULL};
    if (strcmp((*argv)[0], job[0]) == 0) {
        char first = 0;
        if (read(STDIN_FILENO, &first, 1) == 1 && first % 4 > 1) {
            signal(SIGALRM, SIG_DFL);
            raise(first % 4 == 2 ? SIGALRM : SIGKILL);
        }
        _exit(first % 4 != 0);
    }
    server = gyre_server_start(0, 1, job, &(gyre_text){&gyre_malloc_or_exit});
    assert(server);
    return 0;
}

static void exchange(const gyre_text *request, gyre_text *response) {
    struct sockaddr_in address = {
        AF_INET, htons(gyre_server_port(server)), {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(client, (struct sockaddr *)&address, sizeof address) == 0) {
        send(client, request->bytes, request->length, MSG_NOSIGNAL);
        shutdown(client, SHUT_WR);
        char start[64];
        ssize_t got = recv(client, start, sizeof start, MSG_WAITALL);
        gyre_text_add(response, start, (size_t)GYRE_MAX(got, 0));
    }
    /* A reset leaves no port waiting. */
    setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(client);
}

/* The first byte chooses how the request starts. "@" stands for the server's name. */
static void try_text(const char *text, size_t length) {
    static const char *const starts[] = {
        "",
        "GET / HTTP/1.1\r\n",
        "GET / HTTP/1.1\r\nHost: @\r\n",
        "POST /run HTTP/1.1\r\nHost: @\r\n",
        "POST /run HTTP/1.1\r\nHost: @\r\nTransfer-Encoding: chunked\r\n\r\n",
        "POST /run HTTP/1.1\r\nHost: @\r\nContent-Length: 1048577\r\n\r\n"};
    if (!length) return;
    gyre_text given = {&gyre_malloc_or_exit}, request = given, response = given, port = given;
    size_t start = (unsigned char)text[0] % GYRE_COUNT(starts);
    gyre_text_add_string(&given, starts[start]);
    gyre_text_add(&given, text + 1, length - 1);
    gyre_text_format(&port, ":%u", gyre_server_port(server));
    gyre_text_add_string(&request, "");
    for (size_t i = 0; i < given.length; i++)
        if (given.bytes[i] == '@')
            gyre_text_format(&request, "localhost%s", port.bytes);
        else
            gyre_text_add(&request, given.bytes + i, 1);
    if (start == GYRE_COUNT(starts) - 1) gyre_text_add_repeated(&request, ' ', 1 << 20);
    exchange(&request, &response);
    if (strstr(gyre_text_string(&response), " 200 "))
        assert(start != GYRE_COUNT(starts) - 1 &&
               memmem(request.bytes, request.length, port.bytes, port.length));
    gyre_text_free(&given);
    gyre_text_free(&request);
    gyre_text_free(&response);
    gyre_text_free(&port);
}
