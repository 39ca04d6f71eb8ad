/* The accesses to buffers that an invocation at a point has surely made, or will surely make. */
#ifndef SB_SPIRV_VARIABLES_CERTAIN_H
#define SB_SPIRV_VARIABLES_CERTAIN_H

#include "base/memo.h"
#include "spirv/analysis/flow.h"

/* The first field is set, and the rest zeroed. All lives in the flow's arena. */
struct sb_certainty {
    struct sb_flow *flow;
    struct sb_memo functions;
    struct sb_block_visit *visits; /* by label */
    uint32_t search, depth;
};

/* The pointer through which the instruction reads, writes or measures a buffer, or 0. */
uint32_t sb_buffer_pointer(const struct sb_module *module, const struct sb_inst *inst);

/* Those that have run when `before` is reached, and `with_later`, those on every way on from it. */
struct sb_inst_list sb_certain_accesses(struct sb_certainty *certainty,
                                        const struct sb_inst *before, bool with_later);

#endif
