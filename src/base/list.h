/* An intrusive doubly linked list. A zeroed list is empty. */
#ifndef GYRE_BASE_LIST_H
#define GYRE_BASE_LIST_H

#include "base/base.h"

typedef struct gyre_link {
    struct gyre_link *previous, *next;
} gyre_link;

typedef struct {
    gyre_link *first, *last;
} gyre_list;

/* A NULL `after` inserts at the front. */
static inline void gyre_list_insert(gyre_list *list, gyre_link *after, gyre_link *link) {
    link->previous = after;
    link->next = after ? after->next : list->first;
    *(link->next ? &link->next->previous : &list->last) = link;
    *(after ? &after->next : &list->first) = link;
}

static inline void gyre_list_append(gyre_list *list, gyre_link *link) {
    gyre_link *last = list->last;
    link->previous = last;
    link->next = NULL;
    *(last ? &last->next : &list->first) = link;
    list->last = link;
}

static inline void gyre_list_remove(gyre_list *list, gyre_link *link) {
    gyre_link *previous = link->previous, *next = link->next;
    *(previous ? &previous->next : &list->first) = next;
    *(next ? &next->previous : &list->last) = previous;
}

static inline void *gyre_link_owner(const gyre_link *link, size_t offset) {
    return link ? (char *)link - offset : NULL;
}

/* The item that holds `link` as `member`, or NULL for no link. */
#define GYRE_LIST_ITEM(link, type, member) ((type *)gyre_link_owner(link, offsetof(type, member)))

/* The body may remove or free `item`, but not the one after it. */
#define GYRE_LIST_EACH(type, item, list, member) \
    for (type *item = GYRE_LIST_ITEM((list)->first, type, member), *item##_next; \
         item && (item##_next = GYRE_LIST_ITEM(item->member.next, type, member), true); \
         item = item##_next)

#endif
