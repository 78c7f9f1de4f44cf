#include "preload/system/descriptors.h"

#include "preload/system/sockets.h"
#include "preload/system/upcalls.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

static descriptor table[MOST_DESCRIPTORS];
static atomic_int end, worker_pollers;
static _Atomic uint64_t last_stamp;

descriptor *descriptor_of(int fd) {
    static THREAD_LOCAL descriptor blank;
    if (fd >= 0 && fd < MOST_DESCRIPTORS) return &table[fd];
    blank = (descriptor){.peer = PEER_ELSEWHERE};
    return &blank;
}

int descriptors_end(void) {
    return end;
}

int descriptor_open(int fd, descriptor_kind kind) {
    if (fd < 0 || fd >= MOST_DESCRIPTORS) return fd;
    table[fd] = (descriptor){kind, .peer = PEER_ELSEWHERE, .born = ++last_stamp};
    if (kind != FD_GYRE && fd >= end) end = fd + 1;
    worker_pollers += kind == FD_WORKER_POLLER;
    return fd;
}

void descriptor_close(int fd) {
    descriptor *closing = descriptor_of(fd);
    if (closing->kind == FD_INHERITED && !closing->is_muted) return;
    worker_pollers -= closing->kind == FD_WORKER_POLLER;
    /* After a fork, the parent still has what the child closes. */
    if (getpid() == first_pid || getpid() == world->conductor) sockets_note_close(closing);
    if (closing->peer >= 0) {
        descriptor_stamp(closing->peer);
        table[closing->peer].peer = closing->kind == FD_STREAM ? PEER_CLOSED : PEER_ELSEWHERE;
    }
    *closing = (descriptor){FD_INHERITED};
}

uint64_t descriptor_id(int fd) {
    descriptor *known = descriptor_of(fd);
    struct stat status;
    if (known->id) return known->id;
    uint64_t id = fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
    return known->kind == FD_INHERITED ? id : (known->id = id);
}

void descriptors_join(int a, int b) {
    for (int side = 0; side < 2; side++) {
        descriptor *each = descriptor_of(side ? a : b);
        each->peer = side ? b : a;
        each->peer_id = descriptor_id(each->peer);
    }
}

void descriptor_stamp(int fd) {
    descriptor *ready = descriptor_of(fd);
    if (!ready->stamp) ready->stamp = ++last_stamp;
}

/* V8 has one loop of its own, for its delayed tasks. */
int descriptors_count_workers(void) {
    return GYRE_MAX(worker_pollers - 1, 0);
}

bool descriptors_have_bytes_in_flight(void) {
    for (int fd = 0, unsent, unread; fd < end; fd++)
        if (table[fd].kind == FD_STREAM && table[fd].was_used && table[fd].peer >= 0 &&
            ioctl(fd, SIOCOUTQNSD, &unsent) == 0 && unsent &&
            ioctl(table[fd].peer, FIONREAD, &unread) == 0 && !unread)
            return true;
    return false;
}

HOOK int close(int fd) {
    descriptor_close(fd);
    return REAL(close)(fd);
}

HOOK int epoll_create1(int flags) {
    has_loop = true;
    return descriptor_open(REAL(epoll_create1)(flags),
                           on_first_thread() ? FD_POLLER : FD_WORKER_POLLER);
}

HOOK int eventfd(unsigned count, int flags) {
    return descriptor_open(REAL(eventfd)(count, flags), FD_EVENT);
}

HOOK int inotify_init1(int flags) {
    return descriptor_open(REAL(inotify_init1)(flags), FD_WATCHER);
}

HOOK int inotify_add_watch(int fd, const char *path, uint32_t mask) {
    choices_last_chance();
    descriptor_of(fd)->was_used = true;
    return REAL(inotify_add_watch)(fd, path, mask);
}

static int open_both(int status, int ends[2], descriptor_kind kind) {
    if (status) return status;
    descriptors_join(descriptor_open(ends[0], kind), descriptor_open(ends[1], kind));
    return 0;
}

HOOK int pipe2(int ends[2], int flags) {
    return open_both(REAL(pipe2)(ends, flags), ends, FD_PIPE);
}

HOOK int socketpair(int family, int type, int protocol, int ends[2]) {
    return open_both(REAL(socketpair)(family, type, protocol, ends), ends, FD_PAIR);
}
