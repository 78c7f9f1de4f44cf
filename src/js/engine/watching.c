/* Notices when script looks at what fingerprints leave out. cmake/quickjs.cmake sends all of the
 * engine's uses of six functions here. */
#include "js/engine/reading.h"

int JS_GetOwnPropertyNamesInternal(JSContext *ctx, JSPropertyEnum **keys, uint32_t *count,
                                   void *object, int flags);
JSValue js_map_iterator_next(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                             int *is_done, int magic);
JSCFunctionMagic js_map_forEach;
JSValue js_copy_set(JSContext *ctx, JSValueConst self);
JSCFunctionData js_promise_all_resolve_element;
JSValue JS_InstantiateFunctionListItem2(JSContext *ctx, void *object, JSAtom key, void *opaque);

__typeof__(JS_GetOwnPropertyNamesInternal) gyre_engine_list_keys;
__typeof__(js_map_iterator_next) gyre_engine_next_entry;
__typeof__(js_map_forEach) gyre_engine_for_each_entry;
__typeof__(js_copy_set) gyre_engine_copy_set;
__typeof__(JS_InstantiateFunctionListItem2) gyre_engine_fill_in;

static _Thread_local gyre_contents *watcher;
static _Thread_local unsigned looks;
static _Thread_local bool veil_was_lifted;

/* Without its notes, nothing would tell of a look at what it has left out. */
void gyre_contents_watch(gyre_contents *contents) {
    if (watcher) looks |= watcher->orders_left_out;
    watcher = contents;
}

unsigned gyre_contents_take_looks(void) {
    unsigned taken = looks;
    looks = 0;
    return taken;
}

JSValue gyre_engine_fill_in(JSContext *ctx, void *object, JSAtom key, void *opaque) {
    if (!((uintptr_t)opaque & VEILED))
        return JS_InstantiateFunctionListItem2(ctx, object, key, opaque);
    looks |= GYRE_FACET_BIT(REST);
    veil_was_lifted = true;
    return JS_MKPTR(JS_TAG_OBJECT, (char *)opaque - VEILED);
}

bool gyre_contents_take_veil_was_lifted(void) {
    bool taken = veil_was_lifted;
    veil_was_lifted = false;
    return taken;
}

/* A new object cannot be told from another that was in its place, so each look counts. */
static void look_at_new(JSValueConst object) {
    const gyre_canon *canon = watcher->canon;
    JSClassID class = JS_GetClassID(object);
    if ((class == GYRE_CLASS_MAP || class == GYRE_CLASS_SET) &&
        canon_offset(canon, insides(object)) < canon->capacity &&
        canon->notes[canon_unit(canon, insides(object))].flags & ORDER_WAS_LEFT_OUT)
        looks |= GYRE_FACET_BIT(NEW_KEY_ORDER);
}

/* Only the first look counts, since from then on that object's order is part of every state. */
static void look_at_old(JSValueConst object) {
    canon_note *note = &watcher->canon->notes[canon_unit(watcher->canon, insides(object))];
    if ((note->flags & (ORDER_WAS_LEFT_OUT | ORDER_MATTERS)) == ORDER_WAS_LEFT_OUT)
        looks |= GYRE_FACET_BIT(KEY_ORDER);
    note->flags |= ORDER_MATTERS;
}

void gyre_engine_look_at_order(JSValueConst object) {
    if (watcher && JS_IsObject(object))
        (canon_is_old(watcher->canon, insides(object)) ? look_at_old : look_at_new)(object);
}

int gyre_engine_list_keys(JSContext *ctx, JSPropertyEnum **keys, uint32_t *count, void *object,
                          int flags) {
    gyre_engine_look_at_order(JS_MKPTR(JS_TAG_OBJECT, object));
    return JS_GetOwnPropertyNamesInternal(ctx, keys, count, object, flags);
}

JSValue gyre_engine_next_entry(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                               int *is_done, int magic) {
    JSClassID class = watcher ? JS_GetClassID(self) : GYRE_CLASS_NONE;
    if (class == GYRE_CLASS_MAP_ITERATOR || class == GYRE_CLASS_SET_ITERATOR)
        gyre_engine_look_at_order(insides(self)->iterator->collection);
    return js_map_iterator_next(ctx, self, argc, argv, is_done, magic);
}

JSValue gyre_engine_for_each_entry(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                                   int magic) {
    gyre_engine_look_at_order(self);
    return js_map_forEach(ctx, self, argc, argv, magic);
}

JSValue gyre_engine_copy_set(JSContext *ctx, JSValueConst self) {
    gyre_engine_look_at_order(self);
    return js_copy_set(ctx, self);
}

/* `Promise.all`. If all its results are the same, nothing can tell which promise had which slot. */

static uint32_t length_of(const engine_object *array) {
    return (uint32_t)JS_VALUE_GET_INT(*(const JSValue *)array->properties);
}

bool gyre_contents_slots_are_alike(const engine_object *results) {
    return results->header.flags & HOLDS_ALIKE || !length_of(results);
}

static bool is_like_the_rest(JSContext *ctx, JSValueConst results, JSValueConst result) {
    uint32_t length = length_of(insides(results));
    if (JS_IsObject(result) || !length) return !JS_IsObject(result);
    JSValue last = JS_GetPropertyUint32(ctx, results, length - 1);
    bool is_same = JS_SameValue(ctx, last, result);
    JS_FreeValue(ctx, last);
    return is_same;
}

/* Script sees the array only once it is full, and by then the mark is gone. With a frame on the
 * stack, `Promise.all` itself may be what fills it, so the mark is then not set. */
JSValue gyre_engine_fill_slot(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv,
                              int magic, JSValue *data) {
    engine_object *results = insides(data[FILLER_RESULTS]);
    if (magic != MAGIC_OF_ALL || JS_VALUE_GET_BOOL(data[FILLER_WAS_CALLED]) ||
        !gyre_contents_slots_are_alike(results))
        return js_promise_all_resolve_element(ctx, self, argc, argv, magic, data);
    bool is_alike =
        !gyre_engine_next_frame(ctx, NULL) && is_like_the_rest(ctx, data[FILLER_RESULTS], argv[0]);
    bool is_last = JS_VALUE_GET_INT(*(JSValue *)insides(data[FILLER_COUNT])->dense.items) == 1;
    if (!is_alike) looks |= GYRE_FACET_BIT(SLOTS);
    results->header.flags &= ~HOLDS_ALIKE;
    JSValue answer = js_promise_all_resolve_element(ctx, self, argc, argv, magic, data);
    if (is_alike && !is_last && !JS_IsException(answer)) results->header.flags |= HOLDS_ALIKE;
    return answer;
}
