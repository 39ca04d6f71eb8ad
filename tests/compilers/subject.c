/* usage: compilers-subject COMPUTE.spv ENTRY
 *        compilers-subject --draw VERTEX.spv FRAGMENT.spv
 * Runs once on zeros, with the floats 1, 2, 3... in a uniform buffer at set 1, and prints the first
 * words of the storage buffer or of the image. */
#include "tests/support/canvas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNIFORM_FLOATS 64
#define RESULT_WORDS 8

struct uniforms {
    struct buffer buffer;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet sets[2];
    VkPipelineLayout layout;
};

static struct uniforms open_uniforms(const struct gpu *gpu)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = UNIFORM_FLOATS * sizeof(float),
                               .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    struct uniforms made = {gpu_open_buffer(gpu, &info, false), .sets = {gpu->set}};
    for (int i = 0; i < UNIFORM_FLOATS; i++)
        memcpy(&made.buffer.words[i], &(float){(float)i + 1}, sizeof(float));

    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_ALL, NULL};
    VkDescriptorSetLayoutCreateInfo set_layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 1, &binding};
    VK_OK(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &made.set_layout));
    VkDescriptorSetLayout both[] = {gpu->set_layout, made.set_layout};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 2, .pSetLayouts = both};
    VK_OK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &made.layout));

    VkDescriptorPoolSize size = {type, 1};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, 1, &size};
    VK_OK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &made.pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       made.pool, 1, &made.set_layout};
    VK_OK(vkAllocateDescriptorSets(gpu->device, &set, &made.sets[1]));
    VkDescriptorBufferInfo whole = {made.buffer.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = made.sets[1],
                                  .descriptorCount = 1, .descriptorType = type,
                                  .pBufferInfo = &whole};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    return made;
}

static void close_uniforms(const struct gpu *gpu, const struct uniforms *uniforms)
{
    vkDestroyDescriptorPool(gpu->device, uniforms->pool, NULL);
    vkDestroyPipelineLayout(gpu->device, uniforms->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, uniforms->set_layout, NULL);
    gpu_close_buffer(gpu, uniforms->buffer);
}

static VkShaderModule module_in(const struct gpu *gpu, const char *path)
{
    struct blob code = read_file(path);
    VkShaderModule module = gpu_module_from(gpu, code);
    free(code.data);
    return module;
}

static void finish(const struct gpu *gpu, VkCommandBuffer commands, VkPipeline pipeline)
{
    gpu_end(commands);
    gpu_run(gpu, commands);
    vkDestroyPipeline(gpu->device, pipeline, NULL);
}

static void dispatch(const struct gpu *gpu, const struct uniforms *uniforms, char **words)
{
    VkComputePipelineCreateInfo info = gpu_compute_info(gpu, module_in(gpu, words[0]));
    info.stage.pName = words[1];
    info.layout = uniforms->layout;
    VkPipeline pipeline = gpu_create_compute(gpu, info);
    VkCommandBuffer commands = gpu_begin(gpu);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, uniforms->layout, 0, 2,
                            uniforms->sets, 0, NULL);
    gpu_dispatch(commands, pipeline, 1);
    finish(gpu, commands, pipeline);
}

static void draw(const struct gpu *gpu, const struct uniforms *uniforms, char **paths)
{
    struct canvas canvas;
    canvas_open(gpu, &canvas);
    VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, module_in(gpu, paths[0])),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, module_in(gpu, paths[1]))};
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(gpu, &canvas);
    info.layout = uniforms->layout;
    VkPipeline pipeline = gpu_create_graphics(gpu, info, stages, 2);
    VkCommandBuffer commands = gpu_begin(gpu);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, uniforms->layout, 0, 2,
                            uniforms->sets, 0, NULL);
    canvas_draw(gpu, &canvas, commands, pipeline);
    finish(gpu, commands, pipeline);
    canvas_close(gpu, &canvas);
}

int main(int argc, char **argv)
{
    bool draws = argc == 4 && strcmp(argv[1], "--draw") == 0;
    if (argc != 3 && !draws)
        die("Give a module and its entry point, or --draw and two modules.");
    struct gpu gpu;
    struct gpu_options options = {.api_version = VK_API_VERSION_1_3};
    gpu_load_vulkan(SDK_VULKAN_LOADER);
    if (!gpu_open_instance(&gpu, &options))
        die("There is no Vulkan device.");
    gpu_open_device(&gpu, &options);
    struct uniforms uniforms = open_uniforms(&gpu);
    if (draws)
        draw(&gpu, &uniforms, argv + 2);
    else
        dispatch(&gpu, &uniforms, argv + 1);
    for (int word = 0; word < RESULT_WORDS; word++)
        printf("%u%c", gpu.data[word], word + 1 < RESULT_WORDS ? ' ' : '\n');
    close_uniforms(&gpu, &uniforms);
    gpu_close_device(&gpu);
    gpu_close_instance(&gpu);
    return 0;
}
