/* Conversions and operators. They follow GLSL, and HLSL where GLSL has no rule. `user` is the
 * operator or the function that a message names. */
#ifndef SB_SPIRV_EXPR_ARITHMETIC_H
#define SB_SPIRV_EXPR_ARITHMETIC_H

#include "spirv/expr/machine.h"
#include "spirv/expr/operators.h"

/* A literal counts as 32 bits wide. */
struct sb_number sb_own_type(struct sb_operand operand);
struct sb_number sb_common_type(struct sb_number left, struct sb_number right);

/* Between any two types. The result has cells. */
struct sb_operand sb_convert(struct sb_machine *m, struct sb_operand operand, struct sb_number to);

static inline struct sb_operand sb_settle(struct sb_machine *m, struct sb_operand operand)
{
    return sb_convert(m, operand, sb_own_type(operand));
}

/* Joins bools into one with SpvOpLogicalAnd or SpvOpLogicalOr. */
struct sb_operand sb_fold(struct sb_machine *m, struct sb_operand operand, SpvOp op);

/* One bool for a vector that can stand for one; anything else stays as it is. */
struct sb_operand sb_fold_if_able(struct sb_machine *m, struct sb_operand operand);

/* Gives a cell to an operand that must be one bool. */
struct sb_operand sb_as_truth(struct sb_machine *m, struct sb_operand operand, const char *user);

/* Gives two operands one type and one shape. */
void sb_match(struct sb_machine *m, const char *user, struct sb_operand *left,
              struct sb_operand *right);

/* One instruction on each component. */
struct sb_operand sb_map(struct sb_machine *m, uint32_t op, struct sb_number result,
                         struct sb_operand operand);

struct sb_operand sb_apply_unary(struct sb_machine *m, enum sb_operator op, const char *user,
                                 struct sb_operand operand);
struct sb_operand sb_apply_binary(struct sb_machine *m, enum sb_operator op, const char *user,
                                  struct sb_operand left, struct sb_operand right);

/* By component. With one bool, only the side that is chosen can bring trouble. */
struct sb_operand sb_select(struct sb_machine *m, const char *user, struct sb_operand test,
                            struct sb_operand if_true, struct sb_operand if_false);

/* HLSL's mul, where a matrix's vectors are its rows. */
struct sb_operand sb_product(struct sb_machine *m, const char *user, struct sb_operand left,
                             struct sb_operand right);

struct sb_named_type sb_type_of_operand(const struct sb_machine *m, struct sb_operand operand);

#endif
