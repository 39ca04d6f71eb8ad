#include "spirv/emit/slots.h"

static bool is_passed(const struct sb_slot *slot)
{
    return !slot->holder.is_global;
}

static bool is_pointer(const struct sb_slot *slot)
{
    return !slot->numbers_call && slot->holder.storage != SpvStorageClassMax;
}

static uint32_t type_of(struct sb_builder *b, const struct sb_slot *slot)
{
    return slot->numbers_call ? sb_uint_type(b) : slot->holder.type;
}

void sb_add_slot_types(struct sb_builder *b, const struct sb_callee *callee, struct sb_words *types)
{
    SB_EACH (slot, callee->slots)
        if (is_passed(slot))
            SB_PUSH(b->arena, *types, type_of(b, slot));
}

/* What holds a device address, or an array of them, must say how that address aliases. */
static bool holds_address(const struct sb_slot *slot)
{
    const struct sb_value_type *value_type = slot->holder.value_type;
    while (value_type && value_type->element)
        value_type = value_type->element;
    return value_type && value_type->kind == SB_ADDRESS;
}

const uint32_t *sb_name_slots(struct sb_builder *b, const struct sb_callee *callee,
                              const struct sb_words *parameters, size_t first)
{
    uint32_t *ids = sb_alloc(b->arena, callee->slots.count, sizeof *ids);
    for (size_t i = 0; i < callee->slots.count; i++) {
        const struct sb_slot *slot = &callee->slots.items[i];
        ids[i] = is_passed(slot) ? parameters->items[first++] : slot->holder.id;
        if (is_passed(slot) && (is_pointer(slot) || holds_address(slot)))
            SB_DECORATE(b, ids[i],
                        is_pointer(slot) && holds_address(slot) ? SpvDecorationAliasedPointer
                                                                : SpvDecorationAliased);
    }
    return ids;
}

static uint32_t dummy(struct sb_slot_passing *passing, const struct sb_function *function,
                      const struct sb_slot *slot)
{
    struct sb_builder *b = passing->b;

    if (!is_pointer(slot))
        return sb_undefined(b, type_of(b, slot));
    uint32_t *variable =
        SB_MEMO(b->arena, &passing->dummies, uint32_t, function->inst->id, slot->holder.type);
    if (*variable != 0)
        return *variable;

    const struct sb_inst *label = function->inst;
    while (label < function->end && label->op != SpvOpLabel)
        label++;
    struct sb_words *cursor = b->cursor;
    sb_insert_after(b, label);
    *variable = SB_VALUE(b, SpvOpVariable, slot->holder.type, SpvStorageClassFunction);
    if (holds_address(slot))
        SB_DECORATE(b, *variable, SpvDecorationAliasedPointer);
    b->cursor = cursor;
    return *variable;
}

static const uint32_t **slot_ids_in(struct sb_slot_passing *passing,
                                    const struct sb_function *function)
{
    return SB_MEMO(passing->b->arena, &passing->slot_ids, const uint32_t *, function->inst->id);
}

void sb_add_slot_arguments(struct sb_slot_passing *passing, const struct sb_inst *inst,
                           const struct sb_callee *callee, const struct sb_call *call,
                           struct sb_words *arguments)
{
    struct sb_builder *b = passing->b;
    const struct sb_function *function = sb_function_at(passing->stacks->flow, inst);
    uint32_t *given = sb_alloc(b->arena, callee->slots.count, sizeof *given);
    if (call && callee->calls.count > 1)
        given[0] = sb_uint(b, (uint32_t)(call - callee->calls.items));
    for (size_t i = 0; call && i < call->view.holders.count; i++)
        if (call->holder_slots[i] != SB_NO_SLOT)
            given[call->holder_slots[i]] = call->view.holders.items[i].id;
    for (size_t i = 0; call && call->within && i < call->within->slots.count; i++)
        if (call->inherited_slots[i] != SB_NO_SLOT)
            given[call->inherited_slots[i]] = (*slot_ids_in(passing, function))[i];
    for (size_t i = 0; i < callee->slots.count; i++)
        if (is_passed(&callee->slots.items[i]))
            SB_PUSH(b->arena, *arguments,
                    given[i] ? given[i] : dummy(passing, function, &callee->slots.items[i]));
}

/* A slot may now point to the same variable as one of these, which both must declare. */
static void let_parameters_alias(struct sb_builder *b, const struct sb_function *function,
                                 const bool *is_decorated)
{
    SB_EACH (parameter, function->parameters) {
        const struct sb_inst *type =
            sb_definition_as(b->module, (*parameter)->words[1], SpvOpTypePointer);
        if (type && type->words[2] == SpvStorageClassFunction && !is_decorated[(*parameter)->id])
            SB_DECORATE(b, (*parameter)->id, SpvDecorationAliased);
    }
}

static const bool *find_aliasing_decorations(struct sb_builder *b)
{
    bool *is_decorated = sb_alloc(b->arena, b->module->id_count, sizeof *is_decorated);
    struct sb_insts annotations = sb_section(b->module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations)
        if (inst->op == SpvOpDecorate && inst->words[1] < b->module->id_count &&
            (inst->words[2] == SpvDecorationAliased || inst->words[2] == SpvDecorationRestrict))
            is_decorated[inst->words[1]] = true;
    return is_decorated;
}

static void add_parameters(struct sb_slot_passing *passing, const struct sb_function *function,
                           const struct sb_callee *callee, const bool *is_decorated)
{
    struct sb_builder *b = passing->b;
    const struct sb_inst *inst = function->inst;
    struct sb_words signature = {0};
    SB_PUSH(b->arena, signature, inst->words[1]);
    SB_EACH (parameter, function->parameters)
        SB_PUSH(b->arena, signature, (*parameter)->words[1]);
    size_t first = signature.count;
    sb_add_slot_types(b, callee, &signature);
    if (signature.count > first) {
        uint32_t type = sb_type(b, SpvOpTypeFunction, signature.items, signature.count);
        sb_replace(b, inst);
        /* It writes to memory now, whatever it promised. */
        uint32_t control =
            inst->words[3] & ~(uint32_t)(SpvFunctionControlPureMask | SpvFunctionControlConstMask);
        SB_EMIT(b, SpvOpFunction, inst->words[1], inst->id, control, type);
        if (function->parameters.count)
            sb_insert_after(b, function->parameters.items[function->parameters.count - 1]);
        for (size_t i = first; i < signature.count; i++)
            signature.items[i] = sb_value(b, SpvOpFunctionParameter, signature.items[i], NULL, 0);
        let_parameters_alias(b, function, is_decorated);
    }
    *slot_ids_in(passing, function) = sb_name_slots(b, callee, &signature, first);
}

static void add_arguments(struct sb_slot_passing *passing, const struct sb_inst *inst,
                          const struct sb_callee *callee, const struct sb_call *call)
{
    struct sb_builder *b = passing->b;
    struct sb_words operands = {0};
    for (size_t word = 1; word < inst->length; word++)
        SB_PUSH(b->arena, operands, inst->words[word]);
    sb_add_slot_arguments(passing, inst, callee, call, &operands);
    sb_replace(b, inst);
    sb_emit(b, SpvOpFunctionCall, operands.items, operands.count);
}

void sb_pass_slots_down(struct sb_slot_passing *passing)
{
    const struct sb_flow *flow = passing->stacks->flow;
    struct sb_callee *const *callees = passing->stacks->by_function;
    if (!callees)
        return;
    const bool *is_decorated = find_aliasing_decorations(passing->b);
    SB_EACH (function, flow->sorted) {
        const struct sb_callee *callee = callees[(*function)->inst->id];
        if (!callee)
            continue;
        add_parameters(passing, *function, callee, is_decorated);
        SB_EACH (call, callee->calls)
            add_arguments(passing, call->inst, callee, call);
    }
    /* Other entry points' functions stay in the module, and must still be valid. */
    SB_EACH (function, flow->functions) {
        for (size_t i = 0; !(*function)->reached && i < (*function)->calls.count; i++) {
            const struct sb_inst *inst = (*function)->calls.items[i];
            if (callees[inst->words[3]])
                add_arguments(passing, inst, callees[inst->words[3]], NULL);
        }
    }
}
