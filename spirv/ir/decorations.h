/* Looks up a module's decorations. Those that come through a group are not seen. */
#ifndef SB_SPIRV_IR_DECORATIONS_H
#define SB_SPIRV_IR_DECORATIONS_H

#include "spirv/ir/module.h"

#define SB_NO_MEMBER UINT32_MAX

/* Lives in the arena, and points into the module. */
struct sb_decorations {
    struct sb_table *table;
};

struct sb_decorations sb_index_decorations(struct sb_arena *arena, const struct sb_module *module);

/* `value` may be NULL. It gets the first operand, or 0 if the decoration has none. */
bool sb_find_decoration(struct sb_decorations decorations, uint32_t id, uint32_t member,
                        SpvDecoration decoration, uint32_t *value);

static inline bool sb_is_decorated(struct sb_decorations decorations, uint32_t id,
                                   SpvDecoration decoration)
{
    return sb_find_decoration(decorations, id, SB_NO_MEMBER, decoration, NULL);
}

#endif
