/* Real HTTP. libcurl and what it needs take longer to load than most runs last, so it is loaded at
 * first use. It follows no redirect: each comes back through the list of allowed hosts. */
#include "host/network/answer.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CERTIFICATES "/cacert.pem"

static struct {
    CURL *handle; /* Kept, for its open connections. */
    CURL *(*init)(void);
    void (*reset)(CURL *handle);
    CURLcode (*set)(CURL *handle, CURLoption option, ...);
    CURLcode (*perform)(CURL *handle);
    CURLcode (*get)(CURL *handle, CURLINFO what, ...);
    struct curl_header *(*next_header)(CURL *handle, unsigned origin, int request,
                                       struct curl_header *last);
    const char *(*describe)(CURLcode code);
    struct curl_slist *(*append)(struct curl_slist *list, const char *line);
    void (*free_list)(struct curl_slist *list);
    char certificates[PATH_MAX + sizeof CERTIFICATES];
} curl;

/* libcurl looks for them where it was first unpacked, so `make install` puts a copy beside it. */
static void find_installed_certificates(void *library) {
    if (dlinfo(library, RTLD_DI_ORIGIN, curl.certificates)) return;
    memcpy(curl.certificates + strlen(curl.certificates), CERTIFICATES, sizeof CERTIFICATES);
    if (access(curl.certificates, R_OK)) curl.certificates[0] = '\0';
}

static bool load_curl(void) {
    if (curl.handle) return true;
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library && !(library = dlopen(GYRE_LIBCURL, RTLD_LAZY))) return false;
    find_installed_certificates(library);
    curl.init = dlsym(library, "curl_easy_init");
    curl.reset = dlsym(library, "curl_easy_reset");
    curl.set = dlsym(library, "curl_easy_setopt");
    curl.perform = dlsym(library, "curl_easy_perform");
    curl.get = dlsym(library, "curl_easy_getinfo");
    curl.next_header = dlsym(library, "curl_easy_nextheader");
    curl.describe = dlsym(library, "curl_easy_strerror");
    curl.append = dlsym(library, "curl_slist_append");
    curl.free_list = dlsym(library, "curl_slist_free_all");
    return curl.next_header && (curl.handle = curl.init());
}

typedef struct {
    gyre_answer *answer;
    size_t size_limit;
    bool is_too_large;
} transfer;

/* Only for the status text, which libcurl does not keep. The last status line is the response's. */
static size_t on_header(char *line, size_t unit, size_t length, void *data) {
    gyre_answer *answer = ((transfer *)data)->answer;
    if (length < 5 || memcmp(line, "HTTP/", 5) != 0) return length;
    char *copy = gyre_copy_text(&gyre_malloc_or_exit, line, length);
    const char *text = copy + strcspn(copy, " ");
    text += strspn(text, " ");
    text += strspn(text, "0123456789");
    text += strspn(text, " ");
    gyre_text_truncate(&answer->status_text, 0);
    gyre_text_add(&answer->status_text, text, strcspn(text, "\r\n"));
    gyre_release(&gyre_malloc_or_exit, copy);
    return length;
}

/* The callback is also given trailers, and the headers of a proxy and of interim responses. */
static void read_head(gyre_answer *answer) {
    long status = 0;
    curl.get(curl.handle, CURLINFO_RESPONSE_CODE, &status);
    answer->resource.status = (int)status;
    for (struct curl_header *each = NULL;
         (each = curl.next_header(curl.handle, CURLH_HEADER, -1, each));)
        gyre_answer_add_header(answer, each->name, each->value);
}

static size_t on_body(char *bytes, size_t unit, size_t length, void *data) {
    transfer *self = data;
    self->is_too_large = self->answer->body.length + length > self->size_limit;
    if (self->is_too_large) return CURL_WRITEFUNC_ERROR;
    gyre_text_add(&self->answer->body, bytes, length);
    return length;
}

static struct curl_slist *add_line(struct curl_slist *lines, const char *line) {
    if (!(lines = curl.append(lines, line))) gyre_exit_for_memory();
    return lines;
}

static struct curl_slist *header_lines(gyre_headers headers) {
    struct curl_slist *lines = add_line(NULL, "Expect:");
    if (!gyre_headers_get(headers, "content-type")) lines = add_line(lines, "Content-Type:");
    gyre_text line = {&gyre_malloc_or_exit};
    for (size_t i = 0; i < headers.count; i++) {
        gyre_header header = headers.items[i];
        gyre_text_truncate(&line, 0);
        gyre_text_format(&line, *header.value ? "%s: %s" : "%s;%s", header.name, header.value);
        lines = add_line(lines, line.bytes);
    }
    gyre_text_free(&line);
    return lines;
}

/* Browsers use no proxy for this machine, whatever the environment says. */
static bool is_loopback(const char *url) {
    const char *host = strstr(url, "//") + 2;
    size_t length = strcspn(host, ":/");
    size_t name = strlen("localhost");
    return strncmp(host, "[::1]", 5) == 0 ||
           (strncmp(host, "127.", 4) == 0 && strspn(host, "0123456789.") == length) ||
           (length >= name && strncmp(host + length - name, "localhost", name) == 0 &&
            strchr("./", host[(ptrdiff_t)(length - name) - 1]));
}

static void set_request(const gyre_request *request) {
    curl.set(curl.handle, CURLOPT_URL, request->url);
    curl.set(curl.handle, CURLOPT_PROTOCOLS_STR, "http,https");
    if (is_loopback(request->url)) curl.set(curl.handle, CURLOPT_PROXY, "");
    if (curl.certificates[0]) curl.set(curl.handle, CURLOPT_CAINFO, curl.certificates);
    curl.set(curl.handle, CURLOPT_USERAGENT, "gyre/" GYRE_VERSION);
    curl.set(curl.handle, CURLOPT_ACCEPT_ENCODING, "");
    curl.set(curl.handle, CURLOPT_NOSIGNAL, 1L);
    curl.set(curl.handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl.set(curl.handle, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
    if (request->body || strcmp(request->method, "POST") == 0 ||
        strcmp(request->method, "PUT") == 0) {
        curl.set(curl.handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_length);
        curl.set(curl.handle, CURLOPT_POSTFIELDS, request->body ? request->body : "");
    }
}

void gyre_answer_from_server(gyre_answer *answer, const gyre_request *request,
                             const gyre_limits *limits) {
    answer->resource.sampled = true;
    if (!load_curl()) {
        gyre_text_add_string(&answer->error, "--allow-net needs libcurl, version 7.85 or later");
        return;
    }
    transfer self = {answer, limits->source_mb << 20};
    struct curl_slist *lines = header_lines(request->headers);
    set_request(request);
    /* libcurl refuses a time whose milliseconds do not fit an int. */
    curl.set(curl.handle, CURLOPT_TIMEOUT, (long)GYRE_MIN(limits->fetch_seconds, INT_MAX / 1000));
    curl.set(curl.handle, CURLOPT_HTTPHEADER, lines);
    curl.set(curl.handle, CURLOPT_HEADERFUNCTION, on_header);
    curl.set(curl.handle, CURLOPT_HEADERDATA, &self);
    curl.set(curl.handle, CURLOPT_WRITEFUNCTION, on_body);
    curl.set(curl.handle, CURLOPT_WRITEDATA, &self);
    CURLcode code = curl.perform(curl.handle);
    if (code == CURLE_OK) read_head(answer);
    curl.reset(curl.handle);
    curl.free_list(lines);
    if (self.is_too_large)
        gyre_text_format(&answer->error,
                         "it is larger than %zu MB; raise the limit with --max-source",
                         (size_t)limits->source_mb);
    else if (code == CURLE_OPERATION_TIMEDOUT)
        gyre_text_format(&answer->error,
                         "it took more than %zu s; raise the limit with --max-fetch-seconds",
                         (size_t)limits->fetch_seconds);
    else if (code != CURLE_OK)
        gyre_text_add_string(&answer->error, curl.describe(code));
}
