#include "base/memory/page_log.h"

#include <string.h>
#include <sys/mman.h>

enum { LEAST_GROWTH = 64 };
/* With more pages than this, copying waits for the cache, and saving calls gains nothing. */
enum { MOST_TO_SORT = 128 };

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static char *original_of(const gyre_page_log *log, size_t entry) {
    return log->arena + log->pages[entry] * log->page_size;
}

static void make_room(gyre_page_log *log, size_t count) {
    if (count <= log->capacity) return;
    size_t old_size = log->capacity * log->page_size;
    log->capacity = count + GYRE_MAX(count / 16, LEAST_GROWTH);
    log->pages = memory->resize(memory, log->pages, log->capacity * sizeof *log->pages);
    size_t size = log->capacity * log->page_size;
    log->copies =
        old_size ? mremap(log->copies, old_size, size, MREMAP_MAYMOVE)
                 : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (log->copies == MAP_FAILED) gyre_exit_for_memory();
}

void gyre_page_log_save(gyre_page_log *log, size_t page) {
    make_room(log, log->count + 1);
    log->pages[log->count] = page;
    memcpy(gyre_page_log_copy(log, log->count), original_of(log, log->count), log->page_size);
    log->count++;
}

/* How many entries from this one on are of pages that follow one another. */
static size_t neighbours_from(const gyre_page_log *log, size_t entry) {
    size_t end = entry + 1;
    while (end < log->count && log->pages[end] == log->pages[end - 1] + 1) end++;
    return end - entry;
}

void gyre_page_log_save_again(gyre_page_log *log, size_t start) {
    size_t end = log->count, count = end - start;
    make_room(log, end + count);
    size_t *pages = log->pages;
    for (size_t i = 0; i < count; i++) { /* They are nearly always in order already. */
        size_t page = pages[start + i], at = end + i;
        for (; count <= MOST_TO_SORT && at > end && pages[at - 1] > page; at--)
            pages[at] = pages[at - 1];
        pages[at] = page;
    }
    log->count += count;
    for (size_t entry = end; entry < log->count; entry += count) {
        count = neighbours_from(log, entry);
        memcpy(gyre_page_log_copy(log, entry), original_of(log, entry), count * log->page_size);
    }
}

void gyre_page_log_restore(const gyre_page_log *log, size_t start) {
    for (size_t entry = start, count; entry < log->count; entry += count) {
        count = neighbours_from(log, entry);
        memcpy(original_of(log, entry), gyre_page_log_copy(log, entry), count * log->page_size);
    }
}

void gyre_page_log_move(gyre_page_log *log, size_t to, size_t from) {
    if (to == from) return;
    log->pages[to] = log->pages[from];
    memcpy(gyre_page_log_copy(log, to), gyre_page_log_copy(log, from), log->page_size);
}

void gyre_page_log_remove(gyre_page_log *log, size_t entry) {
    gyre_page_log_move(log, entry, --log->count);
}

bool gyre_page_log_is_unchanged(const gyre_page_log *log, size_t entry) {
    return memcmp(gyre_page_log_copy(log, entry), original_of(log, entry), log->page_size) == 0;
}

void gyre_page_log_free(gyre_page_log *log) {
    gyre_release(memory, log->pages);
    if (log->capacity) munmap(log->copies, log->capacity * log->page_size);
}
