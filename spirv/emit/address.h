/* Where instrumented code gets its context's address (abi/context.h).
 *
 * The stage's own is baked in, as specialization constants. A plan that counts by command also
 * takes the running command's from push constants. Callers emit the same code for both. */
#ifndef SB_SPIRV_EMIT_ADDRESS_H
#define SB_SPIRV_EMIT_ADDRESS_H

#include "spirv/abi/push_block.h"
#include "spirv/sites/plan.h"

struct sb_context_address {
    struct sb_builder *b;
    const struct sb_plan *plan;
    uint32_t scope;                   /* of atomics; its owner sets it */
    struct sb_push_block pushed;      /* for sb_switch_push_block */
    uint32_t baked[SB_ADDRESS_WORDS]; /* these are ids */
    uint32_t header_type, words_type;
};

/* After sb_use_addresses. */
struct sb_context_address sb_declare_context_address(struct sb_entry_inputs *inputs,
                                                     const struct sb_plan *plan);

/* The rest emit at the builder's cursor, and give ids. These two give a part of the stage's own
 * context: as a pointer for sb_word_pointer, or as its address. */
uint32_t sb_emit_part(const struct sb_context_address *address, enum sb_context_part part);
void sb_emit_part_address(const struct sb_context_address *address, enum sb_context_part part,
                          uint32_t halves[SB_ADDRESS_WORDS]);
/* The words that end a record, to say whose it is. Returns their number: 0 if none are pushed. */
uint32_t sb_emit_pushed_address(const struct sb_context_address *address,
                                uint32_t halves[SB_ADDRESS_WORDS]);

/* The place of the site's counter among the stage's. */
uint32_t sb_counter_of(const struct sb_context_address *address,
                       const struct sb_planned_site *site);
/* A pointer to the words in which hits are counted. Turns such a place into an index into them. */
uint32_t sb_emit_counters(const struct sb_context_address *address, uint32_t *counter);

#endif
