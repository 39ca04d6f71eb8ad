/* Sockets, and what the CLI does with them: socket.h, client.h and streams.h. */
#include "os/socket.h"

#include "os/client.h"
#include "os/streams.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)
#define BACKLOG 64

#ifndef SB_ANDROID
/* /tmp is sticky, so a folder that is ours now stays ours. */
static const char *folder_problem(const char *folder, bool make)
{
    if (make && mkdir(folder, S_IRWXU) && errno != EEXIST)
        return strerror(errno);
    struct stat status;
    if (lstat(folder, &status))
        return !make && errno == ENOENT ? NULL : strerror(errno);
    if (S_ISLNK(status.st_mode))
        return "it is a symbolic link";
    if (!S_ISDIR(status.st_mode))
        return "it is not a folder";
    if (status.st_uid != geteuid())
        return "another user owns it";
    if (make && (status.st_mode & 0777) != S_IRWXU && chmod(folder, S_IRWXU))
        return strerror(errno);
    return NULL;
}
#endif

bool sb_socket_address(const char *prefix, uint32_t pid, bool make_folder,
                       char address[SB_ADDRESS_BYTES], char fault[512])
{
#ifdef SB_ANDROID
    (void)make_folder;
    *fault = 0;
    (void)snprintf(address, SB_ADDRESS_BYTES, "@shaderbreak-%s%u", prefix, pid);
    return true;
#else
    char folder[32];
    (void)snprintf(folder, sizeof folder, "/tmp/shaderbreak-%u", geteuid());
    (void)snprintf(address, SB_ADDRESS_BYTES, "%s/%s%u", folder, prefix, pid);
    const char *problem = folder_problem(folder, make_folder);
    if (problem)
        (void)snprintf(fault, 512, "%s cannot hold control sockets: %s", folder, problem);
    return !problem;
#endif
}

static int give_up(int descriptor, int error)
{
    close(descriptor);
    errno = error;
    return -1;
}

static int open_socket(const char *address, bool listening)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    size_t length = strlen(address);
    if (length >= sizeof name.sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(name.sun_path, address, length);
    if (*address == '@')
        name.sun_path[0] = 0;
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    const struct sockaddr *any = (const struct sockaddr *)&name;

    int result = sb_above_standard_streams(socket(AF_UNIX, SOCK_STREAM | FLAGS, 0));
    if (result < 0)
        return -1;
    if (listening ? bind(result, any, size) || listen(result, BACKLOG) : connect(result, any, size))
        return give_up(result, errno);
    return result;
}

static int check_peer(int connection, uint32_t *pid)
{
    if (connection < 0)
        return -1;
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.uid != geteuid())
        return give_up(connection, EPERM);
    if (pid)
        *pid = (uint32_t)peer.pid;
    return connection;
}

int sb_socket_connect(const char *address)
{
    return check_peer(open_socket(address, false), NULL);
}

int sb_socket_accept(int listener, uint32_t *pid)
{
    return check_peer(sb_above_standard_streams(accept4(listener, NULL, NULL, FLAGS)), pid);
}

void sb_socket_remove(const char *address)
{
    if (*address != '@')
        unlink(address);
}

/* A process with our id can be alive, in a container that shares /tmp. */
static bool is_stale(const char *address)
{
    int caller = open_socket(address, false);
    if (caller >= 0)
        close(caller);
    return caller < 0 && errno == ECONNREFUSED;
}

int sb_socket_listen(const char *address, char fault[512])
{
    int listener = open_socket(address, true);
    int error = errno;
    if (listener < 0 && error == EADDRINUSE && is_stale(address)) {
        sb_socket_remove(address);
        listener = open_socket(address, true);
        error = errno;
    }
    if (listener < 0)
        (void)snprintf(fault, 512, "the control socket %s cannot be made: %s", address,
                       strerror(error));
    else if (*address != '@')
        chmod(address, S_IRUSR | S_IWUSR); /* whatever the umask */
    return listener;
}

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
        fail(fault, "process %u belongs to another user, and only that user can control it", pid);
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

bool sb_os_wait(struct sb_wait *waits, size_t count, int milliseconds)
{
    struct pollfd files[SB_MAX_WAITS];
    for (size_t i = 0; i < count; i++)
        files[i] = (struct pollfd){waits[i].stream, waits[i].to_write ? POLLOUT : POLLIN, 0};
    bool worked = poll(files, count, milliseconds) >= 0 || errno == EINTR;
    for (size_t i = 0; i < count; i++)
        waits[i].is_ready = files[i].revents;
    return worked;
}

static ptrdiff_t outcome(ssize_t moved)
{
    return moved > 0                                          ? moved
           : moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0
                                                              : SB_STREAM_ENDED;
}

ptrdiff_t sb_os_read(int stream, char *bytes, size_t size)
{
    return outcome(read(stream, bytes, size));
}

ptrdiff_t sb_os_write(int stream, const char *bytes, size_t size)
{
    return outcome(write(stream, bytes, size));
}

void sb_os_close_stream(int stream)
{
    close(stream);
}

bool sb_os_is_terminal(int stream)
{
    return isatty(stream);
}
