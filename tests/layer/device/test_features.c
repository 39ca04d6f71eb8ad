/* The layer turns on what it needs, however the application asks for its own features. The
 * application's structs are in read-only memory, so a write to one is a crash. */
#include "tests/support/layer/fixture.h"

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name##_FEATURES

static void assert_reports(struct gpu_options options, const char *shader)
{
    START(.gpu = options);
    run_assert(shader);
    only_message("hit");
    /* The validation layer checks the two features for stores here. */
    keep(canvas_pipeline(&gpu, canvas(), "triangle-vert", "triangle-frag"));
    only_message("hit");
}

static void assert_unwatched(const char *shader, const char *reason)
{
    run_assert(shader);
    run_assert(shader);
    assert_contains(only_message("unwatched")->text, reason);
    assert_int_not_equal(gpu.data[777], BAD);
    assert_json(logged("shader"), "/0/watched", "false");
    assert_contains(at(logged("shader"), "/0/reason"), reason);
}

LAYER_TEST(every_version_from_1_1_up)
{
    assert_reports((struct gpu_options){.api_version = VK_API_VERSION_1_1}, "assert");
    assert_reports((struct gpu_options){.api_version = VK_API_VERSION_1_2}, "assert-1.5");
    assert_reports((struct gpu_options){.api_version = VK_API_VERSION_1_3}, "assert-1.6");
    assert_reports((struct gpu_options){.api_version = VK_API_VERSION_1_4}, "assert");
}

LAYER_TEST(version_1_0_where_the_driver_has_the_extension)
{
    START(.gpu.api_version = VK_API_VERSION_1_0, .no_non_semantic_extension = true);
    if (gpu_has_extension(&gpu, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) {
        run_assert("assert");
        only_message("hit");
    } else {
        assert_unwatched("assert", "under Vulkan 1.0");
    }
}

LAYER_TEST(an_application_that_never_enabled_non_semantic_instructions)
{
    START(.no_non_semantic_extension = true);
    run_assert("assert");
    assert_contains(only_message("hit")->text, "assert.comp:12");
}

LAYER_TEST(core_features_by_pointer)
{
    static const VkPhysicalDeviceFeatures features = {.fillModeNonSolid = VK_TRUE};
    assert_reports((struct gpu_options){.features = &features}, "assert");
}

LAYER_TEST(features_in_a_long_chain)
{
    static const VkPhysicalDeviceVulkan11Features tail = {.sType = FEATURES(VULKAN_1_1)};
    static const VkPhysicalDeviceVulkan12Features twelve = {.sType = FEATURES(VULKAN_1_2),
                                                            .pNext = (void *)&tail};
    static const VkPhysicalDeviceFeatures2 core = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = (void *)&twelve};
    static const VkPhysicalDeviceVulkan13Features head = {.sType = FEATURES(VULKAN_1_3),
                                                          .pNext = (void *)&core};
    assert_reports((struct gpu_options){VK_API_VERSION_1_3, .device_next = &head}, "assert");
}

LAYER_TEST(an_address_struct_that_says_no)
{
    static const VkPhysicalDeviceBufferDeviceAddressFeatures no = {
        .sType = FEATURES(BUFFER_DEVICE_ADDRESS)};
    assert_reports((struct gpu_options){VK_API_VERSION_1_2, .device_next = &no}, "assert");
}

static const VkPhysicalDeviceVulkan12Features model_without_device_scope = {
    .sType = FEATURES(VULKAN_1_2), .vulkanMemoryModel = VK_TRUE};

LAYER_TEST(the_vulkan_memory_model_with_shaders_of_both_models)
{
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &model_without_device_scope});
    run_assert("assert-model");
    run_assert("assert");
    assert_int_equal(announced_hits(), 2);
}

LAYER_TEST(without_device_scope_only_the_vulkan_model_is_watched)
{
    spy.hide_device_scope = true;
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &model_without_device_scope});
    assert_unwatched("assert", "vulkanMemoryModelDeviceScope");
    run_assert("assert-model");
    assert_int_equal(announced_hits(), 1);
}

LAYER_TEST(a_struct_from_the_future_is_shared_or_explained)
{
    static const VkPhysicalDeviceVulkan12Features last = {.sType = FEATURES(VULKAN_1_2)};
    static const VkBaseInStructure ahead = {(VkStructureType)1000999000, (const void *)&last};
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &ahead}, .no_validation = true);
    assert_unwatched("assert", "newer than shaderbreak");

    static const VkBaseInStructure behind = {(VkStructureType)1000999000, NULL};
    static const VkPhysicalDeviceVulkan12Features first = {.sType = FEATURES(VULKAN_1_2),
                                                           .pNext = (void *)&behind};
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &first}, .no_validation = true);
    run_assert("assert");
    only_message("hit");
}

LAYER_TEST(a_device_without_addresses_passes_through)
{
    spy.hide_addresses = true;
    START(0);
    assert_unwatched("assert", "lacks the feature bufferDeviceAddress");
}

LAYER_TEST(a_driver_that_refuses_the_features_still_gives_a_device)
{
    spy.refuse_addresses = true;
    START(0);
    assert_unwatched("assert", "refused the features");
}

LAYER_TEST(a_device_without_memory_passes_through)
{
    START(0);
    spy.refuse_memory = true;
    assert_unwatched("assert", "no host-visible memory");
}

LAYER_TEST(a_driver_that_refuses_the_rewritten_shader_gets_the_original)
{
    START(0);
    spy.refuse_address_constants = true;
    VkComputePipelineCreateInfo infos[] = {gpu_compute_info(&gpu, gpu_module(&gpu, "plain")),
                                           gpu_compute_info(&gpu, gpu_module(&gpu, "assert"))};
    VkPipeline pipelines[2];
    VK_OK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 2, infos, NULL, pipelines));
    for (int i = 0; i < 2; i++) {
        run(keep(pipelines[i]), 1, 0, 0);
        vkDestroyShaderModule(gpu.device, infos[i].stage.module, NULL);
    }
    assert_unwatched("assert", "refused the rewritten shader");
}

static bool uses_coherent_memory(const void *device_next)
{
    spy.coherent_allocations = 0;
    START(.no_validation = true, .gpu.device_next = device_next);
    run_assert("assert");
    assert_int_equal(logged_hits(), 1);
    assert_int_equal(spy.coherent_allocations > 0, spy.coherent_memory_enabled);
    return spy.coherent_memory_enabled;
}

LAYER_TEST(device_coherent_memory_is_taken_where_running_shaders_may_be_read)
{
    static const VkPhysicalDeviceCoherentMemoryFeaturesAMD declined = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COHERENT_MEMORY_FEATURES_AMD};
    spy.offer_coherent_memory = true;
    assert_true(uses_coherent_memory(NULL));
    assert_true(uses_coherent_memory(&declined));
    set("HANG_MS", "0");
    assert_false(uses_coherent_memory(NULL));
    set("ON_HIT", "pause");
    set("PAUSE_TIMEOUT", "1 ms");
    set("STDERR", "never");
    assert_true(uses_coherent_memory(NULL));
}
