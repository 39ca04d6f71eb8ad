/* Recognises `for (i = first; i < end; i++)` with constant bounds and no other way to its merge. */
#ifndef SB_SPIRV_ANALYSIS_LOOPS_H
#define SB_SPIRV_ANALYSIS_LOOPS_H

#include "spirv/analysis/flow.h"

struct sb_counted_loop {
    const struct sb_block *header, *latch, *merge;
    uint32_t first, end;
};

/* True if `index` is the value of such a loop's counter in the current round. */
bool sb_find_counted_loop(const struct sb_flow *flow, uint32_t index, struct sb_counted_loop *loop);
bool sb_runs_every_round(const struct sb_flow *flow, const struct sb_counted_loop *loop,
                         const struct sb_inst *inst);

/* The header of the loop that the instruction's block branches straight into, or NULL. */
const struct sb_block *sb_loop_after(const struct sb_flow *flow, const struct sb_inst *inst);
/* How many loops of its function the instruction is in. */
uint32_t sb_loop_depth(struct sb_flow *flow, const struct sb_inst *inst);
/* NULL unless the block is a loop's header. */
const struct sb_block *sb_loop_merge(const struct sb_flow *flow, const struct sb_block *header);

#endif
