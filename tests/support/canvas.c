#include "tests/support/canvas.h"

#define FORMAT VK_FORMAT_R8G8B8A8_UNORM

static const VkRect2D whole = {{0, 0}, {CANVAS_SIZE, CANVAS_SIZE}};

static VkRenderPass make_pass(const struct gpu *gpu)
{
    VkAttachmentDescription attachment = {.format = FORMAT,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &color};
    VkSubpassDependency to_copy = {0,
                                   VK_SUBPASS_EXTERNAL,
                                   VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                   VK_PIPELINE_STAGE_TRANSFER_BIT,
                                   VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                   VK_ACCESS_TRANSFER_READ_BIT,
                                   0};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   NULL,
                                   0,
                                   1,
                                   &attachment,
                                   1,
                                   &subpass,
                                   1,
                                   &to_copy};
    VkRenderPass pass;
    VK_OK(vkCreateRenderPass(gpu->device, &info, NULL, &pass));
    return pass;
}

void canvas_open(const struct gpu *gpu, struct canvas *canvas)
{
    VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = FORMAT,
        .extent = {CANVAS_SIZE, CANVAS_SIZE, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
    };
    VK_OK(vkCreateImage(gpu->device, &image, NULL, &canvas->image));
    canvas->memory = gpu_back_image(gpu, canvas->image);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = canvas->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = FORMAT,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VK_OK(vkCreateImageView(gpu->device, &view, NULL, &canvas->view));
    canvas->pass = make_pass(gpu);
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = canvas->pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &canvas->view,
                                           .width = CANVAS_SIZE,
                                           .height = CANVAS_SIZE,
                                           .layers = 1};
    VK_OK(vkCreateFramebuffer(gpu->device, &framebuffer, NULL, &canvas->framebuffer));
}

void canvas_close(const struct gpu *gpu, struct canvas *canvas)
{
    vkDestroyFramebuffer(gpu->device, canvas->framebuffer, NULL);
    vkDestroyRenderPass(gpu->device, canvas->pass, NULL);
    vkDestroyImageView(gpu->device, canvas->view, NULL);
    vkDestroyImage(gpu->device, canvas->image, NULL);
    vkFreeMemory(gpu->device, canvas->memory, NULL);
    *canvas = (struct canvas){0};
}

VkGraphicsPipelineCreateInfo canvas_pipeline_info(const struct gpu *gpu,
                                                  const struct canvas *canvas)
{
    static const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    static const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    static const VkViewport viewport = {0, 0, CANVAS_SIZE, CANVAS_SIZE, 0, 1};
    static const VkPipelineViewportStateCreateInfo viewports = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1, &viewport, 1, &whole};
    static const VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    static const VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    static const VkPipelineColorBlendAttachmentState target = {.colorWriteMask = 0xf};
    static const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &target};
    return (VkGraphicsPipelineCreateInfo){.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewports,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pColorBlendState = &blend,
                                          .layout = gpu->layout,
                                          .renderPass = canvas->pass};
}

VkPipeline canvas_pipeline(const struct gpu *gpu, const struct canvas *canvas, const char *vertex,
                           const char *fragment)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(gpu, vertex)),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, gpu_module(gpu, fragment)),
    };
    return gpu_create_graphics(gpu, canvas_pipeline_info(gpu, canvas), stages, 2);
}

void canvas_begin(const struct canvas *canvas, VkCommandBuffer commands)
{
    const VkClearValue black = {0};
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   NULL,
                                   canvas->pass,
                                   canvas->framebuffer,
                                   whole,
                                   1,
                                   &black};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
}

void canvas_copy(const struct gpu *gpu, const struct canvas *canvas, VkCommandBuffer commands)
{
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {CANVAS_SIZE, CANVAS_SIZE, 1}};
    vkCmdCopyImageToBuffer(commands, canvas->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           gpu->buffer, 1, &region);
}

void canvas_end(const struct gpu *gpu, const struct canvas *canvas, VkCommandBuffer commands)
{
    vkCmdEndRenderPass(commands);
    canvas_copy(gpu, canvas, commands);
}

void canvas_draw(const struct gpu *gpu, const struct canvas *canvas, VkCommandBuffer commands,
                 VkPipeline pipeline)
{
    canvas_begin(canvas, commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 7);
    canvas_end(gpu, canvas, commands);
}
