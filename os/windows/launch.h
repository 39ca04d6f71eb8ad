/* Starts a program. */
#ifndef SB_OS_WINDOWS_LAUNCH_H
#define SB_OS_WINDOWS_LAUNCH_H

#include "os/windows/win32.h"

struct sb_launch {
    const char *file; /* or NULL to search for `command[0]` */
    char *const *command;
    bool is_typed;     /* as at a prompt: it may be in our folder, and writes to our console */
    HANDLE streams[3]; /* input, output and errors; NULL for our own */
    HANDLE job;        /* or NULL */
    DWORD flags;
};

/* 0 or an errno value, which is EINVAL for an argument that a batch file would not get as it is.
 * The caller closes the process. */
int sb_launch(struct sb_launch launch, HANDLE *process);

#endif
