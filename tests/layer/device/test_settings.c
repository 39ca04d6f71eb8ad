/* What each setting does, and where settings come from. */
#include "tests/support/layer/fixture.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>

enum {
    NOT_SPECIALIZED = -1
};

/* Runs a build of constant.comp, and returns the value that all its uses of the constant saw. */
static uint32_t constant_in(const char *variant, int specialized)
{
    const uint32_t values[] = {9, (uint32_t)specialized};
    const uint32_t id = (uint32_t)strtoul(strrchr(variant, '-') + 1, NULL, 10);
    const VkSpecializationMapEntry entries[] = {{1, 0, 4}, {id, 4, 4}};
    VkSpecializationInfo info = {specialized == NOT_SPECIALIZED ? 1 : 2, entries, 8, values};
    run(keep(gpu_compute(&gpu, text("constant-%s", variant), &info)), 1, 0, 0);
    uint32_t value = gpu.data[0];
    assert_memory_equal(gpu.data, ((uint32_t[]){value, !value, value ? 3 : 2, 9}), 16);
    return value;
}

LAYER_TEST(the_constant_is_found_by_name_or_as_an_unnamed_bool_2039)
{
    START(0);
    assert_int_equal(constant_in("bool-IsDebuggingEnabled-7", NOT_SPECIALIZED), 1);
    assert_int_equal(constant_in("int-IsDebuggingEnabled-7", NOT_SPECIALIZED), 1);
    assert_int_equal(constant_in("bool-stripped-2039", NOT_SPECIALIZED), 1);
    assert_int_equal(constant_in("bool-stripped-7", NOT_SPECIALIZED), 0);
    assert_int_equal(constant_in("uint-stripped-2039", NOT_SPECIALIZED), 0);
    assert_int_equal(constant_in("bool-Shadows-2039", NOT_SPECIALIZED), 0);
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(a_chosen_constant_id_holds_whatever_the_name)
{
    set("CONSTANT_ID", "2039");
    START(0);
    assert_int_equal(constant_in("bool-Shadows-2039", NOT_SPECIALIZED), 1);
    assert_int_equal(constant_in("uint-stripped-2039", NOT_SPECIALIZED), 1);
    set("CONSTANT_ID", "7");
    START(0);
    assert_int_equal(constant_in("bool-stripped-7", NOT_SPECIALIZED), 1);
    assert_int_equal(constant_in("bool-stripped-2039", NOT_SPECIALIZED), 0);
}

LAYER_TEST(the_usual_id_warns_once_of_each_constant_that_only_the_setting_changes)
{
    set("CONSTANT_ID", "2039");
    START(0);
    constant_in("bool-stripped-2039", NOT_SPECIALIZED);
    constant_in("int-IsDebuggingEnabled-7", NOT_SPECIALIZED);
    assert_int_equal(inbox.count, 0);
    constant_in("bool-Shadows-2039", NOT_SPECIALIZED);
    constant_in("bool-Shadows-2039", NOT_SPECIALIZED);
    assert_contains(only_message("setting")->text, "set the constant Shadows of shader");
    inbox.count = 0;
    constant_in("uint-stripped-2039", NOT_SPECIALIZED);
    assert_contains(only_message("setting")->text, "leave constant_id empty");

    set("DEBUGGING", "app");
    START(0);
    assert_int_equal(constant_in("bool-Shadows-2039", NOT_SPECIALIZED), 0);
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(the_setting_heartbeats_the_applications_specialization_unless_it_is_app)
{
    const char *const modes[] = {"off", "on", "app"};
    for (uint32_t mode = 0; mode < COUNT(modes); mode++) {
        set("DEBUGGING", modes[mode]);
        START(0);
        for (int value = 0; value < 2; value++) {
            uint32_t expected = mode < 2 ? mode : (uint32_t)value;
            assert_int_equal(constant_in("bool-IsDebuggingEnabled-7", value), expected);
            assert_int_equal(constant_in("int-IsDebuggingEnabled-7", value), expected);
        }
    }
}

static size_t count_opcode(const struct spy_module *module, SpvOp op)
{
    size_t count = 0;
    for (size_t at = 5; at < module->size / 4; at += module->words[at] >> 16)
        count += (module->words[at] & 0xffff) == op;
    return count;
}

LAYER_TEST(off_gives_the_driver_a_false_constant_and_no_breaks)
{
    set("DEBUGGING", "off");
    set("PRINTF", "false");
    START(0);
    run(compute("header-opline"), 1, 1, 0);
    assert_int_equal(inbox.count, 0);
    assert_int_equal(spy.module_count, 1);
    assert_int_equal(count_opcode(spy.modules, SpvOpExtInst), 0);
    assert_int_equal(count_opcode(spy.modules, SpvOpExtension), 0);
    assert_int_equal(count_opcode(spy.modules, SpvOpSpecConstantFalse), 0);
    assert_int_equal(gpu.data[2], 0);
    assert_false(spy.addresses_enabled);
    assert_json(logged("shader"), "/0/watched", "false");
}

LAYER_TEST(breaks_and_debugging_combine)
{
    static const struct {
        const char *debugging, *breaks;
        unsigned constant, hits;
    } cases[] = {{"on", "auto", 1, 2},
                 {"on", "never", 1, 0},
                 {"off", "auto", 0, 0},
                 {"off", "always", 0, 1},
                 {"app", "auto", 0, 1}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        set("DEBUGGING", cases[i].debugging);
        set("BREAKS", cases[i].breaks);
        START(0);
        run(compute("header"), 1, 1, 0);
        assert_int_equal(gpu.data[2], cases[i].constant);
        assert_int_equal(inbox.count, cases[i].hits);
    }
}

static bool is_chosen(const char *patterns)
{
    set("SHADERS", patterns);
    START(0);
    run(compute("header"), 1, 0, 0);
    assert_int_equal(inbox.count, gpu.data[2]);
    return inbox.count;
}

LAYER_TEST(shaders_are_chosen_by_file_entry_point_or_hash)
{
    assert_true(is_chosen("other.comp , head*.comp"));
    char hash[32];
    (void)snprintf(hash, sizeof hash, "%s", at(logged("hit"), "/0/shader"));
    assert_true(is_chosen(hash));
    assert_true(is_chosen("main"));
    assert_true(is_chosen("common.glsl"));
    assert_true(is_chosen("!*.frag"));
    assert_false(is_chosen("*.frag"));
    assert_false(is_chosen("eader.comp"));
    assert_false(is_chosen("shaderbreak.glsl"));
    assert_false(is_chosen(text("*.comp,!%.8s*", hash)));
}

LAYER_TEST(a_glob_that_matches_nothing_is_named_when_the_device_goes)
{
    set("SHADERS", "plain.comp, *.frga, main");
    START(0);
    compute("plain");
    assert_int_equal(inbox.count, 0);
    stop();
    assert_contains(only_message("setting")->text, "the glob \"*.frga\" of the setting shaders");
    assert_json(logged("module"), "/0/globs", "[\"plain.comp\",\"main\"]");

    /* An instance with no shaders was only a look at the devices. */
    START(0);
    stop();
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(one_entry_point_of_a_module_can_be_chosen)
{
    set("SHADERS", "second");
    START(0);
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, gpu_module(&gpu, "entries"));
    for (int i = 0; i < 2; i++) {
        VkPipeline pipeline;
        info.stage.pName = i ? "second" : "main";
        VK_OK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
        run(keep(pipeline), 1, 0, 0);
    }
    vkDestroyShaderModule(gpu.device, info.stage.module, NULL);
    assert_contains(only_message("hit")->text, "hit 3 times");
}

static size_t samples_with(const void *instance_next)
{
    START(.gpu = {.instance_extensions = NAMES(VK_EXT_LAYER_SETTINGS_EXTENSION_NAME),
                  .instance_next = instance_next});
    run(compute("flood"), 1, 64, 0);
    return count_occurrences(only_message("hit")->text, "invocation (");
}

LAYER_TEST(the_environment_heartbeats_the_file_which_heartbeats_the_extension)
{
    const VkLayerSettingEXT settings[] = {
        {"VK_LAYER_OTHER_layer", "samples", VK_LAYER_SETTING_TYPE_UINT32_EXT, 1, &(uint32_t){9}},
        {LAYER_NAME, "from_the_future", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &(VkBool32){1}},
        {LAYER_NAME, "shaders", VK_LAYER_SETTING_TYPE_STRING_EXT, 2, NAMES("a", "flood.comp")},
        {LAYER_NAME, "samples", VK_LAYER_SETTING_TYPE_INT32_EXT, 1, &(int32_t){5}},
    };
    const VkLayerSettingsCreateInfoEXT info = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                               NULL, COUNT(settings), settings};
    assert_int_equal(samples_with(NULL), 4);
    assert_int_equal(samples_with(&info), 5);
    static const char file[] = "nsdi_shaderbreak.samples = 6\n";
    write_file(scratch_path("mine.txt"), file, strlen(file));
    setenv("VK_LAYER_SETTINGS_PATH", scratch_path("mine.txt"), 1);
    assert_int_equal(samples_with(&info), 6);
    setenv("VK_NSDI_SHADERBREAK_SAMPLES", "7", 1);
    assert_int_equal(samples_with(&info), 7);
    set("SAMPLES", "8");
    assert_int_equal(samples_with(&info), 8);
}

LAYER_TEST(a_bad_value_gets_one_warning_and_the_default)
{
    set("DEBUGGING", "maybe");
    START(0);
    const struct message *message = only_message("setting");
    assert_contains(message->text, "\"maybe\" is not a value of the setting debugging");
    assert_contains(message->text, "on, off, app");
    assert_json(logged("setting"), "/0/message", message->text);
    run_assert("assert");
    assert_int_equal(inbox.count, 2);
    assert_int_equal(announced_hits(), 1);
}
