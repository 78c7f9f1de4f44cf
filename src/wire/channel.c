#include "wire/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} descriptor_room;

bool gyre_say_parts(int channel, gyre_say what, const struct iovec parts[2], int passed) {
    gyre_header header = {what, (uint32_t)(parts[0].iov_len + parts[1].iov_len)};
    struct iovec all[] = {{&header, sizeof header}, parts[0], parts[1]};
    descriptor_room room = {{.cmsg_len = CMSG_LEN(sizeof passed), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&room.header), &passed, sizeof passed);
    struct msghdr message = {.msg_iov = all, 3, &room, passed < 0 ? 0 : sizeof room};
    while (message.msg_iovlen) {
        ssize_t sent = sendmsg(channel, &message, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) continue;
        if (sent < 0) return false;
        message.msg_controllen = 0;
        for (; message.msg_iovlen && (size_t)sent >= message.msg_iov->iov_len; message.msg_iovlen--)
            sent -= (ssize_t)message.msg_iov++->iov_len;
        if (!message.msg_iovlen) break;
        message.msg_iov->iov_base = (char *)message.msg_iov->iov_base + sent;
        message.msg_iov->iov_len -= (size_t)sent;
    }
    return true;
}

bool gyre_say_to(int channel, gyre_say what, const void *bytes, size_t length, int passed) {
    return gyre_say_parts(channel, what, (struct iovec[2]){{(void *)bytes, length}}, passed);
}

bool gyre_hear_bytes(int channel, void *bytes, size_t length) {
    for (size_t have = 0; have < length;) {
        ssize_t got = recv(channel, (char *)bytes + have, length - have, 0);
        if (got <= 0 && (got == 0 || errno != EINTR)) return false;
        if (got > 0) have += (size_t)got;
    }
    return true;
}

bool gyre_hear_header(int channel, gyre_header *header, int *passed) {
    descriptor_room room;
    struct msghdr message = {
        .msg_iov = &(struct iovec){header, sizeof *header}, 1, &room, sizeof room};
    ssize_t got;
    while ((got = recvmsg(channel, &message, MSG_CMSG_CLOEXEC)) < 0 && errno == EINTR) continue;
    *passed = -1;
    if (got > 0 && message.msg_controllen) memcpy(passed, CMSG_DATA(&room.header), sizeof *passed);
    return got > 0 && gyre_hear_bytes(channel, (char *)header + got, sizeof *header - (size_t)got);
}
