#include "spirv/sites/stops.h"

#include "spirv/analysis/loops.h"
#include "spirv/analysis/unrolled.h"

struct search {
    struct sb_flow *flow;
    const struct sb_breakpoint *breakpoint;
    uint32_t line;
    struct sb_stops stops;
};

/* 0 unless the instruction is in the breakpoint's file. */
static uint32_t line_of(const struct search *search, const struct sb_inst *inst)
{
    struct sb_position at = sb_cursor_line(search->flow->module, sb_cursor_at(search->flow, inst));
    return at.file && *search->breakpoint->place.file &&
                   sb_paths_match(search->breakpoint->place.file, at.file)
               ? at.line
               : 0;
}

static bool describes_line(const struct search *search, const struct sb_inst *inst)
{
    const struct sb_module *module = search->flow->module;
    const struct sb_inst *local =
        sb_debug_definition(module, sb_debug_operand(inst, 0), SB_DEBUG(LocalVariable));
    bool is_passed = local && sb_debug_operand(local, SB_ARG_NUMBER) &&
                     sb_debug_number(module, local, 3) == search->line;
    /* Slang's own assignment has its store next. */
    bool is_join = sb_definition_as(module, sb_debug_operand(inst, 1), SpvOpPhi) &&
                   !(search->flow->language == SpvSourceLanguageSlang && inst[1].op == SpvOpStore &&
                     inst[1].words[2] == sb_debug_operand(inst, 1));
    return line_of(search, inst) == search->line && !is_passed && !is_join;
}

/* Nothing may come between a merge and its branch. And what the debug info says of the line's own
 * assignments, which may have no code left, must come after the stop. */
static const struct sb_inst *place_before(const struct search *search, const struct sb_inst *code)
{
    const struct sb_inst *before = code;
    for (const struct sb_inst *inst = code - 1;; inst--) {
        uint32_t op = sb_debug_op(search->flow->module, inst);
        if (inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge ||
            ((op == SB_DEBUG(Declare) || op == SB_DEBUG(Value)) && describes_line(search, inst)))
            before = inst;
        else if (op != SB_DEBUG(Line) && op != SB_DEBUG(NoLine) && op != SB_DEBUG(Scope) &&
                 op != SB_DEBUG(NoScope) && inst->op != SpvOpLine && inst->op != SpvOpNoLine)
            return before;
    }
}

static bool follows_mark(const struct sb_flow *flow, const struct sb_block *block)
{
    for (const struct sb_edge *edge = block->predecessors; edge; edge = edge->next_predecessor)
        if (edge->from->mark == flow->mark)
            return true;
    return false;
}

/* The instructions of the line in one inlined copy of its function. */
struct copy {
    struct sb_inst_list code;
    struct sb_lines loops;        /* the unrolled ones around the line */
    const struct sb_inst *effect; /* the last that the line has, if there are such loops */
};

static bool is_effect(const struct sb_module *module, const struct sb_inst *inst)
{
    return inst->op == SpvOpStore || sb_debug_op(module, inst) == SB_DEBUG(Value);
}

/* The id of the index, if the pointer is into a vector; else 0. A swizzle is a store to each. */
static uint32_t component_of(const struct sb_module *module, uint32_t pointer)
{
    struct sb_path path = sb_path_of(module, pointer);
    const struct sb_inst *type = path.root ? sb_definition(module, path.type->words[3]) : NULL;
    for (uint32_t i = 0, member = 0; type && i < path.depth; i++, member = 0) {
        if (type->op == SpvOpTypeVector)
            return path.indexes[i];
        if (type->op == SpvOpTypeStruct)
            sb_constant_u32(module, path.indexes[i], &member);
        type = sb_definition(module, sb_word(type, 2 + (size_t)member));
    }
    return 0;
}

static bool is_same_effect(const struct sb_module *module, const struct sb_inst *a,
                           const struct sb_inst *b)
{
    if (a->op != b->op || a->length != b->length)
        return false;
    if (a->op == SpvOpStore)
        return sb_path_of(module, a->words[1]).root == sb_path_of(module, b->words[1]).root &&
               component_of(module, a->words[1]) == component_of(module, b->words[1]);
    return sb_debug_operand(a, 0) == sb_debug_operand(b, 0) &&
           (a->length <= SB_FIRST_DEBUG_OPERAND + 3 ||
            memcmp(a->words + SB_FIRST_DEBUG_OPERAND + 3, b->words + SB_FIRST_DEBUG_OPERAND + 3,
                   (a->length - SB_FIRST_DEBUG_OPERAND - 3U) * sizeof *a->words) == 0);
}

/* A round of an unrolled loop ends with its counter's step; where that may be gone, with the line's
 * own last effect. */
static bool ends_round(const struct search *search, const struct copy *copy,
                       const struct sb_inst *inst)
{
    const struct sb_module *module = search->flow->module;
    if (!copy->loops.count || !is_effect(module, inst))
        return false;
    uint32_t line = sb_line_at(search->flow, inst);
    if (line == search->line)
        return copy->effect && is_same_effect(module, inst, copy->effect);
    SB_EACH (loop, copy->loops)
        if (*loop == line)
            return true;
    return false;
}

/* An optimizer takes the scope from a branch, and may have found its test already computed. */
static const struct sb_inst *guard_of(const struct search *search, const struct sb_inst *code)
{
    const struct sb_block *block = sb_block_of(search->flow->dominators, code);
    const struct sb_edge *edge = block->predecessors;
    const struct sb_inst *branch = edge && !edge->next_predecessor ? edge->from->terminator : NULL;
    bool leads_in =
        branch && branch[-1].op == SpvOpSelectionMerge && branch[-1].words[1] != block->label->id;
    return leads_in && line_of(search, branch) == search->line ? branch : code;
}

/* Slang puts empty blocks between a loop's header and its test. */
static const struct sb_block *header_before(const struct sb_flow *flow,
                                            const struct sb_block *block)
{
    while (!sb_loop_merge(flow, block) && block->immediate && block->immediate->terminator &&
           (block->immediate->terminator->op == SpvOpBranch ||
            (block->immediate->terminator->op == SpvOpSwitch &&
             block->immediate->terminator->length == 3)) &&
           !block->predecessors->next_predecessor)
        block = block->immediate;
    return block;
}

/* A `for` whose first clause has no code left would stop at its test, in every round. The branch
 * into the loop stands in for it: it has the loop's scope or that clause's DebugValue, or in Slang
 * and HLSL the line goes on with the step. */
static const struct sb_inst *first_clause(const struct search *search, const struct sb_inst *test,
                                          const struct sb_inst *last)
{
    const struct sb_block *own = sb_block_of(search->flow->dominators, test);
    const struct sb_block *header = header_before(search->flow, own);
    const struct sb_block *before = header->immediate;
    if (!before || !before->terminator || sb_loop_after(search->flow, before->label) != header)
        return NULL;
    const struct sb_inst *branch = before->terminator;
    const struct sb_module *module = search->flow->module;
    const struct sb_inst *scope = sb_cursor_at(search->flow, branch)->scope;
    const struct sb_inst *block =
        scope ? sb_debug_definition(module, sb_debug_operand(scope, 0), SB_DEBUG(LexicalBlock))
              : NULL;
    bool is_in_for = block ? sb_debug_number(module, block, 1) == search->line
                           : header != own && sb_block_of(search->flow->dominators, last) != own;
    if (search->flow->language == SpvSourceLanguageHLSL)
        is_in_for = sb_block_of(search->flow->dominators, last)->label->id ==
                    header->terminator[-1].words[2];
    return line_of(search, branch) == search->line &&
                   (is_in_for || place_before(search, branch) != branch)
               ? branch
               : NULL;
}

/* The instruction before it in its block, or else the last of the block that dominates that. */
static const struct sb_inst *step_back(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_block *above = sb_block_of(flow->dominators, inst)->immediate;
    return inst->op != SpvOpLabel ? inst - 1 : above ? above->terminator : NULL;
}

/* DXC passes by reference, and so a callee's store is described in the caller's scope too. */
static bool describes_callee(const struct search *search, const struct sb_inst *value,
                             uint32_t copy)
{
    const struct sb_flow *flow = search->flow;
    const struct sb_inst *code = value - 1;
    while (sb_debug_op(flow->module, code) != SB_NOT_DEBUG)
        code--;
    return flow->language == SpvSourceLanguageHLSL &&
           sb_line_at(flow, code) == sb_line_at(flow, value) &&
           sb_line_of_call(flow, code, copy) == search->line;
}

/* A line may begin with a call that was inlined, or with code that has lost its scope. */
static const struct sb_inst *start_of_line(const struct search *search, const struct sb_inst *code)
{
    struct sb_flow *flow = search->flow;
    const struct sb_inst *start = code;
    uint32_t copy = sb_copy_at(flow, code);
    if (!sb_cursor_at(flow, code)->scope) {
        /* Slang loses the scope after an inlined call. */
        for (const struct sb_inst *inst = code - 1;
             flow->language == SpvSourceLanguageSlang && line_of(search, inst) == search->line;
             inst--)
            start = sb_rank_of(flow, inst) == SB_UNSCOPED ? inst : start;
        return start;
    }
    for (const struct sb_inst *inst = code; (inst = step_back(flow, inst));) {
        uint32_t op = sb_debug_op(flow->module, inst);
        bool is_value = op == SB_DEBUG(Value);
        bool has_scope = sb_cursor_at(flow, inst)->scope;
        enum sb_rank rank = sb_rank_of(flow, inst);
        if (op == SB_DEBUG(FunctionDefinition))
            break;
        /* It leaves no loop that the line is in, and stays in none of the callee's. */
        const struct sb_block *merge =
            inst->op == SpvOpLabel ? sb_loop_merge(flow, sb_block_of(flow->dominators, inst))
                                   : NULL;
        if (merge && !sb_dominates(flow->dominators, merge->label, code))
            break;
        if (merge && start != code)
            start = step_back(flow, inst) ? step_back(flow, inst) : start;
        if (is_value ? describes_callee(search, inst, copy) : rank == SB_NOT_CODE)
            continue;
        if (has_scope ? sb_line_of_call(flow, inst, copy) == search->line
                      : rank == SB_UNSCOPED && line_of(search, inst) == search->line)
            start = inst;
        else if (has_scope && rank != SB_BARE_BRANCH && sb_line_at(flow, inst) &&
                 !(is_value && line_of(search, inst) == search->line))
            break;
    }
    return start;
}

static void add_stop(struct search *search, const struct sb_inst *code, const struct sb_inst *last)
{
    struct sb_flow *flow = search->flow;
    const struct sb_inst *clause = first_clause(search, code, last);
    const struct sb_inst *first = guard_of(search, start_of_line(search, clause ? clause : code));
    struct sb_block *block = sb_block_of(flow->dominators, first);
    if (block->mark != flow->mark)
        SB_PUSH(flow->arena, search->stops,
                (struct sb_stop){clause ? clause : code, place_before(search, first)});
    block->mark = flow->mark;
}

/* An instruction enters the line unless an earlier one of the same round leads to it. */
static void add_entries(struct search *search, const struct copy *copy, enum sb_rank rank)
{
    struct sb_flow *flow = search->flow;
    const struct sb_inst *const *next = copy->code.items;
    const struct sb_inst *const *end = next + (rank <= SB_BARE_TEST ? 1 : copy->code.count);
    flow->mark++;
    for (const struct sb_inst *inst = *next; next < end; inst++) {
        struct sb_block *block = sb_block_of(flow->dominators, inst);
        if (inst->op == SpvOpLabel && follows_mark(flow, block))
            block->mark = flow->mark;
        if (inst == *next) {
            if (block->mark != flow->mark && block->order)
                add_stop(search, inst, end[-1]);
            block->mark = flow->mark;
            next++;
        }
        if (ends_round(search, copy, inst))
            block->mark = 0;
    }
}

static bool is_loop_line(const struct search *search, const struct copy *copy)
{
    SB_EACH (inst, copy->code)
        if (sb_loop_merge(search->flow, sb_block_of(search->flow->dominators, *inst)))
            return true;
    return false;
}

static void find_rounds(struct search *search, struct sb_unrolled *unrolled, struct copy *copy)
{
    const struct sb_flow *flow = search->flow;
    const struct sb_inst *last = copy->code.items[copy->code.count - 1];
    struct sb_lines around = sb_unrolled_around(unrolled, copy->code.items[0]);
    SB_EACH (line, around)
        if (*line != search->line)
            SB_PUSH(flow->arena, copy->loops, *line);
    if (!copy->loops.count)
        return;
    search->stops.doubt = "is in a loop that was unrolled";
    /* The step of a loop on this very line ends no round. */
    if (unrolled->keeps_steps || around.count > copy->loops.count || is_loop_line(search, copy))
        return;
    for (const struct sb_inst *inst = last;
         !sb_ends_block(inst) && (inst == last || sb_rank_of(flow, inst) == SB_NOT_CODE); inst++)
        if (is_effect(flow->module, inst) && line_of(search, inst) == search->line)
            copy->effect = inst;
}

/* True if the line's function was inlined somewhere with no code left for the line. */
static bool misses_a_copy(struct search *search, const struct sb_function *function,
                          const struct sb_inst *code, struct sb_memo *copies)
{
    const struct sb_flow *flow = search->flow;
    const struct sb_inst *own = sb_cursor_at(flow, code)->scope;
    const struct sb_inst *described =
        own ? sb_debug_function_of(flow->module, sb_debug_operand(own, 0)) : NULL;
    for (const struct sb_inst *inst = function->inst; described && inst <= function->end; inst++)
        if (sb_debug_op(flow->module, inst) == SB_DEBUG(Scope) &&
            sb_debug_function_of(flow->module, sb_debug_operand(inst, 0)) == described &&
            !SB_MEMO(flow->arena, copies, struct copy, sb_debug_operand(inst, 1))->code.count)
            return true;
    return false;
}

static void search_function(struct search *search, const struct sb_function *function)
{
    struct sb_flow *flow = search->flow;
    enum sb_rank best = SB_NOT_CODE;
    for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++)
        if (sb_rank_of(flow, inst) > best && line_of(search, inst) == search->line)
            best = sb_rank_of(flow, inst);
    if (best == SB_NOT_CODE)
        return;

    struct sb_memo by_call = {0};
    SB_ARRAY(struct copy *) copies = {0};
    for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++) {
        if (sb_rank_of(flow, inst) != best || line_of(search, inst) != search->line)
            continue;
        struct copy *copy = SB_MEMO(flow->arena, &by_call, struct copy, sb_copy_at(flow, inst));
        if (!copy->code.count)
            SB_PUSH(flow->arena, copies, copy);
        SB_PUSH(flow->arena, copy->code, inst);
    }
    struct sb_unrolled unrolled = sb_find_unrolled(flow, function);
    SB_EACH (copy, copies) {
        find_rounds(search, &unrolled, *copy);
        add_entries(search, *copy, best);
    }
    if (copies.count && misses_a_copy(search, function, copies.items[0]->code.items[0], &by_call))
        search->stops.doubt = "has no code left in some calls of its function";
}

/* A function with no debug info of its own has an OpLine before it. */
static bool function_starts_between(const struct search *search)
{
    const struct sb_module *module = search->flow->module;
    SB_EACH (inst, module->insts) {
        struct sb_position start = {0};
        if (sb_debug_op(module, inst) == SB_DEBUG(Function))
            start = (struct sb_position){sb_debug_file(module, sb_debug_operand(inst, 2)),
                                         .line = sb_debug_number(module, inst, 3)};
        else if (inst->op == SpvOpFunction && inst[-1].op == SpvOpLine)
            start = (struct sb_position){sb_string(module, inst[-1].words[1]),
                                         .line = inst[-1].words[2]};
        if (start.file && start.line > search->breakpoint->place.line &&
            start.line <= search->line &&
            sb_paths_match(search->breakpoint->place.file, start.file))
            return true;
    }
    return false;
}

static void stop_at(struct search *search, const struct sb_inst *code)
{
    search->line = sb_line_at(search->flow, code);
    SB_PUSH(search->flow->arena, search->stops, (struct sb_stop){code, place_before(search, code)});
}

/* The first instruction from there on that code may stand before. */
static const struct sb_inst *first_code(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_inst *end = sb_function_at(flow, inst)->end;
    while (inst <= end && sb_rank_of(flow, inst) == SB_NOT_CODE && inst->op != SpvOpUnreachable)
        inst++;
    return inst <= end ? inst : NULL;
}

static void find_word(struct search *search, const struct sb_shader *shader)
{
    struct sb_insts code = sb_section(search->flow->module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code)
        if (sb_own_offset(shader, inst) == search->breakpoint->place.line &&
            sb_function_at(search->flow, inst) && first_code(search->flow, inst) &&
            !search->stops.count)
            stop_at(search, first_code(search->flow, inst));
    search->stops.is_past_code = !search->stops.count;
}

/* Where the function begins, and each copy of it that was inlined. */
static void find_entries(struct search *search, const struct sb_function *function)
{
    struct sb_flow *flow = search->flow;
    struct sb_memo seen = {0};
    const struct sb_inst *start = first_code(flow, function->inst);
    for (const struct sb_inst *inst = start; inst && inst <= function->end; inst++) {
        uint32_t copy = sb_copy_at(flow, inst);
        if (inst != start && (!copy || sb_rank_of(flow, inst) <= SB_BARE_BRANCH ||
                              *SB_MEMO(flow->arena, &seen, bool, copy)))
            continue;
        *SB_MEMO(flow->arena, &seen, bool, copy) = true;
        bool is_named = strcmp(sb_position_at(flow, flow->arena, inst).function,
                               search->breakpoint->place.function) == 0;
        if (inst == start && copy)
            is_named |= strcmp(sb_position_at(flow, flow->arena, function->inst).function,
                               search->breakpoint->place.function) == 0;
        if (is_named)
            stop_at(search, inst);
    }
}

struct sb_stops sb_find_stops(struct sb_flow *flow, const struct sb_shader *shader,
                              const struct sb_breakpoint *breakpoint)
{
    struct search search = {flow, breakpoint, .line = UINT32_MAX};
    for (size_t i = 0; breakpoint->place.function && i < flow->sorted.count; i++)
        find_entries(&search, flow->sorted.items[i]);
    if (sb_is_word_of(shader, &breakpoint->place))
        find_word(&search, shader);
    if (breakpoint->place.function || sb_is_word_of(shader, &breakpoint->place))
        return search.stops;
    struct sb_insts code = sb_section(flow->module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        uint32_t line = sb_rank_of(flow, inst) ? line_of(&search, inst) : 0;
        if (line >= breakpoint->place.line && line < search.line)
            search.line = line;
    }
    if (search.line == UINT32_MAX)
        return search.stops;
    search.stops.is_past_code = function_starts_between(&search);
    SB_EACH (function, flow->functions)
        if ((*function)->reached && !search.stops.is_past_code)
            search_function(&search, *function);
    return search.stops;
}
