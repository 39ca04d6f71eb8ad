/* Turns what a traced invocation wrote into its steps, by running its code again on the host. No
 * value is computed here: each is one that the device recorded, or a copy of one. */
#ifndef SB_SPIRV_REPLAY_REPLAY_H
#define SB_SPIRV_REPLAY_REPLAY_H

#include "spirv/sites/plan.h"
#include "spirv/trace/trace.h"

/* What replays of one plan have worked out so far. It starts zeroed on the heap, points into the
 * shader and the plan, and serves one thread at a time. After a job has failed it can only be
 * freed. */
struct sb_script {
    struct sb_arena arena;
    struct sb_script_parts *parts;
};

/* Takes NULL. */
void sb_free_script(struct sb_script *script);

struct sb_replay {
    struct sb_script *script;
    const struct sb_shader *shader;
    const struct sb_plan *plan;
    struct sb_trace_vectors vectors; /* not trusted */
};

/* A job of `arena`, which owns the trace; `scratch` is the caller's to free. The trace has no
 * sources yet. */
struct sb_trace *sb_replay(struct sb_arena *arena, struct sb_arena *scratch,
                           struct sb_replay replay);

#endif
