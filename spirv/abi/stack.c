#include "spirv/abi/stack.h"

/* SPIR-V allows 255. Numbers of calls may fill the rest, so that variables never cost a frame. */
#define MAX_PARAMETERS 254
#define MAX_WITH_VARIABLES 224

void sb_need_callers(struct sb_stacks *stacks, const struct sb_function *function)
{
    struct sb_flow *flow = stacks->flow;
    if (!stacks->by_function)
        stacks->by_function =
            sb_alloc(flow->arena, flow->module->id_count, sizeof(struct sb_callee *));
    struct sb_callee **callee = &stacks->by_function[function->inst->id];
    if (!*callee)
        *callee = sb_alloc(stacks->lasting, 1, sizeof **callee);
}

static bool fits(const struct sb_slot *slot, const struct sb_slot *wanted)
{
    if (slot->numbers_call || wanted->numbers_call)
        return slot->numbers_call == wanted->numbers_call;
    return slot->holder.is_global
               ? slot->holder.id == wanted->holder.id && wanted->holder.is_global
               : slot->holder.type == wanted->holder.type && !wanted->holder.is_global;
}

struct filling {
    struct sb_arena *arena;
    struct sb_callee *callee;
    bool *taken; /* by slot: whether this call passes something in it already */
};

static uint32_t find_slot(const struct filling *filling, struct sb_slot wanted)
{
    struct sb_callee *callee = filling->callee;
    uint32_t index = 0;
    while (index < callee->slots.count &&
           (filling->taken[index] || !fits(&callee->slots.items[index], &wanted)))
        index++;
    if (index == callee->slots.count) {
        uint32_t words = wanted.numbers_call ? 1 : wanted.holder.value_type->words;
        uint32_t most = wanted.numbers_call ? MAX_PARAMETERS : MAX_WITH_VARIABLES;
        if ((!wanted.holder.is_global && callee->parameters >= most) ||
            (!wanted.numbers_call && callee->words + words > SB_MAX_RECORDED_WORDS))
            return SB_NO_SLOT;
        wanted.word = callee->words;
        callee->words += words;
        callee->parameters += !wanted.holder.is_global;
        SB_PUSH(filling->arena, callee->slots, wanted);
    }
    filling->taken[index] = !wanted.holder.is_global;
    return index;
}

static void add_call(struct sb_stacks *stacks, struct sb_callee *callee, struct sb_call call,
                     bool is_numbered)
{
    size_t inherited = call.within ? call.within->slots.count : 0;
    size_t most = callee->slots.count + call.view.holders.count + inherited + 1;
    struct filling filling = {stacks->lasting, callee,
                              sb_alloc(stacks->flow->arena, most, sizeof(bool))};
    call.holder_slots = sb_alloc(stacks->lasting, call.view.holders.count, sizeof(uint32_t));
    call.inherited_slots = sb_alloc(stacks->lasting, inherited, sizeof(uint32_t));
    if (is_numbered)
        find_slot(&filling, (struct sb_slot){.numbers_call = true});
    for (size_t i = 0; i < call.view.holders.count; i++)
        call.holder_slots[i] =
            find_slot(&filling, (struct sb_slot){.holder = call.view.holders.items[i]});
    for (size_t i = 0; i < inherited; i++)
        call.inherited_slots[i] = find_slot(&filling, call.within->slots.items[i]);
    SB_PUSH(stacks->lasting, callee->calls, call);
}

static const struct sb_callee *callee_around(const struct sb_stacks *stacks,
                                             const struct sb_inst *inst)
{
    return stacks->by_function[sb_function_at(stacks->flow, inst)->inst->id];
}

void sb_plan_calls(struct sb_stacks *stacks, struct sb_viewer *viewer)
{
    struct sb_flow *flow = stacks->flow;
    for (size_t i = flow->sorted.count; stacks->by_function && i--;) {
        const struct sb_function *function = flow->sorted.items[i];
        struct sb_callee *callee = stacks->by_function[function->inst->id];
        if (!callee)
            continue;
        callee->parameters = (uint32_t)function->parameters.count;
        callee->has_unknown_callers =
            function->has_unknown_callers || callee->parameters >= MAX_PARAMETERS;
        for (size_t n = 0; !callee->has_unknown_callers && n < function->callers.count; n++)
            sb_need_callers(stacks, sb_function_at(flow, function->callers.items[n]));
    }
    for (size_t i = 0; stacks->by_function && i < flow->sorted.count; i++) {
        const struct sb_function *function = flow->sorted.items[i];
        struct sb_callee *callee = stacks->by_function[function->inst->id];
        if (!callee || callee->has_unknown_callers)
            continue;
        SB_EACH (inst, function->callers)
            add_call(stacks, callee,
                     (struct sb_call){*inst, sb_view_at(viewer, *inst, *inst, NULL),
                                      .within = callee_around(stacks, *inst)},
                     function->callers.count > 1);
    }
}

struct sb_callee sb_plan_site(struct sb_stacks *stacks, const struct sb_inst *inst,
                              struct sb_view view, bool with_callers)
{
    struct sb_callee callee = {0};
    add_call(
        stacks, &callee,
        (struct sb_call){inst, view, .within = with_callers ? callee_around(stacks, inst) : NULL},
        false);
    return callee;
}
