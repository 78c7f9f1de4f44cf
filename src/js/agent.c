/* Agents, their realms, and the state that APIs keep in a realm. */
#include "js/agent.h"
#include "js/engine/engine.h"

/* The engine collects when its heap has grown by half. Small programs need not pay for that. */
#define COLLECTION_HEADROOM ((size_t)8 << 20)

_Thread_local JSContext *gyre_js_running_realm;

static void collect_at(gyre_js *js, size_t size) {
    JS_SetGCThreshold(js->runtime, js->collects_at = size);
}

gyre_js *gyre_js_new(const gyre_js_config *config) {
    gyre_allocator *allocator = gyre_guard_allocator(config->guard);
    gyre_js *js = gyre_allocate(allocator, sizeof *js);
    js->config = *config;
    js->first = js->last = js;
    js->unfinished_lines[0] = js->unfinished_lines[1] = (gyre_text){allocator};
    js->allocator = allocator;
    js->heap = gyre_guard_heap(config->guard);
    js->random_state = gyre_mix(0, config->random_seed);
    js->runtime = gyre_guard_new_runtime(js);
    JS_SetRuntimeOpaque(js->runtime, js);
    collect_at(js, COLLECTION_HEADROOM);
    gyre_js_register_object_class(js);
    return js;
}

gyre_js *gyre_js_new_sibling(JSContext *ctx, const char *loop_name) {
    gyre_js *parent = gyre_js_of(ctx), *first = parent->first;
    gyre_js_config config = parent->config;
    gyre_loop_new_sibling(parent->config.loop, loop_name, &config.loop);
    config.random_seed = gyre_mix(config.random_seed, ++parent->children);
    gyre_js *js = gyre_js_new(&config);
    js->first = first;
    return first->last = first->last->next = js;
}

void gyre_js_set_manners(gyre_js *js, gyre_js_manners manners) {
    js->config.manners = manners;
}

const gyre_js_manners *gyre_js_manners_of(JSContext *ctx) {
    return &gyre_js_of(ctx)->config.manners;
}

JSContext *gyre_js_new_realm(gyre_js *js) {
    gyre_realm *realm = gyre_allocate(js->allocator, sizeof *realm);
    JSContext *running = gyre_js_running_realm;
    gyre_js_running_realm = NULL; /* The engine reads the clock here, and script does not see it. */
    JSContext *ctx = realm->ctx = JS_NewContext(js->runtime);
    if (!ctx) js->allocator->resize(js->allocator, NULL, SIZE_MAX);
    realm->js = js;
    realm->global = JS_GetGlobalObject(ctx);
    JS_SetContextOpaque(ctx, realm);
    gyre_list_append(&js->realms, &realm->link);
    if (js != js->first && js->realms.first == &realm->link) {
        /* The engine measures the stack from where it was made, which may be deep in a script. */
        gyre_engine_share_stack(ctx, js->first->runtime);
        gyre_guard_lend_stack(ctx, 1); /* Room to be set up there. */
    }
    gyre_engine_poll_after(ctx, 1);
    gyre_js_install_outside(ctx);
    gyre_js_install_repairs(ctx);
    gyre_js_running_realm = running;
    return ctx;
}

static void free_states(gyre_js *js) {
    GYRE_LIST_EACH (gyre_realm, realm, &js->realms, link) {
        for (size_t i = realm->states.count; i--;) {
            gyre_realm_state entry = realm->states.items[i];
            if (entry.type->free) entry.type->free(realm->ctx, entry.state);
        }
        gyre_js_free_global_object(realm);
        JS_FreeValue(realm->ctx, realm->global);
    }
}

static void free_engine(gyre_js *js) {
    GYRE_LIST_EACH (gyre_realm, realm, &js->realms, link) JS_FreeContext(realm->ctx);
    JS_FreeAtomRT(js->runtime, js->probe_key);
    JS_FreeRuntime(js->runtime);
}

static void free_memory(gyre_js *js) {
    GYRE_LIST_EACH (gyre_realm, realm, &js->realms, link) {
        GYRE_EACH (gyre_realm_state, entry, &realm->states)
            gyre_release(js->allocator, entry->state);
        GYRE_VECTOR_FREE(js->allocator, &realm->states);
        gyre_map_free(js->allocator, &realm->state_of_type);
        gyre_release(js->allocator, realm);
    }
    for (int i = 0; i < 2; i++) gyre_text_free(&js->unfinished_lines[i]);
    gyre_release(js->allocator, js);
}

/* Agents point at one another's memory, so each stage is done for all before the next. */
void gyre_js_free(gyre_js *first) {
    gyre_js_running_realm = NULL;
    for (gyre_js *js = first->next; js; js = js->next) gyre_loop_clear(js->config.loop);
    for (gyre_js *js = first; js; js = js->next) free_states(js);
    for (gyre_js *js = first; js; js = js->next) free_engine(js);
    for (gyre_js *js = first->next, *next; js; js = next) {
        next = js->next;
        gyre_loop_free(js->config.loop);
        free_memory(js);
    }
    free_memory(first);
}

void gyre_js_forget_agents(void) {
    gyre_js_running_realm = NULL;
}

void gyre_js_resume_in(JSContext *ctx) {
    gyre_js_running_realm = ctx;
}

static void collect(gyre_js *js) {
    JS_RunGC(js->runtime);
    collect_at(js, 2 * gyre_heap_used(js->heap) + COLLECTION_HEADROOM);
}

void gyre_js_pace_collector(gyre_js *js, size_t room) {
    size_t next = gyre_engine_collection_threshold(js->runtime), live = next / 3 * 2;
    if (next == js->collects_at || js->collection_observable) return;
    bool was_futile = live > js->collects_at / 8 * 7;
    collect_at(js, was_futile ? GYRE_MAX(next, live + GYRE_MIN(7 * live, room / 4)) : next);
}

void gyre_js_prepare_for_snapshots(gyre_js *js) {
    for (; js; js = js->next)
        if (!js->collection_observable) collect(js);
}

void gyre_js_expose_collection(JSContext *ctx) {
    gyre_js *js = gyre_js_of(ctx);
    if (!js->collection_observable) collect(js);
    js->collection_observable = true;
}

void *gyre_js_state(JSContext *ctx, const gyre_js_state_type *type) {
    gyre_realm *realm = gyre_realm_of(ctx);
    void *state = gyre_map_get(&realm->state_of_type, (uintptr_t)type);
    if (state) return state;
    gyre_allocator *allocator = realm->js->allocator;
    state = gyre_allocate(allocator, type->size);
    gyre_map_set(allocator, &realm->state_of_type, (uintptr_t)type, state);
    GYRE_PUSH(allocator, &realm->states, (gyre_realm_state){type, state});
    if (type->init) type->init(ctx, state);
    return state;
}

void *gyre_js_shared_state(JSContext *ctx, const gyre_js_state_type *type) {
    gyre_link *first_realm = gyre_js_of(ctx)->first->realms.first;
    return gyre_js_state(GYRE_LIST_ITEM(first_realm, gyre_realm, link)->ctx, type);
}

gyre_network *gyre_js_network(JSContext *ctx) {
    return gyre_js_of(ctx)->config.network;
}

JSContext *gyre_js_first_realm(JSContext *ctx) {
    return GYRE_CONTAINER(gyre_js_of(ctx)->realms.first, gyre_realm, link)->ctx;
}

void *gyre_js_agent_state(JSContext *ctx, const gyre_js_state_type *type) {
    return gyre_js_state(gyre_js_first_realm(ctx), type);
}

static void leave_states(void *data) {
    const gyre_realm *realm = data;
    for (size_t i = 0; i < realm->states.count; i++) {
        gyre_realm_state entry = realm->states.items[i];
        if (entry.type->leave) entry.type->leave(realm->ctx, entry.state);
    }
}

void gyre_js_leave_if_closed(JSContext *ctx) {
    static const gyre_work_type work = {"realm closed", leave_states};
    gyre_realm *realm = gyre_realm_of(ctx);
    gyre_loop *loop = realm->js->config.loop;
    if (!realm->closed && !gyre_loop_is_closed(loop)) return;
    if (realm->js->depth && !realm->js->halted)
        gyre_loop_after_checkpoint(loop, (gyre_work){&work, realm});
    else
        leave_states(realm);
}

void gyre_js_close_realm(JSContext *ctx) {
    gyre_realm_of(ctx)->closed = true;
    gyre_js_leave_if_closed(ctx);
}

bool gyre_js_realm_is_closed(JSContext *ctx) {
    return gyre_realm_of(ctx)->closed;
}

gyre_js *gyre_js_of(JSContext *ctx) {
    return gyre_realm_of(ctx)->js;
}

gyre_loop *gyre_js_loop(JSContext *ctx) {
    return gyre_js_of(ctx)->config.loop;
}

gyre_allocator *gyre_js_allocator(JSContext *ctx) {
    return gyre_js_of(ctx)->allocator;
}

JSValueConst gyre_js_global(JSContext *ctx) {
    return gyre_realm_of(ctx)->global;
}

void gyre_js_free_values(JSContext *ctx, gyre_js_values *values) {
    GYRE_EACH (JSValue, value, values) JS_FreeValue(ctx, *value);
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), values);
}
