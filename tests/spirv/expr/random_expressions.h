/* Seeded expressions over the variables of operands.comp, and values for those. All is in the
 * arena. */
#ifndef SB_TESTS_SPIRV_EXPR_RANDOM_EXPRESSIONS_H
#define SB_TESTS_SPIRV_EXPR_RANDOM_EXPRESSIONS_H

#include "spirv/expr/datum.h"

struct sb_data random_variables(struct sb_arena *arena, uint64_t *random);

/* It is well typed, and has only operations that IEEE 754 gives one result for. */
const char *random_expression(struct sb_arena *arena, uint64_t *random, bool is_condition);

#endif
