/* What becomes of a bad access, and which accesses the application has made legal. */
#include "tests/support/layer/resources.h"

/* Cases of bounds.comp and addresses.comp. */
enum {
    LOAD_PAST_THE_RANGE = 2,
    STORE_ON_A_NEIGHBOUR = 3,
    ATOMIC_ON_A_NEIGHBOUR = 4,
    TEXEL_OUTSIDE = 11,
    TWO_FAULTS = 15,
    STORE_PAST_THE_BUFFER = 1,
};

#define INDEXING .shaderStorageBufferArrayDynamicIndexing = VK_TRUE

static size_t faults_of(uint32_t bug, const void *next)
{
    struct resources resources = open_resources();
    size_t before = json_object_array_length(logged("catch"));
    run_with_resources(&resources, compute_with_resources(&resources, "planted-bounds", next), bug,
                       true, 0);
    close_resources(&resources);
    return json_object_array_length(logged("catch")) - before;
}

LAYER_TEST(a_bad_store_is_skipped_and_a_bad_load_gives_zero)
{
    set("CATCH", "bounds");
    START(.gpu.features = &(VkPhysicalDeviceFeatures){INDEXING});
    struct resources resources = open_resources();
    VkPipeline pipeline = compute_with_resources(&resources, "planted-bounds", NULL);
    static uint32_t expected[GPU_DATA_WORDS];
    for (size_t i = 0; i < GPU_DATA_WORDS; i++)
        gpu.data[i] = expected[i] = FLOAT_ONE;
    run_with_resources(&resources, pipeline, STORE_ON_A_NEIGHBOUR, true, 0);
    assert_contains(only_message("catch")->text, "index 64, length 64");
    run_with_resources(&resources, pipeline, ATOMIC_ON_A_NEIGHBOUR, true, 0);
    assert_memory_equal(gpu.data, expected, sizeof expected);
    run_with_resources(&resources, pipeline, TWO_FAULTS, true, 0);
    expected[0] = 0;
    assert_memory_equal(gpu.data, expected, sizeof expected);
    assert_int_equal(inbox.count, 4);
    close_resources(&resources);
}

LAYER_TEST(a_runtime_array_ends_with_the_range_that_is_bound)
{
    set("CATCH", "bounds");
    START(0);
    VkPipeline pipeline = compute("catch-one");
    run(pipeline, 1, 1, 64);
    VkDescriptorBufferInfo part = {gpu.buffer, 0, 64 * sizeof *gpu.data};
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = gpu.set, .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &part};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    run(pipeline, 1, 1, 63);
    assert_int_equal(inbox.count, 0);
    run(pipeline, 1, 1, 64);
    assert_contains(only_message("catch")->text, "index 64, length 64");
}

LAYER_TEST(local_ids_are_checked_only_where_the_group_is_too_large)
{
    set("CATCH", "bounds");
    START(0);
    uint32_t width = 16;
    VkSpecializationInfo info = {1, &(VkSpecializationMapEntry){.size = sizeof width}, sizeof width,
                                 &width};
    run(keep(gpu_compute(&gpu, "catch-groups", &info)), 1, 0, 0);
    assert_json(logged("shader"), "/0/checks", "0");
    width = 24;
    run(keep(gpu_compute(&gpu, "catch-groups", &info)), 1, 0, 0);
    assert_length(logged("catch"), 2);
    assert_json(logged("catch"), "/0/count", "16");
}

LAYER_TEST(robust_buffer_access_defines_only_what_lies_past_the_range)
{
    set("CATCH", "bounds");
    START(.gpu.features = &(VkPhysicalDeviceFeatures){.robustBufferAccess = VK_TRUE, INDEXING});
    assert_int_equal(faults_of(LOAD_PAST_THE_RANGE, NULL), 0);
    assert_int_equal(faults_of(STORE_ON_A_NEIGHBOUR, NULL), 1);
    assert_int_equal(faults_of(TEXEL_OUTSIDE, NULL), 1);
}

LAYER_TEST(robust_image_access_defines_texels)
{
    set("CATCH", "bounds");
    VkPhysicalDeviceVulkan13Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .robustImageAccess = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_3, .device_next = &features,
                  .features = &(VkPhysicalDeviceFeatures){INDEXING}});
    assert_int_equal(faults_of(TEXEL_OUTSIDE, NULL), 0);
    assert_int_equal(faults_of(LOAD_PAST_THE_RANGE, NULL), 1);
}

LAYER_TEST(a_pipeline_has_its_own_robustness)
{
    set("CATCH", "bounds");
    VkPhysicalDevicePipelineRobustnessFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT, NULL, VK_TRUE};
    START(.gpu = {.device_extensions = NAMES(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME),
                  .device_next = &features,
                  .features = &(VkPhysicalDeviceFeatures){INDEXING}});
    VkPipelineRobustnessCreateInfoEXT robustness = {
        VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
        .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT};
    assert_int_equal(faults_of(LOAD_PAST_THE_RANGE, &robustness), 0);
    assert_int_equal(faults_of(LOAD_PAST_THE_RANGE, NULL), 1);
}

LAYER_TEST(an_unsized_array_of_descriptors_is_held_to_its_layout)
{
    set("CATCH", "all");
    VkPhysicalDeviceVulkan11Features storage = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .storageBuffer16BitAccess = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &storage,
        .shaderStorageBufferArrayNonUniformIndexing = VK_TRUE, .runtimeDescriptorArray = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &features});
    struct resources resources = open_resources();
    VkPipeline pipeline = compute_with_resources(&resources, "planted-layouts", NULL);
    run_with_resources(&resources, pipeline, 1, 0, 0);
    assert_int_equal(inbox.count, 0);
    assert_int_equal(gpu.data[100], 3);
    run_with_resources(&resources, pipeline, 2, 0, 0);
    assert_int_equal(gpu.data[100], 1);
    assert_length(logged("catch"), 2);
    assert_json(logged("catch"), "/0/samples/0/operands", "[2,2]");
    run_with_resources(&resources, pipeline, 0, 2 * GPU_DATA_WORDS, 0);
    assert_json(logged("catch"), "/2/samples/0/operands", "[32768,32768]");
    close_resources(&resources);
}

LAYER_TEST(an_address_is_bad_beside_a_buffer_and_once_that_is_destroyed)
{
    set("CATCH", "address");
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &features});
    struct resources resources = open_resources();
    VkPipeline pipeline = compute_with_resources(&resources, "planted-addresses", NULL);
    struct buffer buffer = open_addressed_buffer("particles");
    run_with_resources(&resources, pipeline, STORE_PAST_THE_BUFFER, false, buffer.address);
    assert_int_equal(buffer.words[ADDRESSED_WORDS - 1], 1);
    assert_int_equal(inbox.count, 0);

    run_with_resources(&resources, pipeline, STORE_PAST_THE_BUFFER, true, buffer.address);
    assert_contains(only_message("catch")->text, "\"particles\"");
    assert_json(logged("catch"), "/0/nearest_buffer/name", "particles");

    vkDestroyBuffer(gpu.device, buffer.handle, NULL);
    buffer.handle = VK_NULL_HANDLE;
    buffer.words[ADDRESSED_WORDS - 1] = 0;
    run_with_resources(&resources, pipeline, STORE_PAST_THE_BUFFER, false, buffer.address);
    assert_int_equal(buffer.words[ADDRESSED_WORDS - 1], 0);
    assert_length(logged("catch"), 2);
    gpu_close_buffer(&gpu, buffer);
    close_resources(&resources);
}
