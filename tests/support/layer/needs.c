#include "tests/support/layer/fixture.h"

#include <inttypes.h>

static void open_without_layers(struct gpu *plan, uint32_t api_version)
{
    setenv("VK_INSTANCE_LAYERS", "", 1);
    set("ENABLE", "");
    REQUIRE(gpu_open_instance(plan, &(struct gpu_options){.api_version = api_version}));
}

void need(uint32_t api_version, const char *const *extensions)
{
    struct gpu plan;
    open_without_layers(&plan, 0);
    while (extensions && *extensions && gpu_has_extension(&plan, *extensions))
        extensions++;
    gpu_close_instance(&plan);
    if (gpu.device)
        gpu_select(&gpu);
    if (plan.properties.apiVersion < api_version)
        SKIP("the device lacks Vulkan 1.%u", VK_API_VERSION_MINOR(api_version));
    if (extensions && *extensions)
        SKIP("the device lacks %s", *extensions);
}

void need_instance_extension(const char *name)
{
    static VkExtensionProperties extensions[256];
    uint32_t count = COUNT(extensions);
    VK_OK(vkEnumerateInstanceExtensionProperties(NULL, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0)
            return;
    SKIP("the driver lacks %s", name);
}

void need_spinning(void)
{
    static bool may_spin;
    const char *allowed = getenv("SHADERBREAK_TEST_SPIN");
    if (may_spin || (allowed && strcmp(allowed, "1") == 0))
        return;
    /* In another process, since a driver need not work in the children that some suites fork. */
    struct blob device;
    run_program(NAMES(tree_path("bin/describe-device")), &device);
    assert_contains(device.data, "\nKind: ");
    may_spin = strstr(device.data, "\nKind: CPU\n");
    free(device.data);
    if (!may_spin)
        SKIP("a shader that spins could reset a GPU; --spin or SHADERBREAK_TEST_SPIN=1 allows it");
}

static VkPhysicalDeviceProperties device_properties(void)
{
    struct gpu plan;
    open_without_layers(&plan, 0);
    gpu_close_instance(&plan);
    return plan.properties;
}

bool ends_long_loops(void)
{
    VkPhysicalDeviceProperties properties = device_properties();
    return properties.vendorID == VK_VENDOR_ID_MESA &&
           VK_API_VERSION_MAJOR(properties.driverVersion) < 25;
}

void need_long_loops(void)
{
    if (ends_long_loops())
        SKIP("this lavapipe ends long loops");
}

void need_long_waits(void)
{
    need_long_loops();
    if (device_properties().deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
        SKIP("on a GPU a pause must end before the watchdog's time");
}

void need_new_debug_info(void)
{
    if (strstr(gpu.properties.deviceName, "SwiftShader"))
        SKIP("SwiftShader cannot take this version of the debug info");
}

_Noreturn void explain_refusal(struct gpu_options options, VkResult result)
{
    need(0, options.device_extensions);
    struct gpu plan;
    open_without_layers(&plan, options.api_version);
    options.two_queues = false; /* the spy plays the second */
    VkResult bare = gpu_try_device(&plan, &options);
    if (bare == VK_SUCCESS)
        gpu_close_device(&plan);
    gpu_close_instance(&plan);
    if (bare == VK_ERROR_FEATURE_NOT_PRESENT)
        SKIP("the device lacks a feature that the test enables");
    FAIL("vkCreateDevice gave %d, and %d with no layer", result, bare);
}

void check_repeatable(const char *file, int line, uint64_t count, uint64_t expected)
{
    if (count < expected ||
        (count > expected && gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU))
        fail_at(file, line, text("%" PRIu64 " hits, not %" PRIu64, count, expected));
}
