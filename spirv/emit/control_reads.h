/* The device's side of the switchboard (switchboard.h). */
#ifndef SB_SPIRV_EMIT_CONTROL_READS_H
#define SB_SPIRV_EMIT_CONTROL_READS_H

#include "spirv/ir/builder.h"
#include "spirv/sites/plan.h"
#include "spirv/abi/control_block.h"

/* Its ids hold in the rewritten module too. */
struct sb_switchboard {
    uint32_t scope, type, address[2];
    bool anchors_reads;
};

/* After sb_use_addresses, which gives the scope. */
struct sb_switchboard sb_declare_switchboard(struct sb_builder *b,
                                             const struct sb_steering_plan *plan, uint32_t scope);

/* These emit at the builder's cursor. `word` is an enum sb_switch. */
uint32_t sb_switch_pointer(struct sb_builder *b, const struct sb_switchboard *board, uint32_t word);
/* Volatile, so that no compiler hoists or merges it. */
uint32_t sb_read_switch(struct sb_builder *b, const struct sb_switchboard *board, uint32_t word);

#endif
