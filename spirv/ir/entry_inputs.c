#include "spirv/ir/entry_inputs.h"

struct input {
    uint32_t variable, type;
    uint32_t member; /* a constant's id, if the variable is a block */
};

static const struct sb_inst *pointee_of_input(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *variable = sb_definition_as(module, id, SpvOpVariable);
    if (!variable || variable->words[3] != SpvStorageClassInput)
        return NULL;
    const struct sb_inst *pointer = sb_definition_as(module, variable->words[1], SpvOpTypePointer);
    return pointer ? sb_definition(module, pointer->words[3]) : NULL;
}

static struct input find_decorated(struct sb_entry_inputs *inputs, const struct sb_inst *decoration)
{
    struct sb_builder *b = inputs->b;
    const struct sb_inst *entry = inputs->entry->inst;
    uint32_t target = decoration->words[1];
    if (sb_definition_as(b->module, target, SpvOpDecorationGroup))
        sb_arena_fail(b->arena, "it declares a built-in through a decoration group");

    for (uint32_t word = inputs->entry->first_interface_word; word < entry->length; word++) {
        uint32_t variable = entry->words[word];
        const struct sb_inst *pointee = pointee_of_input(b->module, variable);
        if (pointee && decoration->op == SpvOpDecorate && variable == target)
            return (struct input){variable, pointee->id, 0};
        if (pointee && decoration->op == SpvOpMemberDecorate && pointee->id == target)
            return (struct input){variable, sb_word(pointee, (size_t)decoration->words[2] + 2),
                                  sb_uint(b, decoration->words[2])};
    }
    return (struct input){0};
}

/* An entry point may have each built-in once, so one that it has is reused with its own type. */
static struct input find_builtin(struct sb_entry_inputs *inputs, SpvBuiltIn builtin, uint32_t type)
{
    struct sb_builder *b = inputs->b;
    struct sb_insts annotations = sb_section(b->module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations) {
        size_t at = inst->op == SpvOpDecorate ? 2 : inst->op == SpvOpMemberDecorate ? 3 : 0;
        if (!at || inst->words[at] != SpvDecorationBuiltIn || sb_word(inst, at + 1) != builtin)
            continue;
        struct input input = find_decorated(inputs, inst);
        if (input.variable)
            return input;
    }

    uint32_t variable = sb_new_id(b);
    uint32_t pointer_type = SB_TYPE(b, SpvOpTypePointer, SpvStorageClassInput, type);
    SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpVariable, pointer_type, variable, SpvStorageClassInput);
    SB_DECORATE(b, variable, SpvDecorationBuiltIn, builtin);
    bool is_integer = builtin != SpvBuiltInFragCoord && builtin != SpvBuiltInHelperInvocation &&
                      builtin != SpvBuiltInFrontFacing;
    if (is_integer && inputs->entry->model == SpvExecutionModelFragment)
        SB_DECORATE(b, variable, SpvDecorationFlat);
    SB_PUSH(b->arena, inputs->added, variable);
    return (struct input){variable, type, 0};
}

uint32_t sb_load_built_in(struct sb_entry_inputs *inputs, SpvBuiltIn builtin, uint32_t *type)
{
    struct sb_builder *b = inputs->b;
    struct input *input = SB_MEMO(b->arena, &inputs->found, struct input, builtin);
    if (!input->variable)
        *input = find_builtin(inputs, builtin, *type);
    *type = input->type;
    uint32_t pointer = input->variable;
    if (input->member)
        pointer =
            SB_VALUE(b, SpvOpAccessChain, SB_TYPE(b, SpvOpTypePointer, SpvStorageClassInput, *type),
                     pointer, input->member);
    return SB_VALUE(b, SpvOpLoad, *type, pointer);
}

uint32_t sb_load_is_helper(struct sb_entry_inputs *inputs)
{
    struct sb_builder *b = inputs->b;
    /* The built-in does not follow a demotion. */
    if (sb_has_capability(b->module, SpvCapabilityDemoteToHelperInvocation))
        return sb_value(b, SpvOpIsHelperInvocationEXT, sb_bool_type(b), NULL, 0);
    uint32_t type = sb_bool_type(b);
    return sb_load_built_in(inputs, SpvBuiltInHelperInvocation, &type);
}

static uint32_t vector_of(struct sb_builder *b, uint32_t scalar, uint32_t components)
{
    return components == 1 ? scalar : SB_TYPE(b, SpvOpTypeVector, scalar, components);
}

void sb_load_id(struct sb_entry_inputs *inputs, const struct sb_invocation_id *id, uint32_t *words)
{
    struct sb_builder *b = inputs->b;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t scalar = id->kind == SB_FLOAT ? SB_TYPE(b, SpvOpTypeFloat, 32) : uint_type;
    uint32_t type = vector_of(b, scalar, id->components);
    uint32_t bits = sb_load_built_in(inputs, id->builtin, &type);
    uint32_t bits_type = vector_of(b, uint_type, id->components);
    if (type != bits_type)
        bits = SB_VALUE(b, SpvOpBitcast, bits_type, bits);
    for (uint32_t i = 0; i < id->components; i++)
        words[i] =
            id->components == 1 ? bits : SB_VALUE(b, SpvOpCompositeExtract, uint_type, bits, i);
}

void sb_finish_entry_point(struct sb_entry_inputs *inputs)
{
    struct sb_builder *b = inputs->b;
    const struct sb_entry_point *kept = inputs->entry;
    SB_EACH (entry, b->module->entry_points)
        if (entry != kept)
            sb_remove(b, entry->inst);
    struct sb_insts modes = sb_section(b->module, SB_SECTION_EXECUTION_MODES);
    SB_EACH (inst, modes) {
        if (sb_word(inst, 1) != kept->function) {
            sb_remove(b, inst);
        } else if (inputs->wrapper) {
            uint32_t *words = sb_copy(b->arena, inst->words, inst->length, sizeof *words);
            words[1] = inputs->wrapper;
            sb_replace(b, inst);
            sb_emit(b, inst->op, words + 1, inst->length - 1U);
        }
    }

    struct sb_words operands = {0};
    for (uint32_t word = 1; word < kept->inst->length; word++)
        SB_PUSH(b->arena, operands,
                word == 2 ? sb_entry_function(inputs) : kept->inst->words[word]);
    SB_EACH (variable, inputs->added)
        SB_PUSH(b->arena, operands, *variable);
    sb_replace(b, kept->inst);
    sb_emit(b, SpvOpEntryPoint, operands.items, operands.count);
}
