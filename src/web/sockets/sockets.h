/* WebSocket and EventSource. */
#ifndef GYRE_WEB_SOCKETS_SOCKETS_H
#define GYRE_WEB_SOCKETS_SOCKETS_H

#include "web/loading/wire.h"

void gyre_web_install_sockets(JSContext *ctx);

/* For a server script. Each `socket` is the server's side of a WebSocketPair. */

void gyre_web_install_socket_pairs(JSContext *ctx);
/* A new reference to the other side of the pair that `client` belongs to, or NULL if `client`
 * is not a side that can be handed over. */
void *gyre_socket_claim(JSContext *ctx, JSValueConst client);
void gyre_socket_attach(void *socket, gyre_wire *wire);
void gyre_socket_receive(void *socket, const gyre_packet *packet);

#endif
