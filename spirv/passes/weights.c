/* Tells the driver which of the application's branches lead to a break, so that it can move our
 * code out of the path that runs. */
#include "spirv/passes/passes.h"

#define UNWEIGHTED_BRANCH_WORDS 4

static const bool *find_cold_blocks(struct sb_builder *b, const struct sb_plan *plan)
{
    const struct sb_module *module = b->module;
    bool *is_break = sb_alloc(b->arena, module->id_count, sizeof *is_break);
    SB_EACH (site, sb_placed_sites(plan))
        if (site->kind->is_fault && !site->asserted)
            is_break[site->inst->id] = true;
    bool *is_cold = sb_alloc(b->arena, module->id_count, sizeof *is_cold);
    uint32_t block = 0;
    SB_EACH (inst, module->insts) {
        if (inst->op == SpvOpLabel)
            block = inst->id;
        is_cold[block] |= is_break[inst->id];
    }
    return is_cold;
}

void sb_pass_weigh_branches(struct sb_rewriting *r)
{
    struct sb_builder *b = r->b;
    const bool *is_cold = find_cold_blocks(b, r->plan);
    SB_EACH (inst, b->module->insts) {
        if (inst->op != SpvOpBranchConditional || inst->length != UNWEIGHTED_BRANCH_WORDS ||
            inst[-1].op != SpvOpSelectionMerge)
            continue;
        uint32_t weights[2];
        for (int arm = 0; arm < 2; arm++) {
            uint32_t target = inst->words[2 + arm];
            /* Both arms go on to the merge block, so a break in it says nothing. */
            bool is_rare =
                target < b->module->id_count && is_cold[target] && target != inst[-1].words[1];
            weights[arm] = is_rare ? SB_RARE_WEIGHT : SB_USUAL_WEIGHT;
        }
        if (weights[0] == weights[1])
            continue;
        sb_replace(b, inst);
        SB_EMIT(b, SpvOpBranchConditional, inst->words[1], inst->words[2], inst->words[3],
                weights[0], weights[1]);
    }
}
