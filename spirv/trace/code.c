#include "spirv/trace/code.h"

#include "spirv/catch/operations.h"

#include <spirv/unified1/GLSL.std.450.h>

struct sb_traced_code *sb_new_traced_code(struct sb_flow *flow, SpvExecutionModel model,
                                          struct sb_arena *lasting)
{
    const struct sb_module *module = flow->module;
    struct sb_traced_code *code = sb_alloc(flow->arena, 1, sizeof *code);
    *code = (struct sb_traced_code){
        flow, module, model, sb_new_value_types(flow, lasting, SB_TRACE_LIMITS),
        .types = sb_alloc(flow->arena, module->id_count + 1, sizeof(struct sb_value_type *))};
    SB_EACH (function, flow->sorted) {
        for (const struct sb_inst *inst = (*function)->inst; inst <= (*function)->end; inst++) {
            uint32_t op = sb_debug_op(module, inst);
            code->has_lines =
                code->has_lines || (sb_cursor_at(flow, inst)->block && sb_line_at(flow, inst));
            code->has_variables |= op == SB_DEBUG(Declare) || op == SB_DEBUG(Value);
        }
    }
    return code;
}

bool sb_is_whole_type(const struct sb_value_type *type)
{
    if (type->shown != type->length || type->scalars > SB_MAX_TRACED_SCALARS)
        return false;
    for (uint32_t i = 0; i < (type->element ? 1 : type->shown); i++)
        if (!sb_is_whole_type(sb_part(type, i).value_type))
            return false;
    return type->form != SB_FORM_OPAQUE || !type->reason;
}

const struct sb_value_type *sb_traced_type(struct sb_traced_code *code, uint32_t type)
{
    const struct sb_value_type **known =
        &code->types[type < code->module->id_count ? type : code->module->id_count];
    if (*known != NULL)
        return *known;
    *known = sb_stored_value_type(&code->value_types, type);
    if (!sb_is_whole_type(*known)) {
        struct sb_value_type opaque = {SB_FORM_OPAQUE, (*known)->name, type, 1,
                                       .reason = "it is too large to trace"};
        *known = sb_copy(code->value_types.lasting, &opaque, 1, sizeof opaque);
    }
    return *known;
}

const struct sb_value_type *sb_traced_type_of(struct sb_traced_code *code, uint32_t id)
{
    const struct sb_inst *type = sb_type_of(code->module, id);
    return sb_traced_type(code, type ? type->id : 0);
}

bool sb_is_own_memory(struct sb_traced_code *code, const struct sb_inst *root)
{
    const struct sb_inst *type =
        root ? sb_definition_as(code->module, root->words[1], SpvOpTypePointer) : NULL;
    if (!type)
        return false;
    bool shares_outputs = code->model == SpvExecutionModelTessellationControl ||
                          code->model == SpvExecutionModelMeshEXT ||
                          code->model == SpvExecutionModelMeshNV;
    SpvStorageClass storage = type->words[2];
    return (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
            (storage == SpvStorageClassOutput && !shares_outputs)) &&
           !sb_traced_type(code, type->words[3])->reason;
}

uint32_t sb_chain_base(const struct sb_module *module, const struct sb_inst *inst)
{
    if (inst->op == SpvOpCopyObject)
        return sb_definition_as(module, inst->words[1], SpvOpTypePointer) ? 3 : 0;
    return inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain ||
                   inst->op == SpvOpPtrAccessChain || inst->op == SpvOpInBoundsPtrAccessChain
               ? 3
               : 0;
}

enum sb_making sb_making_of(struct sb_traced_code *code, const struct sb_inst *inst)
{
    const struct sb_module *module = code->module;
    const struct sb_inst *type = sb_type_of(module, inst->id);
    const struct sb_import *import = sb_import_of(module, inst);
    if (!type || type->op == SpvOpTypeVoid || inst->op == SpvOpFunction || sb_is_variable(inst) ||
        (import && import->set != SB_SET_SEMANTIC))
        return SB_HAS_NO_RESULT;
    switch (inst->op) {
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        return SB_IS_READ;
    case SpvOpLoad:
        return sb_is_own_memory(code, sb_path_of(module, inst->words[3]).root) ? SB_IS_MOVED
                                                                               : SB_IS_READ;
    case SpvOpCompositeExtract:
        return sb_traced_type_of(code, inst->words[3])->form == SB_FORM_OPAQUE ? SB_IS_COMPUTED
                                                                               : SB_IS_MOVED;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantNull:
    case SpvOpConstantComposite:
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantComposite:
    case SpvOpUndef:
    case SpvOpFunctionParameter:
    case SpvOpFunctionCall:
    case SpvOpPhi:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
        return SB_IS_MOVED;
    case SpvOpArrayLength:
        return SB_IS_READ;
    default:
        break;
    }
    uint32_t function = sb_standard_function(module, inst);
    bool interpolates =
        function >= GLSLstd450InterpolateAtCentroid && function <= GLSLstd450InterpolateAtOffset;
    /* Ray queries, clocks and the like go by what no operand holds. */
    bool has_data = false;
    struct sb_uses uses = sb_operands_of(inst);
    for (uint32_t id; !has_data && sb_next_use(&uses, &id);)
        has_data = sb_traced_type_of(code, id)->words &&
                   sb_function_at(code->flow, sb_definition(module, id));
    bool is_outside = interpolates || sb_uses_image(inst) || sb_is_atomic(inst) ||
                      (!has_data && inst->op > SpvOpPhi);
    return is_outside ? SB_IS_READ : SB_IS_COMPUTED;
}

struct sb_uses sb_operands_of(const struct sb_inst *inst)
{
    struct sb_uses uses = sb_uses_of(inst);
    if (inst->op == SpvOpSpecConstantOp) {
        const struct sb_opcode *inner = sb_opcode(sb_word(inst, 3));
        bool has_result = inner && strncmp(inner->shape, "tr", 2) == 0;
        uses = (struct sb_uses){inst, has_result ? inner->shape + 2 : "", 4};
    } else if (inst->op == SpvOpExtInst) {
        uses = (struct sb_uses){inst, "I", SB_FIRST_DEBUG_OPERAND};
    } else if (*uses.shape == 't') {
        uses.shape++;
        uses.word++;
    }
    return uses;
}
