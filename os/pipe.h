/* Named pipes between processes of one user, for the layer and the CLI. Handles are overlapped and
 * not inherited. On failure they are NULL, and GetLastError has the cause. */
#ifndef SB_OS_PIPE_H
#define SB_OS_PIPE_H

#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

#define SB_PIPE_NAME "\\\\.\\pipe\\shaderbreak-%u"
#define SB_PIPE_BYTES 65536

/* One more instance of this process's pipe. The first fails if somebody else has the name. */
HANDLE sb_pipe_create(bool is_first);
bool sb_pipe_client_is_ours(HANDLE pipe);
/* Only to a pipe of this machine. ERROR_ACCESS_DENIED if another user serves it. */
HANDLE sb_pipe_connect(const char *name, ULONG *server);
/* Ends the operation if it has not ended, so that its memory can go. */
void sb_pipe_cancel(HANDLE pipe, OVERLAPPED *operation);

#endif
