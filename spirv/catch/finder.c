#include "spirv/catch/finder.h"

static bool is_whole(const struct sb_value_type *value_type)
{
    if (value_type->form == SB_FORM_OPAQUE || value_type->shown != value_type->length)
        return false;
    if (value_type->form == SB_FORM_SCALAR || value_type->element)
        return value_type->form == SB_FORM_SCALAR || is_whole(value_type->element);
    for (uint32_t i = 0; i < value_type->shown; i++)
        if (!is_whole(value_type->members[i].value_type))
            return false;
    return value_type->scalars;
}

const struct sb_value_type *sb_shadowed_type(struct sb_finder *finder, uint32_t type)
{
    static const struct sb_value_type none;
    if (!sb_definition(finder->module, type))
        return NULL;
    if (!finder->by_type[type]) {
        const struct sb_value_type *value_type = sb_stored_value_type(&finder->value_types, type);
        finder->by_type[type] = is_whole(value_type) ? value_type : &none;
    }
    return finder->by_type[type] == &none ? NULL : finder->by_type[type];
}

const struct sb_value_type *sb_shadowed_type_of(struct sb_finder *finder, uint32_t id)
{
    const struct sb_inst *type = sb_type_of(finder->module, id);
    return type ? sb_shadowed_type(finder, type->id) : NULL;
}

struct sb_suspect *sb_add_suspect(struct sb_finder *finder, struct sb_suspect suspect)
{
    struct sb_suspect *added = sb_copy(finder->lasting, &suspect, 1, sizeof suspect);
    SB_PUSH(finder->lasting, finder->checks->suspects[sb_family_of(suspect.check)], added);
    return added;
}

void sb_add_operand(struct sb_finder *finder, struct sb_capture *capture,
                    struct sb_captured operand)
{
    if (!operand.value_type || capture->count == SB_MAX_OPERANDS)
        sb_arena_fail(finder->scratch, "an instruction has operands of the wrong kind");
    capture->words += operand.is_constant ? 0 : operand.value_type->words;
    capture->operands[capture->count++] = operand;
}

void sb_capture_value(struct sb_finder *finder, struct sb_capture *capture, uint32_t id)
{
    struct sb_captured operand = {sb_shadowed_type_of(finder, id), .id = id};
    const struct sb_inst *constant = sb_definition_as(finder->module, id, SpvOpConstant);
    operand.is_constant = constant && operand.value_type && operand.value_type->width == 32;
    operand.constant = operand.is_constant ? constant->words[3] : 0;
    sb_add_operand(finder, capture, operand);
}
