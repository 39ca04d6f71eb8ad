#include "spirv/transport.h"

#include "spirv/addresses.h"

static void emit_context_at(struct sb_transport *transport, const uint32_t address[2])
{
    transport->context = sb_words_at(transport->b, transport->context_type, address);
}

static void emit_context(struct sb_transport *transport)
{
    emit_context_at(transport, transport->address);
}

/* Its parameters are all unsigned words. */
static uint32_t begin_function(struct sb_transport *transport, uint32_t result_type,
                               uint32_t *parameters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        parameters[i] = sb_uint_type(transport->b);
    uint32_t function = sb_begin_function(transport->b, result_type, parameters, count);
    emit_context(transport);
    return function;
}

static uint32_t compute(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t right)
{
    return SB_VALUE(b, op, sb_uint_type(b), left, right);
}

static uint32_t with_literal(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t literal)
{
    return compute(b, op, left, sb_uint(b, literal));
}

/* A pointer to word `base + offset` of the context, where only the first is an id. */
static uint32_t word_at(const struct sb_transport *transport, uint32_t base, uint32_t offset)
{
    struct sb_builder *b = transport->b;
    return sb_word_pointer(b, transport->context,
                           offset ? with_literal(b, SpvOpIAdd, base, offset) : base);
}

/* Every access is atomic: that makes it coherent under either memory model. */
static uint32_t load(const struct sb_transport *transport, uint32_t pointer)
{
    struct sb_builder *b = transport->b;
    uint32_t relaxed = sb_uint(b, SpvMemorySemanticsMaskNone);
    return SB_VALUE(b, SpvOpAtomicLoad, sb_uint_type(b), pointer, transport->scope, relaxed);
}

static uint32_t increment(const struct sb_transport *transport, uint32_t pointer)
{
    struct sb_builder *b = transport->b;
    uint32_t relaxed = sb_uint(b, SpvMemorySemanticsMaskNone);
    uint32_t one = sb_uint(b, 1);
    return SB_VALUE(b, SpvOpAtomicIAdd, sb_uint_type(b), pointer, transport->scope, relaxed, one);
}

static void store(const struct sb_transport *transport, uint32_t pointer, uint32_t semantics,
                  uint32_t value)
{
    SB_EMIT(transport->b, SpvOpAtomicStore, pointer, transport->scope,
            sb_uint(transport->b, semantics), value);
}

static void return_0_unless_in_window(struct sb_builder *b, uint32_t ticket, uint32_t window,
                                      uint32_t slots)
{
    uint32_t distance = compute(b, SpvOpISub, ticket, window);
    uint32_t merge =
        sb_if(b, SB_VALUE(b, SpvOpUGreaterThanEqual, sb_bool_type(b), distance, slots));
    SB_EMIT(b, SpvOpReturnValue, sb_uint(b, 0));
    sb_label(b, merge);
}

/* Turns to the context of the running command, and returns where `counter`, which is an offset
 * among the stage's counters, is in it. The address 0 stands for the pipeline's own context. */
static uint32_t emit_command_context(struct sb_transport *transport, uint32_t counter)
{
    struct sb_builder *b = transport->b;
    const struct sb_command_counting *plan = &transport->probe->by_command;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t address[2];
    for (uint32_t half = 0; half < 2; half++)
        address[half] = sb_load_pushed_word(b, &transport->pushed, half);
    uint32_t bits = compute(b, SpvOpBitwiseOr, address[0], address[1]);
    uint32_t is_own = SB_VALUE(b, SpvOpIEqual, sb_bool_type(b), bits, sb_uint(b, 0));
    for (uint32_t half = 0; half < 2; half++)
        address[half] =
            SB_VALUE(b, SpvOpSelect, uint_type, is_own, transport->address[half], address[half]);
    emit_context_at(transport, address);
    return compute(b, SpvOpIAdd, counter,
                   SB_VALUE(b, SpvOpSelect, uint_type, is_own, sb_uint(b, plan->own_word),
                            sb_uint(b, plan->first_word)));
}

/* uint admit(counter) is 0 once the command has had its share of the site's slots. */
static void emit_admit(struct sb_transport *transport)
{
    struct sb_builder *b = transport->b;
    uint32_t counter = 0;
    transport->admit = begin_function(transport, sb_uint_type(b), &counter, 1);
    counter = emit_command_context(transport, counter);
    uint32_t share = sb_uint(b, transport->probe->by_command.samples);
    uint32_t window = load(transport, word_at(transport, counter, SB_COMMAND_WINDOW));
    uint32_t tickets = word_at(transport, counter, SB_COMMAND_TICKETS);
    return_0_unless_in_window(b, load(transport, tickets), window, share);
    return_0_unless_in_window(b, increment(transport, tickets), window, share);
    sb_end_function(b, sb_uint(b, 1));
}

/* uint open(the channel's fields) starts a record, and returns its first word or 0. */
static void emit_open(struct sb_transport *transport, struct sb_entry_inputs *inputs)
{
    enum {
        SITE,
        COUNTER,
        RECORDS,
        RECORD_WORDS,
        SLOTS,
        PARAMETERS
    };
    struct sb_builder *b = transport->b;
    uint32_t in[PARAMETERS];
    transport->open = begin_function(transport, sb_uint_type(b), in, PARAMETERS);
    uint32_t window = load(transport, word_at(transport, in[SITE], 0));
    uint32_t tickets = word_at(transport, in[COUNTER], SB_COUNTER_TICKETS);
    return_0_unless_in_window(b, load(transport, tickets), window, in[SLOTS]);
    uint32_t ticket = increment(transport, tickets);
    return_0_unless_in_window(b, ticket, window, in[SLOTS]);

    uint32_t slot = compute(b, SpvOpUMod, ticket, in[SLOTS]);
    uint32_t start =
        compute(b, SpvOpIAdd, in[RECORDS], compute(b, SpvOpIMul, slot, in[RECORD_WORDS]));
    store(transport, word_at(transport, start, SB_RECORD_TICKET), SpvMemorySemanticsMaskNone,
          ticket);
    uint32_t word = SB_RECORD_PAYLOAD;
    SB_EACH (id, transport->probe->stage->ids) {
        uint32_t values[SB_MAX_ID_COMPONENTS];
        sb_load_id(inputs, id, values);
        for (uint32_t i = 0; i < id->components; i++)
            store(transport, word_at(transport, start, word++), SpvMemorySemanticsMaskNone,
                  values[i]);
    }
    sb_end_function(b, start);
}

/* void seal(start, words) sums up the record as it is in memory. The values themselves would not
 * do: an unset variable may be something else each time that it is used. */
static void emit_seal(struct sb_transport *transport)
{
    enum {
        START,
        WORDS,
        PARAMETERS
    };
    struct sb_builder *b = transport->b;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t in[PARAMETERS];
    transport->seal = begin_function(transport, sb_void_type(b), in, PARAMETERS);
    uint32_t entry = b->block;
    uint32_t loop = sb_new_id(b);
    uint32_t merge = sb_new_id(b);
    uint32_t next_word = sb_new_id(b);
    uint32_t next_sum = sb_new_id(b);
    SB_EMIT(b, SpvOpBranch, loop);
    sb_label(b, loop);
    uint32_t word =
        SB_VALUE(b, SpvOpPhi, uint_type, sb_uint(b, SB_RECORD_TICKET), entry, next_word, loop);
    uint32_t sum =
        SB_VALUE(b, SpvOpPhi, uint_type, sb_uint(b, SB_CHECKSUM_SEED), entry, next_sum, loop);
    sum = compute(b, SpvOpBitwiseXor, sum,
                  with_literal(b, SpvOpShiftRightLogical, sum, SB_CHECKSUM_SHIFT));
    sum = compute(b, SpvOpBitwiseXor, sum,
                  load(transport, word_at(transport, compute(b, SpvOpIAdd, in[START], word), 0)));
    SB_EMIT(b, SpvOpIMul, uint_type, next_sum, sum, sb_uint(b, SB_CHECKSUM_FACTOR));
    SB_EMIT(b, SpvOpIAdd, uint_type, next_word, word, sb_uint(b, 1));
    uint32_t more = SB_VALUE(b, SpvOpULessThan, sb_bool_type(b), next_word, in[WORDS]);
    SB_EMIT(b, SpvOpLoopMerge, merge, loop, SpvLoopControlDontUnrollMask);
    SB_EMIT(b, SpvOpBranchConditional, more, loop, merge);
    sb_label(b, merge);
    store(transport, word_at(transport, in[START], SB_RECORD_CHECKSUM),
          SpvMemorySemanticsReleaseMask | SpvMemorySemanticsUniformMemoryMask, next_sum);
    sb_end_function(b, 0);
}

/* void count(counter) */
static void emit_count(struct sb_transport *transport)
{
    struct sb_builder *b = transport->b;
    uint32_t counter = 0;
    transport->count = begin_function(transport, sb_void_type(b), &counter, 1);
    if (transport->pushed.variable)
        counter = emit_command_context(transport, counter);
    uint32_t before = increment(transport, word_at(transport, counter, SB_COUNTER_LOW));
    uint32_t merge =
        sb_if(b, SB_VALUE(b, SpvOpIEqual, sb_bool_type(b), before, sb_uint(b, UINT32_MAX)));
    increment(transport, word_at(transport, counter, SB_COUNTER_HIGH));
    sb_end_if(b, merge);
    sb_end_function(b, 0);
}

void sb_transport_init(struct sb_transport *transport, struct sb_entry_inputs *inputs,
                       const struct sb_probe *probe, uint32_t scope)
{
    *transport = (struct sb_transport){inputs->b, probe, .scope = scope};
    transport->context_type = sb_declare_words(inputs->b, false);
    sb_declare_address(inputs->b, probe->address_spec_ids, transport->address);
    if (probe->by_command.push_offset) {
        transport->pushed = sb_extend_push_block(inputs, probe->by_command.push_block,
                                                 probe->by_command.push_offset);
        emit_admit(transport);
    }
    emit_open(transport, inputs);
    emit_seal(transport);
    emit_count(transport);
}

static uint32_t counter_of(const struct sb_transport *transport, const struct sb_probed_site *site)
{
    return sb_uint(transport->b, transport->pushed.variable ? site->channel.site * SB_COMMAND_WORDS
                                                            : site->channel.counter);
}

static uint32_t if_not_0(struct sb_builder *b, uint32_t value)
{
    return sb_if(b, SB_VALUE(b, SpvOpINotEqual, sb_bool_type(b), value, sb_uint(b, 0)));
}

/* The id of `usual`, or of `held` in an invocation that has claimed a pause. */
static uint32_t unless_held(struct sb_builder *b, uint32_t pause, uint32_t usual, uint32_t held)
{
    if (!pause)
        return usual;
    uint32_t is_held = SB_VALUE(b, SpvOpINotEqual, sb_bool_type(b), pause, sb_uint(b, 0));
    return SB_VALUE(b, SpvOpSelect, sb_uint_type(b), is_held, sb_uint(b, held), usual);
}

struct sb_open_record sb_begin_record(struct sb_transport *transport,
                                      const struct sb_probed_site *site, uint32_t pause)
{
    struct sb_builder *b = transport->b;
    const struct sb_channel *channel = &site->channel;
    const struct sb_channel *held = &transport->probe->steering.held;
    struct sb_open_record record = {.first_word = SB_RECORD_PAYLOAD +
                                                  sb_invocation_words(transport->probe->stage)};
    if (transport->pushed.variable && site->kind != SB_SITE_PRINTF) {
        uint32_t admitted = SB_VALUE(b, SpvOpFunctionCall, sb_uint_type(b), transport->admit,
                                     counter_of(transport, site));
        record.outer_merge = if_not_0(b, unless_held(b, pause, admitted, 1));
    }
    record.start = SB_VALUE(b, SpvOpFunctionCall, sb_uint_type(b), transport->open,
                            unless_held(b, pause, sb_uint(b, channel->site), held->site),
                            unless_held(b, pause, sb_uint(b, channel->counter), held->counter),
                            unless_held(b, pause, sb_uint(b, channel->records), held->records),
                            sb_uint(b, channel->record_words),
                            unless_held(b, pause, sb_uint(b, channel->slots), held->slots));
    record.merge = if_not_0(b, record.start);
    emit_context(transport);
    if (site->kind == SB_SITE_PRINTF) {
        uint32_t counters = sb_uint(b, transport->probe->layout.counters);
        sb_store_word(transport, &record, 0,
                      increment(transport, word_at(transport, counters, SB_COUNTER_SEQUENCE)));
        record.first_word++;
    }
    return record;
}

void sb_store_word(struct sb_transport *transport, const struct sb_open_record *record,
                   uint32_t word, uint32_t value)
{
    store(transport, word_at(transport, record->start, record->first_word + word),
          SpvMemorySemanticsMaskNone, value);
}

void sb_end_record(struct sb_transport *transport, const struct sb_probed_site *site,
                   const struct sb_open_record *record)
{
    struct sb_builder *b = transport->b;
    uint32_t last_words = site->channel.record_words - SB_ADDRESS_WORDS;
    for (uint32_t half = 0; transport->pushed.variable && half < SB_ADDRESS_WORDS; half++)
        store(transport, word_at(transport, record->start, last_words + half),
              SpvMemorySemanticsMaskNone, sb_load_pushed_word(b, &transport->pushed, half));
    SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), transport->seal, record->start,
             sb_uint(b, site->channel.record_words));
    sb_end_if(b, record->merge);
    if (record->outer_merge)
        sb_end_if(b, record->outer_merge);
}

void sb_emit_count(struct sb_transport *transport, const struct sb_probed_site *site)
{
    struct sb_builder *b = transport->b;
    SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), transport->count, counter_of(transport, site));
}
