/* Reading pNext chains and extension lists, and editing copies of them. */
#ifndef SB_LAYER_COMMON_CHAIN_H
#define SB_LAYER_COMMON_CHAIN_H

#include "base/arena.h"

#include <vulkan/vulkan_core.h>

/* `chain` is a pNext value. */
const void *sb_find_struct(const void *chain, VkStructureType type);

/* Makes the struct of this type editable, by copying the chain up to it and sharing the rest.
 * NULL, with nothing changed, if a struct of unknown size comes before it. */
void *sb_edit_struct(struct sb_arena *arena, const void **chain, VkStructureType type);

bool sb_lists_name(const char *const *names, uint32_t count, const char *name);
/* Replaces the list by a longer copy, unless it has the name. */
void sb_add_name(struct sb_arena *arena, const char *const **names, uint32_t *count,
                 const char *name);

#endif
