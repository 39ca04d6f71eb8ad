/* Debug info that is invalid, or that the device cannot take, stays with the layer. */
#include "tests/support/layer/fixture.h"

#include <spirv/unified1/spirv.h>

#define RELAXED VK_KHR_SHADER_RELAXED_EXTENDED_INSTRUCTION_EXTENSION_NAME

/* Every module that came down has the text, or none does. */
static void assert_driver_sees(const char *needle, bool expected)
{
    REQUIRE(spy.module_count);
    for (unsigned i = 0; i < spy.module_count; i++) {
        const struct spy_module *module = &spy.modules[i];
        if ((memmem(module->words, module->size, needle, strlen(needle)) != NULL) != expected)
            FAIL("module %u %s \"%s\"", i, expected ? "lacks" : "has", needle);
    }
}

static void assert_one_hit(const char *function, const char *file, const char *line)
{
    json_object *hits = logged("hit");
    assert_length(hits, 1);
    assert_json(hits, "/0/function", function);
    assert_json(hits, "/0/file", file);
    assert_json(hits, "/0/line", line);
}

static void run_code(struct blob code)
{
    run(compute_from(code), 1, 0, 0);
    free(code.data);
}

/* The extension is enabled either way; its feature is what counts. */
static void start_relaxed(bool with_feature)
{
    need(0, NAMES(RELAXED));
    VkPhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR, NULL,
        with_feature};
    START(.gpu = {.device_extensions = NAMES(RELAXED), .device_next = &features});
}

LAYER_TEST(a_struct_with_a_method_goes_down_only_where_forward_references_are_enabled)
{
    for (int enabled = 0; enabled < 2; enabled++) {
        start_relaxed(enabled);
        run_code(load_shader("check-method"));
        assert_contains(only_message("hit")->text, "method.hlsl:5: DebugBreak in speed()");
        assert_driver_sees("DebugInfo", enabled);
        assert_driver_sees("SPV_KHR_relaxed", enabled);
    }
}

LAYER_TEST(the_same_cycle_under_a_plain_instruction_is_an_error_and_is_shielded)
{
    start_relaxed(true);
    struct blob code = load_shader("check-method");
    uint32_t *words = code.data;
    for (size_t at = 5; at < code.size / sizeof *words; at += words[at] >> SpvWordCountShift)
        if ((words[at] & SpvOpCodeMask) == SpvOpExtInstWithForwardRefsKHR)
            words[at] ^= SpvOpExtInstWithForwardRefsKHR ^ SpvOpExtInst;
    run_code(code);
    assert_int_equal(inbox.count, 2);
    assert_string_equal(inbox.messages->id, "SHADERBREAK-check-forward-reference");
    assert_contains(inbox.messages->text, "use OpExtInstWithForwardRefsKHR");
    assert_driver_sees("DebugInfo", false);
    assert_one_hit("speed", "method.hlsl", "5");
}

LAYER_TEST(pointers_draw_no_warning_and_keep_their_lines_on_a_device_without_the_extension)
{
    need(VK_API_VERSION_1_2, NULL);
    VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .bufferDeviceAddress = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &features});
    struct blob code = load_shader("check-glslang-pointers-gVS");
    REQUIRE(memmem(code.data, code.size, "SPV_KHR_relaxed", strlen("SPV_KHR_relaxed")));
    run_code(code);
    assert_contains(only_message("hit")->text, "13 |     DebugBreak();");
    assert_one_hit("main", "pointers.comp", "13");
    assert_driver_sees("NonSemantic.Shader", false);
    assert_driver_sees("SPV_KHR_relaxed", false);
}

LAYER_TEST(values_that_do_not_fit_are_reported_and_shielded_unless_the_setting_says_keep)
{
    static const char *const settings[] = {"auto", "keep", "strip"};
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    for (size_t i = 0; i < COUNT(settings); i++) {
        set("DRIVER_DEBUG_INFO", settings[i]);
        START(0);
        run_code(load_shader("check-values"));
        json_object *findings = logged("finding");
        assert_length(findings, 2);
        assert_json(findings, "/0/rule", "value-type");
        assert_json(findings, "/1/rule", "value-index");
        assert_contains(inbox.messages->text, "(values.hlsl:3)");
        assert_driver_sees("DebugInfo", strcmp(settings[i], "keep") == 0);
        assert_one_hit("shade", "values.hlsl", "3");
    }
}

LAYER_TEST(a_module_with_nothing_to_watch_is_shielded_too)
{
    static const struct {
        const char *setting, *shader;
        bool kept;
    } cases[] = {
        {"auto", "check-case-version-100", true},
        {"strip", "check-case-version-100", false},
        {"auto", "check-case-layout-scope-before-variable", false},
        {"auto", "check-case-version-99", false},
        {"auto", "check-case-layout-debuginfo-function-forward", false},
    };
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    for (size_t i = 0; i < COUNT(cases); i++) {
        set("DRIVER_DEBUG_INFO", cases[i].setting);
        START(.gpu.api_version = VK_API_VERSION_1_2);
        run_code(load_shader(cases[i].shader));
        assert_driver_sees("DebugInfo", cases[i].kept);
    }
}

LAYER_TEST(the_stray_instructions_of_spirv_opt_do_not_cost_the_driver_the_rest)
{
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    set("CHECK", "note");
    set("STDERR", "never");
    START(0);
    need_new_debug_info();
    run_assert("assert-optimized");
    assert_contains(at(logged("finding"), ""), "stray-reset");
    assert_json(logged("hit"), "/0/function", "scramble");
    assert_driver_sees("DebugInfo", true);
}

LAYER_TEST(check_chooses_what_is_reported_and_not_what_is_shielded)
{
    static const char *const levels[] = {"off", "error", "warning", "note"};
    static const char *const shaders[] = {"check-case-operands-line-end-before-start",
                                          "check-case-operands-line-past-source-text",
                                          "check-case-layout-no-line-before-first-label"};
    static const VkDebugUtilsMessageSeverityFlagBitsEXT severities[] = {
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT};
    static struct inbox heard;
    for (size_t level = 0; level < COUNT(levels); level++) {
        set("CHECK", levels[level]);
        START(.gpu.api_version = VK_API_VERSION_1_2);
        VkDebugUtilsMessengerCreateInfoEXT info = messenger_info(&heard);
        info.messageSeverity |= VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT;
        VkDebugUtilsMessengerEXT messenger;
        VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &messenger));
        /* Twice, for a module is reported once. */
        for (size_t i = 0; i < 2 * COUNT(shaders); i++)
            vkDestroyShaderModule(gpu.device, gpu_module(&gpu, shaders[i % COUNT(shaders)]), NULL);
        vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
        /* Where the note is not reported, another says that it cost the module its debug info. */
        assert_length(logged("setting"), level == 2);
        assert_int_equal(heard.count, level + (level == 2));
        assert_length(logged("finding"), level);
        for (size_t i = 0; i < level; i++)
            assert_int_equal(heard.messages[i].severity, severities[i]);
        assert_driver_sees("DebugInfo", false);
    }
}

LAYER_TEST(opencl_scopes_give_a_hit_its_function)
{
    START(0);
    run_code(load_shader("check-opencl"));
    assert_contains(only_message("hit")->text, "opencl.hlsl:3: DebugBreak in helper()");
    assert_driver_sees("OpenCL.DebugInfo", false);
}

LAYER_TEST(a_break_where_no_call_may_stand_is_removed_and_named_as_unwatched)
{
    START(.gpu.api_version = VK_API_VERSION_1_2);
    run_code(load_shader("check-case-break-before-variable"));
    assert_int_equal(inbox.count, 2);
    assert_string_equal(inbox.messages[0].id, "SHADERBREAK-check-placement");
    assert_string_equal(inbox.messages[1].id, "SHADERBREAK-unwatched");
    assert_driver_sees("DebugBreak", false);
}
