/* Plans the coverage of an entry point. */
#ifndef SB_SPIRV_COVERAGE_SEARCH_H
#define SB_SPIRV_COVERAGE_SEARCH_H

#include "spirv/coverage/coverage.h"

/* A job of the flow's arena. What it gives lives in `lasting`. */
struct sb_coverage sb_plan_coverage(struct sb_flow *flow, const struct sb_shader *shader,
                                    const struct sb_entry_point *entry,
                                    struct sb_constant_rule rule, struct sb_arena *lasting);

#endif
