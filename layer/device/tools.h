/* The layer among other tools: its entry in their list, and capture tools below it.
 *
 * A capture taken below the layer would hold the addresses of its records. In a replay nothing is
 * there, so the shaders would write into the void. Under such a tool no shader is instrumented. */
#ifndef SB_LAYER_DEVICE_TOOLS_H
#define SB_LAYER_DEVICE_TOOLS_H

#include "layer/device/features.h"

#include <vulkan/vk_layer.h>

/* The static name of a capture tool in the chain from `link` down, known by its library; or NULL.
 * This needs no call, so it can be asked before the instance is made. */
const char *sb_capture_layer_in(const VkLayerInstanceLink *link);

struct sb_tool_advice {
    char text[2 * VK_MAX_EXTENSION_NAME_SIZE + 384];
};

/* True if a capture tool is below the layer. `advice` then says which, and how to reorder them.
 * Runs as a job of the arena. */
bool sb_is_captured(struct sb_arena *arena, const struct sb_instance *instance,
                    const struct sb_physical_device *physical, struct sb_tool_advice *advice);

#endif
