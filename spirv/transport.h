/* The device's side of the context (context.h): emits the code that counts and records a hit. */
#ifndef SB_SPIRV_TRANSPORT_H
#define SB_SPIRV_TRANSPORT_H

#include "spirv/entry_inputs.h"
#include "spirv/probe.h"
#include "spirv/push_block.h"

/* Apart from the first three, the fields are ids. */
struct sb_transport {
    struct sb_builder *b;
    const struct sb_probe *probe;
    struct sb_push_block pushed; /* zeroed unless hits are counted by command */
    uint32_t scope;
    uint32_t address[2];
    uint32_t context_type;
    uint32_t context;                  /* the pointer, within the function that is being emitted */
    uint32_t admit, open, seal, count; /* the functions that all sites share */
};

/* After sb_use_addresses, which gives the scope. */
void sb_transport_init(struct sb_transport *transport, struct sb_entry_inputs *inputs,
                       const struct sb_probe *probe, uint32_t scope);

/* The rest emit at the builder's cursor. Code between the first two runs only in an invocation that
 * has won a slot. The record goes before the count, so a host that sees the count finds it. */
struct sb_open_record {
    uint32_t start, merge;
    uint32_t outer_merge; /* or 0 */
    uint32_t first_word;  /* of the callee's, from the start */
};
/* `pause` is the id that sb_emit_claim gave, or 0. */
struct sb_open_record sb_begin_record(struct sb_transport *transport,
                                      const struct sb_probed_site *site, uint32_t pause);
void sb_end_record(struct sb_transport *transport, const struct sb_probed_site *site,
                   const struct sb_open_record *record);
/* `word` is a number among the callee's words. */
void sb_store_word(struct sb_transport *transport, const struct sb_open_record *record,
                   uint32_t word, uint32_t value);
void sb_emit_count(struct sb_transport *transport, const struct sb_probed_site *site);

#endif
