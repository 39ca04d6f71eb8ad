/* How far an instruction can be trusted to be code of the line that it has. */
#ifndef SB_SPIRV_ANALYSIS_RANKS_H
#define SB_SPIRV_ANALYSIS_RANKS_H

#include "spirv/analysis/flow.h"

/* Compilers leave a stale line on branches, and optimizers drop scopes, so only the best of a
 * line's instructions in a function count. */
enum sb_rank {
    SB_NOT_CODE,
    SB_BARE_BRANCH,
    SB_BARE_TEST,
    SB_UNSCOPED,
    SB_SCOPED,
};

enum sb_rank sb_rank_of(const struct sb_flow *flow, const struct sb_inst *inst);

#endif
