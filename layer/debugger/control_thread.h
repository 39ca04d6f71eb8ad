/* The control socket and its thread: one of each for the process. It knows clients and lines, and
 * nothing of Vulkan. The one client that has attached is the debugger. */
#ifndef SB_LAYER_DEBUGGER_CONTROL_THREAD_H
#define SB_LAYER_DEBUGGER_CONTROL_THREAD_H

#include "layer/debugger/request.h"

#include <stdint.h>

#define SB_NO_TICK UINT32_MAX

/* Called on the control thread, with no lock held. */
struct sb_control_handler {
    /* A job of the arena. Returns the reply with its newline. For `attach`, the client is the
     * debugger already. */
    const char *(*answer)(struct sb_arena *arena, const struct sb_request *request);
    void (*debugger_left)(void);
    /* Runs after every wake-up. Returns the most milliseconds until the next, or SB_NO_TICK. */
    uint32_t (*tick)(void);
    /* Runs in a forked child instead, where that thread is gone. May be NULL. */
    void (*forked)(void);
};

/* Counted: the first start makes the thread and the socket, and the last stop removes them. A first
 * start with the address of a `debugger` also calls it, and waits a few seconds for its `ready`.
 * `fault` gets a sentence if anything failed, else "". True if the thread runs, even with no
 * socket, and only then is a stop due. Hold no lock that the handler takes. */
bool sb_start_control(const struct sb_control_handler *handler, const char *debugger,
                      char fault[512]);
void sb_stop_control(void);
/* At exit: sends what it can without waiting long, and removes the socket. */
void sb_abandon_control(void);

/* The rest are thread-safe, never wait for a client, and do nothing while there is no thread. */
void sb_wake_control(void);
bool sb_has_debugger(void);
/* Queues a copy of an event's line. If the debugger lags far behind, `droppable` ones are dropped
 * and counted. */
void sb_tell_debugger(const char *line, bool droppable);

#endif
