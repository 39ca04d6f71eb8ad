#include "spirv/analysis/ranks.h"

#define MAX_COPIES 256

/* Where paths join, Slang copies values through variables. It does so at the ends of the blocks
 * that lead there, under the line that comes after the join. */
static bool is_copy_for_join(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_module *module = flow->module;
    if (flow->language != SpvSourceLanguageSlang ||
        sb_debug_op(module, inst - 1) == SB_DEBUG(Value))
        return false;
    for (int passed = 0; passed < MAX_COPIES &&
                         (inst->op == SpvOpLoad || inst->op == SpvOpStore ||
                          inst->op == SpvOpLine || sb_debug_op(module, inst) == SB_DEBUG(Line));
         passed++, inst++) {
        uint32_t pointer = inst->op == SpvOpLoad ? inst->words[3] : inst->words[1];
        const struct sb_inst *variable = sb_definition_as(module, pointer, SpvOpVariable);
        if ((inst->op == SpvOpLoad || inst->op == SpvOpStore) &&
            (!variable || variable->words[3] != SpvStorageClassFunction))
            return false;
    }
    return inst->op == SpvOpBranch;
}

/* spirv-opt may compute a branch's value before the branch, where it runs for the other side too.
 * It then stands between the test and the branch, with its own, later line. */
static bool is_hoisted(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_inst *branch = sb_block_of(flow->dominators, inst)->terminator;
    if (!branch || branch->op != SpvOpBranchConditional || branch[-1].op != SpvOpSelectionMerge ||
        branch - inst > MAX_COPIES)
        return false;
    const struct sb_inst *test = sb_definition(flow->module, branch->words[1]);
    uint32_t line = sb_line_at(flow, branch);
    if (!line || !test || test >= inst || sb_copy_at(flow, test) != sb_copy_at(flow, inst))
        return false;
    for (; inst < branch - 1; inst++) {
        uint32_t op = sb_debug_op(flow->module, inst);
        bool is_code = op == SB_NOT_DEBUG && inst->op != SpvOpLine && inst->op != SpvOpNoLine;
        if (op == SB_DEBUG(Value) || (is_code && (!inst->id || inst->op == SpvOpFunctionCall ||
                                                  sb_line_at(flow, inst) <= line)))
            return false;
    }
    return true;
}

enum sb_rank sb_rank_of(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_cursor *cursor = sb_cursor_at(flow, inst);
    const struct sb_import *import = sb_import_of(flow->module, inst);
    if (!cursor->block || (import && SB_DEBUG_INFO_SETS & 1U << import->set))
        return SB_NOT_CODE;
    switch (inst->op) {
    case SpvOpNop:
    case SpvOpUndef:
    case SpvOpLabel:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpPhi:
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpUnreachable:
        return SB_NOT_CODE;
    case SpvOpBranch:
    case SpvOpReturn:
        return SB_BARE_BRANCH;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return SB_BARE_TEST;
    default:
        if (is_hoisted(flow, inst))
            return SB_NOT_CODE;
        return is_copy_for_join(flow, inst) ? SB_BARE_BRANCH
               : cursor->scope              ? SB_SCOPED
                                            : SB_UNSCOPED;
    }
}
