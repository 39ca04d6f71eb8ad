/* An ordinary Vulkan program that draws a floor under a lamp. The floor comes out black, and its
 * shader, lamp.frag, is not to blame. With the argument `glow` it draws with glow.frag, which is;
 * `shipped` is that shader optimized and with no debug info. The manual's guides run all three. */
#include "tests/support/canvas.h"

#include <stdio.h>
#include <string.h>

struct lamp {
    float position[3], range;
    float tint[3];
};

struct scene {
    struct buffer uniforms;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
};

static struct scene open_scene(const struct gpu *gpu, struct lamp lamp)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = sizeof lamp,
                                       .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    struct scene scene = {.uniforms = gpu_open_buffer(gpu, &buffer, false)};
    *(struct lamp *)(void *)scene.uniforms.words = lamp;

    const VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo set_layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, &binding};
    VK_OK(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &scene.set_layout));
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1, &scene.set_layout};
    VK_OK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &scene.layout));
    const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1, 1, &(VkDescriptorPoolSize){type, 1}};
    VK_OK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &scene.pool));
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             scene.pool, 1, &scene.set_layout};
    VK_OK(vkAllocateDescriptorSets(gpu->device, &set, &scene.set));
    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = scene.set, .descriptorCount = 1, type,
        .pBufferInfo = &(VkDescriptorBufferInfo){scene.uniforms.handle, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    return scene;
}

static void close_scene(const struct gpu *gpu, const struct scene *scene)
{
    vkDestroyDescriptorPool(gpu->device, scene->pool, NULL);
    vkDestroyPipelineLayout(gpu->device, scene->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, scene->set_layout, NULL);
    gpu_close_buffer(gpu, scene->uniforms);
}

static void draw(const struct gpu *gpu, const struct scene *scene, const char *shader)
{
    struct canvas canvas;
    canvas_open(gpu, &canvas);
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(gpu, &canvas);
    info.layout = scene->layout;
    const VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(gpu, "lamp-vert")),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, gpu_module(gpu, shader))};
    VkPipeline pipeline = gpu_create_graphics(gpu, info, stages, 2);
    gpu_name(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "floor");
    VkCommandBuffer commands = gpu_begin(gpu);
    gpu_name(gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, "frame");
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->layout, 0, 1,
                            &scene->set, 0, NULL);
    canvas_draw(gpu, &canvas, commands, pipeline);
    gpu_end(commands);
    gpu_run(gpu, commands);
    vkDestroyPipeline(gpu->device, pipeline, NULL);
    canvas_close(gpu, &canvas);
}

static const char *shader_for(int argc, char **argv)
{
    if (argc == 1)
        return "lamp-frag";
    if (argc == 2 && strcmp(argv[1], "glow") == 0)
        return "lamp-glow";
    if (argc == 2 && strcmp(argv[1], "shipped") == 0)
        return "lamp-shipped";
    die("usage: shaderbreak-lamp [glow|shipped]");
}

int main(int argc, char **argv)
{
    const char *shader = shader_for(argc, argv);
    struct gpu gpu;
    struct gpu_options options = {0};
    gpu_load_vulkan(NULL);
    if (!gpu_open_instance(&gpu, &options))
        die("There is no Vulkan device.");
    const char *extensions[] = {VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME, NULL};
    options.device_extensions = gpu_has_extension(&gpu, extensions[0]) ? extensions : NULL;
    gpu_open_device(&gpu, &options);
    /* The range was meant to be 5. */
    struct scene scene = open_scene(&gpu, (struct lamp){{0.5F, 0.5F, 2}, 0.5F, {1, 0.9F, 0.7F}});
    draw(&gpu, &scene, shader);
    (void)printf("Pixel (8, 8) is 0x%08x as ABGR\n", gpu.data[8 * CANVAS_SIZE + 8]);
    close_scene(&gpu, &scene);
    gpu_close_device(&gpu);
    gpu_close_instance(&gpu);
    return 0;
}
