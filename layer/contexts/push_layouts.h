/* Makes room for the pushed address in every pipeline layout and shader object of a device.
 *
 * Bound sets and push constants carry over only between identical ranges, so the new ranges depend
 * on nothing but the application's, whether or not a watched shader uses them. */
#ifndef SB_LAYER_CONTEXTS_PUSH_LAYOUTS_H
#define SB_LAYER_CONTEXTS_PUSH_LAYOUTS_H

#include "layer/contexts/pushing.h"

/* A stage is in one range only, and there is a bit for each. */
#define SB_MAX_PUSH_RANGES 32

struct sb_push_ranges {
    uint32_t count;
    VkPushConstantRange items[SB_MAX_PUSH_RANGES + 1];
};

/* What all layouts with the same ranges and flags share. It lasts as long as the device, since the
 * application may destroy its layout once the pipeline is made. */
struct sb_push_layout {
    struct sb_push_layout *next;
    VkPipelineLayout handle; /* ours, to push with: these ranges and flags */
    VkPipelineLayoutCreateFlags flags;
    bool has_chain; /* which cannot be compared, so it is not shared */
    bool owns_top;  /* the application uses the address's bytes; its ranges are kept */
    struct sb_push_ranges ranges;
};

/* The stages of every range that holds this byte. A push that starts there must name them all. */
static inline VkShaderStageFlags sb_stages_at(const struct sb_push_layout *layout, uint32_t offset)
{
    VkShaderStageFlags stages = 0;
    SB_EACH (range, layout->ranges)
        if (offset >= range->offset && offset - range->offset < range->size)
            stages |= range->stageFlags;
    return stages;
}

void sb_free_push_layouts(struct sb_device *device);

/* Hooks; see push_hooks.h. */
SB_TYPEOF(vkCreatePipelineLayout) sb_pushing_CreatePipelineLayout;
SB_TYPEOF(vkDestroyPipelineLayout) sb_pushing_DestroyPipelineLayout;
SB_TYPEOF(vkCreateShadersEXT) sb_pushing_CreateShadersEXT;

#endif
