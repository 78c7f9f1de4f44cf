/* Which interface each element has, and those that are little more than their attributes. */
#include "dom/css/layout.h"
#include "dom/html/elements.h"
#include "web/idl/missing.h"

#include <math.h>
#include <stdlib.h>

static JSValue click(JSContext *ctx, gyre_node *element, int argc, JSValueConst *argv) {
    gyre_click(element, false);
    return JS_UNDEFINED;
}

/* HTML, #the-innertext-idl-attribute, as far as the box model goes. */
static JSValue get_inner_text(JSContext *ctx, gyre_node *element) {
    if (!gyre_page_showing(element) || !gyre_measure(element)->shown)
        return gyre_text_content_get(ctx, element, false);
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

static JSValue set_inner_text(JSContext *ctx, gyre_node *element, JSValueConst value) {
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

static JSValue get_editable(JSContext *ctx, gyre_node *element) {
    const char *state = gyre_attribute_value(element, "contenteditable");
    if (state && !*state) state = "true";
    return JS_NewString(
        ctx, state && gyre_is_one_of(state, "true false plaintext-only") ? state : "inherit");
}

static JSValue get_tab_index(JSContext *ctx, gyre_node *element) {
    int fallback =
        gyre_is_any(element, "a area button iframe input select textarea summary") ? 0 : -1;
    return gyre_reflected_get(ctx, element,
                              &(gyre_reflection){"tabindex", GYRE_REFLECTS_SIGNED, fallback});
}

GYRE_MIXIN(HTMLOrForeignElement,
    tabIndex = {get_tab_index, Reflect},
    autofocus,
    nonce = Reflect,
    dataset = gyre_dataset_get,
    style = {gyre_style_get, gyre_style_set},
    focus = gyre_focus_method(true),
    blur = gyre_focus_method(false));

GYRE_INTERFACE(HTMLElement,
    .extend = gyre_define_handlers, GYRE_SHOWS_NOTHING,
    HTMLOrForeignElement, title, lang,
    dir = Reflect,
    hidden = Reflect,
    inert, accessKey,
    inputMode = Reflect,
    contentEditable = {get_editable, Reflect},
    innerText = {get_inner_text, set_inner_text},
    click = click,
    offsetLeft = gyre_geometry_get(GYRE_OFFSET_PLACE + GYRE_X),
    offsetTop = gyre_geometry_get(GYRE_OFFSET_PLACE + GYRE_Y),
    offsetWidth = gyre_geometry_get(GYRE_OFFSET_SIZE + GYRE_X),
    offsetHeight = gyre_geometry_get(GYRE_OFFSET_SIZE + GYRE_Y),
    offsetParent = gyre_offset_parent_get,
    attachInternals = refused("there are no custom elements"),
    showPopover = refused("toggle an attribute instead"));

GYRE_INTERFACE(SVGElement,
    .extend = gyre_define_handlers, GYRE_SHOWS_NOTHING,
    HTMLOrForeignElement,
    getBBox = refused(GYRE_NO_MEDIA));

GYRE_INTERFACE(MathMLElement,
    .extend = gyre_define_handlers, GYRE_SHOWS_NOTHING,
    HTMLOrForeignElement);

gyre_node *gyre_template_content(gyre_node *element) {
    if (!element->slots || !gyre_is(element, "template")) return NULL;
    return gyre_js_as(gyre_realm_of_node(element), element->slots[GYRE_SLOT_OWN], NULL);
}

static JSValue get_content(JSContext *ctx, gyre_node *element) {
    return gyre_web_wrap(gyre_template_content(element));
}

static bool is_own_part(const gyre_node *element, const gyre_node *root, const char *names) {
    const gyre_node *parent = element->parent;
    return gyre_is_any(element, names) &&
           (parent == root || (parent->parent == root && gyre_is_any(parent, "thead tbody tfoot")));
}

static JSValue get_parts(JSContext *ctx, gyre_node *element, int which) {
    static const char *const names[] = {"tr", "td th", "tbody"};
    return gyre_collection(element, is_own_part, names[which]);
}

/* insertRow and insertCell */
static JSValue insert_part(JSContext *ctx, gyre_node *owner, int argc, JSValueConst *argv) {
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

enum { VALUE, MIN, MAX };

/* HTML, #the-progress-element and #the-meter-element */
static JSValue get_gauge(JSContext *ctx, gyre_node *gauge, int which) {
    bool is_meter = gyre_is(gauge, "meter");
    double min = is_meter ? number_in(gauge, "min", 0) : 0, max = number_in(gauge, "max", 1);
    if (max <= min) max = is_meter ? min : 1;
    double value = fmin(fmax(number_in(gauge, "value", 0), min), max);
    return JS_NewFloat64(ctx, which == MIN ? min : which == MAX ? max : value);
}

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

GYRE_INTERFACE(HTMLBRElement);
GYRE_INTERFACE(HTMLDListElement);
GYRE_INTERFACE(HTMLDataListElement);
GYRE_INTERFACE(HTMLDivElement);
GYRE_INTERFACE(HTMLHRElement);
GYRE_INTERFACE(HTMLHeadElement);
GYRE_INTERFACE(HTMLHeadingElement);
GYRE_INTERFACE(HTMLHtmlElement);
GYRE_INTERFACE(HTMLLegendElement);
GYRE_INTERFACE(HTMLLIElement);
GYRE_INTERFACE(HTMLMenuElement);
GYRE_INTERFACE(HTMLParagraphElement);
GYRE_INTERFACE(HTMLPictureElement);
GYRE_INTERFACE(HTMLPreElement);
GYRE_INTERFACE(HTMLSpanElement);
GYRE_INTERFACE(HTMLTableCaptionElement);
GYRE_INTERFACE(HTMLTableColElement);
GYRE_INTERFACE(HTMLUListElement);
GYRE_INTERFACE(HTMLUnknownElement);
GYRE_INTERFACE(HTMLTrackElement);
GYRE_INTERFACE(HTMLFontElement);

GYRE_INTERFACE(HTMLCanvasElement,
    GYRE_SHOWS_NOTHING,
    width = Reflect,
    height = Reflect,
    getContext = refused(GYRE_NO_MEDIA),
    toDataURL = refused(GYRE_NO_MEDIA));

GYRE_INTERFACE(HTMLDataElement, GYRE_SHOWS_NOTHING, value);
GYRE_INTERFACE(HTMLFieldSetElement, GYRE_SHOWS_NOTHING, FormControl);
GYRE_INTERFACE(HTMLMapElement, GYRE_SHOWS_NOTHING, name);

GYRE_INTERFACE(HTMLMeterElement,
    GYRE_SHOWS_NOTHING,
    value = {get_gauge(VALUE), Reflect},
    min = {get_gauge(MIN), Reflect},
    max = {get_gauge(MAX), Reflect});

GYRE_INTERFACE(HTMLProgressElement,
    GYRE_SHOWS_NOTHING,
    value = {get_gauge(VALUE), Reflect},
    max = {get_gauge(MAX), Reflect});

GYRE_INTERFACE(HTMLModElement, GYRE_SHOWS_NOTHING, cite, dateTime);
GYRE_INTERFACE(HTMLOListElement, GYRE_SHOWS_NOTHING, start, type);
GYRE_INTERFACE(HTMLOptGroupElement, GYRE_SHOWS_NOTHING, disabled, label);

GYRE_INTERFACE(HTMLOutputElement,
    GYRE_SHOWS_NOTHING,
    name,
    value = {gyre_text_content_get(0), gyre_text_content_set(0)});

GYRE_INTERFACE(HTMLQuoteElement, GYRE_SHOWS_NOTHING, cite);
GYRE_INTERFACE(HTMLSlotElement, GYRE_SHOWS_NOTHING, name);
GYRE_INTERFACE(HTMLSourceElement, GYRE_SHOWS_NOTHING, src, type, srcset, media);

GYRE_INTERFACE(HTMLTableElement,
    GYRE_SHOWS_NOTHING,
    rows = get_parts(0),
    tBodies = get_parts(2),
    insertRow = insert_part);

GYRE_INTERFACE(HTMLTableCellElement, GYRE_SHOWS_NOTHING, colSpan, rowSpan);

GYRE_INTERFACE(HTMLTableRowElement,
    GYRE_SHOWS_NOTHING,
    cells = get_parts(1),
    insertCell = insert_part);

GYRE_INTERFACE(HTMLTableSectionElement,
    GYRE_SHOWS_NOTHING,
    rows = get_parts(0),
    insertRow = insert_part);

GYRE_INTERFACE(HTMLTemplateElement, GYRE_SHOWS_NOTHING, content = get_content);
GYRE_INTERFACE(HTMLTimeElement, GYRE_SHOWS_NOTHING, dateTime);

GYRE_INTERFACE(HTMLTitleElement,
    GYRE_SHOWS_NOTHING,
    text = {gyre_text_content_get(0), gyre_text_content_set(0)});

GYRE_INTERFACE(HTMLBaseElement, GYRE_SHOWS_NOTHING, href = ReflectURL, target);
GYRE_INTERFACE(HTMLMetaElement, GYRE_SHOWS_NOTHING, name, content, httpEquiv, media);

GYRE_INTERFACE(HTMLMediaElement,
    GYRE_SHOWS_NOTHING,
    src, autoplay, loop, controls,
    load = refused(GYRE_NO_MEDIA),
    play = refused(GYRE_NO_MEDIA),
    pause = refused(GYRE_NO_MEDIA));

GYRE_INTERFACE(HTMLEmbedElement, GYRE_SHOWS_NOTHING, src, type);
GYRE_INTERFACE(HTMLObjectElement, GYRE_SHOWS_NOTHING, name, type);
GYRE_INTERFACE(HTMLBodyElement, .extend = gyre_define_window_handlers);
GYRE_INTERFACE(HTMLFrameSetElement, .extend = gyre_define_window_handlers);
GYRE_INTERFACE(HTMLAudioElement);
GYRE_INTERFACE(HTMLVideoElement);
GYRE_INTERFACE(SVGSVGElement);

#define KIND(name, ...) (&(const gyre_element_kind){&gyre_idl_HTML##name##Element, __VA_ARGS__})
static const gyre_element_kind Generic = {&gyre_idl_HTMLElement},
                               Unknown = {&gyre_idl_HTMLUnknownElement},
                               Template = {&gyre_idl_HTMLTemplateElement},
                               Svg = {&gyre_idl_SVGElement},
                               SvgRoot = {&gyre_idl_SVGSVGElement, .connected = svg_connected},
                               MathML = {&gyre_idl_MathMLElement}, Other = {&gyre_idl_Element};

typedef struct {
    const char *name;
    const gyre_element_kind *kind;
} row;

/* clang-format off */
/* Sorted. */
static const row rows[] = {
    {"a", &gyre_anchor_kind}, {"area", &gyre_anchor_kind},
    {"audio", KIND(Audio, .connected = media_connected)}, {"b", &Generic},
    {"base", KIND(Base, base_attribute_changed, base_changed, .disconnected = base_changed)},
    {"blockquote", KIND(Quote)}, {"body", KIND(Body)}, {"br", KIND(BR)},
    {"button", &gyre_button_kind}, {"canvas", KIND(Canvas)}, {"caption", KIND(TableCaption)},
    {"col", KIND(TableCol)}, {"colgroup", KIND(TableCol)}, {"data", KIND(Data)},
    {"datalist", KIND(DataList)}, {"del", KIND(Mod)}, {"details", &gyre_details_kind},
    {"dialog", &gyre_dialog_kind}, {"div", KIND(Div)}, {"dl", KIND(DList)},
    {"embed", KIND(Embed, .connected = media_connected)}, {"fieldset", KIND(FieldSet)},
    {"font", KIND(Font)}, {"form", &gyre_form_kind}, {"frameset", KIND(FrameSet)},
    {"h1", KIND(Heading)}, {"h2", KIND(Heading)}, {"h3", KIND(Heading)}, {"h4", KIND(Heading)},
    {"h5", KIND(Heading)}, {"h6", KIND(Heading)}, {"head", KIND(Head)}, {"hr", KIND(HR)},
    {"html", KIND(Html)}, {"iframe", &gyre_iframe_kind}, {"img", &gyre_image_kind},
    {"input", &gyre_input_kind}, {"ins", KIND(Mod)}, {"label", &gyre_label_kind},
    {"legend", KIND(Legend)}, {"li", KIND(LI)}, {"link", &gyre_link_kind}, {"map", KIND(Map)},
    {"menu", KIND(Menu)}, {"meta", KIND(Meta, .connected = meta_connected)}, {"meter", KIND(Meter)},
    {"object", KIND(Object, .connected = media_connected)}, {"ol", KIND(OList)},
    {"optgroup", KIND(OptGroup)}, {"option", &gyre_option_kind}, {"output", KIND(Output)},
    {"p", KIND(Paragraph)}, {"picture", KIND(Picture)}, {"pre", KIND(Pre)},
    {"progress", KIND(Progress)}, {"q", KIND(Quote)}, {"script", &gyre_script_kind},
    {"select", &gyre_select_kind}, {"slot", KIND(Slot)}, {"source", KIND(Source)},
    {"span", KIND(Span)}, {"style", &gyre_style_kind}, {"summary", &gyre_summary_kind},
    {"table", KIND(Table)}, {"tbody", KIND(TableSection)}, {"td", KIND(TableCell)},
    {"template", &Template}, {"textarea", &gyre_textarea_kind}, {"tfoot", KIND(TableSection)},
    {"th", KIND(TableCell)}, {"thead", KIND(TableSection)}, {"time", KIND(Time)},
    {"title", KIND(Title)}, {"tr", KIND(TableRow)}, {"track", KIND(Track)}, {"ul", KIND(UList)},
    {"video", KIND(Video, .connected = media_connected)},
};
/* clang-format on */

static const char generic[] =
    "i em strong code small u s abbr acronym address article aside basefont bdi bdo big center "
    "cite dd dfn dt figcaption figure footer header hgroup kbd main mark nav nobr noembed noframes "
    "noscript plaintext rb rp rt rtc ruby samp search section strike sub sup tt var wbr";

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
