/* A shader that never ends, and a device that is lost. The shader really spins. */
#include "tests/support/layer/fixture.h"

#include <time.h>
#include <unistd.h>

#define NOT_FINISHED "the work was not seen to finish"

enum {
    RELEASED,
    SPINNING
};
#define FLAG(name) (((volatile uint32_t *)gpu.data)[name])

static VkSemaphore timeline;

static VKAPI_ATTR VkBool32 VKAPI_CALL release(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                              VkDebugUtilsMessageTypeFlagsEXT type,
                                              const VkDebugUtilsMessengerCallbackDataEXT *data,
                                              void *user_data)
{
    (void)severity, (void)type, (void)user_data;
    if (strstr(data->pMessage, "DebugBreak in"))
        FLAG(RELEASED) = 1;
    return VK_FALSE;
}

static void start_with_a_timeline(void)
{
    static const VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .timelineSemaphore = VK_TRUE};
    START(.gpu = {.api_version = VK_API_VERSION_1_2, .device_next = &features});
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
    VK_OK(vkCreateSemaphore(gpu.device, &info, NULL, &timeline));
}

static void drop_the_timeline(void)
{
    VK_OK(vkDeviceWaitIdle(gpu.device));
    vkDestroySemaphore(gpu.device, timeline, NULL);
}

/* Returns once the shader has hit once and hangs. Let go, it hits twice more. */
static void hang(VkPipeline spin)
{
    FLAG(RELEASED) = FLAG(SPINNING) = 0;
    VkCommandBuffer commands = record(spin, 1, 1, 2);
    const uint64_t one = 1;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, 0, NULL, 1, &one};
    VkSubmitInfo submit = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 0, NULL, NULL, 1, &commands, 1, &timeline};
    VK_OK(vkQueueSubmit(gpu.queue, 1, &submit, gpu.fence));
    while (!FLAG(SPINNING))
        usleep(1000);
}

static VkResult fence_within(uint64_t timeout)
{
    return vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, timeout);
}

static VkResult timeline_within(uint64_t timeout)
{
    const uint64_t one = 1;
    VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &one};
    return vkWaitSemaphores(gpu.device, &info, timeout);
}

static VkResult wait_for_fence(void)
{
    return fence_within(UINT64_MAX);
}

static VkResult wait_for_timeline(void)
{
    return timeline_within(UINT64_MAX - 1);
}

static VkResult wait_for_queue(void)
{
    return vkQueueWaitIdle(gpu.queue);
}

static VkResult wait_for_device(void)
{
    return vkDeviceWaitIdle(gpu.device);
}

static VkResult poll_fence(void)
{
    VkResult result;
    while ((result = vkGetFenceStatus(gpu.device, gpu.fence)) == VK_NOT_READY)
        usleep(1000);
    return result;
}

static VkResult wait_briefly_again_and_again(void)
{
    VkResult result;
    while ((result = fence_within(1000000)) == VK_TIMEOUT)
        ;
    return result;
}

/* Only the report ends the hang, so a wait that returns has had it. */
static void wait_out_a_hang(VkPipeline spin, VkResult (*wait)(void))
{
    VkDebugUtilsMessengerCreateInfoEXT info = gpu_messenger_info(release, NULL);
    VkDebugUtilsMessengerEXT messenger;
    VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &messenger));
    alarm(120);
    hang(spin);
    VK_OK(wait());
    alarm(0);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
    drop_the_timeline();
}

LAYER_TEST(a_hung_shaders_hits_come_out_during_every_kind_of_wait)
{
    need_spinning();
    need_long_loops();
    VkResult (*const waits[])(void) = {wait_for_fence, wait_for_timeline,
                                       wait_for_queue, wait_for_device,
                                       poll_fence,     wait_briefly_again_and_again};
    set("HANG_MS", "20");
    for (size_t i = 0; i < COUNT(waits); i++) {
        start_with_a_timeline();
        wait_out_a_hang(compute("spin"), waits[i]);
        const struct message *first = inbox.messages;
        assert_contains(first->text, "hit 1 time");
        assert_contains(first->text, NOT_FINISHED);
        assert_contains(first->text, "dispatch 0");
        assert_value(first->text, 0, "clue", "40");
        assert_true(pthread_equal(first->thread, pthread_self()));
        assert_json(logged("hit"), "/0/best_effort", "true");
        assert_int_equal(announced_hits(), 3);
        assert_int_equal(logged_hits(), 3);
    }
}

LAYER_TEST(by_default_a_wait_of_one_second_has_the_report_before_it_times_out)
{
    need_spinning();
    need_long_loops();
    set("HANG_MS", "");
    start_with_a_timeline();
    hang(compute("spin"));
    VkResult result = fence_within(1000000000);
    FLAG(RELEASED) = 1;
    assert_int_equal(result, VK_TIMEOUT);
    assert_contains(only_message("hit")->text, NOT_FINISHED);
    drop_the_timeline();
}

LAYER_TEST(a_hung_invocation_is_traced_so_far_and_again_when_it_ends)
{
    need_spinning();
    need_long_loops();
    set("HANG_MS", "20");
    set("TRACE", "true");
    set("TRACE_STEPS", "64");
    start_with_a_timeline();
    wait_out_a_hang(compute("spin"), wait_for_fence);
    json_object *traces = logged("trace");
    assert_int_equal(json_object_array_length(traces), 2);
    assert_json(traces, "/0/finished", "false");
    assert_json(traces, "/1/finished", "true");
    assert_json(traces, "/1/cut", "true");
}

LAYER_TEST(slow_frames_still_back_off_and_a_hang_after_them_is_still_announced)
{
    need_spinning();
    need_long_loops();
    set("HANG_MS", "4");
    start_with_a_timeline();
    VkPipeline spin = compute("spin");
    VkCommandBuffer commands = record(spin, 1, 1, 0);
    for (int frame = 0; frame < 40; frame++) {
        FLAG(RELEASED) = FLAG(SPINNING) = 0;
        gpu_submit(&gpu, commands, VK_NULL_HANDLE);
        while (!FLAG(SPINNING))
            usleep(100);
        fence_within(4000000);
        FLAG(RELEASED) = 1;
        spy_finish_work();
    }
    /* Reads 1 to 10, 12, 14, 18 and 26, and hangs 16 and 32. */
    assert_int_equal(inbox.count, 16);
    wait_out_a_hang(spin, wait_for_fence);
    assert_int_equal(announced_hits(), 43);
}

LAYER_TEST(work_that_ends_in_time_is_reported_once_and_without_doubt)
{
    need_spinning();
    need_long_loops();
    const char *const patient[] = {"3600000", "0"};
    for (size_t i = 0; i < COUNT(patient); i++) {
        set("HANG_MS", patient[i]);
        start_with_a_timeline();
        hang(compute("spin"));
        VkResult result = fence_within(50000000);
        FLAG(RELEASED) = 1;
        assert_int_equal(result, VK_TIMEOUT);
        drop_the_timeline();
        assert_contains(only_message("hit")->text, "hit 3 times");
        assert_lacks(inbox.messages->text, "may be incomplete");
        assert_json(logged("hit"), "/0/best_effort", "false");
    }
}

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

LAYER_TEST(a_wait_that_is_cut_up_never_times_out_early)
{
    set("HANG_MS", "4");
    start_with_a_timeline();
    compute("spin");
    VkResult (*const waits[])(uint64_t) = {fence_within, timeline_within};
    for (size_t i = 0; i < COUNT(waits); i++) {
        assert_int_equal(waits[i](0), VK_TIMEOUT);
        uint64_t start = now();
        assert_int_equal(waits[i](50000000), VK_TIMEOUT);
        assert_true(now() - start >= 50000000);
    }
    assert_true(spy.waits > 2);
    assert_true(spy.last_timeout <= 1000000);
    assert_int_equal(inbox.count, 0);
    drop_the_timeline();
}

LAYER_TEST(with_nothing_watched_each_wait_goes_down_whole)
{
    set("HANG_MS", "4");
    START(0);
    gpu_submit(&gpu, record(compute("plain"), 1, 0, 0), VK_NULL_HANDLE);
    assert_int_equal(fence_within(20000000), VK_TIMEOUT);
    assert_int_equal(spy.last_timeout, 20000000);
    VK_OK(wait_for_queue());
    VK_OK(wait_for_device());
    assert_int_equal(spy.waits, 3);
    assert_int_equal(spy.fences, 1);
}

static VkResult submit_again(void)
{
    VkSubmitInfo nothing = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO};
    return vkQueueSubmit(gpu.queue, 1, &nothing, VK_NULL_HANDLE);
}

/* The spy also refuses to map memory from the loss on. */
LAYER_TEST(device_loss_brings_hits_out_whichever_call_meets_it)
{
    VkResult (*const calls[])(void) = {wait_for_fence, poll_fence, wait_for_queue, submit_again,
                                       wait_for_device};
    for (size_t i = 0; i < COUNT(calls); i++) {
        START(0);
        gpu_submit(&gpu, record(compute("tally"), 1, 3, 0), gpu.fence);
        spy_finish_work();
        spy.lose_device = true;
        for (int again = 0; again < 2; again++)
            assert_int_equal(calls[i](),
                             calls[i] == wait_for_device ? VK_SUCCESS : VK_ERROR_DEVICE_LOST);
        const char *report = only_message("hit")->text;
        assert_contains(report, "hit 3 times");
        assert_contains(report, "the device was lost");
        assert_value(report, 0, "doubled", "6");
        stop();
        assert_length(logged("device_lost"), 1);
        assert_length(logged("end"), 0);
    }
}

LAYER_TEST(device_loss_brings_out_counts_that_were_held_back)
{
    START(0);
    VkCommandBuffer commands = record(compute("tally"), 1, 1, 0);
    for (int frame = 0; frame < 11; frame++)
        gpu_run(&gpu, commands);
    assert_int_equal(announced_hits(), 10);
    spy.lose_device = true;
    assert_int_equal(submit_again(), VK_ERROR_DEVICE_LOST);
    assert_int_equal(announced_hits(), 11);
}
