/* Most of a branch's time goes on code that is cold, so it forks as late as it can. A walker,
 * itself a branch, takes the way that the next schedules share, and stops where each leaves it. */
#include "live/branches.h"

#include "live/process/undo.h"
#include "wire/channel.h"
#include "wire/processes.h"

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* The watchdog allows the usual run this long, and the others a multiple of what that took. */
#define USUAL_SECONDS 120.0
#define LEAST_SECONDS 10.0
#define SLOWDOWN 20
/* In microseconds of real time, roughly. */
enum { COST_OF_STOP = 1000, COST_OF_WALKER = 8000 };
enum { USUAL_TURNS = 2000000, SPARE_TURNS = 20000, MOST_FAILED_WALKS = 2 };

typedef struct {
    int channel; /* -1 in a free slot. */
    pid_t pid;
    uint32_t journal;
    size_t index;
    bool is_stopped, is_from_walker;
    double started;
    gyre_live_account account;
} branch;

typedef struct {
    gyre_live_branches *owner;
    const gyre_live_trial *trials;
    branch *slots; /* The walker's, then one for each job. */
    struct pollfd *watched;
    size_t running;
    int64_t walker_at;
    bool is_usual, may_walk;
    GYRE_VECTOR(size_t) again; /* To be run from the first stop, one at a time. */
    gyre_text bytes;
} crew;

static bool shares_disk(const crew *self) {
    return !self->is_usual && !self->owner->needs_disk && self->owner->jobs > 1;
}

static gyre_plan plan_for(const crew *self, const gyre_live_schedule *schedule, uint32_t journal) {
    const gyre_live_branches *owner = self->owner;
    gyre_plan plan = {.count = (uint32_t)schedule->count,
                      .journal = journal,
                      .has_neighbours = shares_disk(self),
                      .most_turns = self->is_usual
                                        ? USUAL_TURNS
                                        : SLOWDOWN * owner->usual.end.turns + SPARE_TURNS,
                      .leftovers = owner->usual.end.leftovers,
                      .reach = self->is_usual ? 0 : owner->reach};
    memcpy(plan.delays, schedule->delays, sizeof plan.delays);
    return plan;
}

static size_t count_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 0 : (size_t)CPU_COUNT(&allowed);
}

static void start(crew *self, branch *slot, int parent, const gyre_live_schedule *schedule,
                  gyre_op stop) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) gyre_exit_for_memory();
    *slot =
        (branch){ends[0], .journal = ++self->owner->folder->journals,
                 .started = gyre_wall_seconds(), .is_from_walker = parent != self->owner->channel,
                 .account = {*schedule, .output = {memory},
                             .end = {GYRE_ENDED_LOST, .reason = "a copy of its process crashed"}}};
    gyre_plan plan = plan_for(self, schedule, slot->journal);
    plan.stop = stop;
    gyre_live_branches *owner = self->owner;
    if (!slot->is_from_walker && owner->seen > owner->collected)
        plan.collect = owner->collected = owner->seen;
    /* With fewer jobs than processors, other commands may be using the first ones. */
    if (plan.has_neighbours && slot > self->slots && owner->jobs == count_processors())
        plan.processor = (uint32_t)(slot - self->slots);
    gyre_say_to(parent, GYRE_SAY_BRANCH, &plan, sizeof plan, ends[1]);
    close(ends[1]);
}

static void kill_branch(const branch *slot) {
    if (!slot->pid) return;
    kill(slot->pid, SIGSTOP); /* It must not start more while its children are killed. */
    gyre_kill_descendants(slot->pid);
    kill(slot->pid, SIGKILL);
    while (!gyre_process_has_ended(slot->pid)) sched_yield();
}

static void finish(crew *self, branch *slot) {
    gyre_live_branches *owner = self->owner;
    close(slot->channel);
    slot->channel = -1;
    gyre_live_undo(owner->folder->path.bytes, slot->journal);
    if (self->walker_at) gyre_say_to(owner->channel, GYRE_SAY_REAP, NULL, 0, -1);
    slot->account.seconds = gyre_wall_seconds() - slot->started;
    owner->seen = GYRE_MAX(owner->seen, slot->account.end.collected);
    gyre_live_ending ending = slot->account.end.ending;
    bool is_walker = slot == self->slots,
         is_uncopied = ending == GYRE_ENDED_UNCOPIED && slot->is_from_walker;
    self->running -= !is_walker;
    if (is_walker) {
        self->may_walk = false;
    } else if (is_uncopied || ending == GYRE_ENDED_NEEDS_DISK) {
        GYRE_PUSH(memory, &self->again, slot->index);
    } else if (self->is_usual) {
        owner->usual = slot->account;
        return;
    } else {
        owner->hear(owner, &slot->account, slot->index);
        return;
    }
    gyre_live_account_free(&slot->account);
}

static void hear_from(crew *self, branch *slot) {
    gyre_say what;
    gyre_text *bytes = &self->bytes;
    gyre_live_account *account = &slot->account;
    if (!gyre_live_hear(slot->channel, &what, bytes)) {
        kill_branch(slot);
        finish(self, slot);
    } else if (what == GYRE_SAY_STARTED) {
        memcpy(&slot->pid, bytes->bytes, sizeof slot->pid);
    } else if (what == GYRE_SAY_EVENT) {
        GYRE_PUSH(memory, &account->events, gyre_live_event_read(bytes->bytes, bytes->length));
    } else if (what == GYRE_SAY_LOG && bytes->length) {
        (void)GYRE_RESERVE(memory, &account->log, bytes->length / sizeof(gyre_met));
        memcpy(account->log.items, bytes->bytes, bytes->length);
        account->log.count = bytes->length / sizeof(gyre_met);
    } else if (what == GYRE_SAY_OUTPUT) {
        gyre_text_add(&account->output, bytes->bytes, bytes->length);
    } else if (what == GYRE_SAY_STOPPED) {
        slot->is_stopped = true;
    } else if (what == GYRE_SAY_ENDED) {
        memcpy(&account->end, bytes->bytes, sizeof account->end);
        finish(self, slot);
    }
}

/* Waits for something to happen. */
static void pump(crew *self) {
    enum { LOOK_AT_WATCH_MS = 100 };
    size_t count = self->owner->jobs + 1;
    for (size_t i = 0; i < count; i++)
        self->watched[i] = (struct pollfd){self->slots[i].channel, POLLIN};
    int ready = poll(self->watched, count, LOOK_AT_WATCH_MS);
    double allowed = self->is_usual
                         ? USUAL_SECONDS
                         : GYRE_MAX(LEAST_SECONDS, SLOWDOWN * self->owner->usual.seconds);
    for (size_t i = 0; i < count; i++) {
        branch *slot = &self->slots[i];
        bool is_overdue = slot->channel >= 0 && !slot->is_stopped &&
                          gyre_wall_seconds() > slot->started + allowed;
        if (is_overdue || (gyre_search_interrupted && slot->channel >= 0 && slot->pid && i)) {
            kill_branch(slot);
            snprintf(slot->account.end.reason, GYRE_REASON_SIZE,
                     "a copy of its process was still running after %.0f s", allowed);
            finish(self, slot);
        } else if (ready > 0 && self->watched[i].revents) {
            hear_from(self, slot);
        }
    }
}

static void walk_to(crew *self, const gyre_live_trial *trial, size_t trials_left) {
    branch *walker = self->slots;
    int64_t saved = (trial->real_at - self->walker_at) * (int64_t)(trials_left - 1);
    if (saved < (walker->channel < 0 ? COST_OF_WALKER : COST_OF_STOP)) return;
    while (self->may_walk && self->running && !shares_disk(self)) pump(self);
    if (!self->may_walk) return;
    gyre_live_schedule before = trial->schedule;
    gyre_op stop = before.delays[--before.count].op;
    self->walker_at = trial->real_at;
    if (walker->channel < 0) {
        start(self, walker, self->owner->channel, &before, stop);
    } else {
        gyre_plan plan = plan_for(self, &before, walker->journal);
        plan.stop = stop;
        walker->is_stopped = false;
        walker->started = gyre_wall_seconds();
        gyre_say_to(walker->channel, GYRE_SAY_GO, &plan, sizeof plan, -1);
    }
    while (walker->channel >= 0 && !walker->is_stopped) pump(self);
}

static void run_trial(crew *self, size_t index, size_t trials_left) {
    gyre_live_branches *owner = self->owner;
    if (!owner->must_stop) walk_to(self, &self->trials[index], trials_left);
    while (self->running >= (shares_disk(self) ? owner->jobs : 1)) pump(self);
    if (owner->must_stop || gyre_search_interrupted) return;
    branch *slot = self->slots + 1;
    while (slot->channel >= 0) slot++;
    start(self, slot, self->slots->channel >= 0 ? self->slots->channel : owner->channel,
          &self->trials[index].schedule, (gyre_op){0});
    slot->index = index;
    self->running++;
}

static void run_all(crew *self, size_t count) {
    gyre_live_branches *owner = self->owner;
    self->bytes.allocator = memory;
    self->slots = gyre_allocate(memory, (owner->jobs + 1) * sizeof *self->slots);
    self->watched = gyre_allocate(memory, (owner->jobs + 1) * sizeof *self->watched);
    for (size_t i = 0; i <= owner->jobs; i++) self->slots[i].channel = -1;
    for (size_t i = 0; i < count; i++) run_trial(self, i, count - i);
    while (self->running) pump(self);
    if (self->slots->channel >= 0) {
        kill_branch(self->slots);
        finish(self, self->slots);
    }
    owner->failed_walks += 2 * self->again.count > count;
    for (size_t i = 0; i < self->again.count; i++) {
        size_t known = self->again.count;
        run_trial(self, self->again.items[i], 1);
        while (self->running) pump(self);
        owner->needs_disk |= self->again.count > known;
    }
    GYRE_VECTOR_FREE(memory, &self->again);
    gyre_text_free(&self->bytes);
    gyre_release(memory, self->slots);
    gyre_release(memory, self->watched);
}

void gyre_live_run_usual(gyre_live_branches *self, const gyre_live_schedule *schedule) {
    gyre_live_trial trial = {schedule ? *schedule : (gyre_live_schedule){0}};
    self->usual = (gyre_live_account){.end = {GYRE_ENDED_LOST}};
    run_all(&(crew){self, &trial, .is_usual = true}, 1);
    self->needs_disk = self->usual.end.changed_files;
}

void gyre_live_run_trials(gyre_live_branches *self, const gyre_live_trial *trials, size_t count) {
    run_all(&(crew){self, trials, .may_walk = self->failed_walks < MOST_FAILED_WALKS}, count);
}
