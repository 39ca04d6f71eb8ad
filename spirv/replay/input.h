/* What a replay starts from. */
#ifndef SB_SPIRV_REPLAY_INPUT_H
#define SB_SPIRV_REPLAY_INPUT_H

#include "spirv/sites/plan.h"

/* What replays of one plan have worked out so far. It starts zeroed on the heap, points into the
 * shader and the plan, and serves one thread at a time. After a job has failed it can only be
 * freed. */
struct sb_script {
    struct sb_arena arena;
    struct sb_script_parts *parts;
};

struct sb_replay {
    struct sb_script *script;
    const struct sb_shader *shader;
    const struct sb_plan *plan;
    struct sb_trace_vectors vectors; /* not trusted */
};

#endif
