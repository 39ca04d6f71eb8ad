#include "spirv/expr/host_operations.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

/* Of the highest or the lowest bit that is set; -1 if none is. */
static uint64_t place_of_bit(uint32_t bits, bool highest)
{
    uint64_t found = UINT64_MAX;
    for (uint32_t i = 0; i < 32; i++)
        if (bits >> i & 1 && (highest || found == UINT64_MAX))
            found = i;
    return found;
}

static uint64_t count_bits(uint64_t bits)
{
    uint64_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static uint64_t on_integers(uint32_t op, struct sb_number left, struct sb_number right)
{
    uint64_t a = sb_as_unsigned(left);
    uint64_t b = sb_as_unsigned(right);
    int64_t signed_a = sb_as_signed(left);
    int64_t signed_b = sb_as_signed(right);
    switch (op) {
    case SpvOpLogicalNot:
        return !a;
    case SpvOpNot:
        return ~a;
    case SpvOpSNegate:
        return 0 - a;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr:
        return a | b;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd:
        return a & b;
    case SpvOpBitwiseXor:
        return a ^ b;
    case SpvOpLogicalEqual:
    case SpvOpIEqual:
        return a == b;
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual:
        return a != b;
    case SpvOpULessThan:
        return a < b;
    case SpvOpULessThanEqual:
        return a <= b;
    case SpvOpUGreaterThan:
        return a > b;
    case SpvOpUGreaterThanEqual:
        return a >= b;
    case SpvOpSLessThan:
        return signed_a < signed_b;
    case SpvOpSLessThanEqual:
        return signed_a <= signed_b;
    case SpvOpSGreaterThan:
        return signed_a > signed_b;
    case SpvOpSGreaterThanEqual:
        return signed_a >= signed_b;
    case SpvOpIAdd:
        return a + b;
    case SpvOpISub:
        return a - b;
    case SpvOpIMul:
        return a * b;
    case SpvOpUDiv:
        return a / b;
    case SpvOpSDiv:
        return (uint64_t)(signed_a / signed_b);
    case SpvOpShiftLeftLogical:
        return a << b;
    case SpvOpShiftRightLogical:
        return a >> b;
    case SpvOpShiftRightArithmetic:
        return signed_a < 0 ? ~(~(uint64_t)signed_a >> b) : a >> b;
    case SpvOpSConvert:
        return (uint64_t)signed_a;
    case SpvOpBitCount:
        return count_bits(a);
    case SB_STANDARD + GLSLstd450SAbs:
        return signed_a < 0 ? 0 - a : a;
    case SB_STANDARD + GLSLstd450FindILsb:
        return place_of_bit((uint32_t)a, false);
    case SB_STANDARD + GLSLstd450FindUMsb:
        return place_of_bit((uint32_t)a, true);
    default:
        return a;
    }
}

/* A double holds more than twice a float's digits, so rounding twice gives what a float would. */
static double on_reals(uint32_t op, double a, double b)
{
    static double (*const standard[])(double) = {
        [GLSLstd450FAbs] = fabs,
        [GLSLstd450Floor] = floor,
        [GLSLstd450Ceil] = ceil,
        [GLSLstd450Trunc] = trunc,
        [GLSLstd450RoundEven] = nearbyint,
        [GLSLstd450Sqrt] = sqrt,
        [GLSLstd450Exp] = exp,
        [GLSLstd450Exp2] = exp2,
        [GLSLstd450Log] = log,
        [GLSLstd450Log2] = log2,
        [GLSLstd450Sin] = sin,
        [GLSLstd450Cos] = cos,
        [GLSLstd450Tan] = tan,
        [GLSLstd450Asin] = asin,
        [GLSLstd450Acos] = acos,
        [GLSLstd450Atan] = atan,
    };
    switch (op) {
    case SpvOpFConvert:
        return a;
    case SpvOpFNegate:
        return -a;
    case SpvOpFAdd:
        return a + b;
    case SpvOpFSub:
        return a - b;
    case SpvOpFMul:
        return a * b;
    case SpvOpFDiv:
        return a / b;
    case SB_STANDARD + GLSLstd450Pow: /* GPUs take the logarithm */
        return a < 0 ? (double)NAN : pow(a, b);
    case SB_STANDARD + GLSLstd450Atan2:
        return atan2(a, b);
    default:
        return standard[op - SB_STANDARD](a);
    }
}

static uint64_t from_reals(uint32_t op, struct sb_number result, double a, double b)
{
    switch (op) {
    case SpvOpFOrdEqual:
        return a == b;
    case SpvOpFUnordNotEqual:
        return a != b;
    case SpvOpFOrdLessThan:
        return a < b;
    case SpvOpFOrdLessThanEqual:
        return a <= b;
    case SpvOpFOrdGreaterThan:
        return a > b;
    case SpvOpFOrdGreaterThanEqual:
        return a >= b;
    case SpvOpConvertFToS:
        return (uint64_t)(int64_t)a;
    case SpvOpConvertFToU:
        return (uint64_t)a;
    default:
        return sb_real_number(result.kind, on_reals(op, a, b)).bits;
    }
}

uint64_t sb_carry_out(uint32_t op, struct sb_number result, const struct sb_number operands[3])
{
    struct sb_number first = operands[0];
    if (op == SpvOpSelect)
        return operands[first.bits ? 1 : 2].bits;
    if (op == SpvOpBitcast || op == SB_LOW_WORD || op == SB_HIGH_WORD)
        return op == SB_HIGH_WORD ? first.bits >> 32 : first.bits;
    if (sb_is_float(first.kind))
        return from_reals(op, result, sb_as_double(first), sb_as_double(operands[1]));
    if (op != SpvOpConvertSToF && op != SpvOpConvertUToF)
        return on_integers(op, first, operands[1]);
    bool is_signed = op == SpvOpConvertSToF;
    if (result.kind == SB_FLOAT)
        return sb_real_number(SB_FLOAT, is_signed ? (float)sb_as_signed(first) : (float)first.bits)
            .bits;
    return sb_real_number(SB_DOUBLE, is_signed ? (double)sb_as_signed(first) : (double)first.bits)
        .bits;
}
