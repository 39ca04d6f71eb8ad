/* The device's side of the context (abi/context.h): emits the code that counts and records a hit.
 *
 * Drivers inline all of it at every site, so its size decides how long a pipeline takes to compile.
 * Each access to memory and each branch costs. The usual site has one atomic, whose result is its
 * ticket too, and one branch around a few vector stores.
 *
 * Nothing is marked DontInline: a real call would force the variables that it points to out of
 * registers, also where no site fires. */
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
    uint32_t count;        /* a function that all sites share */
    uint32_t vectors_type; /* a pointer to a record */
    /* If not 0, the site that is meant lies this many after the one that is given, and is like it.
     */
    uint32_t later_site;
    uint32_t note_hit;     /* if not 0, a function that each hit calls */
    bool records_in_loops; /* no id */
};

/* After sb_use_addresses, which gives the scope. */
void sb_transport_init(struct sb_transport *transport, struct sb_entry_inputs *inputs,
                       const struct sb_plan *plan, uint32_t scope);

/* The rest emit at the builder's cursor. This is an atomic read of a word of the context. */
uint32_t sb_emit_load(const struct sb_transport *transport, uint32_t pointer);
/* One step of sb_invocation_key. */
uint32_t sb_emit_mix(struct sb_builder *b, uint32_t key, uint32_t word);

/* Code between the next two runs only in an invocation that has won a slot. If the site's count
 * is its ticket, the first counts the hit too. */
struct sb_open_record {
    struct sb_words merges; /* of the branches that are open */
    uint32_t vectors;       /* the pointer to it */
    uint32_t ticket;
    uint32_t *payload;   /* an id for each word, or 0 for one that is not recorded */
    uint32_t *of_callee; /* the callee's words among those; the caller fills them in */
};
/* `pause` is the id that sb_emit_claim gave, or 0. */
struct sb_open_record sb_begin_record(const struct sb_transport *transport,
                                      const struct sb_planned_site *site, uint32_t pause);
void sb_end_record(const struct sb_transport *transport, const struct sb_planned_site *site,
                   const struct sb_open_record *record);
/* Stores the words, whose last is a tag, as that vector behind a pointer of `vectors_type`. */
void sb_store_vector(const struct sb_transport *transport, uint32_t vectors, uint32_t index,
                     const uint32_t words[SB_VECTOR_WORDS]);
/* The memory semantics that put earlier writes first. Not an id. */
uint32_t sb_release_of(const struct sb_transport *transport);
/* Gives the low word of the count before this hit. No helper invocation may run it. */
uint32_t sb_emit_count(const struct sb_transport *transport, const struct sb_planned_site *site);

#endif
