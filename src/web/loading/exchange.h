/* A load whose parts arrive one by one: its head, and then its body or a socket's messages. Unlike
 * gyre_web_load, it can wait for a server script. */
#ifndef GYRE_WEB_LOADING_EXCHANGE_H
#define GYRE_WEB_LOADING_EXCHANGE_H

#include "web/loading/resource_parts.h"
#include "web/loading/wire.h"

/* Each function is given the owner. */
typedef struct {
    gyre_wire_works works;
    /* The answer lasts as long as the exchange. Nothing follows an error. Unless `answer->server`
     * is set its bytes are there, and follow in packets only after gyre_exchange_play_body. */
    void (*head)(void *owner, const gyre_resource *answer);
    /* The packet's bytes are valid until script runs. */
    void (*receive)(void *owner, const gyre_packet *packet);
    /* How many of the bytes the next `receive` is for. It must run no script. May be NULL. */
    size_t (*measure)(void *owner, const gyre_packet *packet);
    void (*release)(void *owner);
    bool (*minds_chunks)(void *owner); /* If so, a search tries cuts. May be NULL. */
} gyre_exchange_type;

typedef struct {
    gyre_wire wire;
    const gyre_exchange_type *type;
    void *owner;
    gyre_request request;
    gyre_resource answer;
    gyre_dialogue dialogue;
    gyre_list kept; /* The packets that those three point into. */
    bool has_head;
    bool tries_every_cut, was_cut;
    size_t least_cut; /* No chunk up to this length is cut. */
    size_t second_cut;
} gyre_exchange;

/* It takes over the owner. End it with gyre_wire_end. */
gyre_exchange *gyre_exchange_new(JSContext *ctx, const gyre_exchange_type *type, void *owner,
                                 gyre_source source);
void gyre_exchange_send(gyre_exchange *self, const gyre_request *request);
/* Makes the packet, which it takes over, the whole body. */
void gyre_exchange_put_body(gyre_exchange *self, gyre_packet *body, gyre_time delay);
void gyre_exchange_play_body(gyre_exchange *self, gyre_time delay); /* In `head`, if it is there. */

#define GYRE_SAMPLED_CUTS "where a body is cut into chunks"

/* cuts.c: fills `cuts` with those that are worth trying, the likeliest to find a bug first. */
size_t gyre_list_cuts(const char *bytes, size_t length, bool every, uint64_t cuts[GYRE_MOST_CUTS]);
enum { GYRE_SHORT_BODY = 6 }; /* Up to this length, a body is cut in every way. */

#endif
