/* Reads and writes. A read may be cut where the bytes could really have arrived apart: between two
 * writes, or between the packets of a long one. */
#include "preload/choices.h"
#include "preload/held.h"
#include "preload/system/descriptors.h"
#include "preload/system/disk.h"
#include "preload/system/sockets.h"

#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

enum { PACKET = 1448, MOST_CUTS = 4 };

/* Bytes that the other end wrote last come last, so the writes are walked backwards. */
static size_t find_cuts(const descriptor *reader, size_t unread, size_t cuts[MOST_CUTS]) {
    size_t count = 0, end = unread;
    unsigned newest = world->write_count;
    for (unsigned age = 1; age <= GYRE_MIN(newest, MOST_WRITES) && count < MOST_CUTS - 1; age++) {
        size_t slot = (newest - age) % MOST_WRITES;
        if (world->writes[slot].socket != reader->peer_id) continue;
        if (world->writes[slot].size >= end) break;
        cuts[count++] = end -= world->writes[slot].size;
    }
    if (end > PACKET) cuts[count++] = PACKET;
    return count;
}

static size_t choose_length(int fd, size_t room) {
    const descriptor *reader = descriptor_of(fd);
    int unread;
    size_t cuts[MOST_CUTS];
    if (!is_conductor || !test.is_open || !reader->peer_id || ioctl(fd, FIONREAD, &unread))
        return room;
    size_t count = find_cuts(reader, (size_t)unread, cuts);
    size_t cut = count ? (size_t)choose(GYRE_OP_SPLIT, (int32_t)count, true) : 0;
    if (!cut || cut > count) return room;
    test.just_late = GYRE_OP_SPLIT + 1;
    return GYRE_MIN(cuts[cut - 1], room);
}

HOOK ssize_t read(int fd, void *bytes, size_t room) {
    return REAL(read)(fd, bytes, choose_length(fd, room));
}

HOOK ssize_t __read_chk(int fd, void *bytes, size_t room, size_t size);
HOOK ssize_t __read_chk(int fd, void *bytes, size_t room, size_t size) {
    return read(fd, bytes, GYRE_MIN(room, size));
}

typedef enum { REFUSE = -1, SWALLOW, PASS } write_fate;

static write_fate before_write(int fd) {
    descriptor *writer = descriptor_of(fd);
    if (writer->is_muted) return SWALLOW;
    if (writer->kind == FD_SEVERED)
        return world_trouble(
            GYRE_ENDED_OUTSIDE, EPIPE,
            "it talks to another process, through a connection that is older than the test");
    return writer->kind != FD_OLD_FILE || disk_before_write(fd) ? PASS : REFUSE;
}

static ssize_t after_write(int fd, ssize_t written) {
    descriptor *writer = descriptor_of(fd);
    if (written <= 0 || !world->is_virtual || writer->kind == FD_GYRE) return written;
    if (writer->kind == FD_EVENT) {
        if (fd != (loop ? loop->async_io_watcher.fd : -1))
            world_stir();
        else if (is_conductor)
            held_note_own_messages();
        return written;
    }
    writer->was_used = true;
    /* A signal's handler runs at no fixed point, so its news has no place in the order. */
    bool is_signal = loop && fd == loop->signal_pipefd[1];
    if (writer->kind != FD_INHERITED && !is_signal) descriptor_stamp(writer->peer);
    /* In a child, what is inherited leads to the test. */
    uint64_t id = writer->kind == FD_INHERITED && loop ? 0 : descriptor_id(fd);
    if (!id) return written;
    size_t slot = world->write_count++ % MOST_WRITES;
    world->writes[slot].socket = id;
    world->writes[slot].size = (uint32_t)written;
    return written;
}

static ssize_t total(const struct iovec *parts, size_t count) {
    size_t length = 0;
    while (count--) length += parts[count].iov_len;
    return (ssize_t)length;
}

#define WRITE(fd, length, call) \
    write_fate fate = before_write(fd); \
    return fate == PASS ? after_write(fd, call) : fate == SWALLOW ? (ssize_t)(length) : -1

HOOK ssize_t write(int fd, const void *bytes, size_t length) {
    WRITE(fd, length, REAL(write)(fd, bytes, length));
}

HOOK ssize_t writev(int fd, const struct iovec *parts, int count) {
    WRITE(fd, total(parts, count), REAL(writev)(fd, parts, count));
}

HOOK ssize_t pwrite(int fd, const void *bytes, size_t length, off_t at) {
    WRITE(fd, length, REAL(pwrite)(fd, bytes, length, at));
}
ALSO(pwrite64, pwrite);

HOOK ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t at) {
    WRITE(fd, total(parts, count), REAL(pwritev)(fd, parts, count, at));
}
ALSO(pwritev64, pwritev);

HOOK ssize_t sendfile(int fd, int from, off_t *at, size_t length) {
    WRITE(fd, length, REAL(sendfile)(fd, from, at, length));
}
ALSO(sendfile64, sendfile);

HOOK ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
    if (!sockets_may_send_to(message->msg_name)) return -1;
    WRITE(fd, total(message->msg_iov, message->msg_iovlen), REAL(sendmsg)(fd, message, flags));
}

HOOK int sendmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags) {
    if (!world->is_shared && !world->is_offline) return REAL(sendmmsg)(fd, messages, count, flags);
    for (unsigned i = 0; i < count; i++) {
        ssize_t sent = sendmsg(fd, &messages[i].msg_hdr, flags);
        if (sent < 0) return i ? (int)i : -1;
        messages[i].msg_len = (unsigned)sent;
    }
    return (int)count;
}

HOOK ssize_t sendto(int fd, const void *bytes, size_t length, int flags, __CONST_SOCKADDR_ARG to,
                    socklen_t to_length) {
    if (!sockets_may_send_to(to.__sockaddr__)) return -1;
    WRITE(fd, length, REAL(sendto)(fd, bytes, length, flags, to, to_length));
}

HOOK ssize_t send(int fd, const void *bytes, size_t length, int flags) {
    WRITE(fd, length, REAL(send)(fd, bytes, length, flags));
}
