#include "spirv/emit/pause.h"

#include "spirv/ir/addresses.h"

static uint32_t plus(struct sb_builder *b, uint32_t value, uint32_t literal)
{
    return SB_VALUE(b, SpvOpIAdd, sb_uint_type(b), value, sb_uint(b, literal));
}

static uint32_t read_switch(const struct sb_hold *hold, enum sb_switch word)
{
    return sb_read_switch(hold->transport->b, hold->board, word);
}

static void store(const struct sb_hold *hold, uint32_t pointer, uint32_t semantics, uint32_t value)
{
    struct sb_builder *b = hold->transport->b;
    SB_EMIT(b, SpvOpAtomicStore, pointer, hold->board->scope, sb_uint(b, semantics), value);
}

static void write_switch(const struct sb_hold *hold, enum sb_switch word, uint32_t value)
{
    store(hold, sb_switch_pointer(hold->transport->b, hold->board, word),
          SpvMemorySemanticsMaskNone, value);
}

/* A pointer to the last epoch in which the site paused. */
static uint32_t epoch_of(const struct sb_hold *hold, uint32_t site)
{
    const struct sb_transport *transport = hold->transport;
    uint32_t counters = sb_emit_part(transport, SB_PART_COUNTERS);
    return sb_word_pointer(transport->b, counters,
                           plus(transport->b, site, transport->probe->steering.epochs));
}

/* See sb_invocation_key. */
static uint32_t emit_key(struct sb_entry_inputs *inputs, const struct sb_stage *stage)
{
    struct sb_builder *b = inputs->b;
    uint32_t key = sb_uint(b, SB_CHECKSUM_SEED);
    SB_EACH (id, stage->ids) {
        uint32_t values[SB_MAX_ID_COMPONENTS];
        sb_load_id(inputs, id, values);
        for (uint32_t i = 0; i < id->components; i++)
            key = sb_emit_mix(b, key, values[i]);
    }
    return SB_VALUE(b, SpvOpBitwiseOr, sb_uint_type(b), key, sb_uint(b, SB_CHECKSUM_MARK));
}

/* uint claim(site) */
static void emit_claim(struct sb_hold *hold, struct sb_entry_inputs *inputs)
{
    struct sb_builder *b = inputs->b;
    const struct sb_probe *probe = hold->transport->probe;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t zero = sb_uint(b, 0);
    uint32_t site = uint_type;
    hold->claim = sb_begin_function(b, uint_type, &site, 1);
    /* First, so that a claim that was decided before another's pause cannot succeed after it. */
    uint32_t released = read_switch(hold, SB_SWITCH_RELEASED);
    uint32_t epoch = read_switch(hold, SB_SWITCH_EPOCH);
    uint32_t is_new =
        sb_test(b, SpvOpINotEqual, sb_emit_load(hold->transport, epoch_of(hold, site)), epoch);
    uint32_t followed = read_switch(hold, SB_SWITCH_FOLLOWED);
    uint32_t is_followed = sb_test(b, SpvOpIEqual, followed, emit_key(inputs, probe->stage));
    uint32_t is_wanted = sb_test(b, SpvOpLogicalOr, is_new, is_followed);
    uint32_t entry = b->block;
    uint32_t merge = sb_if_rarely(
        b, sb_test(b, SpvOpLogicalAnd, is_wanted, sb_test(b, SpvOpINotEqual, epoch, zero)));

    uint32_t pause = plus(b, released, 1);
    uint32_t relaxed = sb_uint(b, SpvMemorySemanticsMaskNone);
    uint32_t claimed = sb_switch_pointer(b, hold->board, SB_SWITCH_CLAIMED);
    uint32_t before = SB_VALUE(b, SpvOpAtomicCompareExchange, uint_type, claimed,
                               hold->board->scope, relaxed, relaxed, pause, released);
    uint32_t has_won = sb_test(b, SpvOpIEqual, before, released);
    pause = SB_VALUE(b, SpvOpSelect, uint_type, has_won, pause, zero);
    uint32_t tried = b->block;
    sb_end_if(b, merge);
    sb_end_function(b, SB_VALUE(b, SpvOpPhi, uint_type, zero, entry, pause, tried));
}

/* Spins until the release, or until the beat has stood still for too long. */
static void emit_spin(const struct sb_hold *hold, uint32_t pause)
{
    struct sb_builder *b = hold->transport->b;
    uint32_t earlier_pause = plus(b, pause, UINT32_MAX);
    uint32_t uint_type = sb_uint_type(b);
    uint32_t zero = sb_uint(b, 0);
    uint32_t patience = read_switch(hold, SB_SWITCH_PATIENCE);
    struct sb_loop loop = sb_do(b);
    uint32_t next_beat = sb_new_id(b);
    uint32_t next_rounds = sb_new_id(b);
    uint32_t beat = SB_VALUE(b, SpvOpPhi, uint_type, zero, loop.entry, next_beat, loop.body);
    uint32_t rounds = SB_VALUE(b, SpvOpPhi, uint_type, zero, loop.entry, next_rounds, loop.body);
    uint32_t now = read_switch(hold, SB_SWITCH_BEAT);
    SB_EMIT(b, SpvOpCopyObject, uint_type, next_beat, now);
    uint32_t stands = sb_test(b, SpvOpIEqual, next_beat, beat);
    uint32_t one_more = plus(b, rounds, 1);
    SB_EMIT(b, SpvOpSelect, uint_type, next_rounds, stands, one_more, zero);
    uint32_t is_patient = sb_test(b, SpvOpULessThan, next_rounds, patience);
    uint32_t is_held =
        sb_test(b, SpvOpIEqual, read_switch(hold, SB_SWITCH_RELEASED), earlier_pause);
    uint32_t more = sb_test(b, SpvOpLogicalAnd, is_held, is_patient);
    sb_while(b, loop, more);

    uint32_t told = sb_if(b, is_held);
    uint32_t way = SB_VALUE(b, SpvOpSelect, uint_type, is_patient, sb_uint(b, SB_SWITCH_CUT_SHORT),
                            sb_uint(b, SB_SWITCH_STALLED));
    store(hold, sb_word_pointer(b, sb_words_at(b, hold->board->type, hold->board->address), way),
          SpvMemorySemanticsMaskNone, pause);
    sb_end_if(b, told);
}

/* void wait(site, pause) */
static void emit_wait(struct sb_hold *hold)
{
    enum {
        SITE,
        PAUSE,
        PARAMETERS
    };
    struct sb_builder *b = hold->transport->b;
    uint32_t in[PARAMETERS] = {sb_uint_type(b), sb_uint_type(b)};
    hold->wait = sb_begin_function(b, sb_void_type(b), in, PARAMETERS);
    uint32_t done = sb_if(b, sb_test(b, SpvOpINotEqual, in[PAUSE], sb_uint(b, 0)));
    store(hold, epoch_of(hold, in[SITE]), SpvMemorySemanticsMaskNone,
          read_switch(hold, SB_SWITCH_EPOCH));
    write_switch(hold, SB_SWITCH_CONTEXT_LOW, hold->transport->address[0]);
    write_switch(hold, SB_SWITCH_CONTEXT_HIGH, hold->transport->address[1]);
    write_switch(hold, SB_SWITCH_SITE, in[SITE]);
    store(hold, sb_switch_pointer(b, hold->board, SB_SWITCH_WAITING),
          SpvMemorySemanticsReleaseMask | SpvMemorySemanticsUniformMemoryMask, in[PAUSE]);

    if (!hold->transport->probe->avoids_loops)
        emit_spin(hold, in[PAUSE]);
    sb_end_if(b, done);
    sb_end_function(b, 0);
}

struct sb_hold sb_declare_hold(struct sb_transport *transport, struct sb_entry_inputs *inputs,
                               const struct sb_switchboard *board)
{
    struct sb_hold hold = {transport, .board = board};
    emit_claim(&hold, inputs);
    emit_wait(&hold);
    return hold;
}

uint32_t sb_emit_claim(const struct sb_hold *hold, const struct sb_probed_site *site)
{
    struct sb_builder *b = hold->transport->b;
    return SB_VALUE(b, SpvOpFunctionCall, sb_uint_type(b), hold->claim,
                    sb_uint(b, site->channel.site));
}

void sb_emit_wait(const struct sb_hold *hold, const struct sb_probed_site *site, uint32_t pause)
{
    struct sb_builder *b = hold->transport->b;
    SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), hold->wait, sb_uint(b, site->channel.site),
             pause);
}
