/* attribution=command. flood.comp hits `first` times at one site, and once at another if `second`
 * is from 1 to 64. */
#include "tests/support/layer/fixture.h"

#define START_BY_COMMAND(...) (set("ATTRIBUTION", "command"), START(__VA_ARGS__))
#define FALLS_BACK "attribution=command falls back to pipeline where "
#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT

static void dispatch_in(VkCommandBuffer commands, const char *label, VkPipeline pipeline,
                        uint32_t first, uint32_t second)
{
    gpu_label(commands, label);
    gpu_push(&gpu, commands, first, second);
    gpu_dispatch(commands, pipeline, 1);
    vkCmdEndDebugUtilsLabelEXT(commands);
}

static void finish(VkCommandBuffer commands)
{
    gpu_end(commands);
    gpu_run(&gpu, commands);
}

/* "index:count" of each event, with spaces between. An unknown command's index is null. */
static const char *counts_of(const char *event)
{
    json_object *events = logged(event);
    const char *list = "";
    for (size_t i = 0; i < json_object_array_length(events); i++)
        list = text("%s%s%s:%s", list, i ? " " : "", at(events, text("/%zu/command/index", i)),
                    at(events, text("/%zu/count", i)));
    return list;
}

static size_t samples_in(json_object *hits, size_t index)
{
    return json_object_array_length(
        json_object_object_get(json_object_array_get_idx(hits, index), "samples"));
}

static void assert_falls_back_once(const char *reason)
{
    unsigned count = 0;
    for (unsigned i = 0; i < inbox.count; i++) {
        if (strcmp(inbox.messages[i].id, "SHADERBREAK-setting") == 0) {
            assert_contains(inbox.messages[i].text, FALLS_BACK);
            assert_contains(inbox.messages[i].text, reason);
            count++;
        }
    }
    assert_int_equal(count, 1);
}

static VkPipelineLayout layout_with(const VkPushConstantRange *ranges, uint32_t count)
{
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &gpu.set_layout, count, ranges};
    VkPipelineLayout layout;
    VK_OK(vkCreatePipelineLayout(gpu.device, &info, NULL, &layout));
    return layout;
}

static VkPipeline compute_in(VkPipelineLayout layout, const char *shader)
{
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, gpu_module(&gpu, shader));
    info.layout = layout;
    return keep(gpu_create_compute(&gpu, info));
}

static void bind_set(VkCommandBuffer commands, VkPipelineLayout layout)
{
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &gpu.set, 0,
                            NULL);
}

LAYER_TEST(each_command_has_its_own_count_labels_and_samples)
{
    START_BY_COMMAND(0);
    VkPipeline pipeline = compute("flood");
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_name(&gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, "frame");
    dispatch_in(commands, "clean", pipeline, 0, 0);
    gpu_push(&gpu, commands, 64000, 0);
    vkCmdDispatch(commands, 1000, 1, 1);
    dispatch_in(commands, "clean", compute("plain"), 0, 0);
    dispatch_in(commands, "few", pipeline, 2, 0);
    dispatch_in(commands, "rare", pipeline, 0, 8);
    finish(commands);

    assert_string_equal(counts_of("hit"), "1:64000 3:2 4:1");
    assert_int_equal(inbox.count, 3);
    assert_string_equal(inbox.messages[0].labels, "");
    assert_contains(inbox.messages[1].text, "dispatch 3 of \"frame\", in \"few\"\n");
    assert_string_equal(inbox.messages[2].labels, "/rare");
    assert_null(strstr(inbox.messages[1].text, "attribution"));
    assert_value(inbox.messages[0].text, 0, "push", "{first = 64000, second = 0}");
    assert_value(inbox.messages[1].text, 0, "push", "{first = 2, second = 0}");
    assert_int_equal(samples_in(logged("hit"), 0), 4);
    assert_int_equal(samples_in(logged("hit"), 1), 2);
    assert_json(logged("hit"), "/2/samples/0/invocation/global_id", "[7,0,0]");
}

LAYER_TEST(clean_commands_are_quiet)
{
    START_BY_COMMAND(0);
    VkCommandBuffer commands = gpu_begin(&gpu);
    dispatch_in(commands, "clean", compute("flood"), 0, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    finish(commands);
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(a_reused_buffer_counts_afresh_and_gets_new_samples)
{
    START_BY_COMMAND(0);
    VkPipeline pipeline = compute("flood");
    VkCommandBuffer commands = gpu_begin(&gpu);
    dispatch_in(commands, "a", pipeline, 9, 0);
    dispatch_in(commands, "b", pipeline, 5, 0);
    finish(commands);
    run_together((VkCommandBuffer[]){commands, commands}, 2);

    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK_OK(vkBeginCommandBuffer(commands, &begin));
    bind_set(commands, gpu.layout);
    dispatch_in(commands, "c", pipeline, 0, 0);
    dispatch_in(commands, "d", pipeline, 1, 0);
    finish(commands);
    assert_string_equal(counts_of("hit"), "0:9 1:5 0:18 1:10 1:1");
    assert_int_equal(samples_in(logged("hit"), 3), 4);
    assert_string_equal(inbox.messages[4].labels, "/d");
}

LAYER_TEST(submissions_in_flight_together_keep_their_counts)
{
    START_BY_COMMAND(0);
    VkPipeline pipeline = compute("flood");
    VkCommandBuffer buffers[] = {record(pipeline, 100, 6400, 0), record(pipeline, 100, 3, 0)};
    for (int i = 0; i < 100; i++)
        gpu_submit(&gpu, buffers[i % 2], VK_NULL_HANDLE);
    VK_OK(vkQueueWaitIdle(gpu.queue));
    uint64_t counts[2] = {0};
    json_object *hits = logged("hit");
    for (size_t i = 0; i < json_object_array_length(hits); i++) {
        uint64_t handle = strtoull(at(hits, text("/%zu/command/buffer_handle", i)), NULL, 0);
        counts[handle == (uintptr_t)buffers[1]] +=
            strtoull(at(hits, text("/%zu/count", i)), NULL, 10);
    }
    assert_int_equal(counts[0], 50 * 6400);
    assert_int_equal(counts[1], 50 * 3);
}

LAYER_TEST(a_secondarys_commands_are_told_apart_under_the_labels_of_each_execution)
{
    START_BY_COMMAND(0);
    VkPipeline pipeline = compute("flood");
    VkCommandBuffer secondary =
        gpu_begin_secondary(&gpu, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    gpu_name(&gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)secondary, "worker");
    bind_set(secondary, gpu.layout);
    dispatch_in(secondary, "clean", pipeline, 0, 0);
    dispatch_in(secondary, "inner", pipeline, 3, 0);
    VK_OK(vkEndCommandBuffer(secondary));

    for (int executions = 1; executions <= 2; executions++) {
        VkCommandBuffer primary = gpu_begin(&gpu);
        gpu_label(primary, "outer");
        for (int i = 0; i < executions; i++) {
            gpu_label(primary, text("view %d", i));
            vkCmdExecuteCommands(primary, 1, &secondary);
            vkCmdEndDebugUtilsLabelEXT(primary);
        }
        vkCmdEndDebugUtilsLabelEXT(primary);
        bind_set(primary, gpu.layout);
        dispatch_in(primary, "after", pipeline, 7, 0);
        finish(primary);
    }
    assert_string_equal(counts_of("hit"), "0:7 1:3 0:7 1:6");
    assert_contains(inbox.messages[1].text,
                    "dispatch 1 of \"worker\", in \"outer\" > \"view 0\" > \"inner\"\n");
    assert_contains(inbox.messages[3].text, "dispatch 1 of \"worker\", in \"outer\"\n");
}

LAYER_TEST(stages_with_ranges_of_their_own_keep_their_values)
{
    START_BY_COMMAND(0);
    const VkPushConstantRange ranges[] = {{VK_SHADER_STAGE_VERTEX_BIT, 0, 4},
                                          {VK_SHADER_STAGE_FRAGMENT_BIT, 16, 8}};
    VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(&gpu, "command-split-vert")),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, gpu_module(&gpu, "command-split-frag"))};
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    info.layout = layout_with(ranges, 2);
    VkPipeline pipeline = gpu_create_graphics(&gpu, info, stages, COUNT(stages));
    /* Commands may use another layout, if it is compatible. */
    vkDestroyPipelineLayout(gpu.device, info.layout, NULL);
    VkPipelineLayout layout = layout_with(ranges, 2);

    VkCommandBuffer commands = gpu_begin(&gpu);
    canvas_begin(canvas(), commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, keep(pipeline));
    const uint32_t draws[][3] = {{9, 0, 1}, {9, 2, 2}, {1, 0, 3}, {9, 0, 0x11223344}};
    for (size_t i = 0; i < COUNT(draws); i++) {
        vkCmdPushConstants(commands, layout, ranges[0].stageFlags, 0, 4, &draws[i][0]);
        vkCmdPushConstants(commands, layout, ranges[1].stageFlags, 16, 8, &draws[i][1]);
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    canvas_end(&gpu, canvas(), commands);
    finish(commands);
    vkDestroyPipelineLayout(gpu.device, layout, NULL);

    assert_int_equal(gpu.data[CANVAS_SIZE * CANVAS_SIZE - 1], 0x11223344);
    json_object *hits = logged("hit");
    assert_length(hits, 2);
    assert_json(hits, "/0/stage", "fragment");
    assert_json(hits, "/0/command/index", "1");
    assert_json(hits, "/0/count", text("%d", 2 * CANVAS_SIZE));
    assert_json(hits, "/1/stage", "vertex");
    assert_json(hits, "/1/command/index", "2");
}

static void check_echo(const char *shader)
{
    VkPipelineLayout layout = layout_with(&(VkPushConstantRange){COMPUTE, 0, 48}, 1);
    VkCommandBuffer commands = gpu_begin(&gpu);
    bind_set(commands, layout);
    VkPipeline pipeline = compute_in(layout, shader);
    uint32_t words[12] = {[4] = 0x3f800004, 0x3f800005, 0x3f800006, 0x3f800007, 8, 9, 10, 11};
    for (; words[0] < 2; words[0]++) {
        vkCmdPushConstants(commands, layout, COMPUTE, 0, sizeof words, words);
        gpu_dispatch(commands, pipeline, words[0]);
    }
    gpu.data[0] = gpu.data[1] = 0;
    finish(commands);
    vkDestroyPipelineLayout(gpu.device, layout, NULL);
    assert_int_equal(gpu.data[0], 0x3f800006);
    assert_int_equal(gpu.data[1], 11);
}

LAYER_TEST(a_push_block_keeps_its_layout)
{
    START_BY_COMMAND(0);
    check_echo("command-echo");
    check_echo("command-echo-optimized");
    check_echo("command-echo-stripped");
    assert_string_equal(counts_of("hit"), "1:1 1:1 1:1");
    assert_length(logged("setting"), 0);
}

static void dispatch_twice(VkPipeline pipeline)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    dispatch_in(commands, "a", pipeline, 1, 0);
    gpu_order(commands);
    dispatch_in(commands, "b", pipeline, 2, 77);
    finish(commands);
}

LAYER_TEST(newer_spirv_lists_one_push_block)
{
    need(VK_API_VERSION_1_3, NULL);
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE};
    START_BY_COMMAND(.gpu = {VK_API_VERSION_1_3, .device_next = &features});
    check_echo("command-echo-1.6");
    dispatch_twice(compute("command-blockless-1.6"));
    assert_string_equal(counts_of("hit"), "1:1 0:640 1:640");
}

LAYER_TEST(a_block_that_is_loaded_whole_is_still_read_right)
{
    START_BY_COMMAND(0);
    dispatch_twice(compute("command-whole"));
    assert_string_equal(counts_of("hit"), "0:1 1:1");
    assert_int_equal(gpu.data[1], 77);
}

LAYER_TEST(a_block_that_cannot_be_extended_falls_back)
{
    START_BY_COMMAND(0);
    dispatch_twice(compute("command-copied"));
    assert_string_equal(counts_of("hit"), "null:2");
    assert_int_equal(gpu.data[1], 77);
    assert_falls_back_once("uses its push constants in a way");
    assert_null(strstr(inbox.messages[1].text, "attribution"));
}

LAYER_TEST(the_applications_top_bytes_come_back_after_a_push_of_ours)
{
    START_BY_COMMAND(0);
    uint32_t limit = gpu.properties.limits.maxPushConstantsSize;
    if (limit != 128 && limit != 256)
        SKIP("no shader is built for %u bytes of push constants", limit);
    VkPipelineLayout top = layout_with(&(VkPushConstantRange){COMPUTE, limit - 16, 16}, 1);
    VkPipelineLayout bare = layout_with(NULL, 0);
    VkPipeline blockless = compute_in(bare, "loop");
    const char *const builds[] = {"", "-break", "-break"};
    for (uint32_t i = 0; i < COUNT(builds); i++) {
        VkCommandBuffer commands = gpu_begin(&gpu);
        vkCmdPushConstants(commands, top, COMPUTE, limit - 16, 16, (uint32_t[]){1, 2, 30 + i, 4});
        vkCmdPushConstants(commands, top, COMPUTE, limit - 4, 4, (uint32_t[]){50 + i});
        gpu_dispatch(commands, blockless, 1);
        bind_set(commands, top);
        gpu_dispatch(commands, compute_in(top, text("command-top-%u%s", limit, builds[i])), 1);
        vkCmdDispatch(commands, 0, 0, 0);
        gpu_dispatch(commands, blockless, 2);
        finish(commands);
        assert_int_equal(gpu.data[0], 30 + i);
        assert_int_equal(gpu.data[1], 50 + i);
    }
    vkDestroyPipelineLayout(gpu.device, top, NULL);
    vkDestroyPipelineLayout(gpu.device, bare, NULL);
    assert_string_equal(counts_of("hit"), "0:640 3:1280 null:1 0:640 3:1280 null:1 0:640 3:1280");
    assert_falls_back_once("the application's layout has the top 8 bytes");
}

LAYER_TEST(breakpoints_and_printed_lines_have_their_commands)
{
    set("BREAK_AT", "printing.comp:12");
    set("PRINTF_LINES", "3");
    set("STDERR", "never");
    START_BY_COMMAND(0);
    VkPipeline pipeline = compute("printing");
    VkCommandBuffer commands = gpu_begin(&gpu);
    dispatch_in(commands, "a", pipeline, 2, 0);
    gpu_order(commands);
    dispatch_in(commands, "b", pipeline, 5, 1);
    finish(commands);
    json_object *lines = logged("printf");
    assert_length(lines, 4);
    const char *const expected[][2] = {{"0", "10"}, {"0", "10"}, {"1", "10"}, {"1", "12"}};
    for (size_t i = 0; i < COUNT(expected); i++) {
        assert_json(lines, text("/%zu/command/index", i), expected[i][0]);
        assert_json(lines, text("/%zu/line", i), expected[i][1]);
    }
    assert_json(lines, "/1/text", "round 1 of 0");
    assert_string_equal(counts_of("dropped"), "1:4");
    assert_string_equal(counts_of("hit"), "1:1");
}

LAYER_TEST(a_site_backs_off_whatever_commands_hit_it)
{
    START_BY_COMMAND(0);
    VkPipeline pipeline = compute("flood");
    VkCommandBuffer commands = gpu_begin(&gpu);
    for (int i = 0; i < 40; i++)
        dispatch_in(commands, "each", pipeline, 5, 0);
    finish(commands);
    assert_int_equal(inbox.count, 9);
    assert_contains(inbox.messages[8].text, "hit 160 times");
    assert_contains(inbox.messages[8].text, "from 32 more commands; the log names each");
    assert_length(logged("hit"), 40);
    assert_json(logged("hit"), "/39/command/index", "39");

    for (int i = 1; i < 20; i++)
        gpu_run(&gpu, commands);
    /* Reads 1 to 10, then 12, 14 and 18 with a message for the reads between. */
    assert_int_equal(inbox.count, 13 * 9 + 3);
    stop();
    assert_int_equal(announced_hits(), 20 * 40 * 5);
    assert_int_equal(logged_hits(), 20 * 40 * 5);
}

static VkCommandBuffer record_many(VkPipeline pipeline, uint32_t count, uint32_t faulty)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    for (uint32_t i = 0; i < count; i++) {
        if (i == faulty || i == faulty + 1)
            gpu_push(&gpu, commands, i == faulty, 0);
        vkCmdDispatch(commands, i % 1000 == 0, 1, 1);
    }
    gpu_end(commands);
    return commands;
}

LAYER_TEST(ten_thousand_commands_take_little_memory_and_give_it_back)
{
    set("STDERR", "never");
    START_BY_COMMAND(.no_validation = true);
    VkPipeline pipeline = compute("printing");
    unsigned before = spy.allocations;
    for (int round = 0; round < 4; round++) {
        VkCommandBuffer commands = record_many(pipeline, 10000, 9000);
        gpu_run(&gpu, commands);
        vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &commands);
        assert_json(logged("printf"), text("/%d/command/index", round), "9000");
    }
    assert_length(logged("printf"), 4);
    /* Of 256 KiB each, for two sites. */
    assert_in_range(spy.allocations - before, 1, 2);
}

LAYER_TEST(without_memory_commands_share_the_pipelines_context)
{
    START_BY_COMMAND(.no_validation = true);
    VkPipeline pipeline = compute("flood");
    spy.refuse_memory = true;
    gpu_run(&gpu, record_many(pipeline, 10000, 9000));
    assert_string_equal(counts_of("hit"), "null:1");
    assert_json(logged("hit"), "/0/command/candidates", "10000");
    assert_int_equal(samples_in(logged("hit"), 0), 1);
    assert_falls_back_once("no memory");

    spy.refuse_memory = false;
    gpu_run(&gpu, record_many(pipeline, 2000, 1000));
    assert_string_equal(counts_of("hit"), "null:1 1000:1");
}

LAYER_TEST(a_device_that_only_enables_generated_commands_still_counts_by_command)
{
    const char *const *extensions =
        NAMES("VK_EXT_device_generated_commands", "VK_KHR_maintenance5");
    need(VK_API_VERSION_1_3, extensions);
    START_BY_COMMAND(.gpu = {VK_API_VERSION_1_3, .device_extensions = extensions});
    dispatch_twice(compute("loop"));
    dispatch_twice(compute("loop"));
    assert_string_equal(counts_of("hit"), "0:640 1:640 0:640 1:640");
    assert_length(logged("setting"), 0);
}

LAYER_TEST(shader_objects_stay_compatible_with_layouts)
{
    const char *const *extensions = NAMES("VK_EXT_shader_object", "VK_KHR_maintenance6");
    need(VK_API_VERSION_1_3, extensions);
    VkPhysicalDeviceShaderObjectFeaturesEXT objects = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, NULL, VK_TRUE};
    START_BY_COMMAND(.gpu = {VK_API_VERSION_1_3, .device_extensions = extensions,
                             .device_next = &objects});
    const VkPushConstantRange ranges[] = {{VK_SHADER_STAGE_VERTEX_BIT, 0, 4}, {COMPUTE, 0, 8}};
    VkPipelineLayout layout = layout_with(ranges, 2);
    struct blob code = load_shader("command-whole");
    VkShaderCreateInfoEXT info = {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                  .stage = COMPUTE,
                                  .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                  .codeSize = code.size,
                                  .pCode = code.data,
                                  .pName = "main",
                                  .setLayoutCount = 1,
                                  .pSetLayouts = &gpu.set_layout,
                                  .pushConstantRangeCount = 2,
                                  .pPushConstantRanges = ranges};
    VkShaderEXT shader;
    VK_OK(VK(CreateShadersEXT)(gpu.device, 1, &info, NULL, &shader));
    free(code.data);

    VkCommandBuffer commands = gpu_begin(&gpu);
    bind_set(commands, layout);
    VkPushConstantsInfo push = {VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO,
                                NULL,
                                layout,
                                COMPUTE | VK_SHADER_STAGE_VERTEX_BIT,
                                0,
                                4,
                                (uint32_t[]){5}};
    VK(CmdPushConstants2KHR)(commands, &push);
    push = (VkPushConstantsInfo){push.sType, NULL, layout, COMPUTE, 4, 4, (uint32_t[]){6}};
    VK(CmdPushConstants2KHR)(commands, &push);
    gpu_dispatch(commands, compute_in(layout, "loop"), 1);
    VK(CmdBindShadersEXT)(commands, 1, &info.stage, &shader);
    vkCmdDispatch(commands, 1, 1, 1);
    finish(commands);
    VK(DestroyShaderEXT)(gpu.device, shader, NULL);
    vkDestroyPipelineLayout(gpu.device, layout, NULL);
    assert_int_equal(gpu.data[0], 5);
    assert_int_equal(gpu.data[1], 6);
    assert_contains(counts_of("hit"), "0:640");
}

/* A driver that takes any flag and chain, and notes those of the layout that each push names. */
static struct {
    PFN_vkCreatePipelineLayout create;
    PFN_vkCmdPushConstants push;
    struct made_layout {
        VkPipelineLayout handle;
        VkPipelineLayoutCreateFlags flags;
        const void *chain;
    } made[16], pushed[8];
    size_t made_count, push_count;
} layouts;

static VkResult note_layout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkPipelineLayout *layout)
{
    VkPipelineLayoutCreateInfo plain = *info;
    plain.flags = 0;
    plain.pNext = NULL;
    VkResult result = layouts.create(device, &plain, allocator, layout);
    REQUIRE(layouts.made_count < COUNT(layouts.made));
    layouts.made[layouts.made_count++] = (struct made_layout){*layout, info->flags, info->pNext};
    return result;
}

static void note_push(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                      uint32_t offset, uint32_t size, const void *values)
{
    REQUIRE(layouts.push_count < COUNT(layouts.pushed));
    for (size_t i = 0; i < layouts.made_count; i++)
        if (layouts.made[i].handle == layout)
            layouts.pushed[layouts.push_count] = layouts.made[i];
    layouts.push_count++;
    layouts.push(commands, layout, stages, offset, size, values);
}

static PFN_vkVoidFunction note_layouts(const char *name, PFN_vkVoidFunction next)
{
    if (strcmp(name, "vkCreatePipelineLayout") == 0) {
        layouts.create = (PFN_vkCreatePipelineLayout)next;
        return (PFN_vkVoidFunction)note_layout;
    }
    if (strcmp(name, "vkCmdPushConstants") != 0)
        return next;
    layouts.push = (PFN_vkCmdPushConstants)next;
    return (PFN_vkVoidFunction)note_push;
}

LAYER_TEST(every_push_names_a_layout_with_the_applications_flags_and_chain)
{
    spy.replace = note_layouts;
    START_BY_COMMAND(0);
    const VkBaseInStructure newer = {.sType = VK_STRUCTURE_TYPE_MAX_ENUM};
    const struct made_layout cases[] = {
        {.flags = VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT}, {.chain = &newer}, {0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           cases[i].chain,
                                           cases[i].flags,
                                           1,
                                           &gpu.set_layout,
                                           1,
                                           &(VkPushConstantRange){COMPUTE, 0, 8}};
        VkComputePipelineCreateInfo pipeline = gpu_compute_info(&gpu, gpu_module(&gpu, "flood"));
        VK_OK(vkCreatePipelineLayout(gpu.device, &info, NULL, &pipeline.layout));
        VkCommandBuffer commands = gpu_begin(&gpu);
        layouts.push_count = 0;
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1,
                                &gpu.set, 0, NULL);
        vkCmdPushConstants(commands, pipeline.layout, COMPUTE, 0, 8, (uint32_t[]){1, 0});
        gpu_dispatch(commands, keep(gpu_create_compute(&gpu, pipeline)), 1);
        finish(commands);
        assert_int_equal(layouts.push_count, 2);
        for (size_t n = 0; n < layouts.push_count; n++) {
            assert_int_equal(layouts.pushed[n].flags, cases[i].flags);
            assert_ptr_equal(layouts.pushed[n].chain, cases[i].chain);
        }
        vkDestroyPipelineLayout(gpu.device, pipeline.layout, NULL);
    }
    assert_string_equal(counts_of("hit"), "0:1 0:1 0:1");
}
