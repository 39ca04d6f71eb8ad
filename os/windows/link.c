/* Reads and writes a pipe without waiting: the links of server.h and pipe.h. */
#include "os/windows/pipe.h"

#include <stdlib.h>
#include <string.h>

static void end_transfer(HANDLE pipe, struct sb_transfer *transfer)
{
    if (transfer->is_pending)
        sb_pipe_cancel(pipe, &transfer->operation);
    if (transfer->operation.hEvent)
        CloseHandle(transfer->operation.hEvent);
}

/* DisconnectNamedPipe would throw away what the client has yet to read. */
void sb_link_close(struct sb_link *link)
{
    end_transfer(link->pipe, &link->in);
    end_transfer(link->pipe, &link->out);
    CloseHandle(link->pipe);
    free(link);
}

struct sb_link *sb_link_open(HANDLE pipe)
{
    if (!pipe)
        return NULL;
    struct sb_link *link = calloc(1, sizeof *link);
    if (!link) {
        CloseHandle(pipe);
        return NULL;
    }
    link->pipe = pipe;
    link->in.operation.hEvent = CreateEventW(NULL, TRUE, TRUE, NULL);
    link->out.operation.hEvent = CreateEventW(NULL, TRUE, TRUE, NULL);
    if (link->in.operation.hEvent && link->out.operation.hEvent)
        return link;
    sb_link_close(link);
    return NULL;
}

static bool begin(struct sb_transfer *transfer, BOOL succeeded)
{
    transfer->is_pending = succeeded || GetLastError() == ERROR_IO_PENDING;
    return transfer->is_pending;
}

static ptrdiff_t outcome(HANDLE pipe, struct sb_transfer *transfer)
{
    DWORD count = 0;
    bool succeeded = GetOverlappedResult(pipe, &transfer->operation, &count, FALSE);
    if (!succeeded && GetLastError() == ERROR_IO_INCOMPLETE)
        return 0;
    transfer->is_pending = false;
    return succeeded ? (ptrdiff_t)count : SB_LINK_ENDED;
}

static bool begin_reading(struct sb_link *link)
{
    struct sb_transfer *in = &link->in;
    return in->is_pending ||
           begin(in, ReadFile(link->pipe, in->bytes, sizeof in->bytes, NULL, &in->operation));
}

ptrdiff_t sb_link_read(struct sb_link *link, char *bytes, size_t size)
{
    struct sb_transfer *in = &link->in;
    if (link->taken == link->received) {
        if (!begin_reading(link))
            return SB_LINK_ENDED;
        ptrdiff_t count = outcome(link->pipe, in);
        if (count <= 0)
            return count;
        link->received = (size_t)count;
        link->taken = 0;
    }
    if (size > link->received - link->taken)
        size = link->received - link->taken;
    memcpy(bytes, in->bytes + link->taken, size);
    link->taken += size;
    return (ptrdiff_t)size;
}

ptrdiff_t sb_link_write(struct sb_link *link, const char *bytes, size_t size)
{
    struct sb_transfer *out = &link->out;
    if (!out->is_pending) {
        size = size < sizeof out->bytes ? size : sizeof out->bytes;
        memcpy(out->bytes, bytes, size);
        if (!begin(out, WriteFile(link->pipe, out->bytes, (DWORD)size, NULL, &out->operation)))
            return SB_LINK_ENDED;
    }
    return outcome(link->pipe, out);
}

bool sb_link_has_client(struct sb_link *link)
{
    struct sb_transfer *in = &link->in;
    if (in->is_pending || begin(in, ConnectNamedPipe(link->pipe, &in->operation)))
        outcome(link->pipe, in);
    return !in->is_pending;
}

HANDLE sb_link_obstacle(struct sb_link *link, bool to_write)
{
    const struct sb_transfer *transfer = to_write ? &link->out : &link->in;
    bool is_pending =
        to_write ? transfer->is_pending : link->taken == link->received && begin_reading(link);
    HANDLE event = transfer->operation.hEvent;
    return is_pending && WaitForSingleObject(event, 0) == WAIT_TIMEOUT ? event : NULL;
}
