/* Works out an entry point's checks. */
#ifndef SB_SPIRV_CATCH_SEARCH_H
#define SB_SPIRV_CATCH_SEARCH_H

#include "spirv/analysis/flow.h"
#include "spirv/catch/checks.h"

/* Fills zeroed checks, but for their tallies. */
void sb_find_checks(struct sb_flow *flow, const struct sb_entry_point *entry,
                    const struct sb_catch_options *options, struct sb_arena *lasting,
                    struct sb_checks *checks);

#endif
