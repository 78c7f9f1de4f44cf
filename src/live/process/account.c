#include "live/process/account.h"

#include "wire/channel.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

gyre_live_event gyre_live_event_read(const char *bytes, size_t length) {
    gyre_live_event event = {.bytes = gyre_copy_text(memory, bytes, length), length};
    size_t at = GYRE_MIN(sizeof event.time, length);
    memcpy(&event.time, bytes, at);
    for (size_t i = 0; i < GYRE_LIVE_MOST_FIELDS; i++) {
        event.fields[i] = event.bytes + at;
        at = GYRE_MIN(at + strlen(event.fields[i]) + 1, length);
    }
    return event;
}

gyre_live_event gyre_live_event_copy(const gyre_live_event *event) {
    return gyre_live_event_read(event->bytes, event->length);
}

gyre_live_event gyre_live_event_failure(const gyre_live_event *start, const char *kind,
                                        const char *message) {
    const char *fields[] = {
        "result", start->fields[GYRE_LIVE_FILE], start->fields[GYRE_LIVE_NAME], "failed", kind,
        message};
    gyre_text bytes = {memory};
    gyre_text_add(&bytes, (const char *)&start->time, sizeof start->time);
    for (size_t i = 0; i < GYRE_COUNT(fields); i++)
        gyre_text_add(&bytes, fields[i], strlen(fields[i]) + 1);
    gyre_live_event event = gyre_live_event_read(bytes.bytes, bytes.length);
    gyre_text_free(&bytes);
    return event;
}

void gyre_live_event_free(gyre_live_event *event) {
    free(event->bytes);
    *event = (gyre_live_event){0};
}

bool gyre_live_event_is(const gyre_live_event *event, const char *what) {
    return strcmp(event->fields[0], what) == 0;
}

bool gyre_live_event_is_failure(const gyre_live_event *event) {
    return event && gyre_live_event_is(event, "result") &&
           strcmp(event->fields[GYRE_LIVE_STATUS], "failed") == 0;
}

bool gyre_live_same_test(const gyre_live_event *a, const gyre_live_event *b) {
    return strcmp(a->fields[GYRE_LIVE_NAME], b->fields[GYRE_LIVE_NAME]) == 0 &&
           strcmp(a->fields[GYRE_LIVE_FILE], b->fields[GYRE_LIVE_FILE]) == 0;
}

void gyre_live_events_free(gyre_live_events *events) {
    GYRE_EACH (gyre_live_event, event, events) gyre_live_event_free(event);
    GYRE_VECTOR_FREE(memory, events);
}

const gyre_live_event *gyre_live_find_result(const gyre_live_events *events,
                                             const gyre_live_event *test) {
    for (size_t i = events->count; i--;)
        if (gyre_live_event_is(&events->items[i], "result") &&
            gyre_live_same_test(&events->items[i], test))
            return &events->items[i];
    return NULL;
}

void gyre_live_account_free(gyre_live_account *account) {
    gyre_live_events_free(&account->events);
    GYRE_VECTOR_FREE(memory, &account->log);
    gyre_text_free(&account->output);
}

bool gyre_live_hear(int channel, gyre_say *what, gyre_text *bytes) {
    gyre_header header;
    int passed;
    if (!gyre_hear_header(channel, &header, &passed)) return false;
    *what = header.what;
    gyre_text_truncate(bytes, 0);
    return gyre_hear_bytes(channel, gyre_text_extend(bytes, header.length), header.length);
}
