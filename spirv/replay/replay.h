/* Turns what a traced invocation wrote into its steps, by running its code again on the host. No
 * value is computed here: each is one that the device recorded, or a copy of one. */
#ifndef SB_SPIRV_REPLAY_REPLAY_H
#define SB_SPIRV_REPLAY_REPLAY_H

#include "spirv/replay/input.h"
#include "spirv/trace/trace.h"

/* Takes NULL. */
void sb_free_script(struct sb_script *script);

/* A job of `arena`, which owns the trace; `scratch` is the caller's to free. The trace has no
 * sources yet. */
struct sb_trace *sb_replay(struct sb_arena *arena, struct sb_arena *scratch,
                           struct sb_replay replay);

#endif
