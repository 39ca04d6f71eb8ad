/* The shader stages, and the built-in inputs that tell their invocations apart. */
#ifndef SB_SPIRV_IR_STAGES_H
#define SB_SPIRV_IR_STAGES_H

#include "spirv/ir/module.h"
#include "spirv/ir/number.h"

#define SB_MAX_ID_COMPONENTS 4

struct sb_invocation_id {
    const char *key;   /* in the log */
    const char *label; /* in text */

    SpvBuiltIn builtin;
    enum sb_scalar_kind kind;
    uint32_t components;
};

struct sb_stage {
    SpvExecutionModel model;
    const char *name;
    const char *command; /* what runs it: a draw, a dispatch or a trace */
    struct {
        const struct sb_invocation_id *items;
        size_t count; /* 0 for a stage that cannot be instrumented */
    } ids;
};

/* Never NULL: a model that is not known gets a stage called "unknown". */
const struct sb_stage *sb_stage(SpvExecutionModel model);
/* True of the stages that a device may run again for the same vertex, as tiling GPUs do. */
bool sb_may_repeat(const struct sb_stage *stage);
uint32_t sb_invocation_words(const struct sb_stage *stage);

#endif
