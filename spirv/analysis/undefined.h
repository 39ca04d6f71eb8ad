/* Which parts of which values come from an OpUndef, as optimizers leave where a variable is unset
 * or nothing reads it. */
#ifndef SB_SPIRV_ANALYSIS_UNDEFINED_H
#define SB_SPIRV_ANALYSIS_UNDEFINED_H

#include "spirv/ir/module.h"

/* By id, in the arena: a bit for each top-level part that may be wholly or partly undefined. */
const uint32_t *sb_find_undefined(struct sb_arena *arena, const struct sb_module *module);

/* Parts past the last bit share it. A scalar is its own part 0. */
static inline uint32_t sb_part_bit(uint32_t index)
{
    return 1U << (index < 31 ? index : 31);
}

#endif
