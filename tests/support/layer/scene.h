/* A row of four rays for rays.glsl. Only ray 2 hits: box 2 of instance 1. Ray 3 calls the callable.
 */
#ifndef SB_TESTS_SCENE_H
#define SB_TESTS_SCENE_H

#include "tests/support/gpu.h"

/* The ray generation, miss, callable and hit groups, in that order. */
#define SCENE_GROUPS 4
#define SCENE_RAYS 4

struct scene {
    struct buffer buffer;
    VkDeviceAddress top_address;
    VkAccelerationStructureKHR boxes, top;
};

void scene_open(const struct gpu *gpu, struct scene *scene);
void scene_close(const struct gpu *gpu, struct scene *scene);
/* Binds the pipeline and fills the one binding table with its groups. */
void scene_bind(const struct gpu *gpu, const struct scene *scene, VkCommandBuffer commands,
                VkPipeline pipeline);
void scene_trace(const struct gpu *gpu, const struct scene *scene, VkCommandBuffer commands,
                 uint32_t faults);

#endif
