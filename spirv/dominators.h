/* Which blocks lie on every path to which, for all functions of a module. */
#ifndef SB_SPIRV_DOMINATORS_H
#define SB_SPIRV_DOMINATORS_H

#include "spirv/module.h"

/* Lives in the arena and points into the module. Any control flow is safe, valid or not. */
struct sb_dominators *sb_find_dominators(struct sb_arena *arena, const struct sb_module *module);

/* True if no path reaches the block of `later` without passing that of `earlier`. Both must belong
 * to the module's functions. */
bool sb_dominates(const struct sb_dominators *dominators, const struct sb_inst *earlier,
                  const struct sb_inst *later);

#endif
