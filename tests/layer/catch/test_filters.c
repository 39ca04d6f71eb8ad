/* The settings that choose among reports, and the time that each event carries. */
#include "tests/support/layer/fixture.h"

#define GOOD_INDEX 3
#define BAD_INDEX 100000
#define ONE(marker) place_of("catch/one.comp", marker)

/* With an infinity and a bad store. Returns how many of them were reported. */
static size_t reported_with(const char *key, const char *value)
{
    set("CATCH", "all");
    set(key, value);
    START(0);
    run(compute("catch-one"), 2, 0, BAD_INDEX);
    stop();
    return json_object_array_length(logged("catch"));
}

LAYER_TEST(ignore_silences_a_place_and_counts_what_it_silenced)
{
    assert_int_equal(reported_with("IGNORE", ONE("// store")), 1);
    assert_json(logged("catch"), "/0/check", "inf");
    assert_json(logged("ignored"), "/0/count", "2");
}

LAYER_TEST(ignore_takes_a_check_and_a_function)
{
    assert_int_equal(reported_with("IGNORE", text("INF@ratio() , nan@%s", ONE("// store"))), 1);
    assert_json(logged("catch"), "/0/check", "bounds");
}

LAYER_TEST(ignore_takes_the_hash_and_word_of_a_report)
{
    assert_int_equal(reported_with("IGNORE", "one.comp:1"), 2);
    json_object *events = logged("catch");
    const char *place = text("%.8s:%s", at(events, "/0/shader"), at(events, "/0/word"));
    bool was_first = strcmp(at(events, "/0/check"), "inf") == 0;
    assert_int_equal(reported_with("IGNORE", place), 1);
    assert_json(logged("catch"), "/0/check", was_first ? "bounds" : "inf");
}

LAYER_TEST(ignore_silences_an_assert_too)
{
    set("IGNORE", "assert.comp:1, scramble()");
    START(0);
    run_assert("assert");
    assert_int_equal(inbox.count, 0);
    stop();
    assert_json(logged("ignored"), "/0/count", "1");
}

LAYER_TEST(checks_follow_the_shaders_setting)
{
    assert_int_equal(reported_with("SHADERS", "one.*"), 2);
    /* With no check, a bad store would land in this process's heap. */
    set("SHADERS", "other.*");
    START(0);
    run(compute("catch-one"), 2, 0, GOOD_INDEX);
    stop();
    assert_int_equal(json_object_array_length(logged("catch")), 0);
}

LAYER_TEST(a_bad_item_is_named_and_the_rest_of_its_list_holds)
{
    assert_int_equal(reported_with("CATCH", "Bounds,, nans"), 1);
    assert_contains(at(logged("setting"), "/0/message"), "nans");
    assert_int_equal(reported_with("FRAMES", "0, 9-3"), 2);
    assert_contains(at(logged("setting"), "/0/message"), "9-3");
}

static void run_frame(VkPipeline pipeline)
{
    VkCommandBuffer commands = record(pipeline, 1, 0, GOOD_INDEX);
    VkFrameBoundaryEXT boundary = {VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT,
                                   .flags = VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT};
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &boundary, .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    VK_OK(vkQueueSubmit(gpu.queue, 1, &info, VK_NULL_HANDLE));
}

/* No wait comes between the frames. */
LAYER_TEST(frames_chooses_by_the_frame_of_the_submission)
{
    set("CATCH", "inf");
    set("FRAMES", "1, 3-4, 7-");
    START(.no_validation = true); /* lavapipe lacks the extension, and skips its struct */
    VkPipeline pipeline = compute("catch-one");
    for (int frame = 0; frame < 9; frame++)
        run_frame(pipeline);
    VK_OK(vkQueueWaitIdle(gpu.queue));
    stop();
    json_object *events = logged("catch");
    const char *frames = "";
    for (size_t i = 0; i < json_object_array_length(events); i++)
        frames = text("%s%s/%s ", frames, at(events, text("/%zu/frame", i)),
                      at(events, text("/%zu/submit", i)));
    assert_string_equal(frames, "1/1 3/3 4/4 7/7 8/8 ");
    assert_contains(inbox.messages->text, "frame 1, ");
}

LAYER_TEST(labels_chooses_the_commands_inside_them)
{
    set("CATCH", "inf");
    set("LABELS", "shadow*");
    START(0);
    VkPipeline pipeline = compute("catch-one");
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, 0, GOOD_INDEX);
    gpu_dispatch(commands, pipeline, 1);
    gpu_label(commands, "shadow maps");
    gpu_label(commands, "sun");
    gpu_dispatch(commands, pipeline, 10);
    vkCmdEndDebugUtilsLabelEXT(commands);
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_label(commands, "sky");
    gpu_dispatch(commands, pipeline, 100);
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    stop();
    assert_length(logged("catch"), 1);
    assert_json(logged("catch"), "/0/count", "10");
}

LAYER_TEST(once_gives_one_report_for_each_site_and_then_counts)
{
    set("CATCH", "inf");
    set("ON_HIT", "once");
    START(0);
    VkPipeline pipeline = compute("catch-one");
    for (int i = 0; i < 5; i++) {
        run(pipeline, 2, 0, GOOD_INDEX);
        run_assert("assert");
    }
    assert_int_equal(inbox.count, 2);
    stop();
    assert_int_equal(logged_hits(), 5);
    json_object *events = logged("catch");
    uint64_t total = 0;
    for (size_t i = 0; i < json_object_array_length(events); i++) {
        total += number_at(events, text("/%zu/count", i));
        assert_int_equal(strcmp(at(events, text("/%zu/samples", i)), "[]") == 0, i > 0);
    }
    assert_int_equal(total, 10);
}

/* Each of these changes how a stage finds its buffer, or when it is compiled. */
LAYER_TEST(faults_are_caught_with_attribution_by_command)
{
    assert_int_equal(reported_with("ATTRIBUTION", "command"), 2);
    assert_json(logged("catch"), "/0/command/index", "0");
}

LAYER_TEST(faults_are_caught_with_a_pushed_address)
{
    assert_int_equal(reported_with("ADDRESSING", "pushed"), 2);
}

LAYER_TEST(faults_are_reported_and_do_not_pause)
{
    assert_int_equal(reported_with("ON_HIT", "pause"), 2);
}

LAYER_TEST(faults_are_caught_whatever_debugging_is)
{
    assert_int_equal(reported_with("DEBUGGING", "off"), 2);
    assert_int_equal(reported_with("DEBUGGING", "live"), 2);
}
