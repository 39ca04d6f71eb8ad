/* Proves that a variable in memory has been given a value, across calls and counted loops. */
#ifndef SB_SPIRV_VARIABLES_ASSIGNED_H
#define SB_SPIRV_VARIABLES_ASSIGNED_H

#include "spirv/analysis/history.h"
#include "spirv/analysis/value_types.h"

/* The first two fields are set, and the rest zeroed. */
struct sb_assignments {
    struct sb_flow *flow;
    struct sb_value_types *value_types;
    struct sb_memo objects;
    uint32_t depth;
};

/* The reason that only a run of the shader can settle. Its address tells it from the others. */
extern const char sb_may_be_unset[];
#define SB_UNSET "it has not been set yet"

/* True if the access stores to all that its pointer points to. */
bool sb_writes_through(const struct sb_module *module, const struct sb_access *access);

/* DXC assigns to a swizzle by storing the whole vector back. For such a store, this is a bit for
 * each component that it changes; else 0. */
#define SB_SWIZZLE_COMPONENTS 4
uint32_t sb_swizzled_components(const struct sb_module *module, const struct sb_inst *store);

/* `root` is a variable or a pointer parameter, and `scalar` one of its stored value type. NULL if
 * that scalar is set on every path to `before`; otherwise the reason not to show it. */
const char *sb_why_unset(struct sb_assignments *assignments, const struct sb_inst *root,
                         uint32_t scalar, const struct sb_inst *before);

/* The scalars that a path into a value type may name: the whole array, from the first index that is
 * not constant. `*followed` is the number of indexes before that one. */
struct sb_part sb_follow_path(const struct sb_constants *constants,
                              const struct sb_value_type *value_type, const uint32_t *indexes,
                              uint32_t depth, uint32_t *followed);
/* Empty if the part lies beyond what the value type shows, which its NULL value type says. */
static inline struct sb_scalar_range sb_scalars_of(struct sb_part part)
{
    return (struct sb_scalar_range){
        part.first_scalar, part.first_scalar + (part.value_type ? part.value_type->scalars : 0)};
}

#endif
