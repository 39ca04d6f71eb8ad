#include "spirv/emit/transport.h"

#include "spirv/emit/ballots.h"
#include "spirv/ir/addresses.h"

#define MAX_LOOP_ROUNDS 64 /* each chooses among all the words of its loop */
#define VECTOR_BYTES (SB_VECTOR_WORDS * (uint32_t)sizeof(uint32_t))

/* A pointer to word `base + offset`, where the offset is a number, and the base an id or 0. */
static uint32_t word_at(struct sb_builder *b, uint32_t words, uint32_t base, uint32_t offset)
{
    return sb_word_pointer(b, words,
                           base ? sb_with_literal(b, SpvOpIAdd, base, offset) : sb_uint(b, offset));
}

/* Of the site that is meant, where each has `stride` more than the one before. */
static uint32_t of_site(const struct sb_transport *transport, uint32_t first, uint32_t stride)
{
    struct sb_builder *b = transport->b;
    if (!transport->later_site)
        return first;
    return sb_compute(b, SpvOpIAdd, first,
                      sb_with_literal(b, SpvOpIMul, transport->later_site, stride));
}

static uint32_t counter_of(const struct sb_transport *transport, const struct sb_planned_site *site)
{
    return of_site(transport, sb_counter_of(&transport->address, site),
                   sb_counts_by_command(transport->plan) ? SB_COMMAND_WORDS : SB_COUNTER_WORDS);
}

/* Atomics are coherent under either memory model. */
uint32_t sb_emit_load(const struct sb_transport *transport, uint32_t pointer)
{
    struct sb_builder *b = transport->b;
    uint32_t relaxed = sb_uint(b, SpvMemorySemanticsMaskNone);
    return SB_VALUE(b, SpvOpAtomicLoad, sb_uint_type(b), pointer, transport->scope, relaxed);
}

static uint32_t add(const struct sb_transport *transport, uint32_t pointer, uint32_t amount)
{
    struct sb_builder *b = transport->b;
    uint32_t relaxed = sb_uint(b, SpvMemorySemanticsMaskNone);
    return SB_VALUE(b, SpvOpAtomicIAdd, sb_uint_type(b), pointer, transport->scope, relaxed,
                    amount);
}

static uint32_t increment(const struct sb_transport *transport, uint32_t pointer)
{
    return add(transport, pointer, sb_uint(transport->b, 1));
}

/* Adds to a count of 64 bits, and gives its low word from before. */
static uint32_t add_hits(const struct sb_transport *transport, uint32_t counter, uint32_t hits)
{
    struct sb_builder *b = transport->b;
    uint32_t words = sb_emit_counters(&transport->address, &counter);
    if (transport->plan->has_long_atomics) {
        sb_require_capability(b, SpvCapabilityInt64);
        sb_require_capability(b, SpvCapabilityInt64Atomics);
        uint32_t type = SB_TYPE(b, SpvOpTypeInt, 64, 0);
        uint32_t longs =
            SB_VALUE(b, SpvOpBitcast, sb_declare_elements(b, type, sizeof(uint64_t), false), words);
        uint32_t pointer =
            SB_VALUE(b, SpvOpAccessChain,
                     SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, type),
                     longs, sb_uint(b, 0), sb_with_literal(b, SpvOpShiftRightLogical, counter, 1));
        uint32_t before = SB_VALUE(b, SpvOpAtomicIAdd, type, pointer, transport->scope,
                                   sb_uint(b, SpvMemorySemanticsMaskNone),
                                   SB_VALUE(b, SpvOpUConvert, type, hits));
        return SB_VALUE(b, SpvOpUConvert, sb_uint_type(b), before);
    }
    uint32_t before = add(transport, word_at(b, words, counter, SB_COUNTER_LOW), hits);
    uint32_t after = sb_compute(b, SpvOpIAdd, before, hits);
    uint32_t carries = sb_if_rarely(b, sb_test(b, SpvOpULessThan, after, hits));
    increment(transport, word_at(b, words, counter, SB_COUNTER_HIGH));
    sb_end_if(b, carries);
    return before;
}

/* The first of the subgroup's invocations here adds for them all. Their number and places come from
 * one ballot, so the sum is exact however the driver groups invocations. */
static uint32_t add_hits_of_subgroup(const struct sb_transport *transport, uint32_t counter)
{
    struct sb_builder *b = transport->b;
    sb_require_capability(b, SpvCapabilityGroupNonUniform);
    sb_require_capability(b, SpvCapabilityGroupNonUniformBallot);
    uint32_t uint_type = sb_uint_type(b);
    uint32_t subgroup = sb_uint(b, SpvScopeSubgroup);
    uint32_t ballot = SB_VALUE(b, SpvOpGroupNonUniformBallot,
                               SB_TYPE(b, SpvOpTypeVector, uint_type, 4), subgroup, sb_true(b));
    uint32_t hits = SB_VALUE(b, SpvOpGroupNonUniformBallotBitCount, uint_type, subgroup,
                             SpvGroupOperationReduce, ballot);
    uint32_t earlier = SB_VALUE(b, SpvOpGroupNonUniformBallotBitCount, uint_type, subgroup,
                                SpvGroupOperationExclusiveScan, ballot);
    uint32_t entry = b->block;
    uint32_t first = sb_if(b, sb_test(b, SpvOpIEqual, earlier, sb_uint(b, 0)));
    uint32_t before = add_hits(transport, counter, hits);
    uint32_t added = b->block;
    sb_end_if(b, first);
    before = SB_VALUE(b, SpvOpPhi, uint_type, sb_uint(b, 0), entry, before, added);
    before = SB_VALUE(b, SpvOpGroupNonUniformBroadcastFirst, uint_type, subgroup, before);
    return sb_compute(b, SpvOpIAdd, before, earlier);
}

/* uint count(counter) */
static void emit_count(struct sb_transport *transport)
{
    struct sb_builder *b = transport->b;
    uint32_t counter = sb_uint_type(b);
    transport->count = sb_begin_function(b, sb_uint_type(b), &counter, 1);
    sb_end_function(b, sb_counts_by_subgroup(transport->plan, b->module)
                           ? add_hits_of_subgroup(transport, counter)
                           : add_hits(transport, counter, sb_uint(b, 1)));
}

static uint32_t vector_type(struct sb_builder *b)
{
    return SB_TYPE(b, SpvOpTypeVector, sb_uint_type(b), SB_VECTOR_WORDS);
}

void sb_transport_init(struct sb_transport *transport, struct sb_entry_inputs *inputs,
                       const struct sb_plan *plan, uint32_t scope)
{
    *transport = (struct sb_transport){inputs->b,      inputs,
                                       plan,           sb_declare_context_address(inputs, plan),
                                       .scope = scope, .records_in_loops = plan->records_in_loops};
    transport->address.scope = scope;
    transport->vectors_type =
        sb_declare_elements(inputs->b, vector_type(inputs->b), VECTOR_BYTES, true);
    emit_count(transport);
}

uint32_t sb_emit_count(const struct sb_transport *transport, const struct sb_planned_site *site)
{
    struct sb_builder *b = transport->b;
    uint32_t counter = counter_of(transport, site);
    /* The invocations of a subgroup may mean different sites. */
    return transport->later_site
               ? add_hits(transport, counter, sb_uint(b, 1))
               : SB_VALUE(b, SpvOpFunctionCall, sb_uint_type(b), transport->count, counter);
}

/* Ids: the pointers to two words, and how many tickets the window holds. */
struct queue {
    uint32_t window, tickets, room;
    uint32_t is_exempt; /* or 0 */
};

/* Opens the branches that only the holder of a ticket in the window enters, and returns the ticket.
 * A look comes first, so that a flood takes no tickets and makes no atomic here. */
static uint32_t take_ticket(const struct sb_transport *transport, struct queue queue,
                            struct sb_open_record *record)
{
    struct sb_builder *b = transport->b;
    uint32_t window = sb_emit_load(transport, queue.window);
    uint32_t ticket = 0;
    for (int takes = 0; takes < 2; takes++) {
        ticket =
            takes ? increment(transport, queue.tickets) : sb_emit_load(transport, queue.tickets);
        uint32_t fits =
            sb_test(b, SpvOpULessThan, sb_compute(b, SpvOpISub, ticket, window), queue.room);
        if (queue.is_exempt)
            fits = sb_test(b, SpvOpLogicalOr, fits, queue.is_exempt);
        SB_PUSH(b->arena, record->merges, takes ? sb_if(b, fits) : sb_if_rarely(b, fits));
    }
    return ticket;
}

/* Where commands share a ring, each may take only a few of its slots. */
static void take_share_of_command(const struct sb_transport *transport,
                                  const struct sb_planned_site *site, uint32_t is_paused,
                                  struct sb_open_record *record)
{
    struct sb_builder *b = transport->b;
    uint32_t share = transport->plan->by_command.samples;
    if (!share || site->kind->prints)
        return;
    uint32_t counter = counter_of(transport, site);
    uint32_t words = sb_emit_counters(&transport->address, &counter);
    struct queue queue = {.room = sb_uint(b, share), is_paused};
    queue.window = word_at(b, words, counter, SB_COMMAND_WINDOW);
    queue.tickets = word_at(b, words, counter, SB_COMMAND_TICKETS);
    take_ticket(transport, queue, record);
}

/* The id of `usual`, or of `paused` in an invocation that has claimed a pause. */
static uint32_t unless_paused(struct sb_builder *b, uint32_t is_paused, uint32_t usual,
                              uint32_t paused)
{
    return is_paused ? sb_choose(b, is_paused, sb_uint(b, paused), usual) : usual;
}

static uint32_t vector_at(struct sb_builder *b, uint32_t vectors, uint32_t index)
{
    uint32_t type =
        SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, vector_type(b));
    return SB_VALUE(b, SpvOpAccessChain, type, vectors, sb_uint(b, 0), index);
}

/* A pointer of its own puts the record's vectors at constant offsets, which take no registers. It
 * is made from words, since SwiftShader crashes on a cast of one pointer to another. */
static uint32_t point_to_record(const struct sb_transport *transport, uint32_t first_vector)
{
    struct sb_builder *b = transport->b;
    uint32_t address[SB_ADDRESS_WORDS];
    sb_emit_part_address(&transport->address, SB_PART_RINGS, address);
    uint32_t bytes = sb_with_literal(b, SpvOpIMul, first_vector, VECTOR_BYTES);
    address[0] = sb_compute(b, SpvOpIAdd, address[0], bytes);
    uint32_t carries = sb_test(b, SpvOpULessThan, address[0], bytes);
    address[1] =
        sb_compute(b, SpvOpIAdd, address[1], sb_choose(b, carries, sb_uint(b, 1), sb_uint(b, 0)));
    return sb_words_at(b, transport->vectors_type, address);
}

uint32_t sb_emit_mix(struct sb_builder *b, uint32_t key, uint32_t word)
{
    uint32_t high_bits = sb_with_literal(b, SpvOpShiftRightLogical, key, SB_KEY_SHIFT);
    uint32_t folded = sb_compute(b, SpvOpBitwiseXor, key, high_bits);
    return sb_with_literal(b, SpvOpIMul, sb_compute(b, SpvOpBitwiseXor, folded, word),
                           SB_KEY_FACTOR);
}

static void count_for_ticket(const struct sb_transport *transport,
                             const struct sb_planned_site *site, struct sb_open_record *record)
{
    struct sb_builder *b = transport->b;
    record->ticket = sb_emit_count(transport, site);
    uint32_t counters = sb_emit_part(&transport->address, SB_PART_COUNTERS);
    uint32_t window = sb_emit_load(
        transport,
        sb_word_pointer(b, counters, of_site(transport, sb_uint(b, site->channel.window), 1)));
    uint32_t fits = sb_test(b, SpvOpULessThan, sb_compute(b, SpvOpISub, record->ticket, window),
                            sb_uint(b, site->channel.slots));
    SB_PUSH(b->arena, record->merges, sb_if_rarely(b, fits));
}

static void queue_for_ticket(const struct sb_transport *transport,
                             const struct sb_planned_site *site, uint32_t is_paused,
                             struct sb_open_record *record)
{
    struct sb_builder *b = transport->b;
    const struct sb_channel *channel = &site->channel;
    const struct sb_channel *paused = &transport->plan->control.paused;
    take_share_of_command(transport, site, is_paused, record);
    uint32_t counters = sb_emit_part(&transport->address, SB_PART_COUNTERS);
    uint32_t window = unless_paused(
        b, is_paused, of_site(transport, sb_uint(b, channel->window), 1), paused->window);
    uint32_t tickets = unless_paused(
        b, is_paused, of_site(transport, sb_uint(b, channel->tickets), SB_COUNTER_WORDS),
        paused->tickets);
    struct queue queue = {
        .room = unless_paused(b, is_paused, sb_uint(b, channel->slots), paused->slots)};
    queue.window = sb_word_pointer(b, counters, window);
    queue.tickets = sb_word_pointer(b, counters, tickets);
    record->ticket = take_ticket(transport, queue, record);
}

struct sb_open_record sb_begin_record(const struct sb_transport *transport,
                                      const struct sb_planned_site *site, uint32_t pause)
{
    struct sb_builder *b = transport->b;
    const struct sb_plan *plan = transport->plan;
    const struct sb_channel *channel = &site->channel;
    uint32_t is_paused = pause ? sb_test(b, SpvOpINotEqual, pause, sb_uint(b, 0)) : 0;
    struct sb_open_record record = {
        .payload = sb_alloc(b->arena, channel->record_words, sizeof(uint32_t))};
    if (transport->note_hit && !site->kind->prints)
        SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), transport->note_hit);
    if (sb_count_is_ticket(channel))
        count_for_ticket(transport, site, &record);
    else
        queue_for_ticket(transport, site, is_paused, &record);

    uint32_t slot = sb_with_literal(b, SpvOpUMod, record.ticket, channel->slots);
    uint32_t start = sb_with_literal(
        b, SpvOpIAdd, sb_with_literal(b, SpvOpIMul, slot, channel->record_words / SB_VECTOR_WORDS),
        channel->records / SB_VECTOR_WORDS);
    start = of_site(transport, start, channel->slots * channel->record_words / SB_VECTOR_WORDS);
    record.vectors =
        point_to_record(transport, unless_paused(b, is_paused, start,
                                                 plan->control.paused.records / SB_VECTOR_WORDS));
    record.of_callee = record.payload;
    SB_EACH (id, plan->stage->ids) {
        sb_load_id(transport->inputs, id, record.of_callee);
        record.of_callee += id->components;
    }
    if (site->kind->prints) {
        uint32_t counters = sb_emit_part(&transport->address, SB_PART_COUNTERS);
        *record.of_callee++ = increment(
            transport, word_at(b, counters, 0, plan->layout.counters + SB_COUNTER_SEQUENCE));
    }
    return record;
}

/* Volatile, so that no compiler splits it from its tag, or puts it off past a crash. */
void sb_store_vector(const struct sb_transport *transport, uint32_t vectors, uint32_t index,
                     const uint32_t words[SB_VECTOR_WORDS])
{
    uint32_t pointer = vector_at(transport->b, vectors, index);
    uint32_t vector = sb_value(transport->b, SpvOpCompositeConstruct, vector_type(transport->b),
                               words, SB_VECTOR_WORDS);
    const uint32_t access = SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask;
    const uint32_t coherent =
        SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessNonPrivatePointerMask;
    if (sb_has_vulkan_model(transport->b->module))
        SB_EMIT(transport->b, SpvOpStore, pointer, vector, access | coherent, VECTOR_BYTES,
                transport->scope);
    else
        SB_EMIT(transport->b, SpvOpStore, pointer, vector, access, VECTOR_BYTES);
}

uint32_t sb_release_of(const struct sb_transport *transport)
{
    return transport->plan->avoids_barriers
               ? SpvMemorySemanticsMaskNone
               : SpvMemorySemanticsReleaseMask | SpvMemorySemanticsUniformMemoryMask;
}

/* One word in each round, and so the tags after their payload. */
static void store_in_loop(const struct sb_transport *transport, uint32_t vectors,
                          const uint32_t *words, uint32_t first, uint32_t end)
{
    struct sb_builder *b = transport->b;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t record = SB_VALUE(b, SpvOpBitcast, transport->address.words_type, vectors);
    struct sb_loop loop = sb_do(b);
    uint32_t next = sb_new_id(b);
    uint32_t index =
        SB_VALUE(b, SpvOpPhi, uint_type, sb_uint(b, first), loop.entry, next, loop.body);
    uint32_t tag = words[SB_VECTOR_PAYLOAD];
    uint32_t value = tag;
    for (uint32_t i = first; i < end; i++)
        if (words[i] != tag)
            value = sb_choose(b, sb_test(b, SpvOpIEqual, index, sb_uint(b, i)), words[i], value);
    SB_VALUE(b, SpvOpAtomicExchange, uint_type, sb_word_pointer(b, record, index), transport->scope,
             sb_uint(b, sb_release_of(transport)), value);
    SB_EMIT(b, SpvOpIAdd, uint_type, next, index, sb_uint(b, 1));
    sb_while(b, loop, sb_test(b, SpvOpULessThan, next, sb_uint(b, end)));
}

void sb_end_record(const struct sb_transport *transport, const struct sb_planned_site *site,
                   const struct sb_open_record *record)
{
    struct sb_builder *b = transport->b;
    sb_emit_pushed_address(&transport->address, record->of_callee + site->callee.words);
    uint32_t tag = sb_with_literal(b, SpvOpBitwiseXor, record->ticket, SB_TAG_MASK);
    uint32_t count = site->channel.record_words;
    uint32_t *words = sb_alloc(b->arena, count, sizeof *words);
    for (uint32_t i = 0, taken = 0; i < count; i++) {
        uint32_t word = i % SB_VECTOR_WORDS == SB_VECTOR_PAYLOAD ? 0 : record->payload[taken++];
        words[i] = word ? word : tag;
    }
    bool loops = transport->records_in_loops;
    for (uint32_t i = 0; loops && i < count; i += MAX_LOOP_ROUNDS)
        store_in_loop(transport, record->vectors, words, i,
                      count - i < MAX_LOOP_ROUNDS ? count : i + MAX_LOOP_ROUNDS);
    for (uint32_t i = 0; !loops && i < count; i += SB_VECTOR_WORDS)
        sb_store_vector(transport, record->vectors, sb_uint(b, i / SB_VECTOR_WORDS), words + i);
    /* A host that sees the count then finds the record. */
    if (!sb_count_is_ticket(&site->channel) && sb_release_of(transport))
        SB_EMIT(b, SpvOpMemoryBarrier, transport->scope, sb_uint(b, sb_release_of(transport)));
    for (size_t i = record->merges.count; i > 0; i--)
        sb_end_if(b, record->merges.items[i - 1]);
}
