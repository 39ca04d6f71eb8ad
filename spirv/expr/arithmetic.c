#include "spirv/expr/arithmetic.h"

#include <string.h>

static const struct sb_number truth = {SB_BOOL, 32, 0};

struct sb_operand sb_refuse(struct sb_arithmetic *a, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!a->fault)
        a->fault = sb_vformat(a->b->arena, format, arguments);
    va_end(arguments);
    return (struct sb_operand){truth, .is_literal = true, .count = 1};
}

uint32_t sb_operand_type(struct sb_builder *b, struct sb_number type)
{
    if (type.kind == SB_BOOL)
        return sb_bool_type(b);
    return sb_is_float(type.kind) ? SB_TYPE(b, SpvOpTypeFloat, type.width)
                                  : SB_TYPE(b, SpvOpTypeInt, type.width, 0);
}

static uint32_t negation(struct sb_builder *b, uint32_t value)
{
    return SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), value);
}

uint32_t sb_both(struct sb_builder *b, uint32_t left, uint32_t right)
{
    return left && right ? sb_test(b, SpvOpLogicalAnd, left, right) : left | right;
}

static double literal_as_double(struct sb_number literal)
{
    if (sb_is_float(literal.kind))
        return sb_as_double(literal);
    return literal.kind == SB_SIGNED ? (double)sb_as_signed(literal) : (double)literal.bits;
}

static uint32_t literal_as(struct sb_builder *b, struct sb_number literal, struct sb_number to)
{
    uint64_t bits = literal.bits;
    if (to.kind == SB_BOOL)
        return sb_test(b, SpvOpINotEqual, sb_uint(b, (uint32_t)bits), sb_uint(b, 0));
    if (to.kind == SB_DOUBLE) {
        double value = literal_as_double(literal);
        memcpy(&bits, &value, sizeof value);
    } else if (to.kind == SB_FLOAT) {
        float value = (float)literal_as_double(literal);
        uint32_t word = 0;
        memcpy(&word, &value, sizeof value);
        bits = word;
    }
    return sb_constant(b, sb_operand_type(b, to), to.width, bits);
}

static bool needs_64_bits(struct sb_number literal)
{
    return literal.bits > UINT32_MAX &&
           (literal.kind == SB_UNSIGNED || sb_as_signed(literal) < INT32_MIN ||
            sb_as_signed(literal) > 0);
}

/* A literal counts as 32 bits wide. */
static struct sb_number own_type(struct sb_operand operand)
{
    struct sb_number type = operand.type;
    if (!operand.is_literal)
        return type;
    if (type.kind == SB_SIGNED && sb_as_signed(type) > INT32_MAX && type.bits <= UINT32_MAX)
        type.kind = SB_UNSIGNED;
    return (struct sb_number){type.kind == SB_DOUBLE ? SB_FLOAT : type.kind, 32, 0};
}

static struct sb_operand convert(struct sb_arithmetic *a, struct sb_operand operand,
                                 struct sb_number to)
{
    struct sb_builder *b = a->b;
    struct sb_number from = operand.type;
    if (operand.is_literal && !sb_is_float(to.kind) && to.width < 64 && needs_64_bits(from))
        return sb_refuse(a, "a number does not fit in 32 bits");
    SpvOp op = SpvOpNop;
    if (sb_is_float(to.kind) && !sb_is_float(from.kind))
        op = from.kind == SB_SIGNED ? SpvOpConvertSToF : SpvOpConvertUToF;
    else if (from.width != to.width)
        op = sb_is_float(to.kind)     ? SpvOpFConvert
             : from.kind == SB_SIGNED ? SpvOpSConvert
                                      : SpvOpUConvert;
    for (uint32_t i = 0; i < operand.count; i++) {
        if (operand.is_literal)
            operand.ids[i] = literal_as(b, from, to);
        else if (op != SpvOpNop)
            operand.ids[i] = SB_VALUE(b, op, sb_operand_type(b, to), operand.ids[i]);
    }
    operand.type = to;
    operand.is_literal = false;
    return operand;
}

/* Gives a literal its ids. */
static struct sb_operand settle(struct sb_arithmetic *a, struct sb_operand operand)
{
    return convert(a, operand, own_type(operand));
}

struct sb_operand sb_as_truth(struct sb_arithmetic *a, struct sb_operand operand, const char *user)
{
    if (operand.type.kind != SB_BOOL || operand.count != 1)
        operand = sb_refuse(a, "%s needs one bool, such as a comparison", user);
    return settle(a, operand);
}

static struct sb_number common_type(struct sb_number left, struct sb_number right)
{
    if (left.kind == SB_DOUBLE || right.kind == SB_DOUBLE)
        return (struct sb_number){SB_DOUBLE, 64, 0};
    if (left.kind == SB_FLOAT || right.kind == SB_FLOAT)
        return (struct sb_number){SB_FLOAT, 32, 0};
    if (left.width != right.width)
        return left.width > right.width ? left : right;
    return left.kind == SB_UNSIGNED ? left : right;
}

/* By the bits, since a driver may assume that OpIsNan and OpIsInf are false. */
static uint32_t classify(struct sb_builder *b, uint32_t value, uint32_t width, bool wants_nan)
{
    uint32_t uint_type = sb_uint_type(b);
    uint32_t high = 0;
    if (width == 64) {
        uint32_t pair = SB_VALUE(b, SpvOpBitcast, SB_TYPE(b, SpvOpTypeVector, uint_type, 2), value);
        uint32_t low = SB_VALUE(b, SpvOpCompositeExtract, uint_type, pair, 0);
        uint32_t any_low = sb_test(b, SpvOpINotEqual, low, sb_uint(b, 0));
        uint32_t sticky =
            SB_VALUE(b, SpvOpSelect, uint_type, any_low, sb_uint(b, 1), sb_uint(b, 0));
        high = SB_VALUE(b, SpvOpCompositeExtract, uint_type, pair, 1);
        high = SB_VALUE(b, SpvOpBitwiseOr, uint_type, high, sticky);
    } else {
        high = SB_VALUE(b, SpvOpBitcast, uint_type, value);
    }
    uint32_t magnitude = SB_VALUE(b, SpvOpBitwiseAnd, uint_type, high, sb_uint(b, INT32_MAX));
    return sb_test(b, wants_nan ? SpvOpUGreaterThan : SpvOpIEqual, magnitude,
                   sb_uint(b, width == 64 ? 0x7ff00000 : 0x7f800000));
}

static struct sb_operand fold(struct sb_builder *b, struct sb_operand operand, SpvOp op)
{
    while (operand.count > 1)
        operand.ids[0] = sb_test(b, op, operand.ids[0], operand.ids[--operand.count]);
    operand.type = truth;
    return operand;
}

struct sb_operand sb_apply_unary(struct sb_arithmetic *a, const struct sb_expression *node,
                                 struct sb_operand operand)
{
    struct sb_builder *b = a->b;
    bool is_float = sb_is_float(operand.type.kind);
    if (node->op == SB_NOT) {
        operand = sb_as_truth(a, operand, node->text);
        operand.ids[0] = negation(b, operand.ids[0]);
        return operand;
    }
    if (node->op == SB_NEGATE ? operand.type.kind == SB_BOOL : !is_float)
        return sb_refuse(a, "%s needs a %s", node->text,
                         node->op == SB_NEGATE ? "number" : "float");
    if (node->op == SB_NEGATE && operand.is_literal) {
        operand.type.bits =
            is_float ? operand.type.bits ^ UINT64_C(1) << 63 : 0 - operand.type.bits;
        operand.type.kind = is_float ? SB_DOUBLE : SB_SIGNED;
        return operand;
    }
    operand = settle(a, operand);
    for (uint32_t i = 0; i < operand.count; i++)
        operand.ids[i] =
            node->op == SB_NEGATE
                ? SB_VALUE(b, is_float ? SpvOpFNegate : SpvOpSNegate,
                           sb_operand_type(b, operand.type), operand.ids[i])
                : classify(b, operand.ids[i], operand.type.width, node->op == SB_IS_NAN);
    return node->op == SB_NEGATE ? operand : fold(b, operand, SpvOpLogicalOr);
}

/* The right side's bad index does not count where the left side has decided. */
static struct sb_operand logical(struct sb_arithmetic *a, const struct sb_expression *node,
                                 struct sb_operand left, struct sb_operand right)
{
    struct sb_builder *b = a->b;
    left = sb_as_truth(a, left, node->text);
    right = sb_as_truth(a, right, node->text);
    if (right.valid) {
        uint32_t decided = node->op == SB_OR ? left.ids[0] : negation(b, left.ids[0]);
        left.valid = sb_both(b, left.valid, sb_test(b, SpvOpLogicalOr, decided, right.valid));
    }
    left.ids[0] =
        sb_test(b, node->op == SB_OR ? SpvOpLogicalOr : SpvOpLogicalAnd, left.ids[0], right.ids[0]);
    return left;
}

/* Dividing by 0, or the least integer by -1, is undefined behaviour, so neither may run. */
static uint32_t safe_divisor(struct sb_builder *b, struct sb_operand *left, uint32_t component,
                             uint32_t divisor)
{
    uint32_t type = sb_operand_type(b, left->type);
    uint32_t width = left->type.width;
    uint32_t safe = sb_test(b, SpvOpINotEqual, divisor, sb_constant(b, type, width, 0));
    if (left->type.kind == SB_SIGNED) {
        uint32_t not_least = sb_test(b, SpvOpINotEqual, left->ids[component],
                                     sb_constant(b, type, width, UINT64_C(1) << (width - 1)));
        uint32_t not_minus_one =
            sb_test(b, SpvOpINotEqual, divisor, sb_constant(b, type, width, UINT64_MAX));
        safe = sb_both(b, safe, sb_test(b, SpvOpLogicalOr, not_least, not_minus_one));
    }
    left->valid = sb_both(b, left->valid, safe);
    return SB_VALUE(b, SpvOpSelect, type, safe, divisor, sb_constant(b, type, width, 1));
}

/* Vulkan leaves OpSRem of a negative number undefined. */
static uint32_t signed_remainder(struct sb_builder *b, uint32_t type, uint32_t left, uint32_t right)
{
    uint32_t quotient = SB_VALUE(b, SpvOpSDiv, type, left, right);
    uint32_t product = SB_VALUE(b, SpvOpIMul, type, quotient, right);
    return SB_VALUE(b, SpvOpISub, type, left, product);
}

static SpvOp opcode(enum sb_operator op, enum sb_scalar_kind kind)
{
    static const SpvOp table[][4] = {
        [SB_EQUAL] = {SpvOpLogicalEqual, SpvOpIEqual, SpvOpIEqual, SpvOpFOrdEqual},
        [SB_NOT_EQUAL] = {SpvOpLogicalNotEqual, SpvOpINotEqual, SpvOpINotEqual,
                          SpvOpFUnordNotEqual},
        [SB_LESS_EQUAL] = {0, SpvOpULessThanEqual, SpvOpSLessThanEqual, SpvOpFOrdLessThanEqual},
        [SB_GREATER_EQUAL] = {0, SpvOpUGreaterThanEqual, SpvOpSGreaterThanEqual,
                              SpvOpFOrdGreaterThanEqual},
        [SB_LESS] = {0, SpvOpULessThan, SpvOpSLessThan, SpvOpFOrdLessThan},
        [SB_GREATER] = {0, SpvOpUGreaterThan, SpvOpSGreaterThan, SpvOpFOrdGreaterThan},
        [SB_ADD] = {0, SpvOpIAdd, SpvOpIAdd, SpvOpFAdd},
        [SB_SUBTRACT] = {0, SpvOpISub, SpvOpISub, SpvOpFSub},
        [SB_MULTIPLY] = {0, SpvOpIMul, SpvOpIMul, SpvOpFMul},
        [SB_DIVIDE] = {0, SpvOpUDiv, SpvOpSDiv, SpvOpFDiv},
        [SB_REMAINDER] = {0, SpvOpUMod, SpvOpSRem, SpvOpFRem},
    };
    return table[op][sb_is_float(kind) ? 3 : kind];
}

struct sb_operand sb_apply_binary(struct sb_arithmetic *a, const struct sb_expression *node,
                                  struct sb_operand left, struct sb_operand right)
{
    struct sb_builder *b = a->b;
    if (node->op <= SB_AND)
        return logical(a, node, left, right);
    bool compares = node->op <= SB_GREATER;
    bool is_bool = left.type.kind == SB_BOOL;
    uint32_t count = left.count > right.count ? left.count : right.count;
    if (is_bool != (right.type.kind == SB_BOOL) || (is_bool && node->op > SB_NOT_EQUAL))
        return sb_refuse(a, "%s cannot take a bool here", node->text);
    if (left.count != right.count && left.count > 1 && right.count > 1)
        return sb_refuse(a, "%s has vectors of %u and %u components", node->text, left.count,
                         right.count);
    if (compares && node->op > SB_NOT_EQUAL && count > 1)
        return sb_refuse(a, "%s needs scalars; choose a component, such as .x", node->text);

    struct sb_number type = common_type(own_type(left), own_type(right));
    left = convert(a, left, type);
    right = convert(a, right, type);
    if (a->fault)
        return left;
    for (; left.count < count; left.count++)
        left.ids[left.count] = left.ids[0];
    left.valid = sb_both(b, left.valid, right.valid);
    SpvOp op = opcode(node->op, type.kind);
    uint32_t result_type = sb_operand_type(b, compares ? truth : type);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = right.ids[right.count > 1 ? i : 0];
        if (node->op >= SB_DIVIDE && !sb_is_float(type.kind))
            other = safe_divisor(b, &left, i, other);
        left.ids[i] = op == SpvOpSRem ? signed_remainder(b, result_type, left.ids[i], other)
                                      : SB_VALUE(b, op, result_type, left.ids[i], other);
    }
    return compares ? fold(b, left, node->op == SB_EQUAL ? SpvOpLogicalAnd : SpvOpLogicalOr) : left;
}
