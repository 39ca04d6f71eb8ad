/* A site becomes one call, so no block is split and no phi needs repair. */
#include "spirv/emit/pause.h"
#include "spirv/emit/slots.h"
#include "spirv/emit/transport.h"
#include "spirv/expr/condition.h"
#include "spirv/passes/passes.h"
#include "spirv/variables/loads.h"

struct pass {
    struct sb_builder *b;
    const struct sb_plan *plan;
    struct sb_entry_inputs *inputs;
    struct sb_transport transport;
    struct sb_slot_passing passing;
    const struct sb_control_block *control_block;
    struct sb_pause_code pause_code; /* zeroed unless its sites can pause */
};

static void record_slot(struct pass *pass, const struct sb_open_record *record,
                        const struct sb_slot *slot, uint32_t id)
{
    const struct sb_holder *holder = &slot->holder;
    if (holder->is_flags)
        id = SB_VALUE(pass->b, SpvOpLoad, sb_uint_type(pass->b), id);
    if (slot->numbers_call || holder->is_flags) {
        record->of_callee[slot->word] = id;
        return;
    }
    for (uint32_t scalar = 0; scalar < holder->value_type->scalars; scalar++) {
        struct sb_scalar_place place = sb_find_scalar(holder->value_type, scalar);
        if (!place.value_type->words || (holder->readable && !holder->readable[scalar]))
            continue;
        sb_emit_words(pass->b, place.value_type, sb_load_scalar(pass->b, holder, id, &place),
                      record->of_callee + slot->word + place.word);
    }
}

static void check_extras(struct sb_builder *b, const struct sb_planned_extras *planned,
                         const struct sb_emitted_extras *extras)
{
    if (extras->words.count != planned->words)
        sb_arena_fail(b->arena, "a site's values do not match its plan");
}

/* What a breakpoint shows comes to its function as one array, after the slots. */
static uint32_t shown_type(struct sb_builder *b, const struct sb_planned_site *site)
{
    return SB_TYPE(b, SpvOpTypeArray, sb_uint_type(b), sb_uint(b, site->shown.words));
}

static uint32_t emit_shown(struct pass *pass, const struct sb_planned_site *site)
{
    struct sb_builder *b = pass->b;
    struct sb_emitted_extras extras =
        sb_emit_shown(pass->inputs, b->arena, site->breakpoint->shown, site->operands);
    check_extras(b, &site->shown, &extras);
    return sb_value(b, SpvOpCompositeConstruct, shown_type(b, site), extras.words.items,
                    extras.words.count);
}

static void record_extras(struct pass *pass, const struct sb_open_record *record,
                          const struct sb_planned_site *site, uint32_t shown)
{
    struct sb_builder *b = pass->b;
    for (uint32_t i = 0; i < site->shown.words; i++)
        record->of_callee[site->shown.first_word + i] =
            SB_VALUE(b, SpvOpCompositeExtract, sb_uint_type(b), shown, i);
    if (!site->globals.words)
        return;
    struct sb_emitted_extras extras =
        sb_emit_globals(pass->inputs, b->arena, site->globals_request);
    check_extras(b, &site->globals, &extras);
    memcpy(record->of_callee + site->globals.first_word, extras.words.items,
           extras.words.count * sizeof(uint32_t));
}

/* Opens an `if` on the switch that can turn the site off. 0 if it has none. */
static uint32_t if_switched_on(struct pass *pass, const struct sb_planned_site *site)
{
    struct sb_builder *b = pass->b;
    if (!pass->plan->control.is_on || site->gate == SB_UNGATED)
        return 0;
    uint32_t word = sb_read_control_word(b, pass->control_block, site->gate_word);
    SpvOp op = site->gate == SB_WHILE_SET ? SpvOpINotEqual : SpvOpIEqual;
    return sb_if(b, sb_test(b, op, word, sb_uint(b, 0)));
}

static void emit_hit(struct pass *pass, const struct sb_planned_site *site, const uint32_t *ids,
                     uint32_t shown)
{
    struct sb_builder *b = pass->b;
    bool passes = site->kind->prints || (site->breakpoint && site->breakpoint->never_pauses);
    uint32_t pause =
        pass->plan->control.can_pause && !passes ? sb_emit_claim(&pass->pause_code, site) : 0;
    if (site->channel.slots) {
        struct sb_open_record record = sb_begin_record(&pass->transport, site, pause);
        for (size_t i = 0; i < site->callee.slots.count; i++)
            record_slot(pass, &record, &site->callee.slots.items[i], ids[i]);
        record_extras(pass, &record, site, shown);
        sb_end_record(&pass->transport, site, &record);
    }
    if (!pause) {
        if (!site->channel.slots || !sb_count_is_ticket(&site->channel))
            sb_emit_count(&pass->transport, site);
        return;
    }
    /* Lanes that run in step with the one that waits are counted before it holds them up. */
    uint32_t counted = sb_if(b, sb_test(b, SpvOpIEqual, pause, sb_uint(b, 0)));
    sb_emit_count(&pass->transport, site);
    sb_end_if(b, counted);
    sb_emit_wait(&pass->pause_code, site, pause);
}

static bool is_conditional(const struct sb_planned_site *site)
{
    return site->condition || site->asserted;
}

/* Emits `void site([bool condition,] slots...[, shown])`. */
static uint32_t emit_site_function(struct pass *pass, const struct sb_planned_site *site)
{
    struct sb_builder *b = pass->b;
    struct sb_words parameters = {0};
    if (is_conditional(site))
        SB_PUSH(b->arena, parameters, sb_bool_type(b));
    sb_add_slot_types(b, &site->callee, &parameters);
    if (site->shown.words)
        SB_PUSH(b->arena, parameters, shown_type(b, site));
    if (parameters.count > UINT8_MAX)
        sb_arena_fail(b->arena, "a site lies too many calls deep for `show`");
    uint32_t function = sb_begin_function(b, sb_void_type(b), parameters.items, parameters.count);
    const uint32_t *ids = sb_name_slots(b, &site->callee, &parameters, is_conditional(site));

    uint32_t fires = is_conditional(site) ? parameters.items[0] : 0;
    /* A helper invocation is no hit, and the results of its atomics are undefined. */
    if (pass->plan->entry->model == SpvExecutionModelFragment) {
        uint32_t is_real =
            SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), sb_load_is_helper(pass->inputs));
        fires = fires ? sb_test(b, SpvOpLogicalAnd, fires, is_real) : is_real;
    }
    uint32_t merge = 0;
    if (fires)
        merge = is_conditional(site) ? sb_if_rarely(b, fires) : sb_if(b, fires);
    uint32_t switched = if_switched_on(pass, site);
    emit_hit(pass, site, ids, site->shown.words ? parameters.items[parameters.count - 1] : 0);
    if (switched)
        sb_end_if(b, switched);
    if (merge)
        sb_end_if(b, merge);
    sb_end_function(b, 0);
    return function;
}

static void instrument_site(struct pass *pass, const struct sb_planned_site *site)
{
    struct sb_builder *b = pass->b;
    struct sb_words operands = {0};
    bool replaces = site->kind->replaces && !site->asserted;
    SB_PUSH(b->arena, operands, sb_void_type(b));
    SB_PUSH(b->arena, operands, replaces ? site->inst->id : sb_new_id(b));
    SB_PUSH(b->arena, operands, emit_site_function(pass, site));
    if (replaces)
        sb_replace(b, site->inst);
    else
        sb_insert_before(b, site->inst);
    if (site->condition) {
        struct sb_emitted_condition condition =
            sb_emit_condition(pass->inputs, site->condition, site->operands);
        if (condition.fault)
            sb_arena_fail(b->arena, condition.fault);
        SB_PUSH(b->arena, operands, condition.truth);
    } else if (site->asserted) {
        uint32_t holds = SB_VALUE(b, SpvOpLoad, sb_bool_type(b), site->asserted);
        SB_PUSH(b->arena, operands, SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), holds));
    }
    sb_add_slot_arguments(&pass->passing, site->inst, &site->callee, site->callee.calls.items,
                          &operands);
    if (site->shown.words) {
        uint32_t shown = emit_shown(pass, site);
        SB_PUSH(b->arena, operands, shown);
    }
    sb_emit(b, SpvOpFunctionCall, operands.items, operands.count);
}

/* Those that the entry point reaches come back as sites. */
static void remove_set(struct sb_builder *b, const struct sb_site_kind *kind)
{
    SB_EACH (import, b->module->imports)
        if (kind->replaces(import))
            sb_remove(b, import->inst);
    SB_EACH (inst, b->module->insts) {
        const struct sb_import *import = sb_import_of(b->module, inst);
        if (import && kind->replaces(import))
            sb_remove(b, inst);
    }
}

void sb_pass_instrument(struct sb_rewriting *r)
{
    const struct sb_plan *plan = r->plan;
    struct pass pass = {r->b, plan, &r->inputs, .passing = {r->b, .stacks = plan->stacks},
                        .control_block = &r->control_block};
    sb_transport_init(&pass.transport, pass.inputs, plan, r->scope);
    if (plan->control.can_pause)
        pass.pause_code = sb_declare_pause_code(&pass.transport, pass.inputs, &r->control_block);
    sb_pass_slots_down(&pass.passing);
    SB_EACH (kind, plan->kinds)
        if ((*kind)->replaces)
            remove_set(r->b, *kind);
    SB_EACH (site, sb_placed_sites(plan))
        instrument_site(&pass, site);
    r->transport = pass.transport;
}
