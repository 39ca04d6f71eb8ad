/* How the bits of one value are to be read. */
#ifndef SB_SPIRV_IR_NUMBER_H
#define SB_SPIRV_IR_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

enum sb_scalar_kind {
    SB_BOOL,
    SB_UNSIGNED,
    SB_SIGNED,
    SB_ADDRESS,
    SB_FLOAT,
    SB_DOUBLE,
    SB_HALF,
    SB_BFLOAT,
    SB_FLOAT_E4M3,
    SB_FLOAT_E5M2,
};

struct sb_number {
    enum sb_scalar_kind kind;
    uint32_t width; /* in bits; those above it mean nothing */
    uint64_t bits;
};

static inline bool sb_is_float(enum sb_scalar_kind kind)
{
    return kind >= SB_FLOAT;
}

uint64_t sb_as_unsigned(struct sb_number number);
int64_t sb_as_signed(struct sb_number number);
/* Exact, for any floating-point scalar. */
double sb_as_double(struct sb_number number);

/* The nearest SB_FLOAT or SB_DOUBLE. */
struct sb_number sb_real_number(enum sb_scalar_kind kind, double value);

#endif
