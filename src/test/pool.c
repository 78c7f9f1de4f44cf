/* Keeps a worker on every core. Each takes a file; when none is left, they share out the tests of
 * those that are still running. No script runs in this process, so it outlives any crash. */
#include "test/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    pid_t pid; /* 0 for a free slot. */
    size_t file;
    bool lists; /* It is the file's first worker. */
    gyre_text unread;
} slot;

typedef struct {
    gyre_suite *suite;
    const gyre_suite_config *config;
    slot *slots;
    struct pollfd *pipes;
    atomic_size_t *next, *held; /* For each file, and each slot. */
    size_t files_started, running;
    size_t file_to_report, result_to_report, reported;
} pool;

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static _Noreturn void give_up(const char *what) {
    fprintf(stderr, "gyre: %s: %s\n", what, strerror(errno));
    exit(2);
}

static size_t count_workers(const pool *self, size_t file) {
    size_t count = 0;
    for (size_t i = 0; i < self->config->jobs; i++)
        count += self->slots[i].pid && self->slots[i].file == file;
    return count;
}

/* SIZE_MAX if no file could use another worker. */
static size_t choose_file(const pool *self) {
    size_t shared = SIZE_MAX;
    for (size_t i = self->file_to_report; i < self->files_started; i++) {
        const gyre_test_file *file = &self->suite->files.items[i];
        size_t next = self->next[i], workers = count_workers(self, i);
        if (!file->is_listed || next >= file->results.count) continue;
        if (!workers) return i;
        if (shared == SIZE_MAX && file->results.count - next >= workers) shared = i;
    }
    return self->files_started < self->suite->files.count ? self->files_started : shared;
}

static void start_worker(pool *self, size_t index, size_t file) {
    int ends[2];
    fflush(NULL);
    self->held[index] = SIZE_MAX;
    pid_t pid = pipe(ends) ? -1 : fork();
    if (pid < 0) give_up("a worker could not be started");
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* Ctrl-C reaches it twice: from the terminal, and from its parent. */
        struct sigaction handler;
        sigaction(SIGINT, NULL, &handler);
        handler.sa_flags &= ~SA_RESETHAND;
        sigaction(SIGINT, &handler, NULL);
        close(ends[0]);
        FILE *parent = fdopen(ends[1], "w");
        gyre_test_work(self->suite, file, self->config,
                       (gyre_test_claims){&self->next[file], &self->held[index]}, parent);
        exit(fclose(parent) != 0);
    }
    close(ends[1]);
    self->slots[index] = (slot){pid, file, file == self->files_started, {memory}};
    self->pipes[index] = (struct pollfd){ends[0], POLLIN};
    self->files_started += file == self->files_started;
    self->running++;
}

/* Returns how many bytes it took: none until the whole record is there. */
static size_t take_record(pool *self, const slot *from, const char *bytes, size_t length) {
    gyre_test_record record;
    if (length < sizeof record) return 0;
    memcpy(&record, bytes, sizeof record);
    size_t size = sizeof record;
    for (size_t i = 0; i < GYRE_FIELD_COUNT; i++) size += record.result.fields[i].length;
    if (length < size) return 0;
    gyre_test_file *file = &self->suite->files.items[from->file];
    file->is_listed |= record.kind == GYRE_RECORD_END_OF_LIST;
    bool is_new = record.kind == GYRE_RECORD_LISTED && from->lists;
    if (!is_new && (record.kind != GYRE_RECORD_RESULT || record.index >= file->results.count))
        return size;
    bytes += sizeof record;
    for (size_t i = 0; i < GYRE_FIELD_COUNT; i++) {
        gyre_text *field = &record.result.fields[i];
        size_t field_length = field->length;
        *field = (gyre_text){memory};
        if (field_length) gyre_text_add(field, bytes, field_length);
        bytes += field_length;
    }
    if (is_new) {
        GYRE_PUSH(memory, &file->results, record.result);
    } else {
        gyre_test_result_free(&file->results.items[record.index]);
        file->results.items[record.index] = record.result;
    }
    return size;
}

static void add_file_result(gyre_test_file *file, const char *name) {
    GYRE_PUSH(memory, &file->results, (gyre_test_result){0});
    gyre_test_result_init(GYRE_LAST(&file->results));
    gyre_text_add_string(&GYRE_LAST(&file->results)->fields[GYRE_FIELD_NAME], name);
}

/* The blame goes to the test that it held, and the rest are left for another worker. If it held
 * none, another would crash in the same way. */
static void record_crash(pool *self, size_t index, int status) {
    size_t number = self->slots[index].file, held = self->held[index];
    gyre_test_file *file = &self->suite->files.items[number];
    if (held >= file->results.count || file->results.items[held].status != GYRE_NOT_RUN) {
        add_file_result(file, "(the file's worker)");
        held = file->results.count - 1;
        if (!file->is_listed || count_workers(self, number) == 1) self->next[number] = INT32_MAX;
    }
    file->is_listed = true;
    gyre_test_result *result = &file->results.items[held];
    if (WIFSIGNALED(status))
        gyre_test_result_fail(result, "crash", "The worker crashed: %s",
                              strsignal(WTERMSIG(status)));
    else
        gyre_test_result_fail(result, "crash", "The worker exited with %d", WEXITSTATUS(status));
}

static void read_from(pool *self, size_t index) {
    slot *from = &self->slots[index];
    char chunk[1 << 16];
    ssize_t got = read(self->pipes[index].fd, chunk, sizeof chunk);
    if (got < 0 && errno == EINTR) return;
    gyre_text *unread = &from->unread;
    if (got > 0) {
        gyre_text_add(unread, chunk, (size_t)got);
        size_t used = 0;
        for (size_t size;
             (size = take_record(self, from, unread->bytes + used, unread->length - used));)
            used += size;
        memmove(unread->bytes, unread->bytes + used, unread->length - used);
        gyre_text_truncate(unread, unread->length - used);
        return;
    }
    int status = 0;
    while (waitpid(from->pid, &status, 0) < 0 && errno == EINTR) continue;
    if (status && !gyre_search_interrupted) record_crash(self, index, status);
    close(self->pipes[index].fd);
    gyre_text_free(unread);
    self->pipes[index].fd = -1;
    from->pid = 0;
    self->running--;
}

/* A file stays open while it has a worker, which may yet crash. */
static void report_ready(pool *self, bool is_over) {
    const gyre_test_reporter *reporter = self->config->reporter;
    for (; self->file_to_report < self->suite->files.count;
         self->file_to_report++, self->result_to_report = 0) {
        gyre_test_file *file = &self->suite->files.items[self->file_to_report];
        if (!file->is_listed && !is_over) return;
        if (!file->is_listed) add_file_result(file, "(loading the file)");
        for (; self->result_to_report < file->results.count; self->result_to_report++) {
            gyre_test_result *result = &file->results.items[self->result_to_report];
            if (result->status == GYRE_NOT_RUN && !is_over) return;
            result->is_known =
                result->is_flaky &&
                gyre_baseline_has(self->config->baseline, file->path, result->fields->bytes);
            if (reporter->result) reporter->result(stdout, file, result, ++self->reported);
        }
        if (count_workers(self, self->file_to_report)) return;
    }
}

/* Workers get a moment to send what they have found. */
static void stop_workers(pool *self, double since_interrupt) {
    for (size_t i = 0; i < self->config->jobs; i++)
        if (self->slots[i].pid && (since_interrupt > 2 || !self->suite->was_interrupted))
            kill(self->slots[i].pid, self->suite->was_interrupted ? SIGKILL : SIGINT);
    self->suite->was_interrupted = true;
}

static void supervise(pool *self) {
    enum { LOOK_FOR_INTERRUPT_MS = 100 };
    size_t jobs = self->config->jobs;
    for (double last_working = 0;;) {
        for (size_t i = 0, file; i < jobs && !gyre_search_interrupted; i++)
            if (!self->slots[i].pid && (file = choose_file(self)) != SIZE_MAX)
                start_worker(self, i, file);
        if (gyre_search_interrupted)
            stop_workers(self, gyre_wall_seconds() - last_working);
        else
            last_working = gyre_wall_seconds();
        if (!self->running) return;
        if (poll(self->pipes, jobs, LOOK_FOR_INTERRUPT_MS) <= 0) continue;
        for (size_t i = 0; i < jobs; i++)
            if (self->pipes[i].revents) read_from(self, i);
        report_ready(self, false);
        fflush(stdout);
    }
}

void gyre_suite_run(gyre_suite *suite, const gyre_suite_config *config) {
    double started = gyre_wall_seconds();
    size_t shared_size = (suite->files.count + config->jobs) * sizeof(atomic_size_t);
    atomic_size_t *shared =
        mmap(NULL, shared_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) gyre_exit_for_memory();
    pool self = {suite,
                 config,
                 gyre_allocate(memory, config->jobs * sizeof(slot)),
                 gyre_allocate(memory, config->jobs * sizeof(struct pollfd)),
                 shared,
                 shared + suite->files.count};
    for (size_t i = 0; i < config->jobs; i++) self.pipes[i].fd = -1;
    if (config->reporter->begin) config->reporter->begin(stdout);
    supervise(&self);
    report_ready(&self, true);
    suite->seconds = gyre_wall_seconds() - started;
    config->reporter->end(stdout, suite);
    gyre_release(memory, self.slots);
    gyre_release(memory, self.pipes);
    munmap(shared, shared_size);
}
