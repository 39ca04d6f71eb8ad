#include "os/os.h"
#include "os/server.h"
#include "os/socket.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* How long to leave alone what would fail again at once, such as accept with no descriptors. */
#define REST_MS 50

/* Descriptors are atomic and in one place, so that a forked child can close them all without a
 * lock. 0 is none. */
struct sb_link {
    atomic_int socket;
};

static struct {
    atomic_int waker, listener;
    struct sb_link links[SB_MAX_CLIENTS + 1];
    char address[SB_ADDRESS_BYTES];
    atomic_bool is_named;
    uint64_t resting_until;
    void (*in_child)(void);
} port;

static void close_slot(atomic_int *slot)
{
    int descriptor = atomic_exchange(slot, 0);
    if (descriptor)
        close(descriptor);
}

/* Were the child to keep these, clients would not see the parent die. */
static void after_fork(void)
{
    port.is_named = false;
    close_slot(&port.waker);
    close_slot(&port.listener);
    for (size_t i = 0; i < SB_COUNT(port.links); i++)
        close_slot(&port.links[i].socket);
    port.in_child();
}

bool sb_port_open(void (*in_child)(void), char fault[512])
{
    int error = 0;
    if (!port.in_child) {
        port.in_child = in_child;
        error = pthread_atfork(NULL, NULL, after_fork);
        if (error)
            port.in_child = NULL;
    }
    int waker = error ? -1 : sb_above_standard_streams(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (waker < 0) {
        (void)snprintf(fault, 512, "the control thread cannot start: %s",
                       strerror(error ? error : errno));
        return false;
    }
    port.waker = waker;
    return true;
}

void sb_port_close(void)
{
    sb_port_remove_name();
    close_slot(&port.listener);
    close_slot(&port.waker);
}

bool sb_port_listen(char fault[512])
{
    if (!sb_socket_address("", sb_os_pid(), true, port.address, fault))
        return false;
    int listener = sb_socket_listen(port.address, fault);
    if (listener < 0)
        return false;
    port.listener = listener;
    port.is_named = true;
    return true;
}

void sb_port_remove_name(void)
{
    if (atomic_exchange(&port.is_named, false))
        sb_socket_remove(port.address);
}

static struct sb_link *new_link(int socket)
{
    for (size_t i = 0; i < SB_COUNT(port.links); i++)
        if (!port.links[i].socket) {
            port.links[i].socket = socket;
            return &port.links[i];
        }
    close(socket);
    return NULL;
}

static bool is_resting(void)
{
    return sb_os_nanoseconds() < port.resting_until;
}

struct sb_link *sb_port_accept(void)
{
    if (!port.listener || is_resting())
        return NULL;
    int socket = sb_socket_accept(port.listener, NULL);
    if (socket >= 0)
        return new_link(socket);
    if (errno != EAGAIN)
        port.resting_until = sb_os_nanoseconds() + REST_MS * UINT64_C(1000000);
    return NULL;
}

struct sb_link *sb_port_call(const char *address, char fault[512])
{
    int socket = sb_socket_connect(address);
    if (socket >= 0)
        return new_link(socket);
    (void)snprintf(fault, 512, "the debugger at %.300s cannot be reached: %s", address,
                   errno == EPERM ? "it runs as another user" : strerror(errno));
    return NULL;
}

static struct pollfd watch(int descriptor, int events)
{
    /* With no events, poll would still report a hang-up, over and over. */
    return (struct pollfd){descriptor && events ? descriptor : -1, (short)events, 0};
}

void sb_port_wait(const struct sb_interest *interests, size_t count, uint32_t milliseconds)
{
    bool resting = is_resting();
    struct pollfd watched[2 + SB_MAX_CLIENTS] = {watch(port.waker, POLLIN),
                                                 watch(port.listener, resting ? 0 : POLLIN)};
    for (size_t i = 0; i < count; i++)
        watched[2 + i] = watch(interests[i].link->socket, (interests[i].reading ? POLLIN : 0) |
                                                              (interests[i].writing ? POLLOUT : 0));
    if ((resting || !port.waker) && milliseconds > REST_MS)
        milliseconds = REST_MS;
    int timeout = milliseconds > INT_MAX ? -1 : (int)milliseconds;
    if (poll(watched, 2 + count, timeout) < 0)
        poll(NULL, 0, 1);

    /* Some programs close descriptors that they did not open. The numbers are no longer ours. */
    eventfd_t wakes = 0;
    if (watched[0].revents & POLLNVAL)
        port.waker = 0;
    else if (watched[0].revents)
        eventfd_read(watched[0].fd, &wakes);
    if (watched[1].revents & POLLNVAL)
        port.listener = 0;
}

void sb_port_wake(void)
{
    int waker = port.waker;
    if (waker)
        eventfd_write(waker, 1);
}

static ptrdiff_t outcome(ssize_t moved)
{
    if (moved > 0)
        return moved;
    return moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : SB_LINK_ENDED;
}

ptrdiff_t sb_link_read(struct sb_link *link, char *bytes, size_t size)
{
    return outcome(recv(link->socket, bytes, size, MSG_DONTWAIT));
}

ptrdiff_t sb_link_write(struct sb_link *link, const char *bytes, size_t size)
{
    return outcome(send(link->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL));
}

void sb_link_close(struct sb_link *link)
{
    /* Ends the connection even if a child has a copy. It fails on what is no longer our socket. */
    if (shutdown(link->socket, SHUT_RDWR) && (errno == EBADF || errno == ENOTSOCK))
        link->socket = 0;
    close_slot(&link->socket);
}
