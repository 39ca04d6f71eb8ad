#include "spirv/analysis/early_depth.h"

#include "spirv/ir/grammar.h"

#include <string.h>

static bool is_shared_memory(const struct sb_module *module, uint32_t pointer)
{
    const struct sb_inst *type = sb_type_of(module, pointer);
    if (!type || (type->op != SpvOpTypePointer && type->op != SpvOpTypeUntypedPointerKHR))
        return false;
    SpvStorageClass storage = type->words[2];
    return storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
           storage != SpvStorageClassOutput && storage != SpvStorageClassInput;
}

static bool needs_late_test(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_opcode *opcode = sb_opcode(inst->op);
    switch (inst->op) {
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
    case SpvOpImageWrite:
    case SpvOpBeginInvocationInterlockEXT:
    case SpvOpDepthAttachmentReadEXT:
    case SpvOpStencilAttachmentReadEXT:
        return true;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
    case SpvOpStore:
        return is_shared_memory(module, inst->words[1]);
    case SpvOpExtInst: /* modf and frexp write through their last operand */
        return sb_import_of(module, inst)->set == SB_SET_SEMANTIC &&
               is_shared_memory(module, inst->words[inst->length - 1]);
    default:
        return !opcode || strstr(opcode->name, "Atomic") || strstr(opcode->name, "Store") ||
               strstr(opcode->name, "Write") || strstr(opcode->name, "Accumulate");
    }
}

/* Any in the module counts, whichever entry point it is for. */
static bool declares_late_need(const struct sb_inst *inst)
{
    /* An input attachment may be the depth buffer. */
    if (inst->op == SpvOpTypeImage)
        return inst->words[3] == SpvDimSubpassData;
    /* So may a tile attachment. */
    if (inst->op == SpvOpTypePointer || inst->op == SpvOpTypeUntypedPointerKHR)
        return inst->words[2] == SpvStorageClassTileAttachmentQCOM;
    size_t at = inst->op == SpvOpDecorate ? 2 : inst->op == SpvOpMemberDecorate ? 3 : 0;
    uint32_t builtin = sb_word(inst, at + 1);
    return at && inst->words[at] == SpvDecorationBuiltIn &&
           (builtin == SpvBuiltInFragDepth || builtin == SpvBuiltInSampleMask ||
            builtin == SpvBuiltInFragStencilRefEXT);
}

enum sb_depth_test sb_choose_depth_test(const struct sb_flow *flow,
                                        const struct sb_entry_point *entry, bool pipeline_allows)
{
    const struct sb_module *module = flow->module;
    if (entry->model != SpvExecutionModelFragment)
        return SB_DEPTH_AS_IT_WAS;
    bool is_late = !pipeline_allows;
    SB_EACH (inst, module->insts) {
        const struct sb_function *function = sb_function_at(flow, inst);
        if (inst->op == SpvOpExecutionMode && inst->words[1] == entry->function) {
            if (inst->words[2] == SpvExecutionModeEarlyFragmentTests)
                return SB_DEPTH_AS_IT_WAS;
            is_late |= inst->words[2] == SpvExecutionModeEarlyAndLateFragmentTestsAMD;
        }
        is_late = is_late || (function ? function->reached && needs_late_test(module, inst)
                                       : declares_late_need(inst));
    }
    return is_late ? SB_DEPTH_LATE : SB_DEPTH_MADE_EARLY;
}
