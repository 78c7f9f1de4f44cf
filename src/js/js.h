/* JavaScript on the loop: agents, realms, and the one door through which script is called.
 *
 * Everything here lives in one heap, which a search copies and restores. So state that changes is
 * allocated with gyre_js_allocator or the engine's js_malloc, never with malloc and never in a
 * static variable. Neither allocator returns NULL: running out of memory stops the program.
 *
 * JSValue parameters are owned (the callee frees them); JSValueConst ones are borrowed. */
#ifndef GYRE_JS_JS_H
#define GYRE_JS_JS_H

#include "base/memory/heap.h"
#include "base/text.h"
#include "js/engine/slots.h"

#include <gyre/loop.h>
#include <quickjs.h>

/* One engine runtime on one loop. A realm is a JSContext. */
typedef struct gyre_js gyre_js;
typedef struct gyre_guard gyre_guard;
typedef struct gyre_site_mapper gyre_site_mapper;
typedef struct gyre_network gyre_network; /* See web/resource.h. */

typedef enum { GYRE_STDOUT, GYRE_STDERR } gyre_stream;

/* Where the visible effects of a program go. It lives outside the heap. */
typedef struct gyre_sink gyre_sink;
struct gyre_sink {
    /* One console call, without the final newline. */
    void (*print)(gyre_sink *self, gyre_stream stream, const char *text, size_t length);
    /* `summary` is one line; `report` adds the place, the source line and the stack. */
    void (*fail)(gyre_sink *self, const char *summary, const char *report);
    /* Script saw one value out of many that were possible. `what` is a static string. */
    void (*sample)(gyre_sink *self, const char *what);
    /* Something that the user should know and that is no part of the outcome. */
    void (*note)(gyre_sink *self, const char *text);
    /* The page as the run left it, in HTML, unless it is empty. May be NULL. */
    void (*page)(gyre_sink *self, const char *html, size_t length);
};

/* Where the hosts differ in what they share. All false is a browser. See host/profile.c. */
typedef struct {
    bool is_only_v8;          /* So what V8 does against the standard needs no remark. */
    bool sorts_by_timsort;    /* Or else by Powersort. */
    bool has_no_origin;       /* So no load is cross-origin. */
    bool reads_in_microtasks; /* A blob or a body that is in memory needs no task. */
    bool has_error_codes;     /* An invalid URL's error has `code` and `input`. */
    bool is_server;           /* So script may set and see any header. */
    bool has_events_of_node;  /* EventTarget and AbortSignal have its ways, not the standard's. */
} gyre_js_manners;

typedef struct {
    gyre_loop *loop;
    gyre_sink *sink;
    gyre_guard *guard;
    int64_t epoch_ms; /* The date at the loop's time 0. */
    uint64_t random_seed;
    gyre_network *network;
    gyre_site_mapper *mapper; /* May be NULL. */
    gyre_js_manners manners;
} gyre_js_config;

gyre_js *gyre_js_new(const gyre_js_config *config);
void gyre_js_free(gyre_js *first); /* Clear its loop first. Frees its realms and siblings. */
/* A further agent, on a new sibling of the realm's loop. The first agent owns and frees both. */
gyre_js *gyre_js_new_sibling(JSContext *ctx, const char *loop_name);
/* Call when a heap is discarded with agents still in it. */
void gyre_js_forget_agents(void);
/* Call when the heap may have gone back to a snapshot, in which the last realm to run did not
 * exist. */
void gyre_js_resume_in(JSContext *ctx);
JSContext *gyre_js_new_realm(gyre_js *js);
const gyre_js_manners *gyre_js_manners_of(JSContext *ctx);
void gyre_js_set_manners(gyre_js *js, gyre_js_manners manners); /* Before it has a realm. */
/* Aborts the agent's script, if any is on the stack, and silences it for good. */
void gyre_js_halt(JSContext *ctx);
bool gyre_js_is_halted(JSContext *ctx);
JSValue gyre_js_throw_halt(JSContext *ctx); /* For a native function that has halted its caller. */
/* Sends the agent's output to `sink`, which may be in the heap, and returns the one that it had. */
gyre_sink *gyre_js_divert_sink(JSContext *ctx, gyre_sink *sink);
/* Collects garbage now and puts off the next collection, which would touch every page. */
void gyre_js_prepare_for_snapshots(gyre_js *js);

gyre_js *gyre_js_of(JSContext *ctx);
gyre_loop *gyre_js_loop(JSContext *ctx);
gyre_allocator *gyre_js_allocator(JSContext *ctx);
gyre_network *gyre_js_network(JSContext *ctx);
JSValueConst gyre_js_global(JSContext *ctx);

struct gyre_canon;

/* An API's state in a realm: zeroed when first asked for, then given to `init`. `free` runs when
 * the realm ends, after the loop has dropped its work but before objects are finalized; the memory
 * itself stays valid until they are. Either function may be NULL. */
typedef struct {
    size_t size;
    void (*init)(JSContext *ctx, void *state);
    void (*free)(JSContext *ctx, void *state);
    /* For a search that compares states, in which all of it counts unless this leaves some out. */
    void (*describe)(void *state, struct gyre_canon *canon);
    /* Gives up what other realms may be waiting for, as its document or its worker goes away. */
    void (*leave)(JSContext *ctx, void *state);
} gyre_js_state_type;
void *gyre_js_state(JSContext *ctx, const gyre_js_state_type *type);
/* The same for state that every agent shares. It holds no JSValue. */
void *gyre_js_shared_state(JSContext *ctx, const gyre_js_state_type *type);
/* State that all of an agent's realms share. The first realm keeps it. */
JSContext *gyre_js_first_realm(JSContext *ctx);
void *gyre_js_agent_state(JSContext *ctx, const gyre_js_state_type *type);

/* For a realm whose document is gone: the door no longer calls script for it. */
void gyre_js_close_realm(JSContext *ctx);
bool gyre_js_realm_is_closed(JSContext *ctx);
/* If the realm or its loop is closed, calls `leave` on its states once its script has stopped. Call
 * it again on taking something that others may wait for. */
void gyre_js_leave_if_closed(JSContext *ctx);
/* The realm in which a callback was made; `ctx` for one that is no function. */
JSContext *gyre_js_realm_of_callback(JSContext *ctx, JSValueConst callback);
JSContext *gyre_js_realm_of_promise(JSContext *ctx, JSValueConst promise); /* Likewise. */
/* HTML, #concept-incumbent-everything: the realm of the innermost script, or else `ctx`. */
JSContext *gyre_js_incumbent(JSContext *ctx);
bool gyre_js_stack_is_empty(JSContext *ctx);

/* The door. When the stack becomes empty, these perform a microtask checkpoint. */

/* Web IDL's "rethrow": returns JS_EXCEPTION with the exception pending. */
JSValue gyre_js_call(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                     JSValueConst *argv);
/* Web IDL's "report": an exception is reported, and the result is then JS_UNDEFINED. */
JSValue gyre_js_call_reporting(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                               JSValueConst *argv);
/* The same, but the result is then JS_EXCEPTION, with none pending. */
JSValue gyre_js_call_listener(JSContext *ctx, JSValueConst function, JSValueConst self, int argc,
                              JSValueConst *argv);
/* For C that runs script some other way (a getter, a promise's resolve function) from a task:
 * bracket it, so that no checkpoint happens while it is on the stack. Leaving is a checkpoint. */
void gyre_js_enter(JSContext *ctx);
void gyre_js_leave(JSContext *ctx);
/* Runs a classic script and reports what it throws. `text` ends in a NUL. */
void gyre_js_run_script(JSContext *ctx, const char *text, size_t length, const char *name);
/* The same for a script that has been compiled, or JS_EXCEPTION if it did not compile. */
void gyre_js_run_compiled(JSContext *ctx, JSValue compiled);
/* A script between these two is a CommonJS module. Reports show it without them. */
#define GYRE_COMMONJS_PREFIX "(function (exports, require, module, __filename, __dirname) {"
#define GYRE_COMMONJS_SUFFIX "\n})"
/* Calls `function` with no arguments in a microtask, and reports what it throws. */
void gyre_js_queue_microtask(JSContext *ctx, JSValueConst function);
/* Adds handlers to a native promise, as `await` does: script cannot interfere. */
void gyre_js_react(JSContext *ctx, JSValueConst promise, JSValue on_fulfilled, JSValue on_rejected);

/* A number that follows the program through `await`, `then` and queueMicrotask: each such callback
 * runs with the value that was current when it was registered. It is 0 when a task starts. */
uint32_t gyre_js_continuation(JSContext *ctx);
void gyre_js_set_continuation(JSContext *ctx, uint32_t value);

/* Errors */

typedef struct {
    char file[256]; /* Empty if unknown. */
    int line, column;
    bool is_library; /* A source map has moved it to a source in its ignore list. */
} gyre_js_site;

/* Reports show places in the source that a file was generated from. Script does not see them. */
struct gyre_site_mapper {
    /* Returns that source's text, which is empty if unknown, or NULL if it left the site alone. */
    const char *(*map)(gyre_site_mapper *self, JSContext *ctx, gyre_js_site *site);
};
const char *gyre_js_map_site(JSContext *ctx, gyre_js_site *site);
/* Does so for each line of `frames`, as gyre_js_add_current_stack writes them. */
void gyre_js_add_mapped_frames(JSContext *ctx, gyre_text *text, const char *frames);

/* Says that what is compiled under the name `file` are pieces of this text, each padded so that
 * it stands at its own line and column. */
void gyre_js_set_document_source(JSContext *ctx, const char *file, const char *text, size_t length);
const char *gyre_js_document_source(JSContext *ctx, const char *file,
                                    size_t *length); /* Or NULL. */

/* The innermost line of the program that is on the stack. Costs a backtrace. */
gyre_js_site gyre_js_current_site(JSContext *ctx);
/* The same, but outside node_modules if any line is. */
gyre_js_site gyre_js_authors_site(JSContext *ctx);
/* Adds the frames now on the stack, as in an error's `stack`: a "    at ..." line for each. */
void gyre_js_add_current_stack(JSContext *ctx, gyre_text *text);
/* Adds a line for each of the innermost calls outside node_modules: "find('ca', …)". Runs no
 * script. */
void gyre_js_add_current_calls(JSContext *ctx, gyre_text *text);
/* Where an error object was made; failing that, where the value was thrown, if known. */
gyre_js_site gyre_js_error_site(JSContext *ctx, JSValueConst error);

/* The text that was compiled under the name `file`, as its author wrote it, or NULL. */
const char *gyre_js_source_text(JSContext *ctx, const char *file, size_t *length);

/* Call as a promise is rejected: gives a reason that is no error the place of the rejection. */
void gyre_js_place_rejection(JSContext *ctx, JSValueConst reason);

/* Gets the first look at each reported exception. Returns true if the program dealt with it. */
typedef bool gyre_js_error_handler(JSContext *ctx, JSValueConst error);
void gyre_js_set_error_handler(JSContext *ctx, gyre_js_error_handler *handler);
/* HTML, #report-an-exception */
void gyre_js_report(JSContext *ctx, JSValueConst error);
void gyre_js_report_pending(JSContext *ctx);
/* Makes `error` part of the outcome. `prefix` is "Uncaught" or "Uncaught (in promise)". */
void gyre_js_fail(JSContext *ctx, const char *prefix, JSValueConst error);
/* The same in two steps, for an error that another agent may yet handle. */
void gyre_js_describe_failure(JSContext *ctx, const char *prefix, JSValueConst error,
                              gyre_text *summary, gyre_text *report);
void gyre_js_record_failure(JSContext *ctx, const char *summary, const char *report);
/* The place that such a report is headed with, if any. */
gyre_js_site gyre_js_site_of_report(const char *summary, const char *report);
/* As JS_ThrowTypeError, which cuts a message at 255 bytes. Use it where one holds a path or a URL.
 */
JSValue gyre_js_throw_type_error(JSContext *ctx, const char *format, ...) GYRE_PRINTF(2, 3);
/* An Error or a TypeError, whatever script has done to those globals. */
JSValue gyre_js_new_error(JSContext *ctx, bool is_type_error, const char *message);
/* A TypeError that says more than a real engine would, so that to read its message is sampled. */
JSValue gyre_js_new_load_error(JSContext *ctx, const char *message);
/* JS_ParseJSON, with V8's words for a fault. `JSON.parse` calls it too. */
JSValue gyre_js_parse_json(JSContext *ctx, const char *text, size_t length, const char *name);
/* Whether Node's library has given the object the registered symbol `mark`. */
bool gyre_js_has_mark(JSContext *ctx, JSValueConst object, const char *mark);
/* Throws "WHAT is not provided by gyre: INSTEAD". */
JSValue gyre_js_refuse(JSContext *ctx, const char *what, const char *instead);
JSCFunction gyre_js_refuse_for_glue; /* The same, with the two texts as its arguments. */

/* What script can see of the world outside */

void gyre_js_print(JSContext *ctx, gyre_stream stream, const char *text, size_t length);
/* Prints whole lines, and keeps the rest for the next output or the halt. */
void gyre_js_write(JSContext *ctx, gyre_stream stream, const char *text, size_t length);
void gyre_js_note(JSContext *ctx, const char *text);
/* The same, unless this realm has left that note already. */
void gyre_js_note_once(JSContext *ctx, const char *format, ...) GYRE_PRINTF(2, 3);
/* Call whenever script is shown a value that might have been another: "random numbers". */
void gyre_js_sample(JSContext *ctx, const char *what);
#define GYRE_SAMPLED_CLOCK "the clock"
#define GYRE_SAMPLED_RANDOM "random numbers"
/* These three do that themselves. Times are in milliseconds since the loop began. */
double gyre_js_read_clock(JSContext *ctx);
double gyre_js_reveal_time(JSContext *ctx, gyre_time *noted); /* See gyre_loop_reveal_time. */
uint64_t gyre_js_random(JSContext *ctx);
int64_t gyre_js_epoch_ms(JSContext *ctx); /* The date at the realm's time 0. */
void gyre_js_start_time(JSContext *ctx);  /* Makes the realm's times count from now. */
/* Call on sending another agent something that it may act on before this turn is over. */
void gyre_js_wake_other_agent(JSContext *ctx);

void gyre_js_free_values(JSContext *ctx, gyre_js_values *values);

#endif
