/* HTML, #the-script-element */
#include "dom/html/elements.h"
#include "dom/page/page.h"
#include "loop/habits.h"
#include "web/idl/missing.h"
#include "web/loading/charset.h"
#include "web/loading/resource.h"

/* A browser asks for the scripts in the markup before its parser comes to them. */
#define PRELOAD_LEAD (3 * GYRE_MS)

typedef enum { NOT_SCRIPT, CLASSIC, MODULE, IMPORT_MAP } script_type;
typedef enum { AT_ONCE, WHEN_READY, IN_ORDER, AFTER_PARSING, BLOCKING } script_timing;

typedef struct {
    gyre_node node;
    bool parser_inserted, already_started, in_order; /* The last is "force async", inverted. */
    bool external, ready, failed;
    script_type type;
    script_timing timing;
    const gyre_page *prepared_for;
    gyre_text code, name;
} script;

static script *as_script(const gyre_node *node) {
    return node->kind == &gyre_script_kind || node->kind == &gyre_svg_script_kind ? (script *)node
                                                                                  : NULL;
}

void gyre_set_script_fate(gyre_node *element, gyre_script_fate fate) {
    script *self = as_script(element);
    if (!self) return;
    self->in_order = true;
    self->parser_inserted = fate == GYRE_SCRIPTS_PARSED;
    self->already_started = fate == GYRE_SCRIPTS_INERT;
}

bool gyre_script_is_ready(const gyre_node *element) {
    const script *self = as_script(element);
    return self->ready && (self->timing < AFTER_PARSING || !self->prepared_for->blocking_sheets);
}

/* Places in the document, for stacks and reports */

size_t gyre_locate_in_source(gyre_page *page, const char *text, size_t length,
                             const char *openers) {
    const char *source = page->source.bytes, *end = gyre_text_string(&page->source);
    end += page->source.length;
    if (!source || !length) return 0;
    for (const char *at = source + page->source_cursor + 1; at < end; at++) {
        at = memmem(at, (size_t)(end - at), text, length);
        if (!at) break;
        if (!strchr(openers, at[-1]) || !strchr("<>\"' \t\n", at[length])) continue;
        page->source_cursor = (size_t)(at - source);
        return page->source_cursor;
    }
    return 0;
}

void gyre_place_in_source(gyre_page *page, size_t offset, const char *prefix, gyre_text *code,
                          gyre_text *name) {
    size_t length = 0, lines = 0, column = 0;
    const char *source =
        gyre_js_document_source(page->ctx, gyre_text_string(&page->source_name), &length);
    for (size_t i = 0; source && i < offset && offset < length; i++) {
        lines += source[i] == '\n';
        column = source[i] == '\n' ? 0 : column + ((source[i] & 0xc0) != 0x80);
    }
    gyre_text_add_string(code, prefix);
    if (!lines && column <= strlen(prefix)) {
        gyre_text_format(name, "<script %u>", ++page->top->unnamed_scripts);
        return;
    }
    gyre_text_add_repeated(code, '\n', lines);
    gyre_text_add_repeated(code, ' ', lines ? column : column - strlen(prefix));
    gyre_text_add_string(name, gyre_text_string(&page->source_name));
}

/* Running */

/* #execute-the-script-element */
void gyre_execute_script(gyre_node *element) {
    script *self = as_script(element);
    gyre_page *page = element->document->page;
    if (!page || page != self->prepared_for || page->closed) return;
    if (!self->failed) {
        gyre_node *outer = page->current_script;
        bool ignores_writes = self->external || self->type == MODULE;
        page->ignores_writes += ignores_writes;
        page->current_script = self->type == CLASSIC ? element : NULL;
        if (self->type == CLASSIC)
            gyre_js_run_script(page->ctx, gyre_text_string(&self->code), self->code.length,
                               gyre_text_string(&self->name));
        else if (self->type == MODULE)
            self->failed = !gyre_run_page_module(page, &self->code, gyre_text_string(&self->name));
        else
            gyre_register_import_map(page, &self->code);
        page->current_script = outer;
        page->ignores_writes -= ignores_writes;
    }
    gyre_text_free(&self->code);
    if (self->failed || self->external)
        gyre_fire(&element->target, self->failed ? "error" : "load", 0);
}

/* #mark-as-ready */
static void become_ready(gyre_page *page, gyre_node *element) {
    script *self = as_script(element);
    gyre_nodes *ordered = &page->ordered_scripts;
    self->ready = true;
    if (self->timing == WHEN_READY) gyre_execute_script(element);
    while (self->timing == IN_ORDER && ordered->count && gyre_script_is_ready(ordered->items[0])) {
        GYRE_OWNED gyre_node *first = gyre_nodes_shift(ordered);
        gyre_execute_script(first);
    }
    if (page->blocking_script == element) gyre_resume_parsing(page);
    if (page->deferred_scripts.count && page->deferred_scripts.items[0] == element)
        gyre_run_deferred(page);
    gyre_end_delay(page);
}

static void fire_error(gyre_page *page, gyre_node *element) {
    gyre_fire(&element->target, "error", 0);
}

/* Preparing */

static script_type type_of(const gyre_node *element) {
    static const char javascript[] =
        "text/javascript application/ecmascript application/javascript application/x-ecmascript "
        "application/x-javascript text/ecmascript text/javascript1.0 text/javascript1.1 "
        "text/javascript1.2 text/javascript1.3 text/javascript1.4 text/javascript1.5 text/jscript "
        "text/livescript text/x-ecmascript text/x-javascript";
    JSContext *ctx = gyre_realm_of_node(element);
    const char *type = gyre_attribute_value(element, "type");
    const char *given = type ? type : gyre_attribute_value(element, "language");
    if (!given || !*given) return CLASSIC;
    GYRE_TEXT(lower);
    gyre_span trimmed = type ? gyre_trim(type, strlen(type)) : (gyre_span){given, strlen(given)};
    if (!type) gyre_text_add_string(&lower, "text/");
    gyre_add_lower(&lower, trimmed.bytes, trimmed.length);
    if (gyre_is_one_of(lower.bytes, javascript)) return CLASSIC;
    if (gyre_same(lower.bytes, "module")) return MODULE;
    return gyre_same(lower.bytes, "importmap") ? IMPORT_MAP : NOT_SCRIPT;
}

static bool trimmed_is(const char *text, const char *word) {
    gyre_span span = gyre_trim(text, strlen(text));
    return span.length == strlen(word) && !strncasecmp(span.bytes, word, span.length);
}

static bool is_ruled_out(const gyre_node *element) {
    const char *event = gyre_attribute_value(element, "event");
    const char *target = gyre_attribute_value(element, "for");
    if (gyre_attribute_value(element, "nomodule")) return true;
    return event && target &&
           !(trimmed_is(target, "window") &&
             (trimmed_is(event, "onload") || trimmed_is(event, "onload()")));
}

static const char *source_of(const gyre_node *element) {
    if (gyre_is_html(element)) return gyre_attribute_value(element, "src");
    const char *href = gyre_attribute_value(element, "href");
    const gyre_attribute *old = gyre_find_attribute(element, gyre_xlink_ns, "href");
    return href || !old ? href : gyre_text_string(&old->value);
}

static const char *encoding_of(const gyre_page *page, script *self, const gyre_resource *resource) {
    const char *found = gyre_encoding_of_type(gyre_headers_get(resource->headers, "content-type"));
    if (!found) found = gyre_encoding_of_label(gyre_attribute_value(&self->node, "charset"));
    return found ? found : page->encoding;
}

/* Returns how long it usually takes. */
static gyre_time fetch(gyre_page *page, script *self, const char *url) {
    const char *integrity = gyre_attribute_value(&self->node, "integrity");
    if (self->type == MODULE) { /* Importing it finds it in the module map, if it has run before. */
        gyre_web_claim_blob_module(page->ctx, url);
        self->failed = integrity && !gyre_module_is_intact(page->ctx, url, integrity);
        gyre_place_in_source(page, 0, "import ", &self->code, &self->name);
        gyre_text_add_json(&self->code, url, strlen(url));
        return GYRE_USUAL_LATENCY;
    }
    bool cors = gyre_attribute_value(&self->node, "crossorigin");
    gyre_resource resource = gyre_web_load(
        page->ctx, &(gyre_request){url, .mode = cors ? GYRE_MODE_CORS : GYRE_MODE_NO_CORS,
                                   .integrity = integrity});
    self->failed = !gyre_resource_is_ok(&resource);
    if (self->failed)
        gyre_note_failed_load(page->ctx, url, resource.error, resource.status);
    else
        gyre_web_add_source(page->ctx, &self->code, &resource, encoding_of(page, self, &resource));
    gyre_web_add_script_name(&self->name, url);
    return resource.latency;
}

static script_timing timing_of(const script *self) {
    const gyre_node *element = &self->node;
    if (!self->external && self->type != MODULE)
        return self->parser_inserted && self->prepared_for->blocking_sheets &&
                       !self->prepared_for->current_script
                   ? BLOCKING
                   : AT_ONCE;
    if (gyre_attribute_value(element, "async") || !self->in_order) return WHEN_READY;
    if (!self->parser_inserted) return IN_ORDER;
    bool defers = gyre_is_html(element) && gyre_attribute_value(element, "defer");
    return defers || self->type == MODULE ? AFTER_PARSING : BLOCKING;
}

static void schedule(gyre_page *page, script *self, gyre_time latency) {
    GYRE_JOB(ready_job, "script requested", become_ready);
    gyre_node *element = &self->node;
    self->prepared_for = page;
    self->timing = timing_of(self);
    if (self->timing == AT_ONCE) {
        gyre_execute_script(element);
        return;
    }
    if (self->timing == IN_ORDER) gyre_nodes_add(&page->ordered_scripts, element);
    if (self->timing == AFTER_PARSING) gyre_nodes_add(&page->deferred_scripts, element);
    if (self->timing == BLOCKING) page->blocking_script = gyre_web_hold(element);
    self->ready = self->timing == BLOCKING && !self->external;
    if (self->ready) return;
    gyre_delay_load(page);
    gyre_loop *loop = gyre_js_loop(page->ctx);
    if (self->parser_inserted && latency && !gyre_loop_is_model_1(loop))
        latency = GYRE_MAX(latency - PRELOAD_LEAD - gyre_loop_task_time(loop), GYRE_AT_ONCE);
    gyre_task *task;
    gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, latency, gyre_job(page, &ready_job, element),
                       &task);
    if (!self->parser_inserted && latency) gyre_task_make_roundabout(task);
}

/* #prepare-the-script-element */
void gyre_prepare_script(gyre_node *element) {
    GYRE_JOB(error_job, "script error event", fire_error);
    JSContext *ctx = gyre_realm_of_node(element);
    script *self = as_script(element);
    if (!self || self->already_started) return;
    bool parsed = self->parser_inserted, was_in_order = self->in_order;
    self->parser_inserted = false;
    if (parsed && !gyre_attribute_value(element, "async")) self->in_order = false;
    GYRE_TEXT(text);
    gyre_add_child_text(&text, element);
    const char *source = source_of(element);
    if ((!source && !text.length) || !element->connected || !(self->type = type_of(element)))
        return;
    self->parser_inserted = parsed;
    self->in_order = was_in_order;
    self->already_started = true;
    gyre_page *page = element->document->page;
    if (!page || page->forbids_scripts || (self->type == CLASSIC && is_ruled_out(element))) return;
    self->code = self->name = (gyre_text){text.allocator};
    self->external = source;
    GYRE_TEXT(url);
    if (!source) {
        size_t offset = parsed ? gyre_locate_in_source(page, text.bytes, text.length, ">") : 0;
        gyre_place_in_source(page, offset, "", &self->code, &self->name);
        gyre_text_add(&self->code, text.bytes, text.length);
        bool imports = self->type == MODULE && strstr(text.bytes, "import");
        schedule(page, self, imports ? GYRE_USUAL_LATENCY : 0);
    } else if (*source && self->type != IMPORT_MAP &&
               gyre_resolve_in(element->document, &url, source)) {
        schedule(page, self, fetch(page, self, url.bytes));
    } else {
        gyre_post_job(page, GYRE_SOURCE_DOM_MANIPULATION, &error_job, element);
    }
}

/* The element */

static void prepare_if_free(gyre_node *element) {
    if (!element->connected || as_script(element)->parser_inserted) return;
    GYRE_OWNED gyre_node *held = gyre_web_hold(element);
    gyre_prepare_script(element);
}

static void attribute_changed(gyre_node *element, const char *name, const char *value) {
    if (value && gyre_same(name, "async")) as_script(element)->in_order = true;
    if (value && gyre_same(name, gyre_is_html(element) ? "src" : "href")) prepare_if_free(element);
}

static void cloned(gyre_node *copy, const gyre_node *original) {
    as_script(copy)->already_started = as_script(original)->already_started;
}

static JSValue get_async(JSContext *ctx, script *element) {
    return JS_NewBool(ctx, !element->in_order || gyre_attribute_value(&element->node, "async"));
}

static JSValue set_async(JSContext *ctx, script *element, JSValueConst value) {
    element->in_order = true;
    gyre_set_attribute(&element->node, "async", JS_ToBool(ctx, value) ? "" : NULL);
    return JS_UNDEFINED;
}

static JSValue supports(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    GYRE_STRING(type, argv[0]);
    return JS_NewBool(ctx, gyre_is_one_of(type.bytes, "classic module importmap"));
}

static void finalize(void *object) {
    script *self = object;
    if (!self->code.allocator) return;
    gyre_text_free(&self->code);
    gyre_text_free(&self->name);
}

GYRE_INTERFACE(HTMLScriptElement,
    GYRE_SHOWS_NOTHING, .size = sizeof(script), .finalize = finalize,
    exact(
        src, type, noModule, defer,
        crossOrigin = ReflectOneOf("anonymous use-credentials", NULL, "anonymous"),
        integrity, charset, event, htmlFor,
        async = {get_async, set_async},
        text = {gyre_text_content_get(false), gyre_text_set},
        static supports = supports),
    inert(referrerPolicy, fetchPriority));

GYRE_INTERFACE(SVGScriptElement,
    GYRE_SHOWS_NOTHING, .size = sizeof(script), .finalize = finalize,
    exact(type));

const gyre_element_kind gyre_script_kind = {&gyre_idl_HTMLScriptElement, attribute_changed,
                                            prepare_if_free, prepare_if_free, .cloned = cloned};
const gyre_element_kind gyre_svg_script_kind = {&gyre_idl_SVGScriptElement, attribute_changed,
                                                prepare_if_free, prepare_if_free, .cloned = cloned};
