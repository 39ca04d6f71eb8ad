#include "os/socket.h"

#include "os/os.h"

#include <errno.h>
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
    int plan = open_socket(address, false);
    if (plan >= 0)
        close(plan);
    return plan < 0 && errno == ECONNREFUSED;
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
