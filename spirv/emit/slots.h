/* Emits the parameters and arguments that stack.h plans. */
#ifndef SB_SPIRV_EMIT_SLOTS_H
#define SB_SPIRV_EMIT_SLOTS_H

#include "spirv/abi/stack.h"
#include "spirv/ir/builder.h"

/* The first two fields are set, and the rest zeroed. */
struct sb_slot_passing {
    struct sb_builder *b;
    const struct sb_stacks *stacks;
    struct sb_memo slot_ids, dummies;
};

/* Gives each function on the way to a site its slots, and each call of it the arguments. */
void sb_pass_slots_down(struct sb_slot_passing *passing);

void sb_add_slot_types(struct sb_builder *b, const struct sb_callee *callee,
                       struct sb_words *types);
/* By slot, its id: a global's own, or else the next of `parameters`, from `first` on. */
const uint32_t *sb_name_slots(struct sb_builder *b, const struct sb_callee *callee,
                              const struct sb_words *parameters, size_t first);
/* For a call at `inst`, after sb_pass_slots_down. With no `call`, all are dummies. The builder's
 * cursor stays where it is. */
void sb_add_slot_arguments(struct sb_slot_passing *passing, const struct sb_inst *inst,
                           const struct sb_callee *callee, const struct sb_call *call,
                           struct sb_words *arguments);

#endif
