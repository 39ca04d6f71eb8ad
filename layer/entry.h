/* What the platforms' entry points share. */
#ifndef SB_LAYER_ENTRY_H
#define SB_LAYER_ENTRY_H

#include <vulkan/vulkan_core.h>

/* The platform's list of exports must name the function too. */
#define SB_EXPORT __attribute__((visibility("default")))

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL sb_GetInstanceProcAddr(VkInstance instance,
                                                                const char *name);

#endif
