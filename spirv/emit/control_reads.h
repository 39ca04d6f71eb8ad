/* The device's side of the control block (spirv/abi/control_block.h).
 *
 * Where a driver drops or hoists a volatile read in a loop that writes nothing, a barrier
 * anchors it. An atomic load would not do: its result is undefined in helper invocations. */
#ifndef SB_SPIRV_EMIT_CONTROL_READS_H
#define SB_SPIRV_EMIT_CONTROL_READS_H

#include "spirv/abi/control_block.h"
#include "spirv/ir/builder.h"
#include "spirv/sites/plan.h"

/* Its ids hold in the rewritten module too. */
struct sb_control_block {
    uint32_t scope, type, address[2];
    bool anchors_reads;
};

/* After sb_use_addresses, which gives the scope. */
struct sb_control_block
sb_declare_control_block(struct sb_builder *b, const struct sb_control_plan *plan, uint32_t scope);

/* These emit at the builder's cursor. `word` is an enum sb_control_word. */
uint32_t sb_switch_pointer(struct sb_builder *b, const struct sb_control_block *control_block,
                           uint32_t word);
/* Goes before the reads of a loop that may write nothing. */
void sb_anchor_reads(struct sb_builder *b, const struct sb_control_block *control_block);
/* Volatile, so that no compiler may hoist or merge it. */
uint32_t sb_read_control_word(struct sb_builder *b, const struct sb_control_block *control_block,
                              uint32_t word);

#endif
