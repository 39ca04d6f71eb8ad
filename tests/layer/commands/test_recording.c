/* The short cuts of the recording hooks must give the same answers as the long way. */
#include "tests/support/layer/fixture.h"

/* More than the layer has places for, so that some must share one. */
#define MANY_PIPELINES 33
#define MANY_BUFFERS 4200

static void dispatch(VkCommandBuffer commands, VkPipeline pipeline, uint32_t hits)
{
    gpu_push(&gpu, commands, hits, 0);
    gpu_dispatch(commands, pipeline, 1);
}

static void end_and_run(VkCommandBuffer commands)
{
    gpu_end(commands);
    gpu_run(&gpu, commands);
}

LAYER_TEST(a_pipeline_that_is_bound_again_counts_all_its_commands)
{
    START(0);
    VkPipeline watched = compute("flood");
    VkPipeline plain = compute("plain");
    VkCommandBuffer commands = gpu_begin(&gpu);
    for (int i = 0; i < 3; i++) {
        dispatch(commands, watched, 1);
        dispatch(commands, plain, 0);
    }
    end_and_run(commands);
    assert_json(logged("hit"), "/0/count", "3");
    assert_json(logged("hit"), "/0/command/candidates", "3");
}

LAYER_TEST(an_idle_bind_lends_neither_its_place_nor_its_labels)
{
    START(0);
    VkPipeline watched = compute("flood");
    VkPipeline plain = compute("plain");
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_label(commands, "idle");
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, watched);
    vkCmdEndDebugUtilsLabelEXT(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, watched);
    dispatch(commands, plain, 0);
    dispatch(commands, plain, 0);
    dispatch(commands, watched, 1);
    end_and_run(commands);
    assert_json(logged("hit"), "/0/command/candidates", "1");
    assert_json(logged("hit"), "/0/command/index", "2");
    assert_json(logged("hit"), "/0/command/labels", "[]");
}

LAYER_TEST(many_pipelines_are_not_taken_for_each_other)
{
    START(0);
    VkPipeline pipelines[MANY_PIPELINES];
    for (size_t i = 0; i < COUNT(pipelines); i++)
        pipelines[i] = compute("flood");
    VkCommandBuffer commands = gpu_begin(&gpu);
    for (size_t i = 0; i < 2 * COUNT(pipelines); i++)
        dispatch(commands, pipelines[i % COUNT(pipelines)], 1);
    end_and_run(commands);
    json_object *hits = logged("hit");
    assert_length(hits, MANY_PIPELINES);
    for (size_t i = 0; i < COUNT(pipelines); i++)
        assert_json(hits, text("/%zu/command/candidates", i), "2");
}

LAYER_TEST(commands_of_one_use_keep_their_own_places)
{
    set("ATTRIBUTION", "command");
    START(0);
    VkPipeline watched = compute("flood");
    VkPipeline plain = compute("plain");
    VkCommandBuffer commands = gpu_begin(&gpu);
    for (int i = 0; i < 3; i++) {
        dispatch(commands, watched, i == 1);
        dispatch(commands, plain, 0);
    }
    end_and_run(commands);
    assert_length(logged("hit"), 1);
    assert_json(logged("hit"), "/0/command/index", "2");
}

LAYER_TEST(many_command_buffers_are_all_followed)
{
    START(.no_validation = true); /* it would take most of the time */
    VkPipeline watched = compute("flood");
    static VkCommandBuffer buffers[MANY_BUFFERS];
    for (size_t i = 0; i < COUNT(buffers); i++)
        buffers[i] = record(watched, 1, 1, 0);
    run_together(buffers, MANY_BUFFERS);
    assert_json(logged("hit"), "/0/count", text("%d", MANY_BUFFERS));
    assert_json(logged("hit"), "/0/command/candidates", text("%d", MANY_BUFFERS));
}
