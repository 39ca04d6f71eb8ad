/* A site becomes one call, so no block is split and no phi needs repair. */
#include "spirv/condition.h"
#include "spirv/leaves.h"
#include "spirv/passes.h"
#include "spirv/slots.h"
#include "spirv/transport.h"

struct pass {
    struct sb_builder *b;
    const struct sb_probe *probe;
    struct sb_entry_inputs inputs;
    struct sb_transport transport;
    struct sb_slot_passing passing;
};

static void record_slot(struct pass *pass, const struct sb_open_record *record,
                        const struct sb_slot *slot, uint32_t id)
{
    const struct sb_holder *holder = &slot->holder;
    if (slot->numbers_call) {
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
        fires = fires ? SB_VALUE(b, SpvOpLogicalAnd, sb_bool_type(b), fires, is_real) : is_real;
    }
    uint32_t merge = fires ? sb_if(b, fires) : 0;
    if (site->channel.slots) {
        struct sb_open_record record = sb_begin_record(&pass->transport, site);
        for (size_t i = 0; i < site->callee.slots.count; i++)
            record_slot(pass, &record, &site->callee.slots.items[i], ids[i]);
        sb_end_record(&pass->transport, site, &record);
    }
    sb_emit_count(&pass->transport, site);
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
        uint32_t truth = 0;
        const char *fault =
            sb_emit_condition(&pass->inputs, site->breakpoint->condition, site->operands, &truth);
        if (fault)
            sb_arena_fail(b->arena, fault);
        SB_PUSH(b->arena, operands, truth);
    }
    sb_add_slot_arguments(&pass->passing, site->inst, &site->callee, site->callee.calls.items,
                          &operands);
    sb_emit(b, SpvOpFunctionCall, operands.items, operands.count);
}

/* Our specialization constants make some tools run spirv-opt, which turns an OpLine outside a block
 * into invalid code if the module has NonSemantic.Shader.DebugInfo too. glslang 12 writes both. */
static void remove_lines_outside_blocks(struct sb_builder *b)
{
    bool has_debug_info = false;
    SB_EACH (import, b->module->imports)
        has_debug_info |= import->set == SB_SET_SHADER_DEBUG_INFO;
    if (!has_debug_info)
        return;
    struct sb_cursor cursor = {0};
    SB_EACH (inst, b->module->insts) {
        sb_cursor_step(b->module, &cursor, inst);
        if (!cursor.block && (inst->op == SpvOpLine || inst->op == SpvOpNoLine))
            sb_remove(b, inst);
    }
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
                                        bool forbid_device_scope)
{
    struct pass pass = {b, probe, .inputs = {.b = b, .entry = probe->entry},
                        .passing = {b, .stacks = probe->stacks}};
    sb_transport_init(&pass.transport, &pass.inputs, probe, forbid_device_scope);
    sb_pass_slots_down(&pass.passing);
    if (probe->takes_printf)
        remove_printf(b);
    SB_EACH (site, probe->sites)
        instrument_site(&pass, site);
    sb_finish_entry_point(&pass.inputs);
    if (probe->depth_test == SB_DEPTH_MADE_EARLY)
        SB_DECLARE(b, SB_SECTION_EXECUTION_MODES, SpvOpExecutionMode, probe->entry->function,
                   SpvExecutionModeEarlyFragmentTests);
    remove_lines_outside_blocks(b);
    return pass.transport.pushed;
}
