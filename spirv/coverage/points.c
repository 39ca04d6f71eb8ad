/* Numbers the points of the code, and chooses those that need a probe. */
#include "spirv/coverage/points.h"

struct search {
    struct sb_points *points;
    const struct sb_module *module;
    bool *may_end; /* by a function's id: the invocation may end inside it */
};

void sb_imply(struct sb_points *points, uint32_t from, uint32_t to)
{
    SB_PUSH(points->lasting, points->coverage->implications, (struct sb_implication){from, to});
}

const struct sb_block *sb_only_predecessor(const struct sb_block *block)
{
    const struct sb_block *only = NULL;
    for (const struct sb_edge *edge = block->predecessors; edge; edge = edge->next_predecessor) {
        if (only && edge->from != only && edge->from->order)
            return NULL;
        only = edge->from->order ? edge->from : only;
    }
    return only && only->label ? only : NULL;
}

static void add_probe(const struct search *search, struct sb_probe probe)
{
    SB_PUSH(search->points->lasting, search->points->coverage->probes, probe);
}

/* Nothing may come before a block's phis and variables. */
static const struct sb_inst *end_of_head(const struct sb_inst *label, const struct sb_inst *end)
{
    const struct sb_inst *last = label;
    for (const struct sb_inst *inst = label; inst < end; inst++)
        if (inst->op == SpvOpPhi || sb_is_variable(inst))
            last = inst;
    return last;
}

static void probe_block(const struct search *search, const struct sb_block *block, uint32_t point)
{
    add_probe(search, (struct sb_probe){end_of_head(block->label, block->terminator), 0, point});
}

static bool may_end_at(const struct search *search, const struct sb_inst *inst)
{
    const struct sb_function *callee =
        inst->op == SpvOpFunctionCall ? sb_callee(search->points->flow, inst) : NULL;
    return callee ? search->may_end[callee->inst->id] || callee->has_unknown_callers
                  : sb_may_end_invocation(inst);
}

static const struct sb_block *live_block(const struct search *search, const struct sb_inst *inst)
{
    const struct sb_block *block =
        inst->op == SpvOpLabel ? sb_block_of(search->points->flow->dominators, inst) : NULL;
    return block && block->order && block->terminator ? block : NULL;
}

static uint32_t *place_of(const struct search *search, const struct sb_inst *inst)
{
    return &search->points->by_inst[inst - search->module->insts.items];
}

/* Callees come first. */
static void number_blocks(const struct search *search, const struct sb_function *function)
{
    for (const struct sb_inst *inst = function->inst; inst < function->end; inst++) {
        search->may_end[function->inst->id] |= may_end_at(search, inst);
        if (live_block(search, inst))
            *place_of(search, inst) = search->points->coverage->points++;
    }
}

static void add_way(const struct search *search, const struct sb_block *from, uint32_t label)
{
    struct sb_points *points = search->points;
    const struct sb_inst *target = sb_definition_as(search->module, label, SpvOpLabel);
    const struct sb_block *to = target ? live_block(search, target) : NULL;
    if (!to || to->mark == points->flow->mark)
        return;
    sb_block_of(points->flow->dominators, target)->mark = points->flow->mark;
    uint32_t way = points->coverage->points++;
    points->ways[from->label->id].count++;
    sb_imply(points, way, sb_point_at(points, target));
    if (sb_only_predecessor(to))
        probe_block(search, to, way);
    else
        add_probe(search, (struct sb_probe){from->terminator, label, way});
}

static void leave_block(const struct search *search, const struct sb_block *block)
{
    struct sb_points *points = search->points;
    const struct sb_edge *edge = block->successors;
    while (edge && edge->to == block->successors->to)
        edge = edge->next_successor;
    if (!edge) {
        if (block->successors && block->successors->to->label &&
            sb_point_at(points, block->successors->to->label) != SB_NO_POINT)
            sb_imply(points, sb_point_at(points, block->terminator),
                     sb_point_at(points, block->successors->to->label));
        return;
    }
    const struct sb_inst *branch = block->terminator;
    size_t stride = branch->op == SpvOpSwitch ? sb_case_words(search->module, branch) : 1;
    size_t end = branch->op == SpvOpSwitch ? branch->length : 4;
    points->ways[block->label->id].first = points->coverage->points;
    points->flow->mark++;
    for (size_t word = 2; word < end; word += stride)
        add_way(search, block, branch->words[word]);
}

static const struct sb_block *first_block(const struct search *search,
                                          const struct sb_function *function)
{
    const struct sb_inst *inst = function->inst;
    while (inst < function->end && inst->op != SpvOpLabel)
        inst++;
    return live_block(search, inst);
}

static void follow_block(const struct search *search, const struct sb_block *block)
{
    struct sb_points *points = search->points;
    uint32_t point = sb_point_at(points, block->label);
    for (const struct sb_inst *inst = block->label; inst < block->terminator; inst++) {
        *place_of(search, inst) = point;
        const struct sb_function *callee =
            inst->op == SpvOpFunctionCall ? sb_callee(points->flow, inst) : NULL;
        const struct sb_block *start = callee ? first_block(search, callee) : NULL;
        if (start)
            sb_imply(points, point, sb_point_at(points, start->label));
        if (may_end_at(search, inst)) {
            point = points->coverage->points++;
            add_probe(search, (struct sb_probe){inst, 0, point});
        }
    }
    *place_of(search, block->terminator) = point;
    leave_block(search, block);
}

void sb_find_points(struct sb_points *points, const struct sb_entry_point *entry)
{
    struct sb_flow *flow = points->flow;
    const struct sb_module *module = flow->module;
    struct search search = {points, module, sb_alloc_by_id(flow->arena, module, sizeof(bool))};
    points->ways = sb_alloc_by_id(flow->arena, module, sizeof *points->ways);
    points->by_inst = sb_alloc(flow->arena, module->insts.count, sizeof *points->by_inst);
    for (size_t i = 0; i < module->insts.count; i++)
        points->by_inst[i] = SB_NO_POINT;
    for (size_t i = flow->sorted.count; i--;)
        number_blocks(&search, flow->sorted.items[i]);
    points->coverage->blocks = points->coverage->points;

    SB_EACH (each, flow->functions) {
        const struct sb_function *function = *each;
        const struct sb_block *start = function->reached ? first_block(&search, function) : NULL;
        if (!start)
            continue;
        if (function->has_unknown_callers || function->inst->id == entry->function)
            probe_block(&search, start, sb_point_at(points, start->label));
        for (const struct sb_inst *inst = start->label; inst < function->end; inst++)
            if (live_block(&search, inst))
                follow_block(&search, live_block(&search, inst));
    }
}
