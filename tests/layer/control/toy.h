/* A handler of control requests that needs no Vulkan, and shows what was asked of it. */
#ifndef SB_TESTS_CONTROL_TOY_H
#define SB_TESTS_CONTROL_TOY_H

#include "layer/debugger/control_thread.h"

#include <stdatomic.h>

extern struct toy {
    atomic_bool live, enabled, paused;
    atomic_uint answer_ms; /* how long an answer takes; with any, a tick is due every 1 */
    atomic_bool is_elevated;
    atomic_bool lacks_memory; /* an answer's job fails */
    atomic_uint answers, departures, ticks;
    atomic_uint answers_since_tick, most_answers_since_tick;
} toy;

/* A reply has the state, and the request's `argument`. */
extern const struct sb_control_handler toy_handler;

void sleep_ms(long milliseconds);

#endif
