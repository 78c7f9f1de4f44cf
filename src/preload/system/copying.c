#include "preload/system/copying.h"

#include "preload/system/disk.h"
#include "preload/system/others.h"
#include "preload/system/sockets.h"
#include "wire/processes.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MOST_UNREAD = 60000, ROOM_FOR_BYTES = 4 << 20, MOST_WATCHES = 4096, MOST_OUTPUT = 1 << 20 };

/* In the order in which they are made: each may need those before it. */
typedef enum {
    SAME,
    OUTPUT,
    FILE_COPY,
    EVENT,
    WATCHER,
    DEAD_END,
    PIPE,
    LISTENER,
    LINK,
    CLIENT,
    POLLER
} method;

typedef struct {
    int fd, flags, fd_flags;
    method how;
    off_t offset;
    const char *unread;
    size_t unread_length;
    bool has_ended; /* It will read no more than that. */
    bool is_v6_only;
    inet_address local, remote;
} original;

typedef struct {
    int poller, fd;
    struct epoll_event event;
} watch;

static original originals[GYRE_MOST_IDS];
static watch watches[MOST_WATCHES];
static char bytes[ROOM_FOR_BYTES], output_bytes[MOST_OUTPUT];
static size_t original_count, watch_count, bytes_used, output_length;
static int output = -1;

static const char *const unsteady = "a connection was in the middle of a change";

static const char *peek(original *self, bool is_pipe) {
    int length = 0, spare[2];
    ioctl(self->fd, FIONREAD, &length);
    if (length > MOST_UNREAD || bytes_used + length > ROOM_FOR_BYTES)
        return "too much was waiting to be read";
    char *into = bytes + bytes_used;
    self->unread = into;
    bytes_used += self->unread_length = (size_t)length;
    if (!length) return NULL;
    if (!is_pipe)
        return recv(self->fd, into, length, MSG_PEEK | MSG_DONTWAIT) == length ? NULL : unsteady;
    if (REAL(pipe2)(spare, O_CLOEXEC)) return unsteady;
    bool is_whole = tee(self->fd, spare[1], length, SPLICE_F_NONBLOCK) == length &&
                    REAL(read)(spare[0], into, length) == length;
    REAL(close)(spare[0]);
    REAL(close)(spare[1]);
    return is_whole ? NULL : unsteady;
}

static const char *survey_link(original *self, const descriptor *known) {
    struct pollfd state = {self->fd, POLLRDHUP};
    int unsent = 0;
    poll(&state, 1, 0);
    if (!known->is_local && known->kind == FD_STREAM) {
        ioctl(self->fd, SIOCOUTQNSD, &unsent);
        getsockname(self->fd, &self->local.any, &(socklen_t){sizeof self->local});
        self->remote = self->local; /* A connection that has ended no longer tells. */
        getpeername(self->fd, &self->remote.any, &(socklen_t){sizeof self->remote});
    }
    self->has_ended = state.revents & POLLRDHUP;
    self->how = known->peer == PEER_UNACCEPTED ? CLIENT : LINK;
    if (unsent || state.revents & POLLERR) return unsteady;
    return self->how == CLIENT && (known->was_used || known->is_local) ? unsteady
                                                                       : peek(self, false);
}

static const char *survey_listener(original *self, const descriptor *known) {
    if (known->is_local) return "it was listening on a Unix socket";
    struct tcp_info info = {0};
    int v6_only = 0;
    getsockopt(self->fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    getsockopt(self->fd, IPPROTO_IPV6, IPV6_V6ONLY, &v6_only, &(socklen_t){sizeof v6_only});
    getsockname(self->fd, &self->local.any, &(socklen_t){sizeof self->local});
    self->is_v6_only = v6_only;
    self->how = LISTENER;
    for (int fd = 0; fd < descriptors_end(); fd++) /* This field is then the length of the queue. */
        info.tcpi_unacked -=
            descriptor_of(fd)->peer == PEER_UNACCEPTED && descriptor_of(fd)->name == known->name;
    return info.tcpi_unacked ? unsteady : NULL;
}

static const char *survey_poller(original *self) {
    char *text = bytes + bytes_used;
    gyre_read_proc(text, ROOM_FOR_BYTES - bytes_used, "/proc/self/fdinfo/%d", self->fd);
    self->how = POLLER;
    for (char *at = text; (at = strstr(at, "tfd:"));) {
        if (watch_count == MOST_WATCHES) return "it was watching too many descriptors";
        watch *each = &watches[watch_count++];
        *each = (watch){self->fd, (int)strtol(at + strlen("tfd:"), &at, 10)};
        each->event.events = (uint32_t)strtoul(strchr(at, ':') + 1, &at, 16);
        each->event.data.u64 = strtoull(strchr(at, ':') + 1, &at, 16);
    }
    return NULL;
}

static const char *survey_inherited(original *self) {
    struct stat status;
    if (fstat(self->fd, &status)) return NULL;
    if (self->fd == STDOUT_FILENO || self->fd == STDERR_FILENO) {
        self->how = OUTPUT;
    } else if ((S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
        self->how = FILE_COPY;
        self->offset = lseek(self->fd, 0, SEEK_CUR);
    } else if (isatty(self->fd) || S_ISSOCK(status.st_mode) || S_ISFIFO(status.st_mode)) {
        self->how = DEAD_END;
    } else if (!(status.st_mode & S_IFMT)) {
        return "an addon had an object of the kernel's that cannot be copied";
    }
    return NULL;
}

/* A branch's own children, and what it has open to the outside, would be missing from its copies.
 */
static const char *sever(original *self) {
    self->how = DEAD_END;
    return world->is_branch ? "it was talking to another process" : NULL;
}

static const char *survey_one(original *self) {
    const descriptor *known = descriptor_of(self->fd);
    switch (known->kind) {
    case FD_GYRE: return NULL;
    case FD_INHERITED:
    case FD_OLD_FILE: return survey_inherited(self);
    case FD_POLLER:
    case FD_WORKER_POLLER: return survey_poller(self);
    case FD_EVENT:
        self->how = EVENT;
        self->unread_length = poll(&(struct pollfd){self->fd, POLLIN}, 1, 0) > 0;
        return NULL;
    case FD_WATCHER: {
        char text[256];
        gyre_read_proc(text, sizeof text, "/proc/self/fdinfo/%d", self->fd);
        self->how = WATCHER;
        return strstr(text, "inotify wd") ? "it was already watching files" : NULL;
    }
    case FD_PIPE:
        self->how = PIPE;
        if (known->peer < 0) return sever(self);
        return (self->flags & O_ACCMODE) == O_RDONLY ? peek(self, true) : NULL;
    case FD_LISTENER: return survey_listener(self, known);
    case FD_PAIR:
    case FD_STREAM: return known->peer == PEER_ELSEWHERE ? sever(self) : survey_link(self, known);
    case FD_NEW_SOCKET: return unsteady;
    case FD_SEVERED: return self->how = DEAD_END, NULL;
    default: return sever(self);
    }
}

const char *copying_output(size_t *length) {
    ssize_t got = output < 0 ? 0 : pread(output, output_bytes, MOST_OUTPUT, 0);
    *length = (size_t)GYRE_MAX(got, 0);
    return output_bytes;
}

static int by_age(const void *a, const void *b) {
    const original *first = a, *second = b;
    if (first->how != second->how) return (int)first->how - (int)second->how;
    return descriptor_of(first->fd)->born < descriptor_of(second->fd)->born ? -1 : 1;
}

/* qsort may allocate. */
static void sort_originals(void) {
    for (size_t i = 1; i < original_count; i++) {
        original moved = originals[i];
        size_t at = i;
        for (; at && by_age(&moved, &originals[at - 1]) < 0; at--)
            originals[at] = originals[at - 1];
        originals[at] = moved;
    }
}

const char *copying_survey(void) {
    gyre_ids open;
    if (disk_is_mapped()) return "it had a file mapped for writing";
    if (world->is_branch && others_have_children()) return "it had a child process";
    if (!gyre_list_numbers("/proc/self/fd", &open)) return "it had too many descriptors open";
    original_count = watch_count = bytes_used = 0;
    copying_output(&output_length);
    for (size_t i = 0; i < open.count; i++) {
        int fd = open.items[i];
        original *each = &originals[original_count];
        *each = (original){fd, fcntl(fd, F_GETFL), fcntl(fd, F_GETFD)};
        const char *problem = each->flags < 0         ? NULL
                              : fd < MOST_DESCRIPTORS ? survey_one(each)
                                                      : unsteady;
        if (problem) return problem;
        original_count += each->how != SAME;
    }
    sort_originals();
    return NULL;
}

/* In the branch. These use the real calls, so the table of descriptors stays as it was. */

static bool copy_onto(const original *self, int fresh) {
    return fresh >= 0 && dup3(fresh, self->fd, self->fd_flags & FD_CLOEXEC ? O_CLOEXEC : 0) >= 0 &&
           fcntl(self->fd, F_SETFL, self->flags) == 0;
}

static bool replace(const original *self, int fresh) {
    bool is_done = copy_onto(self, fresh);
    if (fresh >= 0) REAL(close)(fresh);
    return is_done;
}

static original *original_of(int fd) {
    for (original *each = originals; each < originals + original_count; each++)
        if (each->fd == fd) return each;
    return NULL;
}

static bool renew_output(const original *self) {
    static pid_t owner;
    if (owner == getpid()) return copy_onto(self, output);
    if (output >= 0) close(output);
    owner = getpid();
    output = keep_descriptor(memfd_create("gyre-output", MFD_CLOEXEC));
    return REAL(write)(output, output_bytes, output_length) >= 0 && copy_onto(self, output);
}

static bool renew_file(const original *self) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", self->fd);
    if (!replace(self, REAL(open)(path, (self->flags & ~O_NOFOLLOW) | O_CLOEXEC))) return false;
    if ((self->flags & O_ACCMODE) != O_RDONLY) descriptor_open(self->fd, FD_OLD_FILE);
    lseek(self->fd, self->offset, SEEK_SET);
    return true;
}

/* Nothing ever comes from it. */
static bool renew_dead_end(const original *self) {
    static int ends[2] = {-1};
    descriptor *known = descriptor_of(self->fd);
    if (known->kind == FD_INHERITED)
        known->is_muted = true;
    else
        descriptor_open(self->fd, FD_SEVERED);

    if (ends[0] < 0 && REAL(socketpair)(AF_UNIX, SOCK_STREAM, 0, ends) == 0)
        for (int side = 0; side < 2; side++) ends[side] = keep_descriptor(ends[side]);
    return copy_onto(self, ends[0]);
}

static bool fill(int fd, const original *reader) {
    return !reader->unread_length ||
           REAL(write)(fd, reader->unread, reader->unread_length) == (ssize_t)reader->unread_length;
}

static bool renew_pipe(const original *self) {
    int ends[2];
    if ((self->flags & O_ACCMODE) != O_RDONLY) return true;
    return REAL(pipe2)(ends, 0) == 0 && fill(ends[1], self) && replace(self, ends[0]) &&
           replace(original_of(descriptor_of(self->fd)->peer), ends[1]);
}

/* `address` gets its port. */
static int listen_anywhere(inet_address *address, bool is_v6_only) {
    int fd = REAL(socket)(address->any.sa_family, SOCK_STREAM, 0);
    *port_of(address) = 0;
    REAL(setsockopt)(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    REAL(setsockopt)(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){is_v6_only}, sizeof(int));
    bool is_open = REAL(bind)(fd, &address->any, length_of(address)) == 0 &&
                   REAL(listen)(fd, SOMAXCONN) == 0 &&
                   REAL(getsockname)(fd, &address->any, &(socklen_t){sizeof *address}) == 0;
    return is_open ? fd : -1;
}

static bool renew_listener(const original *self) {
    inet_address address = self->local;
    descriptor *known = descriptor_of(self->fd);
    if (!replace(self, listen_anywhere(&address, self->is_v6_only))) return false;
    sockets_add_port(known->name, known->real_port = *port_of(&address));
    return true;
}

static int connect_to(const inet_address *address) {
    int fd = REAL(socket)(address->any.sa_family, SOCK_STREAM, 0);
    REAL(setsockopt)(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return REAL(connect)(fd, &address->any, length_of(address)) ? -1 : fd;
}

static bool make_link(int ends[2], bool is_local) {
    if (is_local) return REAL(socketpair)(AF_UNIX, SOCK_STREAM, 0, ends) == 0;
    inet_address address = {.v4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    int listener = listen_anywhere(&address, false);
    ends[0] = listener < 0 ? -1 : connect_to(&address);
    ends[1] = ends[0] < 0 ? -1 : REAL(accept4)(listener, (struct sockaddr *)NULL, NULL, 0);
    REAL(setsockopt)(ends[1], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    REAL(close)(listener);
    return ends[1] >= 0;
}

static bool take_end(const original *self, int own, int other) {
    descriptor *known = descriptor_of(self->fd);
    known->is_disguised = self->local.any.sa_family;
    known->local = self->local;
    known->remote = self->remote;
    return fill(other, self) && (!self->has_ended || REAL(shutdown)(other, SHUT_WR) == 0) &&
           copy_onto(self, own);
}

static bool renew_link(const original *self) {
    const descriptor *known = descriptor_of(self->fd);
    const original *peer = original_of(known->peer);
    int ends[2];
    if (peer && peer < self) return true;
    if (!make_link(ends, !self->local.any.sa_family)) return false;
    bool is_done = take_end(self, ends[0], ends[1]) && (!peer || take_end(peer, ends[1], ends[0]));
    REAL(close)(ends[0]);
    REAL(close)(ends[1]);
    return is_done;
}

static bool renew_client(const original *self) {
    descriptor *known = descriptor_of(self->fd);
    inet_address address = self->remote;
    for (int fd = 0; fd < descriptors_end(); fd++)
        if (descriptor_of(fd)->kind == FD_LISTENER && descriptor_of(fd)->name == known->name)
            *port_of(&address) = descriptor_of(fd)->real_port;
    if (*port_of(&address) == known->name || !replace(self, connect_to(&address))) return false;
    REAL(getsockname)(self->fd, &address.any, &(socklen_t){sizeof address});
    known->real_port = *port_of(&address);
    return true;
}

static bool renew_poller(const original *self) {
    if (!replace(self, REAL(epoll_create1)(0))) return false;
    for (watch *each = watches; each < watches + watch_count; each++)
        if (each->poller == self->fd) epoll_ctl(self->fd, EPOLL_CTL_ADD, each->fd, &each->event);
    return true;
}

static bool renew_one(const original *self) {
    switch (self->how) {
    case OUTPUT: return renew_output(self);
    case FILE_COPY: return renew_file(self);
    case EVENT: return replace(self, REAL(eventfd)((unsigned)self->unread_length, 0));
    case WATCHER: return replace(self, REAL(inotify_init1)(0));
    case DEAD_END: return renew_dead_end(self);
    case PIPE: return renew_pipe(self);
    case LISTENER: return renew_listener(self);
    case LINK: return renew_link(self);
    case CLIENT: return renew_client(self);
    default: return renew_poller(self);
    }
}

bool copying_renew(void) {
    /* A port that stays with the parent's children must not pass for one of ours. */
    for (world_port *each = world->ports; each < world->ports + MOST_PORTS; each++)
        *each = (world_port){each->is_open ? 0 : each->name};
    for (size_t i = 0; i < original_count; i++)
        if (!renew_one(&originals[i])) return false;
    return true;
}
