/* The device's side of the context (abi/context.h): emits the code that counts and records a hit.
 *
 * Drivers inline all of it at every site, so its size decides how long a pipeline takes to compile.
 * Early returns, values that leave a branch, and loops cost most, and the usual site has none. */
#ifndef SB_SPIRV_EMIT_TRANSPORT_H
#define SB_SPIRV_EMIT_TRANSPORT_H

#include "spirv/emit/address.h"

/* Apart from the first four, the fields are ids. */
struct sb_transport {
    struct sb_builder *b;
    struct sb_entry_inputs *inputs;
    const struct sb_plan *plan;
    struct sb_context_address address;
    uint32_t scope;
    uint32_t count; /* a function that all sites share */
};

/* After sb_use_addresses, which gives the scope. */
void sb_transport_init(struct sb_transport *transport, struct sb_entry_inputs *inputs,
                       const struct sb_plan *plan, uint32_t scope);

/* The rest emit at the builder's cursor. This is an atomic read of a word of the context. */
uint32_t sb_emit_load(const struct sb_transport *transport, uint32_t pointer);
/* One step of a checksum. */
uint32_t sb_emit_mix(struct sb_builder *b, uint32_t checksum, uint32_t word);

/* Code between the next two runs only in an invocation that has won a slot. The record goes before
 * the count, so a host that sees the count finds it. */
struct sb_open_record {
    struct sb_words merges; /* of the branches that are open */
    uint32_t words;         /* the pointer to it */
    uint32_t checksum;      /* of the words before the callee's */
    uint32_t first_word;    /* of the callee's: a number */
};
/* `pause` is the id that sb_emit_claim gave, or 0. */
struct sb_open_record sb_begin_record(const struct sb_transport *transport,
                                      const struct sb_planned_site *site, uint32_t pause);
void sb_end_record(const struct sb_transport *transport, const struct sb_planned_site *site,
                   const struct sb_open_record *record);
/* `word` is a number among the callee's words. */
void sb_store_word(const struct sb_transport *transport, const struct sb_open_record *record,
                   uint32_t word, uint32_t value);
/* No helper invocation may run it. */
void sb_emit_count(const struct sb_transport *transport, const struct sb_planned_site *site);

#endif
