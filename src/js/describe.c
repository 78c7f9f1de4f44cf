#include "js/describe.h"

#include "js/agent.h"

bool gyre_js_describe(JSContext *ctx, gyre_contents *contents, gyre_describe_object *describe) {
    gyre_canon *canon = gyre_contents_canon(contents);
    gyre_js *first = gyre_js_of(ctx)->first;
    gyre_guard_describe(first->config.guard, canon);
    for (gyre_js *js = first; js; js = js->next) {
        if (js->awaits_collection ||
            !gyre_contents_include_runtime(contents, js->runtime, describe))
            return false;
        GYRE_LEAVE_OUT(canon, js->waking_turn); /* It tells only of the turn in progress. */
        GYRE_LIST_EACH (gyre_realm, realm, &js->realms, link) {
            gyre_contents_include_realm(contents, realm->ctx);
            GYRE_EACH (gyre_realm_state, entry, &realm->states)
                if (entry->type->describe) entry->type->describe(entry->state, canon);
        }
    }
    gyre_canon_add_root(canon, first);
    return true;
}

void gyre_js_prepare_for_base(JSContext *ctx, bool may_veil) {
    if (gyre_js_of(ctx)->collection_observable) return;
    gyre_contents_intern_strings(ctx);
    if (may_veil) gyre_contents_veil_promises(ctx);
}
