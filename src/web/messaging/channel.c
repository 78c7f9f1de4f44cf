#include "web/messaging/channel.h"

#include "web/messaging/messages.h"

typedef struct {
    gyre_link link;
    gyre_allocator *allocator;
    gyre_channel_end *end; /* NULL once it has left the queue to be delivered. */
    gyre_clone *clone;
    uint64_t ticket;
    gyre_task *task;
    gyre_target *port; /* Kept alive for as long as there is a task. */
    bool is_held;
    bool follows; /* It came while its port had another to deliver. */
} message;

void gyre_channel_new(gyre_allocator *allocator, gyre_channel_end *ends[2]) {
    for (int i = 0; i < 2; i++) ends[i] = gyre_allocate(allocator, sizeof *ends[i]);
    for (int i = 0; i < 2; i++) *ends[i] = (gyre_channel_end){allocator, ends[1 - i]};
}

void gyre_channel_disentangle(gyre_channel_end *end) {
    if (end->peer) end->peer->peer = NULL;
    end->peer = NULL;
}

static void free_message(message *item) {
    gyre_web_clone_free(item->clone);
    gyre_release(item->allocator, item);
}

static void leave_loop(gyre_channel_end *end) {
    if (end->queue) gyre_queue_free(end->queue);
    end->queue = NULL;
}

void gyre_channel_end_free(gyre_channel_end *end) {
    gyre_channel_disentangle(end);
    leave_loop(end);
    GYRE_LIST_EACH (message, item, &end->messages, link) free_message(item);
    gyre_release(end->allocator, end);
}

static void deliver_to_port(message *item) {
    gyre_list_remove(&item->end->messages, &item->link);
    bool closed = item->end->closed;
    item->end = NULL;
    gyre_loop *loop = gyre_js_loop(item->port->object.ctx);
    if (closed && (!gyre_target_has_listener(item->port, "message") ||
                   gyre_loop_departs(loop, GYRE_DEPARTURE_CLOSE_DROPS_MESSAGES)))
        return;
    gyre_web_deliver_message(item->port, item->clone, NULL, NULL);
}

static void let_others_in(gyre_channel_end *end);

static void deliver(void *data) {
    message *item = data;
    gyre_channel_end *end = item->end;
    const gyre_target *port = item->port;
    bool shares_queue = end->is_delivering = !end->shipped;
    deliver_to_port(item);
    if (!shares_queue || gyre_web_end_of_port(port) != end)
        return; /* If sent on, it may be gone. */
    end->is_delivering = false;
    if (end->started && !end->shipped && end->messages.first) let_others_in(end);
}

/* A message whose task did not run stays with its end. */
static void drop_task(void *data) {
    message *item = data;
    gyre_target *port = item->port;
    item->task = NULL;
    if (!item->end) free_message(item);
    gyre_web_release(port);
}

static const gyre_work_type message_work = {"port message posted", deliver, drop_task};

static void hold(gyre_loop *loop, message *item) {
    item->is_held = true;
    gyre_loop_tell_held(loop, (gyre_work){&message_work, item}, item->task);
}

static void add_task(gyre_channel_end *end, message *item) {
    gyre_loop *loop = gyre_js_loop(end->port->object.ctx);
    gyre_queue *queue = gyre_loop_queue(loop, GYRE_SOURCE_PORT);
    if (end->shipped) {
        if (!end->queue) gyre_queue_new(loop, GYRE_SOURCE_PORT, &end->queue);
        queue = end->queue;
    }
    /* The sender's may be from another loop. */
    if (end->shipped || !item->ticket) item->ticket = gyre_loop_ticket(loop);
    item->port = gyre_web_hold(end->port);
    if (item->is_held) gyre_loop_tell_released(loop, (gyre_work){&message_work, item});
    item->is_held = false;
    gyre_queue_post(queue, item->ticket, (gyre_work){&message_work, item}, &item->task);
    item->ticket = 0; /* It is spent, and would tell equal states apart. */
}

static message *message_at(const gyre_link *link) {
    return GYRE_LIST_ITEM(link, message, link);
}

/* Whether a message of another port is behind one of those from `first` on. */
static bool is_ahead_of_others(const message *first) {
    for (const message *item = first, *next; item; item = next) {
        next = message_at(item->link.next);
        if (gyre_task_behind(item->task) != (next ? next->task : NULL)) return true;
    }
    return false;
}

/* Queues the messages from `first` on afresh, unless that would take a departure that is refused.
 */
static void fall_behind(gyre_channel_end *end, message *first, gyre_departure departure) {
    if (!first || end->shipped) return;
    gyre_loop *loop = gyre_js_loop(end->port->object.ctx);
    if (gyre_loop_is_model_1(loop)) return;
    bool is_overtaken = is_ahead_of_others(first);
    if (is_overtaken && !gyre_loop_departs(loop, departure)) return;
    for (message *item = first; item; item = message_at(item->link.next)) {
        if (!is_overtaken) {
            gyre_task_requeue(item->task);
            continue;
        }
        hold(loop, item); /* So that an observer sees it move. */
        gyre_task_cancel(item->task);
        item->ticket = gyre_loop_ticket(loop);
        add_task(end, item);
    }
}

/* Chromium queues the messages that came meanwhile after a delivery. Firefox queues only the next.
 */
static void let_others_in(gyre_channel_end *end) {
    gyre_loop *loop = gyre_js_loop(end->port->object.ctx);
    message *first = message_at(end->messages.first), *follower = NULL;
    for (message *item = message_at(end->messages.last); item && item->follows;
         item = message_at(item->link.previous)) {
        item->follows = false;
        follower = item;
    }
    fall_behind(end, follower, GYRE_DEPARTURE_PORTS_TAKE_TURNS);
    if (first != follower && gyre_loop_may_depart(loop, GYRE_DEPARTURE_PORTS_TAKE_TURNS) &&
        gyre_loop_may_depart(loop, GYRE_DEPARTURE_PORTS_ALTERNATE) && is_ahead_of_others(first))
        fall_behind(end, first, GYRE_DEPARTURE_PORTS_ALTERNATE);
}

void gyre_channel_post(gyre_channel_end *receiver, JSContext *ctx, gyre_clone *clone) {
    gyre_loop *loop = gyre_js_loop(ctx);
    if (!receiver->port || gyre_js_loop(receiver->port->object.ctx) != loop)
        gyre_js_wake_other_agent(ctx);
    message *item = gyre_allocate(receiver->allocator, sizeof *item);
    *item = (message){{0}, receiver->allocator, receiver, clone, gyre_loop_ticket(loop)};
    item->follows = receiver->messages.first || receiver->is_delivering;
    gyre_list_append(&receiver->messages, &item->link);
    if (receiver->port && receiver->started)
        add_task(receiver, item);
    else
        hold(receiver->port ? gyre_js_loop(receiver->port->object.ctx) : loop, item);
}

void gyre_channel_start(gyre_channel_end *end) {
    if (end->started) return;
    end->started = true;
    GYRE_LIST_EACH (message, item, &end->messages, link) add_task(end, item);
    fall_behind(end, message_at(end->messages.first), GYRE_DEPARTURE_PORTS_TAKE_TURNS);
}

void gyre_channel_stop(gyre_channel_end *end) {
    end->started = end->is_delivering = false;
    GYRE_LIST_EACH (message, item, &end->messages, link)
        if (item->task) gyre_task_cancel(item->task);
    leave_loop(end);
}

/* Stops an end whose messages will be delivered yet. */
static void hold_messages(gyre_channel_end *end) {
    GYRE_LIST_EACH (message, item, &end->messages, link)
        if (item->task) hold(gyre_js_loop(item->port->object.ctx), item);
    gyre_channel_stop(end);
}

void gyre_channel_ship(gyre_channel_end *end) {
    if (end->port && end->started && !end->is_delivering && end->messages.first &&
        gyre_target_has_listener(end->port, "message"))
        gyre_js_sample(end->port->object.ctx,
                       "who gets the messages of a started port that is transferred");
    hold_messages(end);
    end->port = NULL;
    end->shipped = true;
    gyre_channel_end *peer = end->peer;
    if (!peer || peer->shipped) return;
    peer->shipped = true;
    if (!peer->started) return;
    hold_messages(peer); /* Its tasks move from the shared queue to its own. */
    gyre_channel_start(peer);
}
