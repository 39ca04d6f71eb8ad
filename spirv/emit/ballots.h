/* Decides whether one invocation of a subgroup may count the hits of all. */
#ifndef SB_SPIRV_EMIT_BALLOTS_H
#define SB_SPIRV_EMIT_BALLOTS_H

#include "spirv/sites/plan.h"

bool sb_counts_by_subgroup(const struct sb_plan *plan, const struct sb_module *module);

#endif
