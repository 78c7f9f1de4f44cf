/* What script.c and natives.c share. None of it is in the world's heap, which is never copied. */
#ifndef GYRE_EMBED_HOST_H
#define GYRE_EMBED_HOST_H

#include "base/vector.h"
#include "embed/memory.h"
#include "host/world.h"

#include <gyre/driver.h>
#include <gyre/script.h>

typedef struct {
    gyre_native *function;
    void *data;
    gyre_queue *queue; /* NULL unless it is async. */
} native;

struct gyre_script {
    gyre_sink sink;
    gyre_script_config config;
    gyre_program program;
    gyre_world *world;
    gyre_driver *driver;
    gyre_queue *evaluations;
    GYRE_VECTOR(native) natives;
    gyre_list calls, blocks;
    char *result, *error;
    gyre_status status;  /* Of the operation in progress. */
    gyre_status stopped; /* Why it can only be freed, or GYRE_OK. */
    bool busy;
};

/* Runs `action` where a limit can stop it, and returns the status that it leaves. */
gyre_status gyre_embed_enter(gyre_script *script, void (*action)(void *context), void *context);
/* Gives a string from gyre_embed_copy, or NULL for undefined. False with an exception pending. */
bool gyre_embed_to_json(JSContext *ctx, JSValueConst value, char **out);
char *gyre_embed_copy(const char *text);         /* With gyre_malloc_or_exit; see memory.h. */
void gyre_embed_free_calls(gyre_script *script); /* Once the world has gone. */

#endif
