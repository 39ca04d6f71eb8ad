/* The built-in variables by their names, and which of them a stage may be given as a new input. */
#ifndef SB_SPIRV_IR_BUILT_INS_H
#define SB_SPIRV_IR_BUILT_INS_H

#include "spirv/ir/module.h"
#include "spirv/ir/number.h"

struct sb_built_in {
    SpvBuiltIn built_in;
    const char *names[5]; /* ours, GLSL's, and then others */
    enum sb_scalar_kind kind;
    uint32_t components;
    uint32_t stages;     /* that always supply it; elsewhere only the shader may read it */
    SpvCapability needs; /* Shader if nothing more */
};

/* NULL if there is none. */
const struct sb_built_in *sb_built_in_named(const char *name);
const struct sb_built_in *sb_built_in_row(SpvBuiltIn built_in);

/* True if reading it changes nothing, whether or not the shader does. */
bool sb_may_add_built_in(const struct sb_built_in *built_in, const struct sb_module *module,
                         SpvExecutionModel model);

/* Why a stage that does not read it itself cannot be given it. Static. */
const char *sb_why_not_added(const struct sb_built_in *built_in, SpvExecutionModel model);

/* The instruction that has the three sizes from its word 3 on, or NULL. They are ids unless it is
 * an OpExecutionMode. A constant that is decorated as the built-in outranks the execution mode. */
const struct sb_inst *sb_workgroup_size_source(const struct sb_module *module,
                                               const struct sb_entry_point *entry);

#endif
