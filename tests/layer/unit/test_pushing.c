/* The guards of attribution=command that no driver here can set off. */
#include "layer/contexts/push_layouts.h"
#include "layer/contexts/watch.h"
#include "tests/support/unit.h"

static struct sb_instance instance;

static struct sb_device device_with(uint32_t version, const char *extension)
{
    instance.settings.values[SB_SETTING_ATTRIBUTION].number = SB_BY_COMMAND;
    struct sb_device device = {.instance = &instance};
    struct sb_physical_device physical = {.properties.limits.maxPushConstantsSize = 128,
                                          .usable_version = version};
    VkDeviceCreateInfo info = {.enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension};
    sb_start_pushing(&device, &physical, &info);
    return device;
}

static const char *obstacle_with(uint32_t version, const char *extension)
{
    struct sb_device device = device_with(version, extension);
    assert_true(!device.pushing != !device.pushing_obstacle);
    sb_stop_pushing(&device);
    return device.pushing_obstacle ? device.pushing_obstacle : "none";
}

UNIT_TEST(a_device_that_may_have_unknown_commands_does_not_push)
{
    assert_string_equal(obstacle_with(VK_API_VERSION_1_4, "VK_KHR_swapchain"), "none");
    assert_contains(obstacle_with(VK_API_VERSION_1_4, "VK_KHR_draws_to_come"),
                    "an extension that is newer");
    assert_contains(obstacle_with(VK_MAKE_API_VERSION(0, 1, 99, 0), "VK_KHR_swapchain"),
                    "a version of Vulkan that is newer");
    assert_contains(obstacle_with(VK_API_VERSION_1_4, "VK_NV_device_generated_commands"),
                    "enables VK_NV_device_generated_commands");
    assert_string_equal(obstacle_with(VK_API_VERSION_1_4, "VK_EXT_descriptor_heap"), "none");
}

UNIT_TEST(an_untracked_pipeline_keeps_its_push_until_it_is_destroyed)
{
    static struct sb_watch by_pipeline;
    static struct sb_watch by_command;
    static struct sb_push_layout layout;
    VkPipeline stray = (VkPipeline)&by_command;
    VkPipeline other = (VkPipeline)&by_pipeline;
    struct sb_device device = device_with(VK_API_VERSION_1_4, "VK_KHR_swapchain");
    sb_keep_pushing_for(&device, SB_KEY(other), &by_pipeline);
    by_pipeline.next = &by_command;
    by_command.pushed.layout = &layout;
    sb_keep_pushing_for(&device, SB_KEY(stray), &by_pipeline);

    assert_ptr_equal(sb_find_stray(device.pushing, SB_KEY(stray))->layout, &layout);
    assert_null(sb_find_stray(device.pushing, SB_KEY(other)));
    sb_forget_stray(device.pushing, SB_KEY(stray));
    assert_null(sb_find_stray(device.pushing, SB_KEY(stray)));
    sb_stop_pushing(&device);
}
