/* A second descriptor set, for the shaders of tests/shaders/catch. It has a 4x4 float image at
 * binding 0 and as a texture at 1, whose first texel is a NaN; gpu.buffer twice at 2; and a 4x4
 * integer image at 3. */
#ifndef SB_TESTS_RESOURCES_H
#define SB_TESTS_RESOURCES_H

#include "tests/support/layer/fixture.h"

#define ADDRESSED_WORDS 64
#define FLOAT_NAN 0x7fc00000U
#define FLOAT_INFINITY 0x7f800000U
#define FLOAT_ONE 0x3f800000U

struct resources {
    VkImage images[2];
    VkDeviceMemory memories[2];
    VkImageView views[2];
    VkSampler sampler;
    VkDescriptorSetLayout set_layouts[2]; /* the first is gpu.set_layout */
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
};

struct resources open_resources(void);
void close_resources(const struct resources *resources);

/* Of that layout. stop destroys it. `next` may be NULL. */
VkPipeline compute_with_resources(const struct resources *resources, const char *shader,
                                  const void *next);

/* Begun, with both sets bound and the push constants of planted.glsl. */
VkCommandBuffer begin_with_resources(const struct resources *resources, uint32_t bug,
                                     uint32_t is_bad, VkDeviceAddress address);
/* Dispatches one group, and waits. */
void run_with_resources(const struct resources *resources, VkPipeline pipeline, uint32_t bug,
                        uint32_t is_bad, VkDeviceAddress address);

/* Of ADDRESSED_WORDS words, on a device that has addresses. */
struct buffer open_addressed_buffer(const char *name);

#endif
