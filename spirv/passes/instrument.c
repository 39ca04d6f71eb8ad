/* A site becomes one call, so no block is split and no phi needs repair. */
#include "spirv/expr/condition.h"
#include "spirv/emit/pause.h"
#include "spirv/variables/loads.h"
#include "spirv/passes/passes.h"
#include "spirv/emit/slots.h"
#include "spirv/emit/transport.h"

struct pass {
    struct sb_builder *b;
    const struct sb_probe *probe;
    struct sb_entry_inputs inputs;
    struct sb_transport transport;
    struct sb_slot_passing passing;
    struct sb_hold hold; /* zeroed unless the probe is steered */
};

static void record_slot(struct pass *pass, const struct sb_open_record *record,
                        const struct sb_slot *slot, uint32_t id)
{
    const struct sb_holder *holder = &slot->holder;
    if (holder->is_flags)
        id = SB_VALUE(pass->b, SpvOpLoad, sb_uint_type(pass->b), id);
    if (slot->numbers_call || holder->is_flags) {
        sb_store_word(&pass->transport, record, slot->word, id);
        return;
    }
    for (uint32_t leaf = 0; leaf < holder->shape->leaves; leaf++) {
        struct sb_leaf_place place = sb_find_leaf(holder->shape, leaf);
        if (!place.shape->words || (holder->readable && !holder->readable[leaf]))
            continue;
        uint32_t words[2] = {0};
        sb_emit_words(pass->b, place.shape, sb_load_leaf(pass->b, holder, id, &place), words);
        for (uint32_t i = 0; i < place.shape->words; i++)
            sb_store_word(&pass->transport, record, slot->word + place.word + i, words[i]);
    }
}

static bool has_condition(const struct sb_probed_site *site)
{
    return site->breakpoint && site->breakpoint->condition;
}

/* Opens an `if` on the switch that can turn the site off. 0 if it has none. */
static uint32_t if_switched_on(struct pass *pass, const struct sb_probed_site *site)
{
    struct sb_builder *b = pass->b;
    bool is_gated = site->kind == SB_SITE_BREAK && pass->probe->steering.gates_breaks;
    if (!pass->hold.board || !(is_gated || site->breakpoint))
        return 0;
    uint32_t word =
        sb_read_switch(b, pass->hold.board,
                       is_gated ? SB_SWITCH_ENABLED : SB_SWITCH_MUTED + site->breakpoint_number);
    return sb_if(b, sb_test(b, is_gated ? SpvOpINotEqual : SpvOpIEqual, word, sb_uint(b, 0)));
}

static void emit_hit(struct pass *pass, const struct sb_probed_site *site, const uint32_t *ids)
{
    struct sb_builder *b = pass->b;
    uint32_t pause =
        pass->hold.board && site->kind != SB_SITE_PRINTF ? sb_emit_claim(&pass->hold, site) : 0;
    if (site->channel.slots) {
        struct sb_open_record record = sb_begin_record(&pass->transport, site, pause);
        for (size_t i = 0; i < site->callee.slots.count; i++)
            record_slot(pass, &record, &site->callee.slots.items[i], ids[i]);
        sb_end_record(&pass->transport, site, &record);
    }
    if (!pause) {
        sb_emit_count(&pass->transport, site);
        return;
    }
    /* Lanes that run in step with the one that waits are counted before it holds them up. */
    uint32_t counted = sb_if(b, sb_test(b, SpvOpIEqual, pause, sb_uint(b, 0)));
    sb_emit_count(&pass->transport, site);
    sb_end_if(b, counted);
    sb_emit_wait(&pass->hold, site, pause);
}

/* Emits `void site([bool condition,] slots...)`. */
static uint32_t emit_site_function(struct pass *pass, const struct sb_probed_site *site)
{
    struct sb_builder *b = pass->b;
    struct sb_words parameters = {0};
    if (has_condition(site))
        SB_PUSH(b->arena, parameters, sb_bool_type(b));
    sb_add_slot_types(b, &site->callee, &parameters);
    uint32_t function = sb_begin_function(b, sb_void_type(b), parameters.items, parameters.count);
    const uint32_t *ids = sb_name_slots(b, &site->callee, &parameters, has_condition(site));

    uint32_t fires = has_condition(site) ? parameters.items[0] : 0;
    /* A helper invocation is no hit, and the results of its atomics are undefined. */
    if (pass->probe->entry->model == SpvExecutionModelFragment) {
        uint32_t is_real =
            SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), sb_load_is_helper(&pass->inputs));
        fires = fires ? sb_test(b, SpvOpLogicalAnd, fires, is_real) : is_real;
    }
    uint32_t merge = 0;
    if (fires)
        merge = has_condition(site) ? sb_if_rarely(b, fires) : sb_if(b, fires);
    uint32_t switched = if_switched_on(pass, site);
    emit_hit(pass, site, ids);
    if (switched)
        sb_end_if(b, switched);
    if (merge)
        sb_end_if(b, merge);
    sb_end_function(b, 0);
    return function;
}

static void instrument_site(struct pass *pass, const struct sb_probed_site *site)
{
    struct sb_builder *b = pass->b;
    struct sb_words operands = {0};
    SB_PUSH(b->arena, operands, sb_void_type(b));
    SB_PUSH(b->arena, operands, site->breakpoint ? sb_new_id(b) : site->inst->id);
    SB_PUSH(b->arena, operands, emit_site_function(pass, site));
    if (site->breakpoint)
        sb_insert_before(b, site->inst);
    else
        sb_replace(b, site->inst);
    if (has_condition(site)) {
        struct sb_emitted_condition condition =
            sb_emit_condition(&pass->inputs, site->breakpoint->condition, site->operands);
        if (condition.fault)
            sb_arena_fail(b->arena, condition.fault);
        SB_PUSH(b->arena, operands, condition.truth);
    }
    sb_add_slot_arguments(&pass->passing, site->inst, &site->callee, site->callee.calls.items,
                          &operands);
    sb_emit(b, SpvOpFunctionCall, operands.items, operands.count);
}

/* Those that the entry point reaches come back as sites. */
static void remove_printf(struct sb_builder *b)
{
    SB_EACH (import, b->module->imports)
        if (sb_is_printf_set(import))
            sb_remove(b, import->inst);
    SB_EACH (inst, b->module->insts) {
        const struct sb_import *import = sb_import_of(b->module, inst);
        if (import && sb_is_printf_set(import))
            sb_remove(b, inst);
    }
}

struct sb_push_block sb_pass_instrument(struct sb_builder *b, const struct sb_probe *probe,
                                        uint32_t scope, const struct sb_switchboard *board)
{
    struct pass pass = {b, probe, .inputs = {.b = b, .entry = probe->entry},
                        .passing = {b, .stacks = probe->stacks}};
    sb_transport_init(&pass.transport, &pass.inputs, probe, scope);
    if (probe->steering.is_on)
        pass.hold = sb_declare_hold(&pass.transport, &pass.inputs, board);
    sb_pass_slots_down(&pass.passing);
    sb_pass_set_flags(&pass.inputs, probe->flags);
    if (probe->takes_printf)
        remove_printf(b);
    SB_EACH (site, probe->sites)
        instrument_site(&pass, site);
    sb_pass_weigh_branches(b, probe);
    sb_pass_keep_unrolling(b, probe);
    sb_finish_entry_point(&pass.inputs);
    if (probe->depth_test == SB_DEPTH_MADE_EARLY)
        SB_DECLARE(b, SB_SECTION_EXECUTION_MODES, SpvOpExecutionMode, probe->entry->function,
                   SpvExecutionModeEarlyFragmentTests);

    return pass.transport.pushed;
}
