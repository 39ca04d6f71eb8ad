/* The values that a condition computes with, and their arithmetic. It follows GLSL, and uses no
 * type wider than one that the shader's own variables have. */
#ifndef SB_SPIRV_EXPR_ARITHMETIC_H
#define SB_SPIRV_EXPR_ARITHMETIC_H

#include "spirv/expr/expression.h"
#include "spirv/ir/builder.h"

#define SB_MAX_COMPONENTS 4

/* A bool, or a number of 32 or 64 bits, or a vector of either. */
struct sb_operand {
    struct sb_number type; /* its bits are the value of a literal */
    bool is_literal;       /* it has no ids yet, and takes on the type of what it meets */
    uint32_t count;
    uint32_t ids[SB_MAX_COMPONENTS];
    uint32_t valid; /* a bool that is false after a bad index, a division by zero or an unset read;
                       0 for true */
};

struct sb_arithmetic {
    struct sb_builder *b;
    const char *fault; /* the first; operands mean nothing after it */
};

struct sb_operand sb_refuse(struct sb_arithmetic *a, const char *format, ...) SB_PRINTF(2, 3);

uint32_t sb_operand_type(struct sb_builder *b, struct sb_number type);
/* Both are bools, or 0 for true. */
uint32_t sb_both(struct sb_builder *b, uint32_t left, uint32_t right);
/* Gives ids to an operand that must be one bool. `user` is for the message. */
struct sb_operand sb_as_truth(struct sb_arithmetic *a, struct sb_operand operand, const char *user);

struct sb_operand sb_apply_unary(struct sb_arithmetic *a, const struct sb_expression *node,
                                 struct sb_operand operand);
struct sb_operand sb_apply_binary(struct sb_arithmetic *a, const struct sb_expression *node,
                                  struct sb_operand left, struct sb_operand right);

#endif
