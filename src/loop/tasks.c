/* Task queues, and the tasks that wait in them. Timers have their own file. */
#include "loop/internal.h"

_Thread_local timeline *gyre_likely_timeline;

static void init_queue(gyre_loop *loop, gyre_queue *queue, queue_kind kind, gyre_source source) {
    queue_rank rank = source == GYRE_SOURCE_USER_INTERACTION ? RANK_URGENT
                      : source == GYRE_SOURCE_CLEANUP        ? RANK_BACKGROUND
                      : kind == QUEUE_IDLE                   ? RANK_IDLE
                                                             : RANK_NORMAL;
    *queue = (gyre_queue){.loop = loop, .kind = kind, .source = source, .rank = rank};
}

/* Prioritized Task Scheduling, #scheduler-task-queue-effective-priority */
static int effective_priority(gyre_priority priority, bool continuation) {
    return 2 * (int)priority + continuation;
}

void gyre_queues_init(gyre_loop *loop) {
    for (gyre_source source = 0; source < GYRE_SOURCE_COUNT; source++) {
        init_queue(loop, &loop->sources[source], QUEUE_TASKS, source);
        init_queue(loop, &loop->io[source], QUEUE_IO, source);
    }
    int ordinary = effective_priority(GYRE_USER_VISIBLE, false);
    for (int level = 0; level < PRIORITY_LEVELS; level++) {
        gyre_queue *queue = &loop->prioritised[level];
        init_queue(loop, queue, QUEUE_PRIORITISED, GYRE_SOURCE_SCHEDULER);
        if (level != ordinary) queue->rank = level < ordinary ? RANK_BACKGROUND : RANK_RAISED;
    }
    for (size_t i = 0; i < DETOURS; i++)
        init_queue(loop, &loop->detours[i], QUEUE_DETOUR, GYRE_SOURCE_DOM_MANIPULATION);
    init_queue(loop, &loop->frame, QUEUE_FRAME, GYRE_SOURCE_RENDERING);
    init_queue(loop, &loop->idle, QUEUE_IDLE, GYRE_SOURCE_IDLE);
}

uint64_t gyre_loop_ticket(gyre_loop *loop) {
    return loop->line->next_order += ORDER_STEP;
}

void gyre_loop_tell_held(gyre_loop *loop, gyre_work message, const gyre_task *task) {
    observe(loop, GYRE_EVENT_WORK_HELD, task, message);
}

void gyre_loop_tell_released(gyre_loop *loop, gyre_work message) {
    observe(loop, GYRE_EVENT_WORK_RELEASED, NULL, message);
}

/* A name says "the Nth task of this source and timeout that such a task caused", so it outlives
 * edits that add other work. Schedule IDs depend on this function: it must never change. */
void gyre_task_give_name(timeline *line, gyre_task *task, gyre_source source, int64_t timeout_ms) {
    uint64_t kind = gyre_mix(gyre_mix(0, source), (uint64_t)timeout_ms);
    line->has_named = true;
    uint32_t sibling = line->name_counters[kind % NAME_COUNTERS]++;
    ((named_task *)task)->name =
        gyre_mix(line->running ? task_name(line, line->running) : 0, kind + sibling);
    gyre_steady_see_start(line, task, source, timeout_ms);
}

void gyre_queue_insert_early(gyre_queue *queue, gyre_task *task) {
    gyre_task *after = last_task(queue);
    /* Old work that joins in order, as a port's held messages do, goes on from the last of it. */
    if (queue->kind != QUEUE_IO && queue->latest && queue->latest->order < task->order) {
        after = queue->latest;
        while (after->order <= task->order)
            after = GYRE_CONTAINER(after->link.next, gyre_task, link);
    }
    queue->latest = task;
    while (after && (queue->kind == QUEUE_IO ? is_older(task, after) : task->order < after->order))
        after = task_before(after);
    gyre_list_insert(&queue->tasks, after ? &after->link : NULL, &task->link);
}

static bool is_siblings_turn(const gyre_loop *loop) {
    const timeline *line = loop->line;
    return line->status.has_siblings && line->running && line->running->queue->loop != loop;
}

void gyre_loop_touch_shared_state(gyre_loop *loop) {
    loop->line->status.turn.shared = true;
}

void gyre_task_note_leaving(const gyre_task *task) {
    gyre_loop *loop = task->queue->loop;
    if (is_siblings_turn(loop)) gyre_loop_touch_shared_state(loop);
    if (loop->phases) gyre_phases_count(task, -1);
}

void gyre_task_note_added(gyre_task *task) {
    gyre_loop *loop = task->queue->loop;
    if (is_siblings_turn(loop)) {
        task->flags |= TASK_REMOTE;
        if (!task->queue->is_extra) gyre_loop_touch_shared_state(loop);
        loop->line->status.turn.reached |= GYRE_LOOP_BIT(loop->info.number);
        if (loop->phases) loop->line->status.turn.sent_to |= GYRE_LOOP_BIT(loop->info.number);
    }
    if (loop->phases) gyre_phases_count(task, 1);
    observe_task(GYRE_EVENT_TASK_ADDED, task);
}

gyre_status gyre_queue_post(gyre_queue *queue, uint64_t ticket, gyre_work work, gyre_task **out) {
    timeline *line = queue->loop->line;
    gyre_task *task = gyre_task_new(line, work, posting_time(queue->loop));
    if (!task) return GYRE_NO_MEMORY;
    gyre_task_descend(line, task, queue->source, -1);
    if (ticket < line->turn_first_order) look(line, GYRE_FACET_HISTORY);
    task->order = ticket;
    enqueue(queue, task);
    return gyre_task_added(line, task, out);
}

void gyre_queue_prefer(gyre_queue *queue) {
    queue->rank = RANK_URGENT;
}

gyre_queue *gyre_loop_queue(gyre_loop *loop, gyre_source source) {
    return is_source(source) ? &loop->sources[source] : NULL;
}

gyre_status gyre_loop_post(gyre_loop *loop, gyre_source source, gyre_work work, gyre_task **out) {
    if (!is_source(source)) return refuse_work(work);
    gyre_time now = posting_time(loop);
    return gyre_queue_add(&loop->sources[source], now, now, work, out);
}

/* Browsers take these steps at once, where the standard queues them. */
static bool overtakes(gyre_loop *loop) {
    const gyre_chooser *chooser = loop->line->config.chooser;
    if (loop->line->is_model_1) return false;
    return (chooser && chooser->skips_quiet) ||
           gyre_loop_departs(loop, GYRE_DEPARTURE_LOADING_OVERTAKES);
}

static gyre_status post_quiet(gyre_loop *loop, gyre_source source, gyre_work work, uint8_t flags) {
    if (!is_source(source)) return refuse_work(work);
    gyre_task *task = gyre_task_new(loop->line, work, refresh_now(loop->line));
    if (!task) return GYRE_NO_MEMORY;
    gyre_task_descend(loop->line, task, source, -1);
    const gyre_task *first = first_task(&loop->sources[source]);
    if (first && source == GYRE_SOURCE_DOM_MANIPULATION && overtakes(loop))
        task->order = first->order - 1;
    task->flags |= flags; /* Before the observer hears of it. */
    loop->line->had_quiet_work = true;
    enqueue(&loop->sources[source], task);
    return gyre_task_added(loop->line, task, NULL);
}

gyre_status gyre_loop_post_quiet(gyre_loop *loop, gyre_source source, gyre_work work) {
    return post_quiet(loop, source, work, TASK_QUIET);
}

gyre_status gyre_loop_post_quiet_in_turn(gyre_loop *loop, gyre_source source, gyre_work work) {
    return post_quiet(loop, source, work, TASK_QUIET | TASK_IN_TURN);
}

void gyre_loop_reveal_quiet_work(gyre_loop *loop) {
    loop->line->status.quiet_work_revealed |= loop->line->had_quiet_work;
}

gyre_status gyre_loop_start_io(gyre_loop *loop, gyre_source source, gyre_time usual, gyre_work work,
                               gyre_task **out) {
    if (!is_source(source)) return refuse_work(work);
    gyre_time now = refresh_now(loop->line);
    if (usual == GYRE_AT_ONCE) usual = 0;
    if (loop->phases) source = GYRE_SOURCE_POOL;
    loop->line->longest_io = GYRE_MAX(loop->line->longest_io, usual);
    /* Node's pool goes by due times, which are not in the order of unlike requests. */
    const gyre_task *last = loop->phases ? last_task(&loop->io[source]) : NULL;
    if (last && last->slack > usual) look(loop->line, GYRE_FACET_CLOCK);
    gyre_status status = gyre_queue_add(&loop->io[source], now, now + usual, work, out);
    gyre_loop_use(loop, GYRE_FEATURE_POOL);
    return status;
}

gyre_status gyre_loop_post_prioritised(gyre_loop *loop, gyre_priority priority, bool continuation,
                                       gyre_work work, gyre_task **out) {
    if ((unsigned)priority > GYRE_USER_BLOCKING) return refuse_work(work);
    gyre_queue *queue = &loop->prioritised[effective_priority(priority, continuation)];
    gyre_time now = posting_time(loop);
    return gyre_queue_add(queue, now, now, work, out);
}

gyre_status gyre_task_set_priority(gyre_task *task, gyre_priority priority) {
    gyre_loop *loop = task->queue->loop;
    if (task->queue->kind != QUEUE_PRIORITISED || (unsigned)priority > GYRE_USER_BLOCKING)
        return GYRE_INVALID;
    if (task == loop->line->running) return GYRE_OK;
    loop->line->prepared = false;
    look(loop->line, GYRE_FACET_HISTORY);
    bool continuation = (task->queue - loop->prioritised) % 2;
    dequeue(task);
    enqueue(&loop->prioritised[effective_priority(priority, continuation)], task);
    return GYRE_OK;
}

void gyre_task_requeue(gyre_task *task) {
    gyre_loop *loop = task->queue->loop;
    loop->line->prepared = false;
    dequeue(task);
    task->order = gyre_loop_ticket(loop);
    task->due = posting_time(loop);
    enqueue(task->queue, task);
}

const gyre_task *gyre_task_behind(const gyre_task *task) {
    return GYRE_LIST_ITEM(task->link.next, gyre_task, link);
}

__attribute__((noinline)) static void cancel(gyre_task *task) {
    gyre_loop *loop = task->queue->loop;
    if (task == loop->line->running) {
        task->flags |= TASK_CANCELLED;
        if (!loop->running_has_repeated) return;
        /* Node starts an interval again before its checkpoint. The step frees it. */
        loop->running_has_repeated = false;
        observe_task(GYRE_EVENT_TASK_CANCELLED, task);
        gyre_task_unqueue(loop->line, task);
        gyre_node_timer_release(task);
        return;
    }
    observe_task(GYRE_EVENT_TASK_CANCELLED, task);
    gyre_task_unqueue(loop->line, task);
    gyre_task_free(loop->line, task);
}

/* Most often it is one of many timers, and nobody watches. That takes so few instructions that one
 * call's cache misses overlap those of the next. */
void gyre_task_cancel(gyre_task *task) {
    timeline *line = timeline_of(task);
    gyre_link *before = task->link.previous, *after = task->link.next;
    if (!line->is_plain || task->queue->kind != QUEUE_TIMERS || !after ||
        (!before && !task->queue->timers.age) || task == line->running || line->unstamped.count) {
        cancel(task);
        return;
    }
    gyre_list_remove(&task->queue->tasks, &task->link);
    line->status.pending--;
    gyre_task_free(line, task);
}

gyre_status gyre_queue_new(gyre_loop *loop, gyre_source source, gyre_queue **out) {
    if (!is_source(source)) return GYRE_INVALID;
    gyre_queue *queue = loop->phases ? gyre_node_port_new(loop)
                                     : gyre_allocate(loop->line->config.allocator, sizeof *queue);
    if (!queue) return GYRE_NO_MEMORY;
    init_queue(loop, queue, QUEUE_TASKS, source);
    gyre_loop_use(loop, GYRE_FEATURE_PORTS);
    queue->is_extra = true;
    queue->number = ++loop->line->queues_made;
    *out = queue;
    return GYRE_OK;
}

void gyre_queue_free(gyre_queue *queue) {
    gyre_loop *loop = queue->loop;
    while (queue->tasks.first) gyre_task_cancel(first_task(queue));
    if (loop->line->running && loop->line->running->queue == queue)
        loop->line->running->queue = &loop->sources[queue->source];
    if (loop->phases) gyre_node_port_forget(queue);
    gyre_release(loop->line->config.allocator, queue);
}

void gyre_queues_postpone(gyre_loop *loop, gyre_time amount) {
    gyre_list moved = {0};
    loop->line->prepared = false;
    GYRE_LIST_EACH (gyre_queue, queue, &loop->active, active) {
        for (gyre_task *task = last_task(queue), *before; task; task = before) {
            before = task_before(task);
            if (task->order < loop->line->turn_first_order) {
                if (queue->kind != QUEUE_IO) break;
                continue;
            }
            dequeue(task);
            gyre_list_insert(&moved, NULL, &task->link);
        }
    }
    GYRE_LIST_EACH (gyre_task, task, &moved, link) {
        task->due += amount;
        enqueue(task->queue, task);
    }
    if (!loop->phases) gyre_timers_postpone(loop, amount); /* Node's may slip as it is. */
}

gyre_task_info gyre_task_describe(const gyre_task *task) {
    const gyre_queue *queue = task->queue;
    return (gyre_task_info){
        .work = task->work,
        .source = queue->source,
        .name = task_name(queue->loop->line, task),
        .due = task->due,
        .timeout_ms = queue->kind == QUEUE_TIMERS ? timeout_of(task) : -1,
        .clamped = task->flags & TASK_CLAMPED,
        .generation = task->generation,
        .priority = queue->kind == QUEUE_PRIORITISED ? (int)(queue - queue->loop->prioritised) : -1,
        .quiet = task->flags & TASK_QUIET,
        .loop = queue->loop,
    };
}

const char *gyre_source_name(gyre_source source) {
    static const char *const names[GYRE_SOURCE_COUNT] = {
        [GYRE_SOURCE_SCRIPT] = "script",
        [GYRE_SOURCE_TIMER] = "timer",
        [GYRE_SOURCE_DOM_MANIPULATION] = "DOM manipulation",
        [GYRE_SOURCE_NETWORKING] = "networking",
        [GYRE_SOURCE_USER_INTERACTION] = "user interaction",
        [GYRE_SOURCE_POSTED_MESSAGE] = "posted message",
        [GYRE_SOURCE_PORT] = "port message",
        [GYRE_SOURCE_HISTORY] = "history",
        [GYRE_SOURCE_STORAGE] = "storage",
        [GYRE_SOURCE_RENDERING] = "rendering",
        [GYRE_SOURCE_IDLE] = "idle",
        [GYRE_SOURCE_SCHEDULER] = "scheduler",
        [GYRE_SOURCE_CLEANUP] = "cleanup",
        [GYRE_SOURCE_POOL] = "thread pool",
        [GYRE_SOURCE_IMMEDIATE] = "immediate",
        [GYRE_SOURCE_CLOSE] = "close",
        [GYRE_SOURCE_INTERSECTION] = "intersection observer",
        [GYRE_SOURCE_DATABASE] = "database access",
        [GYRE_SOURCE_FILE_READING] = "file reading",
        [GYRE_SOURCE_LOCKS] = "web locks",
        [GYRE_SOURCE_PERFORMANCE] = "performance timeline",
        [GYRE_SOURCE_WEBSOCKET] = "WebSocket",
        [GYRE_SOURCE_REMOTE_EVENT] = "remote event",
    };
    return is_source(source) ? names[source] : "unknown";
}
