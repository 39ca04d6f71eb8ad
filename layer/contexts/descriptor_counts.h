/* How many descriptors each binding of a layout has, on a device that checks bounds. */
#ifndef SB_LAYER_CONTEXTS_DESCRIPTOR_COUNTS_H
#define SB_LAYER_CONTEXTS_DESCRIPTOR_COUNTS_H

#include "layer/device/device.h"

/* The device's part. */
struct sb_counted_layouts {
    struct sb_map sets, pipelines;
};

/* Copies, as jobs of the arena. A layout that is null or not known has no bindings. */
struct sb_descriptor_counts sb_counts_of_layout(struct sb_arena *arena, struct sb_device *device,
                                                VkPipelineLayout layout);
struct sb_descriptor_counts sb_counts_of_sets(struct sb_arena *arena, struct sb_device *device,
                                              const VkDescriptorSetLayout *sets, uint32_t count);

void sb_free_counted_layouts(struct sb_device *device);

#endif
