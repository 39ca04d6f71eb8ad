#include "spirv/analysis/loops.h"

static const struct sb_block *block_named(const struct sb_flow *flow, uint32_t id)
{
    const struct sb_inst *label = sb_definition_as(flow->module, id, SpvOpLabel);
    const struct sb_block *block = label ? sb_block_of(flow->dominators, label) : NULL;
    return block && block->terminator ? block : NULL;
}

const struct sb_block *sb_loop_merge(const struct sb_flow *flow, const struct sb_block *header)
{
    const struct sb_inst *merge = header && header->terminator ? header->terminator - 1 : NULL;
    return merge && merge->op == SpvOpLoopMerge ? block_named(flow, merge->words[1]) : NULL;
}

const struct sb_block *sb_loop_after(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_inst *branch = sb_block_of(flow->dominators, inst)->terminator;
    const struct sb_block *next =
        branch && branch->op == SpvOpBranch ? block_named(flow, branch->words[1]) : NULL;
    return sb_loop_merge(flow, next) ? next : NULL;
}

uint32_t sb_loop_depth(struct sb_flow *flow, const struct sb_inst *inst)
{
    uint32_t depth = 0;
    for (const struct sb_block *block = sb_block_of(flow->dominators, inst); block && block->label;
         block = block->immediate, flow->steps++) {
        const struct sb_block *merge = sb_loop_merge(flow, block);
        depth += merge && !sb_dominates(flow->dominators, merge->label, inst);
    }
    return depth;
}

static bool is_inside(const struct sb_flow *flow, const struct sb_counted_loop *loop,
                      const struct sb_inst *inst)
{
    return sb_dominates(flow->dominators, loop->header->label, inst) &&
           !sb_dominates(flow->dominators, loop->merge->label, inst);
}

bool sb_runs_every_round(const struct sb_flow *flow, const struct sb_counted_loop *loop,
                         const struct sb_inst *inst)
{
    return is_inside(flow, loop, inst) &&
           sb_precedes(flow->dominators, inst, loop->latch->terminator);
}

/* The counter is an OpPhi, or else an OpVariable whose value is read by loading it. */
static bool reads(const struct sb_flow *flow, const struct sb_counted_loop *loop,
                  const struct sb_inst *counter, uint32_t id)
{
    const struct sb_inst *load = sb_definition_as(flow->module, id, SpvOpLoad);
    return counter->op == SpvOpPhi
               ? id == counter->id
               : load && load->words[3] == counter->id && is_inside(flow, loop, load);
}

static bool is_increment(const struct sb_flow *flow, const struct sb_counted_loop *loop,
                         const struct sb_inst *counter, uint32_t id)
{
    const struct sb_inst *add = sb_definition_as(flow->module, id, SpvOpIAdd);
    uint32_t step = 0;
    return add && reads(flow, loop, counter, add->words[3]) &&
           sb_constant_value(flow->constants, add->words[4], &step) && step == 1;
}

static bool find_outline(const struct sb_flow *flow, const struct sb_block *header,
                         struct sb_counted_loop *loop)
{
    *loop = (struct sb_counted_loop){header, .merge = sb_loop_merge(flow, header)};
    const struct sb_edge *one = loop->merge ? header->predecessors : NULL;
    const struct sb_edge *other = one ? one->next_predecessor : NULL;
    if (!other || other->next_predecessor || !one->from->terminator || !other->from->terminator)
        return false;
    bool one_is_latch = is_inside(flow, loop, one->from->label);
    loop->latch = one_is_latch ? one->from : other->from;
    return one_is_latch != is_inside(flow, loop, other->from->label);
}

static bool find_end(const struct sb_flow *flow, struct sb_counted_loop *loop,
                     const struct sb_inst *counter)
{
    const struct sb_edge *way_out = loop->merge->predecessors;
    if (!way_out || way_out->next_predecessor || way_out->from == loop->latch)
        return false;
    const struct sb_inst *branch = way_out->from->terminator;
    if (!branch || branch->op != SpvOpBranchConditional ||
        branch->words[3] != loop->merge->label->id)
        return false;
    const struct sb_inst *test = sb_definition(flow->module, branch->words[1]);
    if (!test || !reads(flow, loop, counter, sb_word(test, 3)) ||
        !sb_constant_value(flow->constants, sb_word(test, 4), &loop->end) || loop->end > INT32_MAX)
        return false;
    bool inclusive = test->op == SpvOpSLessThanEqual || test->op == SpvOpULessThanEqual;
    loop->end += inclusive;
    return inclusive || test->op == SpvOpSLessThan || test->op == SpvOpULessThan;
}

static bool find_by_phi(const struct sb_flow *flow, const struct sb_inst *phi,
                        struct sb_counted_loop *loop)
{
    if (phi->length != 7 || !find_outline(flow, sb_block_of(flow->dominators, phi), loop))
        return false;
    bool latch_first = phi->words[4] == loop->latch->label->id;
    return sb_constant_value(flow->constants, phi->words[latch_first ? 5 : 3], &loop->first) &&
           is_increment(flow, loop, phi, phi->words[latch_first ? 3 : 5]) &&
           find_end(flow, loop, phi);
}

static bool find_by_load(const struct sb_flow *flow, const struct sb_inst *load,
                         struct sb_counted_loop *loop)
{
    const struct sb_inst *counter = sb_definition_as(flow->module, load->words[3], SpvOpVariable);
    if (!counter || counter->words[3] != SpvStorageClassFunction)
        return false;
    struct sb_accesses accesses = sb_accesses_of(flow, counter->id);
    const struct sb_inst *start = NULL;
    SB_EACH (access, accesses)
        if (access->inst->op != SpvOpLoad && access->inst < load)
            start = access->inst;
    if (!start || start->op != SpvOpStore ||
        !sb_constant_value(flow->constants, start->words[2], &loop->first))
        return false;
    uint32_t first = loop->first;
    if (!find_outline(flow, sb_loop_after(flow, start), loop) || is_inside(flow, loop, start))
        return false;
    loop->first = first;

    const struct sb_inst *step = NULL;
    SB_EACH (access, accesses) {
        if (access->inst->op == SpvOpLoad || !is_inside(flow, loop, access->inst))
            continue;
        if (step)
            return false;
        step = access->inst;
    }
    return step && step->op == SpvOpStore && sb_block_of(flow->dominators, step) == loop->latch &&
           is_increment(flow, loop, counter, step->words[2]) && is_inside(flow, loop, load) &&
           !sb_precedes(flow->dominators, step, load) && find_end(flow, loop, counter);
}

bool sb_find_counted_loop(const struct sb_flow *flow, uint32_t index, struct sb_counted_loop *loop)
{
    const struct sb_inst *inst = sb_definition(flow->module, index);
    return inst && ((inst->op == SpvOpPhi && find_by_phi(flow, inst, loop)) ||
                    (inst->op == SpvOpLoad && find_by_load(flow, inst, loop)));
}
