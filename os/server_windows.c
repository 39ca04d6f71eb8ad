#include "os/pipe.h"
#include "os/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How long to wait before another try at making the next instance of the pipe. */
#define REST_MS 50

/* The system owns the bytes while the transfer is pending. */
struct transfer {
    OVERLAPPED operation;
    bool is_pending;
    char bytes[SB_PIPE_BYTES];
};

struct sb_link {
    HANDLE pipe;
    struct transfer in, out; /* `in` also waits for the client to connect */
    size_t received, taken;  /* of `in` */
};

static struct {
    HANDLE waker;
    bool is_listening;
    struct sb_link *next; /* waits for the next client */
} port;

static void end_transfer(HANDLE pipe, struct transfer *transfer)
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

/* Takes the pipe, which may be NULL. */
static struct sb_link *new_link(HANDLE pipe)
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

static bool begin(struct transfer *transfer, BOOL succeeded)
{
    transfer->is_pending = succeeded || GetLastError() == ERROR_IO_PENDING;
    return transfer->is_pending;
}

static ptrdiff_t outcome(HANDLE pipe, struct transfer *transfer)
{
    DWORD count = 0;
    bool succeeded = GetOverlappedResult(pipe, &transfer->operation, &count, FALSE);
    if (!succeeded && GetLastError() == ERROR_IO_INCOMPLETE)
        return 0;
    transfer->is_pending = false;
    return succeeded ? (ptrdiff_t)count : SB_LINK_ENDED;
}

ptrdiff_t sb_link_read(struct sb_link *link, char *bytes, size_t size)
{
    struct transfer *in = &link->in;
    if (link->taken == link->received) {
        if (!in->is_pending &&
            !begin(in, ReadFile(link->pipe, in->bytes, sizeof in->bytes, NULL, &in->operation)))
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
    struct transfer *out = &link->out;
    if (!out->is_pending) {
        size = size < sizeof out->bytes ? size : sizeof out->bytes;
        memcpy(out->bytes, bytes, size);
        if (!begin(out, WriteFile(link->pipe, out->bytes, (DWORD)size, NULL, &out->operation)))
            return SB_LINK_ENDED;
    }
    return outcome(link->pipe, out);
}

bool sb_port_open(void (*in_child)(void), char fault[512])
{
    (void)in_child;
    port.waker = CreateEventW(NULL, FALSE, FALSE, NULL);
    if (!port.waker)
        (void)snprintf(fault, 512, "the control thread cannot start: Windows error %lu",
                       GetLastError());
    return port.waker != NULL;
}

void sb_port_close(void)
{
    if (port.next)
        sb_link_close(port.next);
    CloseHandle(port.waker);
    memset(&port, 0, sizeof port);
}

bool sb_port_listen(char fault[512])
{
    port.next = new_link(sb_pipe_create(true));
    port.is_listening = port.next != NULL;
    if (!port.is_listening)
        (void)snprintf(fault, 512,
                       "the control pipe " SB_PIPE_NAME " cannot be made: Windows error %lu",
                       (unsigned)GetCurrentProcessId(), GetLastError());
    return port.is_listening;
}

void sb_port_remove_name(void)
{
    /* The name goes with the last handle. */
}

/* Also true if the client has left again, which its first read will show. */
static bool has_client(struct sb_link *link)
{
    struct transfer *in = &link->in;
    if (in->is_pending || begin(in, ConnectNamedPipe(link->pipe, &in->operation)))
        outcome(link->pipe, in);
    return !in->is_pending;
}

struct sb_link *sb_port_accept(void)
{
    struct sb_link *link = port.next;
    if (!port.is_listening || (link && !has_client(link)))
        return NULL;
    /* Made before the other can be closed, so that the name is never free for others to take. */
    port.next = new_link(sb_pipe_create(false));
    if (!link || sb_pipe_client_is_ours(link->pipe))
        return link;
    sb_link_close(link);
    return NULL;
}

struct sb_link *sb_port_call(const char *address, char fault[512])
{
    ULONG server = 0;
    struct sb_link *link = new_link(sb_pipe_connect(address, &server));
    if (!link)
        (void)snprintf(fault, 512, "the debugger at %.300s cannot be reached: Windows error %lu",
                       address, GetLastError());
    return link;
}

void sb_port_wait(const struct sb_interest *interests, size_t count, uint32_t milliseconds)
{
    HANDLE events[2 + 2 * SB_MAX_CLIENTS] = {port.waker};
    DWORD used = 1;
    if (port.next && port.next->in.is_pending)
        events[used++] = port.next->in.operation.hEvent;
    else if (port.is_listening && milliseconds > REST_MS)
        milliseconds = REST_MS;
    for (size_t i = 0; i < count; i++) {
        if (interests[i].reading)
            events[used++] = interests[i].link->in.operation.hEvent;
        if (interests[i].writing)
            events[used++] = interests[i].link->out.operation.hEvent;
    }
    if (WaitForMultipleObjects(used, events, FALSE, milliseconds) == WAIT_FAILED)
        Sleep(1);
}

void sb_port_wake(void)
{
    SetEvent(port.waker);
}
