#include "host/network/answer.h"

#include <ctype.h>
#include <string.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

gyre_answer *gyre_answer_new(const char *method, const char *url) {
    gyre_answer *answer = gyre_allocate(memory, sizeof *answer);
    answer->url = answer->method = answer->status_text = answer->body = answer->error =
        answer->recorded_for = (gyre_text){memory};
    gyre_text_add_string(&answer->method, method);
    gyre_text_add(&answer->url, url, strcspn(url, "#"));
    answer->resource.latency = GYRE_LOCAL_LATENCY;
    return answer;
}

void gyre_answer_free(gyre_answer *answer) {
    if (!answer) return;
    GYRE_EACH (gyre_header, header, &answer->headers) {
        gyre_release(memory, (char *)header->name);
        gyre_release(memory, (char *)header->value);
    }
    GYRE_VECTOR_FREE(memory, &answer->headers);
    GYRE_EACH (gyre_socket_message, message, &answer->messages) gyre_text_free(&message->data);
    GYRE_VECTOR_FREE(memory, &answer->messages);
    gyre_text_free(&answer->url);
    gyre_text_free(&answer->method);
    gyre_text_free(&answer->status_text);
    gyre_text_free(&answer->body);
    gyre_text_free(&answer->error);
    gyre_text_free(&answer->recorded_for);
    gyre_release(memory, answer);
}

static void add_header(gyre_answer *answer, const char *name, size_t name_length, const char *value,
                       const char *end) {
    while (value < end && isspace((unsigned char)*value)) value++;
    while (value < end && isspace((unsigned char)end[-1])) end--;
    char *lower = gyre_copy_text(memory, name, name_length);
    for (char *at = lower; *at; at++) *at = (char)tolower((unsigned char)*at);
    gyre_header header = {lower, gyre_copy_text(memory, value, (size_t)(end - value))};
    GYRE_PUSH(memory, &answer->headers, header);
}

void gyre_answer_add_header(gyre_answer *answer, const char *name, const char *value) {
    add_header(answer, name, strlen(name), value, value + strlen(value));
}

void gyre_answer_add_header_line(gyre_answer *answer, const char *line, size_t length) {
    const char *colon = memchr(line, ':', length);
    if (colon && colon > line)
        add_header(answer, line, (size_t)(colon - line), colon + 1, line + length);
}

void gyre_answer_finish(gyre_answer *answer) {
    gyre_resource *resource = &answer->resource;
    resource->error = answer->error.bytes;
    resource->recorded_for = answer->recorded_for.bytes;
    resource->url = answer->url.bytes;
    resource->status_text = gyre_text_string(&answer->status_text);
    resource->headers = (gyre_headers){answer->headers.items, answer->headers.count};
    resource->messages = answer->messages.items;
    resource->message_count = answer->messages.count;
    if (resource->error) resource->status = 0;
    if (resource->bytes) return;
    resource->bytes = gyre_text_string(&answer->body);
    resource->length = answer->body.length;
}
