#include "cli/common/control_client.h"

#include "base/arena.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

SB_PRINTF(2, 3) static bool fail(char fault[512], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault, 512, format, arguments);
    va_end(arguments);
    return false;
}

static bool exists(uint32_t pid)
{
    return pid && pid <= INT_MAX && (kill((pid_t)pid, 0) == 0 || errno == EPERM);
}

static bool is_another_users(uint32_t pid)
{
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%u", pid);
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid != geteuid();
}

static void explain(uint32_t pid, const char *address, int error, char fault[512])
{
    bool is_stale = error == ECONNREFUSED && *address != '@';
    if (error == EAGAIN)
        fail(fault, SB_NO_ANSWER, pid);
    else if (error == EPERM)
        fail(fault, "another user listens on %s", address);
    else if (error != ENOENT && error != ECONNREFUSED)
        fail(fault, "cannot connect to %s: %s", address, strerror(error));
    else if (!exists(pid) && is_stale)
        fail(fault, "process %u has ended, and left the stale socket %s behind", pid, address);
    else if (!exists(pid))
        fail(fault, "there is no process %u", pid);
    else if (is_another_users(pid))
        fail(fault, "process %u belongs to another user, and only that user can steer it", pid);
    else
        fail(fault, "process %u %s; " SB_HOW_TO_LISTEN, pid,
             is_stale ? "has only a stale control socket" : "has no control socket");
}

int sb_connect_to_program(uint32_t pid, char fault[512])
{
    char address[SB_ADDRESS_BYTES];
    if (!sb_socket_address("", pid, false, address, fault))
        return -1;
    int connection = sb_socket_connect(address);
    if (connection < 0)
        explain(pid, address, errno, fault);
    return connection;
}

static bool read_reply(uint32_t pid, int connection, char *reply, size_t size, char fault[512])
{
    uint64_t asked = sb_os_nanoseconds();
    for (size_t used = 0; used < size;) {
        int left = sb_answer_ms_left(asked);
        if (!left || poll(&(struct pollfd){connection, POLLIN, 0}, 1, left) == 0)
            return fail(fault, SB_NO_ANSWER, pid);
        ssize_t count = recv(connection, reply + used, size - used, 0);
        if (count < 0 && (errno == EAGAIN || errno == EINTR))
            continue;
        if (count <= 0)
            return fail(fault, "process %u hung up without an answer", pid);
        char *newline = memchr(reply + used, '\n', (size_t)count);
        if (newline) {
            *newline = 0;
            return true;
        }
        used += (size_t)count;
    }
    return fail(fault, "the answer of process %u is too long", pid);
}

bool sb_ask_program(uint32_t pid, const char *request, char *reply, size_t size, char fault[512])
{
    int connection = sb_connect_to_program(pid, fault);
    if (connection < 0)
        return false;
    /* A new socket has room for a line, and a hang-up shows when reading. */
    (void)send(connection, request, strlen(request), MSG_NOSIGNAL);
    bool answered = read_reply(pid, connection, reply, size, fault);
    close(connection);
    return answered;
}

bool sb_listen_for_programs(struct sb_program_listener *listener, char fault[512])
{
    listener->socket = -1;
    if (sb_socket_address("debugger-", (uint32_t)getpid(), true, listener->address, fault))
        listener->socket = sb_socket_listen(listener->address, fault);
    return listener->socket >= 0;
}

int sb_accept_program(const struct sb_program_listener *listener, uint32_t *pid)
{
    return sb_socket_accept(listener->socket, pid);
}

void sb_stop_listening(struct sb_program_listener *listener)
{
    if (listener->socket <= 0)
        return;
    sb_socket_remove(listener->address);
    close(listener->socket);
    listener->socket = -1;
}
