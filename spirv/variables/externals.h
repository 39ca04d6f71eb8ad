/* What a shader sees besides its frames' variables: its inputs and outputs, its buffers, shared
 * memory and named constants. All lives in the viewer's arenas. */
#ifndef SB_SPIRV_VARIABLES_EXTERNALS_H
#define SB_SPIRV_VARIABLES_EXTERNALS_H

#include "spirv/ir/built_ins.h"
#include "spirv/ir/decorations.h"
#include "spirv/variables/certain.h"
#include "spirv/variables/view.h"

struct sb_external {
    const char *name;
    const char *alias;                  /* a shorter name, or NULL */
    const struct sb_built_in *built_in; /* or NULL */
    const struct sb_inst *inst;         /* a variable or a constant */
    SpvStorageClass storage;            /* SpvStorageClassMax for a constant */
    uint32_t type;                      /* of the constant, or of what the variable holds */
    uint32_t member; /* of its block, if the name is only that member's; else SB_NO_MEMBER */
    const struct sb_value_type *described; /* by its debug info, or NULL */
    const char *unavailable;               /* why it is never read, or NULL */
    bool is_held;   /* sb_view_external gives it; else it is memory, which is read in place */
    bool is_listed; /* in a sample; else only its name finds it */
};

struct sb_externals {
    struct sb_external *items;
    size_t count, capacity;
    struct sb_flow *flow;
    struct sb_value_types *value_types;
    struct sb_decorations decorations;
    struct sb_certainty certainty;
};

struct sb_externals *sb_externals_of(struct sb_viewer *viewer, SpvExecutionModel model);

/* One frame with one variable, for an external that is held. The first call for each may add set
 * flags, so it must come while the plan is made. */
const struct sb_view *sb_view_external(struct sb_viewpoint *point,
                                       const struct sb_external *external);

/* True if the shader names that member of the struct that `depth` indexes lead to. */
bool sb_names_member(const struct sb_flow *flow, uint32_t variable, uint32_t depth,
                     uint32_t member);

/* The block of a buffer's variable, which may be an array of them. */
const struct sb_inst *sb_block_type(const struct sb_module *module, uint32_t type);

/* For a variable or a specialization constant of a module with no names, or NULL. */
const char *sb_made_up_name(struct sb_arena *arena, struct sb_decorations decorations,
                            const struct sb_inst *inst);

#endif
