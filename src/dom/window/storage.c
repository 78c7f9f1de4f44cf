/* HTML, #webstorage, and the cookies that script sets. Every run starts with none of either. */
#include "dom/page/page.h"
#include "dom/tree/ui_events.h"
#include "web/idl/missing.h"
#include "web/loading/resource.h"

#include <stdlib.h>

#define USUAL_EVENT_TIME ((gyre_time)2500)
enum { QUOTA = 5 << 20 };
typedef enum { LOCAL, SESSION, COOKIES } area_kind;

typedef struct {
    gyre_text key, value;
} item;

/* Items are sorted by key, which browsers leave unspecified. */
typedef struct {
    gyre_link link;
    gyre_text origin;
    area_kind kind;
    GYRE_VECTOR(item) items;
    size_t size;
} area;

typedef struct {
    gyre_js_object object;
    area *area;
} storage;

static void clear_area(area *self) {
    GYRE_EACH (item, each, &self->items) {
        gyre_text_free(&each->key);
        gyre_text_free(&each->value);
    }
    GYRE_VECTOR_FREE(self->origin.allocator, &self->items);
    self->size = 0;
}

static void free_areas(JSContext *ctx, void *state) {
    GYRE_LIST_EACH (area, each, (gyre_list *)state, link) {
        clear_area(each);
        gyre_text_free(&each->origin);
        gyre_release(gyre_js_allocator(ctx), each);
    }
}

static area *area_of(JSContext *ctx, area_kind kind) {
    static const gyre_js_state_type type = {sizeof(gyre_list), NULL, free_areas};
    gyre_list *areas = gyre_js_shared_state(ctx, &type);
    GYRE_LIST_EACH (area, each, areas, link)
        if (each->kind == kind && gyre_same(each->origin.bytes, gyre_web_origin(ctx))) return each;
    area *made = gyre_allocate(gyre_js_allocator(ctx), sizeof *made);
    *made = (area){.origin = {gyre_js_allocator(ctx)}, kind};
    gyre_text_add_string(&made->origin, gyre_web_origin(ctx));
    gyre_list_append(areas, &made->link);
    return made;
}

/* Returns the item, or NULL. Either way `*index` is where it belongs. */
static item *find(JSContext *ctx, const area *self, gyre_span key, size_t *index) {
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    size_t end = self->items.count;
    for (*index = 0; *index < end;) {
        size_t middle = (*index + end) / 2;
        item *each = &self->items.items[middle];
        int order = memcmp(each->key.bytes, key.bytes, GYRE_MIN(each->key.length, key.length));
        if (!order && each->key.length == key.length) return *index = middle, each;
        if (order ? order < 0 : each->key.length < key.length)
            *index = middle + 1;
        else
            end = middle;
    }
    return NULL;
}

/* A value with no bytes removes the item. */
static void store(JSContext *ctx, area *self, gyre_span key, gyre_span value) {
    size_t index;
    item *found = find(ctx, self, key, &index);
    if (!found) {
        item made = {{self->origin.allocator}, {self->origin.allocator}};
        gyre_text_add(&made.key, key.bytes, key.length);
        GYRE_PUSH(self->origin.allocator, &self->items, made);
        found = &self->items.items[index];
        memmove(found + 1, found, (self->items.count - index - 1) * sizeof made);
        *found = made;
        self->size += key.length;
    }
    self->size += value.length - found->value.length;
    if (value.bytes) {
        gyre_text_assign(&found->value, value.bytes, value.length);
        return;
    }
    self->size -= key.length;
    gyre_text_free(&found->key);
    gyre_text_free(&found->value);
    memmove(found, found + 1, (--self->items.count - index) * sizeof *found);
}

static void free_storages(JSContext *ctx, void *state) {
    for (int kind = LOCAL; kind <= SESSION; kind++) gyre_web_release(((storage **)state)[kind]);
}

static JSValue get_storage(JSContext *ctx, JSValueConst self, int kind) {
    static const gyre_js_state_type type = {2 * sizeof(storage *), NULL, free_storages};
    if (gyre_same(gyre_web_origin(ctx), "null"))
        return gyre_web_throw(ctx, "SecurityError", "An opaque origin has no storage.");
    storage **kept = (storage **)gyre_js_state(ctx, &type) + kind;
    if (!*kept) {
        *kept = gyre_js_create(ctx, &gyre_idl_Storage);
        (*kept)->area = area_of(ctx, kind);
    }
    return gyre_web_wrap(*kept);
}

static JSValue span_value(JSContext *ctx, gyre_span span) {
    return span.bytes ? JS_NewStringLen(ctx, span.bytes, span.length) : JS_NULL;
}

/* #concept-storage-broadcast */
static void broadcast(const storage *self, gyre_span key, gyre_span old, gyre_span value) {
    const gyre_page *writer = gyre_page_of(self->object.ctx);
    for (gyre_page *page = writer->top; page; page = gyre_next_page(page, writer->top)) {
        JSContext *ctx = page->ctx;
        if (page == writer || !gyre_same(gyre_web_origin(ctx), self->area->origin.bytes)) continue;
        gyre_event *event = gyre_event_new(ctx, &gyre_idl_StorageEvent, "storage", 0);
        event->fields[GYRE_StorageEvent_key] = span_value(ctx, key);
        event->fields[GYRE_StorageEvent_oldValue] = span_value(ctx, old);
        event->fields[GYRE_StorageEvent_newValue] = span_value(ctx, value);
        event->fields[GYRE_StorageEvent_url] = JS_NewString(ctx, gyre_page_url(writer));
        event->fields[GYRE_StorageEvent_storageArea] =
            get_storage(ctx, JS_UNDEFINED, (int)self->area->kind);
        if (self->area->kind == LOCAL)
            gyre_loop_post_by_detour(gyre_js_loop(ctx), GYRE_DEPARTURE_STORAGE_EVENT_LAGS,
                                     USUAL_EVENT_TIME,
                                     gyre_event_work(gyre_global_target(ctx), event));
        else
            gyre_queue_event(gyre_global_target(ctx), event);
    }
}

static JSValue change(const storage *self, gyre_span key, gyre_span value) {
    JSContext *ctx = self->object.ctx;
    size_t index;
    const item *found = find(ctx, self->area, key, &index);
    gyre_span old = {found ? found->value.bytes : NULL, found ? found->value.length : 0};
    if (!value.bytes
            ? !found
            : found && old.length == value.length && !memcmp(old.bytes, value.bytes, value.length))
        return JS_UNDEFINED;
    if (self->area->size + (found ? 0 : key.length) + value.length - old.length > QUOTA)
        return gyre_web_throw(ctx, "QuotaExceededError", "The value exceeds the storage quota.");
    broadcast(self, key, old, value);
    store(ctx, self->area, key, value);
    return JS_UNDEFINED;
}

static JSValue get_named(void *object, const char *name, size_t length) {
    const storage *self = object;
    size_t index;
    const item *found = find(self->object.ctx, self->area, (gyre_span){name, length}, &index);
    return found ? gyre_text_value(self->object.ctx, &found->value) : JS_UNDEFINED;
}

static void sample_order(JSContext *ctx, const area *self) {
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    if (self->items.count > 1) gyre_js_sample(ctx, "the order of stored keys");
}

static void list_names(void *object, gyre_text *names) {
    const storage *self = object;
    sample_order(self->object.ctx, self->area);
    GYRE_EACH (item, each, &self->area->items)
        gyre_text_add(names, each->key.bytes, strlen(each->key.bytes) + 1);
}

static JSValue put(JSContext *ctx, const storage *self, gyre_span key, JSValueConst value) {
    GYRE_STRING(text, value);
    return change(self, key, (gyre_span){text.bytes, text.length});
}

static int set_named(void *object, const char *name, size_t length, JSValueConst value) {
    const storage *self = object;
    return JS_IsException(put(self->object.ctx, self, (gyre_span){name, length}, value)) ? -1 : 1;
}

static void delete_named(void *object, const char *name, size_t length) {
    change(object, (gyre_span){name, length}, (gyre_span){0});
}

enum { GET, SET, REMOVE };

static JSValue use_item(JSContext *ctx, storage *known, int argc, JSValueConst *argv, int how) {
    GYRE_STRING(key, argv[0]);
    if (how == SET) return put(ctx, known, (gyre_span){key.bytes, key.length}, argv[1]);
    if (how == REMOVE) return change(known, (gyre_span){key.bytes, key.length}, (gyre_span){0});
    JSValue value = get_named(known, key.bytes, key.length);
    return JS_IsUndefined(value) ? JS_NULL : value;
}

static JSValue get_length(JSContext *ctx, storage *known) {
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    return JS_NewInt64(ctx, (int64_t)known->area->items.count);
}

static JSValue key_at(JSContext *ctx, storage *known, int argc, JSValueConst *argv) {
    uint32_t index;
    if (JS_ToUint32(ctx, &index, argv[0])) return JS_EXCEPTION;
    sample_order(ctx, known->area);
    if (index >= known->area->items.count) return JS_NULL;
    return gyre_text_value(ctx, &known->area->items.items[index].key);
}

static JSValue clear(JSContext *ctx, storage *known, int argc, JSValueConst *argv) {
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    if (known->area->items.count) broadcast(known, (gyre_span){0}, (gyre_span){0}, (gyre_span){0});
    clear_area(known->area);
    return JS_UNDEFINED;
}

GYRE_INTERFACE(Storage,
    .size = sizeof(storage),
    .properties = &(const gyre_js_properties){NULL, NULL, get_named, list_names, set_named, delete_named},
    exact(
        length = get_length,
        key = key_at,
        getItem = use_item(GET),
        setItem = use_item(SET),
        removeItem = use_item(REMOVE),
        clear = clear));

GYRE_MEMBERS(storage_globals, Window,
    exact(
        localStorage = get_storage(LOCAL),
        sessionStorage = get_storage(SESSION)));

void gyre_install_storage(JSContext *ctx) {
    gyre_js_define_globals(ctx, storage_globals, GYRE_COUNT(storage_globals));
}

/* Cookies */

JSValue gyre_cookie_get(JSContext *ctx, void *object) {
    GYRE_TEXT(all);
    const area *cookies = area_of(ctx, COOKIES);
    sample_order(ctx, cookies);
    GYRE_EACH (item, each, &cookies->items)
        gyre_text_format(&all, "%s%s%s%s", all.length ? "; " : "", each->key.bytes,
                         each->key.length ? "=" : "", each->value.bytes);
    return gyre_text_value(ctx, &all);
}

JSValue gyre_cookie_set(JSContext *ctx, void *object, JSValueConst value) {
    GYRE_STRING(text, value);
    size_t end = strcspn(text.bytes, ";"), equals = strcspn(text.bytes, "=;");
    size_t start = equals < end ? equals + 1 : 0;
    const char *rest = text.bytes + end, *age = strcasestr(rest, "max-age=");
    const char *expires = strcasestr(rest, "expires=");
    bool removes = age ? strtol(age + 8, NULL, 10) <= 0 : expires && strstr(expires, "1970");
    if (!removes && (age || expires))
        gyre_js_note_missing(ctx, "A cookie's expiry", "it lasts for the run");
    store(ctx, area_of(ctx, COOKIES), gyre_trim(text.bytes, start ? equals : 0),
          removes ? (gyre_span){0} : gyre_trim(text.bytes + start, end - start));
    return JS_UNDEFINED;
}
