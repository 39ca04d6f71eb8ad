/* The values of a module's integer and bool constants in one pipeline. */
#ifndef SB_SPIRV_ANALYSIS_CONSTANTS_H
#define SB_SPIRV_ANALYSIS_CONSTANTS_H

#include "spirv/analysis/shader.h"

struct sb_spec_value {
    uint32_t spec_id, value;
};

struct sb_specialization {
    const struct sb_spec_value *items;
    size_t count;
};

/* Lives in the arena. IsDebuggingEnabled, which a pass may still change, has no value here. */
const struct sb_constants *sb_evaluate_constants(struct sb_arena *arena,
                                                 const struct sb_shader *shader,
                                                 struct sb_specialization specialization,
                                                 struct sb_constant_rule rule);
/* False if the id is no constant whose value is known and fits in 32 bits. */
bool sb_constant_value(const struct sb_constants *constants, uint32_t id, uint32_t *value);

#endif
