/* Descriptors of sockets, pipes and the standard streams. A write may raise SIGPIPE, so they are
 * for the CLI. On Windows, bytes that a write did not count must be offered again. */
#ifndef SB_OS_STREAMS_H
#define SB_OS_STREAMS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    SB_STDIN,
    SB_STDOUT,
    SB_STDERR
};
#define SB_MAX_WAITS 128
#define SB_STREAM_ENDED (-1)

struct sb_wait {
    int stream; /* -1 for none */
    bool to_write, is_ready;
};
/* Until one is ready or has ended, a signal comes, or the time is up; -1 is for ever. False on an
 * error. */
bool sb_os_wait(struct sb_wait *waits, size_t count, int milliseconds);
/* The count of bytes moved, 0 if it must be tried again, or SB_STREAM_ENDED. */
ptrdiff_t sb_os_read(int stream, char *bytes, size_t size);
ptrdiff_t sb_os_write(int stream, const char *bytes, size_t size);
void sb_os_close_stream(int stream);
bool sb_os_is_terminal(int stream);

#endif
