/* A window with its document: the top-level one, or a frame's. It lasts as long as its realm. */
#ifndef GYRE_DOM_PAGE_PAGE_H
#define GYRE_DOM_PAGE_PAGE_H

#include "dom/page/dom.h"
#include "dom/tree/hooks.h"
#include "web/window.h"

typedef enum {
    GYRE_PARSING,
    GYRE_RUNNING_DEFERRED,
    GYRE_CONTENT_QUEUED,
    GYRE_AWAITING_LOADS,
    GYRE_LOAD_QUEUED,
    GYRE_FIRING_LOAD,
    GYRE_LOADED,
} gyre_stage;

struct gyre_page {
    JSContext *ctx;
    gyre_page_host *host;
    gyre_document *document; /* Counted. For a lone script, NULL until that asks for it. */

    gyre_page *top, *parent;
    gyre_page *successor; /* What its frame went on to show. */
    gyre_page *original;  /* What its frame showed first. */
    gyre_list frames;
    gyre_link sibling;
    gyre_node *container; /* Its iframe, which may be another agent's. NULL once it is closed. */
    bool closed, is_initial, is_leaving_origin, forbids_scripts;

    gyre_stage stage;
    bool window_is_held;                   /* Another window's script has been given it. */
    bool parser_is_pausing;                /* For no reason but that other tasks may run. */
    bool markup_follows, parser_might_lag; /* See partial_page.c. */
    bool is_lone_script, watches_loading;
    size_t load_delays;
    size_t blocking_sheets; /* HTML, #script-blocking-style-sheet-set */
    gyre_queue *parser_queue;
    gyre_text source, source_name; /* The document's text, while scripts may come from it. */
    const char *encoding;          /* As the document declared it, or NULL. */
    size_t source_cursor;
    gyre_node *unprepared_script, *blocking_script; /* Counted. */
    gyre_node *current_script;
    gyre_nodes deferred_scripts, ordered_scripts;
    int ignores_writes; /* HTML, #ignore-destructive-writes-counter */
    uint32_t unnamed_scripts;

    bool animates, hears_animations, sheets_set_display, sheets_set_visibility, sheets_may_hide;
    enum { GYRE_NO_AUTOFOCUS, GYRE_AUTOFOCUS_WANTED, GYRE_AUTOFOCUS_DONE } autofocus;
    uint64_t version;         /* Of the whole tree of frames; kept by the top. */
    uint32_t sheets_fetched;  /* Likewise. */
    bool frames_have_history; /* Likewise. */
    bool action_waits;
    struct gyre_screen *screen; /* See layout.h. */
};

/* page.c */
gyre_page *gyre_page_of(JSContext *ctx);
gyre_page *gyre_new_page(JSContext *ctx, gyre_page_host *host, gyre_page *parent,
                         const char *origin, const char *url);
void gyre_page_new_document(gyre_page *page, const char *url);
const char *gyre_page_url(const gyre_page *page);
void gyre_page_set_url(gyre_page *page, const char *url);
/* Tree order over the frames within `root`. */
gyre_page *gyre_next_page(const gyre_page *page, const gyre_page *root);
/* Script has done something that depends on how far loading has got. */
void gyre_page_reveal_stage(gyre_page *page);
const char *gyre_ready_state(const gyre_document *document);
void gyre_restart_loading(gyre_page *page);
void gyre_end_parsing(gyre_page *page);
void gyre_run_deferred(gyre_page *page);
void gyre_delay_load(gyre_page *page);
void gyre_end_delay(gyre_page *page);

/* Work for a page and one of its nodes, which may be NULL. It is skipped once the page is closed.
 */
typedef struct {
    gyre_work_type work;
    void (*run)(gyre_page *page, gyre_node *node);
    size_t handle_offset; /* Where the node keeps the task, which is cleared as it starts; or 0. */
} gyre_job_type;
void gyre_run_job(void *job);
void gyre_drop_job(void *job);
#define GYRE_JOB(id, name, ...) \
    static const gyre_job_type id = {{name, gyre_run_job, gyre_drop_job}, __VA_ARGS__}
gyre_work gyre_job(gyre_page *page, const gyre_job_type *type, gyre_node *node);
void gyre_post_job(gyre_page *page, gyre_source source, const gyre_job_type *type, gyre_node *node);
/* Posts a step that usually comes next, though the standard lets any task go before it. */
void gyre_continue_loading(gyre_page *page, const gyre_job_type *step);

/* globals.c */
void gyre_install_dom(JSContext *ctx);

/* parser.c */
void gyre_parse_page(gyre_page *page, const char *html, size_t length);
void gyre_resume_parsing(gyre_page *page);

/* scripts.c */
typedef enum { GYRE_SCRIPTS_PARSED, GYRE_SCRIPTS_INERT, GYRE_SCRIPTS_FREE } gyre_script_fate;
void gyre_set_script_fate(gyre_node *element, gyre_script_fate fate); /* Ignores other elements. */
void gyre_prepare_script(gyre_node *element);
bool gyre_script_is_ready(const gyre_node *element);
void gyre_execute_script(gyre_node *element);
/* Where `text` next stands in the document's source, right after one of `openers`, or 0. */
size_t gyre_locate_in_source(gyre_page *page, const char *text, size_t length, const char *openers);
/* Starts the text to compile: `prefix`, padded so that it ends at `offset`. Adds its name too. */
void gyre_place_in_source(gyre_page *page, size_t offset, const char *prefix, gyre_text *code,
                          gyre_text *name);

/* module_map.c */
void gyre_install_module_loader(gyre_page *page);
bool gyre_module_is_intact(JSContext *ctx, const char *url, const char *integrity);
void gyre_register_import_map(gyre_page *page, const gyre_text *json);
/* Runs a module and reports what it throws. False if it, or an import, could not be fetched. */
bool gyre_run_page_module(gyre_page *page, const gyre_text *code, const char *name);

/* loads.c */
void gyre_note_failed_load(JSContext *ctx, const char *url, const char *error, int status);
int gyre_sheet_number(const gyre_node *link); /* Of the style sheet that it applies, or -1. */
void gyre_image_size(const gyre_node *image, double *width, double *height);

/* frames.c and windows.c */
gyre_page *gyre_frame_page(const gyre_node *element); /* NULL unless it is an iframe with one. */
void gyre_navigate_frame(gyre_page *frame, const char *url);
void gyre_abort_navigation(gyre_page *page);
void gyre_frame_loaded(gyre_page *frame);
void gyre_run_javascript_url(gyre_page *page, const char *url);
/* A page's window, as script in `viewer` may see it. Borrowed. */
gyre_target *gyre_window_seen_from(JSContext *viewer, gyre_page *page);
bool gyre_is_near(JSContext *viewer, const gyre_page *page); /* Of the same origin and agent. */
void gyre_install_window_family(JSContext *ctx);
extern const gyre_window_hooks gyre_page_hooks;

/* history.c, location.c, storage.c, dialogs.c and navigator.c */
void gyre_install_history(JSContext *ctx);
/* Goes to a fragment, or for a frame to another document. May throw in `ctx`. */
bool gyre_is_fragment_of(const gyre_page *page, const char *url);
JSValue gyre_navigate(JSContext *ctx, gyre_page *page, const char *url, bool replace);
void gyre_install_location(JSContext *ctx);
JSValue gyre_location_get(JSContext *ctx, JSValueConst self);
JSValue gyre_location_set(JSContext *ctx, const gyre_js_object *location, JSValueConst value,
                          int part);
/* Sets one attribute of a parsed URL, as the URL class does, and adds the result. */
bool gyre_change_url(JSContext *ctx, gyre_text *out, const char *url, const char *part,
                     JSValueConst value);
#define GYRE_URL_PARTS \
    "href", "origin", "protocol", "host", "hostname", "port", "pathname", "search", "hash"
void gyre_install_storage(JSContext *ctx);
JSValue gyre_cookie_get(JSContext *ctx, void *object);
JSValue gyre_cookie_set(JSContext *ctx, void *object, JSValueConst value);
void gyre_install_dialogs(JSContext *ctx);
void gyre_install_navigator(JSContext *ctx);

/* serialize.c */
typedef enum { GYRE_INNER, GYRE_OUTER, GYRE_WITH_STATE, GYRE_AS_PAINTED } gyre_markup;
/* GYRE_WITH_STATE is for outcomes. It adds the values of controls and the documents of frames. It
 * leaves out script elements and the line breaks between tags, which nobody sees.
 * GYRE_AS_PAINTED is for pictures. It has every element that a selector could count, with the state
 * that shows, and nothing within those whose content never does. */
void gyre_serialize(gyre_text *out, gyre_node *node, gyre_markup what);

/* focus.c and input.c */
void gyre_request_focus_steps(gyre_page *page); /* Of the next frame, after a change. */
void gyre_start_actions(gyre_page *page);
bool gyre_has_actions_left(const gyre_page *page);
void gyre_look_for_action_target(gyre_page *page); /* While `action_waits`, after a change. */

/* layout.c */
void gyre_dirty_layout(gyre_page *page);

#endif
