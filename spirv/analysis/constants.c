#include "spirv/analysis/constants.h"

struct sb_constants {
    const struct sb_module *module;
    struct {
        bool known;
        uint32_t value;
    } ids[];
};

bool sb_constant_value(const struct sb_constants *constants, uint32_t id, uint32_t *value)
{
    if (id >= constants->module->id_count || !constants->ids[id].known)
        return false;
    *value = constants->ids[id].value;
    return true;
}

static bool binary(SpvOp op, uint32_t left, uint32_t right, uint32_t *value)
{
    /* Signed and unsigned operations agree on these, and no length or index needs more. */
    bool is_plain = left <= INT32_MAX && right <= INT32_MAX;
    switch (op) {
    case SpvOpIAdd:
        return *value = left + right, true;
    case SpvOpISub:
        return *value = left - right, true;
    case SpvOpIMul:
        return *value = left * right, true;
    case SpvOpUDiv:
    case SpvOpSDiv:
        return is_plain && right && (*value = left / right, true);
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        return is_plain && right && (*value = left % right, true);
    case SpvOpShiftLeftLogical:
        return right < 32 && (*value = left << right, true);
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return is_plain && right < 32 && (*value = left >> right, true);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return *value = left & right, true;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return *value = left | right, true;
    case SpvOpIEqual:
        return *value = left == right, true;
    case SpvOpINotEqual:
        return *value = left != right, true;
    case SpvOpULessThan:
    case SpvOpSLessThan:
        return *value = left < right, is_plain;
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
        return *value = left > right, is_plain;
    default:
        return false;
    }
}

static bool operation(const struct sb_constants *constants, const struct sb_inst *inst,
                      uint32_t *value)
{
    SpvOp op = inst->words[3];
    if (op == SpvOpCompositeExtract) {
        const struct sb_inst *whole = sb_definition(constants->module, sb_word(inst, 4));
        return whole && inst->length == 6 &&
               (whole->op == SpvOpConstantComposite || whole->op == SpvOpSpecConstantComposite) &&
               sb_constant_value(constants, sb_word(whole, (size_t)inst->words[5] + 3), value);
    }
    uint32_t left = 0;
    uint32_t right = 0;
    if (!sb_constant_value(constants, sb_word(inst, 4), &left))
        return false;
    if (op == SpvOpLogicalNot)
        return *value = !left, true;
    if (op == SpvOpSelect)
        return sb_constant_value(constants, sb_word(inst, left ? 5 : 6), value);
    return sb_constant_value(constants, sb_word(inst, 5), &right) && binary(op, left, right, value);
}

static bool evaluate(const struct sb_constants *constants, const struct sb_inst *inst,
                     uint32_t *value)
{
    const struct sb_inst *type = sb_type_of(constants->module, inst->id);
    if (!type || (type->op != SpvOpTypeInt && type->op != SpvOpTypeBool))
        return false;
    *value = inst->op == SpvOpConstantTrue || inst->op == SpvOpSpecConstantTrue;
    bool is_32_bits = type->op == SpvOpTypeBool || type->words[2] == 32;
    switch (inst->op) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        return true;
    case SpvOpConstant:
        return *value = inst->words[3], sb_word(inst, 4) == 0;
    case SpvOpSpecConstant:
        return *value = inst->words[3], is_32_bits;
    case SpvOpSpecConstantOp:
        return is_32_bits && operation(constants, inst, value);
    default:
        return false;
    }
}

const struct sb_constants *sb_evaluate_constants(struct sb_arena *arena,
                                                 const struct sb_shader *shader,
                                                 struct sb_specialization specialization,
                                                 struct sb_constant_rule rule)
{
    const struct sb_module *module = &shader->module;
    struct sb_constants *constants =
        sb_alloc(arena, 1, sizeof *constants + module->id_count * sizeof *constants->ids);
    constants->module = module;
    size_t passed = 0;
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals) {
        uint32_t value = 0;
        bool known = evaluate(constants, inst, &value);
        if (passed < shader->spec_constants.count &&
            shader->spec_constants.items[passed].inst == inst) {
            const struct sb_spec_constant *constant = &shader->spec_constants.items[passed++];
            known &= !sb_is_debug_constant(shader, constant, rule);
            SB_EACH (given, specialization)
                if (constant->decoration && given->spec_id == constant->decoration->words[3])
                    value = inst->op == SpvOpSpecConstant ? given->value : given->value != 0;
        }
        if (known) {
            constants->ids[inst->id].known = true;
            constants->ids[inst->id].value = value;
        }
    }
    return constants;
}
