/* The breaks and printfs that a module's author wrote, each at the author's line. */
#ifndef SB_SPIRV_ANALYSIS_SOURCE_SITES_H
#define SB_SPIRV_ANALYSIS_SOURCE_SITES_H

#include "spirv/debuginfo/debug_info.h"
#include "spirv/debuginfo/sources.h"

/* A DebugBreak or a DebugPrintf inside a block, or a call of the HLSL header's assert. */
struct sb_site {
    const struct sb_inst *inst;
    const struct sb_inst *function;
    struct sb_position position;
    uint32_t asserted; /* of such a call: the bool variable that must be true; else 0 */
};

struct sb_sites {
    struct sb_site *items; /* in the module's order */
    size_t count, capacity;
};

void sb_find_source_sites(struct sb_arena *arena, const struct sb_module *module,
                          const struct sb_sources *sources, struct sb_sites *breaks,
                          struct sb_sites *prints);

#endif
