/* The ways to turn the layer on and off. */
#include "tests/support/layer/fixture.h"

static void assert_active(enum activation activation)
{
    START(.activation = activation);
    run_assert("assert");
    only_message("hit");
}

static void assert_untouched(void)
{
    struct blob code = load_shader("assert-opline");
    run_assert("assert-opline");
    assert_int_equal(inbox.count, 0);
    assert_false(spy.addresses_enabled);
    assert_int_equal(spy.module_count, 1);
    assert_int_equal(spy.modules[0].size, code.size);
    assert_memory_equal(spy.modules[0].words, code.data, code.size);
    free(code.data);
}

LAYER_TEST(on_by_instance_layers)
{
    assert_active(BY_INSTANCE_LAYERS);
}

LAYER_TEST(on_by_enable_variable)
{
    assert_active(BY_ENABLE_VARIABLE);
}

LAYER_TEST(on_by_enabled_layer_names)
{
    assert_active(BY_APPLICATION);
}

LAYER_TEST(on_twice_over_still_reports_once)
{
    setenv("VK_LOADER_LAYERS_ENABLE", LAYER_NAME, 1);
    assert_active(BY_ENABLE_VARIABLE);
    unsetenv("VK_LOADER_LAYERS_ENABLE");
}

LAYER_TEST(off_unless_asked_for)
{
    START(.activation = NOT_AT_ALL, .gpu.api_version = VK_API_VERSION_1_3);
    assert_untouched();
}

LAYER_TEST(disable_variable_wins_over_every_way_on)
{
    set("DISABLE", "1");
    for (enum activation activation = 0; activation < NOT_AT_ALL; activation++) {
        START(.activation = activation, .gpu.api_version = VK_API_VERSION_1_3);
        assert_untouched();
    }
}

LAYER_TEST(commands_that_are_not_enabled_stay_null)
{
    START(0);
    assert_null(vkGetDeviceProcAddr(gpu.device, "vkCmdDrawMeshTasksEXT"));
    assert_null(vkGetDeviceProcAddr(gpu.device, "vkQueuePresentKHR"));
    assert_non_null(vkGetDeviceProcAddr(gpu.device, "vkCmdDraw"));
}

LAYER_TEST(the_fixture_hears_the_validation_layer)
{
    START(0);
    VkCommandBuffer commands = gpu_begin(&gpu);
    vkCmdFillBuffer(commands, gpu.buffer, 1, 4, 0);
    assert_contains(take_validation_messages(), "VUID-vkCmdFillBuffer");
}
