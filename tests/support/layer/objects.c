#include "tests/support/layer/objects.h"

static struct {
    VkShaderEXT shaders[32];
    struct blob codes[32];
    struct buffer buffers[8];
    size_t shader_count, code_count, buffer_count;
} made;

static const VkRect2D whole = {{0, 0}, {CANVAS_SIZE, CANVAS_SIZE}};

void start_modern(struct modern modern)
{
    stop_modern();
    const char *const *extensions = NAMES(VK_EXT_SHADER_OBJECT_EXTENSION_NAME, modern.extensions[0],
                                          modern.extensions[1], modern.extensions[2]);
    need(VK_API_VERSION_1_4, extensions);
    VkPhysicalDeviceShaderObjectFeaturesEXT objects = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, modern.features, VK_TRUE};
    VkPhysicalDeviceVulkan12Features of_1_2 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &objects,
        .drawIndirectCount = VK_TRUE,
        .bufferDeviceAddress = VK_TRUE};
    VkPhysicalDeviceVulkan13Features of_1_3 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .pNext = &of_1_2,
        .dynamicRendering = VK_TRUE,
        .maintenance4 = VK_TRUE};
    VkPhysicalDeviceVulkan14Features of_1_4 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES,
        .pNext = &of_1_3,
        .maintenance5 = VK_TRUE,
        .pushDescriptor = VK_TRUE};
    VkPhysicalDeviceFeatures core = {.multiDrawIndirect = VK_TRUE,
                                     .drawIndirectFirstInstance = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_4, .device_extensions = extensions, .device_next = &of_1_4,
                  .features = &core},
          .activation = modern.activation, .no_validation = modern.no_validation);
}

void stop_modern(void)
{
    /* After a failed test, the fixture has destroyed the device and all that it held. */
    for (size_t i = 0; gpu.device && i < made.shader_count; i++)
        VK(DestroyShaderEXT)(gpu.device, made.shaders[i], NULL);
    for (size_t i = 0; gpu.device && i < made.buffer_count; i++)
        gpu_close_buffer(&gpu, made.buffers[i]);
    for (size_t i = 0; i < made.code_count; i++)
        free(made.codes[i].data);
    memset(&made, 0, sizeof made);
    stop();
}

VkShaderCreateInfoEXT binary_info(VkShaderStageFlagBits stage, struct blob binary)
{
    static const VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, GPU_PUSH_WORDS * 4};
    return (VkShaderCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
        .stage = stage,
        .nextStage = stage == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
        .codeType = VK_SHADER_CODE_TYPE_BINARY_EXT,
        .codeSize = binary.size,
        .pCode = binary.data,
        .setLayoutCount = 1,
        .pSetLayouts = &gpu.set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
}

VkShaderCreateInfoEXT object_info(VkShaderStageFlagBits stage, const char *shader)
{
    REQUIRE(made.code_count < COUNT(made.codes));
    struct blob code = made.codes[made.code_count++] = load_shader(shader);
    VkShaderCreateInfoEXT info = binary_info(stage, code);
    info.codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
    info.pName = "main";
    return info;
}

struct blob save_object(VkShaderEXT shader)
{
    struct blob binary = {0};
    VK_OK(VK(GetShaderBinaryDataEXT)(gpu.device, shader, &binary.size, NULL));
    binary.data = malloc(binary.size);
    REQUIRE(binary.data);
    VK_OK(VK(GetShaderBinaryDataEXT)(gpu.device, shader, &binary.size, binary.data));
    return binary;
}

VkShaderEXT keep_object(VkShaderEXT shader)
{
    REQUIRE(shader && made.shader_count < COUNT(made.shaders));
    return made.shaders[made.shader_count++] = shader;
}

VkShaderEXT object_from(VkShaderCreateInfoEXT info)
{
    VkShaderEXT shader;
    assert_int_equal(VK(CreateShadersEXT)(gpu.device, 1, &info, NULL, &shader), VK_SUCCESS);
    return keep_object(shader);
}

VkShaderEXT object(VkShaderStageFlagBits stage, const char *shader, const char *name)
{
    VkShaderEXT handle = object_from(object_info(stage, shader));
    if (name)
        gpu_name(&gpu, VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)handle, name);
    return handle;
}

void bind_object(VkCommandBuffer commands, VkShaderStageFlagBits stage, VkShaderEXT shader)
{
    VK(CmdBindShadersEXT)(commands, 1, &stage, &shader);
}

void run_object(VkShaderEXT shader, uint32_t groups, uint32_t first, uint32_t second)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, first, second);
    bind_object(commands, VK_SHADER_STAGE_COMPUTE_BIT, shader);
    vkCmdDispatch(commands, groups, 1, 1);
    gpu_end(commands);
    gpu_run(&gpu, commands);
}

struct buffer addressable_buffer(VkDeviceSize size, VkBufferUsageFlags2 usage)
{
    VkBufferUsageFlags2CreateInfo wide = {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO, NULL,
                                          usage | VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = &wide, .size = size};
    REQUIRE(made.buffer_count < COUNT(made.buffers));
    return made.buffers[made.buffer_count++] = gpu_open_buffer(&gpu, &info, true);
}

VkPipeline rendering_pipeline(const char *name)
{
    return rendering_pipeline_with(name, NULL);
}

VkPipeline rendering_pipeline_with(const char *name, const void *next)
{
    const VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    VkPipelineRenderingCreateInfo rendering = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .pNext = next,
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &format};
    VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(&gpu, "triangle-vert")),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, gpu_module(&gpu, "triangle-frag")),
    };
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    info.pNext = &rendering;
    info.renderPass = VK_NULL_HANDLE;
    VkPipeline pipeline = gpu_create_graphics(&gpu, info, stages, COUNT(stages));
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    return keep(pipeline);
}

void set_draw_state(VkCommandBuffer commands)
{
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, CANVAS_SIZE, CANVAS_SIZE, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &whole);
    vkCmdSetRasterizerDiscardEnable(commands, VK_FALSE);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, VK_FALSE);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetDepthTestEnable(commands, VK_FALSE);
    vkCmdSetDepthWriteEnable(commands, VK_FALSE);
    vkCmdSetDepthBiasEnable(commands, VK_FALSE);
    vkCmdSetStencilTestEnable(commands, VK_FALSE);
    vkCmdSetVertexInputEXT(commands, 0, NULL, 0, NULL);
    vkCmdSetPolygonModeEXT(commands, VK_POLYGON_MODE_FILL);
    vkCmdSetRasterizationSamplesEXT(commands, VK_SAMPLE_COUNT_1_BIT);
    vkCmdSetSampleMaskEXT(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    vkCmdSetAlphaToCoverageEnableEXT(commands, VK_FALSE);
    vkCmdSetColorBlendEnableEXT(commands, 0, 1, &(VkBool32){VK_FALSE});
    vkCmdSetColorWriteMaskEXT(commands, 0, 1, &(VkColorComponentFlags){0xf});
}

static void change_layout(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .image = canvas()->image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void begin_rendering(VkCommandBuffer commands, VkRenderingFlags flags)
{
    if (!(flags & VK_RENDERING_RESUMING_BIT))
        change_layout(commands, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = canvas()->view,
                                       .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .flags = flags,
                            .renderArea = whole,
                            .layerCount = 1,
                            .colorAttachmentCount = 1,
                            .pColorAttachments = &color};
    vkCmdBeginRendering(commands, &info);
}

void finish_rendering(VkCommandBuffer commands)
{
    vkCmdEndRendering(commands);
    change_layout(commands, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                  VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    canvas_copy(&gpu, canvas(), commands);
    gpu_end(commands);
}

VkCommandBuffer begin_once(void)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    VK_OK(vkEndCommandBuffer(commands));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK_OK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

json_object *hit_of(const char *name)
{
    json_object *hits = logged("hit");
    json_object *found = NULL;
    for (size_t i = 0; i < json_object_array_length(hits); i++) {
        json_object *hit = json_object_array_get_idx(hits, i);
        if (strcmp(at(hit, "/pipeline"), name) != 0)
            continue;
        REQUIRE(!found);
        found = hit;
    }
    if (!found)
        FAIL("no hit in \"%s\"", name);
    return found;
}
