#include "preload/system/sockets.h"

#include "preload/system/disk.h"
#include "preload/system/others.h"
#include "preload/system/upcalls.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#define DATAGRAM_NAME ((uint64_t)1 << 16)

static bool is_inet(const struct sockaddr *address) {
    return address && (address->sa_family == AF_INET || address->sa_family == AF_INET6);
}

static inet_address copy_of(const struct sockaddr *address) {
    inet_address copy = {.any.sa_family = address->sa_family};
    memcpy(&copy, address, length_of(&copy));
    return copy;
}

static struct in6_addr host_of(const inet_address *address) {
    if (address->any.sa_family == AF_INET6) return address->v6.sin6_addr;
    struct in6_addr mapped = {.s6_addr32 = {0, 0, htonl(0xffff), address->v4.sin_addr.s_addr}};
    return mapped;
}

static bool is_this_machine(const inet_address *address) {
    struct in6_addr host = host_of(address);
    if (IN6_IS_ADDR_V4MAPPED(&host)) return host.s6_addr[12] == 127 || !host.s6_addr32[3];
    return IN6_IS_ADDR_LOOPBACK(&host) || IN6_IS_ADDR_UNSPECIFIED(&host);
}

static uint64_t name_of_path(const struct sockaddr *address, socklen_t length) {
    const char *path = ((const struct sockaddr_un *)address)->sun_path;
    size_t size = length - offsetof(struct sockaddr_un, sun_path);
    return hash_bytes(path, path[0] ? strnlen(path, size) : size) | (uint64_t)1 << 63;
}

static world_port *find_port(uint64_t name) {
    for (unsigned age = 1; age <= GYRE_MIN(world->port_count, MOST_PORTS); age++) {
        world_port *each = &world->ports[(world->port_count - age) % MOST_PORTS];
        if (each->name == name) return each;
    }
    return NULL;
}

/* The table is a ring, in which a server that lasts keeps its place. */
void sockets_add_port(uint64_t name, uint16_t real) {
    world_port *slot = find_port(name);
    for (int tries = 0; !slot && tries < MOST_PORTS; tries++) {
        slot = &world->ports[world->port_count++ % MOST_PORTS];
        if (slot->is_open) slot = NULL;
    }
    if (slot) *slot = (world_port){name, real, true};
}

void sockets_note_close(const descriptor *closing) {
    if (closing->kind == FD_OUTSIDE) world->outsiders--;
    bool is_bound = closing->kind == FD_LISTENER || closing->kind == FD_DATAGRAM;
    world_port *port = is_bound && closing->name ? find_port(closing->name) : NULL;
    if (port) port->is_open = false;
}

static bool is_listed(const char *host, unsigned port) {
    char with_port[NI_MAXHOST + 8];
    snprintf(with_port, sizeof with_port, "%s:%u", host, port);
    size_t length = strlen(host);
    const char *list = getenv(GYRE_ENV_ALLOWED);
    for (const char *at = list; at && *at; at += strcspn(at, ","), at += *at == ',') {
        size_t size = strcspn(at, ",");
        if (size == length && strncasecmp(at, host, size) == 0) return true;
        if (port ? size == strlen(with_port) && strncasecmp(at, with_port, size) == 0
                 : size > length && strncasecmp(at, with_port, length + 1) == 0)
            return true;
    }
    return false;
}

/* Returns -1 if it is refused. */
static int go_outside(const char *what, bool is_allowed) {
    if (is_allowed) return 0;
    world_trouble(GYRE_ENDED_OUTSIDE, ECONNREFUSED, "it contacts %s, outside its own processes",
                  what);
    return world->is_offline ? -1 : 0;
}

static int go_to_host(inet_address *address) {
    char host[NI_MAXHOST] = "", what[NI_MAXHOST + 16];
    unsigned port = ntohs(*port_of(address));
    getnameinfo(&address->any, length_of(address), host, sizeof host, NULL, 0, NI_NUMERICHOST);
    bool is_allowed =
        is_listed(host, port) || (is_this_machine(address) && is_listed("localhost", port));
    struct in6_addr wanted = host_of(address);
    for (unsigned i = 0; i < GYRE_MIN(world->allowed_count, MOST_ALLOWED); i++)
        is_allowed |= memcmp(world->allowed[i], &wanted, sizeof wanted) == 0;
    snprintf(what, sizeof what, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);
    return go_outside(what, is_allowed);
}

/* Asks without a word to whoever may be there. */
static bool nobody_listens(const inet_address *address) {
    int probe = REAL(socket)(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    REAL(setsockopt)(probe, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    bool is_free =
        REAL(bind)(probe, &address->any, length_of(address)) == 0 || errno == EADDRNOTAVAIL;
    REAL(close)(probe);
    return is_free;
}

bool sockets_may_send_to(const struct sockaddr *address) {
    if (!is_inet(address)) return true;
    inet_address to = copy_of(address);
    const world_port *port = is_this_machine(&to) ? find_port(*port_of(&to) | DATAGRAM_NAME) : NULL;
    return (port && port->is_open) || go_to_host(&to) == 0;
}

static uint16_t real_port_of(int fd) {
    inet_address own = {0};
    REAL(getsockname)(fd, &own.any, &(socklen_t){sizeof own});
    return is_inet(&own.any) ? *port_of(&own) : 0;
}

/* Otherwise the kernel would hold small writes back, for a time that is real. */
static void send_at_once(int fd) {
    REAL(setsockopt)(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

HOOK int socket(int family, int type, int protocol) {
    bool is_datagram = (type & 0xf) == SOCK_DGRAM && (family == AF_INET || family == AF_INET6);
    if (is_datagram) choices_last_chance();
    int fd = descriptor_open(REAL(socket)(family, type, protocol),
                             is_datagram ? FD_DATAGRAM : FD_NEW_SOCKET);
    descriptor_of(fd)->is_local = family == AF_UNIX;
    return fd;
}

static int bind_path(int fd, const struct sockaddr *address, socklen_t length) {
    const char *path = ((const struct sockaddr_un *)address)->sun_path;
    if (!(path[0] ? disk_before_create(path) : disk_claim())) return -1;
    descriptor_of(fd)->name = name_of_path(address, length);
    return REAL(bind)(fd, address, length);
}

HOOK int bind(int fd, __CONST_SOCKADDR_ARG given, socklen_t length) {
    const struct sockaddr *address = given.__sockaddr__;
    descriptor *bound = descriptor_of(fd);
    if (address->sa_family == AF_UNIX) return choices_last_chance(), bind_path(fd, address, length);
    if (!is_inet(address)) return REAL(bind)(fd, address, length);
    inet_address own = copy_of(address);
    uint16_t asked = *port_of(&own);
    if (bound->kind == FD_DATAGRAM) {
        if ((asked && !disk_claim()) || REAL(bind)(fd, address, length)) return -1;
        sockets_add_port(bound->name = real_port_of(fd) | DATAGRAM_NAME, real_port_of(fd));
        return 0;
    }
    if (world->is_branch && asked) {
        const world_port *taken = find_port(asked);
        if (taken && taken->is_open) return fail_with(EADDRINUSE);
        bound->name = asked;
        *port_of(&own) = 0;
    }
    return REAL(bind)(fd, &own.any, length);
}

HOOK int listen(int fd, int backlog) {
    descriptor *listener = descriptor_of(fd);
    if (REAL(listen)(fd, backlog)) return -1;
    if (listener->kind != FD_NEW_SOCKET) return 0;
    listener->kind = FD_LISTENER;
    listener->real_port = real_port_of(fd);
    if (!listener->name) listener->name = listener->real_port;
    sockets_add_port(listener->name, listener->real_port);
    return 0;
}

static int connect_inside(int fd, const struct sockaddr *address, socklen_t length, uint64_t name) {
    int status = REAL(connect)(fd, address, length), error = errno;
    descriptor *client = descriptor_of(fd);
    client->kind = FD_STREAM;
    client->name = name;
    client->real_port = real_port_of(fd);
    for (int other = 0; other < descriptors_end(); other++)
        if (descriptor_of(other)->kind == FD_LISTENER && descriptor_of(other)->name == name) {
            client->peer = PEER_UNACCEPTED;
            descriptor_stamp(other);
        }
    descriptor_stamp(fd);
    send_at_once(fd);
    return status ? fail_with(error) : 0;
}

static int connect_outside(int fd, const struct sockaddr *address, socklen_t length) {
    world->outsiders += descriptor_of(fd)->kind != FD_OUTSIDE && fd < MOST_DESCRIPTORS;
    descriptor_of(fd)->kind = FD_OUTSIDE;
    return REAL(connect)(fd, address, length);
}

static int connect_to_path(int fd, const struct sockaddr *address, socklen_t length) {
    const char *path = ((const struct sockaddr_un *)address)->sun_path;
    uint64_t name = name_of_path(address, length);
    const world_port *port = find_port(name);
    if (port && port->is_open) return connect_inside(fd, address, length, name);
    if (path[0] && access(path, F_OK)) return -1;
    if (port && world->is_branch) return fail_with(ECONNREFUSED);
    return go_outside(path[0] ? path : "a local socket", is_listed(path, 0))
               ? -1
               : connect_outside(fd, address, length);
}

HOOK int connect(int fd, __CONST_SOCKADDR_ARG given, socklen_t length) {
    const struct sockaddr *address = given.__sockaddr__;
    if (address->sa_family == AF_UNIX) return connect_to_path(fd, address, length);
    if (!is_inet(address) || descriptor_of(fd)->kind == FD_DATAGRAM)
        return sockets_may_send_to(address) ? REAL(connect)(fd, address, length) : -1;
    inet_address to = copy_of(address);
    const world_port *port = is_this_machine(&to) ? find_port(*port_of(&to)) : NULL;
    if (port && port->is_open) {
        *port_of(&to) = port->real;
        return connect_inside(fd, &to.any, length, port->name);
    }
    if (is_this_machine(&to) && ((port && world->is_branch) || nobody_listens(&to)))
        return world->is_offline ? fail_with(ECONNREFUSED) : REAL(connect)(fd, address, length);
    return go_to_host(&to) ? -1 : connect_outside(fd, address, length);
}

static int find_client(const descriptor *listener, uint16_t port) {
    int oldest = -1;
    for (int fd = 0; fd < descriptors_end(); fd++) {
        const descriptor *each = descriptor_of(fd);
        if (each->kind == FD_STREAM && each->peer == PEER_UNACCEPTED &&
            each->name == listener->name && each->real_port == port &&
            (oldest < 0 || each->born < descriptor_of(oldest)->born))
            oldest = fd;
    }
    return oldest;
}

HOOK int accept4(int listening, __SOCKADDR_ARG address, socklen_t *restrict length, int flags) {
    int fd = descriptor_open(REAL(accept4)(listening, address, length, flags), FD_STREAM);
    if (fd < 0) return fd;
    inet_address remote = {0};
    REAL(getpeername)(fd, &remote.any, &(socklen_t){sizeof remote});
    const descriptor *listener = descriptor_of(listening);
    int client = find_client(listener, listener->is_local ? 0 : *port_of(&remote));
    descriptor_of(fd)->is_local = listener->is_local;
    if (client >= 0)
        descriptors_join(fd, client);
    else if (!others_have_children())
        descriptor_of(fd)->peer = PEER_CLOSED;
    send_at_once(fd);
    return fd;
}

HOOK int shutdown(int fd, int how) {
    descriptor *closing = descriptor_of(fd);
    closing->was_used = true;
    if (closing->kind != FD_INHERITED) descriptor_stamp(closing->peer);
    return closing->is_muted ? 0 : REAL(shutdown)(fd, how);
}

HOOK int setsockopt(int fd, int level, int name, const void *value, socklen_t length) {
    const descriptor *known = descriptor_of(fd);
    if (level == IPPROTO_TCP &&
        (known->kind == FD_SEVERED || (known->kind == FD_STREAM && name == TCP_NODELAY)))
        return 0;
    return REAL(setsockopt)(fd, level, name, value, length);
}

static int disguise(int status, const descriptor *known, const inet_address *shown,
                    struct sockaddr *address, socklen_t *length, socklen_t room) {
    if (status || !world->is_branch) return status;
    if (known->is_disguised) {
        memcpy(address, shown, GYRE_MIN(room, length_of(shown)));
        *length = length_of(shown);
    } else if (room >= sizeof(struct sockaddr_in) && is_inet(address)) {
        in_port_t *port = port_of((inet_address *)address);
        for (unsigned i = 0; i < MOST_PORTS; i++)
            if (world->ports[i].is_open && world->ports[i].real == *port &&
                world->ports[i].name < DATAGRAM_NAME)
                return *port = (in_port_t)world->ports[i].name, 0;
    }
    return 0;
}

HOOK int getsockname(int fd, __SOCKADDR_ARG address, socklen_t *restrict length) {
    const descriptor *known = descriptor_of(fd);
    socklen_t room = *length;
    return disguise(REAL(getsockname)(fd, address, length), known, &known->local,
                    address.__sockaddr__, length, room);
}

HOOK int getpeername(int fd, __SOCKADDR_ARG address, socklen_t *restrict length) {
    const descriptor *known = descriptor_of(fd);
    socklen_t room = *length;
    return disguise(REAL(getpeername)(fd, address, length), known, &known->remote,
                    address.__sockaddr__, length, room);
}

HOOK int getaddrinfo(const char *restrict name, const char *restrict service,
                     const struct addrinfo *restrict hints, struct addrinfo **restrict found) {
    struct in6_addr number;
    if (!name || strcasecmp(name, "localhost") == 0 || inet_pton(AF_INET, name, &number) == 1 ||
        inet_pton(AF_INET6, name, &number) == 1)
        return REAL(getaddrinfo)(name, service, hints, found);
    bool is_allowed = is_listed(name, 0);
    if (go_outside(name, is_allowed)) return EAI_AGAIN;
    world->lookups++;
    int status = REAL(getaddrinfo)(name, service, hints, found);
    world->lookups--;
    for (const struct addrinfo *each = status || !is_allowed ? NULL : *found; each;
         each = each->ai_next) {
        inet_address address = copy_of(each->ai_addr);
        number = host_of(&address);
        memcpy(world->allowed[world->allowed_count++ % MOST_ALLOWED], &number, sizeof number);
    }
    return status;
}
