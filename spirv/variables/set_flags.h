/* Run-time flags that say which scalars of a variable have been set, for where the code cannot
 * prove it. They are private words, so a site reads them wherever it stands; shaders do not
 * recurse, so a local needs only one set. All lives in the flow's arena. */
#ifndef SB_SPIRV_VARIABLES_SET_FLAGS_H
#define SB_SPIRV_VARIABLES_SET_FLAGS_H

#include "spirv/analysis/flow.h"
#include "spirv/analysis/value_types.h"

#define SB_FLAGS_PER_WORD 32

struct sb_flagged_variable {
    const struct sb_inst *root;
    const struct sb_value_type *value_type; /* its scalars number the bits */
    uint32_t first_id, words;
    bool sees_all_writes;
};

struct sb_set_flags {
    struct sb_flow *flow;
    struct sb_value_types value_types;
    struct sb_memo by_root;
    SB_ARRAY(const struct sb_flagged_variable *) variables;
    uint32_t words; /* they take the ids from the module's bound on */
};

struct sb_set_flag {
    uint32_t word; /* an id; 0 if the scalar is past the limits */
    uint32_t bit;
    const char *if_clear; /* the reason not to show the scalar */
};

struct sb_set_flags *sb_new_set_flags(struct sb_flow *flow, struct sb_value_type_limits limits);
/* Of a scalar of a variable or a pointer parameter. Asking for it adds it. */
struct sb_set_flag sb_set_flag_of(struct sb_set_flags *flags, const struct sb_inst *root,
                                  const struct sb_scalar_place *scalar);

#endif
