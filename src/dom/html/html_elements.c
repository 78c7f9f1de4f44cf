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

static JSValue set_editable(JSContext *ctx, gyre_node *element, JSValueConst value) {
    GYRE_STRING(state, value);
    static const char *const states[] = {"inherit", "true", "false", "plaintext-only"};
    for (size_t i = 0; i < GYRE_COUNT(states); i++) {
        if (!gyre_same_ignoring_case(state.bytes, states[i])) continue;
        gyre_set_attribute(element, "contenteditable", i ? states[i] : NULL);
        return JS_UNDEFINED;
    }
    return gyre_web_throw(ctx, "SyntaxError", "'%s' is no value of contentEditable.", state.bytes);
}

static JSValue get_tab_index(JSContext *ctx, gyre_node *element) {
    int fallback =
        gyre_is_any(element, "a area button iframe input select textarea summary") ? 0 : -1;
    return gyre_reflected_get(ctx, element,
                              &(gyre_reflection){"tabindex", GYRE_REFLECTS_SIGNED, fallback});
}

/* `translate`, `draggable` and `spellcheck`: an attribute that says yes or no, or leaves it open.
 */
static JSValue get_switch(JSContext *ctx, gyre_node *element, const char *name, const char *yes,
                          const char *no) {
    bool is_inherited = !gyre_same(name, "draggable");
    for (const gyre_node *each = element; each && each->kind;
         each = is_inherited ? each->parent : NULL) {
        const char *value = gyre_attribute_value(each, name);
        if (gyre_same_ignoring_case(value, yes) || (is_inherited && gyre_same(value, "")))
            return JS_TRUE;
        if (gyre_same_ignoring_case(value, no)) return JS_FALSE;
    }
    return JS_NewBool(ctx, is_inherited || gyre_is(element, "img") ||
                               (gyre_is(element, "a") && gyre_attribute_value(element, "href")));
}

static JSValue set_switch(JSContext *ctx, gyre_node *element, JSValueConst value, const char *name,
                          const char *yes, const char *no) {
    gyre_set_attribute(element, name, JS_ToBool(ctx, value) ? yes : no);
    return JS_UNDEFINED;
}

GYRE_MIXIN(HTMLOrForeignElement,
    nonce = Reflect,
    exact(
        tabIndex = {get_tab_index, Reflect},
        autofocus,
        dataset = gyre_dataset_get,
        style = {gyre_style_get, gyre_style_set},
        focus = gyre_focus_method(true),
        blur = gyre_focus_method(false)),
    inert(nonce));

GYRE_INTERFACE(HTMLElement,
    .extend = gyre_define_handlers, GYRE_SHOWS_NOTHING,
    HTMLOrForeignElement,
    showPopover = refused("toggle an attribute instead"),
    exact(
        translate = {get_switch("translate", "yes", "no"), set_switch("translate", "yes", "no")},
        draggable = {get_switch("draggable", "true", "false"), set_switch("draggable", "true", "false")},
        spellcheck = {get_switch("spellcheck", "true", "false"), set_switch("spellcheck", "true", "false")},
        attachInternals = gyre_attach_internals,
        title, lang,
        dir = ReflectOneOf("ltr rtl auto"),
        hidden = Reflect,
        inert, accessKey,
        inputMode = ReflectOneOf("none text tel url email numeric decimal search"),
        contentEditable = {get_editable, set_editable},
        innerText = {get_inner_text, set_inner_text},
        click = click,
        offsetLeft = gyre_geometry_get(GYRE_OFFSET_PLACE + GYRE_X),
        offsetTop = gyre_geometry_get(GYRE_OFFSET_PLACE + GYRE_Y),
        offsetWidth = gyre_geometry_get(GYRE_OFFSET_SIZE + GYRE_X),
        offsetHeight = gyre_geometry_get(GYRE_OFFSET_SIZE + GYRE_Y),
        offsetParent = gyre_offset_parent_get),
    inert(writingSuggestions, autocapitalize, autocorrect, enterKeyHint, virtualKeyboardPolicy));

GYRE_INTERFACE(SVGElement,
    .extend = gyre_define_handlers, GYRE_SHOWS_NOTHING,
    HTMLOrForeignElement,
    getBBox = refused(GYRE_NO_MEDIA),
    stands_for_heirs);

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

static double number_in(const gyre_node *element, const char *name, double otherwise) {
    const char *text = gyre_attribute_value(element, name);
    char *end = NULL;
    double number = text ? strtod(text, &end) : 0;
    return end != text && isfinite(number) ? number : otherwise;
}

enum { VALUE, MIN, MAX, LOW, HIGH, OPTIMUM };

/* HTML, #the-progress-element and #the-meter-element */
static JSValue get_gauge(JSContext *ctx, gyre_node *gauge, int which) {
    bool is_meter = gyre_is(gauge, "meter");
    double min = is_meter ? number_in(gauge, "min", 0) : 0, max = number_in(gauge, "max", 1);
    if (max <= min) max = is_meter ? min : 1;
    double value = fmin(fmax(number_in(gauge, "value", 0), min), max);
    double low = fmin(fmax(number_in(gauge, "low", min), min), max);
    double all[] = {value,
                    min,
                    max,
                    low,
                    fmin(fmax(number_in(gauge, "high", max), low), max),
                    fmin(fmax(number_in(gauge, "optimum", (min + max) / 2), min), max)};
    return JS_NewFloat64(ctx, all[which]);
}

static JSValue set_gauge(JSContext *ctx, gyre_node *gauge, JSValueConst value, int which) {
    static const char *const names[] = {"value", "min", "max", "low", "high", "optimum"};
    double number;
    if (!gyre_web_to_finite(ctx, names[which], value, &number)) return JS_EXCEPTION;
    if (gyre_is(gauge, "progress") && number <= 0) {
        if (which == MAX) return JS_UNDEFINED;
        number = 0;
    }
    return gyre_reflected_set(ctx, gauge, JS_NewFloat64(ctx, number),
                              &(gyre_reflection){names[which]});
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
    if (!header || !gyre_page_showing(element)) return;
    static const char *const inert[] = {"content-type",  "content-language", "x-ua-compatible",
                                        "cache-control", "pragma",           "expires"};
    for (size_t i = 0; i < GYRE_COUNT(inert); i++)
        if (gyre_same_ignoring_case(header, inert[i])) return;
    gyre_js_note_missing(gyre_realm_of_node(element), header, "the meta element is ignored");
}

/* For an element that gyre does not know to be inert. */
static void stranger_connected(gyre_node *element) {
    JSContext *ctx = gyre_realm_of_node(element);
    if (!gyre_page_showing(element)) return;
    GYRE_TEXT(what);
    gyre_text_format(&what, "The <%s> element", element->name.local);
    gyre_js_note_missing(ctx, what.bytes, "it is kept, and does nothing");
}

static void svg_connected(gyre_node *element) {
    if (gyre_page_showing(element) && gyre_attribute_value(element, "onload"))
        gyre_js_note_missing(gyre_realm_of_node(element), "The load event of an svg element",
                             "listen for the window's");
}

static void media_connected(gyre_node *element) {
    if (gyre_page_showing(element))
        gyre_js_note_missing(gyre_realm_of_node(element), "Loading audio, video or a plug-in",
                             "such an element fires no events");
}

GYRE_INTERFACE(HTMLBRElement, exact(clear));
GYRE_INTERFACE(HTMLDListElement);
GYRE_INTERFACE(HTMLDataListElement);
GYRE_INTERFACE(HTMLDivElement, exact(align));
GYRE_INTERFACE(HTMLHRElement, exact(align, color, noShade, size, width));
GYRE_INTERFACE(HTMLHeadElement);
GYRE_INTERFACE(HTMLHeadingElement, exact(align));
GYRE_INTERFACE(HTMLHtmlElement);
GYRE_INTERFACE(HTMLLegendElement, exact(align));
GYRE_INTERFACE(HTMLLIElement, exact(value, type));
GYRE_INTERFACE(HTMLMenuElement);
GYRE_INTERFACE(HTMLParagraphElement, exact(align));
GYRE_INTERFACE(HTMLParamElement, exact(name, value));
GYRE_INTERFACE(HTMLPictureElement);
GYRE_INTERFACE(HTMLPreElement);
GYRE_INTERFACE(HTMLSpanElement);
GYRE_INTERFACE(HTMLTableCaptionElement, exact(align));
GYRE_INTERFACE(HTMLTableColElement, exact(span, align, vAlign, width));
GYRE_INTERFACE(HTMLUListElement, exact(compact, type));
GYRE_INTERFACE(HTMLUnknownElement);
GYRE_INTERFACE(HTMLTrackElement);
GYRE_INTERFACE(HTMLFontElement, exact(color, face, size));

GYRE_INTERFACE(HTMLCanvasElement,
    GYRE_SHOWS_NOTHING,
    getContext = refused(GYRE_NO_MEDIA),
    toDataURL = refused(GYRE_NO_MEDIA),
    exact(
        width = Reflect("width", 300),
        height = Reflect("height", 150)));

GYRE_INTERFACE(HTMLDataElement, GYRE_SHOWS_NOTHING, exact(value));
GYRE_INTERFACE(HTMLFieldSetElement, GYRE_SHOWS_NOTHING, FormControl);
GYRE_INTERFACE(HTMLMapElement, GYRE_SHOWS_NOTHING, exact(name));

GYRE_INTERFACE(HTMLMeterElement,
    GYRE_SHOWS_NOTHING,
    exact(
        labels = gyre_labels_get,
        low = {get_gauge(LOW), set_gauge(LOW)},
        high = {get_gauge(HIGH), set_gauge(HIGH)},
        optimum = {get_gauge(OPTIMUM), set_gauge(OPTIMUM)},
        value = {get_gauge(VALUE), set_gauge(VALUE)},
        min = {get_gauge(MIN), set_gauge(MIN)},
        max = {get_gauge(MAX), set_gauge(MAX)}));

GYRE_INTERFACE(HTMLProgressElement,
    GYRE_SHOWS_NOTHING,
    exact(
        labels = gyre_labels_get,
        value = {get_gauge(VALUE), set_gauge(VALUE)},
        max = {get_gauge(MAX), set_gauge(MAX)}));

GYRE_INTERFACE(HTMLModElement, GYRE_SHOWS_NOTHING, exact(cite, dateTime));
GYRE_INTERFACE(HTMLOListElement, GYRE_SHOWS_NOTHING, exact(compact, reversed, start, type));
GYRE_INTERFACE(HTMLOptGroupElement, GYRE_SHOWS_NOTHING, exact(disabled, label));

GYRE_INTERFACE(HTMLOutputElement,
    GYRE_SHOWS_NOTHING,
    exact(
        form = gyre_form_get,
        labels = gyre_labels_get,
        name,
        value = {gyre_text_content_get(0), gyre_text_set}),
    inert(htmlFor));

GYRE_INTERFACE(HTMLQuoteElement, GYRE_SHOWS_NOTHING, exact(cite));
GYRE_INTERFACE(HTMLSourceElement, GYRE_SHOWS_NOTHING, src, type, srcset, media);

GYRE_INTERFACE(HTMLTemplateElement,
    GYRE_SHOWS_NOTHING,
    exact(shadowRootDelegatesFocus, shadowRootClonable, shadowRootSerializable,
          shadowRootMode = ReflectOneOf("open closed"),
          content = get_content));
GYRE_INTERFACE(HTMLTimeElement, GYRE_SHOWS_NOTHING, exact(dateTime));

GYRE_INTERFACE(HTMLTitleElement,
    GYRE_SHOWS_NOTHING,
    exact(text = {gyre_text_content_get(0), gyre_text_set}));

GYRE_INTERFACE(HTMLBaseElement,
    GYRE_SHOWS_NOTHING,
    exact(
        href = {gyre_address_get("href"), Reflect},
        target));
GYRE_INTERFACE(HTMLMetaElement, GYRE_SHOWS_NOTHING, exact(name, content, httpEquiv, media));

GYRE_INTERFACE(HTMLMediaElement,
    GYRE_SHOWS_NOTHING,
    src, autoplay,
    load = refused(GYRE_NO_MEDIA),
    play = refused(GYRE_NO_MEDIA),
    pause = refused(GYRE_NO_MEDIA),
    exact(loop, controls));

GYRE_INTERFACE(HTMLEmbedElement, GYRE_SHOWS_NOTHING, src, exact(width, height, type));
GYRE_INTERFACE(HTMLObjectElement, GYRE_SHOWS_NOTHING,
    exact(
        form = gyre_form_get,
        name, type));
GYRE_INTERFACE(HTMLBodyElement, .extend = gyre_define_window_handlers,
    exact(text, link, vLink, aLink, bgColor));
GYRE_INTERFACE(HTMLFrameSetElement, .extend = gyre_define_window_handlers);
GYRE_INTERFACE(HTMLAudioElement);
GYRE_INTERFACE(HTMLVideoElement);
GYRE_INTERFACE(SVGSVGElement,
    inert(currentScale));

#define KIND(name, ...) (&(const gyre_element_kind){&gyre_idl_HTML##name##Element, __VA_ARGS__})
static const gyre_element_kind Generic = {&gyre_idl_HTMLElement},
                               Unknown = {&gyre_idl_HTMLUnknownElement,
                                          .connected = stranger_connected},
                               Template = {&gyre_idl_HTMLTemplateElement},
                               Svg = {&gyre_idl_SVGElement, .connected = stranger_connected},
                               Shape = {&gyre_idl_SVGElement},
                               SvgRoot = {&gyre_idl_SVGSVGElement, .connected = svg_connected},
                               MathML = {&gyre_idl_MathMLElement}, Other = {&gyre_idl_Element};

typedef struct {
    const char *name;
    const gyre_element_kind *kind;
} row;

/* clang-format off */
/* Sorted. */
static const row rows[] = {
    {"a", &gyre_anchor_kind}, {"area", &gyre_area_kind},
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
    {"p", KIND(Paragraph)}, {"param", KIND(Param)},
    {"picture", KIND(Picture)}, {"pre", KIND(Pre)},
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

static const char shapes[] =
    "path g circle rect line polyline polygon ellipse text tspan defs title desc symbol clipPath "
    "mask marker pattern linearGradient radialGradient stop foreignObject metadata";

static int compare_rows(const void *name, const void *each) {
    return strcmp(name, ((const row *)each)->name);
}

typedef struct {
    const gyre_element_kind *kind;
    gyre_element_syntax syntax;
} element_type;

static element_type html_type_of(const char *name) {
    const row *found = bsearch(name, rows, GYRE_COUNT(rows), sizeof *rows, compare_rows);
    bool is_generic = gyre_is_custom_name(name) || gyre_is_one_of(name, generic);
    return (element_type){found        ? found->kind
                          : is_generic ? &Generic
                                       : &Unknown,
                          gyre_syntax_of(name)};
}

static element_type type_of(gyre_document *document, gyre_qname name) {
    if (name.ns == gyre_svg_ns)
        return (element_type){gyre_same(name.local, "script")      ? &gyre_svg_script_kind
                              : gyre_same(name.local, "svg")       ? &SvgRoot
                              : gyre_is_one_of(name.local, shapes) ? &Shape
                                                                   : &Svg};
    if (name.ns != gyre_html_ns)
        return (element_type){name.ns == gyre_mathml_ns ? &MathML : &Other};
    gyre_map *known = &document->forest->element_types;
    uint64_t key = gyre_hash(0, name.local, strlen(name.local)); /* An address varies by order. */
    element_type *type = gyre_map_get(known, key);
    if (!type) {
        gyre_allocator *allocator = document->node.data.allocator;
        type = gyre_allocate(allocator, sizeof *type);
        *type = html_type_of(name.local);
        gyre_map_set(allocator, known, key, type);
    }
    return *type;
}

const gyre_js_interface *gyre_interface_of_tag(const char *html_name) {
    return html_type_of(html_name).kind->interface;
}

static gyre_node *new_element(gyre_document *document, gyre_qname name, element_type type) {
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

gyre_node *gyre_new_element(gyre_document *document, gyre_qname name) {
    return new_element(document, name, type_of(document, name));
}

gyre_node *gyre_new_unknown_element(gyre_document *document, gyre_qname name) {
    static const gyre_element_kind failed = {&gyre_idl_HTMLUnknownElement};
    return new_element(document, name, (element_type){&failed});
}

gyre_node *gyre_new_html_element(gyre_document *document, const char *local) {
    gyre_qname name = gyre_plain_name(gyre_realm_of_node(&document->node), local);
    name.ns = gyre_html_ns;
    return gyre_new_element(document, name);
}
