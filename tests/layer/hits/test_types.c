/* Variables whose types need features of the device. */
#include "tests/support/layer/fixture.h"

static void start_with_all_types(void)
{
    need(VK_API_VERSION_1_3, NULL);
    VkPhysicalDeviceVulkan11Features features11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .storagePushConstant16 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features12 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features11,
        .shaderFloat16 = VK_TRUE, .shaderInt8 = VK_TRUE, .bufferDeviceAddress = VK_TRUE};
    VkPhysicalDeviceFeatures features = {
        .shaderFloat64 = VK_TRUE, .shaderInt64 = VK_TRUE, .shaderInt16 = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_3, .device_next = &features12, .features = &features});
}

LAYER_TEST(neighbours_of_every_width_are_exact)
{
    start_with_all_types();
    capture_stderr();
    run(compute("widths"), 1, 0, 0);
    assert_contains(
        captured_stderr(),
        "widths.comp:18: -2 42 0.10000000000000001 -1 1.5 18446744073709551615 ffffffffffffffff "
        "ff 8000, 7 [invocation (0, 0, 0)]\n");
    assert_contains(
        only_message("hit")->text,
        "a = -2\n         b = 42\n         c = 0.1\n         d = -1\n         e = 1.5\n"
        "         f = 18446744073709551615\n         g = (-32768, 7)\n         h = 255");
    assert_json(logged("hit"), "/0/samples/0/stack/0/locals/5/value", "18446744073709551615");
}

LAYER_TEST(a_condition_computes_in_every_width)
{
    set("BREAKS", "never");
    set("PRINTF", "false");
    set("BREAK_AT", "widths.comp:18 if a * 3000000000 == -6000000000 && c == 0.1 && !isnan(c) && d "
                    "< 0 && e * 2 == 3 && f > 0xffffffff && g.x == -32768 && h == 255,"
                    "widths.comp:18 if a > 0 || c != 0.1 || isinf(c) || d == 255 || f < 5");
    start_with_all_types();
    run(compute("widths"), 1, 0, 0);
    assert_contains(only_message("hit")->text, "widths.comp:18: breakpoint in main()");
    assert_contains(at(logged("hit"), "/0/breakpoint"), "3000000000");
}

LAYER_TEST(types_that_the_shader_can_only_store_are_read_as_it_reads_them)
{
    set("BREAKS", "never");
    set("BREAK_AT", "stored.comp:12 if on && scale == 1.5 && offset == -2");
    start_with_all_types();
    run(compute("stored"), 1, 0xfffe3e00, 5);
    const char *hit = only_message("hit")->text;
    assert_value(hit, 0, "scale", "1.5");
    assert_value(hit, 0, "offset", "-2");
    assert_value(hit, 0, "on", "true");
}

LAYER_TEST(a_pointer_shows_its_type_and_address_and_is_not_followed)
{
    const char *const builds[] = {"pointers", "pointers-optimized"};
    for (size_t i = 0; i < COUNT(builds); i++) {
        start_with_all_types();
        run(compute(builds[i]), 1, 0, 0);
        const char *hit = only_message("hit")->text;
        assert_value(hit, 1, "node", "(Node*) 0xdead00000010");
        assert_value(hit, 1, "colour", "(Colour*) 0x0");
        assert_value(hit, 1, "cursor", "{at = (Node*) 0xdead00000010, steps = 2}");
        assert_json(logged("hit"), "/0/samples/0/stack/1/locals/0/value", "0xdead00000010");
    }
}
