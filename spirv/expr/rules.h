/* What an expression means, on any machine: its names, members, indexes and calls. */
#ifndef SB_SPIRV_EXPR_RULES_H
#define SB_SPIRV_EXPR_RULES_H

#include "spirv/expr/arithmetic.h"
#include "spirv/expr/expression.h"

/* A variable, or a part of one, is left unread. */
struct sb_term sb_run_expression(struct sb_machine *m, const struct sb_expression *tree);

/* Refuses anything but a scalar, a vector or a matrix. */
struct sb_operand sb_read_term(struct sb_machine *m, struct sb_term term);

/* The same for a result that is shown. It has cells, and `a == b` is one bool. */
struct sb_operand sb_read_result(struct sb_machine *m, struct sb_term term);

/* True of a place that sb_read_term takes. */
bool sb_is_readable(const struct sb_place *place);

#endif
