/* OpCopyMemory moves a value that has no id, so code that wants the value must load it. */
#ifndef SB_SPIRV_CATCH_COPIES_H
#define SB_SPIRV_CATCH_COPIES_H

#include "spirv/analysis/flow.h"
#include "spirv/ir/decorations.h"

/* True if a load through the pointer, next to the shader's own access, needs no guard and gives
 * what that access saw: its indexes are constant, and no other invocation writes there. */
bool sb_can_load_again(const struct sb_module *module, struct sb_decorations decorations,
                       SpvExecutionModel model, uint32_t pointer);

/* The id of the type that a pointer points to; 0 if it has none, or is no pointer. */
uint32_t sb_pointee_of(const struct sb_module *module, uint32_t pointer);

/* True if other invocations see the outputs too. */
bool sb_shares_outputs(SpvExecutionModel model);

#endif
