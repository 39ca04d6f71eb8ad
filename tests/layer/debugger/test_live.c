/* debugging=live: IsDebuggingEnabled changes under pipelines that exist, and shaders that run. */
#include "tests/support/layer/clients.h"

#include <spirv/unified1/spirv.h>
#include <unistd.h>

#define DERIVED_WORDS 10

static void *enable_once_spinning(void *unused)
{
    (void)unused;
    while (!*(volatile uint32_t *)gpu.data)
        usleep(1000);
    (void)run_ctl("enable", NULL);
    return NULL;
}

static void release_spinner(const char *shader)
{
    VkPipeline await = compute(shader);
    launch(record(await, 1, 0, 0));
    assert_false(has_finished());
    assert_int_equal(inbox.count, 0);
    pthread_t user;
    pthread_create(&user, NULL, enable_once_spinning, NULL);
    finish();
    pthread_join(user, NULL);
    assert_contains(only_message("hit")->text, "await.comp:17: DebugBreak in main(), hit 1 time");
}

LAYER_TEST(enable_releases_a_spinning_shader_while_the_application_waits)
{
    need_spinning();
    need_long_loops();
    set("DEBUGGING", "live");
    set("HANG_MS", "0");
    START(0);
    release_spinner("await");
    assert_value(inbox.messages->text, 0, "clue", "42");
    START(0);
    release_spinner("await-optimized");
}

LAYER_TEST(the_vulkan_memory_model_sees_it_too)
{
    static const VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .vulkanMemoryModel = VK_TRUE};
    need_spinning();
    need_long_loops();
    set("DEBUGGING", "live");
    START(.gpu = {.api_version = VK_API_VERSION_1_2, .device_next = &features});
    release_spinner("await-vulkan-model");
}

LAYER_TEST(asserts_follow_the_switch_with_no_new_pipeline)
{
    set("DEBUGGING", "live");
    START(0);
    VkPipeline pipeline = compute("assert");
    unsigned modules = spy.module_count;
    const char *const verbs[] = {"status", "enable", "disable", "enable"};
    for (size_t i = 0; i < COUNT(verbs); i++) {
        assert_json(ctl(verbs[i]), "/enabled", i % 2 ? "true" : "false");
        gpu.data[5] = BAD;
        run(pipeline, 1, 0, 0);
        assert_int_equal(logged_hits(), (i + 1) / 2);
    }
    assert_int_equal(spy.module_count, modules);
    run_assert("assert");
    assert_int_equal(logged_hits(), 3);
}

LAYER_TEST(a_bare_break_follows_it_unless_breaks_is_set)
{
    const struct {
        const char *breaks;
        uint64_t off, on;
    } cases[] = {{"auto", 0, 64}, {"always", 64, 128}, {"never", 0, 0}};
    set("DEBUGGING", "live");
    for (size_t i = 0; i < COUNT(cases); i++) {
        set("BREAKS", cases[i].breaks);
        START(0);
        VkPipeline stations = compute("stations");
        run(stations, 1, 1 | 8, 0);
        assert_int_equal(logged_hits(), cases[i].off);
        ctl("enable");
        run(stations, 1, 1 | 8, 0);
        assert_int_equal(logged_hits(), cases[i].on);
        assert_json(logged("printf"), "/0/text", "on the way, with 0");
        assert_json(logged("printf"), "/1/text", "on the way, with 1");
    }
}

static void run_derived(VkPipeline pipeline, uint32_t *results)
{
    run(pipeline, 1, 1, 1);
    memcpy(results, gpu.data, DERIVED_WORDS * sizeof *results);
}

LAYER_TEST(derived_constants_equal_those_of_on_and_off)
{
    uint32_t expected[2][DERIVED_WORDS];
    uint32_t results[DERIVED_WORDS];
    for (int on = 0; on < 2; on++) {
        set("DEBUGGING", on ? "on" : "off");
        START(0);
        run_derived(compute("derived"), expected[on]);
    }
    for (int i = 0; i < DERIVED_WORDS; i++)
        assert_int_not_equal(expected[0][i], expected[1][i]);

    set("DEBUGGING", "live");
    set("CHECK", "off");
    START(.gpu.api_version = VK_API_VERSION_1_2);
    const VkPipeline builds[] = {compute("derived"), compute("derived-optimized"),
                                 compute("derived-stripped"), compute("derived-old")};
    for (int step = 0; step < 3; step++) {
        ctl(step % 2 ? "enable" : "disable");
        for (size_t i = 0; i < COUNT(builds); i++) {
            run_derived(builds[i], results);
            assert_memory_equal(results, expected[step % 2], sizeof results);
        }
    }
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(other_constants_keep_their_specialization)
{
    set("DEBUGGING", "live");
    START(0);
    const uint32_t values[] = {20, VK_TRUE};
    const VkSpecializationMapEntry entries[] = {{1, 0, 4}, {2039, 4, 4}};
    VkPipeline pipeline = keep(
        gpu_compute(&gpu, "derived", &(VkSpecializationInfo){2, entries, sizeof values, values}));
    run(pipeline, 1, 1, 1);
    assert_int_equal(gpu.data[1], 20);
    ctl("enable");
    run(pipeline, 1, 1, 1);
    assert_int_equal(gpu.data[1], 23);
}

LAYER_TEST(an_integer_works_in_phis_and_initializers)
{
    set("DEBUGGING", "live");
    START(0);
    VkPipeline pipeline = compute("integer-flag");
    run(pipeline, 1, 0, 0);
    assert_memory_equal(gpu.data, ((uint32_t[]){0, 2, 2}), 3 * sizeof *gpu.data);
    ctl("enable");
    run(pipeline, 1, 0, 0);
    assert_memory_equal(gpu.data, ((uint32_t[]){3, 1, 3}), 3 * sizeof *gpu.data);
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(an_array_keeps_its_size_with_one_warning)
{
    set("DEBUGGING", "live");
    set("CHECK", "off");
    START(0);
    compute("derived-array");
    ctl("enable");
    run(compute("derived-array"), 1, 1, 1);
    assert_contains(only_message("setting")->text,
                    "(derived.comp) has IsDebuggingEnabled in the size of an array");
    assert_int_equal(gpu.data[1], 13);
    assert_int_equal(gpu.data[10], 1);
}

/* Of the last module that came down: its volatile loads, and its branches' weights. */
static const char *marks_of_liveness(void)
{
    const struct spy_module *module = &spy.modules[spy.module_count - 1];
    const char *marks = "";
    for (const uint32_t *inst = module->words + 5; inst < module->words + module->size / 4;
         inst += *inst >> 16) {
        if (*inst == (6U << 16 | SpvOpLoad) && inst[4] & SpvMemoryAccessVolatileMask)
            marks = text("%sread ", marks);
        if (*inst == (6U << 16 | SpvOpBranchConditional))
            marks = text("%s%u:%u ", marks, inst[4], inst[5]);
    }
    return marks;
}

LAYER_TEST(each_use_is_a_volatile_read_and_its_branch_unlikely)
{
    set("DEBUGGING", "live");
    set("BREAKS", "never");
    START(0);
    compute("await");
    assert_string_equal(marks_of_liveness(), "read 1000:1 ");
    compute("integer-flag");
    assert_string_equal(marks_of_liveness(), "read read read read 1:1000 read read ");
    set("DEBUGGING", "on");
    START(0);
    compute("integer-flag");
    assert_string_equal(marks_of_liveness(), "");
}

LAYER_TEST(a_shader_that_is_not_chosen_stays_false)
{
    set("DEBUGGING", "live");
    set("SHADERS", "!derived.comp");
    START(0);
    ctl("enable");
    run(compute("derived"), 1, 1, 1);
    assert_int_equal(gpu.data[1], 10);
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(without_addresses_it_stays_false_and_says_so)
{
    set("DEBUGGING", "live");
    spy.hide_addresses = true;
    START(0);
    ctl("enable");
    run(compute("derived"), 1, 1, 1);
    assert_int_equal(gpu.data[1], 10);
    assert_contains(only_message("unwatched")->text, "bufferDeviceAddress");
}

LAYER_TEST(the_socket_exists_only_while_it_is_asked_for)
{
    START(0);
    assert_false(has_socket());
    assert_int_equal(run_ctl("status", NULL), 2);
    set("ON_HIT", "pause");
    START(0);
    assert_json(ctl("status"), "/pausing", "true");
    assert_int_equal(run_ctl("enable", NULL), 1);
    set("ON_HIT", "report");
    set("DEBUGGING", "live");
    START(0);
    assert_true(has_socket());
    assert_json(ctl("status"), "/pausing", "false");
    stop();
    assert_false(has_socket());
}
