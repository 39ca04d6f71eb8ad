/* Ways to submit: secondaries, two queues, several devices and instances, and only presenting. */
#include "tests/support/layer/fixture.h"

static uint64_t queue_in(const struct message *message)
{
    for (size_t i = 0; i < COUNT(message->objects); i++)
        if (message->objects[i].type == VK_OBJECT_TYPE_QUEUE)
            return message->objects[i].handle;
    return 0;
}

static VkCommandBuffer hitting(uint32_t count)
{
    return record(compute("tally"), 1, count, 0);
}

/* The same device, with the second queue. */
static struct gpu start_with_two_queues(void)
{
    START(.gpu.two_queues = true);
    struct gpu second = gpu;
    vkGetDeviceQueue(gpu.device, gpu.family, 1, &second.queue);
    return second;
}

static VkSemaphore new_semaphore(void)
{
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;
    VK_OK(vkCreateSemaphore(gpu.device, &info, NULL, &semaphore));
    return semaphore;
}

static void submit_between(VkQueue queue, VkSemaphore after, VkCommandBuffer commands,
                           VkSemaphore signals, VkFence fence)
{
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           NULL,
                           after != VK_NULL_HANDLE,
                           &after,
                           &stages,
                           1,
                           &commands,
                           signals != VK_NULL_HANDLE,
                           &signals};
    VK_OK(vkQueueSubmit(queue, 1, &submit, fence));
}

LAYER_TEST(a_secondary_counts_each_time_that_any_primary_runs_it)
{
    START(0);
    VkCommandBuffer secondary =
        gpu_begin_secondary(&gpu, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    gpu_dispatch(secondary, compute("loop"), 1);
    VK_OK(vkEndCommandBuffer(secondary));

    VkCommandBuffer primaries[] = {gpu_begin(&gpu), gpu_begin(&gpu)};
    for (uint32_t i = 0; i < 2; i++) {
        vkCmdExecuteCommands(primaries[i], i + 1, (VkCommandBuffer[]){secondary, secondary});
        gpu_end(primaries[i]);
    }
    assert_int_equal(spy.barriers, 2);
    gpu_submit(&gpu, primaries[0], VK_NULL_HANDLE);
    gpu_submit(&gpu, primaries[1], VK_NULL_HANDLE);
    gpu_run(&gpu, primaries[1]);
    assert_int_equal(announced_hits(), 5 * 640);
}

LAYER_TEST(a_buffer_from_a_pool_that_was_reset_forgets_its_hits)
{
    START(0);
    VkCommandBuffer commands = record(compute("loop"), 1, 0, 0);
    gpu_run(&gpu, commands);
    VK_OK(vkResetCommandPool(gpu.device, gpu.pool, 0));
    VK_OK(vkBeginCommandBuffer(
        commands,
        &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    gpu_end(commands);
    gpu_run(&gpu, commands);
    assert_contains(only_message("hit")->text, "hit 640 times");
    assert_int_equal(spy.barriers, 1);
}

LAYER_TEST(a_blocked_queue_does_not_hold_up_the_others_hits)
{
    struct gpu second = start_with_two_queues();
    spy.hold_second_queue = true;
    gpu_submit(&second, hitting(5), VK_NULL_HANDLE);
    gpu_submit(&gpu, hitting(3), VK_NULL_HANDLE);
    VK_OK(vkQueueWaitIdle(gpu.queue));
    spy_release_second_queue();
    assert_contains(only_message("hit")->text, "hit 3 times");
    assert_int_equal(queue_in(&inbox.messages[0]), (uintptr_t)gpu.queue);

    VK_OK(vkQueueWaitIdle(second.queue));
    assert_int_equal(inbox.count, 2);
    assert_contains(inbox.messages[1].text, "hit 5 times");
    assert_int_equal(queue_in(&inbox.messages[1]), (uintptr_t)second.queue);
}

LAYER_TEST(a_wait_for_one_queue_brings_the_hits_of_the_queue_that_it_waited_for)
{
    struct gpu second = start_with_two_queues();
    spy.fences_lag = true;
    VkSemaphore semaphore = new_semaphore();
    VkCommandBuffer plain = record(compute("plain"), 1, 0, 0);
    submit_between(second.queue, VK_NULL_HANDLE, hitting(3), semaphore, VK_NULL_HANDLE);
    submit_between(gpu.queue, semaphore, plain, VK_NULL_HANDLE, gpu.fence);
    VK_OK(vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, UINT64_MAX));
    assert_contains(only_message("hit")->text, "hit 3 times");
    VK_OK(vkDeviceWaitIdle(gpu.device));
    only_message("hit");
    vkDestroySemaphore(gpu.device, semaphore, NULL);
}

LAYER_TEST(one_buffer_in_flight_on_two_queues_names_neither)
{
    struct gpu second = start_with_two_queues();
    VkCommandBuffer commands = hitting(3);
    spy.hold_second_queue = true;
    gpu_submit(&second, commands, VK_NULL_HANDLE);
    gpu_run(&gpu, commands);
    spy_release_second_queue();
    assert_int_equal(queue_in(only_message("hit")), 0);
    VK_OK(vkDeviceWaitIdle(gpu.device));
    assert_int_equal(announced_hits(), 6);
}

static void hit_on(struct gpu *other, uint32_t count)
{
    VkPipeline pipeline = gpu_compute(other, "tally", NULL);
    VkCommandBuffer commands = gpu_begin(other);
    gpu_push(other, commands, count, 0);
    gpu_dispatch(commands, pipeline, 1);
    gpu_end(commands);
    gpu_run(other, commands);
    vkDestroyPipeline(other->device, pipeline, NULL);
}

LAYER_TEST(two_devices_keep_their_hits_apart)
{
    START(0);
    struct gpu other = gpu;
    gpu_open_device(&other, &(struct gpu_options){0});
    gpu_submit(&gpu, hitting(3), VK_NULL_HANDLE);
    hit_on(&other, 5);
    gpu_close_device(&other);
    assert_contains(only_message("hit")->text, "hit 5 times");
    VK_OK(vkDeviceWaitIdle(gpu.device));
    json_object *devices = logged("device");
    assert_json(logged("hit"), "/0/device", at(devices, "/1/device"));
    assert_json(logged("hit"), "/1/device", at(devices, "/0/device"));
    assert_json(logged("hit"), "/1/count", "3");
    assert_string_not_equal(at(devices, "/0/device"), at(devices, "/1/device"));
}

LAYER_TEST(a_messenger_hears_only_its_own_instance)
{
    START(0);
    struct gpu other;
    const struct gpu_options options = {
        .layers = NAMES("VK_LAYER_NSDI_spy", "VK_LAYER_KHRONOS_validation")};
    REQUIRE(gpu_open_instance(&other, &options));
    gpu_open_device(&other, &options);
    capture_stderr();
    hit_on(&other, 5);
    assert_contains(captured_stderr(), "hit 5 times");
    gpu_close_device(&other);
    gpu_close_instance(&other);
    gpu_select(&gpu);
    hit_on(&gpu, 3);
    assert_contains(only_message("hit")->text, "hit 3 times");
    assert_int_equal(logged_hits(), 8);
}

static VkSwapchainKHR new_swapchain(VkSurfaceKHR surface)
{
    VkSurfaceCapabilitiesKHR limits;
    VkSurfaceFormatKHR format;
    VK_OK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu.physical, surface, &limits));
    uint32_t count = 1;
    REQUIRE(vkGetPhysicalDeviceSurfaceFormatsKHR(gpu.physical, surface, &count, &format) >= 0);
    VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .surface = surface,
                                     .minImageCount = limits.minImageCount + 1,
                                     .imageFormat = format.format,
                                     .imageColorSpace = format.colorSpace,
                                     .imageExtent = {16, 16},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                     .preTransform = limits.currentTransform,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    VkSwapchainKHR swapchain;
    VK_OK(vkCreateSwapchainKHR(gpu.device, &info, NULL, &swapchain));
    return swapchain;
}

static VkCommandBuffer make_presentable(VkSwapchainKHR swapchain, uint32_t index)
{
    VkImage images[16];
    uint32_t count = 0;
    VK_OK(vkGetSwapchainImagesKHR(gpu.device, swapchain, &count, NULL));
    REQUIRE(count <= COUNT(images));
    VK_OK(vkGetSwapchainImagesKHR(gpu.device, swapchain, &count, images));
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                    .image = images[index],
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkCommandBuffer commands = gpu_begin(&gpu);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    return commands;
}

LAYER_TEST(an_application_that_never_waits_gets_its_hits_at_acquire_and_present)
{
    need_instance_extension(VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME);
    START(.gpu = {.instance_extensions =
                      NAMES(VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME),
                  .device_extensions = NAMES(VK_KHR_SWAPCHAIN_EXTENSION_NAME)});
    VkHeadlessSurfaceCreateInfoEXT info = {.sType =
                                               VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSurfaceKHR surface;
    VK_OK(vkCreateHeadlessSurfaceEXT(gpu.instance, &info, NULL, &surface));
    VkBool32 presents;
    VK_OK(vkGetPhysicalDeviceSurfaceSupportKHR(gpu.physical, gpu.family, surface, &presents));
    if (!presents) {
        vkDestroySurfaceKHR(gpu.instance, surface, NULL);
        SKIP("the queue cannot present to a headless surface");
    }
    VkSwapchainKHR swapchain = new_swapchain(surface);
    VkSemaphore acquired = new_semaphore();
    VkSemaphore drawn = new_semaphore();

    gpu_submit(&gpu, hitting(3), VK_NULL_HANDLE);
    spy_finish_work();
    assert_int_equal(inbox.count, 0);
    uint32_t index;
    VK_OK(
        vkAcquireNextImageKHR(gpu.device, swapchain, UINT64_MAX, acquired, VK_NULL_HANDLE, &index));
    assert_int_equal(announced_hits(), 3);

    VkCommandBuffer commands = make_presentable(swapchain, index);
    gpu_push(&gpu, commands, 5, 0);
    gpu_dispatch(commands, compute("tally"), 1);
    gpu_end(commands);
    submit_between(gpu.queue, acquired, commands, drawn, VK_NULL_HANDLE);
    spy_finish_work();
    VkPresentInfoKHR present = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, NULL, 1, &drawn, 1, &swapchain, &index, NULL};
    VK_OK(vkQueuePresentKHR(gpu.queue, &present));
    assert_int_equal(announced_hits(), 8);
    assert_json(logged("hit"), "/1/best_effort", "false");

    spy_finish_work();
    vkDestroySwapchainKHR(gpu.device, swapchain, NULL);
    vkDestroySurfaceKHR(gpu.instance, surface, NULL);
    vkDestroySemaphore(gpu.device, acquired, NULL);
    vkDestroySemaphore(gpu.device, drawn, NULL);
}
