#include "tests/support/layer/scene.h"

#include <string.h>

/* The parts of the scene's one buffer. */
#define PART ((VkDeviceSize)1 << 20)
#define INPUT (0 * PART)
#define SCRATCH (1 * PART)
#define BOXES (2 * PART)
#define TOP (3 * PART)
#define TABLE (4 * PART)
#define GROUP_STRIDE ((VkDeviceSize)64)
#define HANDLE_SIZE 32

static struct buffer open_buffer(const struct gpu *gpu)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = TABLE + PART,
        .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                 VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR};
    return gpu_open_buffer(gpu, &info, true);
}

static VkDeviceAddress build(const struct gpu *gpu, const struct scene *scene,
                             VkAccelerationStructureGeometryKHR geometry, uint32_t count,
                             VkAccelerationStructureKHR *built)
{
    bool is_top = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = scene->buffer.handle,
        .offset = is_top ? TOP : BOXES,
        .size = PART,
        .type = is_top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                       : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    VK_OK(vkCreateAccelerationStructureKHR(gpu->device, &info, NULL, built));
    geometry.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR;
    VkAccelerationStructureBuildGeometryInfoKHR work = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = info.type,
        .dstAccelerationStructure = *built,
        .geometryCount = 1,
        .pGeometries = &geometry,
        .scratchData.deviceAddress = scene->buffer.address + SCRATCH};
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = count};
    VkCommandBuffer commands = gpu_begin(gpu);
    vkCmdBuildAccelerationStructuresKHR(commands, 1, &work, &range);
    gpu_order(commands);
    gpu_end(commands);
    gpu_run(gpu, commands);
    VkAccelerationStructureDeviceAddressInfoKHR query = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, *built};
    return vkGetAccelerationStructureDeviceAddressKHR(gpu->device, &query);
}

void scene_open(const struct gpu *gpu, struct scene *scene)
{
    scene->buffer = open_buffer(gpu);
    const VkAabbPositionsKHR boxes[] = {
        {20, 0, 0, 21, 1, 1}, {30, 0, 0, 31, 1, 1}, {2, 0, 0, 3, 1, 1}};
    memcpy((char *)scene->buffer.words + INPUT, boxes, sizeof boxes);
    VkAccelerationStructureGeometryKHR geometry = {
        .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
        .geometry.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                           NULL,
                           {scene->buffer.address + INPUT},
                           sizeof *boxes},
        .flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR};
    VkAccelerationStructureInstanceKHR instances[2] = {
        {.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
         .mask = 0xff,
         .accelerationStructureReference = build(gpu, scene, geometry, 3, &scene->boxes)}};
    instances[1] = instances[0];
    instances[0].transform.matrix[1][3] = 50;
    memcpy((char *)scene->buffer.words + INPUT, instances, sizeof instances);
    geometry = (VkAccelerationStructureGeometryKHR){
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                               .data = {scene->buffer.address + INPUT}}};
    scene->top_address = build(gpu, scene, geometry, 2, &scene->top);
}

void scene_close(const struct gpu *gpu, struct scene *scene)
{
    vkDestroyAccelerationStructureKHR(gpu->device, scene->top, NULL);
    vkDestroyAccelerationStructureKHR(gpu->device, scene->boxes, NULL);
    gpu_close_buffer(gpu, scene->buffer);
}

void scene_bind(const struct gpu *gpu, const struct scene *scene, VkCommandBuffer commands,
                VkPipeline pipeline)
{
    for (uint32_t i = 0; i < SCENE_GROUPS; i++)
        VK_OK(vkGetRayTracingShaderGroupHandlesKHR(gpu->device, pipeline, i, 1, HANDLE_SIZE,
                                                   (char *)scene->buffer.words + TABLE +
                                                       i * GROUP_STRIDE));
    const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
    vkCmdBindPipeline(commands, point, pipeline);
    vkCmdBindDescriptorSets(commands, point, gpu->layout, 0, 1, &gpu->set, 0, NULL);
}

void scene_trace(const struct gpu *gpu, const struct scene *scene, VkCommandBuffer commands,
                 uint32_t faults)
{
    const uint32_t words[GPU_PUSH_WORDS] = {(uint32_t)scene->top_address,
                                            (uint32_t)(scene->top_address >> 32), faults};
    vkCmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_ALL, 0, sizeof words, words);
    VkStridedDeviceAddressRegionKHR groups[SCENE_GROUPS];
    for (uint32_t i = 0; i < SCENE_GROUPS; i++)
        groups[i] = (VkStridedDeviceAddressRegionKHR){
            scene->buffer.address + TABLE + i * GROUP_STRIDE, GROUP_STRIDE, GROUP_STRIDE};
    vkCmdTraceRaysKHR(commands, &groups[0], &groups[1], &groups[3], &groups[2], SCENE_RAYS, 1, 1);
}
