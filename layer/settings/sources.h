/* Where settings come from: the environment, then the settings file, then VK_EXT_layer_settings. */
#ifndef SB_LAYER_SETTINGS_SOURCES_H
#define SB_LAYER_SETTINGS_SOURCES_H

#include "layer/settings/settings.h"

#include <vulkan/vulkan_core.h>

/* Fills zeroed settings. False when out of memory; the keys not read keep their defaults. */
bool sb_load_settings(struct sb_settings *settings, const VkInstanceCreateInfo *info);

#endif
