/* What a graphics pipeline's state says about testing depth before its fragment shader runs. */
#ifndef SB_LAYER_DEPTH_STATE_H
#define SB_LAYER_DEPTH_STATE_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* True only for a whole pipeline that is sure to have no alpha-to-coverage and no feedback loop.
 * `flags` are its creation flags, from wherever it gives them. */
bool sb_allows_early_tests(const VkGraphicsPipelineCreateInfo *info, VkPipelineCreateFlags2 flags);

#endif
