#include "spirv/analysis/unrolled.h"

/* A variable that is declared on the line where its block opens. DXC gives a `for` no block, so
 * there it is any variable, as far as it is assigned on its own line. */
struct counter {
    uint32_t values, copy; /* how many DebugValues in a row that copy has on the line */
    bool is_stepped, has_phi;
    const struct sb_inst *last;
    uint32_t last_line; /* of the code between its values */
};

/* The lines of a loop that has no block. */
struct sb_unrolled_lines {
    const struct sb_inst *function;
    uint32_t first;
    const struct counter *counter;
};

static void note_round(struct sb_unrolled *unrolled, struct counter *counter,
                       const struct sb_inst *local, const struct sb_inst *step)
{
    const struct sb_flow *flow = unrolled->flow;
    uint32_t line = sb_debug_number(flow->module, local, 3);
    if (!counter->last_line) {
        counter->last_line = line;
        SB_PUSH(flow->arena, unrolled->lines,
                (struct sb_unrolled_lines){
                    sb_debug_function_of(flow->module, sb_debug_operand(local, 5)), line, counter});
    }
    for (const struct sb_inst *inst = counter->last; inst < step; inst++) {
        uint32_t at = sb_copy_at(flow, inst) == counter->copy
                          ? sb_line_at(flow, inst)
                          : sb_line_of_call(flow, inst, counter->copy);
        counter->last_line = at > counter->last_line ? at : counter->last_line;
    }
}

static void note_value(struct sb_unrolled *unrolled, const struct sb_inst *event)
{
    const struct sb_flow *flow = unrolled->flow;
    const struct sb_module *module = flow->module;
    const struct sb_inst *local =
        sb_debug_definition(module, sb_debug_operand(event, 0), SB_DEBUG(LocalVariable));
    const struct sb_inst *block =
        local ? sb_debug_definition(module, sb_debug_operand(local, 5), SB_DEBUG(LexicalBlock))
              : NULL;
    uint32_t line = block ? sb_debug_number(module, local, 3) : 0;
    uint32_t at = sb_line_at(flow, event);
    bool has_block = flow->language != SpvSourceLanguageHLSL;
    if (!line || (has_block ? line != sb_debug_number(module, block, 1)
                            : (at && at != line) || event->length > SB_FIRST_DEBUG_OPERAND + 3))
        return;
    struct counter *counter = SB_MEMO(flow->arena, &unrolled->counters, struct counter, local->id);
    uint32_t copy = sb_copy_at(flow, event);
    counter->has_phi |= sb_definition_as(module, sb_debug_operand(event, 1), SpvOpPhi) != NULL;
    counter->values = (counter->copy == copy ? counter->values : 0) + 1;
    counter->copy = copy;
    /* A real loop's phi is described even when its value is gone, but on no line. */
    counter->has_phi |= !at;
    counter->is_stepped |= counter->values > 1;
    const struct sb_inst *before = event - 1;
    while (sb_debug_op(module, before) == SB_DEBUG(Line) ||
           sb_debug_op(module, before) == SB_DEBUG(Scope))
        before--;
    unrolled->keeps_steps |= counter->is_stepped && before->op == SpvOpStore &&
                             before->words[2] == sb_debug_operand(event, 1);
    if (has_block)
        *SB_MEMO(flow->arena, &unrolled->by_block, uint32_t, block->id) =
            counter->is_stepped && !counter->has_phi ? line : 0;
    else if (counter->values > 1 && !counter->has_phi)
        note_round(unrolled, counter, local, event);
    counter->last = event;
}

struct sb_unrolled sb_find_unrolled(const struct sb_flow *flow, const struct sb_function *function)
{
    struct sb_unrolled unrolled = {.flow = flow};
    for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++)
        if (sb_debug_op(flow->module, inst) == SB_DEBUG(Value))
            note_value(&unrolled, inst);
    return unrolled;
}

static void add_loops_around(const struct sb_unrolled *unrolled, uint32_t scope, uint32_t line,
                             struct sb_lines *lines)
{
    const struct sb_inst *function = sb_debug_function_of(unrolled->flow->module, scope);
    SB_EACH (loop, unrolled->lines)
        if (loop->function == function && !loop->counter->has_phi && loop->first <= line &&
            line <= loop->counter->last_line)
            SB_PUSH(unrolled->flow->arena, *lines, loop->first);
}

struct sb_lines sb_unrolled_around(struct sb_unrolled *unrolled, const struct sb_inst *inst)
{
    const struct sb_flow *flow = unrolled->flow;
    const struct sb_inst *link = sb_cursor_at(flow, inst)->scope;
    const struct sb_inst *scope =
        link ? sb_definition(flow->module, sb_debug_operand(link, 0)) : NULL;
    uint32_t copy = sb_copy_at(flow, inst);
    struct sb_lines lines = {0};
    if (scope)
        add_loops_around(unrolled, scope->id, sb_line_at(flow, inst), &lines);
    for (int depth = 0; scope && depth < SB_MAX_NESTING; depth++) {
        uint32_t line = *SB_MEMO(flow->arena, &unrolled->by_block, uint32_t, scope->id);
        if (line)
            SB_PUSH(flow->arena, lines, line);
        scope = sb_enclosing_scope(flow->module, scope);
        link = scope ? NULL : sb_debug_definition(flow->module, copy, SB_DEBUG(InlinedAt));
        if (link) {
            scope = sb_definition(flow->module, sb_debug_operand(link, 1));
            copy = sb_debug_operand(link, 2);
            add_loops_around(unrolled, sb_debug_operand(link, 1),
                             sb_debug_number(flow->module, link, 0), &lines);
        }
    }
    return lines;
}
