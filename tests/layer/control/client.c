#include "tests/layer/control/client.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

const char *address_of(int pid)
{
    return text("/tmp/shaderbreak-%u/%d", geteuid(), pid);
}

int make_blocking(int client)
{
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    REQUIRE(fcntl(client, F_SETFL, 0) == 0);
    REQUIRE(setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    REQUIRE(setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0);
    return client;
}

int connect_to(const char *address)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    strncpy(name.sun_path, address, sizeof name.sun_path - 1);
    int client = make_blocking(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    REQUIRE(connect(client, (struct sockaddr *)&name, sizeof name) == 0);
    return client;
}

void say(int client, const char *bytes)
{
    REQUIRE(send(client, bytes, strlen(bytes), MSG_NOSIGNAL) == (ssize_t)strlen(bytes));
}

const char *hear(int client)
{
    static char bytes[1 << 17];
    for (size_t used = 0;;) {
        ssize_t count = recv(client, bytes + used, sizeof bytes - used, MSG_PEEK);
        if (count == 0 || (count < 0 && errno == ECONNRESET))
            return NULL;
        REQUIRE(count > 0);
        const char *newline = memchr(bytes + used, '\n', (size_t)count);
        count = newline ? newline + 1 - (bytes + used) : count;
        REQUIRE(recv(client, bytes + used, (size_t)count, 0) == count);
        used += (size_t)count;
        if (newline)
            return sb_format(&arena, "%.*s", (int)used - 1, bytes);
    }
}

const char *ask(int client, const char *request)
{
    say(client, sb_format(&arena, "%s\n", request));
    const char *reply = hear(client);
    REQUIRE(reply);
    return reply;
}

size_t flood(int client, const char *bytes, size_t most)
{
    size_t count = 0;
    while (count < most && send(client, bytes, strlen(bytes), MSG_DONTWAIT | MSG_NOSIGNAL) > 0)
        count++;
    return count;
}
