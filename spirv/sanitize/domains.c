/* Tests the operands, since an undefined result may look like any other. */
#include "spirv/sanitize/sanitizer.h"

#define FLOAT_DIGITS 24
#define DOUBLE_DIGITS 53

struct operand {
    uint32_t id, type;
    uint32_t width; /* as the module has it; `type` has at least 32 */
};

struct test {
    struct sb_sanitizer *s;
    struct sb_builder *b;
    const struct sb_inst *inst;
    uint32_t first, scalar;
};

static struct operand operand_at(const struct test *t, uint32_t place, SpvOp widening)
{
    uint32_t id = sb_word(t->inst, t->first + place);
    struct operand operand = {.id = sb_scalar_of(t->s, id, t->scalar)};
    const struct sb_value_type *type =
        sb_find_scalar(sb_shadowed_type_of(t->s->finder, id), 0).value_type;
    operand.type = type->type;
    operand.width = type->width;
    if (type->width < 32) {
        operand.type =
            widening == SpvOpFConvert ? SB_TYPE(t->b, SpvOpTypeFloat, 32) : sb_uint_type(t->b);
        operand.id = SB_VALUE(t->b, widening, operand.type, operand.id);
    }
    return operand;
}

static uint32_t compare(const struct test *t, struct operand x, SpvOp op, uint64_t bits)
{
    return sb_test(t->b, op, x.id, sb_constant(t->b, x.type, x.width, bits));
}

static uint32_t compare_float(const struct test *t, struct operand x, SpvOp op, double number)
{
    union {
        double wide;
        uint64_t bits;
    } wide = {number};
    union {
        float narrow;
        uint32_t bits;
    } narrow = {(float)number};
    return compare(t, x, op, x.width == 64 ? wide.bits : narrow.bits);
}

static uint32_t either(const struct test *t, uint32_t left, uint32_t right)
{
    return sb_test(t->b, SpvOpLogicalOr, left, right);
}

static uint32_t both(const struct test *t, uint32_t left, uint32_t right)
{
    return sb_test(t->b, SpvOpLogicalAnd, left, right);
}

static uint32_t result_width(const struct test *t)
{
    return sb_find_scalar(sb_shadowed_type_of(t->s->finder, t->inst->id), 0).value_type->width;
}

static uint32_t bad_division(const struct test *t, bool is_signed)
{
    struct operand divisor = operand_at(t, 1, SpvOpSConvert);
    uint32_t is_zero = compare(t, divisor, SpvOpIEqual, 0);
    if (!is_signed)
        return is_zero;
    uint32_t is_least =
        compare(t, operand_at(t, 0, SpvOpSConvert), SpvOpIEqual, UINT64_MAX << (divisor.width - 1));
    return either(t, is_zero, both(t, is_least, compare(t, divisor, SpvOpIEqual, UINT64_MAX)));
}

static uint32_t bad_field(const struct test *t)
{
    struct sb_builder *b = t->b;
    uint32_t width = sb_uint(b, result_width(t));
    uint32_t offset = sb_word_of(t->s, t->inst->words[t->inst->length - 2], 0);
    uint32_t count = sb_word_of(t->s, t->inst->words[t->inst->length - 1], 0);
    uint32_t is_past = sb_test(b, SpvOpUGreaterThan, offset, width);
    return either(t, is_past,
                  sb_test(b, SpvOpUGreaterThan, count, sb_compute(b, SpvOpISub, width, offset)));
}

/* The fraction is dropped first, so -0.5 fits an unsigned integer. */
static uint32_t bad_conversion(const struct test *t, bool is_signed)
{
    struct operand x = operand_at(t, 0, SpvOpFConvert);
    uint32_t digits = result_width(t) - is_signed;
    double end = 2 * (double)(UINT64_C(1) << (digits - 1));
    bool has_next_below = !is_signed || digits < (x.width == 64 ? DOUBLE_DIGITS : FLOAT_DIGITS);
    uint32_t is_low = has_next_below
                          ? compare_float(t, x, SpvOpFOrdLessThanEqual, is_signed ? -end - 1 : -1)
                          : compare_float(t, x, SpvOpFOrdLessThan, -end);
    return either(t, is_low, compare_float(t, x, SpvOpFUnordGreaterThanEqual, end));
}

static uint32_t bad_order(const struct test *t, uint32_t place, SpvOp widening, SpvOp op)
{
    uint32_t low = operand_at(t, place, widening).id;
    return sb_test(t->b, op, low, operand_at(t, place + 1, widening).id);
}

static uint32_t bad_float(const struct test *t, enum sb_domain domain)
{
    struct operand x = operand_at(t, 0, SpvOpFConvert);
    if (domain == SB_WITHIN_ONE || domain == SB_INSIDE_ONE) {
        bool has_ends = domain == SB_WITHIN_ONE;
        uint32_t is_low =
            compare_float(t, x, has_ends ? SpvOpFOrdLessThan : SpvOpFOrdLessThanEqual, -1);
        return either(
            t, is_low,
            compare_float(t, x, has_ends ? SpvOpFOrdGreaterThan : SpvOpFOrdGreaterThanEqual, 1));
    }
    if (domain == SB_POWER || domain == SB_NOT_BOTH_ZERO) {
        uint32_t is_zero = compare_float(t, x, SpvOpFOrdEqual, 0);
        SpvOp op = domain == SB_POWER ? SpvOpFOrdLessThanEqual : SpvOpFOrdEqual;
        uint32_t at_zero =
            both(t, is_zero, compare_float(t, operand_at(t, 1, SpvOpFConvert), op, 0));
        return domain == SB_POWER ? either(t, at_zero, compare_float(t, x, SpvOpFOrdLessThan, 0))
                                  : at_zero;
    }
    return compare_float(t, x, domain == SB_POSITIVE ? SpvOpFOrdLessThanEqual : SpvOpFOrdLessThan,
                         domain == SB_AT_LEAST_ONE);
}

uint32_t sb_emit_outside_domain(struct sb_sanitizer *s, const struct sb_inst *inst,
                                enum sb_domain domain, uint32_t scalar)
{
    const struct test *t =
        &(struct test){s, s->b, inst, sb_operation_of(s->b->module, inst).first, scalar};
    switch (domain) {
    case SB_NO_ZERO_DIVISOR:
    case SB_NO_SIGNED_OVERFLOW:
        return bad_division(t, domain == SB_NO_SIGNED_OVERFLOW);
    case SB_SHIFT_IN_WIDTH: {
        uint32_t shift = sb_word_of(s, inst->words[4], scalar);
        return sb_test(s->b, SpvOpUGreaterThanEqual, shift, sb_uint(s->b, result_width(t)));
    }
    case SB_FIELD_IN_WIDTH:
        return bad_field(t);
    case SB_FITS_SIGNED:
    case SB_FITS_UNSIGNED:
        return bad_conversion(t, domain == SB_FITS_SIGNED);
    case SB_FLOAT_BOUNDS:
        return bad_order(t, 1, SpvOpFConvert, SpvOpFOrdGreaterThan);
    case SB_SIGNED_BOUNDS:
        return bad_order(t, 1, SpvOpSConvert, SpvOpSGreaterThan);
    case SB_UNSIGNED_BOUNDS:
        return bad_order(t, 1, SpvOpUConvert, SpvOpUGreaterThan);
    case SB_RISING_EDGES:
        return bad_order(t, 0, SpvOpFConvert, SpvOpFOrdGreaterThanEqual);
    default:
        return bad_float(t, domain);
    }
}
