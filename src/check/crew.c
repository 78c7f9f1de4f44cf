#include "check/crew.h"

#include "base/memory/own_memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    atomic_uint_fast64_t next_branch[GYRE_CREW_TREES];
    atomic_bool stopped;
} board;

typedef struct {
    pid_t pid;
    int findings; /* A file in memory, so that a worker never waits to be read. */
} worker;

struct gyre_crew {
    board own_board, *board;
    uint64_t shard, shards;
    GYRE_VECTOR(worker) workers;
    int own_findings; /* -1 in the first process. */
};

static gyre_allocator *const memory = &gyre_malloc_or_exit;

gyre_crew *gyre_crew_new(uint64_t shard, uint64_t shards) {
    gyre_crew *self = gyre_allocate(memory, sizeof *self);
    *self = (gyre_crew){
        .board = &self->own_board, .shard = shard, .shards = shards, .own_findings = -1};
    return self;
}

void gyre_crew_free(gyre_crew *self) {
    if (self->board != &self->own_board) gyre_own_memory_forget();
    if (self->board != &self->own_board) munmap(self->board, sizeof *self->board);
    GYRE_VECTOR_FREE(memory, &self->workers);
    gyre_release(memory, self);
}

bool gyre_crew_claim(gyre_crew *self, size_t tree, uint64_t branch) {
    if (self->shards) {
        /* Each run of branches starts at another shard, or a pattern in their sizes would show. */
        if ((branch + gyre_mix(1, branch / self->shards) % self->shards) % self->shards !=
            self->shard - 1)
            return false;
        branch /= self->shards;
    }
    uint_fast64_t expected = branch;
    return atomic_compare_exchange_strong(&self->board->next_branch[tree], &expected, branch + 1);
}

void gyre_crew_stop(gyre_crew *self) {
    self->board->stopped = true;
}

bool gyre_crew_is_stopped(const gyre_crew *self) {
    return self->board->stopped;
}

/* With fewer processes than were asked for, the search is only slower. */
uint64_t gyre_crew_start(gyre_crew *self, uint64_t size) {
    if (size < 2) return 0;
    board *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return 0;
    self->board = memcpy(shared, self->board, sizeof *shared);
    for (uint64_t number = 1; number < size; number++) {
        int findings = memfd_create("gyre findings", MFD_CLOEXEC);
        if (findings < 0) break;
        pid_t pid = fork();
        if (pid < 0) {
            close(findings);
            break;
        }
        if (!pid) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            self->own_findings = findings;
            gyre_own_memory_watch(number);
            return number;
        }
        GYRE_PUSH(memory, &self->workers, (worker){pid, findings});
    }
    gyre_own_memory_watch(0);
    return 0;
}

static void put_string(FILE *file, const char *string) {
    fwrite(string, 1, strlen(string) + 1, file);
}

/* The reader is a copy of this process, so structures go as they are. */
static bool hand_over(FILE *file, const gyre_search *search) {
    fwrite(search, sizeof *search, 1, file);
    GYRE_EACH (char *, sample, &search->transcript.samples) put_string(file, *sample);
    GYRE_EACH (char *, note, &search->transcript.notes) put_string(file, *note);
    GYRE_EACH (gyre_outcome *, item, &search->outcomes.all) {
        const gyre_outcome *outcome = *item;
        fwrite(outcome, sizeof *outcome, 1, file);
        if (outcome->schedule.count)
            fwrite(outcome->schedule.swaps, sizeof(gyre_swap), outcome->schedule.count, file);
        fwrite(outcome->console.bytes, 1, outcome->console.length + 1, file);
        fwrite(outcome->errors.bytes, 1, outcome->errors.length + 1, file);
        fwrite(outcome->page.bytes, 1, outcome->page.length + 1, file);
        put_string(file, outcome->reports);
    }
    return fflush(file) == 0 && !ferror(file);
}

static const char *take(const char **at, size_t size) {
    *at += size;
    return *at - size;
}

static const char *take_string(const char **at) {
    return take(at, strlen(*at) + 1);
}

static void take_findings(gyre_search *search, const char *at) {
    gyre_search theirs;
    memcpy(&theirs, take(&at, sizeof theirs), sizeof theirs);
    gyre_coverage_add(&search->coverage, &theirs.coverage);
    gyre_sink *sink = &search->transcript.sink;
    for (size_t i = 0; i < theirs.transcript.samples.count; i++)
        sink->sample(sink, take_string(&at));
    for (size_t i = 0; i < theirs.transcript.notes.count; i++) sink->note(sink, take_string(&at));
    for (size_t i = 0; i < theirs.outcomes.all.count; i++) {
        gyre_outcome outcome;
        memcpy(&outcome, take(&at, sizeof outcome), sizeof outcome);
        size_t size = outcome.schedule.count * sizeof(gyre_swap);
        outcome.schedule.swaps = memcpy(gyre_allocate(memory, size), take(&at, size), size);
        outcome.console.bytes = take(&at, outcome.console.length + 1);
        outcome.errors.bytes = take(&at, outcome.errors.length + 1);
        outcome.page.bytes = take(&at, outcome.page.length + 1);
        outcome.reports = take_string(&at);
        gyre_outcomes_merge(&search->outcomes, &outcome);
    }
}

static void collect(const worker *each, gyre_search *search) {
    int status = 0;
    while (waitpid(each->pid, &status, 0) < 0 && errno == EINTR) continue;
    size_t size = (size_t)lseek(each->findings, 0, SEEK_END);
    char *findings =
        status ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, each->findings, 0);
    if (findings == MAP_FAILED) {
        gyre_coverage_add(&search->coverage, &(gyre_coverage){.lost_workers = 1});
    } else {
        take_findings(search, findings);
        munmap(findings, size);
    }
    close(each->findings);
}

void gyre_crew_finish(gyre_crew *self, gyre_search *search) {
    if (self->own_findings >= 0) {
        FILE *file = fdopen(self->own_findings, "w");
        _exit(!file || !hand_over(file, search));
    }
    GYRE_EACH (worker, each, &self->workers) collect(each, search);
    self->workers.count = 0;
}
