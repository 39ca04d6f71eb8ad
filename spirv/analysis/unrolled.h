/* Finds the `for` loops that an optimizer has unrolled, by what their counters' debug info says. */
#ifndef SB_SPIRV_ANALYSIS_UNROLLED_H
#define SB_SPIRV_ANALYSIS_UNROLLED_H

#include "base/memo.h"
#include "spirv/analysis/flow.h"

/* It lives in the flow's arena. */
struct sb_unrolled {
    const struct sb_flow *flow;
    struct sb_memo by_block, counters;
    SB_ARRAY(struct sb_unrolled_lines) lines;
    bool keeps_steps; /* each round still stores its counter */
};

struct sb_lines {
    uint32_t *items;
    size_t count, capacity;
};

struct sb_unrolled sb_find_unrolled(const struct sb_flow *flow, const struct sb_function *function);
/* The lines of the unrolled loops around an instruction, also through inlined calls. */
struct sb_lines sb_unrolled_around(struct sb_unrolled *unrolled, const struct sb_inst *inst);

#endif
