#include "live/agenda.h"

#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { CONTESTED, NEXT_BEST, IN_BETWEEN, UNCONTESTED };
enum { MOST_IN_BETWEEN = 6, MOST_IN_A_RANK = 20000, MOST_PARTNERS = 128, MOST_EARLY_PAUSES = 100 };
/* Just under a tick of the timers' clock. */
#define EARLY_BY 950

/* What the whole of a log shows. */
typedef struct {
    const gyre_met *met;
    size_t count;
    gyre_bounds bounds;
    gyre_time crowded_until; /* The last time at which two timers were due within a pause of each
                                other. */
    size_t last_mock;
    bool changed_files;
} survey;

static gyre_time whole_ms(gyre_time time) {
    return (time + GYRE_MS - 1) / GYRE_MS * GYRE_MS;
}

static gyre_time due_of(const gyre_met *met) {
    return met->timer_in == GYRE_NO_TIMER ? -1 : (met->at + met->timer_in) / GYRE_MS * GYRE_MS;
}

static survey survey_of(const gyre_live_account *run, gyre_bounds bounds) {
    survey found = {run->log.items, run->log.count, bounds, -1, 0, run->end.changed_files};
    for (size_t i = 0, last = 0; i < found.count; i++) {
        if (found.met[i].op.kind == GYRE_OP_MOCK) found.last_mock = i;
        gyre_time due = due_of(&found.met[i]), before = due_of(&found.met[last]);
        if (due < 0) continue;
        if (before >= 0 && due != before && llabs(due - before) <= bounds.late)
            found.crowded_until = found.met[i].at;
        last = i;
    }
    return found;
}

/* Whether something ran before the timer that was next at this point. */
static bool timer_was_overtaken(const survey *log, size_t index) {
    const gyre_met *pause = &log->met[index];
    while (++index < log->count)
        if (log->met[index].op.kind == GYRE_OP_TURN)
            return log->met[index].at < pause->at + pause->timer_in;
    return false;
}

/* The first delay to try at a choice. Returns its rank, or -1. */
static int first_delay(const survey *log, size_t index, gyre_time *amount) {
    const gyre_met *met = &log->met[index];
    bool is_crowded = met->at <= log->crowded_until;
    *amount = log->bounds.latency;
    switch (met->op.kind) {
    case GYRE_OP_EFFECT:
        if (!log->changed_files) return -1;
        /* fall through */
    case GYRE_OP_IO:
    case GYRE_OP_JOB:
    case GYRE_OP_MESSAGE: return met->rivals || met->timer_in <= *amount ? CONTESTED : UNCONTESTED;
    case GYRE_OP_MOCK: return index < log->last_mock ? CONTESTED : NEXT_BEST;
    case GYRE_OP_SPLIT: return *amount = 1, NEXT_BEST;
    case GYRE_OP_EARLY: return *amount = log->bounds.late ? EARLY_BY : 0, NEXT_BEST;
    case GYRE_OP_STALL:
        return *amount = log->bounds.late,
               is_crowded && met->timer_in != GYRE_NO_TIMER ? NEXT_BEST : -1;
    case GYRE_OP_PAUSE:
        *amount = met->timer_in ? whole_ms(met->timer_in) : log->bounds.late;
        if (!met->timer_in) return is_crowded ? CONTESTED : NEXT_BEST;
        if (*amount > log->bounds.late || !timer_was_overtaken(log, index)) return -1;
        return *amount == GYRE_MS ? CONTESTED : IN_BETWEEN;
    default: return -1;
    }
}

static void add(gyre_live_agenda *self, unsigned rank, gyre_live_trial trial, gyre_op op,
                gyre_time amount) {
    trial.schedule.delays[trial.schedule.count++] = (gyre_delay){op, amount};
    if (amount > 0 && self->ranks[rank].count < MOST_IN_A_RANK)
        GYRE_PUSH(memory, &self->ranks[rank], trial);
}

void gyre_live_agenda_init(gyre_live_agenda *self, gyre_bounds bounds,
                           const gyre_live_account *usual) {
    *self = (gyre_live_agenda){bounds, usual};
    survey log = survey_of(usual, bounds);
    size_t pauses = 1;
    for (size_t i = 0; i < log.count; i++)
        pauses += log.met[i].op.kind >= GYRE_OP_PAUSE && first_delay(&log, i, &(gyre_time){0}) >= 0;
    for (size_t i = 0; i < log.count; i++) {
        gyre_time amount;
        int rank = first_delay(&log, i, &amount);
        if (rank < 0 || !amount) continue;
        self->choices++;
        /* Of very many pauses, only a sample comes before the shorter delays of I/O. */
        if (rank < IN_BETWEEN && log.met[i].op.kind >= GYRE_OP_PAUSE &&
            gyre_random(&self->random) % pauses >= MOST_EARLY_PAUSES)
            rank = UNCONTESTED;
        gyre_live_trial trial = {.place = i, log.met[i].real_at};
        add(self, (unsigned)rank, trial, log.met[i].op, amount);
        for (int cut = 2; log.met[i].op.kind == GYRE_OP_SPLIT && cut <= log.met[i].rivals; cut++)
            add(self, IN_BETWEEN, trial, log.met[i].op, cut);
    }
}

void gyre_live_agenda_free(gyre_live_agenda *self) {
    for (size_t i = 0; i < GYRE_LIVE_RANKS; i++) GYRE_VECTOR_FREE(memory, &self->ranks[i]);
}

unsigned gyre_live_agenda_rank(const gyre_live_agenda *self) {
    unsigned rank = 0;
    while (rank < GYRE_LIVE_RANKS && !self->ranks[rank].count) rank++;
    return rank;
}

static int by_place(const void *a, const void *b) {
    const gyre_live_trial *first = a, *second = b;
    return (first->place > second->place) - (first->place < second->place);
}

static void swap(gyre_live_trial *a, gyre_live_trial *b) {
    gyre_live_trial kept = *a;
    *a = *b;
    *b = kept;
}

void gyre_live_agenda_take(gyre_live_agenda *self, size_t most, gyre_live_trials *out) {
    gyre_live_trials *rank = &self->ranks[gyre_live_agenda_rank(self)];
    out->count = 0;
    if (gyre_live_agenda_rank(self) == GYRE_LIVE_RANKS) return;
    gyre_live_schedule model = rank->items[gyre_random(&self->random) % rank->count].schedule;
    /* Those that may be taken are gathered at the end. */
    size_t alike = 0;
    for (size_t i = rank->count; i--;)
        if (memcmp(rank->items[i].schedule.delays, model.delays,
                   (model.count - 1) * sizeof *model.delays) == 0)
            swap(&rank->items[i], &rank->items[rank->count - ++alike]);
    /* The kinds take turns, so that the ticks of a fast interval do not crowd out a few reads. */
    for (uint32_t kind = 0; out->count < most && alike; kind = (kind + 1) % GYRE_OP_KINDS) {
        size_t from = gyre_random(&self->random) % alike, looked = 0;
        while (
            looked < alike &&
            (GYRE_LAST(rank) - (from + looked) % alike)->schedule.delays[model.count - 1].op.kind !=
                kind)
            looked++;
        if (looked == alike) continue;
        swap(GYRE_LAST(rank) - (from + looked) % alike--, GYRE_LAST(rank));
        rank->count--;
        GYRE_PUSH(memory, out, rank->items[rank->count]);
    }
    if (out->count) qsort(out->items, out->count, sizeof *out->items, by_place);
}

/* Just past each thing that overtook it; or for a pause, up to each timer that it swallowed. */
static void add_shorter(gyre_live_agenda *self, const gyre_live_trial *trial, const survey *log,
                        size_t index) {
    gyre_delay longest = trial->schedule.delays[0];
    bool is_pause = gyre_live_is_pause(longest.op.kind);
    const gyre_met *met = is_pause ? &self->usual->log.items[trial->place] : &log->met[index];
    const gyre_met *end =
        is_pause ? self->usual->log.items + self->usual->log.count : log->met + log->count;
    GYRE_VECTOR(gyre_time) amounts = {0};
    if (is_pause) GYRE_PUSH(memory, &amounts, GYRE_MS);
    for (const gyre_met *at = met; at < end && at->at < met->at + longest.amount; at++) {
        gyre_time amount = at->at - met->at + !is_pause;
        if (is_pause || longest.op.kind == GYRE_OP_MOCK) amount = whole_ms(amount);
        if (at->op.kind == GYRE_OP_TURN && amount < longest.amount &&
            (!amounts.count || amount > *GYRE_LAST(&amounts)))
            GYRE_PUSH(memory, &amounts, amount);
    }
    /* Past the last of them is what has just been tried. */
    if (amounts.count && !is_pause && longest.op.kind != GYRE_OP_MOCK) amounts.count--;
    size_t wanted = GYRE_MIN(amounts.count, MOST_IN_BETWEEN);
    for (size_t i = 0; i < wanted; i++)
        add(self, i || is_pause ? IN_BETWEEN : NEXT_BEST,
            (gyre_live_trial){.place = trial->place, trial->real_at}, longest.op,
            amounts.items[i * amounts.count / wanted]);
    GYRE_VECTOR_FREE(memory, &amounts);
}

/* All the pauses of a schedule together keep within the bound, and so does each job. */
static gyre_time room_for(const gyre_live_agenda *self, const gyre_live_schedule *schedule,
                          gyre_op op, gyre_time amount) {
    gyre_time room = gyre_live_is_pause(op.kind) ? self->bounds.late : amount;
    for (const gyre_delay *each = schedule->delays; each < schedule->delays + schedule->count;
         each++) {
        if (gyre_live_is_pause(op.kind) && gyre_live_is_pause(each->op.kind)) room -= each->amount;
        if (op.kind == GYRE_OP_EARLY && each->op.kind == GYRE_OP_EARLY) room = 0;
        if (op.kind == GYRE_OP_JOB && each->op.kind == GYRE_OP_EFFECT &&
            each->op.number == op.number)
            room = 0;
    }
    return GYRE_MIN(room, amount);
}

static void add_partners(gyre_live_agenda *self, const gyre_live_trial *trial, const survey *log,
                         size_t index) {
    unsigned rank = GYRE_LIVE_RANK_OF_PAIRS + (unsigned)trial->schedule.count - 1;
    for (size_t i = index + 1; rank < GYRE_LIVE_RANKS && i < log->count; i++) {
        gyre_time amount;
        if (first_delay(log, i, &amount) >= 0 &&
            gyre_random(&self->random) % (log->count - index) < MOST_PARTNERS)
            add(self, rank,
                (gyre_live_trial){trial->schedule, i,
                                  trial->real_at + log->met[i].real_at - log->met[index].real_at},
                log->met[i].op, room_for(self, &trial->schedule, log->met[i].op, amount));
    }
}

void gyre_live_agenda_learn(gyre_live_agenda *self, const gyre_live_trial *trial,
                            const gyre_live_account *run) {
    survey log = survey_of(run, self->bounds);
    gyre_delay last = trial->schedule.delays[trial->schedule.count - 1];
    size_t index = 0;
    while (index < log.count && memcmp(&log.met[index].op, &last.op, sizeof last.op) != 0) index++;
    if (index == log.count) return;
    gyre_time bound = gyre_live_is_pause(last.op.kind) ? self->bounds.late : self->bounds.latency;
    if (trial->schedule.count == 1 && last.amount == bound && last.op.kind != GYRE_OP_SPLIT &&
        last.op.kind != GYRE_OP_EARLY)
        add_shorter(self, trial, &log, index);
    add_partners(self, trial, &log, index);
}
