#include "web/loading/exchange.h"

static void ask(gyre_dialogue *dialogue, const gyre_request *request,
                const gyre_server_script *server) {
    gyre_exchange *self = GYRE_CONTAINER(dialogue, gyre_exchange, dialogue);
    JSContext *ctx = self->wire.ctx;
    gyre_packet *packet =
        gyre_packet_new(ctx, GYRE_PACKET_REQUEST, request->body, request->body_length);
    packet->word = gyre_web_keep_string(ctx, request->method);
    packet->url = self->answer.url = gyre_web_keep_string(ctx, request->url);
    packet->is_last = !request->body;
    gyre_packet_add_headers(ctx, packet, request->headers);
    self->answer.server = server;
    gyre_wire_hang_up(&self->wire);
    self->wire.peer = server->connect(server, ctx);
    self->wire.peer->peer = &self->wire;
    gyre_wire_send(&self->wire, packet);
    gyre_wire_resume(&self->wire);
    gyre_js_wake_other_agent(ctx);
}

/* The load starts over with the answers so far, so that one code follows redirects and checks CORS.
 * True if it is a server script's last answer that ends it, so that no more time need pass. */
static bool proceed(gyre_exchange *self) {
    JSContext *ctx = self->wire.ctx;
    size_t known = self->dialogue.answers.count;
    self->dialogue.used = 0;
    self->dialogue.is_waiting = false;
    gyre_resource answer = gyre_web_load_in(&self->dialogue, ctx, &self->request);
    if (self->dialogue.is_waiting) return false;
    self->answer = answer;
    self->answer.latency = 0; /* It would tell equal states apart. */
    if (!answer.server) gyre_wire_hang_up(&self->wire);
    if (known && known == self->dialogue.answers.count) return true;
    gyre_wire_put(&self->wire, gyre_packet_new(ctx, GYRE_PACKET_HEAD, NULL, 0), answer.latency);
    return false;
}

static bool hear_server(gyre_exchange *self, gyre_packet *packet) {
    JSContext *ctx = self->wire.ctx;
    gyre_resource answer = {NULL,         self->answer.url,
                            packet->code, .status_text = packet->word,
                            .bytes = "",  .server = self->answer.server};
    gyre_packet *kept = gyre_packet_new(ctx, GYRE_PACKET_HEAD, NULL, 0);
    gyre_packet_add_headers(ctx, kept,
                            (gyre_headers){packet->headers.items, packet->headers.count});
    gyre_list_append(&self->kept, &kept->link);
    answer.headers = (gyre_headers){kept->headers.items, kept->headers.count};
    if (packet->kind == GYRE_PACKET_GONE) answer.error = "the server closed the connection";
    GYRE_PUSH(gyre_js_allocator(ctx), &self->dialogue.answers, answer);
    return proceed(self);
}

/* A body is cut once at most, unless it is short, since each chunk races all else. */
static void choose_cut(gyre_exchange *self, gyre_packet *packet) {
    size_t at = self->second_cut;
    self->second_cut = 0;
    if (!self->was_cut || self->tries_every_cut) {
        uint64_t cuts[GYRE_MOST_CUTS];
        size_t count =
            packet->length <= self->least_cut
                ? 0
                : gyre_list_cuts(packet->bytes, packet->length, self->tries_every_cut, cuts);
        const gyre_packet *next = gyre_wire_next(&self->wire);
        if (next && next->kind == GYRE_PACKET_BYTES && next->length)
            cuts[count++] = GYRE_CUT(GYRE_CUT_JOINED, 0);
        if (count && !self->tries_every_cut) gyre_js_sample(self->wire.ctx, GYRE_SAMPLED_CUTS);
        uint64_t cut = gyre_loop_choose_cut(gyre_js_loop(self->wire.ctx), cuts, count);
        self->was_cut = cut;
        at = GYRE_CUT_OFFSET(cut);
        if (GYRE_CUT_KIND(cut) == GYRE_CUT_JOINED) gyre_wire_join(&self->wire, packet);
        if (GYRE_CUT_KIND(cut) == GYRE_CUT_LINE_IN_THREE) self->second_cut = 1;
    }
    if (at) gyre_wire_cut(&self->wire, packet, at);
}

static void receive(gyre_wire *wire, gyre_packet *packet) {
    gyre_exchange *self = (gyre_exchange *)wire;
    if (!self->has_head) {
        if (self->dialogue.is_waiting && !hear_server(self, packet)) return;
        self->has_head = true;
        self->type->head(self->owner, &self->answer);
        return;
    }
    if (packet->kind == GYRE_PACKET_BYTES && packet->length && self->type->minds_chunks &&
        self->type->minds_chunks(self->owner))
        choose_cut(self, packet);
    if (packet->kind == GYRE_PACKET_BYTES && self->type->measure) {
        size_t length = self->type->measure(self->owner, packet);
        if (length < packet->length) gyre_wire_cut(wire, packet, length);
    }
    self->type->receive(self->owner, packet);
}

static void free_exchange(gyre_wire *wire) {
    gyre_exchange *self = (gyre_exchange *)wire;
    GYRE_LIST_EACH (gyre_packet, packet, &self->kept, link) gyre_packet_free(packet);
    GYRE_VECTOR_FREE(gyre_js_allocator(wire->ctx), &self->dialogue.answers);
    self->type->release(self->owner);
}

gyre_exchange *gyre_exchange_new(JSContext *ctx, const gyre_exchange_type *type, void *owner,
                                 gyre_source source) {
    static const gyre_wire_type wire_type = {sizeof(gyre_exchange), receive, free_exchange};
    gyre_exchange *self = gyre_wire_new(ctx, &wire_type, type->works, source);
    self->type = type;
    self->owner = owner;
    self->dialogue.ask = ask;
    return self;
}

void gyre_exchange_send(gyre_exchange *self, const gyre_request *request) {
    JSContext *ctx = self->wire.ctx;
    gyre_packet *kept =
        gyre_packet_new(ctx, GYRE_PACKET_REQUEST, request->body, request->body_length);
    gyre_packet_add_headers(ctx, kept, request->headers);
    gyre_list_append(&self->kept, &kept->link);
    self->request = *request;
    self->request.url = gyre_web_keep_string(ctx, request->url);
    self->request.method = gyre_web_keep_string(ctx, request->method ? request->method : "GET");
    self->request.headers = (gyre_headers){kept->headers.items, kept->headers.count};
    if (request->body) self->request.body = kept->bytes;
    if (request->integrity) self->request.integrity = gyre_web_keep_string(ctx, request->integrity);
    proceed(self);
}

void gyre_exchange_put_body(gyre_exchange *self, gyre_packet *body, gyre_time delay) {
    self->has_head = body->is_last = true;
    self->tries_every_cut = body->length <= GYRE_SHORT_BODY;
    gyre_wire_put(&self->wire, body, delay);
}

void gyre_exchange_play_body(gyre_exchange *self, gyre_time delay) {
    if (self->answer.server) return;
    gyre_exchange_put_body(self,
                           gyre_packet_lasting(self->wire.ctx, GYRE_PACKET_BYTES,
                                               self->answer.bytes, self->answer.length),
                           delay);
}
