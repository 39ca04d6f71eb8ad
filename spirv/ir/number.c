#include "spirv/ir/number.h"

#include <math.h>
#include <string.h>

uint64_t sb_as_unsigned(struct sb_number number)
{
    return number.width < 64 ? number.bits & ((UINT64_C(1) << number.width) - 1) : number.bits;
}

int64_t sb_as_signed(struct sb_number number)
{
    uint64_t sign = UINT64_C(1) << (number.width - 1);
    return (int64_t)((sb_as_unsigned(number) ^ sign) - sign);
}

static double small_float(uint64_t bits, int exponent_bits, int fraction_bits, bool has_infinity)
{
    uint64_t all_ones = (1U << exponent_bits) - 1;
    uint64_t unit = 1U << fraction_bits;
    uint64_t fraction = bits & (unit - 1);
    uint64_t exponent = bits >> fraction_bits & all_ones;
    double sign = bits >> (exponent_bits + fraction_bits) & 1 ? -1 : 1;
    if (exponent == all_ones && (has_infinity || fraction == unit - 1))
        return fraction ? (double)NAN : sign * (double)INFINITY;
    uint64_t scaled = exponent ? (unit + fraction) << exponent : fraction << 1;
    return sign * (double)scaled / (double)(unit << (all_ones / 2));
}

/* By hand, because the application may have told the processor to flush subnormal floats. */
static double single(uint32_t bits)
{
    if ((bits & 0x7f800000) == 0)
        return (bits >> 31 ? -1.0 : 1.0) * (bits & 0x7fffff) * 0x1p-149;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double sb_as_double(struct sb_number number)
{
    double value = 0;
    switch (number.kind) {
    case SB_HALF:
        return small_float(number.bits, 5, 10, true);
    case SB_FLOAT_E4M3:
        return small_float(number.bits, 4, 3, false);
    case SB_FLOAT_E5M2:
        return small_float(number.bits, 5, 2, true);
    case SB_BFLOAT:
        return single((uint32_t)number.bits << 16);
    case SB_FLOAT:
        return single((uint32_t)number.bits);
    default:
        memcpy(&value, &number.bits, sizeof value);
        return value;
    }
}

struct sb_number sb_real_number(enum sb_scalar_kind kind, double value)
{
    float narrow = (float)value;
    uint32_t word = 0;
    uint64_t bits = 0;
    memcpy(&word, &narrow, sizeof word);
    memcpy(&bits, &value, sizeof bits);
    return kind == SB_FLOAT ? (struct sb_number){kind, 32, word}
                            : (struct sb_number){kind, 64, bits};
}
