/* An event in the form that a debug-utils messenger takes. */
#ifndef SB_LAYER_OUTPUT_MESSAGE_H
#define SB_LAYER_OUTPUT_MESSAGE_H

#include "report/event.h"

#include <vulkan/vulkan_core.h>

struct sb_message {
    VkDebugUtilsMessageSeverityFlagBitsEXT severity;
    VkDebugUtilsMessageTypeFlagsEXT type;
    VkDebugUtilsMessengerCallbackDataEXT data; /* points into the arena */
};

/* False for an event that only the log takes. */
bool sb_make_message(struct sb_arena *arena, const struct sb_event *event,
                     struct sb_message *message);

#endif
