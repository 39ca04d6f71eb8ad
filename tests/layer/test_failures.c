/* Fails each of the layer's own driver calls and host allocations in turn. The application must
 * work as ever, and get all its hits or be told why not. */
#include "tests/support/layer/fixture.h"

#define HITS 7
/* A sanitized build makes a call for each object in an arena, which is too many to try them all. */
#ifdef SB_SANITIZE
#define MOST_TRIALS 40
#else
#define MOST_TRIALS UINT32_MAX
#endif

/* Each of its own calls must succeed. */
static void run_application(struct blob code)
{
    VkPipeline pipeline = gpu_compute_with(&gpu, gpu_module_from(&gpu, code), NULL);
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "tally");
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_label(commands, "frame");
    gpu_push(&gpu, commands, 3, 0);
    gpu_dispatch(commands, pipeline, 1);
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    spy_finish_work();
    gpu_submit(&gpu, record(pipeline, 1, HITS - 3, 0), VK_NULL_HANDLE);
    VK_OK(vkQueueWaitIdle(gpu.queue));
    vkDestroyPipeline(gpu.device, pipeline, NULL);
}

static bool inbox_has_unwatched(void)
{
    for (unsigned i = 0; i < inbox.count; i++)
        if (strcmp(inbox.messages[i].id, "SHADERBREAK-unwatched") == 0)
            return true;
    return false;
}

static void assert_no_wrong_value(void)
{
    for (unsigned i = 0; i < inbox.count; i++) {
        const char *report = inbox.messages[i].text;
        if (strcmp(inbox.messages[i].id, "SHADERBREAK-hit") != 0)
            continue;
        const char *value = value_in(report, 0, "doubled");
        if (strcmp(value, strstr(report, "hit 4 times") ? "8" : "6") != 0)
            FAIL("at failure %u: %s", spy.fault.number, report);
    }
}

static void assert_nothing_is_left(void)
{
    if (spy.live_host_blocks || spy.live_memories || spy.live_buffers || spy.live_fences)
        FAIL("failure %u leaks %ld host blocks, %ld memories, %ld buffers and %ld fences",
             spy.fault.number, spy.live_host_blocks, spy.live_memories, spy.live_buffers,
             spy.live_fences);
}

struct trial {
    unsigned calls;
    bool explained;
};

static struct trial try_failing(enum spy_target target, unsigned number, bool lasts)
{
    struct blob code = load_shader("tally");
    START(.no_validation = target == SPY_HOST_ALLOCATIONS);
    capture_stderr();
    spy.fault = (struct spy_fault){target, number, lasts, 0, code.data, gpu.fence};
    run_application(code);
    spy.fault.target = SPY_NOTHING;
    const char *printed = captured_stderr();
    free(code.data);
    assert_int_equal(gpu.data[0], HITS);
    stop();

    bool explained = inbox_has_unwatched() || strstr(printed, "for lack of memory");
    uint64_t hits = announced_hits();
    if (explained ? hits > HITS : hits != HITS)
        FAIL("failure %u gives %u hits", number, (unsigned)hits);
    assert_no_wrong_value();
    assert_nothing_is_left();
    return (struct trial){spy.fault.calls, explained};
}

static void sweep(enum spy_target target, bool lasts, unsigned fewest_calls)
{
    count_host_allocations();
    set("LOG", ""); /* its many allocations have a quicker sweep of their own */
    struct trial clean = try_failing(target, 0, false);
    assert_false(clean.explained);
    assert_in_range(clean.calls, fewest_calls, UINT32_MAX);
    unsigned explained = 0;
    for (unsigned number = 1; number <= clean.calls; number += clean.calls / MOST_TRIALS + 1)
        explained += try_failing(target, number, lasts).explained;
    print_message("%u calls; %u failures needed a warning\n", clean.calls, explained);
    assert_int_not_equal(explained, 0);
}

LAYER_TEST(each_driver_call_fails_once)
{
    sweep(SPY_DRIVER_CALLS, false, 10);
}

LAYER_TEST(driver_calls_fail_from_each_one_on)
{
    sweep(SPY_DRIVER_CALLS, true, 10);
}

LAYER_TEST(each_host_allocation_fails_once)
{
    sweep(SPY_HOST_ALLOCATIONS, false, 50);
}

LAYER_TEST(host_allocations_fail_from_each_one_on)
{
    sweep(SPY_HOST_ALLOCATIONS, true, 50);
}

/* What the log has gained, without the start of the line, which has the time. */
static const char *take_logged_hit(void)
{
    struct blob log = read_file(scratch_path("log.jsonl"));
    const char *from = strstr(log.data, "\"kind\"");
    const char *line = text("%s", from ? from : (const char *)log.data);
    free(log.data);
    write_file(scratch_path("log.jsonl"), "", 0);
    return line;
}

LAYER_TEST(a_line_of_the_log_is_whole_or_said_to_be_lost)
{
    count_host_allocations();
    START(.no_validation = true);
    VkCommandBuffer commands = record(compute("tally"), 1, 1, 0);
    take_logged_hit();
    gpu_run(&gpu, commands);
    char *expected = strdup(take_logged_hit());
    assert_contains(expected, "\"doubled\"");
    for (int lasts = 0; lasts < 2; lasts++) {
        unsigned number = 0;
        unsigned lost = 0;
        do {
            gpu_submit(&gpu, commands, VK_NULL_HANDLE);
            capture_stderr();
            spy.fault = (struct spy_fault){SPY_HOST_ALLOCATIONS, ++number, .lasts = lasts};
            VK_OK(vkQueueWaitIdle(gpu.queue));
            spy.fault.target = SPY_NOTHING;
            VK_OK(vkQueueWaitIdle(gpu.queue));
            const char *printed = captured_stderr();
            const char *line = take_logged_hit();
            if (*line)
                assert_string_equal(line, expected);
            else
                assert_contains(printed, "a report was lost");
            lost += !*line;
        } while (spy.fault.calls >= number);
        assert_in_range(lost, 10, UINT32_MAX);
    }
    free(expected);
    stop();
    assert_nothing_is_left();
}

/* With no room for its record of an instance or a device, the layer cannot even pass calls on. */
static VkResult create_and_destroy(void)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    VkResult result = vkCreateInstance(&info, NULL, &instance);
    if (result != VK_SUCCESS)
        return result;
    volkLoadInstance(instance);
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    REQUIRE(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) >= 0);
    VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 0, 1, &(float){1}};
    VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue};
    VkDevice device;
    result = vkCreateDevice(physical, &device_info, NULL, &device);
    if (result == VK_SUCCESS)
        vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return result;
}

LAYER_TEST(each_host_allocation_of_an_instance_and_a_device_fails_once)
{
    count_host_allocations();
    setenv("VK_INSTANCE_LAYERS", LAYER_NAME, 1);
    spy.fault.target = SPY_HOST_ALLOCATIONS;
    VK_OK(create_and_destroy());
    unsigned calls = spy.fault.calls;
    assert_in_range(calls, 10, UINT32_MAX);
    unsigned refusals = 0;
    for (unsigned number = 1; number <= calls; number += calls / MOST_TRIALS + 1) {
        spy.fault = (struct spy_fault){SPY_HOST_ALLOCATIONS, .number = number};
        capture_stderr();
        VkResult result = create_and_destroy();
        captured_stderr();
        refusals += result != VK_SUCCESS;
        if (result != VK_SUCCESS)
            assert_int_equal(result, VK_ERROR_OUT_OF_HOST_MEMORY);
        assert_nothing_is_left();
    }
    assert_in_range(refusals, 1, 2);
}

LAYER_TEST(without_vertex_stores_compute_reports_and_only_the_vertex_stage_is_named)
{
    spy.hide_vertex_stores = true;
    START(0);
    for (int twice = 0; twice < 2; twice++)
        keep(canvas_pipeline(&gpu, canvas(), "triangle-vert", "triangle-frag"));
    assert_contains(only_message("unwatched")->text, "vertex shader");
    assert_contains(inbox.messages->text, "vertexPipelineStoresAndAtomics");
    run_assert("assert");
    assert_int_equal(announced_hits(), 1);
}
