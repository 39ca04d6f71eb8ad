/* What the counted copy of the layer tells of itself. Find it with dlsym. */
#ifndef SB_TESTS_INSIDE_H
#define SB_TESTS_INSIDE_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* Whether the layer has a hook for this command, and nothing below it to call. */
__attribute__((visibility("default"))) bool lacks_next_command(VkDevice device, const char *name);

#endif
