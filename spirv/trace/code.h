/* How a trace sees an entry point's code. The shader records what it computes or reads from
 * outside. What it only moves, between values or through its own memory, the host works out again.
 */
#ifndef SB_SPIRV_TRACE_CODE_H
#define SB_SPIRV_TRACE_CODE_H

#include "spirv/analysis/flow.h"
#include "spirv/analysis/value_types.h"

#define SB_MAX_TRACED_SCALARS 1024
#define SB_TRACE_LIMITS ((struct sb_value_type_limits){256, SB_MAX_TRACED_SCALARS})

/* It lives in the flow's arena. */
struct sb_traced_code {
    struct sb_flow *flow;
    const struct sb_module *module;
    SpvExecutionModel model;
    struct sb_value_types value_types;
    const struct sb_value_type **types; /* by id */
    bool has_lines, has_variables;      /* in its debug info */
};

/* The value types live in `lasting`. */
struct sb_traced_code *sb_new_traced_code(struct sb_flow *flow, SpvExecutionModel model,
                                          struct sb_arena *lasting);

/* Never one with parts left out: what is too large is one opaque scalar. */
const struct sb_value_type *sb_traced_type(struct sb_traced_code *code, uint32_t type);
/* Opaque also if the id is no value. */
const struct sb_value_type *sb_traced_type_of(struct sb_traced_code *code, uint32_t id);
bool sb_is_whole_type(const struct sb_value_type *type);

/* True if only this invocation writes to what the variable or parameter points to, and that is
 * small enough for the host to keep. False for NULL. */
bool sb_is_own_memory(struct sb_traced_code *code, const struct sb_inst *root);
/* The word of its base, for an instruction that makes a pointer from one; else 0. */
uint32_t sb_chain_base(const struct sb_module *module, const struct sb_inst *inst);

enum sb_making {
    SB_HAS_NO_RESULT,
    SB_IS_MOVED,
    SB_IS_COMPUTED,
    SB_IS_READ, /* from memory that others write, an image, or a specialization constant */
};

enum sb_making sb_making_of(struct sb_traced_code *code, const struct sb_inst *inst);
/* The ids that it uses, without its type, and with those of an extended instruction. */
struct sb_uses sb_operands_of(const struct sb_inst *inst);

#endif
