/* What the platforms' entry points share. */
#ifndef SB_LAYER_ENTRY_H
#define SB_LAYER_ENTRY_H

#include "base/compiler.h"

#include <vulkan/vulkan_core.h>

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL sb_GetInstanceProcAddr(VkInstance instance,
                                                                const char *name);

#endif
