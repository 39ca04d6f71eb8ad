/* A site becomes one call, so no block is split and no phi needs repair. */
#include "spirv/entry_inputs.h"
#include "spirv/passes.h"
#include "spirv/transport.h"

/* Emits `void hit(uint site)`. */
static uint32_t emit_hit_function(struct sb_transport *transport, struct sb_entry_inputs *inputs,
                                  const struct sb_probe *probe)
{
    struct sb_builder *b = transport->b;
    uint32_t void_type = sb_void_type(b);
    uint32_t uint_type = sb_uint_type(b);
    uint32_t function_type = SB_TYPE(b, SpvOpTypeFunction, void_type, uint_type);
    sb_append_to(b, SB_SECTION_FUNCTIONS);
    uint32_t function =
        SB_VALUE(b, SpvOpFunction, void_type, SpvFunctionControlMaskNone, function_type);
    uint32_t site = sb_value(b, SpvOpFunctionParameter, uint_type, NULL, 0);
    uint32_t label = sb_new_id(b);
    SB_EMIT(b, SpvOpLabel, label);

    /* A helper invocation is no hit, and the results of its atomics are undefined. */
    uint32_t helper_merge = 0;
    if (probe->entry->model == SpvExecutionModelFragment) {
        uint32_t is_helper = sb_load_is_helper(inputs);
        helper_merge = sb_if(b, SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), is_helper));
    }
    sb_emit_context(transport);
    /* The record goes first, so that a host which sees the count finds the record too. */
    if (probe->layout.samples) {
        uint32_t payload[SB_MAX_INVOCATION_WORDS] = {0};
        struct sb_open_record record = sb_begin_record(transport, site);
        sb_load_invocation(inputs, probe->stage, payload);
        sb_end_record(transport, &record, payload);
    }
    sb_emit_count(transport, site);
    if (helper_merge)
        sb_end_if(b, helper_merge);

    sb_emit(b, SpvOpReturn, NULL, 0);
    sb_emit(b, SpvOpFunctionEnd, NULL, 0);
    return function;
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

void sb_pass_instrument(struct sb_builder *b, const struct sb_probe *probe,
                        bool forbid_device_scope)
{
    struct sb_transport transport;
    struct sb_entry_inputs inputs = {.b = b, .entry = probe->entry};
    sb_transport_init(&transport, b, probe, forbid_device_scope);
    uint32_t hit = emit_hit_function(&transport, &inputs, probe);
    sb_finish_entry_point(&inputs);
    remove_lines_outside_blocks(b);

    uint32_t void_type = sb_void_type(b);
    for (uint32_t i = 0; i < probe->sites.count; i++) {
        const struct sb_inst *inst = probe->sites.items[i]->inst;
        uint32_t number = sb_uint(b, i);
        sb_replace(b, inst);
        SB_EMIT(b, SpvOpFunctionCall, void_type, inst->id, hit, number);
    }
}
