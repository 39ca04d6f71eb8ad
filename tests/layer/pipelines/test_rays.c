/* Ray tracing pipelines: every stage, libraries, and deferred creation. */
#include "tests/support/layer/clients.h"
#include "tests/support/layer/scene.h"

#define STAGES 6
#define EVERY_STAGE 63
#define EVERY_STAGE_HITS 8 /* three rays miss */
#define CLOSEST_HIT 32

static struct scene scene;

static struct {
    VkPipelineShaderStageCreateInfo stages[STAGES];
    VkRayTracingShaderGroupCreateInfoKHR groups[SCENE_GROUPS];
} parts;

static void start_rays(bool validated)
{
    const char *const *extensions = NAMES(
        VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
        VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
    need(VK_API_VERSION_1_3, extensions);
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
        .bufferDeviceAddress = VK_TRUE};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &addresses,
        .accelerationStructure = VK_TRUE};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &structures,
        .rayTracingPipeline = VK_TRUE};
    START(.no_validation = !validated,
          .gpu = {VK_API_VERSION_1_3, .device_extensions = extensions, .device_next = &rays});
    scene_open(&gpu, &scene);

    static const struct {
        VkShaderStageFlagBits stage;
        const char *shader;
    } stages[STAGES] = {
        {VK_SHADER_STAGE_RAYGEN_BIT_KHR, "rays-rgen"},
        {VK_SHADER_STAGE_MISS_BIT_KHR, "rays-rmiss"},
        {VK_SHADER_STAGE_CALLABLE_BIT_KHR, "rays-rcall"},
        {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, "rays-rint"},
        {VK_SHADER_STAGE_ANY_HIT_BIT_KHR, "rays-rahit"},
        {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, "rays-rchit"},
    };
    for (int i = 0; i < STAGES; i++)
        parts.stages[i] = gpu_stage(stages[i].stage, gpu_module(&gpu, stages[i].shader));
}

static void end_rays(void)
{
    for (int i = 0; i < STAGES; i++)
        vkDestroyShaderModule(gpu.device, parts.stages[i].module, NULL);
    scene_close(&gpu, &scene);
}

/* Of the groups from `first` up to `end`. It lasts until the next call. */
static VkRayTracingPipelineCreateInfoKHR info_of(uint32_t first, uint32_t end)
{
    const uint32_t none = VK_SHADER_UNUSED_KHR;
    const VkStructureType type = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR;
    for (uint32_t i = 0; i < end - first; i++)
        parts.groups[i] =
            first + i < SCENE_GROUPS - 1
                ? (VkRayTracingShaderGroupCreateInfoKHR){type,
                                                         NULL,
                                                         VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
                                                         i,
                                                         none,
                                                         none,
                                                         none,
                                                         NULL}
                : (VkRayTracingShaderGroupCreateInfoKHR){
                      type, NULL,  VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR,
                      none, i + 2, i + 1,
                      i,    NULL};
    return (VkRayTracingPipelineCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = (end == SCENE_GROUPS ? STAGES : end) - first,
        .pStages = parts.stages + first,
        .groupCount = end - first,
        .pGroups = parts.groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = gpu.layout};
}

static VkPipeline create(VkRayTracingPipelineCreateInfoKHR info)
{
    VkPipeline pipeline;
    VK_OK(vkCreateRayTracingPipelinesKHR(gpu.device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL,
                                         &pipeline));
    return pipeline;
}

static VkPipeline link_to(VkPipeline library, VkRayTracingPipelineCreateInfoKHR info,
                          VkPipelineCreateFlags flags)
{
    info.flags = flags;
    info.pLibraryInfo =
        &(VkPipelineLibraryCreateInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                          library != VK_NULL_HANDLE, &library};
    info.pLibraryInterface = &(VkRayTracingPipelineInterfaceCreateInfoKHR){
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, NULL, 16, 16};
    return create(info);
}

static VkCommandBuffer record_trace(VkPipeline pipeline, uint32_t faults)
{
    memset(gpu.data, 0, SCENE_RAYS * sizeof *gpu.data);
    VkCommandBuffer commands = gpu_begin(&gpu);
    scene_bind(&gpu, &scene, commands, pipeline);
    scene_trace(&gpu, &scene, commands, faults);
    gpu_end(commands);
    return commands;
}

static void assert_traced(void)
{
    const uint32_t expected[SCENE_RAYS] = {1, 1, 13, 101};
    assert_memory_equal(gpu.data, expected, sizeof expected);
}

static void trace(VkPipeline pipeline, uint32_t faults)
{
    gpu_run(&gpu, record_trace(pipeline, faults));
    assert_traced();
}

LAYER_TEST(the_six_stages_of_a_ray_can_be_traced)
{
    set("TRACE", "launch_id.x >= 2");
    start_rays(true);
    trace(keep(create(info_of(0, SCENE_GROUPS))), 0);
    /* One ray hits, and the other misses and calls. */
    json_object *traces = logged("trace");
    assert_int_equal(json_object_array_length(traces), STAGES + 1);
    assert_json(traces, "/6/stage", "closest_hit");
    assert_json(traces, "/6/steps/2/sets/0/value", "13");
    end_rays();
}

LAYER_TEST(each_of_the_six_stages_hits_with_its_own_ids)
{
    static const char hit_ids[] = "{\"launch_id\":[2,0,0],\"instance_id\":1,\"primitive_id\":2}";
    static const struct {
        const char *stage, *count, *ids;
    } expected[STAGES] = {
        {"ray_generation", "1", "{\"launch_id\":[1,0,0]}"},
        {"miss", "3", "{\"launch_id\":[3,0,0]}"},
        {"callable", "1", "{\"launch_id\":[3,0,0]}"},
        {"intersection", "1", hit_ids},
        {"any_hit", "1", hit_ids},
        {"closest_hit", "1", hit_ids},
    };
    start_rays(true);
    VkPipeline pipeline = keep(create(info_of(0, SCENE_GROUPS)));
    trace(pipeline, 0);
    assert_int_equal(inbox.count, 0);
    for (int i = 0; i < STAGES; i++) {
        inbox.count = 0;
        trace(pipeline, 1U << i);
        assert_contains(only_message("hit")->text, ", trace 0 of ");
        json_object *hit = json_object_array_get_idx(logged("hit"), (size_t)i);
        assert_json(hit, "/stage", expected[i].stage);
        if (parts.stages[i].stage == VK_SHADER_STAGE_INTERSECTION_BIT_KHR)
            assert_repeatable(number_at(hit, "/count"), 1);
        else
            assert_json(hit, "/count", expected[i].count);
        assert_contains(at(hit, "/samples"), expected[i].ids);
    }
    assert_value(inbox.messages->text, 0, "distance", "1.5");
    end_rays();
}

LAYER_TEST(traces_are_counted_apart_from_dispatches)
{
    start_rays(true);
    VkCommandBuffer commands = gpu_begin(&gpu);
    scene_bind(&gpu, &scene, commands, keep(create(info_of(0, SCENE_GROUPS))));
    gpu_dispatch(commands, compute("assert"), 1);
    gpu_order(commands);
    scene_trace(&gpu, &scene, commands, CLOSEST_HIT);
    gpu_order(commands);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_order(commands);
    scene_trace(&gpu, &scene, commands, 0);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    assert_contains(only_message("hit")->text, "one of 2 traces");
    end_rays();
}

LAYER_TEST(nested_libraries_hit_in_the_name_of_the_linked_pipeline)
{
    start_rays(true);
    const VkPipelineCreateFlags library = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    VkPipeline inner = keep(link_to(VK_NULL_HANDLE, info_of(3, 4), library));
    VkPipeline outer = keep(link_to(inner, info_of(1, 3), library));
    VkPipeline linked = keep(link_to(outer, info_of(0, 1), 0));
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)linked, "linked");
    trace(linked, 0);
    assert_int_equal(inbox.count, 0);
    trace(linked, EVERY_STAGE);
    assert_int_equal(inbox.count, STAGES);
    assert_repeatable(logged_hits(), EVERY_STAGE_HITS);
    for (int i = 0; i < STAGES; i++)
        assert_contains(inbox.messages[i].text, "of pipeline \"linked\", trace 0 of ");
    end_rays();
}

LAYER_TEST(every_stage_of_linked_libraries_pauses_once_debugging_is_enabled)
{
    need_long_waits();
    set("DEBUGGING", "live");
    set("ON_HIT", "pause");
    set("STDERR", "never");
    start_rays(true);
    const VkPipelineCreateFlags library = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    VkPipeline part = keep(link_to(VK_NULL_HANDLE, info_of(1, 4), library));
    VkPipeline linked = keep(link_to(part, info_of(0, 1), 0));
    trace(linked, EVERY_STAGE);
    assert_int_equal(inbox.count, 0);
    ctl("enable");
    for (int i = 0; i < STAGES; i++) {
        launch(record_trace(linked, 1U << i));
        await_pause();
        ctl("continue");
        finish();
        assert_traced();
        assert_json(logged("pause"), text("/%d/samples/0/paused", i), "true");
    }
    assert_length(logged("pause"), STAGES);
    assert_int_equal(logged_hits(), EVERY_STAGE_HITS);
    end_rays();
}

LAYER_TEST(a_deferred_call_that_the_driver_runs_at_once_is_watched)
{
    /* Lavapipe answers VK_SUCCESS, on which the validation layer hands out a handle that it then
     * crashes on, with or without shaderbreak. */
    start_rays(false);
    VkDeferredOperationKHR operation;
    VK_OK(vkCreateDeferredOperationKHR(gpu.device, NULL, &operation));
    VkRayTracingPipelineCreateInfoKHR info = info_of(0, SCENE_GROUPS);
    VkPipeline pipeline;
    VkResult result = vkCreateRayTracingPipelinesKHR(gpu.device, operation, VK_NULL_HANDLE, 1,
                                                     &info, NULL, &pipeline);
    while (result == VK_OPERATION_DEFERRED_KHR || result == VK_THREAD_IDLE_KHR)
        result = vkDeferredOperationJoinKHR(gpu.device, operation);
    REQUIRE(result == VK_OPERATION_NOT_DEFERRED_KHR || result == VK_SUCCESS);
    VK_OK(vkGetDeferredOperationResultKHR(gpu.device, operation));
    vkDestroyDeferredOperationKHR(gpu.device, operation, NULL);
    trace(keep(pipeline), EVERY_STAGE);
    assert_repeatable(logged_hits(), EVERY_STAGE_HITS);
    end_rays();
}

/* Lavapipe has no capture and replay. This driver gives the flag and the handles no effect. */
static struct {
    PFN_vkCreateRayTracingPipelinesKHR create;
    bool was_specialized;
} replayer;

static VkResult create_replayed(VkDevice device, VkDeferredOperationKHR deferred,
                                VkPipelineCache cache, uint32_t count,
                                const VkRayTracingPipelineCreateInfoKHR *infos,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    VkRayTracingPipelineCreateInfoKHR info = info_of(0, SCENE_GROUPS);
    info.pStages = infos->pStages;
    replayer.was_specialized = infos->pStages->pSpecializationInfo;
    return replayer.create(device, deferred, cache, count, &info, allocator, pipelines);
}

static PFN_vkVoidFunction play_replayer(const char *name, PFN_vkVoidFunction next)
{
    if (strcmp(name, "vkCreateRayTracingPipelinesKHR") != 0)
        return next;
    replayer.create = (PFN_vkCreateRayTracingPipelinesKHR)next;
    return (PFN_vkVoidFunction)create_replayed;
}

LAYER_TEST(handles_are_captured_and_replayed_for_the_applications_own_code)
{
    spy.replace = play_replayer;
    start_rays(true);
    struct blob own = load_shader("rays-rgen");
    for (int replays = 0; replays < 2; replays++) {
        VkRayTracingPipelineCreateInfoKHR info = info_of(0, SCENE_GROUPS);
        info.flags = VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR;
        parts.groups->pShaderGroupCaptureReplayHandle = replays ? &replayer : NULL;
        const struct spy_module *first = &spy.modules[spy.module_count];
        trace(keep(create(info)), EVERY_STAGE);
        assert_int_equal(first->size, own.size);
        assert_memory_equal(first->words, own.data, own.size);
        assert_false(replayer.was_specialized);
    }
    free(own.data);
    assert_int_equal(inbox.count, STAGES);
    for (int i = 0; i < STAGES; i++)
        assert_contains(inbox.messages[i].text, "not watched: the pipeline's shader group handles");

    trace(keep(create(info_of(0, SCENE_GROUPS))), EVERY_STAGE);
    assert_true(replayer.was_specialized);
    assert_repeatable(logged_hits(), EVERY_STAGE_HITS);
    end_rays();
}

/* Lavapipe has only the KHR form, whose stages are the same. */
static PFN_vkCreateRayTracingPipelinesKHR create_khr;

static VkResult create_nv(VkDevice device, VkPipelineCache cache, uint32_t count,
                          const VkRayTracingPipelineCreateInfoNV *infos,
                          const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    VkRayTracingPipelineCreateInfoKHR info = info_of(0, SCENE_GROUPS);
    info.pStages = infos->pStages;
    return create_khr(device, VK_NULL_HANDLE, cache, count, &info, allocator, pipelines);
}

static PFN_vkVoidFunction play_nv_driver(const char *name, PFN_vkVoidFunction next)
{
    if (strcmp(name, "vkCreateRayTracingPipelinesKHR") == 0)
        create_khr = (PFN_vkCreateRayTracingPipelinesKHR)next;
    return strcmp(name, "vkCreateRayTracingPipelinesNV") == 0 ? (PFN_vkVoidFunction)create_nv
                                                              : next;
}

LAYER_TEST(an_nv_pipeline_is_watched)
{
    spy.replace = play_nv_driver;
    start_rays(true);
    VkRayTracingPipelineCreateInfoNV info = {VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV,
                                             .stageCount = STAGES, .pStages = parts.stages,
                                             .layout = gpu.layout};
    VkPipeline pipeline;
    VK_OK(vkCreateRayTracingPipelinesNV(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    trace(keep(pipeline), EVERY_STAGE);
    assert_repeatable(logged_hits(), EVERY_STAGE_HITS);
    end_rays();
}

/* Lavapipe never defers. This driver reads its parameters only in the second join. */
static struct {
    PFN_vkCreateRayTracingPipelinesKHR create;
    const VkRayTracingPipelineCreateInfoKHR *infos;
    VkPipeline *pipelines;
    int joins;
    VkResult result;
    bool refuses_addresses;
} slow;

static VkResult create_now(VkDevice device)
{
    *slow.pipelines = VK_NULL_HANDLE;
    if (slow.refuses_addresses && slow.infos->pStages->pSpecializationInfo)
        return VK_ERROR_UNKNOWN;
    return slow.create(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, slow.infos, NULL, slow.pipelines);
}

static VkResult create_slowly(VkDevice device, VkDeferredOperationKHR operation,
                              VkPipelineCache cache, uint32_t count,
                              const VkRayTracingPipelineCreateInfoKHR *infos,
                              const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    REQUIRE(count == 1 && !cache && !allocator);
    slow.infos = infos;
    slow.pipelines = pipelines;
    if (!operation)
        return create_now(device);
    slow.joins = 0;
    slow.result = VK_NOT_READY;
    return VK_OPERATION_DEFERRED_KHR;
}

static VkResult join_slowly(VkDevice device, VkDeferredOperationKHR operation)
{
    (void)operation;
    if (++slow.joins == 1)
        return VK_THREAD_IDLE_KHR;
    slow.result = slow.infos ? create_now(device) : VK_ERROR_UNKNOWN;
    return VK_SUCCESS;
}

static VkResult slow_result(VkDevice device, VkDeferredOperationKHR operation)
{
    (void)device, (void)operation;
    return slow.result;
}

static PFN_vkVoidFunction play_slow_driver(const char *name, PFN_vkVoidFunction next)
{
    if (strcmp(name, "vkCreateRayTracingPipelinesKHR") == 0) {
        slow.create = (PFN_vkCreateRayTracingPipelinesKHR)next;
        return (PFN_vkVoidFunction)create_slowly;
    }
    if (strcmp(name, "vkDeferredOperationJoinKHR") == 0)
        return (PFN_vkVoidFunction)join_slowly;
    return strcmp(name, "vkGetDeferredOperationResultKHR") == 0 ? (PFN_vkVoidFunction)slow_result
                                                                : next;
}

static VkDeferredOperationKHR start_slow_driver(bool refuses_addresses)
{
    spy.replace = play_slow_driver;
    slow.refuses_addresses = refuses_addresses;
    start_rays(true);
    VkDeferredOperationKHR operation;
    VK_OK(vkCreateDeferredOperationKHR(gpu.device, NULL, &operation));
    return operation;
}

static VkPipeline create_deferred(VkDeferredOperationKHR operation)
{
    VkRayTracingPipelineCreateInfoKHR info = info_of(0, SCENE_GROUPS);
    VkPipeline pipeline = VK_NULL_HANDLE;
    assert_int_equal(vkCreateRayTracingPipelinesKHR(gpu.device, operation, VK_NULL_HANDLE, 1, &info,
                                                    NULL, &pipeline),
                     VK_OPERATION_DEFERRED_KHR);
    assert_int_equal(vkDeferredOperationJoinKHR(gpu.device, operation), VK_THREAD_IDLE_KHR);
    assert_int_equal(vkGetDeferredOperationResultKHR(gpu.device, operation), VK_NOT_READY);
    VK_OK(vkDeferredOperationJoinKHR(gpu.device, operation));
    return keep(pipeline);
}

LAYER_TEST(a_deferred_pipeline_is_watched_from_the_join_that_completes_it)
{
    VkDeferredOperationKHR operation = start_slow_driver(false);
    for (uint64_t round = 1; round <= 2; round++) {
        trace(create_deferred(operation), EVERY_STAGE);
        assert_repeatable(logged_hits(), round * EVERY_STAGE_HITS);
        VK_OK(vkGetDeferredOperationResultKHR(gpu.device, operation));
    }
    vkDestroyDeferredOperationKHR(gpu.device, operation, NULL);
    end_rays();
}

LAYER_TEST(a_deferred_refusal_ends_in_the_original_pipeline_and_hides_no_later_failure)
{
    VkDeferredOperationKHR operation = start_slow_driver(true);
    VkPipeline pipeline = create_deferred(operation);
    VK_OK(vkGetDeferredOperationResultKHR(gpu.device, operation));
    trace(pipeline, EVERY_STAGE);
    assert_int_equal(inbox.count, STAGES);
    for (int i = 0; i < STAGES; i++)
        assert_contains(inbox.messages[i].text, "not watched: the driver refused");

    /* The operation goes on to a command that the layer does not see, which fails. */
    slow.infos = NULL;
    slow.result = VK_NOT_READY;
    VK_OK(vkDeferredOperationJoinKHR(gpu.device, operation));
    assert_int_equal(vkGetDeferredOperationResultKHR(gpu.device, operation), VK_ERROR_UNKNOWN);
    vkDestroyDeferredOperationKHR(gpu.device, operation, NULL);
    end_rays();
}

static void *poll_operation(void *operation)
{
    return vkGetDeferredOperationResultKHR(gpu.device, *(VkDeferredOperationKHR *)operation)
               ? NULL
               : operation;
}

static unsigned polls_that_returned;

static VkBool32 wait_for_a_poll(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                VkDebugUtilsMessageTypeFlagsEXT type,
                                const VkDebugUtilsMessengerCallbackDataEXT *data, void *operation)
{
    (void)severity, (void)type, (void)data;
    pthread_t poller;
    void *completed = NULL;
    pthread_create(&poller, NULL, poll_operation, operation);
    if (pthread_timedjoin_np(poller, &completed, &(struct timespec){time(NULL) + 10, 0}))
        die("a thread that polls the operation is held up by the messenger");
    polls_that_returned += completed != NULL;
    return VK_FALSE;
}

LAYER_TEST(a_messenger_may_wait_for_a_thread_that_polls_the_operation)
{
    VkDeferredOperationKHR operation = start_slow_driver(true);
    VkDebugUtilsMessengerCreateInfoEXT info =
        gpu_messenger_info(wait_for_a_poll, (void *)&operation);
    VkDebugUtilsMessengerEXT messenger;
    VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &messenger));
    create_deferred(operation);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
    assert_int_equal(polls_that_returned, STAGES);
    vkDestroyDeferredOperationKHR(gpu.device, operation, NULL);
    end_rays();
}

LAYER_TEST(attribution_by_command_tells_traces_apart_unless_libraries_are_linked)
{
    set("ATTRIBUTION", "command");
    start_rays(true);
    for (int linked = 0; linked < 2; linked++) {
        const VkPipelineCreateFlags library = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        VkPipeline part = linked ? keep(link_to(VK_NULL_HANDLE, info_of(1, 4), library)) : 0;
        VkPipeline pipeline =
            linked ? link_to(part, info_of(0, 1), 0) : create(info_of(0, SCENE_GROUPS));
        VkCommandBuffer commands = gpu_begin(&gpu);
        scene_bind(&gpu, &scene, commands, keep(pipeline));
        scene_trace(&gpu, &scene, commands, 0);
        scene_trace(&gpu, &scene, commands, EVERY_STAGE);
        scene_trace(&gpu, &scene, commands, 0);
        gpu_end(commands);
        gpu_run(&gpu, commands);
        assert_length(logged("setting"), linked);
    }
    assert_repeatable(logged_hits(), (uint64_t)2 * EVERY_STAGE_HITS);
    for (int i = 0; i < STAGES; i++) {
        assert_contains(inbox.messages[i].text, ", trace 1 of ");
        assert_contains(inbox.messages[STAGES + 1 + i].text, ", one of 3 traces");
    }
    end_rays();
}

LAYER_TEST(every_ray_tracing_stage_has_its_faults_caught_and_is_covered)
{
    static const char *const stages[STAGES] = {"ray_generation", "miss",    "callable",
                                               "intersection",   "any_hit", "closest_hit"};
    set("CATCH", "all");
    set("COVERAGE", "true");
    set("BREAKS", "never");
    start_rays(true);
    VkPipeline pipeline = keep(create(info_of(0, SCENE_GROUPS)));
    gpu_run(&gpu, record_trace(pipeline, 0));
    assert_int_equal(inbox.count, 0);
    for (int i = 0; i < STAGES; i++) {
        gpu_run(&gpu, record_trace(pipeline, 1U << (8 + i)));
        assert_length(logged("catch"), i + 1);
        assert_json(logged("catch"), text("/%d/stage", i), stages[i]);
        assert_json(logged("catch"), text("/%d/samples/0/operands", i), "[7,0]");
    }
    assert_int_equal(covered_stages(), STAGES);
    end_rays();
}
