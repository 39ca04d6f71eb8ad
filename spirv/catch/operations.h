/* What the checks know of each instruction that computes a value. */
#ifndef SB_SPIRV_CATCH_OPERATIONS_H
#define SB_SPIRV_CATCH_OPERATIONS_H

#include "spirv/ir/module.h"

/* Which scalars of the operands a scalar of the result depends on. */
enum sb_mixing {
    SB_MIXES_ALL,
    SB_MIXES_NONE, /* or on those of other invocations */
    SB_MIXES_BY_COMPONENT,
    SB_MIXES_AS_PRODUCT, /* a row of the first, and a column of the second */
    SB_MIXES_AS_CROSS,
};

/* What it does about NaNs and infinities. */
enum sb_float_role {
    SB_CARRIES, /* its result is one if an operand is, and only then */
    SB_ABSORBS, /* it makes none, and may lose one */
    SB_PLAIN,   /* it carries them, and makes one only by overflow or from an infinity */
    SB_RISKY,
    SB_RELAYS, /* it may also get one from another invocation */
    SB_ENTERS, /* its result has nothing to do with its operands' being finite */
};

/* The operands for which its result is not defined. */
enum sb_domain {
    SB_TOTAL,
    SB_NO_ZERO_DIVISOR,
    SB_NO_SIGNED_OVERFLOW, /* nor a divisor of zero */
    SB_SHIFT_IN_WIDTH,
    SB_FIELD_IN_WIDTH,
    SB_FITS_SIGNED,
    SB_FITS_UNSIGNED,
    SB_NOT_NEGATIVE,
    SB_POSITIVE,
    SB_POWER,
    SB_WITHIN_ONE,
    SB_INSIDE_ONE,
    SB_AT_LEAST_ONE,
    SB_NOT_BOTH_ZERO,
    SB_FLOAT_BOUNDS,
    SB_SIGNED_BOUNDS,
    SB_UNSIGNED_BOUNDS,
    SB_RISING_EDGES,
};

struct sb_operation {
    enum sb_mixing mixing;
    enum sb_float_role role;
    enum sb_domain domain;
    uint32_t first; /* the word of its first operand */
};

struct sb_operation sb_operation_of(const struct sb_module *module, const struct sb_inst *inst);

/* Its number in GLSL.std.450, or 0. */
uint32_t sb_standard_function(const struct sb_module *module, const struct sb_inst *inst);

/* Without "Op", or the name in GLSL.std.450. */
const char *sb_operation_name(const struct sb_module *module, const struct sb_inst *inst);

bool sb_is_atomic(const struct sb_inst *inst);

/* True of those that sample, fetch, read, write or query an image. */
bool sb_uses_image(const struct sb_inst *inst);

/* The OpTypeImage of an image, a sampled image or a pointer to one; or NULL. */
const struct sb_inst *sb_image_type_of(const struct sb_module *module, uint32_t id);

/* How many components of a coordinate such an image uses, before any projection. */
uint32_t sb_coordinates_of(const struct sb_inst *image_type);

#endif
