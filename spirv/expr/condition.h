/* Turns a condition into code at each place where it is set. */
#ifndef SB_SPIRV_EXPR_CONDITION_H
#define SB_SPIRV_EXPR_CONDITION_H

#include "spirv/expr/expression.h"
#include "spirv/ir/entry_inputs.h"
#include "spirv/variables/view.h"

struct sb_emitted_condition {
    const char *fault;    /* why it cannot be evaluated there, or NULL */
    uint32_t truth;       /* the id of a bool */
    const char *unproved; /* a variable of which it reads only the last known value, or NULL */
    const char *hint;     /* why it can never hold, or NULL */
    const char *unsure; /* a buffer that only some invocations may be able to read there, or NULL */
};

/* Emits code with no branches at the builder's cursor, which must be at the view's point.
 *
 * A view of SB_SEE_OPERANDS gives it the frame's variables and the shader's inputs, outputs,
 * buffers and constants. For an entry point's start, take one at the first instruction after the
 * function's variables; inputs and buffers may then be read in a function that runs before it, too.
 * A zeroed view gives only the built-ins. Emit it once into a spare builder while the plan is made:
 * that finds its fault, and the set flags that it needs. */
struct sb_emitted_condition sb_emit_condition(struct sb_entry_inputs *inputs,
                                              const struct sb_expression *condition,
                                              const struct sb_view *view);

#endif
