/* Copies of an arena's pages. They lie in a row, so that neighbours take one call to copy. */
#ifndef GYRE_BASE_MEMORY_PAGE_LOG_H
#define GYRE_BASE_MEMORY_PAGE_LOG_H

#include "base/base.h"

typedef struct {
    char *arena;
    size_t page_size;
    size_t count, capacity;
    size_t *pages; /* The number of each entry's page. */
    char *copies;
} gyre_page_log;

static inline char *gyre_page_log_copy(const gyre_page_log *log, size_t entry) {
    return log->copies + entry * log->page_size;
}

void gyre_page_log_save(gyre_page_log *log, size_t page);
/* Adds entries for the pages of those from `start` on, as they are now, in any order. */
void gyre_page_log_save_again(gyre_page_log *log, size_t start);
/* Copies the entries from `start` on back to the arena. */
void gyre_page_log_restore(const gyre_page_log *log, size_t start);
void gyre_page_log_move(gyre_page_log *log, size_t to, size_t from);
void gyre_page_log_remove(gyre_page_log *log, size_t entry); /* The last takes its place. */
bool gyre_page_log_is_unchanged(const gyre_page_log *log, size_t entry);
void gyre_page_log_free(gyre_page_log *log);

#endif
