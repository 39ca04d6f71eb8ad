/* Stripped modules and their debug modules. Each test works in a folder of its own. */
#include "tests/support/layer/fixture.h"
#include "tests/support/tools.h"

#include <sys/auxv.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORK built("symbols-work")
#define WORK_PLACE "work.comp:13: DebugBreak in secret_helper()"
#define SPLIT_PLACE "split.slang:12: DebugBreak in main()"

static void ship(const char *shader)
{
    enter_new_folder();
    assert_int_equal(STRIP(built(shader), "shipped.spv", "symbols"), 0);
    set("SYMBOLS", "symbols");
}

static void begin(void)
{
    enter_new_folder();
    REQUIRE(mkdir("symbols", 0700) == 0);
    set("SYMBOLS", "symbols");
}

/* True if the module went down as the application's own pointer. */
static bool run_file(const char *path)
{
    struct blob code = read_file(path);
    unsigned first = spy.module_count;
    VkShaderModule module = gpu_module_from(&gpu, code);
    bool untouched = spy.modules[first].pointer == code.data;
    free(code.data);
    run(keep(gpu_compute_with(&gpu, module, NULL)), 1, 0, 0);
    return untouched;
}

static void assert_work_results(void)
{
    const uint32_t expected[] = {0, 3, 100, 9, 12, 15, 18, 21};
    assert_memory_equal(gpu.data, expected, sizeof expected);
}

static void assert_found(const char *place)
{
    START(0);
    run_file("shipped.spv");
    assert_contains(only_message("hit")->text, place);
}

/* The hit still comes, without a position, after one message that says why. */
static void assert_refused(const char *reason)
{
    START(0);
    run_file("shipped.spv");
    assert_int_equal(inbox.count, 2);
    assert_string_equal(inbox.messages[0].id, "SHADERBREAK-setting");
    assert_contains(inbox.messages[0].text, reason);
    assert_contains(inbox.messages[0].text, at(logged("hit"), "/0/shader"));
    assert_json(logged("hit"), "/0/line", "null");
}

static unsigned modules_with(const char *needle)
{
    unsigned count = 0;
    for (unsigned i = 0; i < spy.module_count; i++)
        count += memmem(spy.modules[i].words, spy.modules[i].size, needle, strlen(needle)) != NULL;
    return count;
}

LAYER_TEST(a_debug_module_gives_source_and_the_report_still_names_the_shipped_words)
{
    const char *const shaders[] = {"symbols-work", "symbols-work-opline"};
    for (size_t i = 0; i < COUNT(shaders); i++) {
        ship(shaders[i]);
        set("SYMBOLS", "");
        assert_found(", word ");
        assert_work_results();
        json_object *without = logged("hit");

        set("SYMBOLS", "symbols");
        assert_found(WORK_PLACE);
        assert_work_results();
        assert_contains(inbox.messages->text, "DebugAssert(secret_value != 5);");
        assert_json(logged("hit"), "/0/shader", at(without, "/0/shader"));
        assert_json(logged("hit"), "/0/word", at(without, "/0/word"));
        assert_json(logged("shader"), "/0/sites/0/word", at(without, "/0/word"));
        assert_contains(at(logged("shader"), "/0/twin"), "/symbols/v1/");
        assert_int_equal(modules_with("secret") + modules_with("work.comp"), 0);
    }
}

LAYER_TEST(a_debug_module_gives_breakpoints_and_variables_to_a_shader_without_breaks)
{
    ship("stops");
    set("BREAK_AT", "stops.comp:9 if value == 63 && global_id.x == 63");
    START(0);
    struct blob code = read_file("shipped.spv");
    run(compute_from(code), 64, 0, 0);
    free(code.data);
    assert_string_equal(frames_of(only_message("hit")->text), "twice:9 main:32");
    assert_value(only_message("hit")->text, 1, "centred", "31");
    assert_int_equal(modules_with("centred"), 0);
}

LAYER_TEST(an_optimized_build_has_a_debug_module_too)
{
    ship("symbols-work-optimized");
    assert_found(WORK_PLACE);
    assert_work_results();
}

LAYER_TEST(inline_code_has_a_debug_module_too)
{
    need(VK_API_VERSION_1_3, NAMES(VK_KHR_MAINTENANCE_5_EXTENSION_NAME));
    ship("symbols-work");
    VkPhysicalDeviceMaintenance5Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES, NULL, VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_3,
                  .device_extensions = NAMES(VK_KHR_MAINTENANCE_5_EXTENSION_NAME),
                  .device_next = &features});
    struct blob code = read_file("shipped.spv");
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, VK_NULL_HANDLE);
    info.stage.pNext = &(VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                   NULL, 0, code.size, code.data};
    VkPipeline pipeline = gpu_create_compute(&gpu, info);
    free(code.data);
    run(keep(pipeline), 1, 0, 0);
    assert_contains(only_message("hit")->text, WORK_PLACE);
    assert_work_results();
    assert_int_equal(modules_with("secret"), 0);
}

LAYER_TEST(the_matching_debug_module_is_used_and_a_stale_one_refused)
{
    ship("symbols-work");
    copy(built("symbols-work-edited"), text("old/%s", strchr(only_file("symbols"), '/') + 1));
    set("SYMBOLS", "old, symbols");
    assert_found(WORK_PLACE);
    assert_work_results();
    set("SYMBOLS", "old");
    assert_refused("is stale: its instructions differ");
    assert_contains(inbox.messages->text, "/old/v1/");
    assert_work_results();
    run_file("shipped.spv");
    assert_length(logged("setting"), 1);
}

LAYER_TEST(the_same_code_from_other_lines_is_stale)
{
    ship("symbols-work");
    copy(built("symbols-work-moved"), only_file("symbols"));
    assert_refused("from another build");
    MUST("mv", only_file("symbols"), "symbols/work.spv");
    assert_refused("work.spv is stale");
    copy(WORK, "symbols/renamed/work.spv");
    assert_found(WORK_PLACE);
}

LAYER_TEST(a_missing_or_damaged_debug_module_is_named)
{
    ship("symbols-work");
    REQUIRE(truncate(only_file("symbols"), 400) == 0);
    assert_refused("is damaged");
    REQUIRE(unlink(only_file("symbols")) == 0);
    assert_refused("no file in the symbol folders has the build identifier");
}

LAYER_TEST(a_folder_that_is_missing_is_named_and_the_others_are_used)
{
    ship("symbols-work");
    set("SYMBOLS", "no\x1bne,symbols");
    START(0);
    assert_contains(only_message("setting")->text, "cannot use the folder no\\x1bne");
    inbox.count = 0;
    enter_new_folder();
    assert_int_equal(STRIP(WORK, "shipped.spv", "elsewhere"), 0);
    run_file("shipped.spv");
    assert_contains(only_message("hit")->text, WORK_PLACE);
}

LAYER_TEST(what_another_tool_stripped_is_found_by_its_instructions)
{
    begin();
    MUST(SPIRV_OPT, "--strip-debug", built("symbols-work-opline"), "-o", "shipped.spv");
    copy(built("symbols-work-edited"), "symbols/a/edited.spv");
    copy("shipped.spv", "symbols/a/shipped.spv");
    write_file("symbols/junk.spv", "junk", 4);
    assert_refused("no file in the symbol folders has the same instructions");
    copy(built("symbols-work-opline"), "symbols/b/c/work.spv");
    assert_found(WORK_PLACE);
    assert_work_results();
}

LAYER_TEST(a_release_build_finds_its_debug_build_unless_two_disagree)
{
    begin();
    copy(built("symbols-work-release"), "shipped.spv");
    copy(built("symbols-work-names"), "symbols/a.spv");
    copy(WORK, "symbols/b.spv");
    copy(WORK, "symbols/c.spv");
    assert_found(WORK_PLACE);
    assert_work_results();
    copy(built("symbols-work-moved"), "later/d.spv");
    set("SYMBOLS", "symbols,later");
    assert_found(WORK_PLACE);
    copy("later/d.spv", "symbols/d.spv");
    assert_refused("d.spv have its instructions, with different debug info");
}

LAYER_TEST(a_module_with_its_own_lines_keeps_them)
{
    begin();
    copy(built("symbols-work-moved"), "symbols/moved.spv");
    copy(built("symbols-work-opline"), "shipped.spv");
    assert_found(WORK_PLACE);
    copy(built("symbols-work-names"), "shipped.spv");
    assert_found("work.comp:14");
}

LAYER_TEST(separate_debug_info_is_found_by_the_compilers_identifier)
{
    const char *const names[] = {"symbols/" IDENTIFIER ".dbg.spv", "symbols/sub/split.dbg.spv"};
    for (size_t i = 0; i < COUNT(names); i++) {
        begin();
        SPLIT("shipped.spv", IDENTIFIER, .shipped = true);
        SPLIT(names[i], IDENTIFIER, .other_code = true);
        assert_refused("its instructions differ");
        SPLIT(names[i], OTHER_IDENTIFIER, .other_line = true);
        assert_refused("from another build");
        SPLIT("symbols/right.spv", .identifier = IDENTIFIER);
        assert_found(SPLIT_PLACE);
        MUST("mv", "symbols/right.spv", names[i]);
        assert_found(SPLIT_PLACE);
    }
}

/* These debug modules do not end in .spv, so nothing but the path can find them. */
LAYER_TEST(a_storage_path_is_followed_inside_the_folders)
{
    begin();
    char here[1024];
    REQUIRE(getcwd(here, sizeof here));
    SPLIT("symbols/sub/debug.pdb", 0);
    REQUIRE(symlink("sub", "symbols/link") == 0);
    const char *const paths[] = {"sub/debug.pdb", ".\\\\sub\\\\debug.pdb", "link/debug.pdb", NULL};
    for (size_t i = 0; i < COUNT(paths); i++) {
        SPLIT("shipped.spv", IDENTIFIER,
              paths[i] ? paths[i] : text("%s/symbols/sub/debug.pdb", here), .shipped = true);
        assert_found(SPLIT_PLACE);
    }
    SPLIT("symbols/sub/debug.pdb", .other_code = true);
    assert_refused("debug.pdb is stale");
}

static int watch_opens(const char *folder)
{
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    REQUIRE(watch >= 0 && inotify_add_watch(watch, folder, IN_OPEN | IN_CLOSE) >= 0);
    return watch;
}

/* Of the folder's files, since the last call. */
static unsigned count_opens(int watch)
{
    unsigned count = 0;
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(watch, events, sizeof events)) > 0;) {
        for (const char *next = events; next < events + size;) {
            const struct inotify_event *event = (const void *)next;
            count += event->mask == IN_OPEN;
            next += sizeof *event + event->len;
        }
    }
    return count;
}

LAYER_TEST(no_path_from_a_module_leads_out_of_the_folders)
{
    begin();
    char here[1024];
    REQUIRE(getcwd(here, sizeof here));
    SPLIT("symbols-private/debug.spv", .identifier = IDENTIFIER);
    REQUIRE(symlink("../symbols-private", "symbols/folder") == 0);
    REQUIRE(symlink("../symbols-private/debug.spv", "symbols/file.spv") == 0);
    REQUIRE(mkfifo("symbols/pipe.spv", 0600) == 0);
    int watch = watch_opens("symbols-private");

    static const char *const cases[][2] = {
        {"../symbols-private/debug.spv", "not a path inside"},
        {"..\\\\symbols-private\\\\debug.spv", "not a path inside"},
        {"folder/../symbols-private/debug.spv", "not a path inside"},
        {"C:\\\\symbols\\\\debug.spv", "not a path inside"},
        {"%s/symbols-private/debug.spv", "not a path inside"},
        {"%s/symbols/../symbols-private/debug.spv", "not a path inside"},
        {"../\x1b[2J", "\"../\\x1b[2J\""},
        {"folder/debug.spv", "is a link out of the symbol folders"},
        {"file.spv", "is a link out of the symbol folders"},
        {"pipe.spv", "not a regular file"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SPLIT("shipped.spv", IDENTIFIER, text(cases[i][0], here), .shipped = true);
        assert_refused(cases[i][1]);
    }
    REQUIRE(mkdir("symbols/v1", 0700) == 0);
    SPLIT("shipped.spv", "../../symbols-private/debug", .shipped = true);
    START(0);
    run_file("shipped.spv");
    assert_json(logged("hit"), "/0/line", "null");
    assert_int_equal(count_opens(watch), 0);

    SPLIT("shipped.spv", IDENTIFIER, "file.spv", .shipped = true);
    set("SYMBOLS", "symbols,symbols-private");
    assert_found(SPLIT_PLACE);
    assert_int_equal(count_opens(watch), 1);
    close(watch);
}

LAYER_TEST(the_folder_is_read_once_and_only_when_a_name_does_not_do)
{
    ship("symbols-work");
    const unsigned files = 8;
    for (unsigned i = 0; i < files; i++)
        copy(built("assert"), text("symbols/other/%u.spv", i));
    int watch = watch_opens("symbols/other");
    assert_found(WORK_PLACE);
    assert_int_equal(count_opens(watch), 0);
    const char *const strangers[] = {"constant-bool-stripped-7", "constant-uint-stripped-2039",
                                     "constant-bool-Shadows-2039"};
    for (size_t i = 0; i < COUNT(strangers); i++)
        assert_true(run_file(built(strangers[i])));
    assert_int_equal(count_opens(watch), files);
    assert_length(logged("setting"), 0);
    close(watch);

    /* What `strip` files later is found all the same. */
    assert_int_equal(STRIP(built("symbols-work-edited"), "shipped.spv", "symbols"), 0);
    inbox.count = 0;
    run_file("shipped.spv");
    assert_contains(only_message("hit")->text, WORK_PLACE);
}

LAYER_TEST(a_wrong_folder_does_not_flood_the_user)
{
    begin();
    spy.swallow_modules = true;
    START(0);
    assert_int_equal(STRIP(built("plain-opline"), "shipped.spv", "elsewhere"), 0);
    struct blob code = read_file("shipped.spv");
    for (uint32_t generator = 0; generator < 15; generator++) {
        ((uint32_t *)code.data)[2] = generator;
        vkDestroyShaderModule(gpu.device, gpu_module_from(&gpu, code), NULL);
    }
    free(code.data);
    assert_int_equal(inbox.count, 10);
    assert_lacks(inbox.messages[8].text, "from now on");
    assert_contains(inbox.messages[9].text, "from now on");
    vkDestroyShaderModule(gpu.device, gpu_module(&gpu, "symbols-work-release"), NULL);
    assert_int_equal(inbox.count, 11);
}

LAYER_TEST(the_constant_is_recognised_whatever_its_id)
{
    ship("symbols-work-id7");
    set("SYMBOLS", "");
    assert_found(", word ");

    /* Where another tool took its name, the debug module has it. */
    MUST(SPIRV_OPT, "--strip-debug", built("constant-int-IsDebuggingEnabled-7"), "-o", "int.spv");
    copy(built("constant-int-IsDebuggingEnabled-7"), "symbols/int.spv");
    run_file("int.spv");
    assert_int_equal(gpu.data[0], 0);
    set("SYMBOLS", "symbols");
    START(0);
    run_file("int.spv");
    assert_int_equal(gpu.data[0], 1);
}

LAYER_TEST(the_applications_own_constant_is_left_alone)
{
    ship("constant-bool-Shadows-2039");
    MUST(SPIRV_OPT, "--strip-debug", built("constant-bool-Shadows-2039"), "-o", "unnamed.spv");
    START(0);
    assert_true(run_file("shipped.spv"));
    assert_int_equal(gpu.data[0], 0);
    assert_true(run_file("unnamed.spv"));
    assert_int_equal(gpu.data[0], 0);
    set("SYMBOLS", "");
    START(0);
    assert_true(run_file("shipped.spv"));
    assert_false(run_file("unnamed.spv"));
    assert_int_equal(gpu.data[0], 1);
}

LAYER_TEST(a_debug_module_may_not_rename_the_constant)
{
    begin();
    copy(built("symbols-renamed"), "symbols/fog.spv");
    START(0);
    run_file(built("constant-bool-IsDebuggingEnabled-7"));
    assert_int_equal(gpu.data[0], 1);
    assert_contains(only_message("setting")->text, "fog.spv is stale");
}

LAYER_TEST(a_module_that_needs_no_change_goes_down_as_it_came)
{
    ship("plain-opline");
    const char *const choices[] = {"auto", "keep", "strip", "inject"};
    for (size_t i = 0; i < COUNT(choices); i++) {
        bool injects = strcmp(choices[i], "inject") == 0;
        set("DRIVER_DEBUG_INFO", choices[i]);
        START(0);
        assert_int_equal(run_file("shipped.spv"), !injects);
        assert_int_equal(modules_with("plain.comp"), injects);
        assert_int_equal(inbox.count, 0);
    }
}

LAYER_TEST(the_identifier_goes_down_where_the_device_takes_it)
{
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    ship("symbols-work");
    set("DEBUGGING", "app");
    START(0);
    assert_true(run_file("shipped.spv"));
    assert_int_equal(modules_with("DebugInfo.100"), 2);
    START(.no_non_semantic_extension = true);
    assert_false(run_file("shipped.spv"));
    assert_int_equal(modules_with("NonSemantic"), 0);
    assert_work_results();
}

LAYER_TEST(drivers_take_a_shipped_module_that_has_no_integers_without_the_layer)
{
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    begin();
    SPLIT("debug.spv", 0);
    assert_int_equal(STRIP("debug.spv", "shipped.spv", "symbols"), 0);
    START(.activation = NOT_AT_ALL);
    assert_true(run_file("shipped.spv"));
    assert_int_equal(modules_with("DebugInfo.100"), 1);
}

LAYER_TEST(inject_sends_the_debug_modules_debug_info_down)
{
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    begin();
    SPLIT("debug.spv", 0);
    assert_int_equal(STRIP("debug.spv", "shipped.spv", "symbols"), 0);
    assert_found(SPLIT_PLACE);
    assert_int_equal(modules_with("split.slang"), 0);
    set("DRIVER_DEBUG_INFO", "inject");
    assert_found(SPLIT_PLACE);
    assert_int_equal(modules_with("split.slang"), 2);
    assert_int_equal(modules_with("DebugInfo.100"), 2);
}

LAYER_TEST(inject_says_what_the_device_cannot_take)
{
    ship("symbols-work");
    set("DRIVER_DEBUG_INFO", "inject");
    START(.no_non_semantic_extension = true);
    run_file("shipped.spv");
    assert_work_results();
    assert_int_equal(inbox.count, 2);
    assert_contains(inbox.messages[0].text, "this device cannot take it");
    assert_contains(inbox.messages[1].text, WORK_PLACE);
    assert_int_equal(modules_with("NonSemantic.Shader"), 0);
}

LAYER_TEST(a_debug_modules_findings_name_its_file)
{
    ship("check-case-operands-line-end-before-start");
    START(0);
    run_file("shipped.spv");
    assert_contains(only_message("check-line-order")->text, "/symbols/v1/");
}

LAYER_TEST(the_setting_shaders_sees_the_debug_modules_files)
{
    ship("symbols-work");
    set("SHADERS", "work.comp");
    assert_found(WORK_PLACE);
    set("SHADERS", "!work.comp");
    START(0);
    run_file("shipped.spv");
    assert_int_equal(inbox.count, 0);
}

static bool plays_elevated;

/* The layer finds this one before the C library's. */
__attribute__((visibility("default"), no_sanitize("address", "thread", "undefined"))) unsigned long
getauxval(unsigned long type)
{
    // NOLINTNEXTLINE(bugprone-reserved-identifier): it is the C library's other name for it.
    extern unsigned long __getauxval(unsigned long type);
    return type == AT_SECURE && plays_elevated ? 1 : __getauxval(type);
}

LAYER_TEST(an_elevated_process_takes_no_debug_modules)
{
    ship("symbols-work");
    set("SYMBOLS", "");
    const char *folder = "symbols";
    VkLayerSettingEXT setting = {LAYER_NAME, "symbols", VK_LAYER_SETTING_TYPE_STRING_EXT, 1,
                                 &folder};
    VkLayerSettingsCreateInfoEXT settings = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, NULL,
                                             1, &setting};
    START(.gpu.instance_next = &settings);
    run_file("shipped.spv");
    assert_contains(only_message("hit")->text, WORK_PLACE);

    plays_elevated = true;
    START(.gpu.instance_next = &settings);
    plays_elevated = false;
    assert_contains(only_message("setting")->text, "more rights than its user");
    inbox.count = 0;
    run_file("shipped.spv");
    assert_contains(only_message("hit")->text, ", word ");
}

LAYER_TEST(a_release_build_finds_a_debug_build_whose_variables_come_in_another_order)
{
    begin();
    copy(built("symbols-ordered-release"), "shipped.spv");
    assert_refused("no file in the symbol folders");
    json_object *without = logged("hit");
    copy(built("symbols-ordered"), "symbols/ordered.spv");
    assert_found("ordered.comp:14: DebugBreak in main()");
    assert_value(only_message("hit")->text, 0, "v", "2.5");
    assert_value(only_message("hit")->text, 0, "i", "1");
    assert_json(logged("hit"), "/0/word", at(without, "/0/word"));
}

LAYER_TEST(of_two_debug_modules_the_one_with_the_same_locals_wins)
{
    begin();
    const char *const candidates[] = {"symbols/plain.spv", "symbols/spare.spv"};
    for (size_t i = 0; i < COUNT(candidates); i++) {
        MUST(SPIRV_DIS, built("symbols-work-opline"));
        char *assembly = replaced(
            printed,
            "%id =", i ? "%spare = OpVariable %_ptr_Function_uint Function\n%id =" : "%id =");
        assemble(assembly, candidates[i]);
        free(assembly);
    }
    for (size_t i = 0; i < COUNT(candidates); i++) {
        MUST(SPIRV_OPT, "--strip-debug", candidates[i], "-o", "shipped.spv");
        assert_found(WORK_PLACE);
        assert_contains(at(logged("shader"), "/0/twin"), candidates[i]);
    }
}

LAYER_TEST(a_folder_of_the_first_release_still_matches)
{
    enter_new_folder();
    copy(tree_path("source/tests/released/shipped.spv"), "shipped.spv");
    set("SYMBOLS", tree_path("source/tests/released/symbols"));
    assert_found(WORK_PLACE);
    assert_value(only_message("hit")->text, 0, "secret_value", "5");
    assert_work_results();
}

LAYER_TEST(a_hit_without_lines_names_the_setting_only_while_that_is_not_set)
{
    ship("symbols-work");
    set("SYMBOLS", "");
    assert_found("debug module in the setting symbols");
    START(0);
    run_file(WORK);
    assert_lacks(only_message("hit")->text, "symbols");
    set("SYMBOLS", "symbols");
    copy(built("symbols-work-edited"), only_file("symbols"));
    assert_refused("is stale");
    assert_lacks(inbox.messages[1].text, "symbols");
}

LAYER_TEST(legal_debug_info_is_not_kept_from_the_driver_without_a_word)
{
    static const char *const quiet[][2] = {
        {"DRIVER_DEBUG_INFO", "strip"}, {"CHECK", "error"}, {"CHECK", "off"}};
    enter_new_folder();
    /* spirv-val rejects line 0. */
    MUST(SPIRV_DIS, WORK);
    char *assembly = strdup(printed);
    char *line = strstr(strstr(assembly, " DebugLine "), "%uint_") + strlen("%uint_");
    memset(line, ' ', strspn(line, "0123456789"));
    *line = '0';
    assemble(assembly, "zero.spv");
    free(assembly);
    struct blob code = read_file("zero.spv");
    for (size_t i = 0; i < COUNT(quiet); i++) {
        set(quiet[i][0], quiet[i][1]);
        START(0);
        compute_from(code);
        assert_length(logged("setting"), 0);
        set(quiet[i][0], "");
    }
    START(0);
    compute("symbols-work");
    assert_length(logged("setting"), 0);
    capture_stderr();
    compute_from(code);
    compute_from(code);
    free(code.data);
    assert_contains(captured_stderr(), "spirv-val may reject its DebugLine %");
    assert_length(logged("setting"), 1);
    assert_int_equal(inbox.count, 0);
}
