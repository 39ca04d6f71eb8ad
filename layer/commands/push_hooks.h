/* The hooks of attribution=command. They are handed out in place of the usual ones, which they
 * call, so that the default mode runs none of this. */
#ifndef SB_LAYER_COMMANDS_PUSH_HOOKS_H
#define SB_LAYER_COMMANDS_PUSH_HOOKS_H

#include <vulkan/vulkan_core.h>

/* NULL if the usual hook serves. Each also works on a device that does not push. */
PFN_vkVoidFunction sb_find_push_hook(const char *name);

#endif
