/* Who hears of a hit, and how often. */
#include "tests/support/layer/fixture.h"

#include <setjmp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define MAY_LEAK(may) ((may) ? __lsan_disable() : __lsan_enable())
#else
#define MAY_LEAK(may) (void)(may)
#endif

static VkDebugUtilsMessengerEXT add_messenger(VkDebugUtilsMessengerCreateInfoEXT info)
{
    VkDebugUtilsMessengerEXT messenger;
    VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &messenger));
    return messenger;
}

LAYER_TEST(each_matching_messenger_hears_once_and_no_other_does)
{
    static struct inbox inboxes[4];
    START(0);
    VkDebugUtilsMessengerCreateInfoEXT errors_only = messenger_info(&inboxes[1]);
    errors_only.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    VkDebugUtilsMessengerCreateInfoEXT validation_only = messenger_info(&inboxes[2]);
    validation_only.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
    VkDebugUtilsMessengerEXT messengers[] = {add_messenger(messenger_info(&inboxes[0])),
                                             add_messenger(errors_only),
                                             add_messenger(validation_only)};
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, add_messenger(messenger_info(&inboxes[3])), NULL);

    run_assert("assert");
    assert_string_equal(only_message("hit")->text, inboxes[0].messages->text);
    for (int i = 0; i < 4; i++)
        assert_int_equal(inboxes[i].count, i == 0);
    for (size_t i = 0; i < COUNT(messengers); i++)
        vkDestroyDebugUtilsMessengerEXT(gpu.instance, messengers[i], NULL);
}

LAYER_TEST(stderr_gets_what_no_messenger_takes)
{
    static const struct {
        const char *setting;
        bool no_messenger;
        size_t printed;
    } cases[] = {{"auto", true, 1}, {"auto", false, 0}, {"always", false, 1}, {"never", true, 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        set("STDERR", cases[i].setting);
        START(.no_messenger = cases[i].no_messenger);
        capture_stderr();
        run_assert("assert");
        assert_int_equal(count_occurrences(captured_stderr(), "assert.comp:12: DebugBreak"),
                         cases[i].printed);
        assert_int_equal(inbox.count, !cases[i].no_messenger);
        assert_int_equal(logged_hits(), 1);
    }
}

LAYER_TEST(a_closed_pipe_on_stderr_does_not_kill_the_application)
{
    START(.no_messenger = true);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    capture_stderr();
    dup2(ends[1], STDERR_FILENO);
    close(ends[0]);
    close(ends[1]);
    run_assert("assert");
    captured_stderr();
    assert_int_equal(logged_hits(), 1);
}

LAYER_TEST(twenty_submissions_add_up_in_the_messenger_and_in_the_log)
{
    START(0);
    VkCommandBuffer commands = record(compute("flood"), 1, 1, 0);
    for (int i = 0; i < 20; i++)
        gpu_run(&gpu, commands);
    assert_int_equal(inbox.count, 13);
    assert_contains(inbox.messages[12].text, "hit 4 times");
    assert_contains(inbox.messages[12].text, "3 of these hits are from earlier reads");
    stop();
    assert_int_equal(announced_hits(), 20);
    assert_length(logged("hit"), 20);
    assert_int_equal(logged_hits(), 20);
}

LAYER_TEST(held_back_counts_go_out_before_a_messenger_is_destroyed)
{
    static struct inbox early;
    START(0);
    VkDebugUtilsMessengerEXT messenger = add_messenger(messenger_info(&early));
    VkCommandBuffer commands = record(compute("flood"), 1, 1, 0);
    for (int i = 0; i < 11; i++)
        gpu_run(&gpu, commands);
    assert_int_equal(early.count, 10);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
    assert_int_equal(early.count, 11);
}

LAYER_TEST(the_log_frames_a_run_and_names_its_device)
{
    START(0);
    run_assert("assert");
    assert_length(logged("end"), 0);
    stop();
    json_object *devices = logged("device");
    assert_json(devices, "/0/application", "sample");
    assert_json(devices, "/0/name", gpu.properties.deviceName);
    assert_json(devices, "/0/vendor_id", text("%u", gpu.properties.vendorID));
    assert_int_not_equal(strlen(at(devices, "/0/driver")), 0);
    const char *const events[] = {"device", "shader", "hit", "end"};
    for (size_t i = 0; i < COUNT(events); i++) {
        json_object *found = logged(events[i]);
        assert_length(found, 1);
        assert_json(found, "/0/pid", text("%d", getpid()));
        assert_json(found, "/0/device", at(devices, "/0/device"));
        assert_int_equal(strlen(at(found, "/0/time")), strlen("2026-01-31T23:59:59.123Z"));
    }
}

LAYER_TEST(the_log_is_appended_to_under_a_name_with_the_process_id)
{
    set("LOG", scratch_path("run-%p.jsonl"));
    START(0);
    START(0);
    stop();
    struct blob log = read_file(scratch_path(text("run-%d.jsonl", getpid())));
    assert_int_equal(count_occurrences(log.data, "\"event\":\"end\""), 2);
    free(log.data);
}

LAYER_TEST(a_log_that_cannot_be_written_gets_one_warning_and_costs_no_hit)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    const char *const paths[] = {"no/such/folder.jsonl", "pipe", "/dev/full"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        set("LOG", paths[i]);
        START(0);
        run_assert("assert");
        stop();
        assert_int_equal(inbox.count, 2);
        assert_contains(inbox.messages[0].text, text("cannot write the log %s: ", paths[i]));
        assert_int_equal(announced_hits(), 1);
    }
}

LAYER_TEST(names_stay_text)
{
    START(0);
    VkPipeline pipeline = compute("loop");
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "%n\x1b[31m\nfake.comp:1: \"é\"");
    run(pipeline, 1, 0, 0);
    assert_contains(only_message("hit")->text, "\"%n\\x1b[31m\\x0afake.comp:1: \"é\"\"");
    assert_json(logged("hit"), "/0/pipeline", "%n\x1b[31m\nfake.comp:1: \"é\"");
}

static atomic_bool callback_entered, callback_done;

static VKAPI_ATTR VkBool32 VKAPI_CALL dawdle(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                             VkDebugUtilsMessageTypeFlagsEXT type,
                                             const VkDebugUtilsMessengerCallbackDataEXT *data,
                                             void *user_data)
{
    (void)severity, (void)type, (void)data, (void)user_data;
    callback_entered = true;
    usleep(50000);
    callback_done = true;
    return VK_FALSE;
}

static void *wait_for_fence(void *unused)
{
    VK_OK(vkWaitForFences(gpu.device, 1, &gpu.fence, VK_TRUE, UINT64_MAX));
    return unused;
}

LAYER_TEST(a_wait_does_not_return_while_another_thread_delivers_its_hits)
{
    START(0);
    VkDebugUtilsMessengerEXT messenger = add_messenger(gpu_messenger_info(dawdle, NULL));
    gpu_submit(&gpu, record(compute("loop"), 1, 0, 0), gpu.fence);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, wait_for_fence, NULL), 0);
    while (!callback_entered)
        usleep(100);
    wait_for_fence(NULL);
    bool was_out = callback_done;
    pthread_join(other, NULL);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
    assert_true(was_out);
    only_message("hit");
}

static jmp_buf way_out;

static VKAPI_ATTR VkBool32 VKAPI_CALL leave(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                            VkDebugUtilsMessageTypeFlagsEXT type,
                                            const VkDebugUtilsMessengerCallbackDataEXT *data,
                                            void *user_data)
{
    (void)severity, (void)type, (void)data, (void)user_data;
    longjmp(way_out, 1);
}

/* As one does that throws an exception. The report that it was given is never freed. */
LAYER_TEST(a_messenger_that_never_returns_costs_no_later_hit)
{
    START(0);
    VkDebugUtilsMessengerEXT messenger = add_messenger(gpu_messenger_info(leave, NULL));
    VkCommandBuffer commands = record(compute("flood"), 1, 1, 0);
    gpu_submit(&gpu, commands, VK_NULL_HANDLE);
    MAY_LEAK(true);
    if (!setjmp(way_out)) {
        vkQueueWaitIdle(gpu.queue);
        FAIL("the messenger was not called");
    }
    MAY_LEAK(false);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
    for (unsigned heard = 2; heard < 5; heard++) {
        gpu_run(&gpu, commands);
        assert_int_equal(inbox.count, heard);
    }
}
