/* Carries out the requests of the control socket. See docs/control.md. */
#ifndef SB_LAYER_DEBUGGER_REPLIES_H
#define SB_LAYER_DEBUGGER_REPLIES_H

#include "layer/debugger/controlled.h"
#include "layer/debugger/request.h"

/* The reply's line, in the arena. NULL when out of memory. */
const char *sb_reply(struct sb_arena *arena, struct sb_debugger_control *control,
                     const struct sb_request *request);

#endif
