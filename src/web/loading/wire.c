#include "web/loading/wire.h"

#include <gyre/node_loop.h>

enum { WINDOW = 16 }; /* In packets. */
#define LEAST_DELAY (GYRE_MS / 20)

gyre_packet *gyre_packet_lasting(JSContext *ctx, gyre_packet_kind kind, const char *bytes,
                                 size_t length) {
    gyre_packet *packet = gyre_allocate(gyre_js_allocator(ctx), sizeof *packet);
    *packet =
        (gyre_packet){.kind = kind, .bytes = bytes ? bytes : "", length, {gyre_js_allocator(ctx)}};
    return packet;
}

gyre_packet *gyre_packet_new(JSContext *ctx, gyre_packet_kind kind, const char *bytes,
                             size_t length) {
    gyre_packet *packet = gyre_packet_lasting(ctx, kind, NULL, length);
    if (!length) return packet;
    gyre_text_add(&packet->own, bytes, length);
    packet->bytes = packet->own.bytes;
    return packet;
}

void gyre_packet_add_headers(JSContext *ctx, gyre_packet *packet, gyre_headers headers) {
    GYRE_EACH (const gyre_header, each, &headers) {
        gyre_header kept = {gyre_web_keep_string(ctx, each->name),
                            gyre_web_keep_string(ctx, each->value)};
        GYRE_PUSH(packet->own.allocator, &packet->headers, kept);
    }
}

void gyre_packet_free(gyre_packet *packet) {
    if (!packet) return;
    gyre_allocator *allocator = packet->own.allocator;
    GYRE_VECTOR_FREE(allocator, &packet->headers);
    gyre_text_free(&packet->own);
    gyre_release(allocator, packet);
}

static void take_out(gyre_wire *self, gyre_packet *packet) {
    gyre_list_remove(&self->inbox, &packet->link);
    self->waiting--;
    packet->wire = NULL;
}

static void empty_inbox(gyre_wire *self) {
    GYRE_LIST_EACH (gyre_packet, packet, &self->inbox, link) {
        take_out(self, packet);
        gyre_packet_free(packet);
    }
}

static void destroy(gyre_list *all, gyre_wire *self) {
    gyre_list_remove(all, &self->link);
    if (self->peer) self->peer->peer = NULL;
    empty_inbox(self);
    self->type->free(self);
    gyre_release(gyre_js_allocator(self->ctx), self);
}

static void destroy_all(JSContext *ctx, void *state) {
    GYRE_LIST_EACH (gyre_wire, each, (gyre_list *)state, link) destroy(state, each);
}

static gyre_list *wires_of(JSContext *ctx) {
    static const gyre_js_state_type type = {sizeof(gyre_list), .free = destroy_all};
    return gyre_js_state(ctx, &type);
}

void *gyre_wire_new(JSContext *ctx, const gyre_wire_type *type, gyre_wire_works works,
                    gyre_source source) {
    gyre_wire *self = gyre_allocate(gyre_js_allocator(ctx), type->size);
    *self = (gyre_wire){.type = type, works, ctx, source};
    gyre_list_append(wires_of(ctx), &self->link);
    return self;
}

static bool is_complete(const gyre_wire *self) {
    const gyre_packet *last = GYRE_LIST_ITEM(self->inbox.last, gyre_packet, link);
    return last->is_last || last->kind == GYRE_PACKET_GONE;
}

/* Node does not exit while it waits for the other end. */
static void keep_alive(gyre_wire *self, bool is_wanted) {
    gyre_loop *loop = gyre_js_loop(self->ctx);
    if (is_wanted == self->holds_loop || !gyre_loop_has_phases(loop)) return;
    self->holds_loop = is_wanted;
    gyre_loop_hold(loop, is_wanted ? 1 : -1);
}

static void advance(gyre_wire *self) {
    keep_alive(self, self->peer && !self->is_paused);
    if (self->is_paused || self->is_delivering) return;
    gyre_packet *next = gyre_wire_next(self);
    if (self->peer && self->peer->is_blocked && (!next || self->gathers)) {
        self->peer->is_blocked = false;
        gyre_wire_send(self, gyre_packet_new(self->ctx, GYRE_PACKET_ROOM, NULL, 0));
    }
    if (self->task || !next || (self->gathers && !is_complete(self))) return;
    gyre_loop_start_io(gyre_js_loop(self->ctx), self->source,
                       next->delay ? next->delay : LEAST_DELAY,
                       (gyre_work){&self->works[next->kind], next}, &self->task);
}

/* What the other end's loop can do depends on this end's inbox. */
static void touch(const gyre_wire *self) {
    if (self->peer) gyre_loop_touch_shared_state(gyre_js_loop(self->ctx));
}

void gyre_wire_resume(gyre_wire *self) {
    self->is_paused = false;
    touch(self);
    advance(self);
}

void gyre_wire_put(gyre_wire *self, gyre_packet *packet, gyre_time delay) {
    packet->wire = self;
    packet->delay = delay;
    gyre_list_append(&self->inbox, &packet->link);
    self->waiting++;
    advance(self);
}

void gyre_wire_send(gyre_wire *self, gyre_packet *packet) {
    touch(self);
    if (self->peer)
        gyre_wire_put(self->peer, packet, self->peer->waiting ? 0 : GYRE_USUAL_LATENCY / 2);
    else
        gyre_packet_free(packet);
}

bool gyre_wire_has_room(gyre_wire *self) {
    self->is_blocked = !self->peer || (self->peer->waiting >= WINDOW && !self->peer->gathers);
    return !self->is_blocked;
}

void gyre_wire_hang_up(gyre_wire *self) {
    if (self->task) gyre_task_cancel(self->task);
    empty_inbox(self);
    keep_alive(self, false);
    if (!self->peer) return;
    gyre_wire *peer = self->peer;
    peer->is_blocked = false;
    gyre_wire_send(self, gyre_packet_new(self->ctx, GYRE_PACKET_GONE, NULL, 0));
    self->peer = peer->peer = NULL;
}

void gyre_wires_hang_up(JSContext *ctx) {
    GYRE_LIST_EACH (gyre_wire, each, wires_of(ctx), link)
        if (each->peer) gyre_wire_hang_up(each);
}

void gyre_wire_end(gyre_wire *self) {
    gyre_wire_hang_up(self);
    self->is_ended = true;
    if (!self->is_delivering) destroy(wires_of(self->ctx), self);
}

void gyre_wire_cut(gyre_wire *self, gyre_packet *packet, size_t length) {
    gyre_packet *rest = gyre_packet_lasting(self->ctx, packet->kind, packet->bytes + length,
                                            packet->length - length);
    rest->own = packet->own;
    rest->is_last = packet->is_last;
    rest->wire = self;
    packet->own = (gyre_text){rest->own.allocator};
    packet->length = length;
    packet->is_last = false;
    gyre_list_insert(&self->inbox, NULL, &rest->link);
    self->waiting++;
}

void gyre_wire_join(gyre_wire *self, gyre_packet *packet) {
    gyre_packet *next = gyre_wire_next(self);
    take_out(self, next);
    if (packet->bytes != packet->own.bytes) {
        gyre_text joined = {packet->own.allocator};
        gyre_text_add(&joined, packet->bytes, packet->length);
        gyre_text_free(&packet->own);
        packet->own = joined;
    }
    gyre_text_add(&packet->own, next->bytes, next->length);
    packet->bytes = packet->own.bytes;
    packet->length = packet->own.length;
    packet->is_last = next->is_last;
    gyre_packet_free(next);
}

void gyre_wire_deliver(void *data) {
    gyre_packet *packet = data;
    gyre_wire *self = packet->wire;
    self->task = NULL;
    self->is_delivering = true;
    touch(self);
    take_out(self, packet);
    while (self->gathers && self->waiting && gyre_wire_next(self)->kind == GYRE_PACKET_BYTES)
        gyre_wire_join(self, packet);
    self->type->receive(self, packet);
    self->is_delivering = false;
    if (self->is_ended)
        destroy(wires_of(self->ctx), self);
    else
        advance(self);
}

void gyre_wire_drop(void *data) {
    gyre_packet *packet = data;
    if (packet->wire)
        packet->wire->task = NULL;
    else
        gyre_packet_free(packet);
}
