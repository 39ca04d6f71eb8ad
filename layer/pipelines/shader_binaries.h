/* What vkGetShaderBinaryDataEXT hands out while the layer is active.
 *
 * The driver's binary would hold this run's context address and patched constant, and would come
 * back with no sites. Ours holds the application's own SPIR-V and specialization, so loading it is
 * creating the shader afresh. A driver alone refuses it, and shaderBinaryUUID is salted to match.
 * With settings that watch nothing, the UUID is the driver's, and so are unchanged shaders'
 * binaries.
 */
#ifndef SB_LAYER_PIPELINES_SHADER_BINARIES_H
#define SB_LAYER_PIPELINES_SHADER_BINARIES_H

#include "layer/device/device.h"

struct sb_shader_binary;

/* Of a create info with SPIR-V. The caller frees it with free(). NULL when out of memory. */
struct sb_shader_binary *sb_pack_shader(const struct sb_device *device,
                                        const VkShaderCreateInfoEXT *info);
/* Turns `info`, a copy that holds a binary, into one with SPIR-V. It then points into the binary
 * and the arena, as a job of which this runs. Returns NULL, or why the binary cannot be used. */
const char *sb_unpack_shader(struct sb_arena *arena, const struct sb_device *device,
                             VkShaderCreateInfoEXT *info);
/* False for a driver's binary. */
bool sb_is_packed_shader(const VkShaderCreateInfoEXT *info);

#endif
