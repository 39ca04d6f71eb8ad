/* Ties the source's lines, branches and asserts to points. */
#include "spirv/analysis/ranks.h"
#include "spirv/coverage/points.h"

/* A line that only breaks is no line to miss, and is left out. Its break outranks stale lines. */
#define BREAK_RANK SB_UNSCOPED
#define CODE_RANK SB_SCOPED

struct search {
    struct sb_points *points;
    struct sb_flow *flow;
    const struct sb_shader *shader;
    struct sb_marks marks;
    /* By id. */
    bool *is_debug_switch; /* IsDebuggingEnabled, or a function that only returns it */
    bool *is_of_assert;    /* a block whose branch is one that no good run takes both ways */
    uint32_t *tests;       /* of a block, once known: its test's point, plus one */
    SB_ARRAY(const struct sb_block *) way;
    SB_ARRAY(const struct sb_function *) called; /* those whose calls' tests are yet to be found */
};

static bool is_placed(struct sb_position at)
{
    return at.file && *at.file && at.line && !sb_is_our_header(at.file);
}

static void add_mark(struct search *search, struct sb_position at, struct sb_mark mark)
{
    if (!is_placed(at))
        return;
    mark.file = at.file;
    mark.line = at.line;
    const struct sb_mark *last =
        search->marks.count ? &search->marks.items[search->marks.count - 1] : NULL;
    if (!last || last->file != mark.file || last->line != mark.line || last->kind != mark.kind ||
        last->point != mark.point || last->rank != mark.rank)
        SB_PUSH(search->flow->arena, search->marks, mark);
}

static struct sb_position line_of(const struct search *search, const struct sb_inst *inst)
{
    return sb_cursor_line(search->flow->module, sb_cursor_at(search->flow, inst));
}

static struct sb_ways ways_from(const struct search *search, const struct sb_block *block)
{
    return search->points->ways[block->label->id];
}

/* The block whose branch decides whether this one runs, if that is the block before it. */
static const struct sb_block *guard_of(const struct search *search, const struct sb_block *block)
{
    const struct sb_block *before = sb_only_predecessor(block);
    return before && ways_from(search, before).count ? before : NULL;
}

/* The point of the nearest test on the way to a block. A function that has none may be how an
 * assert fails, so then its callers' tests count. */
static uint32_t test_before(struct search *search, const struct sb_block *block)
{
    struct sb_points *points = search->points;
    search->way.count = 0;
    while (!search->tests[block->label->id]) {
        const struct sb_block *guard = guard_of(search, block);
        if (guard) {
            search->tests[block->label->id] = sb_point_at(points, guard->terminator) + 1;
        } else if (block->immediate->label) {
            SB_PUSH(search->flow->arena, search->way, block);
            block = block->immediate;
        } else {
            const struct sb_function *function = sb_function_at(search->flow, block->label);
            uint32_t point = points->coverage->points++;
            search->tests[block->label->id] = search->tests[function->inst->id] = point + 1;
            sb_imply(points, sb_point_at(points, block->label), point);
            SB_PUSH(search->flow->arena, search->called, function);
        }
    }
    SB_EACH (passed, search->way)
        search->tests[(*passed)->label->id] = search->tests[block->label->id];
    return search->tests[block->label->id] - 1;
}

static bool only_breaks(const struct search *search, const struct sb_block *block)
{
    for (const struct sb_inst *inst = block->label; inst < block->terminator; inst++)
        if (sb_rank_of(search->flow, inst) != SB_NOT_CODE &&
            !sb_is_break(search->flow->module, inst))
            return false;
    return true;
}

/* An assert is reached when its condition is tested. Nothing implies the point of a dead one. */
static uint32_t point_of_assert(struct search *search, const struct sb_inst *inst, bool is_call)
{
    uint32_t point = sb_point_at(search->points, inst);
    if (point == SB_NO_POINT)
        return search->points->coverage->points++;
    const struct sb_block *block = sb_block_of(search->flow->dominators, inst);
    const struct sb_block *guard = guard_of(search, block);
    if (guard && only_breaks(search, block))
        search->is_of_assert[guard->label->id] = true;
    return is_call ? point : test_before(search, block);
}

/* Every break that the plan has as a site, since one with no coverage would count as passed. */
static void mark_asserts(struct search *search)
{
    struct sb_points *points = search->points;
    const struct sb_dominators *dominators = search->flow->dominators;
    SB_EACH (site, search->shader->sites) {
        if (!sb_function_at(search->flow, site->inst)->reached)
            continue;
        uint32_t point = point_of_assert(search, site->inst, site->asserted);
        struct sb_position at = site->position;
        if (is_placed(at))
            add_mark(search, at, (struct sb_mark){.kind = SB_MARK_ASSERT, .point = point});
        else
            SB_PUSH(points->lasting, points->coverage->unplaced,
                    (struct sb_unplaced_assert){at.file, at.line,
                                                sb_own_offset(search->shader, site->inst), point});
    }
    while (search->called.count) {
        const struct sb_function *function = search->called.items[--search->called.count];
        SB_EACH (call, function->callers)
            if (sb_point_at(points, *call) != SB_NO_POINT)
                sb_imply(points, test_before(search, sb_block_of(dominators, *call)),
                         search->tests[function->inst->id] - 1);
    }
}

static void note_debug_switch(const struct search *search, const struct sb_inst *inst)
{
    bool negates = inst->op == SpvOpLogicalNot ||
                   (inst->op == SpvOpSpecConstantOp && inst->words[3] == SpvOpLogicalNot);
    uint32_t operand = inst->words[inst->length - 1];
    if (operand >= search->flow->module->id_count || !search->is_debug_switch[operand])
        return;
    const struct sb_function *function = sb_function_at(search->flow, inst);
    if (negates)
        search->is_debug_switch[inst->id] = true;
    else if (inst->op == SpvOpReturnValue && function && function->returns.count == 1)
        search->is_debug_switch[function->inst->id] = true;
}

/* No run could take it both ways. */
static bool is_decided(const struct search *search, const struct sb_inst *branch)
{
    const struct sb_inst *test = sb_definition(search->flow->module, branch->words[1]);
    if (!test || test->op == SpvOpConstantTrue || test->op == SpvOpConstantFalse ||
        test->op == SpvOpConstant)
        return true;
    const struct sb_function *callee =
        test->op == SpvOpFunctionCall ? sb_callee(search->flow, test) : NULL;
    return search->is_debug_switch[callee ? callee->inst->id : test->id];
}

/* Compilers may leave a branch with no line, or a stale one. */
static struct sb_position line_of_branch(const struct search *search, const struct sb_inst *branch)
{
    const struct sb_inst *test = sb_definition(search->flow->module, branch->words[1]);
    struct sb_position at = line_of(search, branch);
    return at.file || !test ? at : line_of(search, test);
}

static void mark_branch(struct search *search, const struct sb_inst *branch)
{
    const struct sb_block *block = sb_block_of(search->flow->dominators, branch);
    struct sb_ways ways = ways_from(search, block);
    if (ways.count > 1 && !search->is_of_assert[block->label->id] && !is_decided(search, branch))
        add_mark(search, line_of_branch(search, branch),
                 (struct sb_mark){.kind = SB_MARK_BRANCH, ways.first, ways.count});
}

/* A call that was inlined has no code of its own. */
static void mark_calls(struct search *search, uint32_t copy, uint32_t point)
{
    const struct sb_module *module = search->flow->module;
    const struct sb_inst *call;
    for (int depth = 0;
         depth < SB_MAX_NESTING && (call = sb_debug_definition(module, copy, SB_DEBUG(InlinedAt)));
         depth++, copy = sb_debug_operand(call, 2))
        add_mark(search, sb_inlined_call_position(module, copy),
                 (struct sb_mark){.point = point, .rank = CODE_RANK});
}

static void mark_code(struct search *search)
{
    struct sb_insts code = sb_section(search->flow->module, SB_SECTION_FUNCTIONS);
    uint32_t last_copy = 0;
    uint32_t last_point = SB_NO_POINT;
    SB_EACH (inst, code) {
        uint32_t point = sb_point_at(search->points, inst);
        enum sb_rank rank = point == SB_NO_POINT ? SB_NOT_CODE : sb_rank_of(search->flow, inst);
        if (rank == SB_NOT_CODE)
            continue;
        if (rank == SB_BARE_TEST)
            mark_branch(search, inst);
        if (rank > SB_BARE_TEST)
            rank = sb_is_break(search->flow->module, inst) ? BREAK_RANK : CODE_RANK;
        add_mark(search, line_of(search, inst), (struct sb_mark){.point = point, .rank = rank});
        uint32_t copy = sb_copy_at(search->flow, inst);
        if (rank == CODE_RANK && (copy != last_copy || point != last_point)) {
            mark_calls(search, copy, point);
            last_copy = copy;
            last_point = point;
        }
    }
}

static int compare(uint32_t left, uint32_t right)
{
    return (left > right) - (left < right);
}

static int by_place(const struct sb_mark *left, const struct sb_mark *right)
{
    int order = left->file == right->file ? 0 : strcmp(left->file, right->file);
    order = order ? order : compare(left->kind, right->kind);
    return order ? order : compare(left->line, right->line);
}

static int by_place_then_rank(const void *a, const void *b)
{
    const struct sb_mark *left = a;
    const struct sb_mark *right = b;
    int order = by_place(left, right);
    order = order ? order : compare(right->rank, left->rank);
    return order ? order : compare(left->point, right->point);
}

/* Only the best of a line's code counts. */
static void keep_marks(const struct search *search)
{
    struct sb_marks *kept = &search->points->coverage->marks;
    SB_SORT(search->marks, by_place_then_rank);
    const struct sb_mark *best = search->marks.items;
    SB_EACH (mark, search->marks) {
        if (by_place(best, mark) != 0)
            best = mark;
        if (mark->rank == best->rank && mark->rank != BREAK_RANK &&
            (mark == best || mark->point != mark[-1].point))
            SB_PUSH(search->points->lasting, *kept, *mark);
    }
}

void sb_find_marks(struct sb_points *points, const struct sb_shader *shader,
                   struct sb_constant_rule rule)
{
    struct sb_flow *flow = points->flow;
    const struct sb_module *module = flow->module;
    struct search search = {points,
                            flow,
                            shader,
                            .is_debug_switch = sb_alloc_by_id(flow->arena, module, sizeof(bool)),
                            .is_of_assert = sb_alloc_by_id(flow->arena, module, sizeof(bool)),
                            .tests = sb_alloc_by_id(flow->arena, module, sizeof(uint32_t))};
    SB_EACH (constant, shader->spec_constants)
        search.is_debug_switch[constant->inst->id] = sb_is_debug_constant(shader, constant, rule);
    SB_EACH (inst, module->insts)
        note_debug_switch(&search, inst);
    mark_asserts(&search);
    mark_code(&search);
    keep_marks(&search);
}
