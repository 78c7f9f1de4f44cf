/* Each snapshot is a run of one undo log: the pages that may have changed between it and the next
 * snapshot, as they were when it was taken. The newest run is exactly the hot pages. */
#include "base/memory/snapshots.h"

#include "base/memory/page_log.h"
#include "base/vector.h"

#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Cooling a page and heating it again cost about as much as this many copies of it. */
enum { COOLING_ROUNDS = 64, MOST_STRIKES = 10 };

typedef struct {
    size_t start;      /* In the log. */
    uint64_t heatings; /* Their count when it was last known to be just the hot pages. */
} run;

typedef struct {
    bool hot;
    uint8_t strikes;     /* Each cooling that did not pay lengthens the wait for the next. */
    uint64_t changed_at; /* The round in which it last became hot or cold. */
    uint64_t hot_until;  /* The count of heatings when it last cooled. */
    uint32_t mark;
    uint32_t first_write; /* Which may have been undone since, as with a count of references. */
} page_state;

struct gyre_snapshots {
    GYRE_VECTOR(page_state) pages; /* Those that have been protected, from the first on. */
    gyre_page_log log;
    GYRE_VECTOR(run) runs;
    uint64_t rounds, copies; /* A round is a push or a restore. */
    uint64_t heatings;
    uint32_t mark;
    struct sigaction previous_handler;
    gyre_snapshots **borrower;
};

static gyre_snapshots *tracked;
static gyre_allocator *const memory = &gyre_malloc_or_exit;

static char *address_of(const gyre_snapshots *self, size_t page) {
    return self->log.arena + page * self->log.page_size;
}

static bool protect(gyre_snapshots *self, size_t page, size_t count, bool writable) {
    return mprotect(address_of(self, page), count * self->log.page_size,
                    writable ? PROT_READ | PROT_WRITE : PROT_READ) == 0;
}

static page_state *state_of(const gyre_snapshots *self, size_t entry) {
    return &self->pages.items[self->log.pages[entry]];
}

static size_t newest_start(const gyre_snapshots *self) {
    return GYRE_LAST(&self->runs)->start;
}

static uint32_t mark_run(gyre_snapshots *self, size_t start, size_t end) {
    self->mark++;
    for (size_t i = start; i < end; i++) state_of(self, i)->mark = self->mark;
    return self->mark;
}

/* The kernel allows only so many alternations of protection. Past that, give up on tracking. */
static void heat_everything(gyre_snapshots *self) {
    protect(self, 0, self->pages.count, true);
    uint32_t saved = mark_run(self, newest_start(self), self->log.count);
    for (size_t page = 0; page < self->pages.count; page++) {
        self->pages.items[page].hot = true;
        if (self->pages.items[page].mark != saved) gyre_page_log_save(&self->log, page);
    }
}

static void heat(gyre_snapshots *self, size_t page) {
    page_state *state = &self->pages.items[page];
    bool cooling_paid = !state->changed_at || self->rounds - state->changed_at >= COOLING_ROUNDS;
    state->strikes = cooling_paid ? state->strikes / 2 : GYRE_MIN(state->strikes + 2, MOST_STRIKES);
    state->changed_at = self->rounds;
    self->heatings++;
    if (protect(self, page, 1, true))
        state->hot = true;
    else
        heat_everything(self);
}

/* The fault is synchronous and comes from a write to the arena, so never from inside malloc. */
static void on_fault(int signal, siginfo_t *info, void *context) {
    gyre_snapshots *self = tracked;
    size_t page = ((uintptr_t)info->si_addr - (uintptr_t)self->log.arena) / self->log.page_size;
    if (page >= self->pages.count || self->pages.items[page].hot) {
        sigaction(SIGSEGV, &self->previous_handler, NULL); /* A real crash: let it happen. */
        return;
    }
    self->pages.items[page].first_write =
        (uint32_t)((char *)info->si_addr - address_of(self, page));
    gyre_page_log_save(&self->log, page);
    heat(self, page);
}

gyre_snapshots *gyre_snapshots_new(gyre_heap *arena) {
    if (tracked && tracked->borrower) gyre_snapshots_free(tracked);
    assert(!tracked);
    gyre_snapshots *self = tracked = gyre_allocate(memory, sizeof *self);
    gyre_arena_settle(arena);
    self->log.arena = (char *)arena;
    self->log.page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct sigaction handler = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &handler, &self->previous_handler);
    return self;
}

void gyre_snapshots_lend(gyre_snapshots **borrower, gyre_heap *arena) {
    if (tracked) return;
    *borrower = gyre_snapshots_new(arena);
    (*borrower)->borrower = borrower;
    gyre_snapshots_push(*borrower);
}

void gyre_snapshots_free(gyre_snapshots *self) {
    if (!self) return;
    if (self->borrower) *self->borrower = NULL;
    gyre_snapshots_keep(self, 0);
    sigaction(SIGSEGV, &self->previous_handler, NULL);
    tracked = NULL;
    GYRE_VECTOR_FREE(memory, &self->pages);
    gyre_page_log_free(&self->log);
    GYRE_VECTOR_FREE(memory, &self->runs);
    gyre_release(memory, self);
}

/* Protects again the pages that are as the newest snapshot saw them, and takes them off its run. */
static void begin_round(gyre_snapshots *self) {
    size_t start = newest_start(self);
    self->copies += self->log.count - start;
    if (++self->rounds % COOLING_ROUNDS) return;
    for (size_t i = self->log.count; i-- > start;) {
        page_state *state = state_of(self, i);
        if (self->rounds - state->changed_at < (uint64_t)COOLING_ROUNDS << state->strikes ||
            !gyre_page_log_is_unchanged(&self->log, i) ||
            !protect(self, self->log.pages[i], 1, false))
            continue;
        state->hot = false;
        state->hot_until = ++self->heatings;
        state->changed_at = self->rounds;
        gyre_page_log_remove(&self->log, i);
    }
}

/* Pages past the extent hold nothing that a snapshot needs, so they are left writable until it
 * reaches them. */
static void track_new_pages(gyre_snapshots *self) {
    size_t first = self->pages.count;
    size_t total = (gyre_arena_extent((gyre_heap *)self->log.arena) - 1) / self->log.page_size + 1;
    if (total <= first) return;
    bool hot = !protect(self, first, total - first, false);
    for (size_t page = first; page < total; page++) {
        GYRE_PUSH(memory, &self->pages, (page_state){.hot = hot});
        if (hot) gyre_page_log_save(&self->log, page);
    }
    self->heatings += hot;
}

void gyre_snapshots_push(gyre_snapshots *self) {
    size_t start = 0;
    if (self->runs.count) {
        begin_round(self);
        start = newest_start(self);
        GYRE_LAST(&self->runs)->heatings = self->heatings;
    }
    GYRE_PUSH(memory, &self->runs, (run){self->log.count});
    gyre_page_log_save_again(&self->log, start);
    track_new_pages(self);
}

/* The later runs join this one. Of each page, the oldest copy is the true one. */
static void join_later_runs(gyre_snapshots *self, size_t start, size_t end) {
    uint32_t present = mark_run(self, start, end);
    for (size_t i = end; i < self->log.count; i++) {
        page_state *state = state_of(self, i);
        if (state->mark != present) gyre_page_log_move(&self->log, end++, i);
        state->mark = present;
    }
    self->log.count = end;
}

/* A page that has cooled since may stay so if it is as that snapshot saw it. */
static void heat_newest_run(gyre_snapshots *self) {
    size_t start = newest_start(self);
    for (size_t i = self->log.count; i-- > start;)
        if (!state_of(self, i)->hot && gyre_page_log_is_unchanged(&self->log, i))
            gyre_page_log_remove(&self->log, i);
    for (size_t i = start; i < self->log.count; i++)
        if (!state_of(self, i)->hot) heat(self, self->log.pages[i]);
}

void gyre_snapshots_keep(gyre_snapshots *self, size_t count) {
    if (count >= self->runs.count) return;
    size_t end = self->runs.items[count].start;
    self->runs.count = count;
    if (!count) {
        protect(self, 0, self->pages.count, true);
        self->log.count = self->pages.count = 0;
    } else if (GYRE_LAST(&self->runs)->heatings == self->heatings) {
        self->log.count = end;
    } else {
        join_later_runs(self, newest_start(self), end);
        heat_newest_run(self);
    }
}

void gyre_snapshots_restore(gyre_snapshots *self) {
    begin_round(self);
    gyre_page_log_restore(&self->log, newest_start(self));
}

size_t gyre_snapshots_bytes(const gyre_snapshots *self) {
    return self->log.count * self->log.page_size;
}

uint64_t gyre_snapshots_bytes_copied(const gyre_snapshots *self) {
    return self->copies * self->log.page_size;
}

uint64_t gyre_snapshots_heatings(const gyre_snapshots *self) {
    return self->heatings;
}

bool gyre_snapshots_may_have_changed(const gyre_snapshots *self, size_t offset, uint64_t heatings) {
    size_t page = offset / self->log.page_size;
    return page >= self->pages.count || self->pages.items[page].hot ||
           self->pages.items[page].hot_until > heatings;
}

typedef struct {
    size_t page;
    const char *copy;
} saved_page;

static int compare_pages(const void *left, const void *right) {
    size_t a = ((const saved_page *)left)->page, b = ((const saved_page *)right)->page;
    return (a > b) - (a < b);
}

/* The copies are all of one page. */
static void list_writes_to(const gyre_snapshots *self, const saved_page *copies, size_t count,
                           gyre_offsets *written) {
    enum { STEP = sizeof(gyre_block_header) };
    size_t start = copies->page * self->log.page_size;
    size_t first_write = self->pages.items[copies->page].first_write;
    for (size_t at = 0; at < self->log.page_size; at += STEP) {
        bool differs = at / STEP == first_write / STEP;
        for (size_t i = 0; i < count && !differs; i++)
            differs = memcmp(copies[i].copy + at, self->log.arena + start + at, STEP) != 0;
        if (!differs) continue;
        GYRE_PUSH(memory, written, start + at);
        at += at % GYRE_HEAP_UNIT; /* The rest of this unit is of the same block. */
    }
}

void gyre_snapshots_list_writes(const gyre_snapshots *self, gyre_offsets *written) {
    GYRE_VECTOR(saved_page) hot = {0};
    for (size_t i = 0; i < self->log.count; i++)
        if (state_of(self, i)->hot)
            GYRE_PUSH(memory, &hot,
                      (saved_page){self->log.pages[i], gyre_page_log_copy(&self->log, i)});
    if (hot.count) qsort(hot.items, hot.count, sizeof *hot.items, compare_pages);
    for (size_t first = 0, end = 0; first < hot.count; first = end) {
        while (end < hot.count && hot.items[end].page == hot.items[first].page) end++;
        list_writes_to(self, hot.items + first, end - first, written);
    }
    GYRE_VECTOR_FREE(memory, &hot);
}
