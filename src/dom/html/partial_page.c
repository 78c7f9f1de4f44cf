/* A document arrives in pieces, so a task may run at any point of its markup. gyre pauses only
 * before and after scripts. A task that looks at what a pause elsewhere would have left half built
 * makes the run a sample. */
#include "dom/html/elements.h"
#include "dom/page/page.h"

#define PARTLY_PARSED "a page that was partly parsed"

/* Whatever is not named here is taken to depend on the nodes within or after. */
static bool stays_on_node(const gyre_js_interface *interface, const char *member) {
    static const char members[] =
        "getElementById querySelector head body documentElement readyState currentScript title "
        "defaultView hidden visibilityState location URL cookie nodeType nodeName tagName "
        "localName ownerDocument parentNode parentElement isConnected id className classList "
        "dataset style getAttribute setAttribute hasAttribute removeAttribute toggleAttribute";
    return interface == &gyre_idl_EventTarget || gyre_starts_with(member, "on") ||
           gyre_starts_with(member, "create") || gyre_is_one_of(member, members);
}

/* The parser is within the node, or has put nothing after it yet. */
static bool is_at_frontier(const gyre_page *page, const gyre_node *node) {
    return node->type == GYRE_DOCUMENT || gyre_parser_is_within(page, node) ||
           (!node->next && gyre_parser_is_within(page, node->parent));
}

static void see_use(gyre_js_object *object, const gyre_js_interface *interface,
                    const char *member) {
    JSContext *ctx = object->ctx;
    const gyre_node *node = gyre_js_as(ctx, object->self, &gyre_idl_Node);
    if (!node) node = gyre_root_of_collection(object);
    const gyre_page *page = node ? gyre_page_showing(node) : NULL;
    if (!page || stays_on_node(interface, member)) return;
    bool may_be_unbuilt = page->parser_might_lag && node->first;
    if (may_be_unbuilt || (page->markup_follows && is_at_frontier(page, node)))
        gyre_js_sample(ctx, PARTLY_PARSED);
}

static void update_listener(gyre_page *page) {
    bool listens = false;
    for (const gyre_page *each = page->top; each; each = gyre_next_page(each, page->top))
        listens |= each->markup_follows || each->parser_might_lag;
    gyre_js_listen_to_uses(page->ctx, listens ? see_use : NULL);
}

void gyre_parser_paused_before_markup(gyre_page *page, bool paused) {
    if (page->markup_follows == paused) return;
    page->markup_follows = paused;
    update_listener(page);
}

void gyre_parser_might_lag(gyre_page *page, bool might) {
    if (page->parser_might_lag == might) return;
    page->parser_might_lag = might;
    update_listener(page);
}

/* Each pause would end a batch of mutation records. */
void gyre_parser_reaches_markup(gyre_page *page) {
    if (page->document->forest->has_observers) gyre_js_sample(page->ctx, PARTLY_PARSED);
}

/* Had the parser paused a little further on, the search might have found something. */
JSValue gyre_wrap_found(gyre_node *root, gyre_node *found) {
    const gyre_page *page = gyre_page_showing(root);
    if (page && (found ? page->parser_might_lag : page->parser_is_pausing))
        gyre_js_sample(page->ctx, PARTLY_PARSED);
    return gyre_web_wrap(found);
}
