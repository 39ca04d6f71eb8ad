/* The CLI's end of the control protocol. Only processes of the same user are let through. A `fault`
 * gets a sentence for the user when the call fails. */
#ifndef SB_OS_CLIENT_H
#define SB_OS_CLIENT_H

#include "os/os.h"
#include "os/socket.h"

#include <stdlib.h>
#include <string.h>

#define SB_ANSWER_SECONDS 5
#define SB_NO_ANSWER "process %u does not answer; it may be stopped, by Ctrl+Z or in a CPU debugger"
#define SB_HOW_TO_LISTEN                                                                           \
    "a program has one while it has a Vulkan instance, the layer is on "                           \
    "(VK_SHADERBREAK_ENABLE=1), and VK_SHADERBREAK_DEBUGGING=live or "                             \
    "VK_SHADERBREAK_ON_HIT=pause is set. Give the id of the program itself, not of a launcher "    \
    "such as 'shaderbreak run', and give it time to start"

/* 0 if it is none. Space around it is left by `ps -o pid=`. */
static inline uint32_t sb_read_pid(const char *text)
{
    text += strspn(text, " \t");
    size_t digits = strspn(text, "0123456789");
    unsigned long long pid = strtoull(text, NULL, 10);
    bool is_alone = !text[digits + strspn(text + digits, " \t\r\n")];
    return is_alone && pid <= UINT32_MAX ? (uint32_t)pid : 0;
}

/* How long to wait on for an answer that was asked for at that sb_os_nanoseconds(). */
static inline int sb_answer_ms_left(uint64_t asked)
{
    int64_t left =
        SB_ANSWER_SECONDS * INT64_C(1000) - (int64_t)((sb_os_nanoseconds() - asked) / 1000000);
    return left > 0 ? (int)left : 0;
}

/* Sends a request, with its newline, and reads the first line that comes back, without. */
bool sb_ask_program(uint32_t pid, const char *request, char *reply, size_t size, char fault[512]);

/* Descriptors are those of streams.h. They never block, no child gets them, and the caller closes
 * them. */

/* -1 on failure. A process that is stopped can be connected to, and then does not answer. */
int sb_connect_to_program(uint32_t pid, char fault[512]);

/* Where programs call whose `debugger` setting is `address`. One for each process. */
struct sb_program_listener {
    int socket; /* poll it for reading */
    char address[SB_ADDRESS_BYTES];
};
bool sb_listen_for_programs(struct sb_program_listener *listener, char fault[512]);
/* -1 if nobody is calling, or another user was. `pid` may be NULL. */
int sb_accept_program(const struct sb_program_listener *listener, uint32_t *pid);
/* Closes and removes the socket. Safe in a signal handler, twice, and on a zeroed listener. */
void sb_stop_listening(struct sb_program_listener *listener);

#endif
