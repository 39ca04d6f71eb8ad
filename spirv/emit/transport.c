#include "spirv/emit/transport.h"

#include "spirv/emit/ballots.h"
#include "spirv/ir/addresses.h"

/* With more words than these to read back, a loop is the smaller code. */
#define MAX_UNROLLED_WORDS 8

static uint32_t compute(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t right)
{
    return SB_VALUE(b, op, sb_uint_type(b), left, right);
}

static uint32_t with_literal(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t literal)
{
    return compute(b, op, left, sb_uint(b, literal));
}

static uint32_t choose(struct sb_builder *b, uint32_t condition, uint32_t yes, uint32_t no)
{
    return SB_VALUE(b, SpvOpSelect, sb_uint_type(b), condition, yes, no);
}

/* A pointer to word `base + offset`, where the offset is a number, and the base an id or 0. */
static uint32_t word_at(struct sb_builder *b, uint32_t words, uint32_t base, uint32_t offset)
{
    return sb_word_pointer(b, words,
                           base ? with_literal(b, SpvOpIAdd, base, offset) : sb_uint(b, offset));
}

/* Past the header, every access is atomic. That makes it coherent under either memory model, and no
 * data race when a slot is taken again while the shader runs. */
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

static void store(const struct sb_transport *transport, uint32_t pointer, uint32_t value)
{
    SB_EMIT(transport->b, SpvOpAtomicStore, pointer, transport->scope,
            sb_uint(transport->b, SpvMemorySemanticsMaskNone), value);
}

/* Opens an `if` that the first of the subgroup's invocations here enters, and gives their number.
 * Both come from one ballot, so the sum is exact however the driver groups invocations. */
static uint32_t if_first_in_subgroup(struct sb_builder *b, uint32_t *invocations)
{
    sb_require_capability(b, SpvCapabilityGroupNonUniform);
    sb_require_capability(b, SpvCapabilityGroupNonUniformBallot);
    uint32_t uint_type = sb_uint_type(b);
    uint32_t subgroup = sb_uint(b, SpvScopeSubgroup);
    uint32_t ballot = SB_VALUE(b, SpvOpGroupNonUniformBallot,
                               SB_TYPE(b, SpvOpTypeVector, uint_type, 4), subgroup, sb_true(b));
    *invocations = SB_VALUE(b, SpvOpGroupNonUniformBallotBitCount, uint_type, subgroup,
                            SpvGroupOperationReduce, ballot);
    uint32_t earlier = SB_VALUE(b, SpvOpGroupNonUniformBallotBitCount, uint_type, subgroup,
                                SpvGroupOperationExclusiveScan, ballot);
    return sb_if(b, sb_test(b, SpvOpIEqual, earlier, sb_uint(b, 0)));
}

/* void count(counter) */
static void emit_count(struct sb_transport *transport)
{
    struct sb_builder *b = transport->b;
    uint32_t counter = sb_uint_type(b);
    transport->count = sb_begin_function(b, sb_void_type(b), &counter, 1);
    uint32_t hits = sb_uint(b, 1);
    uint32_t first =
        sb_counts_by_subgroup(transport->plan, b->module) ? if_first_in_subgroup(b, &hits) : 0;
    uint32_t words = sb_emit_counters(&transport->address, &counter);
    uint32_t before = add(transport, word_at(b, words, counter, SB_COUNTER_LOW), hits);
    uint32_t after = compute(b, SpvOpIAdd, before, hits);
    uint32_t carries = sb_if_rarely(b, sb_test(b, SpvOpULessThan, after, hits));
    increment(transport, word_at(b, words, counter, SB_COUNTER_HIGH));
    sb_end_if(b, carries);
    if (first)
        sb_end_if(b, first);
    sb_end_function(b, 0);
}

void sb_transport_init(struct sb_transport *transport, struct sb_entry_inputs *inputs,
                       const struct sb_plan *plan, uint32_t scope)
{
    *transport = (struct sb_transport){inputs->b, inputs, plan,
                                       sb_declare_context_address(inputs, plan), .scope = scope};
    emit_count(transport);
}

void sb_emit_count(const struct sb_transport *transport, const struct sb_planned_site *site)
{
    struct sb_builder *b = transport->b;
    SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), transport->count,
             sb_counter_of(&transport->address, site));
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
            sb_test(b, SpvOpULessThan, compute(b, SpvOpISub, ticket, window), queue.room);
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
    uint32_t counter = sb_counter_of(&transport->address, site);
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
    return is_paused ? choose(b, is_paused, sb_uint(b, paused), usual) : usual;
}

static void advance(struct sb_builder *b, uint32_t address[SB_ADDRESS_WORDS], uint32_t words)
{
    uint32_t bytes = with_literal(b, SpvOpIMul, words, sizeof(uint32_t));
    address[0] = compute(b, SpvOpIAdd, address[0], bytes);
    uint32_t carries = sb_test(b, SpvOpULessThan, address[0], bytes);
    address[1] = choose(b, carries, with_literal(b, SpvOpIAdd, address[1], 1), address[1]);
}

/* A pointer of its own puts the record's words at constant offsets, which take no registers. The
 * first step is the same for all invocations, so a GPU takes it in its scalar unit. */
static uint32_t point_to_record(const struct sb_transport *transport, uint32_t ring, uint32_t start)
{
    uint32_t address[SB_ADDRESS_WORDS];
    sb_emit_part_address(&transport->address, SB_PART_RINGS, address);
    advance(transport->b, address, ring);
    advance(transport->b, address, start);
    return sb_words_at(transport->b, transport->address.words_type, address);
}

uint32_t sb_emit_mix(struct sb_builder *b, uint32_t checksum, uint32_t word)
{
    uint32_t high_bits = with_literal(b, SpvOpShiftRightLogical, checksum, SB_CHECKSUM_SHIFT);
    uint32_t folded = compute(b, SpvOpBitwiseXor, checksum, high_bits);
    return with_literal(b, SpvOpIMul, compute(b, SpvOpBitwiseXor, folded, word),
                        SB_CHECKSUM_FACTOR);
}

void sb_store_word(const struct sb_transport *transport, const struct sb_open_record *record,
                   uint32_t word, uint32_t value)
{
    store(transport, word_at(transport->b, record->words, 0, record->first_word + word), value);
}

/* For a word that comes before the callee's, and is sure to be defined. */
static void store_own_word(const struct sb_transport *transport, struct sb_open_record *record,
                           uint32_t value)
{
    sb_store_word(transport, record, 0, value);
    record->checksum = sb_emit_mix(transport->b, record->checksum, value);
    record->first_word++;
}

struct sb_open_record sb_begin_record(const struct sb_transport *transport,
                                      const struct sb_planned_site *site, uint32_t pause)
{
    struct sb_builder *b = transport->b;
    const struct sb_plan *plan = transport->plan;
    const struct sb_channel *channel = &site->channel;
    const struct sb_channel *paused = &plan->control.paused;
    uint32_t is_paused = pause ? sb_test(b, SpvOpINotEqual, pause, sb_uint(b, 0)) : 0;
    struct sb_open_record record = {.first_word = SB_RECORD_PAYLOAD};
    take_share_of_command(transport, site, is_paused, &record);

    uint32_t counters = sb_emit_part(&transport->address, SB_PART_COUNTERS);
    uint32_t window = unless_paused(b, is_paused, sb_uint(b, channel->window), paused->window);
    uint32_t tickets =
        unless_paused(b, is_paused, sb_uint(b, channel->counter + SB_COUNTER_TICKETS),
                      paused->counter + SB_COUNTER_TICKETS);
    struct queue queue = {
        .room = unless_paused(b, is_paused, sb_uint(b, channel->slots), paused->slots)};
    queue.window = sb_word_pointer(b, counters, window);
    queue.tickets = sb_word_pointer(b, counters, tickets);
    uint32_t ticket = take_ticket(transport, queue, &record);

    uint32_t slot = with_literal(b, SpvOpUMod, ticket, channel->slots);
    uint32_t start = with_literal(b, SpvOpIMul, slot, channel->record_words);
    uint32_t ring = unless_paused(b, is_paused, sb_uint(b, channel->records), paused->records);
    record.words = point_to_record(transport, ring, unless_paused(b, is_paused, start, 0));
    record.checksum = with_literal(b, SpvOpBitwiseXor, ticket, SB_CHECKSUM_SEED);
    SB_EACH (id, plan->stage->ids) {
        uint32_t values[SB_MAX_ID_COMPONENTS];
        sb_load_id(transport->inputs, id, values);
        for (uint32_t i = 0; i < id->components; i++)
            store_own_word(transport, &record, values[i]);
    }
    if (site->kind->prints) {
        uint32_t sequence = word_at(b, counters, 0, plan->layout.counters + SB_COUNTER_SEQUENCE);
        store_own_word(transport, &record, increment(transport, sequence));
    }
    return record;
}

static uint32_t mix_in_loop(const struct sb_transport *transport,
                            const struct sb_open_record *record, uint32_t end)
{
    struct sb_builder *b = transport->b;
    uint32_t uint_type = sb_uint_type(b);
    struct sb_loop loop = sb_do(b);
    uint32_t next_word = sb_new_id(b);
    uint32_t next_sum = sb_new_id(b);
    uint32_t word = SB_VALUE(b, SpvOpPhi, uint_type, sb_uint(b, record->first_word), loop.entry,
                             next_word, loop.body);
    uint32_t sum =
        SB_VALUE(b, SpvOpPhi, uint_type, record->checksum, loop.entry, next_sum, loop.body);
    sum = sb_emit_mix(b, sum, sb_emit_load(transport, sb_word_pointer(b, record->words, word)));
    SB_EMIT(b, SpvOpCopyObject, uint_type, next_sum, sum);
    SB_EMIT(b, SpvOpIAdd, uint_type, next_word, word, sb_uint(b, 1));
    uint32_t more = sb_test(b, SpvOpULessThan, next_word, sb_uint(b, end));
    sb_while(b, loop, more);
    return next_sum;
}

/* Sums up the callee's words as they are in memory. The values themselves would not do: an unset
 * variable may be something else each time that it is used. */
static uint32_t mix_from_memory(const struct sb_transport *transport,
                                const struct sb_open_record *record, uint32_t words)
{
    struct sb_builder *b = transport->b;
    uint32_t end = record->first_word + words;
    if (words > MAX_UNROLLED_WORDS && !transport->plan->avoids_loops)
        return mix_in_loop(transport, record, end);
    uint32_t checksum = record->checksum;
    for (uint32_t word = record->first_word; word < end; word++)
        checksum =
            sb_emit_mix(b, checksum, sb_emit_load(transport, word_at(b, record->words, 0, word)));
    return checksum;
}

void sb_end_record(const struct sb_transport *transport, const struct sb_planned_site *site,
                   const struct sb_open_record *record)
{
    struct sb_builder *b = transport->b;
    uint32_t address[SB_ADDRESS_WORDS];
    uint32_t halves = sb_emit_pushed_address(&transport->address, address);
    for (uint32_t half = 0; half < halves; half++)
        sb_store_word(transport, record, site->callee.words + half, address[half]);
    /* It releases the payload. It acquires too, or a compiler would skip the reading back. */
    SB_EMIT(b, SpvOpMemoryBarrier, transport->scope,
            sb_uint(b, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask));
    uint32_t checksum = mix_from_memory(transport, record, site->callee.words);
    for (uint32_t half = 0; half < halves; half++)
        checksum = sb_emit_mix(b, checksum, address[half]);
    checksum = with_literal(b, SpvOpBitwiseOr, checksum, SB_CHECKSUM_MARK);
    store(transport, word_at(b, record->words, 0, SB_RECORD_CHECKSUM), checksum);
    for (size_t i = record->merges.count; i > 0; i--)
        sb_end_if(b, record->merges.items[i - 1]);
}
