/* Shader module identifiers. One stands for code that the layer cannot see, so it reaches the
 * driver only if this device gave it out for a module with nothing to watch. Any other gets
 * VK_PIPELINE_COMPILE_REQUIRED, to which an application answers with the SPIR-V. */
#ifndef SB_LAYER_SHADERS_IDENTIFIERS_H
#define SB_LAYER_SHADERS_IDENTIFIERS_H

#include "layer/device/device.h"

/* NULL if the stage has code instead. */
const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *
sb_identifier_of(const VkPipelineShaderStageCreateInfo *stage);
/* These take a stage that has an identifier. */
bool sb_is_known_without_sites(struct sb_device *device,
                               const VkPipelineShaderStageCreateInfo *stage);
/* False if it has edited `stage`, a copy, so that the driver will ask for a compile. */
bool sb_admit_identifier(struct sb_arena *arena, struct sb_device *device,
                         VkPipelineShaderStageCreateInfo *stage);
/* False if no pipeline or library of the device can have been made from an identifier. */
bool sb_has_seen_identifiers(struct sb_device *device);
void sb_free_identifiers(struct sb_device *device);

#endif
