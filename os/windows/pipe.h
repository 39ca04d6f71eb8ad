/* Named pipes between processes of one user, for the layer and the CLI. Handles are overlapped and
 * not inherited. On failure they are NULL, and GetLastError has the cause. */
#ifndef SB_OS_WINDOWS_PIPE_H
#define SB_OS_WINDOWS_PIPE_H

#include "os/server.h"

#include <windows.h>

#define SB_PIPE_NAME "\\\\.\\pipe\\shaderbreak-%u"
#define SB_PIPE_BYTES 65536

/* One more instance of a pipe. The first fails if somebody else has the name. */
HANDLE sb_pipe_create(const char *name, bool is_first);
bool sb_pipe_client_is_ours(HANDLE pipe);
/* Only to a pipe of this machine. ERROR_ACCESS_DENIED if another user serves it. */
HANDLE sb_pipe_connect(const char *name, ULONG *server);
/* To a program's control pipe. On failure `fault` gets a sentence. */
HANDLE sb_pipe_call(uint32_t pid, char fault[512]);
/* Ends the operation if it has not ended, so that its memory can go. */
void sb_pipe_cancel(HANDLE pipe, OVERLAPPED *operation);

/* The system owns the bytes while the transfer is pending. */
struct sb_transfer {
    OVERLAPPED operation;
    bool is_pending;
    char bytes[SB_PIPE_BYTES];
};

struct sb_link {
    HANDLE pipe;
    struct sb_transfer in, out; /* `in` also waits for the client to connect */
    size_t received, taken;     /* of `in` */
};

/* Takes the pipe, which may be NULL. server.h has the calls that read, write and close. */
struct sb_link *sb_link_open(HANDLE pipe);
/* Also true if the client has left again, which its first read will show. */
bool sb_link_has_client(struct sb_link *link);
/* The event to wait for before a read or a write can go on, or NULL. */
HANDLE sb_link_obstacle(struct sb_link *link, bool to_write);

#endif
