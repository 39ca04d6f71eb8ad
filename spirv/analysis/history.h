/* Which writes to a variable can have been the last when an instruction is reached. */
#ifndef SB_SPIRV_ANALYSIS_HISTORY_H
#define SB_SPIRV_ANALYSIS_HISTORY_H

#include "spirv/analysis/flow.h"

struct sb_scalar_range {
    uint32_t first, end;
};

static inline bool sb_covers(struct sb_scalar_range scalars, uint32_t scalar)
{
    return scalars.first <= scalar && scalar < scalars.end;
}

struct sb_write {
    const struct sb_inst *inst;
    struct sb_scalar_range scalars;
    uint32_t meaning; /* writes to the same scalars with the same meaning count as one */
};

struct sb_reaching {
    const struct sb_write *write; /* one of them, or NULL */
    bool several;                 /* others differ from it */
    bool missing;                 /* some path through the function has none */
    bool gave_up;                 /* the searches of this module have taken too long */
    uint32_t end;                 /* the answer holds for the scalars up to this one */
};

/* The writes within one function. Zeroed to start, then `scalars` is set. */
struct sb_history {
    uint32_t scalars;
    SB_ARRAY(struct sb_write) writes; /* in any order; none may be added after the first search */
    struct sb_last_search *last;      /* by scalar */
};

/* Of a flow's searches: about a second. No real shader comes near it. */
#define SB_MAX_STEPS 100000000
#define SB_TOO_COMPLEX "the shader is too large to work out where it is"

struct sb_reaching sb_reaching(struct sb_flow *flow, struct sb_history *history, uint32_t scalar,
                               const struct sb_inst *before);

#endif
