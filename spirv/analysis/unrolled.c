#include "spirv/analysis/unrolled.h"

/* A variable that is declared on the line where its block opens. */
struct counter {
    uint32_t values, copy; /* how many DebugValues in a row that copy has on the line */
    bool is_stepped, has_phi;
};

static void note_value(struct sb_unrolled *unrolled, const struct sb_inst *event)
{
    const struct sb_flow *flow = unrolled->flow;
    const struct sb_module *module = flow->module;
    const struct sb_inst *local =
        sb_debug_definition(module, sb_debug_operand(event, 0), SB_DEBUG(LocalVariable));
    const struct sb_inst *block =
        local ? sb_debug_definition(module, sb_debug_operand(local, 5), SB_DEBUG(LexicalBlock))
              : NULL;
    uint32_t line = block ? sb_debug_number(module, block, 1) : 0;
    if (!line || line != sb_debug_number(module, local, 3))
        return;
    struct counter *counter = SB_MEMO(flow->arena, &unrolled->counters, struct counter, local->id);
    uint32_t copy = sb_copy_at(flow, event);
    counter->has_phi |= sb_definition_as(module, sb_debug_operand(event, 1), SpvOpPhi) != NULL;
    counter->values = (counter->copy == copy ? counter->values : 0) + 1;
    counter->copy = copy;
    /* A real loop's phi is described even when its value is gone, but on no line. */
    counter->has_phi |= sb_line_at(flow, event) == 0;
    counter->is_stepped |= counter->values > 1;
    const struct sb_inst *before = event - 1;
    while (sb_debug_op(module, before) == SB_DEBUG(Line) ||
           sb_debug_op(module, before) == SB_DEBUG(Scope))
        before--;
    unrolled->keeps_steps |= counter->is_stepped && before->op == SpvOpStore &&
                             before->words[2] == sb_debug_operand(event, 1);
    *SB_MEMO(flow->arena, &unrolled->by_block, uint32_t, block->id) =
        counter->is_stepped && !counter->has_phi ? line : 0;
}

struct sb_unrolled sb_find_unrolled(const struct sb_flow *flow, const struct sb_function *function)
{
    struct sb_unrolled unrolled = {.flow = flow};
    for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++)
        if (sb_debug_op(flow->module, inst) == SB_DEBUG(Value))
            note_value(&unrolled, inst);
    return unrolled;
}

struct sb_lines sb_unrolled_around(struct sb_unrolled *unrolled, const struct sb_inst *inst)
{
    const struct sb_flow *flow = unrolled->flow;
    const struct sb_inst *link = sb_cursor_at(flow, inst)->scope;
    const struct sb_inst *scope =
        link ? sb_definition(flow->module, sb_debug_operand(link, 0)) : NULL;
    uint32_t copy = sb_copy_at(flow, inst);
    struct sb_lines lines = {0};
    for (int depth = 0; scope && depth < SB_MAX_NESTING; depth++) {
        uint32_t line = *SB_MEMO(flow->arena, &unrolled->by_block, uint32_t, scope->id);
        if (line)
            SB_PUSH(flow->arena, lines, line);
        scope = sb_enclosing_scope(flow->module, scope);
        link = scope ? NULL : sb_debug_definition(flow->module, copy, SB_DEBUG(InlinedAt));
        if (link) {
            scope = sb_definition(flow->module, sb_debug_operand(link, 1));
            copy = sb_debug_operand(link, 2);
        }
    }
    return lines;
}
