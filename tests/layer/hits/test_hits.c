/* Hits in compute shaders: place, count and samples. */
#include "tests/support/layer/fixture.h"

#define SOURCE "    DebugAssert(value != 0xbad);"

static unsigned long sampled_id(json_object *hits, int hit, int sample)
{
    return strtoul(at(hits, text("/%d/samples/%d/invocation/global_id/0", hit, sample)), NULL, 10);
}

LAYER_TEST(a_failed_assert_names_file_line_source_and_invocation)
{
    START(0);
    run_assert("assert");
    const struct message *message = only_message("hit");
    assert_int_equal(message->severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT);
    assert_int_equal(message->type, VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT);
    assert_true(pthread_equal(message->thread, pthread_self()));
    assert_contains(message->text, "assert.comp:12: DebugBreak in scramble(), hit 1 time\n"
                                   "   12 | " SOURCE "\n  compute pipeline 0x");
    assert_contains(message->text, "\n  invocation (777, 0, 0)");

    json_object *hits = logged("hit");
    assert_length(hits, 1);
    assert_json(hits, "/0/kind", "break");
    assert_json(hits, "/0/stage", "compute");
    assert_json(hits, "/0/file", "assert.comp");
    assert_json(hits, "/0/line", "12");
    assert_json(hits, "/0/function", "scramble");
    assert_json(hits, "/0/source", SOURCE);
    assert_json(hits, "/0/count", "1");
    assert_json(hits, "/0/best_effort", "false");
    assert_json(hits, "/0/samples/0/invocation", "{\"global_id\":[777,0,0]}");
    assert_json(hits, "/0/samples/0/stack/0/line", "12");
    assert_json(logged("shader"), "/0/shader", at(hits, "/0/shader"));
}

LAYER_TEST(an_assert_that_holds_is_quiet_and_logged_as_watched)
{
    START(0);
    run(compute("assert"), 16, 0, 0);
    stop();
    assert_int_equal(inbox.count, 0);
    assert_length(logged("hit"), 0);
    json_object *shaders = logged("shader");
    assert_json(shaders, "/0/watched", "true");
    assert_json(shaders, "/0/sites/0/line", "12");
}

LAYER_TEST(results_are_the_same_with_and_without_the_layer)
{
    const VkBool32 on = VK_TRUE;
    const VkSpecializationInfo debugging = {1, &(VkSpecializationMapEntry){2039, 0, 4}, 4, &on};
    uint32_t results[2][1024];
    for (int with = 0; with < 2; with++) {
        START(.activation = with ? BY_INSTANCE_LAYERS : NOT_AT_ALL,
              .gpu.api_version = VK_API_VERSION_1_3);
        for (uint32_t i = 0; i < 1024; i++)
            gpu.data[i] = i % 3 ? i : BAD;
        run(keep(gpu_compute(&gpu, "assert-opline", &debugging)), 16, 0, 0);
        memcpy(results[with], gpu.data, sizeof results[with]);
        assert_int_equal(announced_hits(), with ? 342 : 0);
    }
    assert_int_not_equal(results[0][1], 1);
    assert_memory_equal(results[0], results[1], sizeof results[0]);
}

LAYER_TEST(a_flood_does_not_hide_a_rare_site)
{
    START(0);
    run(compute("flood"), 15626, 1000000, 1000001);
    assert_int_equal(inbox.count, 2);
    assert_contains(inbox.messages[0].text, place_of("flood.comp", "// common"));
    assert_contains(inbox.messages[1].text, place_of("flood.comp", "// rare"));
    json_object *hits = logged("hit");
    assert_json(hits, "/0/count", "1000000");
    assert_int_equal(count_occurrences(at(hits, "/0/samples"), "global_id"), 4);
    assert_json(hits, "/1/count", "1");
    assert_int_equal(sampled_id(hits, 1, 0), 1000000);
    assert_json(hits, "/1/samples/0/stack/0/locals/0/value", "1000001");
}

LAYER_TEST(a_report_after_an_overflow_is_clean)
{
    START(0);
    VkPipeline pipeline = compute("flood");
    run(pipeline, 7, 400, 0);
    run(pipeline, 7, 1, 0);
    json_object *hits = logged("hit");
    assert_length(hits, 2);
    assert_json(hits, "/0/count", "400");
    assert_json(hits, "/1/count", "1");
    assert_int_equal(count_occurrences(at(hits, "/1/samples"), "global_id"), 1);
    assert_int_equal(sampled_id(hits, 1, 0), 0);
}

LAYER_TEST(every_submission_gets_fresh_samples)
{
    set("SAMPLES", "3");
    START(0);
    VkPipeline pipeline = compute("assert");
    for (int frame = 0; frame < 8; frame++) {
        int bad = frame % 5 + 1;
        for (int i = 0; i < 1024; i++)
            gpu.data[i] = i >= frame * 100 && i < frame * 100 + bad ? BAD : 0;
        run(pipeline, 16, 0, 0);
        json_object *hits = logged("hit");
        int samples = bad < 3 ? bad : 3;
        assert_json(hits, text("/%d/count", frame), text("%d", bad));
        assert_int_equal(count_occurrences(at(hits, text("/%d/samples", frame)), "global_id"),
                         samples);
        for (int i = 0; i < samples; i++)
            assert_in_range(sampled_id(hits, frame, i), frame * 100, frame * 100 + bad - 1);
    }
}

LAYER_TEST(no_samples_still_counts_every_pass_of_a_loop)
{
    set("SAMPLES", "0");
    START(0);
    run(compute("loop"), 1, 0, 0);
    assert_contains(only_message("hit")->text, "hit 640 times");
    assert_json(logged("hit"), "/0/samples", "[]");
}

LAYER_TEST(the_most_samples_are_all_distinct)
{
    set("SAMPLES", "1024");
    START(0);
    run(compute("flood"), 16, 1024, 0);
    json_object *hits = logged("hit");
    bool seen[1024] = {0};
    for (int i = 0; i < 1024; i++) {
        unsigned long id = sampled_id(hits, 0, i);
        REQUIRE(id < 1024 && !seen[id]);
        seen[id] = true;
    }
}

LAYER_TEST(an_empty_layout_after_a_bound_set_hits_and_disturbs_nothing)
{
    START(0);
    VkPipelineLayoutCreateInfo nothing = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, gpu_module(&gpu, "loop"));
    VK_OK(vkCreatePipelineLayout(gpu.device, &nothing, NULL, &info.layout));
    VkPipeline bare;
    VK_OK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &bare));

    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, 5, 0);
    gpu_dispatch(commands, compute("flood"), 1);
    gpu_dispatch(commands, keep(bare), 1);
    gpu_dispatch(commands, compute("plain"), 1);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    json_object *hits = logged("hit");
    assert_json(hits, "/0/count", "5");
    assert_json(hits, "/1/count", "640");
    assert_int_equal(gpu.data[63], 1);
    vkDestroyPipelineLayout(gpu.device, info.layout, NULL);
    vkDestroyShaderModule(gpu.device, info.stage.module, NULL);
}

LAYER_TEST(every_set_and_push_constant_byte_may_be_taken)
{
    START(0);
    const VkPhysicalDeviceLimits *limits = &gpu.properties.limits;
    VkDescriptorSetLayout set_layouts[64];
    VkDescriptorSet sets[64];
    uint32_t words[1024];
    uint32_t set_count = limits->maxBoundDescriptorSets;
    if (set_count > COUNT(sets) || set_count > limits->maxPerStageDescriptorStorageBuffers ||
        limits->maxPushConstantsSize > sizeof words)
        SKIP("the test cannot fill %u sets and %u bytes", set_count, limits->maxPushConstantsSize);
    for (uint32_t i = 0; i < COUNT(sets); i++) {
        set_layouts[i] = gpu.set_layout;
        sets[i] = gpu.set;
    }
    for (uint32_t i = 0; i < COUNT(words); i++)
        words[i] = 100 + i;
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, limits->maxPushConstantsSize};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, set_count, set_layouts, 1, &range};
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, gpu_module(&gpu, "greedy"));
    VK_OK(vkCreatePipelineLayout(gpu.device, &layout, NULL, &info.layout));
    VkPipeline pipeline;
    VK_OK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));

    VkCommandBuffer commands = gpu_begin(&gpu);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, info.layout, 0, set_count,
                            sets, 0, NULL);
    vkCmdPushConstants(commands, info.layout, VK_SHADER_STAGE_ALL, 0, range.size, words);
    gpu_dispatch(commands, keep(pipeline), 1);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    only_message("hit");
    assert_int_equal(gpu.data[0], 100);
    assert_int_equal(gpu.data[1], 131);
    vkDestroyPipelineLayout(gpu.device, info.layout, NULL);
    vkDestroyShaderModule(gpu.device, info.stage.module, NULL);
}

LAYER_TEST(pipelines_from_one_module_and_cache_keep_their_own_hits)
{
    START(0);
    VkPipelineCacheCreateInfo cache_info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    VkPipelineCache cache;
    VK_OK(vkCreatePipelineCache(gpu.device, &cache_info, NULL, &cache));
    VkComputePipelineCreateInfo infos[2];
    infos[0] = infos[1] = gpu_compute_info(&gpu, gpu_module(&gpu, "assert"));
    VkPipeline pipelines[2];
    VK_OK(vkCreateComputePipelines(gpu.device, cache, 2, infos, NULL, pipelines));
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)keep(pipelines[0]), "first");
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)keep(pipelines[1]), "second");
    vkDestroyShaderModule(gpu.device, infos->stage.module, NULL);
    vkDestroyPipelineCache(gpu.device, cache, NULL);

    gpu.data[3] = BAD;
    run(pipelines[1], 1, 0, 0);
    const struct message *message = only_message("hit");
    assert_int_equal(message->objects[0].handle, (uint64_t)pipelines[1]);
    assert_string_equal(message->objects[0].name, "second");
    assert_contains(message->text, SOURCE);
    assert_length(logged("shader"), 1);
}

LAYER_TEST(a_new_pipeline_inherits_nothing_from_a_destroyed_one)
{
    START(0);
    for (uint32_t round = 1; round <= 3; round++) {
        VkPipeline pipeline = gpu_compute(&gpu, "flood", NULL);
        if (round == 1)
            gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "old");
        run(pipeline, 1, round, 0);
        vkDestroyPipeline(gpu.device, pipeline, NULL);
    }
    json_object *hits = logged("hit");
    assert_json(hits, "/2/count", "3");
    assert_json(hits, "/2/pipeline", "null");
}

LAYER_TEST(the_applications_specialization_survives_beside_ours)
{
    START(0);
    const uint32_t values[] = {42, 0xdead};
    const VkSpecializationMapEntry entries[] = {{0x5b00, 0, 4}, {0x5b01, 4, 4}};
    run(keep(gpu_compute(&gpu, "header-crowded", &(VkSpecializationInfo){2, entries, 8, values})),
        1, 0, 0);
    only_message("hit");
    assert_int_equal(gpu.data[1], 42);
}
