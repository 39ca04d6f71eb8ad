/* The order of the layer's mutexes: a thread takes one only if all that it holds come earlier. */
#ifndef SB_LAYER_COMMON_LOCKS_H
#define SB_LAYER_COMMON_LOCKS_H

#include "os/threads.h"

enum sb_rank {
    /* These may be held across slow work. */
    SB_RANK_CONTROL_LIFE, /* starting and stopping the control thread */
    SB_RANK_DEFERRAL,     /* one deferred operation */
    SB_RANK_SYMBOLS,      /* building the index of the symbol folders */
    SB_RANK_LOG,          /* one write to the log */

    /* A submit, a wait or the heartbeat needs these. */
    SB_RANK_DEBUGGER,       /* what the process has been asked through the control socket */
    SB_RANK_INSTANCE,       /* its list of devices */
    SB_RANK_VARIANTS,       /* the recipes, and what is being built */
    SB_RANK_QUEUE,          /* the order of its submissions */
    SB_RANK_DEVICE,         /* all that a readback looks at */
    SB_RANK_DELIVERIES,     /* of a device's readbacks */
    SB_RANK_PUSHING,        /* layouts and strays */
    SB_RANK_MEMORY,         /* the pools of contexts */
    SB_RANK_BREAKPOINTS,    /* their states */
    SB_RANK_TRACE_REQUESTS, /* adding one */
    SB_RANK_MESSENGERS,     /* the list */
    SB_RANK_OUTBOXES,       /* of the control socket's clients */
};

/* How long a lock is waited for at exit. */
#define SB_EXIT_PATIENCE_MS 1000

/* Goes before disk access, printing and decoding. */
static inline void sb_assert_may_be_slow(const char *action)
{
    sb_assert_unlocked(SB_RANK_DEBUGGER, action);
}

#endif
