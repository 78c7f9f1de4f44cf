/* Real HTTP. libcurl and what it needs take longer to load than most runs last, so it is loaded at
 * first use. It follows no redirect: each comes back through the list of allowed hosts. */
#include "host/answer.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TIMEOUT_SECONDS 30L
#define CERTIFICATES "/cacert.pem"

static struct {
    CURL *handle; /* Kept, for its open connections. */
    CURL *(*init)(void);
    void (*reset)(CURL *handle);
    CURLcode (*set)(CURL *handle, CURLoption option, ...);
    CURLcode (*perform)(CURL *handle);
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
    curl.describe = dlsym(library, "curl_easy_strerror");
    curl.append = dlsym(library, "curl_slist_append");
    curl.free_list = dlsym(library, "curl_slist_free_all");
    return (curl.handle = curl.init());
}

typedef struct {
    gyre_answer *answer;
    size_t size_limit;
} transfer;

static size_t on_header(char *line, size_t unit, size_t length, void *data) {
    gyre_answer *answer = ((transfer *)data)->answer;
    if (length < 5 || memcmp(line, "HTTP/", 5) != 0) {
        gyre_answer_add_header_line(answer, line, length);
        return length;
    }
    gyre_answer_clear_headers(answer); /* Those of an interim response. */
    char *copy = gyre_copy_text(&gyre_malloc_or_exit, line, length), *text;
    answer->resource.status = (int)strtol(copy + strcspn(copy, " "), &text, 10);
    text += strspn(text, " ");
    gyre_text_truncate(&answer->status_text, 0);
    gyre_text_add(&answer->status_text, text, strcspn(text, "\r\n"));
    gyre_release(&gyre_malloc_or_exit, copy);
    return length;
}

static size_t on_body(char *bytes, size_t unit, size_t length, void *data) {
    transfer *self = data;
    if (self->answer->body.length + length > self->size_limit) return CURL_WRITEFUNC_ERROR;
    gyre_text_add(&self->answer->body, bytes, length);
    return length;
}

static struct curl_slist *header_lines(gyre_headers headers) {
    struct curl_slist *lines = curl.append(NULL, "Expect:");
    if (!gyre_headers_get(headers, "content-type")) lines = curl.append(lines, "Content-Type:");
    gyre_text line = {&gyre_malloc_or_exit};
    for (size_t i = 0; i < headers.count; i++) {
        gyre_header header = headers.items[i];
        gyre_text_truncate(&line, 0);
        gyre_text_format(&line, *header.value ? "%s: %s" : "%s;%s", header.name, header.value);
        lines = curl.append(lines, line.bytes);
    }
    gyre_text_free(&line);
    return lines;
}

/* Browsers use no proxy for this machine, whatever the environment says. */
static bool is_loopback(const char *url) {
    const char *host = strstr(url, "//") + 2;
    size_t length = strcspn(host, ":/");
    return strncmp(host, "[::1]", 5) == 0 || (length == 9 && (strncmp(host, "localhost", 9) == 0 ||
                                                              strncmp(host, "127.0.0.1", 9) == 0));
}

static void set_request(const gyre_request *request) {
    curl.set(curl.handle, CURLOPT_URL, request->url);
    curl.set(curl.handle, CURLOPT_PROTOCOLS_STR, "http,https");
    if (is_loopback(request->url)) curl.set(curl.handle, CURLOPT_PROXY, "");
    if (curl.certificates[0]) curl.set(curl.handle, CURLOPT_CAINFO, curl.certificates);
    curl.set(curl.handle, CURLOPT_USERAGENT, "gyre/" GYRE_VERSION);
    curl.set(curl.handle, CURLOPT_ACCEPT_ENCODING, "");
    curl.set(curl.handle, CURLOPT_NOSIGNAL, 1L);
    curl.set(curl.handle, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl.set(curl.handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl.set(curl.handle, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
    if (request->body || strcmp(request->method, "POST") == 0 ||
        strcmp(request->method, "PUT") == 0) {
        curl.set(curl.handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_length);
        curl.set(curl.handle, CURLOPT_POSTFIELDS, request->body ? request->body : "");
    }
}

void gyre_answer_from_server(gyre_answer *answer, const gyre_request *request, size_t size_limit) {
    answer->resource.sampled = true;
    if (!load_curl()) {
        gyre_text_add_string(&answer->error, "--allow-net needs libcurl, which is not installed");
        return;
    }
    transfer self = {answer, size_limit};
    struct curl_slist *lines = header_lines(request->headers);
    set_request(request);
    curl.set(curl.handle, CURLOPT_HTTPHEADER, lines);
    curl.set(curl.handle, CURLOPT_HEADERFUNCTION, on_header);
    curl.set(curl.handle, CURLOPT_HEADERDATA, &self);
    curl.set(curl.handle, CURLOPT_WRITEFUNCTION, on_body);
    curl.set(curl.handle, CURLOPT_WRITEDATA, &self);
    CURLcode code = curl.perform(curl.handle);
    curl.reset(curl.handle);
    curl.free_list(lines);
    if (code == CURLE_WRITE_ERROR)
        gyre_text_format(&answer->error,
                         "it is larger than %zu MB; raise the limit with --max-source",
                         size_limit >> 20);
    else if (code != CURLE_OK)
        gyre_text_add_string(&answer->error, curl.describe(code));
}
