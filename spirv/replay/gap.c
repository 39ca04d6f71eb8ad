/* What is still known after records were overwritten. */
#include "spirv/replay/replayer.h"

enum {
    AFTER = 1,
    BEFORE = 2
};

/* Marks the blocks that can follow the start, or lead to it; and that itself only in a loop. */
static void spread(struct sb_replayer *r, const struct sb_inst *from, uint8_t *marks, uint8_t mark)
{
    SB_ARRAY(const struct sb_block *) pending = {0};
    SB_PUSH(r->scratch, pending, sb_block_of(r->script->flow.dominators, from));
    while (pending.count) {
        const struct sb_block *block = pending.items[--pending.count];
        for (const struct sb_edge *edge = mark == AFTER ? block->successors : block->predecessors;
             edge; edge = mark == AFTER ? edge->next_successor : edge->next_predecessor) {
            const struct sb_block *next = mark == AFTER ? edge->to : edge->from;
            if (!next->label || marks[next->label->id] & mark)
                continue;
            marks[next->label->id] |= mark;
            SB_PUSH(r->scratch, pending, next);
        }
    }
}

static void forget_variable(struct sb_replayer *r, struct sb_followed *variable)
{
    if (!variable)
        return;
    sb_forget(variable->cells, variable->type->scalars, SB_LOST_IN_GAP, r->cut);
    variable->is_unsaid = true;
}

static void forget_object(struct sb_replayer *r, const struct sb_inst *inst)
{
    struct sb_object_state *object = inst->op == SpvOpVariable    ? sb_memory_of(r, inst)
                                     : sb_cue_of(r, inst)->making ? sb_value_of(r, inst->id)
                                                                  : NULL;
    if (!object)
        return;
    sb_forget(object->cells, object->type->scalars, SB_LOST_IN_GAP, r->cut);
    SB_EACH (tie, object->ties)
        forget_variable(r, tie->variable);
}

static void forget_made(struct sb_replayer *r, const struct sb_inst *inst)
{
    uint32_t op = sb_debug_op(r->module, inst);
    if (op == SB_DEBUG(Value) || op == SB_DEBUG(Declare))
        forget_variable(r, sb_follow_track(r, sb_track_of_event(r->script->viewer, inst)));
    else if (inst->id)
        forget_object(r, inst);
}

void sb_forget_between(struct sb_replayer *r, const struct sb_inst *from, const struct sb_inst *to)
{
    const struct sb_flow *flow = &r->script->flow;
    const struct sb_function *entry = flow->function_by_id[r->plan->entry->function];
    uint8_t *marks = sb_alloc_by_id(r->scratch, r->module, 1);
    const struct sb_inst *first = from && to ? sb_block_of(flow->dominators, from)->label : NULL;
    const struct sb_inst *last = first ? sb_block_of(flow->dominators, to)->label : NULL;
    if (first) {
        spread(r, from, marks, AFTER);
        spread(r, to, marks, BEFORE);
    }
    struct sb_numbers written = {0};
    SB_EACH (each, flow->sorted) {
        const struct sb_function *function = *each;
        for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++) {
            const struct sb_inst *label = sb_cursor_at(flow, inst)->block;
            bool may_have_run =
                function != entry || !first ||
                (label && (marks[label->id] & AFTER || (label == first && inst >= from)) &&
                 (marks[label->id] & BEFORE || (label == last && inst <= to)));
            if (!may_have_run)
                continue;
            forget_made(r, inst);
            if (function == entry)
                sb_list_written(r, inst, inst, &written);
        }
        if (function != entry)
            SB_EACH (variable, r->functions[function->inst->id].variables)
                forget_variable(r, *variable);
    }
    SB_EACH (id, written)
        forget_object(r, sb_definition(r->module, *id));
    r->shared = NULL;
}
