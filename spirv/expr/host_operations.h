/* The instructions that the rules of expressions use, carried out on the host. */
#ifndef SB_SPIRV_EXPR_HOST_OPERATIONS_H
#define SB_SPIRV_EXPR_HOST_OPERATIONS_H

#include "spirv/expr/machine.h"

/* The bits of the result; those above its width mean nothing. The rules never pass operands for
 * which SPIR-V leaves an integer undefined. */
uint64_t sb_carry_out(uint32_t op, struct sb_number result, const struct sb_number operands[3]);

#endif
