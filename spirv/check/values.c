/* Whether a DebugValue or DebugDeclare fits the type of its variable. Compilers lower types in many
 * ways, so only what no lowering explains is a finding. */
#include "spirv/check/checker.h"

#define INFO(name) NonSemanticShaderDebugInfo100##name
#define MAX_ALIASES 16
#define FIRST_INDEX 3
#define FIRST_MEMBER 9

static const struct sb_inst *resolve_type(const struct sb_module *module, uint32_t id)
{
    for (int depth = 0; depth < MAX_ALIASES; depth++) {
        const struct sb_inst *type = sb_definition(module, id);
        uint32_t op = sb_debug_op(module, type);
        if (op != SB_DEBUG(Typedef) && op != SB_DEBUG(TypeQualifier) &&
            op != SB_DEBUG(TypeTemplate))
            return op == SB_NOT_DEBUG ? NULL : type;
        id = sb_debug_operand(type, op == SB_DEBUG(Typedef));
    }
    return NULL;
}

/* How many parts an index chooses among; 0 if that is not known. */
static uint32_t count_parts(const struct sb_module *module, const struct sb_inst *type)
{
    uint32_t count = 0;
    switch (type->words[4]) {
    case SB_DEBUG(TypeComposite):
        return sb_debug_operand(type, FIRST_MEMBER)
                   ? type->length - SB_FIRST_DEBUG_OPERAND - FIRST_MEMBER
                   : 0;
    case SB_DEBUG(TypeVector):
    case SB_DEBUG(TypeMatrix):
        return sb_debug_number(module, type, 1);
    case SB_DEBUG(TypeArray):
        /* Compilers disagree on the order of several dimensions. */
        return !sb_debug_operand(type, 2) &&
                       sb_constant_u32(module, sb_debug_operand(type, 1), &count)
                   ? count
                   : 0;
    default:
        return 0;
    }
}

static const struct sb_inst *part_type(const struct sb_module *module, const struct sb_inst *type,
                                       uint32_t index)
{
    if (type->words[4] != SB_DEBUG(TypeComposite))
        return resolve_type(module, sb_debug_operand(type, 0));
    /* Base classes and methods in the list shift the members against the indexes. */
    const uint32_t plans[] = {0, count_parts(module, type) - 1, index};
    const struct sb_inst *member = NULL;
    for (size_t i = 0; i < SB_COUNT(plans); i++) {
        member = sb_debug_definition(
            module, sb_debug_operand(type, FIRST_MEMBER + (size_t)plans[i]), SB_DEBUG(TypeMember));
        if (!member)
            return NULL;
    }
    return resolve_type(module, sb_debug_operand(member, 1));
}

/* The type of the part that the Indexes choose; NULL if it is not known. */
static const struct sb_inst *follow_indexes(struct sb_checker *c, const struct sb_inst *type)
{
    const struct sb_module *module = c->module;
    const struct sb_inst *inst = c->subject.inst;
    for (size_t i = FIRST_INDEX; type && SB_FIRST_DEBUG_OPERAND + i < inst->length; i++) {
        uint32_t index = 0;
        uint32_t parts = count_parts(module, type);
        if (!parts || !sb_constant_u32(module, sb_debug_operand(inst, i), &index))
            return NULL;
        if (index >= parts) {
            sb_shield(c);
            sb_fault(c, SB_RULE_VALUE_INDEX, "Indexes has %u, but the parts of %s are 0 to %u",
                     index, sb_describe(module, type).text, parts - 1);
            return NULL;
        }
        type = part_type(module, type, index);
    }
    return type;
}

static bool scalar_fits(const struct sb_module *module, const struct sb_inst *described,
                        const struct sb_inst *actual)
{
    if (!described || !actual || described->words[4] != SB_DEBUG(TypeBasic))
        return true;
    uint32_t encoding = sb_debug_number(module, described, 2);
    if (encoding < INFO(Boolean) || encoding > INFO(UnsignedChar))
        return true;
    switch (actual->op) {
    case SpvOpTypeFloat:
        return encoding == INFO(Float);
    case SpvOpTypeInt: /* a bool in a buffer is an integer */
    case SpvOpTypeBool:
        return encoding != INFO(Float);
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeStruct:
        return false;
    default:
        return true;
    }
}

static bool fits(const struct sb_module *module, const struct sb_inst *described,
                 const struct sb_inst *actual)
{
    uint32_t parts = count_parts(module, described);
    bool is_scalar =
        actual->op == SpvOpTypeFloat || actual->op == SpvOpTypeInt || actual->op == SpvOpTypeBool;
    if (is_scalar && parts > 1)
        return false;
    if (described->words[4] != SB_DEBUG(TypeVector))
        return scalar_fits(module, described, actual);
    if (actual->op != SpvOpTypeVector)
        return actual->op != SpvOpTypeStruct && actual->op != SpvOpTypeMatrix;
    return (!parts || parts == actual->words[3]) &&
           scalar_fits(module, resolve_type(module, sb_debug_operand(described, 0)),
                       sb_definition(module, actual->words[2]));
}

void sb_check_value(struct sb_checker *c)
{
    const struct sb_module *module = c->module;
    const struct sb_inst *inst = c->subject.inst;
    const struct sb_inst *variable =
        sb_debug_definition(module, sb_debug_operand(inst, 0), SB_DEBUG(LocalVariable));
    if (!variable || c->subject.import->set == SB_SET_OLD_DEBUG_INFO)
        return;
    const struct sb_inst *described =
        follow_indexes(c, resolve_type(module, sb_debug_operand(variable, 1)));
    const struct sb_inst *expression =
        sb_debug_definition(module, sb_debug_operand(inst, 2), SB_DEBUG(Expression));
    if (!described || inst->words[4] != SB_DEBUG(Value) || !expression ||
        expression->length > SB_FIRST_DEBUG_OPERAND)
        return;

    const struct sb_inst *value = sb_definition(module, sb_debug_operand(inst, 1));
    const struct sb_inst *actual = sb_definition(module, value->words[1]);
    if (!actual || fits(module, described, actual))
        return;
    const char *name = sb_debug_string(module, variable, 0);
    sb_shield(c);
    sb_fault(
        c, SB_RULE_VALUE_TYPE, "Value is of %s, which does not match %s of the variable \"%.80s\"",
        sb_describe(module, actual).text, sb_describe(module, described).text, name ? name : "");
}
