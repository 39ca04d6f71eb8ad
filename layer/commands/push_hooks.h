/* The hooks that pushing addresses adds, or hands out in place of the usual ones, so that the
 * default mode's draws and binds pay nothing for it. */
#ifndef SB_LAYER_COMMANDS_PUSH_HOOKS_H
#define SB_LAYER_COMMANDS_PUSH_HOOKS_H

#include <vulkan/vulkan_core.h>

/* NULL if the usual hook serves. Each also works on a device that does not push. */
PFN_vkVoidFunction sb_find_push_hook(const char *name);

#endif
