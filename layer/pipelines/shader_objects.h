/* The device's state for VK_EXT_shader_object. A watched shader object is a struct sb_pipeline. */
#ifndef SB_LAYER_PIPELINES_SHADER_OBJECTS_H
#define SB_LAYER_PIPELINES_SHADER_OBJECTS_H

#include "layer/device/device.h"

void sb_start_shader_objects(struct sb_device *device, const struct sb_physical_device *physical,
                             const VkDeviceCreateInfo *info);
/* Frees the records of those that the application has leaked. */
void sb_free_shader_objects(struct sb_device *device);

#endif
