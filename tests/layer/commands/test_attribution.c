/* Which command, objects and labels a hit names. */
#include "tests/support/layer/fixture.h"

static VkCommandBuffer begin_named(const char *name)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_name(&gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, name);
    gpu_push(&gpu, commands, 1, 0);
    return commands;
}

LAYER_TEST(one_use_gives_the_exact_command_with_names_and_labels)
{
    START(0);
    VkPipeline other = compute("plain");
    VkPipeline pipeline = compute("flood");
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "particles");
    gpu_name(&gpu, VK_OBJECT_TYPE_QUEUE, (uintptr_t)gpu.queue, "main queue");
    VkCommandBuffer commands = begin_named("frame");
    gpu_label(commands, "closed");
    gpu_dispatch(commands, other, 1);
    vkCmdEndDebugUtilsLabelEXT(commands);
    vkCmdDispatchBase(commands, 0, 0, 0, 1, 1, 1);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    gpu_label(commands, "simulate");
    gpu_label(commands, "integrate");
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdEndDebugUtilsLabelEXT(commands);
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_dispatch(commands, other, 1);
    gpu_end(commands);

    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = "frame 9"};
    vkQueueBeginDebugUtilsLabelEXT(gpu.queue, &label);
    gpu_submit(&gpu, commands, VK_NULL_HANDLE);
    vkQueueEndDebugUtilsLabelEXT(gpu.queue);
    VK_OK(vkQueueWaitIdle(gpu.queue));

    const struct message *message = only_message("hit");
    assert_contains(message->text, "\n  compute pipeline \"particles\", dispatch 2 of \"frame\", "
                                   "in \"simulate\" > \"integrate\"");
    assert_int_equal(message->objects[0].type, VK_OBJECT_TYPE_PIPELINE);
    assert_int_equal(message->objects[1].type, VK_OBJECT_TYPE_COMMAND_BUFFER);
    assert_int_equal(message->objects[1].handle, (uintptr_t)commands);
    assert_string_equal(message->objects[1].name, "frame");
    assert_string_equal(message->objects[2].name, "main queue");
    assert_string_equal(message->labels, "/simulate/integrate");
    assert_string_equal(message->queue_labels, "/frame 9");
    json_object *hits = logged("hit");
    assert_json(hits, "/0/pipeline", "particles");
    assert_json(hits, "/0/command/candidates", "1");
    assert_json(hits, "/0/command/index", "2");
    assert_json(hits, "/0/command/labels", "[\"simulate\",\"integrate\"]");
    assert_json(hits, "/0/command/buffer", "frame");
}

LAYER_TEST(several_uses_give_only_what_they_share)
{
    START(0);
    VkCommandBuffer commands = begin_named("frame");
    gpu_label(commands, "shadows");
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute("flood"));
    for (int i = 0; i < 3; i++) {
        gpu_label(commands, text("cascade %d", i));
        vkCmdDispatch(commands, 1, 1, 1);
        vkCmdEndDebugUtilsLabelEXT(commands);
    }
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    assert_contains(only_message("hit")->text,
                    "one of 3 dispatches of \"frame\", in \"shadows\"\n");
    assert_contains(inbox.messages->text, "note: the setting attribution=command tells which");
    assert_json(logged("hit"), "/0/command/candidates", "3");
    assert_json(logged("hit"), "/0/command/index", "null");
}

LAYER_TEST(uses_in_two_buffers_name_neither)
{
    START(0);
    VkPipeline pipeline = compute("flood");
    run_together((VkCommandBuffer[]){record(pipeline, 1, 1, 0), record(pipeline, 1, 0, 0)}, 2);
    assert_int_equal(only_message("hit")->objects[1].type, VK_OBJECT_TYPE_QUEUE);
    assert_json(logged("hit"), "/0/command/candidates", "2");
    assert_json(logged("hit"), "/0/command/buffer_handle", "null");
}

LAYER_TEST(a_buffer_submitted_twice_is_still_one_command)
{
    START(0);
    VkCommandBuffer commands = record(compute("flood"), 1, 1, 0);
    run_together((VkCommandBuffer[]){commands, commands}, 2);
    assert_json(logged("hit"), "/0/count", "2");
    assert_json(logged("hit"), "/0/command/index", "0");
}

LAYER_TEST(finished_and_unsubmitted_work_is_no_candidate)
{
    START(0);
    VkPipeline pipeline = compute("flood");
    run(pipeline, 1, 0, 0);
    record(pipeline, 1, 1, 0);
    run(pipeline, 1, 1, 0);
    assert_json(logged("hit"), "/0/command/candidates", "1");
}

LAYER_TEST(recording_again_forgets_the_old_commands)
{
    START(0);
    VkPipeline pipeline = compute("loop");
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_label(commands, "old");
    gpu_dispatch(commands, pipeline, 1);
    gpu_end(commands);
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK_OK(vkBeginCommandBuffer(commands, &begin));
    gpu_dispatch(commands, pipeline, 1);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &commands);
    assert_json(logged("hit"), "/0/command/index", "0");
    assert_json(logged("hit"), "/0/command/labels", "[]");
}

LAYER_TEST(labels_span_command_buffers)
{
    spy.swallow_labels = true; /* Mesa 22 crashes on them */
    START(0);
    VkCommandBuffer opening = gpu_begin(&gpu);
    gpu_label(opening, "frame");
    gpu_label(opening, "upload");
    gpu_end(opening);
    VkCommandBuffer closing = gpu_begin(&gpu);
    vkCmdEndDebugUtilsLabelEXT(closing);
    gpu_label(closing, "simulate");
    gpu_dispatch(closing, compute("loop"), 1);
    vkCmdEndDebugUtilsLabelEXT(closing);
    vkCmdEndDebugUtilsLabelEXT(closing);
    gpu_end(closing);
    run_together((VkCommandBuffer[]){opening, closing}, 2);
    run(compute("loop"), 1, 0, 0);
    assert_string_equal(inbox.messages[0].labels, "/frame/simulate");
    assert_string_equal(inbox.messages[1].labels, "");
}

LAYER_TEST(a_secondary_is_named_under_its_primarys_labels)
{
    START(0);
    VkCommandBuffer secondary =
        gpu_begin_secondary(&gpu, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    gpu_name(&gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)secondary, "worker");
    gpu_label(secondary, "inner");
    gpu_dispatch(secondary, compute("loop"), 1);
    vkCmdEndDebugUtilsLabelEXT(secondary);
    VK_OK(vkEndCommandBuffer(secondary));

    VkCommandBuffer primary = begin_named("frame");
    gpu_dispatch(primary, compute("plain"), 1);
    gpu_label(primary, "outer");
    vkCmdExecuteCommands(primary, 1, &secondary);
    vkCmdEndDebugUtilsLabelEXT(primary);
    gpu_end(primary);
    gpu_run(&gpu, primary);
    assert_contains(only_message("hit")->text,
                    "dispatch 0 of \"worker\", in \"outer\" > \"inner\"");
    assert_int_equal(spy.barriers, 1);
}

LAYER_TEST(an_indirect_dispatch_counts_as_a_command)
{
    START(0);
    gpu.data[0] = gpu.data[1] = gpu.data[2] = 1;
    VkCommandBuffer commands = gpu_begin(&gpu);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute("loop"));
    vkCmdDispatchIndirect(commands, gpu.buffer, 0);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    assert_json(logged("hit"), "/0/command/index", "0");
}
