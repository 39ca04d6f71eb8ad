/* Turns a breakpoint's condition into code at each place where it is set. */
#ifndef SB_SPIRV_EXPR_CONDITION_H
#define SB_SPIRV_EXPR_CONDITION_H

#include "spirv/expr/expression.h"
#include "spirv/ir/entry_inputs.h"
#include "spirv/variables/view.h"

struct sb_emitted_condition {
    const char *fault;    /* why it cannot be evaluated there, or NULL */
    uint32_t truth;       /* the id of a bool */
    const char *unproved; /* a variable of which it reads only the last known value, or NULL */
};

/* Emits code with no branches at the builder's cursor, which must be at the view's point. */
struct sb_emitted_condition sb_emit_condition(struct sb_entry_inputs *inputs,
                                              const struct sb_expression *condition,
                                              const struct sb_view *view);

#endif
