/* A page, as a host sees it. */
#ifndef GYRE_DOM_PAGE_DOM_H
#define GYRE_DOM_PAGE_DOM_H

#include "js/modules/modules.h"

typedef enum { GYRE_CLICK, GYRE_TYPE, GYRE_SCROLL, GYRE_RESIZE } gyre_action_kind;

/* Something that the user does once the page has loaded. */
typedef struct {
    gyre_action_kind kind;
    const char *selector; /* NULL for the window. */
    const char *text;
    double x, y;
    gyre_time at; /* The earliest time, or 0 for soon after the action before it. */
} gyre_action;

typedef enum {
    GYRE_PAGE_DIRTIED, /* The first change since the last layout. */
    GYRE_PAGE_STYLED,
    GYRE_PAGE_LAID_OUT,
    GYRE_PAGE_THRASHED, /* Comes with each forced layout that is reported. */
    GYRE_PAGE_SHEET_FETCHED,
} gyre_page_event_kind;

typedef struct {
    gyre_page_event_kind kind;
    JSContext *ctx; /* The window. */
    bool forced;    /* By the script on the stack, and not as a step of a frame. */
    const char
        *sheet; /* The text of a linked style sheet. They are numbered from 0 as they come. */
} gyre_page_event;

/* Observing changes nothing: a frame that script has no part in is never asked for. */
typedef struct gyre_page_observer gyre_page_observer;
struct gyre_page_observer {
    void (*observe)(gyre_page_observer *self, const gyre_page_event *event);
};

/* It lives outside the heap, and serves every schedule. */
typedef struct {
    gyre_module_loader *loader;
    bool hidden;
    const gyre_action *actions;
    size_t action_count;
    gyre_page_observer *observer; /* May be NULL. */
    uint64_t changes;             /* Starts at 0. For src/dom's own use. */
} gyre_page_host;

/* Makes a new realm the top-level window, showing an empty body that is still being parsed. */
void gyre_dom_open(JSContext *ctx, gyre_page_host *host, const char *url);
/* In the first task, call one of these: to parse a document in its place, or before running a lone
 * script, to have loading go on after it. */
void gyre_dom_parse(JSContext *ctx, const char *html, size_t length);
void gyre_dom_end_body(JSContext *ctx);
/* Call when no task is left. Fails the run if an action never found its element. */
void gyre_dom_finish(JSContext *ctx);

/* Two states of a page with one version are the same, even in different schedules. */
uint64_t gyre_dom_version(JSContext *ctx);
void gyre_dom_describe(JSContext *ctx, struct gyre_canon *canon); /* Leaves that out of a state. */
/* Adds the window's document as an outcome has it (see GYRE_WITH_STATE), or nothing for the empty
 * page of a lone script. Runs no script. */
void gyre_dom_add_page(gyre_text *out, JSContext *ctx);
/* The same as a screen would show it (see GYRE_AS_PAINTED). */
void gyre_dom_add_painted(gyre_text *out, JSContext *ctx);
bool gyre_dom_awaits_sheets(JSContext *ctx);

#endif
