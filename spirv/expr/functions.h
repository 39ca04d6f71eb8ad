/* The functions and constructors that an expression may call. */
#ifndef SB_SPIRV_EXPR_FUNCTIONS_H
#define SB_SPIRV_EXPR_FUNCTIONS_H

#include "spirv/expr/machine.h"

/* NULL, or why that cannot be called with so many arguments, in the arena. */
const char *sb_check_call(struct sb_arena *arena, const char *name, size_t count);

/* For a call that sb_check_call has passed. It may change the arguments. If `*formula` is then not
 * NULL, the result is that expression of them, which it calls a, b and c. */
struct sb_operand sb_call(struct sb_machine *m, const char *name, struct sb_operand *arguments,
                          size_t count, const char **formula);

#endif
