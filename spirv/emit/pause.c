#include "spirv/emit/pause.h"

#include "spirv/ir/addresses.h"

static uint32_t plus(struct sb_builder *b, uint32_t value, uint32_t literal)
{
    return SB_VALUE(b, SpvOpIAdd, sb_uint_type(b), value, sb_uint(b, literal));
}

static uint32_t read_switch(const struct sb_pause_code *pause_code, enum sb_control_word word)
{
    return sb_read_control_word(pause_code->transport->b, pause_code->control_block, word);
}

static void store(const struct sb_pause_code *pause_code, uint32_t pointer, uint32_t semantics,
                  uint32_t value)
{
    struct sb_builder *b = pause_code->transport->b;
    SB_EMIT(b, SpvOpAtomicStore, pointer, pause_code->control_block->scope, sb_uint(b, semantics),
            value);
}

static void write_switch(const struct sb_pause_code *pause_code, enum sb_control_word word,
                         uint32_t value)
{
    store(pause_code, sb_switch_pointer(pause_code->transport->b, pause_code->control_block, word),
          SpvMemorySemanticsMaskNone, value);
}

/* A pointer to the last epoch in which the site paused. */
static uint32_t epoch_of(const struct sb_pause_code *pause_code, uint32_t site)
{
    const struct sb_transport *transport = pause_code->transport;
    uint32_t counters = sb_emit_part(&transport->address, SB_PART_COUNTERS);
    return sb_word_pointer(transport->b, counters,
                           plus(transport->b, site, transport->plan->control.epochs));
}

/* See sb_invocation_key. */
static uint32_t emit_key(struct sb_entry_inputs *inputs, const struct sb_stage *stage)
{
    struct sb_builder *b = inputs->b;
    uint32_t key = sb_uint(b, SB_KEY_SEED);
    SB_EACH (id, stage->ids) {
        uint32_t values[SB_MAX_ID_COMPONENTS];
        sb_load_id(inputs, id, values);
        for (uint32_t i = 0; i < id->components; i++)
            key = sb_emit_mix(b, key, values[i]);
    }
    return SB_VALUE(b, SpvOpBitwiseOr, sb_uint_type(b), key, sb_uint(b, SB_KEY_MARK));
}

/* uint claim(site) */
static void emit_claim(struct sb_pause_code *pause_code, struct sb_entry_inputs *inputs)
{
    struct sb_builder *b = inputs->b;
    const struct sb_plan *plan = pause_code->transport->plan;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t zero = sb_uint(b, 0);
    uint32_t site = uint_type;
    pause_code->claim = sb_begin_function(b, uint_type, &site, 1);
    /* First, so that a claim that was decided before another's pause cannot succeed after it. */
    uint32_t released = read_switch(pause_code, SB_CONTROL_RELEASED);
    uint32_t epoch = read_switch(pause_code, SB_CONTROL_EPOCH);
    uint32_t is_new = sb_test(
        b, SpvOpINotEqual, sb_emit_load(pause_code->transport, epoch_of(pause_code, site)), epoch);
    uint32_t followed = read_switch(pause_code, SB_CONTROL_FOLLOWED);
    uint32_t is_followed = sb_test(b, SpvOpIEqual, followed, emit_key(inputs, plan->stage));
    uint32_t is_wanted = sb_test(b, SpvOpLogicalOr, is_new, is_followed);
    uint32_t entry = b->block;
    uint32_t merge = sb_if_rarely(
        b, sb_test(b, SpvOpLogicalAnd, is_wanted, sb_test(b, SpvOpINotEqual, epoch, zero)));

    uint32_t pause = plus(b, released, 1);
    uint32_t relaxed = sb_uint(b, SpvMemorySemanticsMaskNone);
    uint32_t claimed = sb_switch_pointer(b, pause_code->control_block, SB_CONTROL_CLAIMED);
    uint32_t before = SB_VALUE(b, SpvOpAtomicCompareExchange, uint_type, claimed,
                               pause_code->control_block->scope, relaxed, relaxed, pause, released);
    uint32_t has_won = sb_test(b, SpvOpIEqual, before, released);
    pause = SB_VALUE(b, SpvOpSelect, uint_type, has_won, pause, zero);
    uint32_t tried = b->block;
    sb_end_if(b, merge);
    sb_end_function(b, SB_VALUE(b, SpvOpPhi, uint_type, zero, entry, pause, tried));
}

/* Spins until the release, or until the heartbeat has stood still for too long. */
static void emit_spin(const struct sb_pause_code *pause_code, uint32_t pause)
{
    struct sb_builder *b = pause_code->transport->b;
    uint32_t earlier_pause = plus(b, pause, UINT32_MAX);
    uint32_t uint_type = sb_uint_type(b);
    uint32_t zero = sb_uint(b, 0);
    uint32_t patience = read_switch(pause_code, SB_CONTROL_PATIENCE);
    struct sb_loop loop = sb_do(b);
    uint32_t next_heartbeat = sb_new_id(b);
    uint32_t next_rounds = sb_new_id(b);
    uint32_t heartbeat =
        SB_VALUE(b, SpvOpPhi, uint_type, zero, loop.entry, next_heartbeat, loop.body);
    uint32_t rounds = SB_VALUE(b, SpvOpPhi, uint_type, zero, loop.entry, next_rounds, loop.body);
    sb_anchor_reads(b, pause_code->control_block);
    uint32_t now = read_switch(pause_code, SB_CONTROL_HEARTBEAT);
    SB_EMIT(b, SpvOpCopyObject, uint_type, next_heartbeat, now);
    uint32_t stands = sb_test(b, SpvOpIEqual, next_heartbeat, heartbeat);
    uint32_t one_more = plus(b, rounds, 1);
    SB_EMIT(b, SpvOpSelect, uint_type, next_rounds, stands, one_more, zero);
    uint32_t is_patient = sb_test(b, SpvOpULessThan, next_rounds, patience);
    uint32_t is_paused =
        sb_test(b, SpvOpIEqual, read_switch(pause_code, SB_CONTROL_RELEASED), earlier_pause);
    uint32_t more = sb_test(b, SpvOpLogicalAnd, is_paused, is_patient);
    sb_while(b, loop, more);

    uint32_t told = sb_if(b, is_paused);
    uint32_t way = SB_VALUE(b, SpvOpSelect, uint_type, is_patient, sb_uint(b, SB_CONTROL_CUT_SHORT),
                            sb_uint(b, SB_CONTROL_STALLED));
    store(pause_code,
          sb_word_pointer(
              b,
              sb_words_at(b, pause_code->control_block->type, pause_code->control_block->address),
              way),
          SpvMemorySemanticsMaskNone, pause);
    sb_end_if(b, told);
}

/* void wait(site, pause) */
static void emit_wait(struct sb_pause_code *pause_code)
{
    enum {
        SITE,
        PAUSE,
        PARAMETERS
    };
    struct sb_builder *b = pause_code->transport->b;
    uint32_t in[PARAMETERS] = {sb_uint_type(b), sb_uint_type(b)};
    pause_code->wait = sb_begin_function(b, sb_void_type(b), in, PARAMETERS);
    uint32_t done = sb_if(b, sb_test(b, SpvOpINotEqual, in[PAUSE], sb_uint(b, 0)));
    store(pause_code, epoch_of(pause_code, in[SITE]), SpvMemorySemanticsMaskNone,
          read_switch(pause_code, SB_CONTROL_EPOCH));
    write_switch(pause_code, SB_CONTROL_CONTEXT_LOW, pause_code->transport->address.baked[0]);
    write_switch(pause_code, SB_CONTROL_CONTEXT_HIGH, pause_code->transport->address.baked[1]);
    write_switch(pause_code, SB_CONTROL_SITE, in[SITE]);
    store(pause_code, sb_switch_pointer(b, pause_code->control_block, SB_CONTROL_WAITING),
          sb_release_of(pause_code->transport), in[PAUSE]);

    if (!pause_code->transport->plan->avoids_loops)
        emit_spin(pause_code, in[PAUSE]);
    sb_end_if(b, done);
    sb_end_function(b, 0);
}

struct sb_pause_code sb_declare_pause_code(struct sb_transport *transport,
                                           struct sb_entry_inputs *inputs,
                                           const struct sb_control_block *control_block)
{
    struct sb_pause_code pause_code = {transport, .control_block = control_block};
    emit_claim(&pause_code, inputs);
    emit_wait(&pause_code);
    return pause_code;
}

uint32_t sb_emit_claim(const struct sb_pause_code *pause_code, const struct sb_planned_site *site)
{
    struct sb_builder *b = pause_code->transport->b;
    return SB_VALUE(b, SpvOpFunctionCall, sb_uint_type(b), pause_code->claim,
                    sb_uint(b, site->channel.site));
}

void sb_emit_wait(const struct sb_pause_code *pause_code, const struct sb_planned_site *site,
                  uint32_t pause)
{
    struct sb_builder *b = pause_code->transport->b;
    SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), pause_code->wait,
             sb_uint(b, site->channel.site), pause);
}
