/* The stages between the vertex and the fragment shader, and the depth test after them. */
#include "tests/support/layer/fixture.h"

struct stage {
    VkShaderStageFlagBits bit;
    const char *shader;
};

static VkPipeline make_pipeline(VkGraphicsPipelineCreateInfo info, const struct stage *wanted,
                                uint32_t count)
{
    VkPipelineShaderStageCreateInfo stages[5];
    for (uint32_t i = 0; i < count; i++)
        stages[i] = gpu_stage(wanted[i].bit, gpu_module(&gpu, wanted[i].shader));
    return keep(gpu_create_graphics(&gpu, info, stages, count));
}

/* `fault` chooses the assert that fails. The triangle must be drawn all the same. */
static void draw(VkPipeline pipeline, uint32_t fault, bool is_mesh)
{
    inbox.count = 0;
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, 0, fault);
    canvas_begin(canvas(), commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    if (is_mesh)
        vkCmdDrawMeshTasksEXT(commands, 1, 1, 1);
    else
        vkCmdDraw(commands, 3, 1, 0, 0);
    canvas_end(&gpu, canvas(), commands);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    assert_true(gpu.data[0] != 0 && gpu.data[CANVAS_SIZE * CANVAS_SIZE - 1] == 0);
}

static VkPipeline start_with_patches(void)
{
    static const struct stage stages[] = {
        {VK_SHADER_STAGE_VERTEX_BIT, "triangle-vert"},
        {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, "patch.tesc"},
        {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, "patch.tese"},
        {VK_SHADER_STAGE_GEOMETRY_BIT, "twice.geom"},
        {VK_SHADER_STAGE_FRAGMENT_BIT, "triangle-frag"},
    };
    START(.gpu.features = &(VkPhysicalDeviceFeatures){.geometryShader = VK_TRUE,
                                                      .tessellationShader = VK_TRUE});
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    VkPipelineInputAssemblyStateCreateInfo assembly = *info.pInputAssemblyState;
    assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    VkPipelineTessellationStateCreateInfo patches = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3};
    info.pInputAssemblyState = &assembly;
    info.pTessellationState = &patches;
    return make_pipeline(info, stages, COUNT(stages));
}

LAYER_TEST(tessellation_and_geometry_shaders_report_their_own_ids)
{
    VkPipeline pipeline = start_with_patches();
    assert_int_equal(inbox.count, 0);
    draw(pipeline, 0, false);
    assert_int_equal(inbox.count, 0);

    draw(pipeline, 3, false);
    assert_contains(only_message("hit")->text, "tessellation_control shader of pipeline");
    assert_contains(hit_at("patch.tesc:9"), "\n  primitive 0, invocation 2\n");
    draw(pipeline, 4, false);
    assert_contains(only_message("hit")->text, "\n  primitive 0, coordinate (0, 1, 0)\n");
    assert_value(hit_at("patch.tese:10"), 0, "weight", "(0, 1, 0)");
    draw(pipeline, 5, false);
    assert_contains(only_message("hit")->text, "twice.geom:10: DebugBreak in main(), hit ");
    assert_repeatable(announced_hits(), 1);
    assert_json(logged("hit"), "/2/samples/0/invocation",
                "{\"primitive_id\":0,\"invocation_id\":1}");
}

LAYER_TEST(a_patch_has_only_its_own_vertices_and_emitting_one_unsets_the_outputs)
{
    set("BREAK_AT",
        "patch.tesc:11 if invocation_id == 1 show gl_in[2].gl_Position; gl_in[invocation_id + "
        "2].gl_Position; gl_in.length(); gl_in[0].gl_ClipDistance; gl_out[1].gl_Position.z,"
        "twice.geom:12 if i == 1 show gl_Position, twice.geom:13 if gl_Position == "
        "gl_in[i].gl_Position show gl_Position.z");
    draw(start_with_patches(), 0, false);
    const char *hit = hit_at("patch.tesc:11");
    assert_string_equal(listed_in(hit, "shown", "gl_in[2].gl_Position"), "(-1, 1.0625, 0.25, 1)");
    assert_contains(listed_in(hit, "shown", "gl_in[invocation_id + 2].gl_Position"),
                    "out of range");
    assert_string_equal(listed_in(hit, "shown", "gl_in.length()"), "3");
    assert_contains(listed_in(hit, "shown", "gl_in[0].gl_ClipDistance"), "never uses it");
    assert_string_equal(listed_in(hit, "shown", "gl_out[1].gl_Position.z"),
                        "0.25 (others may have changed it)");
    assert_contains(listed_in(hit_at("twice.geom:12"), "shown", "gl_Position"), "not been set yet");
    assert_string_equal(listed_in(hit_at("twice.geom:13"), "shown", "gl_Position.z"), "0.25");
}

static VkPipeline start_with_meshes(void)
{
    static const struct stage stages[] = {
        {VK_SHADER_STAGE_TASK_BIT_EXT, "corner.task"},
        {VK_SHADER_STAGE_MESH_BIT_EXT, "corner.mesh"},
        {VK_SHADER_STAGE_FRAGMENT_BIT, "triangle-frag"},
    };
    const char *const *extensions = NAMES(VK_EXT_MESH_SHADER_EXTENSION_NAME);
    need(VK_API_VERSION_1_3, extensions);
    VkPhysicalDeviceVulkan13Features features13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE};
    VkPhysicalDeviceMeshShaderFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, &features13,
        .taskShader = VK_TRUE, .meshShader = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_3, .device_extensions = extensions, .device_next = &features});
    return make_pipeline(canvas_pipeline_info(&gpu, canvas()), stages, COUNT(stages));
}

LAYER_TEST(a_frame_with_only_a_mesh_draw_reports_task_and_mesh_shaders)
{
    VkPipeline pipeline = start_with_meshes();
    draw(pipeline, 0, true);
    assert_int_equal(inbox.count, 0);
    draw(pipeline, 6, true);
    assert_contains(only_message("hit")->text, "corner.task:10: DebugBreak in main(), hit ");
    assert_repeatable(announced_hits(), 1);
    assert_contains(only_message("hit")->text, ", draw 0 of ");
    assert_contains(only_message("hit")->text, "\n  invocation (3, 0, 0)\n");
    draw(pipeline, 7, true);
    assert_contains(only_message("hit")->text, "\n  invocation (2, 0, 0)\n");
    assert_value(hit_at("corner.mesh:14"), 0, "corner", "(0, 1)");
}

static void assert_finished_traces(size_t count)
{
    json_object *traces = logged("trace");
    assert_int_equal(json_object_array_length(traces), count);
    for (size_t i = 0; i < count; i++)
        assert_json(json_object_array_get_idx(traces, i), "/finished", "true");
}

LAYER_TEST(every_stage_can_be_traced)
{
    set("TRACE", "true");
    set("SAMPLES", "1");
    draw(start_with_patches(), 0, false);
    assert_finished_traces(5);
    for (int i = 0; i < 5; i++) {
        const char *stage = at(logged("trace"), text("/%d/stage", i));
        bool has_outputs = strcmp(at(logged("trace"), text("/%d/outputs", i)), "[]") != 0;
        if (strcmp(stage, "geometry") == 0 || strcmp(stage, "vertex") == 0)
            assert_int_equal(has_outputs, *stage == 'v');
    }
    draw(start_with_meshes(), 0, true);
    assert_finished_traces(3);
}

enum depth_variant {
    PLAIN_STATE,
    ALPHA_TO_COVERAGE,
    ORDERED_DEPTH,
};

/* Draws the triangle, at depth 0.25, into a depth buffer that is cleared to `depth`, and to 0 in
 * the first `near_columns`. */
static void draw_against(const char *fragment, float depth, uint32_t near_columns,
                         enum depth_variant variant)
{
    inbox.count = 0;
    VkImageCreateInfo image_info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = VK_FORMAT_D16_UNORM,
                                    .extent = {CANVAS_SIZE, CANVAS_SIZE, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT};
    VkImage image;
    VK_OK(vkCreateImage(gpu.device, &image_info, NULL, &image));
    VkDeviceMemory memory = gpu_back_image(&gpu, image);
    const VkImageSubresourceRange range = {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1};
    VkRenderingAttachmentInfo attachment = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                            .clearValue.depthStencil.depth = depth};
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = image_info.format,
                                  .subresourceRange = range};
    VK_OK(vkCreateImageView(gpu.device, &view, NULL, &attachment.imageView));

    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    VkPipelineRenderingCreateInfo formats = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                             .depthAttachmentFormat = image_info.format};
    VkPipelineDepthStencilStateCreateInfo test = {
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_LESS};
    VkPipelineMultisampleStateCreateInfo samples = *info.pMultisampleState;
    samples.alphaToCoverageEnable = variant == ALPHA_TO_COVERAGE;
    if (variant == ORDERED_DEPTH)
        test.flags =
            VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT;
    info.pNext = &formats;
    info.renderPass = VK_NULL_HANDLE;
    info.pColorBlendState = NULL;
    info.pDepthStencilState = &test;
    info.pMultisampleState = &samples;
    const struct stage stages[] = {{VK_SHADER_STAGE_VERTEX_BIT, "triangle-vert"},
                                   {VK_SHADER_STAGE_FRAGMENT_BIT, fragment}};

    VkCommandBuffer commands = gpu_begin(&gpu);
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = image,
                                    .subresourceRange = range};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    gpu_push(&gpu, commands, 0, 0);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, gpu.layout, 0, 1, &gpu.set,
                            0, NULL);
    VkRenderingInfo rendering = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                                 .renderArea.extent = {CANVAS_SIZE, CANVAS_SIZE}, .layerCount = 1,
                                 .pDepthAttachment = &attachment};
    vkCmdBeginRendering(commands, &rendering);
    const VkClearAttachment nearest = {.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT};
    const VkClearRect columns = {.rect.extent = {near_columns, CANVAS_SIZE}, .layerCount = 1};
    if (near_columns)
        vkCmdClearAttachments(commands, 1, &nearest, 1, &columns);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      make_pipeline(info, stages, COUNT(stages)));
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    vkDestroyImageView(gpu.device, attachment.imageView, NULL);
    vkDestroyImage(gpu.device, image, NULL);
    vkFreeMemory(gpu.device, memory, NULL);
}

static void start_with_dynamic_rendering(void)
{
    need(VK_API_VERSION_1_3, NULL);
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_3, .device_next = &features,
                  .features = &(VkPhysicalDeviceFeatures){.fragmentStoresAndAtomics = VK_TRUE}});
}

LAYER_TEST(a_hidden_fragment_does_not_fire_where_depth_can_be_tested_early)
{
    start_with_dynamic_rendering();
    draw_against("depth-PLAIN", 0, 0, PLAIN_STATE);
    assert_int_equal(inbox.count, 0);
    draw_against("depth-PLAIN", 1, 0, PLAIN_STATE);
    assert_contains(only_message("hit")->text, "hit 136 times");
    assert_lacks(only_message("hit")->text, "may be hidden");
    assert_json(logged("hit"), "/0/may_be_hidden", "false");
}

/* The validation layer objects to an early test there. */
LAYER_TEST(rasterization_order_access_to_depth_keeps_the_late_test)
{
    const char *const *extensions =
        NAMES(VK_EXT_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_EXTENSION_NAME,
              VK_KHR_DYNAMIC_RENDERING_LOCAL_READ_EXTENSION_NAME);
    need(VK_API_VERSION_1_3, extensions);
    VkPhysicalDeviceDynamicRenderingLocalReadFeatures local_read = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_LOCAL_READ_FEATURES,
        .dynamicRenderingLocalRead = VK_TRUE};
    VkPhysicalDeviceRasterizationOrderAttachmentAccessFeaturesEXT order = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT,
        &local_read, .rasterizationOrderDepthAttachmentAccess = VK_TRUE};
    VkPhysicalDeviceVulkan13Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &order, .dynamicRendering = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_3, .device_extensions = extensions, .device_next = &features});
    draw_against("depth-PLAIN", 0, 0, PLAIN_STATE);
    assert_int_equal(inbox.count, 0);
    draw_against("depth-PLAIN", 0, 0, ORDERED_DEPTH);
    assert_contains(only_message("hit")->text, "may be hidden");
}

LAYER_TEST(a_subgroup_does_not_count_its_hidden_fragments)
{
    start_with_dynamic_rendering();
    draw_against("depth-1.3", 1, 1, PLAIN_STATE);
    assert_int_equal(logged_hits(), TRIANGLE_PIXELS - CANVAS_SIZE);
}

LAYER_TEST(where_an_early_test_would_change_the_image_the_report_says_so)
{
    start_with_dynamic_rendering();
    const char *const shaders[] = {"depth-DISCARDS", "depth-SETS_DEPTH", "depth-SETS_MASK",
                                   "depth-STORES",   "depth-COUNTS",     "depth-HAS_ALPHA"};
    for (size_t i = 0; i < COUNT(shaders); i++) {
        draw_against(shaders[i], 0, 0, i + 1 == COUNT(shaders) ? ALPHA_TO_COVERAGE : PLAIN_STATE);
        assert_contains(only_message("hit")->text, "hit 136 times");
        assert_contains(only_message("hit")->text, "may be hidden");
    }
    assert_int_equal(gpu.data[1], 1 + TRIANGLE_PIXELS);
}
