/* What each descriptor of the process is, and where its other end is. */
#ifndef GYRE_PRELOAD_SYSTEM_DESCRIPTORS_H
#define GYRE_PRELOAD_SYSTEM_DESCRIPTORS_H

#include "preload/system/world.h"

#include <netinet/in.h>

typedef enum {
    FD_INHERITED, /* Or a file, or made by a call that we do not see. */
    FD_GYRE,
    FD_POLLER,
    FD_WORKER_POLLER,
    FD_EVENT,
    FD_WATCHER,
    FD_PIPE,
    FD_PAIR,
    FD_NEW_SOCKET,
    FD_LISTENER,
    FD_STREAM, /* A connection within the world. */
    FD_DATAGRAM,
    FD_OUTSIDE,
    /* In a branch: */
    FD_SEVERED,  /* Its other end is with the parent, and a write there could not be undone. */
    FD_OLD_FILE, /* Open for writing since before the fork, and not yet in the journal. */
} descriptor_kind;

/* Where an other end is, if not at a descriptor. */
enum { PEER_ELSEWHERE = -1, PEER_CLOSED = -2, PEER_UNACCEPTED = -3 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} inet_address;

typedef struct {
    descriptor_kind kind;
    bool is_local;     /* Of the Unix family. */
    bool is_disguised; /* A copy, which shows the addresses of its original. */
    bool is_muted;     /* In a branch: what is written goes nowhere. */
    bool was_used;     /* It has been written to, or is watching something. */
    int peer;
    uint16_t real_port;   /* Its own. */
    uint64_t name;        /* That of the port that it is bound to, or connected to. */
    uint64_t stamp;       /* When it became ready, in the order of such things. 0 if unknown. */
    uint64_t born;        /* In the same order. */
    uint64_t id, peer_id; /* Their inodes, for world->writes. */
    inet_address local, remote;
} descriptor;

enum { MOST_DESCRIPTORS = 16384 };

/* One that is out of range shares a blank entry. */
descriptor *descriptor_of(int fd);
int descriptors_end(void); /* Past the highest that has had a kind. */
/* Both accept -1. The first returns `fd`. */
int descriptor_open(int fd, descriptor_kind kind);
void descriptor_close(int fd);
void descriptors_join(int a, int b);
/* Something was done that makes it ready. */
void descriptor_stamp(int fd);
uint64_t descriptor_id(int fd);

int descriptors_count_workers(void);
/* The kernel is holding bytes back until one of its own timers ends. */
bool descriptors_have_bytes_in_flight(void);

#endif
