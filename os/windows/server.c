#include "os/server.h"
#include "os/windows/pipe.h"

#include <stdio.h>
#include <string.h>

/* How long to wait before another try at making the next instance of the pipe. */
#define REST_MS 50

static struct {
    HANDLE waker;
    char name[64];
    bool is_listening;
    struct sb_link *next; /* waits for the next client */
} port;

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
    (void)snprintf(port.name, sizeof port.name, SB_PIPE_NAME, (unsigned)GetCurrentProcessId());
    port.next = sb_link_open(sb_pipe_create(port.name, true));
    port.is_listening = port.next != NULL;
    if (!port.is_listening)
        (void)snprintf(fault, 512, "the control pipe %s cannot be made: Windows error %lu",
                       port.name, GetLastError());
    return port.is_listening;
}

void sb_port_remove_name(void)
{
    /* The name goes with the last handle. */
}

struct sb_link *sb_port_accept(void)
{
    struct sb_link *link = port.next;
    if (!port.is_listening || (link && !sb_link_has_client(link)))
        return NULL;
    /* Made before the other can be closed, so that the name is never free for others to take. */
    port.next = sb_link_open(sb_pipe_create(port.name, false));
    if (!link || sb_pipe_client_is_ours(link->pipe))
        return link;
    sb_link_close(link);
    return NULL;
}

struct sb_link *sb_port_call(const char *address, char fault[512])
{
    ULONG server = 0;
    struct sb_link *link = sb_link_open(sb_pipe_connect(address, &server));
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
