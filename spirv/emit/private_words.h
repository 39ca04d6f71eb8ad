/* For code that keeps its findings in private words, and writes them out as the invocation ends.
 * Numbers are ids. */
#ifndef SB_SPIRV_EMIT_PRIVATE_WORDS_H
#define SB_SPIRV_EMIT_PRIVATE_WORDS_H

#include "spirv/analysis/flow.h"
#include "spirv/ir/entry_inputs.h"

/* These emit at the builder's cursor. */
uint32_t sb_load_word(struct sb_builder *b, uint32_t pointer);
/* Either may be 0 for none. */
uint32_t sb_unite(struct sb_builder *b, uint32_t left, uint32_t right);
void sb_add_to_word(struct sb_builder *b, uint32_t variable, uint32_t bits);

/* Has the entry point call `void function()` when it returns. Drivers inline each call, so one with
 * several returns gets a wrapper. */
void sb_call_at_return(struct sb_entry_inputs *inputs, const struct sb_flow *flow,
                       uint32_t function);

#endif
