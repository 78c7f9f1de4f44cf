/* A response that owns its parts, and the three things that make one. For network.c alone. */
#ifndef GYRE_HOST_NETWORK_ANSWER_H
#define GYRE_HOST_NETWORK_ANSWER_H

#include "base/vector.h"
#include "host/files.h"
#include "js/limits.h"
#include "web/loading/resource.h"

typedef struct {
    gyre_resource resource;
    gyre_text url, method, status_text, body, error, recorded_for;
    GYRE_VECTOR(gyre_header) headers;
    GYRE_VECTOR(gyre_socket_message) messages;
} gyre_answer;

typedef GYRE_VECTOR(gyre_answer *) gyre_answers;

gyre_answer *gyre_answer_new(const char *method, const char *url);
void gyre_answer_free(gyre_answer *answer); /* Accepts NULL. */
void gyre_answer_add_header(gyre_answer *answer, const char *name, const char *value);
/* Takes "Name: value" with any line ending, and passes over any other line. */
void gyre_answer_add_header_line(gyre_answer *answer, const char *line, size_t length);
void gyre_answer_finish(gyre_answer *answer); /* Points `resource` at the parts. */

void gyre_answer_from_folder(gyre_answer *answer, gyre_files *folder);
void gyre_answer_from_server(gyre_answer *answer, const gyre_request *request,
                             const gyre_limits *limits);

typedef struct {
    gyre_answer *answer;
    gyre_text request_body;
} gyre_recording;
typedef GYRE_VECTOR(gyre_recording) gyre_recordings;

/* Appends the entries of a HAR file. False with a message in `error`. */
bool gyre_read_har(const char *path, size_t most_mb, gyre_recordings *recordings, gyre_text *error);

#endif
