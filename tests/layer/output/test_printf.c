/* NonSemantic.DebugPrintf. printing.comp loops `first` times, with one more line in round `second`.
 */
#include "tests/support/layer/fixture.h"
#include "tests/support/tools.h"

#define RARE "1.00, 2.35, -3.00 -7%"
#define FIRST " [invocation (0, 0, 0)]"

LAYER_TEST(lines_reach_an_info_messenger_in_the_order_of_their_printing)
{
    static struct inbox infos;
    START(0);
    VkDebugUtilsMessengerCreateInfoEXT info = messenger_info(&infos);
    info.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT;
    VkDebugUtilsMessengerEXT messenger;
    VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &messenger));
    VkPipeline pipeline = compute("printing");
    run(pipeline, 1, 0, 0);
    assert_int_equal(infos.count, 0);
    run(pipeline, 1, 2, 1);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);

    assert_int_equal(inbox.count, 0);
    assert_int_equal(infos.count, 3);
    assert_string_equal(infos.messages[0].id, "SHADERBREAK-printf");
    assert_string_equal(infos.messages[0].text, "printing.comp:10: round 0 of 0" FIRST);
    assert_string_equal(infos.messages[1].text, "printing.comp:12: " RARE FIRST "\n  second\tline");
    assert_string_equal(infos.messages[2].text, "printing.comp:10: round 1 of 0" FIRST);
    json_object *lines = logged("printf");
    assert_json(lines, "/1/text", RARE "\nsecond\tline\n");
    assert_json(lines, "/1/line", "12");
    assert_json(lines, "/1/stage", "compute");
    assert_length(logged("dropped"), 0);
    assert_int_equal(gpu.data[0], 1);
}

LAYER_TEST(lines_past_the_limit_are_counted_and_hide_no_other_printf)
{
    set("STDERR", "never");
    START(0);
    VkPipeline pipeline = compute("printing");
    run(pipeline, 10, 10000, 10000);
    assert_length(logged("printf"), 1024 + 10);
    assert_json(logged("dropped"), "/0/what", "printf");
    assert_json(logged("dropped"), "/0/count", "98976");
    assert_contains(only_message("dropped")->text, "printing.comp:10: 98976 more lines");

    run(pipeline, 1, 1024, 0);
    assert_length(logged("printf"), 1024 + 10 + 1024);
    assert_length(logged("dropped"), 1);
}

LAYER_TEST(the_limit_is_a_setting_and_a_line_is_no_hit)
{
    set("STDERR", "never");
    set("PRINTF_LINES", "3");
    set("ON_HIT", "abort");
    START(0);
    run(compute("printing"), 1, 5, 0);
    assert_length(logged("printf"), 3);
    assert_json(logged("dropped"), "/0/count", "2");
}

LAYER_TEST(with_printf_off_the_module_goes_down_as_it_is)
{
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    set("PRINTF", "0");
    START(0);
    need_new_debug_info();
    struct blob code = load_shader("printing");
    run(compute_from(code), 1, 2, 1);
    assert_int_equal(spy.module_count, 1);
    assert_ptr_equal(spy.modules->pointer, code.data);
    assert_length(logged("printf"), 0);
    free(code.data);
}

LAYER_TEST(a_malformed_format_is_warned_of_once_and_each_line_names_its_invocation)
{
    START(0);
    compute("symbols-misprint");
    capture_stderr();
    run(compute("symbols-misprint"), 1, 0, 0);
    const char *said = captured_stderr();
    assert_contains(said, "misprint.comp:6: tag <%c: 65> count 3 [invocation (0, 0, 0)]\n");
    assert_contains(said, "misprint.comp:6: tag <%c: 65> count 3 [invocation (1, 0, 0)]\n");
    assert_contains(only_message("check-printf-format")->text, "(misprint.comp:6): warning: ");

    enter_new_folder();
    assert_int_equal(STRIP(built("symbols-misprint"), "shipped.spv", "symbols"), 0);
    set("SYMBOLS", "symbols");
    START(0);
    struct blob code = read_file("shipped.spv");
    compute_from(code);
    free(code.data);
    assert_contains(only_message("check-printf-format")->text, "unknown directive %c");
}

LAYER_TEST(with_printf_off_no_format_is_judged)
{
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    set("PRINTF", "false");
    START(0);
    need_new_debug_info();
    compute("symbols-misprint");
    assert_int_equal(inbox.count, 0);
}
