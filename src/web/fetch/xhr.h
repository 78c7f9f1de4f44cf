/* Between xhr.c, which has the interfaces, and xhr_send.c, which has a request's progress. */
#ifndef GYRE_WEB_FETCH_XHR_H
#define GYRE_WEB_FETCH_XHR_H

#include "web/fetch/fetch.h"
#include "web/loading/exchange.h"

enum { XHR_UNSENT, XHR_OPENED, XHR_HEADERS_RECEIVED, XHR_LOADING, XHR_DONE };

typedef struct {
    gyre_target target;
    gyre_target *upload;
    gyre_header_list *request_headers, *response_headers; /* The second is NULL until they come. */
    JSValue held_upload, held_request_headers, held_response_headers;
    JSValue response; /* Uninitialized until it is asked for. */
    gyre_text method, url, override_type;
    bool has_blob;        /* As in gyre_request. */
    gyre_resource answer; /* Its length is that of what has arrived. */
    gyre_text received;   /* What a server script has sent. */
    const char *content_type;
    size_t total;
    gyre_exchange *exchange;
    gyre_task *timer;
    gyre_time sent_at;
    size_t body_length;
    uint32_t timeout_ms;
    uint32_t
        attempt; /* Changes when a request ends or is replaced, as a listener may bring about. */
    int state, response_type;
    bool sending, synchronous, with_credentials, uploading;
} gyre_xhr;

JSValue gyre_xhr_send(gyre_xhr *self, JSValueConst given);
void gyre_xhr_set_state(gyre_xhr *self, int state);
void gyre_xhr_start_timer(gyre_xhr *self);
/* Ends any request in progress without a word, and forgets its response. */
void gyre_xhr_reset(gyre_xhr *self);
/* XMLHttpRequest, #request-error-steps, for an asynchronous request. */
void gyre_xhr_fail(gyre_xhr *self, const char *event);

#endif
