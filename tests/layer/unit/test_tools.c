/* Which of the tools that list themselves count as capture tools. */
#include "layer/device/tools.h"
#include "tests/support/unit.h"

#define TRACES VK_TOOL_PURPOSE_TRACING_BIT

static VkPhysicalDeviceToolProperties listed;
static VkResult answer;

static VKAPI_ATTR VkResult VKAPI_CALL list_two(VkPhysicalDevice physical, uint32_t *count,
                                               VkPhysicalDeviceToolProperties *tools)
{
    (void)physical;
    if (tools) {
        assert_int_equal(*count, 2);
        assert_int_equal(tools[1].sType, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES);
        tools[0].purposes = VK_TOOL_PURPOSE_VALIDATION_BIT;
        tools[1] = listed;
    }
    *count = 2;
    return answer;
}

struct question {
    struct sb_arena arena;
    struct sb_instance_commands below;
    uint32_t version;
    const char *ignored;
    const char *advice;
};

static void ask(void *context)
{
    struct question *question = context;
    struct sb_instance instance = {.next = question->below};
    if (question->ignored)
        SB_PUSH(&question->arena, instance.settings.values[SB_SETTING_IGNORE_TOOLS].list,
                question->ignored);
    struct sb_tool_advice advice;
    struct sb_physical_device physical = {.usable_version = question->version};
    bool captured = sb_is_captured(&question->arena, &instance, &physical, &advice);
    question->advice = captured ? text("%s", advice.text) : "";
}

/* What the layer would say, or "". */
static const char *advice_for(struct question question)
{
    if (!sb_arena_run(&question.arena, ask, &question))
        question.advice = text("%s", question.arena.failure);
    sb_arena_free(&question.arena);
    return question.advice;
}

#define ADVICE(...) advice_for((struct question){__VA_ARGS__})
#define BY_EXTENSION .below.GetPhysicalDeviceToolPropertiesEXT = list_two
#define BY_CORE .below.GetPhysicalDeviceToolProperties = list_two

UNIT_TEST(a_tracing_tool_is_found_under_either_name)
{
    listed = (VkPhysicalDeviceToolProperties){.name = "Recorder", .purposes = TRACES};
    assert_contains(ADVICE(BY_EXTENSION), "Recorder is below shaderbreak");
    assert_contains(ADVICE(BY_CORE, .version = VK_API_VERSION_1_3), "Recorder is below");
    /* Calling the core name would be invalid here. */
    assert_string_equal(ADVICE(BY_CORE, .version = VK_API_VERSION_1_2), "");
    assert_string_equal(ADVICE(.version = VK_API_VERSION_1_3), "");
}

UNIT_TEST(tools_that_take_no_capture_are_left_alone)
{
    static const VkPhysicalDeviceToolProperties harmless[] = {
        {.name = "Profiler", .purposes = VK_TOOL_PURPOSE_PROFILING_BIT},
        {.name = "API Dump Layer", .purposes = TRACES, .layer = "VK_LAYER_LUNARG_api_dump"},
        {.name = "Screenshot Layer", .purposes = TRACES, .layer = "VK_LAYER_LUNARG_screenshot"},
    };
    for (size_t i = 0; i < COUNT(harmless); i++) {
        listed = harmless[i];
        assert_string_equal(ADVICE(BY_EXTENSION), "");
    }
}

UNIT_TEST(only_the_named_tools_are_ignored)
{
    listed = (VkPhysicalDeviceToolProperties){.name = "Call Timer", .purposes = TRACES};
    assert_string_equal(ADVICE(BY_EXTENSION, .ignored = "*timer"), "");
    assert_contains(ADVICE(BY_EXTENSION, .ignored = "Recorder"), "ignore_tools to \"Call Timer\"");
}

UNIT_TEST(the_longest_name_does_not_cut_the_advice_short)
{
    listed = (VkPhysicalDeviceToolProperties){.purposes = TRACES};
    memset(listed.name, 'x', sizeof listed.name - 1);
    assert_contains(ADVICE(BY_EXTENSION), "xx\"");
}

UNIT_TEST(a_list_that_cannot_be_had_may_hide_a_capture_tool)
{
    listed = (VkPhysicalDeviceToolProperties){0};
    answer = VK_ERROR_OUT_OF_HOST_MEMORY;
    const char *advice = ADVICE(BY_EXTENSION);
    answer = VK_SUCCESS;
    assert_contains(advice, "could not be listed");
}
