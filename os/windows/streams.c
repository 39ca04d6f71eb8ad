/* streams.h, socket.h and the listener of client.h, over named pipes. A descriptor is a place in a
 * table, which belongs to the main thread. */
#include "os/streams.h"

#include "os/client.h"
#include "os/windows/pipe.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <stdio.h>

/* Between looks at the streams for which one wait has no room. */
#define REST_MS 10

static struct stream {
    struct sb_link *link;
    char name[SB_ADDRESS_BYTES]; /* of a listener */
} streams[SB_MAX_WAITS];

/* Takes the pipe, which may be NULL. -1 and errno on failure. */
static int new_stream(HANDLE pipe)
{
    struct sb_link *link = sb_link_open(pipe);
    errno = link ? EMFILE : sb_last_error();
    for (int stream = SB_STDERR + 1; link && stream < SB_MAX_WAITS; stream++)
        if (!streams[stream].link) {
            streams[stream] = (struct stream){.link = link};
            return stream;
        }
    if (link)
        sb_link_close(link);
    return -1;
}

void sb_os_close_stream(int stream)
{
    sb_link_close(streams[stream].link);
    streams[stream].link = NULL;
}

int sb_open_stream(HANDLE *writer)
{
    static unsigned count;
    char name[SB_ADDRESS_BYTES];
    (void)snprintf(name, sizeof name, SB_PIPE_NAME "-stream-%u", sb_os_pid(), ++count);
    int stream = new_stream(sb_pipe_create(name, true));
    *writer = NULL;
    if (stream < 0)
        return -1;
    HANDLE end =
        CreateFileA(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL);
    if (end != INVALID_HANDLE_VALUE) {
        *writer = end;
        return stream;
    }
    int error = sb_last_error();
    sb_os_close_stream(stream);
    errno = error;
    return -1;
}

static DWORD WINAPI copy_input(void *writer)
{
    static char bytes[SB_PIPE_BYTES];
    DWORD size = 0;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &size, NULL) && size &&
           WriteFile(writer, bytes, size, &size, NULL))
        continue;
    CloseHandle(writer);
    return 0;
}

/* NULL if there is none. Standard input cannot be waited for, so a thread copies it to a pipe. */
static struct sb_link *link_of(int stream)
{
    HANDLE writer = NULL;
    int copy = stream == SB_STDIN && !streams[stream].link ? sb_open_stream(&writer) : -1;
    if (copy >= 0) {
        HANDLE thread = CreateThread(NULL, 0, copy_input, writer, 0, NULL);
        CloseHandle(thread ? thread : writer);
        streams[stream].link = streams[copy].link;
        streams[copy].link = NULL;
    }
    return stream < 0 ? NULL : streams[stream].link;
}

/* The event to wait for, or NULL if the stream is ready. */
static HANDLE obstacle_of(const struct sb_wait *wait)
{
    struct sb_link *link = link_of(wait->stream);
    if (!link || (*streams[wait->stream].name && sb_link_has_client(link)))
        return NULL;
    return sb_link_obstacle(link, wait->to_write);
}

bool sb_os_wait(struct sb_wait *waits, size_t count, int milliseconds)
{
    uint64_t end = GetTickCount64() + (uint64_t)milliseconds;
    for (;;) {
        HANDLE events[SB_MAX_WAITS];
        DWORD used = 0;
        bool is_any_ready = false;
        for (size_t i = 0; i < count; i++) {
            HANDLE event = obstacle_of(&waits[i]);
            waits[i].is_ready = waits[i].stream >= 0 && !event;
            is_any_ready |= waits[i].is_ready;
            if (event)
                events[used++] = event;
        }
        uint64_t now = GetTickCount64();
        if (is_any_ready || (milliseconds >= 0 && now >= end))
            return true;
        DWORD left = milliseconds < 0 ? INFINITE : (DWORD)(end - now);
        if (used > MAXIMUM_WAIT_OBJECTS) {
            used = MAXIMUM_WAIT_OBJECTS;
            left = left < REST_MS ? left : REST_MS;
        }
        if (!used)
            Sleep(left);
        else if (WaitForMultipleObjects(used, events, FALSE, left) == WAIT_FAILED)
            return false;
    }
}

ptrdiff_t sb_os_read(int stream, char *bytes, size_t size)
{
    struct sb_link *link = link_of(stream);
    return link ? sb_link_read(link, bytes, size) : SB_STREAM_ENDED;
}

static HANDLE standard_handle(int stream)
{
    return GetStdHandle(STD_INPUT_HANDLE - (DWORD)stream);
}

ptrdiff_t sb_os_write(int stream, const char *bytes, size_t size)
{
    if (stream != SB_STDOUT && stream != SB_STDERR) {
        struct sb_link *link = link_of(stream);
        return link ? sb_link_write(link, bytes, size) : SB_STREAM_ENDED;
    }
    DWORD written = 0;
    return WriteFile(standard_handle(stream), bytes, (DWORD)size, &written, NULL)
               ? (ptrdiff_t)written
               : SB_STREAM_ENDED;
}

bool sb_os_is_terminal(int stream)
{
    DWORD mode = 0;
    return GetConsoleMode(standard_handle(stream), &mode);
}

int sb_socket_listen(const char *address, char fault[512])
{
    int stream = new_stream(sb_pipe_create(address, true));
    if (stream < 0)
        (void)snprintf(fault, 512, "the pipe %s cannot be made: %s", address, strerror(errno));
    else
        (void)snprintf(streams[stream].name, SB_ADDRESS_BYTES, "%s", address);
    return stream;
}

/* The caller may have ended by now, so only the pipe's access list can vouch for it. */
int sb_socket_accept(int listener, uint32_t *pid)
{
    struct sb_link *link = link_of(listener);
    errno = EAGAIN;
    int stream = link && sb_link_has_client(link)
                     ? new_stream(sb_pipe_create(streams[listener].name, false))
                     : -1;
    if (stream < 0)
        return -1;
    streams[listener].link = streams[stream].link;
    streams[stream].link = link;
    ULONG client = 0;
    GetNamedPipeClientProcessId(link->pipe, &client);
    if (pid)
        *pid = client;
    return stream;
}

int sb_connect_to_program(uint32_t pid, char fault[512])
{
    HANDLE pipe = sb_pipe_call(pid, fault);
    int stream = pipe ? new_stream(pipe) : -1;
    if (pipe && stream < 0)
        (void)snprintf(fault, 512, "cannot talk to process %u: %s", pid, strerror(errno));
    return stream;
}

bool sb_listen_for_programs(struct sb_program_listener *listener, char fault[512])
{
    (void)snprintf(listener->address, sizeof listener->address, SB_PIPE_NAME "-debugger",
                   sb_os_pid());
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
    sb_os_close_stream(listener->socket);
    listener->socket = -1;
}
