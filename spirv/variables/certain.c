#include "spirv/variables/certain.h"

#define MAX_CALL_DEPTH 32
#define MAX_ACCESSES 4096 /* of one list; fewer are only less to go by */
#define BEYOND UINT32_MAX

struct summary {
    bool knows_stops, may_stop, knows_always, knows_around[2];
    struct sb_inst_list always;    /* in each run of the function */
    struct sb_inst_list around[2]; /* before each call of it; and after it too */
};

struct sb_block_visit {
    uint32_t search;
    uint32_t step; /* its place on the path, from 1 */
    const struct sb_block *parent;
};

struct blocks {
    const struct sb_block **items;
    size_t count, capacity;
};

struct gathering {
    struct sb_certainty *c;
    struct sb_inst_list list;
    struct sb_memo seen;
};

uint32_t sb_buffer_pointer(const struct sb_module *module, const struct sb_inst *inst)
{
    bool is_atomic = (inst->op >= SpvOpAtomicLoad && inst->op <= SpvOpAtomicXor) ||
                     inst->op == SpvOpAtomicFAddEXT;
    uint32_t pointer = inst->op == SpvOpStore || inst->op == SpvOpAtomicStore ? sb_word(inst, 1)
                       : inst->op == SpvOpLoad || inst->op == SpvOpArrayLength || is_atomic
                           ? sb_word(inst, 3)
                           : 0;
    struct sb_path path = pointer ? sb_path_of(module, pointer) : (struct sb_path){0};
    if (!path.root || path.root->op != SpvOpVariable)
        return 0;
    SpvStorageClass storage = path.type->words[2];
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
                   storage == SpvStorageClassShaderRecordBufferKHR
               ? pointer
               : 0;
}

static struct summary *summary_of(struct sb_certainty *c, const struct sb_function *function)
{
    return SB_MEMO(c->flow->arena, &c->functions, struct summary, function->inst->id);
}

/* True if the invocation may go no further. */
static bool may_stop(struct sb_certainty *c, const struct sb_inst *inst)
{
    switch (inst->op) {
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpTerminateRayKHR:
    case SpvOpIgnoreIntersectionNV:
    case SpvOpTerminateRayNV:
    case SpvOpReportIntersectionKHR:
    case SpvOpEmitMeshTasksEXT:
        return true;
    case SpvOpFunctionCall:
        return !sb_callee(c->flow, inst) || !summary_of(c, sb_callee(c->flow, inst))->knows_stops ||
               summary_of(c, sb_callee(c->flow, inst))->may_stop;
    default:
        return !sb_opcode(inst->op);
    }
}

/* Callees come first. */
static void find_stops(struct sb_certainty *c)
{
    for (size_t i = c->flow->sorted.count; i--;) {
        const struct sb_function *function = c->flow->sorted.items[i];
        struct summary *summary = summary_of(c, function);
        for (const struct sb_inst *inst = function->inst; inst < function->end; inst++)
            summary->may_stop |= may_stop(c, inst);
        summary->knows_stops = true;
    }
}

static void add(struct gathering *g, const struct sb_inst *inst)
{
    struct sb_flow *flow = g->c->flow;
    if (g->list.count == MAX_ACCESSES)
        return;
    bool *seen = SB_MEMO(flow->arena, &g->seen, bool, sb_offset(flow->module, inst));
    if (!*seen)
        SB_PUSH(flow->arena, g->list, inst);
    *seen = true;
}

static void add_later(struct gathering *g, const struct sb_inst *from);

static void add_instruction(struct gathering *g, const struct sb_inst *inst)
{
    struct sb_certainty *c = g->c;
    if (sb_buffer_pointer(c->flow->module, inst))
        add(g, inst);
    const struct sb_function *callee =
        inst->op == SpvOpFunctionCall ? sb_callee(c->flow, inst) : NULL;
    if (!callee || c->depth == MAX_CALL_DEPTH)
        return;
    struct summary *summary = summary_of(c, callee);
    const struct sb_inst *start = callee->inst;
    while (!summary->knows_always && start < callee->end && start->op != SpvOpLabel)
        start++;
    if (!summary->knows_always && start < callee->end) {
        struct gathering inner = {.c = c};
        summary->knows_always = true;
        c->depth++;
        add_later(&inner, start);
        c->depth--;
        summary->always = inner.list;
    }
    SB_EACH (access, summary->always)
        add(g, *access);
}

static bool is_exit(struct sb_certainty *c, const struct sb_block *block)
{
    const struct sb_inst *last = block->terminator;
    for (const struct sb_inst *inst = block->label; last && inst <= last; inst++)
        if (may_stop(c, inst))
            return true;
    return !last || last->op == SpvOpReturn || last->op == SpvOpReturnValue;
}

/* False if this search has been there. */
static bool visit(struct sb_certainty *c, const struct sb_block *block,
                  const struct sb_block *parent)
{
    struct sb_block_visit *known = &c->visits[block->label->id];
    if (known->search == c->search)
        return false;
    *known = (struct sb_block_visit){c->search, 0, parent};
    return true;
}

/* One way to an exit, backwards; just the start if there is none. */
static struct blocks find_path(struct sb_certainty *c, const struct sb_block *start)
{
    struct blocks queue = {0};
    struct blocks path = {0};
    c->search++;
    visit(c, start, NULL);
    SB_PUSH(c->flow->arena, queue, start);
    size_t next = 0;
    for (; next < queue.count && !is_exit(c, queue.items[next]); next++)
        for (struct sb_edge *edge = queue.items[next]->successors; edge;
             edge = edge->next_successor)
            if (visit(c, edge->to, edge->from))
                SB_PUSH(c->flow->arena, queue, edge->to);
    for (const struct sb_block *block = next < queue.count ? queue.items[next] : start; block;
         block = c->visits[block->label->id].parent)
        SB_PUSH(c->flow->arena, path, block);
    return path;
}

/* The furthest step of the path that a detour from this block leads to. */
static uint32_t explore(struct sb_certainty *c, const struct sb_block *from, struct blocks *pending)
{
    uint32_t furthest = 0;
    SB_PUSH(c->flow->arena, *pending, from);
    while (pending->count) {
        const struct sb_block *block = pending->items[--pending->count];
        for (struct sb_edge *edge = block->successors; edge; edge = edge->next_successor) {
            bool is_new = visit(c, edge->to, NULL);
            if (is_new && is_exit(c, edge->to))
                return BEYOND;
            if (is_new)
                SB_PUSH(c->flow->arena, *pending, edge->to);
            uint32_t step = c->visits[edge->to->label->id].step;
            furthest = step > furthest ? step : furthest;
        }
    }
    return furthest;
}

/* A block is on every way out if it is on one, and no detour passes it by. */
static void add_later(struct gathering *g, const struct sb_inst *from)
{
    struct sb_certainty *c = g->c;
    const struct sb_block *start = sb_block_of(c->flow->dominators, from);
    if (!start || !start->label)
        return;
    struct blocks path = find_path(c, start);
    c->search++;
    for (size_t i = 0; i < path.count; i++)
        c->visits[path.items[i]->label->id] =
            (struct sb_block_visit){c->search, (uint32_t)(path.count - i), NULL};
    struct blocks certain = {0};
    struct blocks pending = {0};
    for (uint32_t step = 1, furthest = 0; step <= path.count && furthest != BEYOND; step++) {
        const struct sb_block *block = path.items[path.count - step];
        if (furthest <= step)
            SB_PUSH(c->flow->arena, certain, block);
        uint32_t reached = explore(c, block, &pending);
        furthest = reached > furthest ? reached : furthest;
    }
    SB_EACH (block, certain) {
        for (const struct sb_inst *inst = *block == start ? from : (*block)->label;
             (*block)->terminator && inst < (*block)->terminator; inst++) {
            add_instruction(g, inst);
            if (may_stop(c, inst))
                break;
        }
    }
}

static void add_earlier(struct gathering *g, const struct sb_inst *before)
{
    const struct sb_inst *end = before;
    for (const struct sb_block *block = sb_block_of(g->c->flow->dominators, before);
         block && block->label; block = block->immediate, end = block ? block->terminator : NULL)
        for (const struct sb_inst *inst = end; inst && --inst > block->label;)
            add_instruction(g, inst);
}

static void add_at(struct gathering *g, const struct sb_inst *before, const struct sb_inst *from);

/* What all of a function's calls have in common. */
static struct sb_inst_list around(struct sb_certainty *c, const struct sb_function *function,
                                  bool with_later)
{
    struct summary *summary = summary_of(c, function);
    struct sb_inst_list *common = &summary->around[with_later];
    if (summary->knows_around[with_later] || function->has_unknown_callers ||
        c->depth == MAX_CALL_DEPTH)
        return *common;
    summary->knows_around[with_later] = true;
    c->depth++;
    SB_EACH (call, function->callers) {
        struct gathering one = {.c = c};
        add_at(&one, *call, with_later ? *call + 1 : NULL);
        size_t kept = 0;
        SB_EACH (access, *common)
            if (*SB_MEMO(c->flow->arena, &one.seen, bool, sb_offset(c->flow->module, *access)))
                common->items[kept++] = *access;
        common->count = kept;
        if (call == function->callers.items)
            *common = one.list;
        if (!common->count)
            break;
    }
    c->depth--;
    return *common;
}

/* `from` is where the later ones start, or NULL for none. The nearest come first. */
static void add_at(struct gathering *g, const struct sb_inst *before, const struct sb_inst *from)
{
    const struct sb_function *function = sb_function_at(g->c->flow, before);
    if (from)
        add_later(g, from);
    add_earlier(g, before);
    struct sb_inst_list outside =
        around(g->c, function, from && !summary_of(g->c, function)->may_stop);
    SB_EACH (access, outside)
        add(g, *access);
}

struct sb_inst_list sb_certain_accesses(struct sb_certainty *certainty,
                                        const struct sb_inst *before, bool with_later)
{
    if (!certainty->visits) {
        certainty->visits = sb_alloc(certainty->flow->arena, certainty->flow->module->id_count,
                                     sizeof *certainty->visits);
        find_stops(certainty);
    }
    struct gathering g = {.c = certainty};
    add_at(&g, before, with_later ? before : NULL);
    return g.list;
}
