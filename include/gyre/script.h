/* JavaScript on the loop, with the Web APIs of an empty page and no files or network.
 *
 * A script host belongs to the thread that made it. Values cross as JSON text in UTF-8, with NULL
 * for undefined. */
#ifndef GYRE_SCRIPT_H
#define GYRE_SCRIPT_H

#include <gyre/loop.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gyre_script gyre_script;
typedef struct gyre_call gyre_call;

typedef enum { GYRE_OUTPUT_LOG, GYRE_OUTPUT_WARNING, GYRE_OUTPUT_UNCAUGHT } gyre_output;

/* Zero stands for each default. */
typedef struct {
    bool virtual_clock; /* Timers then take no time, and the date and random numbers repeat. */
    /* Gets each console call or uncaught error, without a final newline: stdout and stderr. */
    void (*print)(void *data, gyre_output kind, const char *text, size_t length);
    void *data;
    uint32_t heap_mb;      /* 1,024. */
    uint32_t task_seconds; /* Of processor time: 10. */
} gyre_script_config;

/* `config` may be NULL. Once a function that takes the host has given GYRE_LIMIT_REACHED or
 * GYRE_NO_MEMORY, the host can only be freed. */
gyre_status gyre_script_new(const gyre_script_config *config, gyre_script **out);
/* Frees the calls that are still open, too. Not from one of its callbacks. Accepts NULL. */
void gyre_script_free(gyre_script *script);

/* Runs a classic script as the next task, with its microtasks. Unless `result` is NULL, it gets the
 * script's value, which lasts until the next evaluation. */
gyre_status gyre_script_evaluate(gyre_script *script, const char *text, const char *name,
                                 const char **result);
/* What was behind the last GYRE_SCRIPT_ERROR or GYRE_LIMIT_REACHED. */
const char *gyre_script_error(const gyre_script *script);

/* Native functions. Each call must be ended once, by gyre_call_return or gyre_call_throw. */
typedef void gyre_native(gyre_call *call, void *data);
/* A global function, which ends its call before it returns. */
gyre_status gyre_script_define(gyre_script *script, const char *name, gyre_native *function,
                               void *data);
/* One that gives script a promise. Its call may be ended at any time and on any thread; a task on
 * `source` then settles the promise. An open call keeps the host from finishing. */
gyre_status gyre_script_define_async(gyre_script *script, const char *name, gyre_source source,
                                     gyre_native *function, void *data);

/* Arguments last until the call is ended. Past the last they are undefined. */
size_t gyre_call_count(const gyre_call *call);
const char *gyre_call_json(const gyre_call *call, size_t index);
/* NULL if it is no string, or holds a NUL. */
const char *gyre_call_string(const gyre_call *call, size_t index);
double gyre_call_number(const gyre_call *call, size_t index); /* NaN if it is no number. */

/* These copy their text, and end the call whatever they return. Script gets a SyntaxError for bad
 * JSON, and an Error for a throw. */
gyre_status gyre_call_return(gyre_call *call, const char *json);
gyre_status gyre_call_return_string(gyre_call *call, const char *text);
gyre_status gyre_call_throw(gyre_call *call, const char *message);

/* Takes turns until nothing is left. GYRE_SCRIPT_ERROR if any of them left an error uncaught. */
gyre_status gyre_script_run(gyre_script *script);
/* For an outer loop, as in driver.h. `*step` is set on GYRE_OK and on GYRE_SCRIPT_ERROR. */
gyre_status gyre_script_try_step(gyre_script *script, gyre_step *step);
int gyre_script_descriptor(const gyre_script *script);
int gyre_script_timeout_ms(gyre_script *script);

#ifdef __cplusplus
}
#endif

#endif
