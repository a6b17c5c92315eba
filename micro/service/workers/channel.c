#include "service/workers/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} file_note;

bool channel_send(int socket, const void *message, size_t size, int file) {
    file_note note = {.bytes = {0}};
    note.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&note.header), &file, sizeof file);
    struct iovec body = {(void *)message, size};
    const struct msghdr whole = {.msg_iov = &body,
                                 .msg_iovlen = 1,
                                 .msg_control = &note,
                                 .msg_controllen = file >= 0 ? sizeof note : 0};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &whole, MSG_NOSIGNAL)) == (ssize_t)size;
}

bool channel_receive(int socket, void *message, size_t size, int *file) {
    file_note note;
    struct iovec body = {message, size};
    struct msghdr whole = {.msg_iov = &body,
                           .msg_iovlen = 1,
                           .msg_control = &note,
                           .msg_controllen = file ? sizeof note : 0};
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &whole, MSG_CMSG_CLOEXEC)) != (ssize_t)size)
        return false;
    if (file)
        *file = -1;
    if (file && CMSG_FIRSTHDR(&whole))
        memcpy(file, CMSG_DATA(&note.header), sizeof *file);
    return true;
}
