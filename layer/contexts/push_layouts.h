/* Makes room for the pushed address in every pipeline layout and shader object of a device.
 *
 * Bound sets and push constants carry over only between identical ranges, so the new ranges depend
 * on nothing but the application's, whether or not a watched shader uses them. */
#ifndef SB_LAYER_CONTEXTS_PUSH_LAYOUTS_H
#define SB_LAYER_CONTEXTS_PUSH_LAYOUTS_H

#include "layer/contexts/pushing.h"

/* The stages of every range that holds this byte. A push that starts there must name them all. */
static inline VkShaderStageFlags sb_stages_at(const struct sb_push_layout *layout, uint32_t offset)
{
    VkShaderStageFlags stages = 0;
    SB_EACH (range, layout->ranges)
        if (offset >= range->offset && offset - range->offset < range->size)
            stages |= range->stageFlags;
    return stages;
}

/* Replaces ranges that are in no layout by an extended copy, as a job of the arena. */
void sb_extend_ranges(struct sb_arena *arena, const struct sb_pushing *pushing,
                      const VkPushConstantRange **items, uint32_t *count);
/* Takes the application's own ranges. NULL if there is no memory. */
const struct sb_push_layout *sb_layout_of_ranges(struct sb_device *device,
                                                 const VkPushConstantRange *items, uint32_t count);

/* Hooks; see push_hooks.h. */
SB_TYPEOF(vkCreatePipelineLayout) sb_pushing_CreatePipelineLayout;
SB_TYPEOF(vkDestroyPipelineLayout) sb_pushing_DestroyPipelineLayout;

#endif
