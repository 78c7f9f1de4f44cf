/* DOM, #nodes. A node is a platform object, and any node keeps its whole tree alive. Functions that
 * make a node return a reference to it; the pointers within a tree are borrowed. Nothing recurses
 * over a tree, however deep it is. */
#ifndef GYRE_DOM_TREE_NODE_H
#define GYRE_DOM_TREE_NODE_H

#include "base/map.h"
#include "base/vector.h"
#include "dom/tree/strings.h"
#include "web/events/event_target.h"
#include "web/idl/dom_exception.h"

typedef struct gyre_node gyre_node;
typedef struct gyre_document gyre_document;
typedef struct gyre_page gyre_page;
typedef struct gyre_parser gyre_parser;
typedef struct gyre_forest gyre_forest;
typedef struct gyre_custom gyre_custom; /* See reactions.h. */

typedef GYRE_VECTOR(gyre_node *) gyre_nodes; /* A list of references. */

typedef enum {
    GYRE_ELEMENT = 1,
    GYRE_ATTR = 2,
    GYRE_TEXT_NODE = 3,
    GYRE_INSTRUCTION = 7,
    GYRE_COMMENT = 8,
    GYRE_DOCUMENT = 9,
    GYRE_DOCTYPE = 10,
    GYRE_FRAGMENT = 11,
} gyre_node_type;

/* All three are interned. `ns` is NULL for none. */
typedef struct {
    const char *qualified, *local, *ns;
} gyre_qname;

typedef struct {
    gyre_qname name;
    gyre_text value;
    JSValue node; /* Its Attr, once script has asked for it. */
} gyre_attribute;

/* What sets the elements of one name apart. Any function may be NULL. */
typedef struct {
    const gyre_js_interface *interface;
    /* For attributes in no namespace, after the change. `value` is NULL on removal. */
    void (*attribute_changed)(gyre_node *element, const char *name, const char *value);
    void (*connected)(gyre_node *element); /* The post-connection steps. These may run script... */
    void (*children_changed)(gyre_node *element); /* Not for a removal. */
    void (*disconnected)(gyre_node *element);     /* ...and these may not. */
    void (*cloned)(gyre_node *copy, const gyre_node *original);
    const gyre_activation *activation;
} gyre_element_kind;

/* How an element is written as HTML. */
typedef enum {
    GYRE_USUAL_SYNTAX,
    GYRE_VOID_SYNTAX,
    GYRE_RAW_SYNTAX,
    GYRE_NOSCRIPT_SYNTAX, /* Raw where scripts run. */
    GYRE_SPACED_SYNTAX,   /* Its white space shows. */
} gyre_element_syntax;

/* Objects that a node makes on demand and then keeps. */
typedef enum {
    GYRE_SLOT_CHILD_NODES,
    GYRE_SLOT_CHILDREN,
    GYRE_SLOT_ATTRIBUTES,
    GYRE_SLOT_CLASS_LIST,
    GYRE_SLOT_REL_LIST,
    GYRE_SLOT_DATASET,
    GYRE_SLOT_STYLE,
    GYRE_SLOT_OWN, /* A template's content, a select's options and so on. */
    GYRE_SLOT_LAST_SEARCH,
    GYRE_SLOT_SHADOW,
    GYRE_SLOT_MANUAL_SLOT, /* The slot element that was last given it. */
    GYRE_SLOTS
} gyre_slot;

/* DOM, #registered-observer */
typedef struct {
    JSValue observer, filter; /* The filter is a string of names, or undefined. */
    unsigned options;
    const gyre_node *source; /* For a transient one, the node that was observed. */
} gyre_registration;

struct gyre_node {
    gyre_target target;
    gyre_node_type type;
    bool connected, clicking;
    bool in_shadow;   /* Its root is a shadow root, or it is one. */
    bool from_parser; /* Of its document, as opposed to a fragment. */
    uint8_t syntax;   /* A gyre_element_syntax. */
    uint32_t child_count, element_count, child_version;
    uint32_t rank; /* Orders separate trees, once script asks. */
    gyre_node *parent, *first, *last, *previous, *next;
    gyre_node *host; /* Of a shadow root, a template's content or an Attr. */
    gyre_node *shadow, *assigned_slot;
    gyre_custom *custom;
    gyre_document *document;
    /* References to the parent or host, the first child, the next sibling and the document. The
     * collector must be told of them without a look at those nodes, which may be gone. */
    JSValue kept[4];
    JSValue *slots;
    GYRE_VECTOR(gyre_registration) registrations;

    gyre_qname name;
    gyre_text data; /* Of character data, and of an Attr that has no element. */
    GYRE_VECTOR(gyre_attribute) attributes; /* A doctype keeps its two IDs here. */
    const gyre_element_kind *kind;
    struct gyre_box *box;
};
enum { GYRE_KEPT_ABOVE, GYRE_KEPT_FIRST, GYRE_KEPT_NEXT, GYRE_KEPT_DOCUMENT };

struct gyre_document {
    gyre_node node;
    gyre_forest *forest;
    gyre_page *page; /* NULL unless it is a window's active document. */
    bool is_html, is_inert;
    bool has_base;       /* It may have a base element. */
    uint64_t name_bits;  /* See gyre_may_have_name. */
    int forbids_writing; /* HTML, #throw-on-dynamic-markup-insertion-counter */
    int mode;            /* 0 for no quirks, 1 for limited quirks, 2 for quirks. */
    const char *content_type;
    gyre_text url, base_url; /* The second is empty when it must be worked out again. */
    gyre_map ids;
    JSValue inert;      /* Owns the contents of its templates. */
    JSValue parser;     /* The library's, until the input has ended. */
    gyre_node *focused; /* A connected element, or NULL. */
};
enum { GYRE_QUIRKS = 2 };

/* What all of an agent's trees share. */
struct gyre_forest {
    uint64_t element_versions[2]; /* Count changes among detached and connected elements. */
    uint64_t attribute_version;   /* Counts changes to what collections select by. */
    uint32_t ranks;
    bool has_observers, has_shadows;
    /* HTML, #custom-element-reactions-stack: its queues end to end, and how many there are. */
    gyre_nodes element_queues, backup_queue;
    uint32_t reaction_scopes;
    gyre_list ranges, iterators;
    gyre_map element_types; /* What html_elements.c has worked out, by the hash of a name. */
};
gyre_forest *gyre_forest_of(JSContext *ctx);

/* Printing a node should not walk its tree or lay it out. */
#define GYRE_SHOWS(...) \
    .shown = (const char *const[]) { \
        __VA_ARGS__, NULL \
    }
#define GYRE_SHOWS_NOTHING \
    .shown = (const char *const[]) { \
        NULL \
    }

static inline JSContext *gyre_realm_of_node(const gyre_node *node) {
    return node->target.object.ctx;
}

static inline bool gyre_is_html(const gyre_node *node) {
    return node && node->type == GYRE_ELEMENT && node->name.ns == gyre_html_ns;
}

static inline bool gyre_is(const gyre_node *node, const char *html_name) {
    return gyre_is_html(node) && gyre_same(node->name.local, html_name);
}

static inline bool gyre_is_any(const gyre_node *node, const char *html_names) {
    return gyre_is_html(node) && gyre_is_one_of(node->name.local, html_names);
}

static inline bool gyre_has_data(const gyre_node *node) {
    return node->type == GYRE_TEXT_NODE || node->type == GYRE_COMMENT ||
           node->type == GYRE_INSTRUCTION;
}

/* Whether names given to its methods are put in lower case. */
static inline bool gyre_ignores_case(const gyre_node *element) {
    return gyre_is_html(element) && element->document->is_html;
}

/* The page that shows a node, or NULL. */
static inline gyre_page *gyre_page_showing(const gyre_node *node) {
    return node->connected ? node->document->page : NULL;
}

/* Tree order, within `root`, which may be NULL. The first leaves out the node's descendants. */
static inline gyre_node *gyre_after(const gyre_node *node, const gyre_node *root) {
    while (node && node != root && !node->next) node = node->parent;
    return node && node != root ? node->next : NULL;
}

static inline gyre_node *gyre_following(const gyre_node *node, const gyre_node *root) {
    return node->first ? node->first : gyre_after(node, root);
}

#define GYRE_EACH_CHILD(child, node) \
    for (gyre_node *child = (node)->first; child; child = child->next)
#define GYRE_EACH_DESCENDANT(each, root) \
    for (gyre_node *each = (root)->first; each; each = gyre_following(each, root))
#define GYRE_EACH_INCLUSIVE(each, root) \
    for (gyre_node *each = (root); each; each = gyre_following(each, root))

void gyre_nodes_add(gyre_nodes *nodes, gyre_node *node);
gyre_node *gyre_nodes_shift(gyre_nodes *nodes); /* Hands over the first. */
void gyre_nodes_free(gyre_nodes *nodes);
#define GYRE_NODES(name) GYRE_ENDS(gyre_nodes_free) gyre_nodes name = {0}

/* node.c */
/* Sets up an object that has just been created. A document is its own. */
gyre_node *gyre_node_init(void *object, gyre_document *document, gyre_node_type type);
gyre_node *gyre_new_data_node(gyre_document *document, gyre_node_type type, const char *bytes,
                              size_t length);
gyre_node *gyre_new_fragment(gyre_document *document);
gyre_node *gyre_new_doctype(gyre_document *document, const char *name, const char *public_id,
                            const char *system_id);
gyre_node *gyre_clone_node(gyre_node *node, gyre_document *document, bool deep);
/* A slot holds no object until one is put there. */
JSValue *gyre_slot_of(gyre_node *node, gyre_slot slot);
void gyre_add_text_content(gyre_text *out, const gyre_node *node); /* Of its descendants. */
void gyre_add_child_text(gyre_text *out, const gyre_node *node);
void gyre_set_text_content(gyre_node *node, const char *bytes, size_t length);
JSValue gyre_text_content_get(JSContext *ctx, gyre_node *node, int own_only);
JSValue gyre_text_content_set(JSContext *ctx, gyre_node *node, JSValueConst value, int own_only);
/* For `text` and the like, where null is a word. */
JSValue gyre_text_set(JSContext *ctx, gyre_node *element, JSValueConst value);
/* Fires a plain event. False if it was canceled. */
bool gyre_fire(gyre_target *target, const char *type, unsigned flags);

/* tree.c. Those that return a bool check the rules first, and throw in `ctx` if they are broken. */
void gyre_keep(gyre_node *node, int which, const void *other);
gyre_node *gyre_root_of(gyre_node *node);
gyre_node *gyre_preceding(const gyre_node *node, const gyre_node *root);
bool gyre_contains(const gyre_node *ancestor, const gyre_node *node); /* Inclusive. */
bool gyre_precedes(const gyre_node *a, const gyre_node *b);           /* In one tree. */
size_t gyre_depth_of(const gyre_node *node);                          /* 1 for a root. */
uint32_t gyre_index_of(const gyre_node *node);
gyre_node *gyre_child_at(const gyre_node *parent, uint32_t index);
gyre_node *gyre_element_from(gyre_node *node, bool forwards);          /* It, or a sibling. */
gyre_node *gyre_closest(const gyre_node *node, const char *html_name); /* Inclusive. */
bool gyre_may_insert(JSContext *ctx, gyre_node *node, gyre_node *parent, gyre_node *child,
                     bool replacing);
bool gyre_pre_insert(JSContext *ctx, gyre_node *node, gyre_node *parent, gyre_node *child);
bool gyre_replace(JSContext *ctx, gyre_node *child, gyre_node *node, gyre_node *parent);
void gyre_insert(gyre_node *node, gyre_node *parent, gyre_node *child);
void gyre_append_new(gyre_node *parent, gyre_node *node);  /* Takes over the reference. */
void gyre_replace_all(gyre_node *node, gyre_node *parent); /* `node` may be NULL. */
void gyre_remove(gyre_node *node);
void gyre_adopt(gyre_node *node, gyre_document *document);
/* Tells the page, and the element's own kind. */
void gyre_children_changed(gyre_node *parent);

/* character_data.c. Offsets are in UTF-16 units. */
size_t gyre_node_length(const gyre_node *node);
void gyre_replace_data(gyre_node *node, size_t offset, size_t count, const char *bytes,
                       size_t length);
void gyre_append_data(gyre_node *node, const char *bytes, size_t length);
gyre_node *gyre_split_text(gyre_node *node, size_t offset);
void gyre_normalize(gyre_node *root);

/* attributes.c. A plain name means one in no namespace. */
gyre_qname gyre_plain_name(JSContext *ctx, const char *name);
gyre_qname gyre_prefixed_name(JSContext *ctx, const char *qualified, const char *ns);
/* DOM, #validate-and-extract. False with an exception pending. */
bool gyre_to_qname(JSContext *ctx, JSValueConst ns, JSValueConst name, bool of_element,
                   gyre_qname *out);
bool gyre_is_valid_name(const char *name, size_t length, bool of_element);
gyre_attribute *gyre_find_attribute(const gyre_node *element, const char *ns, const char *local);
gyre_attribute *gyre_find_qualified(const gyre_node *element, const char *qualified);
const char *gyre_attribute_value(const gyre_node *element, const char *name); /* Or NULL. */
void gyre_put_attribute(gyre_node *element, gyre_qname name, const char *bytes, size_t length);
void gyre_drop_attribute(gyre_node *element, gyre_attribute *attribute); /* Accepts NULL. */
void gyre_set_attribute(gyre_node *element, const char *name,
                        const char *value); /* NULL removes. */
void gyre_index_id(gyre_node *element, int change);
/* The elements whose `name` makes them properties of the window and the document. */
#define GYRE_KNOWN_BY_NAME "embed form iframe img object"
bool gyre_may_have_name(const gyre_document *document, const char *name);
bool gyre_may_repeat_id(const gyre_document *document, const char *id);
gyre_node *gyre_element_by_id(gyre_node *root, const char *id);

/* attr.c */
gyre_node *gyre_new_attr(gyre_document *document, gyre_qname name);
const gyre_text *gyre_attr_text(const gyre_node *attr);
void gyre_attr_set_text(gyre_node *attr, const char *bytes, size_t length);
JSValue gyre_attributes_get(JSContext *ctx, gyre_node *element);
JSValue gyre_name_part_get(JSContext *ctx, gyre_node *node, int part);
enum { GYRE_NAMESPACE, GYRE_PREFIX, GYRE_LOCAL_NAME, GYRE_NODE_NAME };
/* These serve both Element and NamedNodeMap. */
JSValue gyre_get_attribute_node(JSContext *ctx, gyre_js_object *object, int argc,
                                JSValueConst *argv, int with_ns);
JSValue gyre_set_attribute_node(JSContext *ctx, gyre_js_object *object, int argc,
                                JSValueConst *argv);
JSValue gyre_remove_attribute_node(JSContext *ctx, gyre_js_object *object, int argc,
                                   JSValueConst *argv);

/* document.c */
gyre_document *gyre_new_document(JSContext *ctx, const gyre_js_interface *interface,
                                 const char *content_type);
gyre_document *gyre_window_document(JSContext *ctx); /* Borrowed. */
void gyre_add_skeleton(gyre_document *document);     /* html, head and body. */
gyre_node *gyre_document_element(const gyre_document *document);
gyre_node *gyre_body_of(const gyre_document *document);
gyre_node *gyre_scrolling_element(const gyre_document *document);
const char *gyre_base_url_of(gyre_document *document);
void gyre_base_url_changed(gyre_document *document);
/* False if `input` is not a URL. */
bool gyre_resolve_in(gyre_document *document, gyre_text *url, const char *input);
gyre_document *gyre_inert_document(gyre_document *document);

/* html_elements.c */
gyre_node *gyre_new_element(gyre_document *document, gyre_qname name);
gyre_node *gyre_new_html_element(gyre_document *document, const char *name);
gyre_node *gyre_template_content(gyre_node *element); /* NULL unless it is a template. */

gyre_node *gyre_new_unknown_element(gyre_document *document, gyre_qname name);
const gyre_js_interface *gyre_interface_of_tag(const char *html_name);

/* dom/components */
typedef enum { GYRE_CONSTRUCT_NEVER, GYRE_CONSTRUCT_SOON, GYRE_CONSTRUCT_NOW } gyre_construction;
/* As gyre_new_element, but it may be a custom one. `is` is interned, or NULL. */
gyre_node *gyre_create_element(gyre_document *document, gyre_qname name, const char *is,
                               gyre_construction when);
bool gyre_has_definition(const gyre_document *document, gyre_qname name, const char *is);
JSValue gyre_construct_html_element(JSContext *ctx, JSValueConst new_target, int argc,
                                    JSValueConst *argv, const gyre_js_interface *interface);
JSValue gyre_assigned_slot_get(JSContext *ctx, gyre_node *node);

/* reactions.c: HTML, #cereactions. The second returns `result`, which may be an exception. */
typedef struct {
    gyre_forest *forest;
    size_t start;
} gyre_reaction_scope;
gyre_reaction_scope gyre_begin_reactions(JSContext *ctx);
JSValue gyre_end_reactions(JSContext *ctx, gyre_reaction_scope scope, JSValue result);

/* mutation.c. `added` and `removed` may be NULL. */
void gyre_record_children(gyre_node *parent, const gyre_nodes *added, const gyre_nodes *removed,
                          gyre_node *previous, gyre_node *next);
void gyre_record_attribute(gyre_node *element, gyre_qname name, const gyre_text *old);
void gyre_record_data(gyre_node *node);
void gyre_observe_transiently(gyre_node *removed, gyre_node *old_parent);

/* range.c and traversal.c keep their objects in step with the tree. */
void gyre_ranges_insert(const gyre_node *parent, const gyre_node *child, size_t count);
void gyre_ranges_remove(gyre_node *node);
void gyre_ranges_replace_data(gyre_node *node, size_t offset, size_t count, size_t added);
void gyre_ranges_split(gyre_node *node, size_t offset, gyre_node *rest);
void gyre_ranges_merge(gyre_node *node, size_t length, gyre_node *merged);
void gyre_iterators_remove(gyre_node *node);

#endif
