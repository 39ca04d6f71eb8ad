/* The checker: judges a module's debug info by the version that it imports. */
#ifndef SB_SPIRV_CHECK_H
#define SB_SPIRV_CHECK_H

#include "spirv/findings.h"
#include "spirv/module.h"

#define SB_NEWEST_DEBUG_INFO 102

void sb_check(struct sb_arena *arena, const struct sb_module *module, struct sb_findings *findings);

#endif
