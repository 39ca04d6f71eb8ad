/* What a graphics pipeline's state says about testing depth before its fragment shader runs. */
#ifndef SB_LAYER_PIPELINES_DEPTH_STATE_H
#define SB_LAYER_PIPELINES_DEPTH_STATE_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* True if pipelines of this device may ask for rasterization-order access to depth or stencil. */
bool sb_can_order_depth_access(const VkDeviceCreateInfo *info);

/* True only for a whole pipeline whose state is sure to be valid with EarlyFragmentTests, and to
 * give the same results. `flags` are its creation flags, from wherever it gives them. */
bool sb_allows_early_tests(const VkGraphicsPipelineCreateInfo *info, VkPipelineCreateFlags2 flags,
                           bool can_order_depth_access);

#endif
