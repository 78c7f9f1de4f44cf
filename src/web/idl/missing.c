#include "web/idl/missing.h"

#include "base/map.h"
#include "js/bindings/lacking.h"
#include "js/engine/lookups.h"

#include <stdlib.h>

const char *gyre_web_advice_for(const char *name) {
    static const char *const rows[][2] = {
        {"process", "this is Node's, so pass --host node; or use queueMicrotask, the nearest thing "
                    "to process.nextTick"},
        {"setImmediate clearImmediate",
         "this is Node's, so pass --host node; or use setTimeout or a MessageChannel"},
        {"require module exports",
         "this is CommonJS, so pass --host node; or use import and export"},
        {"__dirname __filename", "this is CommonJS; use import.meta.url in a module"},
        {"Buffer",
         "this is Node's, so pass --host node; or use Uint8Array, TextEncoder and TextDecoder"},
        {"global", "this is Node's, so pass --host node; or use globalThis"},
    };
    for (size_t i = 0; i < GYRE_COUNT(rows); i++)
        for (const char *at = rows[i][0]; *at; at += strspn(at, " ")) {
            size_t length = strcspn(at, " ");
            if (length == strlen(name) && !strncmp(at, name, length)) return rows[i][1];
            at += length;
        }
    return NULL;
}

enum { MOST_BUILDERS = 16 };

typedef struct {
    const gyre_js_names *names;
    gyre_global_builder *builders[MOST_BUILDERS];
    size_t builder_count;
    gyre_map settled; /* The names that have been built, or that script has taken over. */
    const char *assigning;
} watcher;

static void free_watcher(JSContext *ctx, void *state) {
    gyre_map_free(gyre_js_allocator(ctx), &((watcher *)state)->settled);
}

static watcher *watcher_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(watcher), NULL, free_watcher};
    return gyre_js_state(ctx, &type);
}

void gyre_web_offer_globals(JSContext *ctx, gyre_global_builder *build) {
    watcher *self = watcher_of(ctx);
    if (self->builder_count == MOST_BUILDERS) abort();
    self->builders[self->builder_count++] = build;
}

bool gyre_web_expose_named(JSContext *ctx, const char *name,
                           const gyre_js_interface *const *interfaces, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(interfaces[i]->name, name) != 0) continue;
        gyre_js_expose(ctx, interfaces[i]);
        return true;
    }
    return false;
}

static const gyre_js_names attributes = GYRE_GLOBAL_ATTRIBUTES;

typedef enum { LOOKING, REPLACING } purpose;

/* True if the global object now has the property. */
static bool supply(JSContext *viewer, JSValueConst global, JSAtom key, purpose why) {
    const char *name = gyre_engine_key_text(viewer, key);
    if (!name) return false;
    JSContext *ctx = ((gyre_js_object *)gyre_js_struct(viewer, global))->ctx;
    watcher *self = watcher_of(ctx);
    const char *known = gyre_js_find_name(self->names, name);
    if (known ? gyre_map_get(&self->settled, (uintptr_t)known) != NULL
              : !gyre_js_has_vendor_prefix(name) || name == self->assigning)
        return false;
    for (size_t i = 0; known && i < self->builder_count; i++) {
        if (!self->builders[i](ctx, known)) continue;
        gyre_map_set(gyre_js_allocator(ctx), &self->settled, (uintptr_t)known, self);
        return true;
    }
    /* A program that brings its own `WebTransport` acts here as it does in a browser. An attribute
     * has a setter, or takes no value. */
    if (why == LOOKING || (known && gyre_js_find_name(&attributes, known)))
        gyre_js_note_absent(ctx, NULL, name);
    if (why == REPLACING && known)
        gyre_map_set(gyre_js_allocator(ctx), &self->settled, (uintptr_t)known, self);
    return false;
}

static int find(JSContext *ctx, JSPropertyDescriptor *out, JSValueConst global, JSAtom key) {
    return supply(ctx, global, key, LOOKING) ? JS_GetOwnProperty(ctx, out, global, key) : false;
}

static int erase(JSContext *ctx, JSValueConst global, JSAtom key) {
    return supply(ctx, global, key, REPLACING) ? JS_DeleteProperty(ctx, global, key, 0) : true;
}

static int assign(JSContext *ctx, JSValueConst global, JSAtom key, JSValueConst value,
                  JSValueConst receiver, int flags) {
    if (supply(ctx, global, key, REPLACING))
        return JS_SetPropertyInternal(ctx, global, key, JS_DupValue(ctx, value), receiver, flags);
    watcher *self = watcher_of(((gyre_js_object *)gyre_js_struct(ctx, global))->ctx);
    self->assigning = gyre_engine_key_text(ctx, key);
    int status = gyre_js_set_above(ctx, global, key, value, receiver, flags);
    self->assigning = NULL;
    return status;
}

void gyre_web_watch_global(JSContext *ctx, const gyre_js_names *names) {
    static const JSClassExoticMethods methods = {find, gyre_js_list_incomplete, erase,
                                                 .set_property = assign};
    watcher_of(ctx)->names = names;
    gyre_engine_make_exotic(ctx, gyre_js_global(ctx), &methods);
}
