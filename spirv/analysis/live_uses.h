/* Finds the constants that can follow IsDebuggingEnabled while a shader runs. */
#ifndef SB_SPIRV_ANALYSIS_LIVE_USES_H
#define SB_SPIRV_ANALYSIS_LIVE_USES_H

#include "spirv/ir/builder.h"

struct sb_live_constants {
    const struct sb_module *module;
    /* By id: the instructions that it takes to recompute a constant, which is 1 for
     * IsDebuggingEnabled itself. 0 for an id that does not follow it. */
    uint16_t *cost;
    const char *static_use; /* static: a place that needs a true constant, or NULL */
    uint8_t *roles;         /* room for sb_word_roles */
};

/* `roots` are the ids of IsDebuggingEnabled. A derived number that is needed as a true constant
 * anywhere follows nowhere, and nor do those that it is derived from, so that an array and the
 * loops over it agree on its size. */
struct sb_live_constants sb_find_live_constants(struct sb_arena *arena,
                                                const struct sb_module *module,
                                                struct sb_words roots);

static inline bool sb_is_live_id(const struct sb_live_constants *live, uint32_t id)
{
    return id < live->module->id_count && live->cost[id];
}

/* True if that word of a function's instruction, an id, need not be a constant's. */
bool sb_takes_any_value(const struct sb_module *module, const struct sb_inst *inst, uint32_t word);

#endif
