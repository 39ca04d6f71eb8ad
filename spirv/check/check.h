/* The checker: judges a module's debug info by the version that it imports. */
#ifndef SB_SPIRV_CHECK_CHECK_H
#define SB_SPIRV_CHECK_CHECK_H

#include "spirv/ir/findings.h"
#include "spirv/ir/module.h"

#define SB_NEWEST_DEBUG_INFO 102

#define SB_NON_SEMANTIC_EXTENSION "SPV_KHR_non_semantic_info"
#define SB_RELAXED_EXTENSION "SPV_KHR_relaxed_extended_instruction"

/* The findings live in the arena and may point into the module. Working memory is freed. */
void sb_check(struct sb_arena *arena, const struct sb_module *module, struct sb_findings *findings);

/* True if the module has debug info and uses or declares SB_RELAXED_EXTENSION. */
bool sb_debug_info_needs_relaxed(const struct sb_module *module);

/* As "DebugLine %12 at word 345", in the arena. Only if sb_has_invalid_debug_info. */
const char *sb_shielding_cause(struct sb_arena *arena, const struct sb_module *module,
                               const struct sb_findings *findings);

#endif
