/* The rewriting passes, in the order in which sb_rewrite runs them. */
#ifndef SB_SPIRV_PASSES_PASSES_H
#define SB_SPIRV_PASSES_PASSES_H

#include "spirv/abi/push_block.h"
#include "spirv/emit/control_reads.h"
#include "spirv/ir/builder.h"
#include "spirv/ir/entry_inputs.h"
#include "spirv/sites/plan.h"

/* Turns IsDebuggingEnabled into a plain constant, which no specialization can override. */
void sb_pass_freeze_constant(struct sb_builder *b, const struct sb_shader *shader,
                             struct sb_constant_rule rule, bool value);
void sb_pass_remove_debug_info(struct sb_builder *b);
void sb_pass_remove_breaks(struct sb_builder *b);
/* Puts a call in place of each of the plan's sites. A block that it returns with a variable
 * needs sb_switch_push_block. */
struct sb_push_block sb_pass_instrument(struct sb_builder *b, const struct sb_plan *plan,
                                        uint32_t scope,
                                        const struct sb_control_block *control_block);
/* Before the sites, so that a site sees the flags cleared. Their ids must have been kept free. */
void sb_pass_set_flags(struct sb_entry_inputs *inputs, struct sb_set_flags *flags);
void sb_pass_weigh_branches(struct sb_builder *b, const struct sb_plan *plan);
void sb_pass_keep_unrolling(struct sb_builder *b, const struct sb_plan *plan);
void sb_pass_remove_lines_outside_blocks(struct sb_builder *b);
/* Drops DebugNoScope and DebugNoLine outside blocks, which some versions of spirv-val reject. */
void sb_pass_remove_stray_resets(struct sb_builder *b);
/* Drops the extensions that only removed instructions needed. */
void sb_pass_tidy_extensions(struct sb_builder *b);

/* Runs on what the others wrote, so that their uses of the constant are live too. `roots` are the
 * ids of IsDebuggingEnabled, frozen as false. Returns where it has to stay so (static), or NULL. */
const char *sb_pass_live(struct sb_builder *b, const struct sb_control_block *control_block,
                         struct sb_words roots);

#endif
