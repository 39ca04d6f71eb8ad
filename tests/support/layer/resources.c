#include "tests/support/layer/resources.h"

#define SIDE 4

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static void open_image(struct resources *made, int which, VkFormat format, VkCommandBuffer commands)
{
    const VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    format,
                                    {SIDE, SIDE, 1},
                                    1,
                                    1,
                                    VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_STORAGE_BIT |
                                             VK_IMAGE_USAGE_SAMPLED_BIT |
                                             VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VK_OK(vkCreateImage(gpu.device, &info, NULL, &made->images[which]));
    VkImage image = made->images[which];
    made->memories[which] = gpu_back_image(&gpu, image);
    const VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image,
                                        VK_IMAGE_VIEW_TYPE_2D, format,
                                        .subresourceRange = whole_image};
    VK_OK(vkCreateImageView(gpu.device, &view, NULL, &made->views[which]));
    const VkImageMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image, whole_image};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    const VkBufferImageCopy texels = {
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
        .imageExtent = info.extent};
    vkCmdCopyBufferToImage(commands, gpu.buffer, image, VK_IMAGE_LAYOUT_GENERAL, 1, &texels);
}

static void fill_set(const struct resources *made, const VkDescriptorSetLayoutBinding bindings[4])
{
    const VkDescriptorBufferInfo buffers[] = {{gpu.buffer, 0, VK_WHOLE_SIZE},
                                              {gpu.buffer, 0, VK_WHOLE_SIZE}};
    for (uint32_t i = 0; i < 4; i++) {
        const VkDescriptorImageInfo image = {made->sampler, made->views[i == 3],
                                             VK_IMAGE_LAYOUT_GENERAL};
        const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            NULL,
                                            made->set,
                                            i,
                                            0,
                                            bindings[i].descriptorCount,
                                            bindings[i].descriptorType,
                                            &image,
                                            buffers,
                                            NULL};
        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    }
}

struct resources open_resources(void)
{
    struct resources made = {.set_layouts = {gpu.set_layout}};
    VkCommandBuffer commands = gpu_begin(&gpu);
    open_image(&made, 0, VK_FORMAT_R32_SFLOAT, commands);
    open_image(&made, 1, VK_FORMAT_R32_UINT, commands);
    gpu_order(commands);
    gpu_end(commands);
    gpu.data[0] = FLOAT_NAN;
    gpu_run(&gpu, commands);
    gpu.data[0] = 0;
    const VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    VK_OK(vkCreateSampler(gpu.device, &sampler, NULL, &made.sampler));

    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_ALL, NULL},
        {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL, NULL},
        {2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2, VK_SHADER_STAGE_ALL, NULL},
        {3, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_ALL, NULL}};
    const VkDescriptorSetLayoutCreateInfo set_layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, COUNT(bindings), bindings};
    VK_OK(vkCreateDescriptorSetLayout(gpu.device, &set_layout, NULL, &made.set_layouts[1]));
    const VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, GPU_PUSH_WORDS * sizeof(uint32_t)};
    const VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 2, made.set_layouts, 1, &range};
    VK_OK(vkCreatePipelineLayout(gpu.device, &layout, NULL, &made.layout));
    const VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, 2},
                                          {bindings[1].descriptorType, 1},
                                          {bindings[2].descriptorType, 2}};
    const VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, COUNT(sizes), sizes};
    VK_OK(vkCreateDescriptorPool(gpu.device, &pool, NULL, &made.pool));
    const VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                    NULL, made.pool, 1, &made.set_layouts[1]};
    VK_OK(vkAllocateDescriptorSets(gpu.device, &allocation, &made.set));
    fill_set(&made, bindings);
    return made;
}

void close_resources(const struct resources *resources)
{
    vkDestroyDescriptorPool(gpu.device, resources->pool, NULL);
    vkDestroyPipelineLayout(gpu.device, resources->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, resources->set_layouts[1], NULL);
    vkDestroySampler(gpu.device, resources->sampler, NULL);
    for (size_t i = 0; i < COUNT(resources->images); i++) {
        vkDestroyImageView(gpu.device, resources->views[i], NULL);
        vkDestroyImage(gpu.device, resources->images[i], NULL);
        vkFreeMemory(gpu.device, resources->memories[i], NULL);
    }
}

VkPipeline compute_with_resources(const struct resources *resources, const char *shader,
                                  const void *next)
{
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, gpu_module(&gpu, shader));
    info.layout = resources->layout;
    info.pNext = next;
    return keep(gpu_create_compute(&gpu, info));
}

VkCommandBuffer begin_with_resources(const struct resources *resources, uint32_t bug,
                                     uint32_t is_bad, VkDeviceAddress address)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    const VkDescriptorSet sets[] = {gpu.set, resources->set};
    for (int point = VK_PIPELINE_BIND_POINT_GRAPHICS; point <= VK_PIPELINE_BIND_POINT_COMPUTE;
         point++)
        vkCmdBindDescriptorSets(commands, point, resources->layout, 0, COUNT(sets), sets, 0, NULL);
    const uint32_t words[GPU_PUSH_WORDS] = {bug, is_bad, (uint32_t)address,
                                            (uint32_t)(address >> 32)};
    vkCmdPushConstants(commands, resources->layout, VK_SHADER_STAGE_ALL, 0, sizeof words, words);
    return commands;
}

void run_with_resources(const struct resources *resources, VkPipeline pipeline, uint32_t bug,
                        uint32_t is_bad, VkDeviceAddress address)
{
    VkCommandBuffer commands = begin_with_resources(resources, bug, is_bad, address);
    gpu_dispatch(commands, pipeline, 1);
    gpu_end(commands);
    gpu_run(&gpu, commands);
}

struct buffer open_addressed_buffer(const char *name)
{
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = ADDRESSED_WORDS * sizeof(uint32_t),
                                     .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    struct buffer buffer = gpu_open_buffer(&gpu, &info, true);
    gpu_name(&gpu, VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer.handle, name);
    return buffer;
}
