/* The layer's entry in the list of tools. The validation layer, below it, has one too. */
#include "tests/support/layer/fixture.h"

#define ROOM 4
#define UNTOUCHED "untouched"

struct listing {
    VkResult result;
    uint32_t count;
    VkPhysicalDeviceToolProperties tools[ROOM];
};

static struct listing list(PFN_vkGetPhysicalDeviceToolProperties get, uint32_t room)
{
    struct listing listing = {.count = room};
    for (uint32_t i = 0; i < ROOM; i++)
        listing.tools[i] = (VkPhysicalDeviceToolProperties){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES, .name = UNTOUCHED};
    listing.result = get(gpu.physical, &listing.count, listing.tools);
    return listing;
}

static uint32_t count_tools(PFN_vkGetPhysicalDeviceToolProperties get)
{
    uint32_t count = 99;
    VK_OK(get(gpu.physical, &count, NULL));
    return count;
}

static void assert_listed_after_validation(PFN_vkGetPhysicalDeviceToolProperties get)
{
    assert_int_equal(count_tools(get), 2);
    for (uint32_t room = 0; room < ROOM; room++) {
        struct listing listing = list(get, room);
        assert_int_equal(listing.result, room < 2 ? VK_INCOMPLETE : VK_SUCCESS);
        assert_int_equal(listing.count, room < 2 ? room : 2);
        assert_string_equal(listing.tools[listing.count].name, UNTOUCHED);
    }
    struct listing listing = list(get, 2);
    assert_string_equal(listing.tools[0].layer, "VK_LAYER_KHRONOS_validation");
    const VkPhysicalDeviceToolProperties *ours = &listing.tools[1];
    assert_int_equal(ours->sType, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES);
    assert_string_equal(ours->name, "shaderbreak");
    assert_string_equal(ours->layer, LAYER_NAME);
    assert_true(*ours->version && *ours->description);
    assert_true(ours->purposes & VK_TOOL_PURPOSE_DEBUG_REPORTING_BIT_EXT);
    assert_false(ours->purposes & VK_TOOL_PURPOSE_TRACING_BIT);
}

LAYER_TEST(listed_under_both_names)
{
    need(VK_API_VERSION_1_3, NULL);
    START(.gpu.api_version = VK_API_VERSION_1_3);
    assert_listed_after_validation(vkGetPhysicalDeviceToolProperties);
    assert_listed_after_validation(vkGetPhysicalDeviceToolPropertiesEXT);
}

LAYER_TEST(listed_alone_with_an_extension_that_can_be_enabled)
{
    START(.activation = BY_ENABLE_VARIABLE, .no_validation = true,
          .gpu.api_version = VK_API_VERSION_1_0,
          .gpu.device_extensions = NAMES(VK_EXT_TOOLING_INFO_EXTENSION_NAME));
    assert_true(gpu_has_extension(&gpu, VK_EXT_TOOLING_INFO_EXTENSION_NAME));
    assert_int_equal(count_tools(vkGetPhysicalDeviceToolPropertiesEXT), 1);
    struct listing listing = list(vkGetPhysicalDeviceToolPropertiesEXT, 1);
    assert_int_equal(listing.result, VK_SUCCESS);
    assert_string_equal(listing.tools[0].name, "shaderbreak");
}

LAYER_TEST(not_listed_while_disabled)
{
    set("DISABLE", "1");
    START(0);
    assert_int_equal(count_tools(vkGetPhysicalDeviceToolPropertiesEXT), 1);
    assert_string_equal(list(vkGetPhysicalDeviceToolPropertiesEXT, 1).tools[0].layer,
                        "VK_LAYER_KHRONOS_validation");
}
