/* A folder, served as a static web server would. */
#include "host/network/answer.h"

#include <stdio.h>
#include <string.h>

static const char *content_type(const char *name) {
    static const char *const types[][2] = {
        {".html", "text/html"},        {".htm", "text/html"},       {".js", "text/javascript"},
        {".mjs", "text/javascript"},   {".cjs", "text/javascript"}, {".json", "application/json"},
        {".map", "application/json"},  {".css", "text/css"},        {".txt", "text/plain"},
        {".md", "text/markdown"},      {".csv", "text/csv"},        {".xml", "application/xml"},
        {".svg", "image/svg+xml"},     {".png", "image/png"},       {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},       {".gif", "image/gif"},       {".webp", "image/webp"},
        {".avif", "image/avif"},       {".bmp", "image/bmp"},       {".ico", "image/x-icon"},
        {".wasm", "application/wasm"}, {".pdf", "application/pdf"}, {".woff2", "font/woff2"},
        {".ts", "text/javascript"},    {".mts", "text/javascript"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < GYRE_COUNT(types); i++)
        if (strcasecmp(extension, types[i][0]) == 0) return types[i][1];
    return "application/octet-stream";
}

static void set_status(gyre_answer *answer, int status, const char *text) {
    answer->resource.status = status;
    gyre_text_add_string(&answer->status_text, text);
}

static void refuse(gyre_answer *answer, int status, const char *text) {
    set_status(answer, status, text);
    gyre_text_add_string(&answer->body, text);
    gyre_answer_add_header(answer, "content-type", "text/plain");
}

/* NAME.headers, if there is one, has further headers for NAME. */
static void serve(gyre_answer *answer, gyre_files *folder, gyre_text *name, const gyre_file *file) {
    const char *type = content_type(name->bytes);
    set_status(answer, 200, "OK");
    answer->resource.bytes = file->bytes;
    answer->resource.length = file->length;
    answer->resource.is_decoded = gyre_files_added(folder, 0);
    gyre_text_add_string(name, ".headers");
    const gyre_file *extra = gyre_files_read_text(folder, name->bytes);
    for (size_t at = 0, length; !extra->problem && at < extra->length; at += length + 1) {
        length = strcspn(extra->bytes + at, "\n");
        gyre_answer_add_header_line(answer, extra->bytes + at, length);
    }
    gyre_headers given = {answer->headers.items, answer->headers.count};
    if (!gyre_headers_get(given, "content-type"))
        gyre_answer_add_header(answer, "content-type", type);
    char length[24];
    snprintf(length, sizeof length, "%zu", file->length);
    gyre_answer_add_header(answer, "content-length", length);
}

void gyre_answer_from_folder(gyre_answer *answer, gyre_files *folder) {
    const char *path = strchr(strstr(answer->url.bytes, "//") + 2, '/') + 1;
    size_t length = strcspn(path, "?");
    gyre_text name = {&gyre_malloc_or_exit};
    gyre_web_add_percent_decoded(&name, path, length);
    bool wants_index = !length || path[length - 1] == '/';
    if (wants_index) gyre_text_add_string(&name, "index.html");
    const gyre_file *file =
        strlen(name.bytes) == name.length ? gyre_files_read(folder, name.bytes) : NULL;
    if (file && file->is_folder && !wants_index) {
        set_status(answer, 301, "Moved Permanently");
        gyre_text_truncate(&name, 0);
        gyre_text_format(&name, "%.*s/%s", (int)(path + length - answer->url.bytes),
                         answer->url.bytes, path + length);
        gyre_answer_add_header(answer, "location", name.bytes);
    } else if (file && (file->is_too_large || file->is_withheld)) {
        gyre_text_format(&answer->error, "it %s", file->problem);
    } else if (!file || file->problem) {
        refuse(answer, 404, "Not Found");
    } else {
        serve(answer, folder, &name, file);
    }
    gyre_text_free(&name);
}
