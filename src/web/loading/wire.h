/* One end of a connection. Its packets arrive in order, each as I/O that may be early or late. */
#ifndef GYRE_WEB_LOADING_WIRE_H
#define GYRE_WEB_LOADING_WIRE_H

#include "base/list.h"
#include "web/loading/resource.h"

typedef enum {
    GYRE_PACKET_REQUEST,
    GYRE_PACKET_HEAD,
    GYRE_PACKET_BYTES, /* Part of a body, or a binary message. */
    GYRE_PACKET_TEXT,
    GYRE_PACKET_CLOSE, /* A WebSocket's, with a code and a reason. */
    GYRE_PACKET_GONE,  /* The other end has hung up. */
    GYRE_PACKET_ROOM,  /* The other end has caught up. */
    GYRE_PACKET_KINDS
} gyre_packet_kind;

typedef struct gyre_wire gyre_wire;

typedef struct {
    gyre_link link;
    gyre_packet_kind kind;
    gyre_wire *wire;   /* In whose inbox it waits, if any. */
    gyre_time delay;   /* What it usually takes once it is next. */
    const char *bytes; /* In `own`, or lasting. */
    size_t length;
    gyre_text own;
    bool is_last;
    /* A request's method and URL, or a response's status and its text. The strings are kept. */
    int code;
    const char *word, *url;
    GYRE_VECTOR(gyre_header) headers;
} gyre_packet;

/* Copies the bytes, which may be NULL. */
gyre_packet *gyre_packet_new(JSContext *ctx, gyre_packet_kind kind, const char *bytes,
                             size_t length);
gyre_packet *gyre_packet_lasting(JSContext *ctx, gyre_packet_kind kind, const char *bytes,
                                 size_t length); /* Does not. */
void gyre_packet_add_headers(JSContext *ctx, gyre_packet *packet, gyre_headers headers);
void gyre_packet_free(gyre_packet *packet); /* Accepts NULL. */

typedef struct {
    size_t size; /* Of the struct that begins with the wire. */
    void (*receive)(gyre_wire *wire, gyre_packet *packet);
    void (*free)(gyre_wire *wire);
} gyre_wire_type;

/* The tasks of a wire are named by the kind of packet. */
typedef const gyre_work_type gyre_wire_works[GYRE_PACKET_KINDS];
#define GYRE_WIRE_WORK(name) \
    { name, gyre_wire_deliver, gyre_wire_drop }
void gyre_wire_deliver(void *data);
void gyre_wire_drop(void *data);

struct gyre_wire {
    gyre_link link;
    const gyre_wire_type *type;
    const gyre_work_type *works;
    JSContext *ctx;
    gyre_source source;
    gyre_wire *peer;
    gyre_list inbox;
    size_t waiting;
    gyre_task *task;
    bool is_paused, is_delivering, is_ended, holds_loop;
    bool gathers;    /* A body comes in one piece, once all of it is there. */
    bool is_blocked; /* It is owed GYRE_PACKET_ROOM. */
};

/* It lasts until gyre_wire_end, or the end of the realm. */
void *gyre_wire_new(JSContext *ctx, const gyre_wire_type *type, gyre_wire_works works,
                    gyre_source source);
void gyre_wire_end(gyre_wire *self);
/* Tells the other end, if any, and drops what is on its way here. */
void gyre_wire_hang_up(gyre_wire *self);
void gyre_wires_hang_up(JSContext *ctx); /* Each of a realm that is going away. */
void gyre_wire_resume(gyre_wire *self);

/* These take over the packet. The first sends it to the other end, if there still is one. */
void gyre_wire_send(gyre_wire *self, gyre_packet *packet);
void gyre_wire_put(gyre_wire *self, gyre_packet *packet, gyre_time delay);
/* False if the other end is far behind. It will then send GYRE_PACKET_ROOM. */
bool gyre_wire_has_room(gyre_wire *self);

static inline gyre_packet *gyre_wire_next(const gyre_wire *self) {
    return GYRE_LIST_ITEM(self->inbox.first, gyre_packet, link);
}

/* For a packet that is being received: leaves it `length` bytes and makes the rest come next, or
 * adds the next packet's bytes to it. */
void gyre_wire_cut(gyre_wire *self, gyre_packet *packet, size_t length);
void gyre_wire_join(gyre_wire *self, gyre_packet *packet);

#endif
