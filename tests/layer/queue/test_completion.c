/* Hits are out before the application learns that work has finished, and the layer never waits. */
#include "tests/support/layer/fixture.h"

#include <sched.h>

static void start_with_timelines(void)
{
    static VkPhysicalDeviceVulkan13Features features13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .synchronization2 = VK_TRUE};
    static const VkPhysicalDeviceVulkan12Features features12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &features13,
        .timelineSemaphore = VK_TRUE};
    START(.gpu = {.api_version = VK_API_VERSION_1_3, .device_next = &features12});
}

static VkSemaphore new_timeline(void)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
    VkSemaphore semaphore;
    VK_OK(vkCreateSemaphore(gpu.device, &info, NULL, &semaphore));
    return semaphore;
}

static void finish_with(VkSemaphore semaphore)
{
    VK_OK(vkQueueWaitIdle(gpu.queue));
    vkDestroySemaphore(gpu.device, semaphore, NULL);
}

static void submit_between(VkCommandBuffer commands, VkSemaphore semaphore, uint64_t after,
                           uint64_t reaches)
{
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, 1, &after, 1, &reaches};
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           &values,
                           1,
                           &semaphore,
                           &stages,
                           1,
                           &commands,
                           1,
                           &semaphore};
    VK_OK(vkQueueSubmit(gpu.queue, 1, &submit, VK_NULL_HANDLE));
}

static void wait_for(VkSemaphore semaphore, uint64_t value, VkSemaphoreWaitFlags flags)
{
    VkSemaphoreWaitInfo wait = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, flags, 1, &semaphore, &value};
    VK_OK(vkWaitSemaphores(gpu.device, &wait, UINT64_MAX));
}

static void signal_value(VkSemaphore semaphore, uint64_t value)
{
    VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, semaphore, value};
    VK_OK(vkSignalSemaphore(gpu.device, &info));
}

static VkCommandBuffer hitting(uint32_t count)
{
    return record(compute("flood"), 1, count, 0);
}

LAYER_TEST(before_a_fence_wait_returns_even_if_the_layers_fence_lags)
{
    START(0);
    spy.fences_lag = true;
    gpu_run(&gpu, hitting(3));
    assert_int_equal(announced_hits(), 3);
}

LAYER_TEST(before_a_wait_for_any_fence_returns)
{
    START(0);
    VkFence fences[] = {VK_NULL_HANDLE, gpu.fence};
    VK_OK(vkCreateFence(gpu.device,
                        &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                        fences));
    gpu_submit(&gpu, hitting(3), gpu.fence);
    VK_OK(vkWaitForFences(gpu.device, 2, fences, VK_FALSE, UINT64_MAX));
    assert_int_equal(announced_hits(), 3);
    vkDestroyFence(gpu.device, fences[0], NULL);
}

LAYER_TEST(before_a_fence_is_seen_signalled_and_in_one_piece)
{
    START(0);
    gpu_submit(&gpu, record(compute("flood"), 15625, 1000000, 0), gpu.fence);
    while (vkGetFenceStatus(gpu.device, gpu.fence) == VK_NOT_READY)
        sched_yield();
    assert_contains(only_message("hit")->text, "hit 1000000 times");
}

LAYER_TEST(before_the_fence_of_a_later_submission_returns)
{
    START(0);
    VkCommandBuffer later = record(compute("plain"), 1, 0, 0);
    gpu_submit(&gpu, hitting(3), VK_NULL_HANDLE);
    gpu_run(&gpu, later);
    assert_int_equal(announced_hits(), 3);
}

LAYER_TEST(before_idle_waits_return)
{
    START(0);
    gpu_submit(&gpu, hitting(3), VK_NULL_HANDLE);
    VK_OK(vkQueueWaitIdle(gpu.queue));
    assert_int_equal(announced_hits(), 3);
    gpu_submit(&gpu, hitting(4), gpu.fence);
    VK_OK(vkDeviceWaitIdle(gpu.device));
    assert_int_equal(announced_hits(), 7);
}

LAYER_TEST(before_a_semaphore_wait_or_query_returns)
{
    start_with_timelines();
    spy.fences_lag = true;
    VkSemaphore semaphore = new_timeline();
    submit_between(hitting(1), semaphore, 0, 1);
    wait_for(semaphore, 1, 0);
    assert_int_equal(announced_hits(), 1);
    submit_between(hitting(2), semaphore, 1, 2);
    wait_for(semaphore, 2, VK_SEMAPHORE_WAIT_ANY_BIT);
    assert_int_equal(announced_hits(), 3);
    submit_between(hitting(4), semaphore, 2, 3);
    for (uint64_t value = 0; value < 3; sched_yield())
        VK_OK(vkGetSemaphoreCounterValue(gpu.device, semaphore, &value));
    assert_int_equal(announced_hits(), 7);
    finish_with(semaphore);
}

LAYER_TEST(the_first_batch_of_a_call_reports_while_the_second_is_blocked)
{
    start_with_timelines();
    VkSemaphore semaphore = new_timeline();
    const VkSemaphoreSubmitInfo values[] = {
        {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, semaphore, 1,
         VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, 0},
        {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, semaphore, 2,
         VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0},
    };
    const VkCommandBufferSubmitInfo buffers[] = {
        {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, hitting(1), 0},
        {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, hitting(2), 0},
    };
    const VkSubmitInfo2 batches[] = {
        {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 0, NULL, 1, &buffers[0], 1, &values[0]},
        {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 1, &values[1], 1, &buffers[1], 0, NULL},
    };
    VK_OK(vkQueueSubmit2(gpu.queue, 2, batches, VK_NULL_HANDLE));
    wait_for(semaphore, 1, 0);
    assert_int_equal(announced_hits(), 1);
    signal_value(semaphore, 2);
    finish_with(semaphore);
    assert_int_equal(announced_hits(), 3);
}

LAYER_TEST(a_wait_before_its_signal_does_not_block_the_layer)
{
    start_with_timelines();
    VkSemaphore semaphore = new_timeline();
    VkCommandBuffer second = hitting(2);
    submit_between(hitting(1), semaphore, 1, 2);
    gpu_submit(&gpu, second, gpu.fence);
    assert_int_equal(vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, 1000000), VK_TIMEOUT);
    assert_int_equal(inbox.count, 0);
    signal_value(semaphore, 1);
    VK_OK(vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, UINT64_MAX));
    assert_int_equal(announced_hits(), 3);
    assert_int_equal(spy.waits, 2);
    finish_with(semaphore);
}

LAYER_TEST(a_thousand_submissions_add_no_wait_and_reuse_fences)
{
    START(0);
    VkCommandBuffer commands = hitting(0);
    for (int i = 1; i <= 1000; i++) {
        unsigned waits = spy.waits;
        gpu_submit(&gpu, commands, VK_NULL_HANDLE);
        assert_int_equal(spy.waits, waits);
        if (i % 100 == 0)
            VK_OK(vkQueueWaitIdle(gpu.queue));
    }
    assert_int_equal(spy.submits, 1000);
    assert_in_range(spy.fences, 2, 101);
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(only_watched_work_gets_a_barrier_and_a_fence)
{
    START(0);
    VkCommandBuffer watched = hitting(0);
    assert_int_equal(spy.barriers, 1);
    run(compute("plain"), 1, 0, 0);
    assert_int_equal(spy.barriers, 1);
    assert_int_equal(spy.submits, 1);
    gpu_run(&gpu, watched);
    assert_int_equal(spy.submits, 3);
}

LAYER_TEST(a_suspended_pass_leaves_the_barrier_to_the_buffer_that_resumes_it)
{
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE};
    START(.gpu = {.api_version = VK_API_VERSION_1_3, .device_next = &features});
    VkCommandBuffer buffers[] = {gpu_begin(&gpu), gpu_begin(&gpu)};
    gpu_dispatch(buffers[0], compute("loop"), 1);
    for (int i = 0; i < 2; i++) {
        VkRenderingInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                .flags =
                                    i ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT,
                                .renderArea.extent = {1, 1},
                                .layerCount = 1};
        vkCmdBeginRendering(buffers[i], &pass);
        vkCmdEndRendering(buffers[i]);
        VK_OK(vkEndCommandBuffer(buffers[i]));
        assert_int_equal(spy.barriers, i);
    }
    run_together(buffers, 2);
    assert_int_equal(announced_hits(), 640);
}

LAYER_TEST(counts_stay_exact_with_frames_in_flight)
{
    START(0);
    VkCommandBuffer commands = record(compute("flood"), 200, 12345, 0);
    for (int frame = 0; frame < 50; frame++) {
        gpu_submit(&gpu, commands, gpu.fence);
        gpu_submit(&gpu, commands, VK_NULL_HANDLE);
        VK_OK(vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, UINT64_MAX));
        VK_OK(vkResetFences(gpu.device, 1, &gpu.fence));
    }
    stop();
    assert_int_equal(logged_hits(), 100 * 12345);
    assert_int_equal(announced_hits(), 100 * 12345);
}

LAYER_TEST(hits_come_out_although_the_layer_gets_no_fence)
{
    START(0);
    spy.refuse_fences = true;
    gpu_submit(&gpu, hitting(3), VK_NULL_HANDLE);
    VK_OK(vkQueueWaitIdle(gpu.queue));
    assert_int_equal(announced_hits(), 3);
}

LAYER_TEST(after_device_loss_hits_are_marked_and_the_error_is_passed_on)
{
    START(0);
    gpu_submit(&gpu, hitting(3), gpu.fence);
    spy.lose_device = true;
    assert_int_equal(vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, UINT64_MAX),
                     VK_ERROR_DEVICE_LOST);
    assert_contains(only_message("hit")->text, "the device was lost");
    assert_json(logged("hit"), "/0/best_effort", "true");
    stop();
    assert_length(logged("device_lost"), 1);
    assert_length(logged("end"), 0);
}
