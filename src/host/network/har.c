/* HTTP Archives, as browsers save them. The engine reads the JSON, in a runtime of its own. */
#include "host/network/answer.h"
#include "web/encoding/encoding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

typedef struct {
    gyre_files *folder; /* The archive's, where Playwright may keep the bodies. */
    gyre_recordings *recordings;
    gyre_text page; /* Its origin, if the first entry is a page. */
} reader;

/* The value at a dotted path, or undefined. */
static JSValue value_at(JSContext *ctx, JSValueConst object, const char *path) {
    JSValue value = JS_DupValue(ctx, object);
    for (size_t length; *path; path += length + (path[length] == '.')) {
        JSAtom name = JS_NewAtomLen(ctx, path, length = strcspn(path, "."));
        JSValue next = JS_IsObject(value) ? JS_GetProperty(ctx, value, name) : JS_UNDEFINED;
        JS_FreeAtom(ctx, name);
        JS_FreeValue(ctx, value);
        value = next;
    }
    return value;
}

/* Replaces `text` with the string there. False, leaving it empty, if there is none. */
static bool text_at(JSContext *ctx, JSValueConst object, const char *path, gyre_text *text) {
    JSValue value = value_at(ctx, object, path);
    size_t length;
    const char *string = JS_IsString(value) ? JS_ToCStringLen(ctx, &length, value) : NULL;
    gyre_text_truncate(text, 0);
    gyre_text_add(text, string ? string : "", string ? length : 0);
    JS_FreeCString(ctx, string);
    JS_FreeValue(ctx, value);
    return string;
}

static double number_at(JSContext *ctx, JSValueConst object, const char *path) {
    JSValue value = value_at(ctx, object, path);
    double number = NAN;
    if (JS_IsNumber(value) || JS_IsString(value)) JS_ToFloat64(ctx, &number, value);
    JS_FreeValue(ctx, value);
    return number;
}

static void add_if_missing(gyre_answer *answer, const char *name, const gyre_text *value) {
    gyre_headers given = {answer->headers.items, answer->headers.count};
    if (value->length && !gyre_headers_get(given, name))
        gyre_answer_add_header(answer, name, value->bytes);
}

static void read_headers(JSContext *ctx, JSValueConst entry, gyre_answer *answer) {
    gyre_text name = {memory}, value = {memory};
    JSValue headers = value_at(ctx, entry, "response.headers");
    double count = JS_IsArray(ctx, headers) ? number_at(ctx, headers, "length") : 0;
    for (uint32_t i = 0; i < count; i++) {
        JSValue header = JS_GetPropertyUint32(ctx, headers, i);
        if (text_at(ctx, header, "name", &name) && text_at(ctx, header, "value", &value) &&
            name.bytes[0] != ':') /* Those are HTTP/2's own. */
            gyre_answer_add_header(answer, name.bytes, value.bytes);
        JS_FreeValue(ctx, header);
    }
    text_at(ctx, entry, "response.content.mimeType", &value);
    if (strcmp(value.bytes, "x-unknown") != 0) add_if_missing(answer, "content-type", &value);
    text_at(ctx, entry, "response.redirectURL", &value);
    add_if_missing(answer, "location", &value);
    JS_FreeValue(ctx, headers);
    gyre_text_free(&name);
    gyre_text_free(&value);
}

/* Only a plain name, so that an archive can reach nothing but what lies beside it. */
static bool read_side_file(JSContext *ctx, const reader *self, JSValueConst entry, const char *path,
                           gyre_text *body) {
    gyre_text name = {memory};
    bool is_named =
        text_at(ctx, entry, path, &name) && *name.bytes != '.' && !strchr(name.bytes, '/');
    const gyre_file *file =
        is_named && self->folder ? gyre_files_read(self->folder, name.bytes) : NULL;
    gyre_text_free(&name);
    if (file && !file->problem) gyre_text_add(body, file->bytes, file->length);
    return file && !file->problem;
}

/* Playwright gives a size of -1 when it does not know. */
static bool had_body(JSContext *ctx, JSValueConst entry, const gyre_answer *answer, double status) {
    if (status == 204 || status == 205 || strcmp(answer->method.bytes, "HEAD") == 0) return false;
    gyre_headers headers = {answer->headers.items, answer->headers.count};
    const char *length = gyre_headers_get(headers, "content-length");
    double size = number_at(ctx, entry, "response.content.size");
    return size > 0 || (length ? strtod(length, NULL) > 0 : size < 0);
}

/* Playwright's mark, and that of Chrome's DevTools. */
static bool broke_off(JSContext *ctx, JSValueConst entry) {
    gyre_text reason = {memory};
    if (!text_at(ctx, entry, "response._failureText", &reason))
        text_at(ctx, entry, "response._error", &reason);
    /* That is the page's own doing, as when it leaves a body unread. */
    bool failed = reason.length && strcmp(reason.bytes, "net::ERR_ABORTED") != 0;
    gyre_text_free(&reason);
    return failed;
}

static void add_origin(gyre_text *origin, const char *url) {
    const char *host = strstr(url, "://");
    gyre_text_add(origin, url, host ? (size_t)(host + 3 - url) + strcspn(host + 3, "/?") : 0);
}

/* Who asked is in the request's Origin header, if it had one, and is otherwise the page. */
static void find_asker(JSContext *ctx, const reader *self, JSValueConst entry,
                       gyre_answer *answer) {
    gyre_text name = {memory}, own = {memory}, *asker = &answer->recorded_for;
    gyre_text_add_string(asker, gyre_text_string(&self->page));
    JSValue headers = value_at(ctx, entry, "request.headers");
    double count = JS_IsArray(ctx, headers) ? number_at(ctx, headers, "length") : 0;
    for (uint32_t i = 0; i < count; i++) {
        JSValue header = JS_GetPropertyUint32(ctx, headers, i);
        if (text_at(ctx, header, "name", &name) && strcasecmp(name.bytes, "origin") == 0)
            text_at(ctx, header, "value", asker);
        JS_FreeValue(ctx, header);
    }
    add_origin(&own, answer->url.bytes);
    if (!asker->length || strcmp(asker->bytes, own.bytes) == 0) gyre_text_free(asker);
    JS_FreeValue(ctx, headers);
    gyre_text_free(&name);
    gyre_text_free(&own);
}

/* `last` is the time of the message before, in ms. */
static void read_message(JSContext *ctx, JSValueConst item, double *last, gyre_answer *answer) {
    double opcode = number_at(ctx, item, "opcode"), time = number_at(ctx, item, "time");
    gyre_text type = {memory};
    gyre_socket_message message = {{memory}, .is_binary = opcode == 2};
    text_at(ctx, item, "type", &type);
    message.is_sent = strcmp(type.bytes, "send") == 0;
    bool is_message = (message.is_sent || strcmp(type.bytes, "receive") == 0) &&
                      (opcode == 1 || opcode == 2 || isnan(opcode));
    gyre_text_free(&type);
    if (!is_message) return;
    if ((!text_at(ctx, item, "data", &message.data) ||
         (message.is_binary && !gyre_web_decode_base64(&message.data))) &&
        !answer->error.length)
        gyre_text_add_string(&answer->error, "a message of it in the HAR file has no valid data");
    if (time < 1e11) time *= 1000; /* Chromium counts in seconds, and Playwright in ms. */
    message.gap = time > *last && time - *last < 1e9 ? (gyre_time)((time - *last) * GYRE_MS) : 0;
    if (!answer->messages.count) message.gap = GYRE_MS;
    *last = time;
    GYRE_PUSH(memory, &answer->messages, message);
}

/* Playwright may keep the messages in a file, one to a line. */
static void read_socket(JSContext *ctx, const reader *self, JSValueConst entry,
                        gyre_answer *answer) {
    JSValue list = value_at(ctx, entry, "_webSocketMessages");
    double last = NAN, count = JS_IsArray(ctx, list) ? number_at(ctx, list, "length") : 0;
    for (uint32_t i = 0; i < count; i++) {
        JSValue item = JS_GetPropertyUint32(ctx, list, i);
        read_message(ctx, item, &last, answer);
        JS_FreeValue(ctx, item);
    }
    JS_FreeValue(ctx, list);
    gyre_text lines = {memory};
    read_side_file(ctx, self, entry, "response.content._file", &lines);
    for (char *rest = lines.bytes, *line;
         (line = strsep(&rest, "\n")) && *line && !answer->error.length;) {
        JSValue item = JS_ParseJSON(ctx, line, strlen(line), "");
        if (JS_IsException(item)) {
            item = JS_GetException(ctx);
            gyre_text_add_string(&answer->error, "the file of its messages is not JSON");
        }
        read_message(ctx, item, &last, answer);
        JS_FreeValue(ctx, item);
    }
    gyre_text_free(&lines);
    read_headers(ctx, entry, answer);
    if (number_at(ctx, entry, "response.status") != 101 && !answer->error.length)
        gyre_text_add_string(&answer->error, "it failed when it was recorded");
    answer->resource.status = 101;
    answer->resource.recorded = true;
    gyre_answer_finish(answer);
}

/* Chromium saves an event stream's events in the place of its body. */
static bool read_events(JSContext *ctx, JSValueConst entry, gyre_text *body) {
    JSValue list = value_at(ctx, entry, "_eventSourceMessages");
    double count = JS_IsArray(ctx, list) ? number_at(ctx, list, "length") : 0;
    gyre_text field = {memory};
    for (uint32_t i = 0; i < count; i++) {
        JSValue item = JS_GetPropertyUint32(ctx, list, i);
        if (text_at(ctx, item, "eventName", &field) && field.length &&
            strcmp(field.bytes, "message") != 0)
            gyre_text_format(body, "event: %s\n", field.bytes);
        if (text_at(ctx, item, "eventId", &field) && field.length)
            gyre_text_format(body, "id: %s\n", field.bytes);
        text_at(ctx, item, "data", &field);
        for (char *rest = field.bytes; rest;)
            gyre_text_format(body, "data: %s\n", strsep(&rest, "\n"));
        gyre_text_add_string(body, "\n");
        JS_FreeValue(ctx, item);
    }
    gyre_text_free(&field);
    JS_FreeValue(ctx, list);
    return count > 0;
}

static void read_response(JSContext *ctx, const reader *self, JSValueConst entry,
                          gyre_answer *answer) {
    double status = number_at(ctx, entry, "response.status"), time = number_at(ctx, entry, "time");
    gyre_text encoding = {memory};
    text_at(ctx, entry, "response.statusText", &answer->status_text);
    text_at(ctx, entry, "response.content.encoding", &encoding);
    read_headers(ctx, entry, answer);
    find_asker(ctx, self, entry, answer);
    bool has_text = text_at(ctx, entry, "response.content.text", &answer->body);
    bool has_body =
        has_text || read_side_file(ctx, self, entry, "response.content._file", &answer->body);
    bool is_base64 = answer->body.length && has_text && strcasecmp(encoding.bytes, "base64") == 0;
    if (!answer->body.length) has_body |= read_events(ctx, entry, &answer->body);
    answer->resource.is_decoded = has_text && !is_base64;
    if (status == 304) { /* The page was given what the cache held, and so was the archive. */
        status = 200;
        gyre_text_truncate(&answer->status_text, 0);
        gyre_text_add_string(&answer->status_text, "OK");
    }
    if (!(status >= 200 && status <= 999) || broke_off(ctx, entry))
        gyre_text_add_string(&answer->error, "it failed when it was recorded");
    else if (!has_body && status / 100 < 3 && had_body(ctx, entry, answer, status))
        gyre_text_add_string(&answer->error, "the HAR file has it, but was saved without its body");
    else if (is_base64 && !gyre_web_decode_base64(&answer->body))
        gyre_text_add_string(&answer->error, "its body in the HAR file is not valid base64");
    else
        answer->resource.status = (int)status;
    if (time > 0 && time < 1e9) answer->resource.latency = (gyre_time)(time * GYRE_MS);
    answer->resource.recorded = true;
    gyre_answer_finish(answer);
    gyre_text_free(&encoding);
}

/* Tools other than browsers may save a URL as it was typed. */
static void escape_url(gyre_text *url) {
    gyre_text escaped = {memory};
    gyre_text_add_string(&escaped, "");
    for (const unsigned char *at = (const unsigned char *)url->bytes; *at; at++)
        if (*at > ' ' && *at < 0x7f)
            gyre_text_add(&escaped, (const char *)at, 1);
        else
            gyre_text_format(&escaped, "%%%02X", *at);
    gyre_text_free(url);
    *url = escaped;
}

static bool read_entry(JSContext *ctx, reader *self, JSValueConst entry, bool is_first) {
    gyre_text url = {memory}, method = {memory};
    bool ok = text_at(ctx, entry, "request.url", &url);
    if (ok) {
        escape_url(&url);
        bool has_method = text_at(ctx, entry, "request.method", &method);
        bool is_socket =
            gyre_starts_with(url.bytes, "ws://") || gyre_starts_with(url.bytes, "wss://");
        if (is_socket) {
            gyre_text http = {memory};
            gyre_text_format(&http, "http%s", url.bytes + strlen("ws"));
            gyre_text_free(&url);
            url = http;
        }
        gyre_recording added = {gyre_answer_new(is_socket    ? GYRE_SOCKET_METHOD
                                                : has_method ? method.bytes
                                                             : "GET",
                                                url.bytes),
                                {memory}};
        text_at(ctx, entry, "request.postData.text", &added.request_body);
        if (!added.request_body.length)
            read_side_file(ctx, self, entry, "request.postData._file", &added.request_body);
        (is_socket ? read_socket : read_response)(ctx, self, entry, added.answer);
        const char *type = gyre_headers_get(added.answer->resource.headers, "content-type");
        if (is_first && type && gyre_starts_with(type, "text/html"))
            add_origin(&self->page, url.bytes);
        GYRE_PUSH(memory, self->recordings, added);
    }
    gyre_text_free(&url);
    gyre_text_free(&method);
    return ok;
}

static void read_log(JSContext *ctx, JSValueConst archive, const char *path, reader *self,
                     gyre_text *error) {
    JSValue entries = value_at(ctx, archive, "log.entries");
    if (!JS_IsArray(ctx, entries))
        gyre_text_format(error, "%s is not a HAR file: it has no log.entries", path);
    double count = number_at(ctx, entries, "length");
    for (uint32_t i = 0; !error->length && i < count; i++) {
        JSValue entry = JS_GetPropertyUint32(ctx, entries, i);
        if (!read_entry(ctx, self, entry, i == 0))
            gyre_text_format(error, "entry %u of %s has no request.url", i + 1, path);
        JS_FreeValue(ctx, entry);
    }
    JS_FreeValue(ctx, entries);
}

bool gyre_read_har(const char *path, size_t most_mb, gyre_recordings *recordings,
                   gyre_text *error) {
    gyre_files *files = gyre_files_open(path, NULL, (gyre_size_limit){most_mb, "--max-har"}, error);
    if (!files) return false;
    const gyre_file *file = gyre_files_read_text(files, gyre_files_entry(files));
    JSRuntime *runtime = JS_NewRuntime();
    JSContext *ctx = runtime ? JS_NewContext(runtime) : NULL;
    if (!ctx) gyre_exit_for_memory();
    JSValue archive = JS_ParseJSON(ctx, file->bytes, file->length, path);
    if (JS_IsException(archive)) {
        JSValue thrown = JS_GetException(ctx);
        gyre_text message = {memory};
        text_at(ctx, thrown, "message", &message);
        gyre_text_format(error, "%s is not a HAR file, because it is not JSON: %s", path,
                         message.bytes);
        double line = number_at(ctx, thrown, "lineNumber");
        if (line > 0) gyre_text_format(error, " (line %.0f)", line);
        gyre_text_free(&message);
        JS_FreeValue(ctx, thrown);
    } else {
        gyre_text folder = {memory};
        const char *slash = strrchr(path, '/');
        gyre_text_format(&folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
        reader self = {
            gyre_files_open_folder(folder.bytes, (gyre_size_limit){most_mb, "--max-har"}),
            recordings,
            {memory}};
        read_log(ctx, archive, path, &self, error);
        gyre_files_free(self.folder);
        gyre_text_free(&self.page);
        gyre_text_free(&folder);
    }
    JS_FreeValue(ctx, archive);
    JS_FreeContext(ctx);
    JS_FreeRuntime(runtime);
    gyre_files_free(files);
    return !error->length;
}
