/* Lets injected code read two words at the top of push constants.
 *
 * An entry point may use one push block only. The application's block is left as it is, since its
 * type may serve elsewhere too; a longer copy is declared, and the code is pointed to that. */
#ifndef SB_SPIRV_ABI_PUSH_BLOCK_H
#define SB_SPIRV_ABI_PUSH_BLOCK_H

#include "spirv/analysis/flow.h"
#include "spirv/ir/entry_inputs.h"

/* Finds the entry point's push block, or 0 if it uses none. Returns why words at `offset` cannot be
 * added to it (a static text), or NULL. */
const char *sb_find_push_block(const struct sb_flow *flow, uint32_t offset, uint32_t *variable);

struct sb_push_block {
    uint32_t original, variable; /* the first may be 0 */
    uint32_t first_added;        /* a member's number */
};

/* `original` is what sb_find_push_block found. This moves the builder's cursor. */
struct sb_push_block sb_extend_push_block(struct sb_entry_inputs *inputs, uint32_t original,
                                          uint32_t offset);
/* Emits at the cursor. `half` is 0 or 1. */
uint32_t sb_load_pushed_word(struct sb_builder *b, const struct sb_push_block *block,
                             uint32_t half);
/* The last step, on the written module: every pass may have added reads of the original. Takes a
 * zeroed block. */
void sb_switch_push_block(const struct sb_push_block *block, const struct sb_module *source,
                          struct sb_words written);

#endif
