/* Generated commands and execution sets name push constant ranges too, which must match the
 * extended ones; see push_layouts.h. */
#ifndef SB_LAYER_CONTEXTS_GENERATED_RANGES_H
#define SB_LAYER_CONTEXTS_GENERATED_RANGES_H

#include "layer/contexts/pushing.h"

/* Both work on a device that does not push too. The first is a hook; see push_hooks.h. */
SB_TYPEOF(vkCreateIndirectCommandsLayoutEXT) sb_pushing_CreateIndirectCommandsLayoutEXT;
VkResult sb_create_execution_set(struct sb_device *device,
                                 const VkIndirectExecutionSetCreateInfoEXT *info,
                                 const VkAllocationCallbacks *allocator,
                                 VkIndirectExecutionSetEXT *set);

#endif
