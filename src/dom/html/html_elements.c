/* Which interface each element has, and those that are little more than their attributes. */
#include "dom/css/layout.h"
#include "dom/html/elements.h"
#include "web/idl/missing.h"

#include <math.h>
#include <stdlib.h>

static JSValue click(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    GYRE_THIS_ELEMENT(element);
    gyre_click(element, false);
    return JS_UNDEFINED;
}

/* HTML, #the-innertext-idl-attribute, as far as the box model goes. */
static JSValue get_inner_text(JSContext *ctx, JSValueConst self, int magic) {
    GYRE_THIS_ELEMENT(element);
    if (!gyre_page_showing(element) || !gyre_measure(element)->shown)
        return gyre_text_content_get(ctx, self, false);
    GYRE_TEXT(text);
    GYRE_TEXT(line);
    GYRE_TEXT(words);
    const gyre_node *block = element;
    for (gyre_node *node = element; node;) {
        bool hidden = node->kind && !gyre_is_shown(node);
        if (node->type == GYRE_TEXT_NODE)
            gyre_text_add_string(&line, gyre_text_string(&node->data));
        node = hidden ? gyre_after(node, element) : gyre_following(node, element);
        const gyre_node *next = node;
        while (next && next != element && !(next->kind && gyre_is_block(next))) next = next->parent;
        if (next == block && !gyre_is(node, "br")) continue;
        block = next;
        gyre_add_collapsed(&words, gyre_text_string(&line));
        if (words.length) gyre_text_format(&text, "%s%s", text.length ? "\n" : "", words.bytes);
        gyre_text_truncate(&line, 0);
        gyre_text_truncate(&words, 0);
    }
    return gyre_text_value(ctx, &text);
}

static JSValue set_inner_text(JSContext *ctx, JSValueConst self, JSValueConst value, int magic) {
    GYRE_THIS_ELEMENT(element);
    GYRE_STRING_OR_EMPTY(text, value);
    GYRE_OWNED gyre_node *fragment = gyre_new_fragment(element->document);
    for (const char *at = text.bytes; *at; at += *at == '\r' && at[1] == '\n' ? 2 : 1) {
        size_t length = strcspn(at, "\r\n");
        if (length)
            gyre_append_new(fragment,
                            gyre_new_data_node(element->document, GYRE_TEXT_NODE, at, length));
        if (!*(at += length)) break;
        gyre_append_new(fragment, gyre_new_html_element(element->document, "br"));
    }
    gyre_blur_before_removal(element, true);
    gyre_replace_all(fragment, element);
    return JS_UNDEFINED;
}

static JSValue get_editable(JSContext *ctx, JSValueConst self, int magic) {
    GYRE_THIS_ELEMENT(element);
    const char *state = gyre_attribute_value(element, "contenteditable");
    if (state && !*state) state = "true";
    return JS_NewString(
        ctx, state && gyre_is_one_of(state, "true false plaintext-only") ? state : "inherit");
}

#define COMMON_MEMBERS \
    GYRE_REFLECT(tabIndex), GYRE_REFLECT(autofocus), GYRE_REFLECT(nonce), \
        GYRE_JS_READONLY("dataset", gyre_dataset_get, 0), \
        GYRE_JS_ATTRIBUTE("style", gyre_style_get, gyre_style_set, 0), \
        GYRE_JS_METHOD_MAGIC("focus", 0, gyre_focus_method, true), \
        GYRE_JS_METHOD_MAGIC("blur", 0, gyre_focus_method, false)

static const JSCFunctionListEntry html_members[] = {
    COMMON_MEMBERS,
    GYRE_REFLECT(title),
    GYRE_REFLECT(lang),
    GYRE_REFLECT(dir),
    GYRE_REFLECT(hidden),
    GYRE_REFLECT(inert),
    GYRE_REFLECT(accessKey),
    GYRE_REFLECT(inputMode),
    GYRE_JS_ATTRIBUTE("contentEditable", get_editable, gyre_reflected_set,
                      GYRE_REFLECTS_contentEditable),
    GYRE_JS_ATTRIBUTE("innerText", get_inner_text, set_inner_text, 0),
    GYRE_JS_METHOD("click", 0, click),
    GYRE_OFFSET_MEMBERS,
    GYRE_REFUSED_METHOD(attachInternals),
    GYRE_REFUSED_METHOD(showPopover),
};
static const JSCFunctionListEntry foreign_members[] = {COMMON_MEMBERS,
                                                       GYRE_REFUSED_METHOD(getBBox)};

#define BASE_INTERFACE(interface_name, members) \
    { \
        .name = interface_name, .parent = &gyre_element_interface, GYRE_JS_MEMBERS(members), \
        .extend = gyre_define_handlers, GYRE_SHOWS_NOTHING \
    }
const gyre_js_interface gyre_html_element_interface = BASE_INTERFACE("HTMLElement", html_members);
const gyre_js_interface gyre_svg_element_interface = BASE_INTERFACE("SVGElement", foreign_members);
static const gyre_js_interface mathml_interface = BASE_INTERFACE("MathMLElement", foreign_members);

gyre_node *gyre_template_content(gyre_node *element) {
    if (!element->slots || !gyre_is(element, "template")) return NULL;
    return gyre_js_as(gyre_realm_of_node(element), element->slots[GYRE_SLOT_OWN], NULL);
}

static JSValue get_content(JSContext *ctx, JSValueConst self, int magic) {
    GYRE_THIS_ELEMENT(element);
    return gyre_web_wrap(gyre_template_content(element));
}

static bool is_own_part(const gyre_node *element, const gyre_node *root, const char *names) {
    const gyre_node *parent = element->parent;
    return gyre_is_any(element, names) &&
           (parent == root || (parent->parent == root && gyre_is_any(parent, "thead tbody tfoot")));
}

static JSValue get_parts(JSContext *ctx, JSValueConst self, int which) {
    static const char *const names[] = {"tr", "td th", "tbody"};
    GYRE_THIS_ELEMENT(element);
    return gyre_collection(element, is_own_part, names[which]);
}

/* insertRow and insertCell */
static JSValue insert_part(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    GYRE_THIS_ELEMENT(owner);
    int32_t index = -1, count = 0;
    if (argc && !JS_IsUndefined(argv[0]) && JS_ToInt32(ctx, &index, argv[0])) return JS_EXCEPTION;
    bool is_cell = gyre_is(owner, "tr");
    gyre_node *parent = owner, *before = NULL;
    for (gyre_node *each = owner->first; each && !before;
         each = gyre_is_any(each, "thead tbody tfoot") ? gyre_following(each, owner)
                                                       : gyre_after(each, owner)) {
        if (!count && gyre_is(each, "tbody")) parent = each;
        if (!gyre_is_any(each, is_cell ? "td th" : "tr")) continue;
        parent = each->parent;
        if (count++ == index) before = each;
    }
    if (index < -1 || index > count)
        return gyre_web_throw(ctx, "IndexSizeError", "The index is out of range.");
    if (!count && gyre_is(parent, "table")) {
        gyre_append_new(parent, gyre_new_html_element(owner->document, "tbody"));
        parent = parent->last;
    }
    gyre_node *made = gyre_new_html_element(owner->document, is_cell ? "td" : "tr");
    gyre_insert(made, parent, before);
    return made->target.object.self;
}

static double number_in(const gyre_node *element, const char *name, double otherwise) {
    const char *text = gyre_attribute_value(element, name);
    char *end = NULL;
    double number = text ? strtod(text, &end) : 0;
    return end != text && isfinite(number) ? number : otherwise;
}

/* HTML, #the-progress-element and #the-meter-element */
static JSValue get_gauge(JSContext *ctx, JSValueConst self, int which) {
    GYRE_THIS_ELEMENT(gauge);
    bool is_meter = gyre_is(gauge, "meter");
    double min = is_meter ? number_in(gauge, "min", 0) : 0, max = number_in(gauge, "max", 1);
    if (max <= min) max = is_meter ? min : 1;
    double value = fmin(fmax(number_in(gauge, "value", 0), min), max);
    return JS_NewFloat64(ctx, which == GYRE_REFLECTS_min   ? min
                              : which == GYRE_REFLECTS_max ? max
                                                           : value);
}
#define GAUGE(name) GYRE_JS_ATTRIBUTE(#name, get_gauge, gyre_reflected_set, GYRE_REFLECTS_##name)

static void base_changed(gyre_node *element) {
    element->document->has_base = true;
    gyre_base_url_changed(element->document);
}

static void base_attribute_changed(gyre_node *element, const char *name, const char *value) {
    base_changed(element);
}

static void meta_connected(gyre_node *element) {
    const char *header = gyre_attribute_value(element, "http-equiv");
    if (gyre_page_showing(element) && (gyre_same_ignoring_case(header, "refresh") ||
                                       gyre_same_ignoring_case(header, "content-security-policy")))
        gyre_web_note_missing(gyre_realm_of_node(element), header, "the meta element is ignored");
}

static void svg_connected(gyre_node *element) {
    if (gyre_page_showing(element) && gyre_attribute_value(element, "onload"))
        gyre_web_note_missing(gyre_realm_of_node(element), "The load event of an svg element",
                              "listen for the window's");
}

static void media_connected(gyre_node *element) {
    if (gyre_page_showing(element))
        gyre_web_note_missing(gyre_realm_of_node(element), "Loading audio, video or a plug-in",
                              "such an element fires no events");
}

#define R GYRE_REFLECT
#define INTERFACE(id, ...) \
    static const JSCFunctionListEntry id##_members[] = {__VA_ARGS__}; \
    static GYRE_HTML_INTERFACE(id##_interface, #id, GYRE_JS_MEMBERS(id##_members))
#define KIND(id, ...) \
    INTERFACE(id, __VA_ARGS__); \
    static const gyre_element_kind id = {&id##_interface}
#define PLAIN(id) \
    static GYRE_HTML_INTERFACE(id##_interface, #id, ); \
    static const gyre_element_kind id = {&id##_interface}

/* clang-format off */
PLAIN(BR); PLAIN(DList); PLAIN(DataList); PLAIN(Div); PLAIN(HR); PLAIN(Head); PLAIN(Heading);
PLAIN(Html); PLAIN(Legend); PLAIN(LI); PLAIN(Menu); PLAIN(Paragraph); PLAIN(Picture); PLAIN(Pre);
PLAIN(Span); PLAIN(TableCaption); PLAIN(TableCol); PLAIN(UList); PLAIN(Unknown);
PLAIN(Track); PLAIN(Font);
/* clang-format on */
KIND(Canvas, R(width), R(height), GYRE_REFUSED_METHOD(getContext), GYRE_REFUSED_METHOD(toDataURL));
KIND(Data, R(value));
KIND(FieldSet, GYRE_CONTROL_MEMBERS);
KIND(Map, R(name));
KIND(Meter, GAUGE(value), GAUGE(min), GAUGE(max));
KIND(Progress, GAUGE(value), GAUGE(max));
KIND(Mod, R(cite), R(dateTime));
KIND(OList, R(start), R(type));
KIND(OptGroup, R(disabled), R(label));
KIND(Output, R(name), GYRE_JS_ATTRIBUTE("value", gyre_text_content_get, gyre_text_content_set, 0));
KIND(Quote, R(cite));
KIND(Slot, R(name));
KIND(Source, R(src), R(type), R(srcset), R(media));
KIND(Table, GYRE_JS_READONLY("rows", get_parts, 0), GYRE_JS_READONLY("tBodies", get_parts, 2),
     GYRE_JS_METHOD("insertRow", 0, insert_part));
KIND(TableCell, R(colSpan), R(rowSpan));
KIND(TableRow, GYRE_JS_READONLY("cells", get_parts, 1),
     GYRE_JS_METHOD("insertCell", 0, insert_part));
KIND(TableSection, GYRE_JS_READONLY("rows", get_parts, 0),
     GYRE_JS_METHOD("insertRow", 0, insert_part));
KIND(Template, GYRE_JS_READONLY("content", get_content, 0));
KIND(Time, R(dateTime));
KIND(Title, GYRE_JS_ATTRIBUTE("text", gyre_text_content_get, gyre_text_content_set, 0));
INTERFACE(Base, R(href), R(target));
INTERFACE(Meta, R(name), R(content), R(httpEquiv), R(media));
INTERFACE(Media, R(src), R(autoplay), R(loop), R(controls), GYRE_REFUSED_METHOD(load),
          GYRE_REFUSED_METHOD(play), GYRE_REFUSED_METHOD(pause));
INTERFACE(Embed, R(src), R(type));
INTERFACE(Object, R(name), R(type));
static GYRE_HTML_INTERFACE(body_interface, "Body", .extend = gyre_define_window_handlers);
static GYRE_HTML_INTERFACE(frameset_interface, "FrameSet", .extend = gyre_define_window_handlers);
static const gyre_js_interface audio_interface = {"HTMLAudioElement", &Media_interface},
                               video_interface = {"HTMLVideoElement", &Media_interface},
                               svg_root_interface = {"SVGSVGElement", &gyre_svg_element_interface};

static const gyre_element_kind Base = {&Base_interface, base_attribute_changed, base_changed,
                                       .disconnected = base_changed},
                               Meta = {&Meta_interface, .connected = meta_connected},
                               Audio = {&audio_interface, .connected = media_connected},
                               Video = {&video_interface, .connected = media_connected},
                               Embed = {&Embed_interface, .connected = media_connected},
                               Object = {&Object_interface, .connected = media_connected},
                               Body = {&body_interface}, FrameSet = {&frameset_interface},
                               Generic = {&gyre_html_element_interface},
                               Svg = {&gyre_svg_element_interface},
                               SvgRoot = {&svg_root_interface, .connected = svg_connected},
                               MathML = {&mathml_interface}, Other = {&gyre_element_interface};

typedef struct {
    const char *name;
    const gyre_element_kind *kind;
} row;

/* clang-format off */
/* Sorted. */
static const row rows[] = {
    {"a", &gyre_anchor_kind}, {"area", &gyre_anchor_kind}, {"audio", &Audio}, {"b", &Generic},
    {"base", &Base}, {"blockquote", &Quote}, {"body", &Body}, {"br", &BR},
    {"button", &gyre_button_kind}, {"canvas", &Canvas}, {"caption", &TableCaption},
    {"col", &TableCol}, {"colgroup", &TableCol}, {"data", &Data}, {"datalist", &DataList},
    {"del", &Mod}, {"details", &gyre_details_kind}, {"dialog", &gyre_dialog_kind}, {"div", &Div},
    {"dl", &DList}, {"embed", &Embed}, {"fieldset", &FieldSet}, {"font", &Font},
    {"form", &gyre_form_kind}, {"frameset", &FrameSet}, {"h1", &Heading}, {"h2", &Heading},
    {"h3", &Heading}, {"h4", &Heading}, {"h5", &Heading}, {"h6", &Heading}, {"head", &Head},
    {"hr", &HR}, {"html", &Html}, {"iframe", &gyre_iframe_kind}, {"img", &gyre_image_kind},
    {"input", &gyre_input_kind}, {"ins", &Mod}, {"label", &gyre_label_kind}, {"legend", &Legend},
    {"li", &LI}, {"link", &gyre_link_kind}, {"map", &Map}, {"menu", &Menu}, {"meta", &Meta},
    {"meter", &Meter}, {"object", &Object}, {"ol", &OList}, {"optgroup", &OptGroup},
    {"option", &gyre_option_kind}, {"output", &Output}, {"p", &Paragraph}, {"picture", &Picture},
    {"pre", &Pre}, {"progress", &Progress}, {"q", &Quote}, {"script", &gyre_script_kind},
    {"select", &gyre_select_kind}, {"slot", &Slot}, {"source", &Source}, {"span", &Span},
    {"style", &gyre_style_kind}, {"summary", &gyre_summary_kind}, {"table", &Table},
    {"tbody", &TableSection}, {"td", &TableCell}, {"template", &Template},
    {"textarea", &gyre_textarea_kind}, {"tfoot", &TableSection}, {"th", &TableCell},
    {"thead", &TableSection}, {"time", &Time}, {"title", &Title}, {"tr", &TableRow},
    {"track", &Track}, {"ul", &UList}, {"video", &Video},
};
/* clang-format on */

static const char generic[] =
    "i em strong code small u s abbr acronym address article aside basefont bdi bdo big center "
    "cite dd dfn dt figcaption figure footer header hgroup kbd main mark nav nobr noembed noframes "
    "noscript plaintext rb rp rt rtc ruby samp search section strike sub sup tt var wbr";

const gyre_js_interface *gyre_element_interface_at(size_t index) {
    static const gyre_js_interface *const others[] = {&Unknown_interface, &Media_interface,
                                                      &gyre_svg_element_interface,
                                                      &svg_root_interface, &mathml_interface};
    if (index < GYRE_COUNT(rows)) return rows[index].kind->interface;
    index -= GYRE_COUNT(rows);
    return index < GYRE_COUNT(others) ? others[index] : NULL;
}

static int compare_rows(const void *name, const void *each) {
    return strcmp(name, ((const row *)each)->name);
}

typedef struct {
    const gyre_element_kind *kind;
    gyre_element_syntax syntax;
} element_type;

static element_type html_type_of(const char *name) {
    const row *found = bsearch(name, rows, GYRE_COUNT(rows), sizeof *rows, compare_rows);
    bool is_generic = strchr(name, '-') || gyre_is_one_of(name, generic);
    return (element_type){found        ? found->kind
                          : is_generic ? &Generic
                                       : &Unknown,
                          gyre_syntax_of(name)};
}

static element_type type_of(gyre_document *document, gyre_qname name) {
    if (name.ns == gyre_svg_ns)
        return (element_type){gyre_same(name.local, "script") ? &gyre_svg_script_kind
                              : gyre_same(name.local, "svg")  ? &SvgRoot
                                                              : &Svg};
    if (name.ns != gyre_html_ns)
        return (element_type){name.ns == gyre_mathml_ns ? &MathML : &Other};
    gyre_map *known = &document->forest->element_types;
    element_type *type = gyre_map_get(known, (uintptr_t)name.local);
    if (!type) {
        gyre_allocator *allocator = document->node.data.allocator;
        type = gyre_allocate(allocator, sizeof *type);
        *type = html_type_of(name.local);
        gyre_map_set(allocator, known, (uintptr_t)name.local, type);
    }
    return *type;
}

gyre_node *gyre_new_element(gyre_document *document, gyre_qname name) {
    element_type type = type_of(document, name);
    gyre_node *element = gyre_js_create(gyre_realm_of_node(&document->node), type.kind->interface);
    gyre_node_init(element, document, GYRE_ELEMENT)->name = name;
    element->kind = type.kind;
    element->syntax = type.syntax;
    if (type.kind == &Template) {
        gyre_node *content = gyre_new_fragment(gyre_inert_document(document));
        content->host = element;
        gyre_keep(content, GYRE_KEPT_ABOVE, element);
        *gyre_slot_of(element, GYRE_SLOT_OWN) = content->target.object.self;
    }
    return element;
}

gyre_node *gyre_new_html_element(gyre_document *document, const char *local) {
    gyre_qname name = gyre_plain_name(gyre_realm_of_node(&document->node), local);
    name.ns = gyre_html_ns;
    return gyre_new_element(document, name);
}
