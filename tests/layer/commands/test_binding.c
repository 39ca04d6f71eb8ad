/* Ways to bind resources and to draw that the layer must see through and leave alone. */
#include "tests/support/layer/objects.h"

#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT
#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER

/* crowded.comp copies 8 of its push constants to each of its sets. */
enum {
    SETS = 8,
    PUSH_WORDS = 64,
    SLOT_BYTES = 256, /* the largest alignment that a buffer or a descriptor may need */
};

static VkDescriptorSetLayout make_set_layout(VkDescriptorSetLayoutCreateFlags flags)
{
    VkDescriptorSetLayoutBinding binding = {0, STORAGE, 1, VK_SHADER_STAGE_ALL, NULL};
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            NULL, flags, 1, &binding};
    VkDescriptorSetLayout layout;
    VK_OK(vkCreateDescriptorSetLayout(gpu.device, &info, NULL, &layout));
    return layout;
}

static VkPipelineLayout make_layout(VkDescriptorSetLayout set, uint32_t sets, uint32_t push_words)
{
    VkDescriptorSetLayout all[SETS] = {set, set, set, set, set, set, set, set};
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, push_words * 4};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, sets, all, 1, &range};
    VkPipelineLayout layout;
    VK_OK(vkCreatePipelineLayout(gpu.device, &info, NULL, &layout));
    return layout;
}

static VkPipeline make_pipeline(const char *shader, VkPipelineLayout layout,
                                VkPipelineCreateFlags2 flags, const void *stage_next)
{
    VkPipelineCreateFlags2CreateInfo wide = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO,
                                             NULL, flags};
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, gpu_module(&gpu, shader));
    info.pNext = &wide;
    info.stage.pNext = stage_next;
    info.layout = layout;
    return keep(gpu_create_compute(&gpu, info));
}

static void fill_push(uint32_t *words, bool bad)
{
    for (uint32_t i = 0; i < PUSH_WORDS; i++)
        words[i] = 1000 + i;
    if (bad)
        words[PUSH_WORDS - 1] = BAD;
}

static void run_crowded(VkCommandBuffer commands, struct buffer data, const uint32_t *pushed)
{
    inbox.count = 0;
    memset(data.words, 0, (size_t)SETS * SLOT_BYTES);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    for (int i = 0; i < PUSH_WORDS; i++)
        assert_int_equal(data.words[i / 8 * (SLOT_BYTES / 4) + i % 8], pushed[i]);
    if (pushed[PUSH_WORDS - 1] != BAD) {
        assert_int_equal(inbox.count, 0);
        return;
    }
    assert_contains(only_message("hit")->text, ", dispatch 0 of ");
    assert_value(hit_at("crowded.comp:14"), 0, "last", "2989");
}

LAYER_TEST(descriptor_buffers_with_every_set_and_push_constant_in_use)
{
    START_MODERN(.activation = NOT_AT_ALL);
    const VkPhysicalDeviceLimits limits = gpu.properties.limits;
    if (limits.maxBoundDescriptorSets < SETS)
        SKIP("the device binds fewer than %d sets", SETS);
    VkPhysicalDeviceDescriptorBufferFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT,
        .descriptorBuffer = VK_TRUE};
    START_MODERN({VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME}, .features = &features);
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &sizes};
    vkGetPhysicalDeviceProperties2(gpu.physical, &properties);
    assert_int_equal(properties.properties.limits.maxBoundDescriptorSets,
                     limits.maxBoundDescriptorSets);
    assert_int_equal(properties.properties.limits.maxPushConstantsSize,
                     limits.maxPushConstantsSize);

    VkDescriptorSetLayout set =
        make_set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
    VkPipelineLayout layout = make_layout(set, SETS, PUSH_WORDS);
    VkPipeline pipeline =
        make_pipeline("crowded", layout, VK_PIPELINE_CREATE_2_DESCRIPTOR_BUFFER_BIT_EXT, NULL);
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |
                                     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    const VkDeviceSize size = (VkDeviceSize)SETS * SLOT_BYTES;
    struct buffer descriptors = addressable_buffer(size, usage);
    struct buffer data = addressable_buffer(size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    VkDeviceSize offsets[SETS];
    VkDeviceSize within;
    VK(GetDescriptorSetLayoutBindingOffsetEXT)(gpu.device, set, 0, &within);
    for (size_t i = 0; i < SETS; i++) {
        offsets[i] = i * SLOT_BYTES;
        VkDescriptorAddressInfoEXT range = {VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, NULL,
                                            data.address + offsets[i], SLOT_BYTES,
                                            VK_FORMAT_UNDEFINED};
        VkDescriptorGetInfoEXT info = {VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, NULL, STORAGE,
                                       .data.pStorageBuffer = &range};
        vkGetDescriptorEXT(gpu.device, &info, sizes.storageBufferDescriptorSize,
                           (char *)descriptors.words + offsets[i] + within);
    }
    for (int bad = 0; bad < 2; bad++) {
        VkCommandBuffer commands = begin_once();
        VkDescriptorBufferBindingInfoEXT binding = {
            VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, NULL, descriptors.address, usage};
        vkCmdBindDescriptorBuffersEXT(commands, 1, &binding);
        vkCmdSetDescriptorBufferOffsetsEXT(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0,
                                           SETS, (uint32_t[SETS]){0}, offsets);
        uint32_t words[PUSH_WORDS];
        fill_push(words, bad);
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof words, words);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        run_crowded(commands, data, words);
    }
    vkDestroyPipelineLayout(gpu.device, layout, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, set, NULL);
    stop_modern();
}

/* A heap with one descriptor for each of crowded.comp's sets. */
struct heap {
    struct buffer data;
    VkBindHeapInfoEXT binding;
    VkDescriptorSetAndBindingMappingEXT mappings[SETS];
    VkShaderDescriptorSetAndBindingMappingInfoEXT mapping_list;
};

static void start_with_heap(struct heap *heap)
{
    VkPhysicalDeviceDescriptorHeapFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT,
        .descriptorHeap = VK_TRUE};
    START_MODERN({VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME}, .features = &features);
    VkPhysicalDeviceDescriptorHeapPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &sizes};
    vkGetPhysicalDeviceProperties2(gpu.physical, &properties);
    const VkDeviceSize size = (VkDeviceSize)SETS * SLOT_BYTES;
    const VkDeviceSize reserved = sizes.minResourceHeapReservedRange;
    struct buffer descriptors =
        addressable_buffer(size + reserved, VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT);
    *heap = (struct heap){
        .data = addressable_buffer(size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
        .binding = {VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT,
                    NULL,
                    {descriptors.address, size + reserved},
                    size,
                    reserved},
        .mapping_list = {VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, NULL,
                         SETS, heap->mappings}};
    for (uint32_t i = 0; i < SETS; i++) {
        uint32_t offset = i * SLOT_BYTES;
        VkDeviceAddressRangeEXT range = {heap->data.address + offset, SLOT_BYTES};
        VkResourceDescriptorInfoEXT info = {VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT, NULL,
                                            STORAGE, .data.pAddressRange = &range};
        VkHostAddressRangeEXT to = {(char *)descriptors.words + offset, sizes.bufferDescriptorSize};
        VK_OK(VK(WriteResourceDescriptorsEXT)(gpu.device, 1, &info, &to));
        heap->mappings[i] = (VkDescriptorSetAndBindingMappingEXT){
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
            .descriptorSet = i,
            .bindingCount = 1,
            .resourceMask = VK_SPIRV_RESOURCE_TYPE_ALL_EXT,
            .source = VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT,
            .sourceData.constantOffset.heapOffset = offset};
    }
}

/* Takes either a pipeline or a shader object. */
static void run_on_heap(const struct heap *heap, VkPipeline pipeline, VkShaderEXT shader)
{
    for (int bad = 0; bad < 2; bad++) {
        VkCommandBuffer commands = begin_once();
        VK(CmdBindResourceHeapEXT)(commands, &heap->binding);
        uint32_t words[PUSH_WORDS];
        fill_push(words, bad);
        VkPushDataInfoEXT push = {
            VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT, NULL, 0, {words, sizeof words}};
        VK(CmdPushDataEXT)(commands, &push);
        if (pipeline)
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        else
            bind_object(commands, COMPUTE, shader);
        run_crowded(commands, heap->data, words);
    }
}

static VkShaderCreateInfoEXT for_heap(VkShaderCreateInfoEXT info, const struct heap *heap)
{
    info.flags = VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT;
    info.setLayoutCount = info.pushConstantRangeCount = 0;
    info.pSetLayouts = NULL;
    info.pPushConstantRanges = NULL;
    info.pNext = heap ? &heap->mapping_list : NULL;
    return info;
}

LAYER_TEST(a_heap_pipeline_with_all_push_data_in_use)
{
    struct heap heap;
    start_with_heap(&heap);
    run_on_heap(&heap,
                make_pipeline("crowded", VK_NULL_HANDLE,
                              VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT, &heap.mapping_list),
                VK_NULL_HANDLE);
    stop_modern();
}

LAYER_TEST(a_heap_shader_object_and_its_binary_keep_their_mappings)
{
    struct heap heap;
    start_with_heap(&heap);
    VkShaderEXT shader = object_from(for_heap(object_info(COMPUTE, "crowded"), &heap));
    run_on_heap(&heap, VK_NULL_HANDLE, shader);

    /* Mappings that come with a binary are to be ignored. */
    struct blob binary = save_object(shader);
    heap.mappings[0].sourceData = heap.mappings[1].sourceData;
    for (int given = 0; given < 2; given++)
        run_on_heap(&heap, VK_NULL_HANDLE,
                    object_from(for_heap(binary_info(COMPUTE, binary), given ? &heap : NULL)));
    free(binary.data);
    stop_modern();
}

LAYER_TEST(a_binary_is_refused_if_its_mappings_embedded_a_sampler)
{
    struct heap heap;
    start_with_heap(&heap);
    VkDescriptorSetAndBindingMappingEXT mappings[] = {heap.mappings[0], heap.mappings[1]};
    mappings[1].sourceData.constantOffset.pEmbeddedSampler =
        &(VkSamplerCreateInfo){.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    heap.mapping_list.mappingCount = COUNT(mappings);
    heap.mapping_list.pMappings = mappings;
    struct blob binary = save_object(object_from(for_heap(object_info(COMPUTE, "assert"), &heap)));
    VkShaderCreateInfoEXT info = for_heap(binary_info(COMPUTE, binary), NULL);
    VkShaderEXT shader;
    assert_int_equal(VK(CreateShadersEXT)(gpu.device, 1, &info, NULL, &shader),
                     VK_INCOMPATIBLE_SHADER_BINARY_EXT);
    assert_contains(only_message("unwatched")->text, "samplers");
    free(binary.data);
    stop_modern();
}

LAYER_TEST(push_descriptors_outlast_a_watched_dispatch)
{
    START_MODERN(0);
    VkDescriptorSetLayout set =
        make_set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT);
    VkPipelineLayout layout = make_layout(set, 1, GPU_PUSH_WORDS);
    VkPipeline watched = make_pipeline("selected-2", layout, 0, NULL);
    VkPipeline plain = make_pipeline("plain", layout, 0, NULL);
    for (uint32_t bad = 0; bad < 2; bad++) {
        VkCommandBuffer commands = begin_once();
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .descriptorCount = 1,
                                      .descriptorType = STORAGE,
                                      .pBufferInfo =
                                          &(VkDescriptorBufferInfo){gpu.buffer, 0, VK_WHOLE_SIZE}};
        VK(CmdPushDescriptorSet)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &write);
        gpu_push(&gpu, commands, 100, bad ? BAD : 0);
        gpu_dispatch(commands, watched, 3);
        gpu_order(commands);
        gpu_dispatch(commands, plain, 1);
        gpu_end(commands);
        gpu_run(&gpu, commands);
        assert_int_equal(gpu.data[100], 6 * (bad + 1));
        assert_int_equal(gpu.data[0], bad + 1);
        assert_int_equal(logged_hits(), 3 * bad);
    }
    assert_contains(only_message("hit")->text, ", dispatch 0 of ");
    vkDestroyPipelineLayout(gpu.device, layout, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, set, NULL);
    stop_modern();
}

LAYER_TEST(an_indirect_command_is_one_command)
{
    set("SAMPLES", "16"); /* room for vertices that are shaded again */
    START_MODERN(0);
    struct buffer arguments = addressable_buffer(256, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    /* Three groups, a count of two, and three draws, with instances from 10, 20 and 30. */
    const uint32_t words[] = {3, 1, 1, 2, 3, 1, 0, 10, 3, 1, 0, 20, 3, 1, 0, 30};
    memcpy(arguments.words, words, sizeof words);
    VkShaderEXT shader = object(COMPUTE, "loop", "dispatched");
    VkPipeline pipelines[] = {rendering_pipeline("drawn"), rendering_pipeline("counted"),
                              rendering_pipeline("quiet")};
    VkCommandBuffer commands = gpu_begin(&gpu);
    bind_object(commands, COMPUTE, shader);
    vkCmdDispatchIndirect(commands, arguments.handle, 0);
    begin_rendering(commands, 0);
    gpu_push(&gpu, commands, VERTEX_2, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[0]);
    vkCmdDrawIndirect(commands, arguments.handle, 16, 3, 16);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[1]);
    vkCmdDrawIndirectCount(commands, arguments.handle, 16, arguments.handle, 12, 3, 16);
    gpu_push(&gpu, commands, 0, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[2]);
    vkCmdDrawIndirect(commands, arguments.handle, 16, 3, 16);
    finish_rendering(commands);
    gpu_run(&gpu, commands);

    assert_int_equal(covered_pixels(), TRIANGLE_PIXELS);
    assert_length(logged("hit"), 3);
    assert_json(hit_of("dispatched"), "/count", "1920");
    assert_repeatable(number_at(hit_of("drawn"), "/count"), 3);
    assert_repeatable(number_at(hit_of("counted"), "/count"), 2);
    assert_json(hit_of("dispatched"), "/command/index", "0");
    assert_json(hit_of("drawn"), "/command/index", "1");
    assert_json(hit_of("counted"), "/command/index", "2");
    assert_contains(at(hit_of("drawn"), "/samples"), "\"instance_index\":30");
    stop_modern();
}

static void draw_and_suspend(VkCommandBuffer commands, VkRenderingFlags flags, VkPipeline pipeline,
                             uint32_t fault)
{
    begin_rendering(commands, flags | VK_RENDERING_SUSPENDING_BIT);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    gpu_push(&gpu, commands, 0, fault);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    VK_OK(vkEndCommandBuffer(commands));
}

/* Adds a last buffer, which only ends the pass. It alone may have the layer's barrier. */
static void resume_and_run(VkCommandBuffer *buffers, uint32_t count)
{
    assert_int_equal(spy.barriers, 0);
    buffers[count] = begin_once();
    begin_rendering(buffers[count], VK_RENDERING_RESUMING_BIT);
    finish_rendering(buffers[count]);
    assert_int_equal(spy.barriers, 1);
    run_together(buffers, count + 1);
    assert_int_equal(covered_pixels(), TRIANGLE_PIXELS);
}

LAYER_TEST(no_barrier_comes_between_the_parts_of_a_suspended_pass)
{
    START_MODERN(0);
    VkPipeline quiet = rendering_pipeline("quiet");
    VkCommandBuffer buffers[4] = {begin_once(), begin_once(), begin_once()};
    gpu_name(&gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uint64_t)buffers[2], "middle");
    draw_and_suspend(buffers[0], 0, quiet, 0);
    /* State commands are allowed in between. */
    vkCmdBindPipeline(buffers[1], VK_PIPELINE_BIND_POINT_GRAPHICS, quiet);
    VK_OK(vkEndCommandBuffer(buffers[1]));
    draw_and_suspend(buffers[2], VK_RENDERING_RESUMING_BIT, rendering_pipeline("loud"), ONE_PIXEL);
    resume_and_run(buffers, 3);
    assert_contains(only_message("hit")->text, "\"loud\", draw 0 of \"middle\"");
    stop_modern();
}

LAYER_TEST(a_pass_that_a_secondary_suspends_leaves_its_primary_without_a_barrier)
{
    START_MODERN(0);
    VkCommandBuffer secondary = gpu_begin_secondary(&gpu, 0);
    draw_and_suspend(secondary, 0, rendering_pipeline("loud"), ONE_PIXEL);
    VkCommandBuffer buffers[2] = {begin_once()};
    vkCmdExecuteCommands(buffers[0], 1, &secondary);
    VK_OK(vkEndCommandBuffer(buffers[0]));
    resume_and_run(buffers, 1);
    assert_contains(only_message("hit")->text, "\"loud\", draw 0 of ");
    stop_modern();
}

LAYER_TEST(attribution_by_command_is_suggested_on_a_device_with_heaps_too)
{
    for (int has_heaps = 0; has_heaps < 2; has_heaps++) {
        START_MODERN(.extensions = {has_heaps ? VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME : NULL});
        VkCommandBuffer commands = gpu_begin(&gpu);
        gpu_push(&gpu, commands, 1, 0);
        gpu_dispatch(commands, compute("flood"), 1);
        vkCmdDispatch(commands, 1, 1, 1);
        gpu_end(commands);
        gpu_run(&gpu, commands);
        assert_contains(only_message("hit")->text, "one of 2 dispatches");
        assert_int_equal(count_occurrences(inbox.messages->text, "attribution=command"), 1);
    }
    stop_modern();
}
