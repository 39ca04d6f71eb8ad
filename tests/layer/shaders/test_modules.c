/* What becomes of modules: untouched, checked, shielded, or passed through with a reason. */
#include "tests/support/layer/fixture.h"

static bool has_text(const void *bytes, size_t size, const char *needle)
{
    return memmem(bytes, size, needle, strlen(needle));
}

static void create_and_destroy(struct blob code)
{
    vkDestroyShaderModule(gpu.device, gpu_module_from(&gpu, code), NULL);
}

static VkPipeline pipeline_of(VkShaderModule module, const char *entry)
{
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, module);
    info.stage.pName = entry;
    VkPipeline pipeline;
    VK_OK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return keep(pipeline);
}

LAYER_TEST(a_module_with_no_site_and_no_constant_goes_down_as_the_same_pointer)
{
    START(0);
    const char *const shaders[] = {"plain-opline", "constant-bool-Shadows-2039"};
    for (size_t i = 0; i < COUNT(shaders); i++) {
        struct blob code = load_shader(shaders[i]);
        VkShaderModule module = gpu_module_from(&gpu, code);
        pipeline_of(module, "main");
        assert_int_equal(spy.module_count, i + 1);
        assert_ptr_equal(spy.modules[i].pointer, code.data);
        assert_int_equal(spy.modules[i].size, code.size);
        assert_memory_equal(spy.modules[i].words, code.data, code.size);
        vkDestroyShaderModule(gpu.device, module, NULL);
        free(code.data);
    }
    assert_int_equal(inbox.count, 0);
}

LAYER_TEST(debug_info_versions_are_judged_and_never_cost_a_hit)
{
    static const struct {
        const char *suffix, *rule, *place;
        bool is_error;
    } cases[] = {
        {"100", NULL, "version.comp:7", false},
        {"101", NULL, "version.comp:7", false},
        {"102", NULL, "version.comp:7", false},
        {"103", "version-newer", "version.comp:7", false},
        {"200", "version-newer", "version.comp:7", false},
        {"99\0", "version-invalid", ", word ", true},
        {"abc", "version-invalid", ", word ", true},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        START(0);
        struct blob code = load_shader("version");
        char *import = memmem(code.data, code.size, "DebugInfo.100", 13);
        REQUIRE(import);
        memcpy(import + strlen("DebugInfo."), cases[i].suffix, 3);
        create_and_destroy(code);
        VkShaderModule module = gpu_module_from(&gpu, code);
        free(code.data);

        assert_length(logged("finding"), cases[i].rule ? 1 : 0);
        if (cases[i].rule) {
            const struct message *finding = only_message(text("check-%s", cases[i].rule));
            assert_int_equal(finding->type, VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT);
            assert_int_equal(finding->severity,
                             cases[i].is_error ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT
                                               : VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT);
            assert_contains(finding->text, cases[i].suffix);
            assert_json(logged("finding"), "/0/rule", cases[i].rule);
            inbox.count = 0;
        }
        run(pipeline_of(module, "main"), 1, 0, 0);
        assert_contains(only_message("hit")->text, cases[i].place);
        vkDestroyShaderModule(gpu.device, module, NULL);
    }
}

static void assert_one_finding_and_passed_on(struct blob code)
{
    unsigned before = spy.module_count;
    inbox.count = 0;
    create_and_destroy(code);
    assert_int_equal(inbox.count, 1);
    assert_contains(inbox.messages->id, "SHADERBREAK-check-");
    assert_int_equal(inbox.messages->severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT);
    assert_int_equal(spy.module_count, before + 1);
    assert_ptr_equal(spy.modules[before].pointer, code.data);
    assert_int_equal(spy.modules[before].size, code.size);
}

LAYER_TEST(a_module_cut_anywhere_gets_one_finding)
{
    spy.swallow_modules = true;
    START(0);
    struct blob whole = load_shader("assert-names");
    for (size_t size = 0; size < whole.size; size += size < 24 ? 1 : 4) {
        /* A block of its own, so that AddressSanitizer sees a read past the cut. */
        struct blob cut = {malloc(size + !size), size};
        REQUIRE(cut.data);
        memcpy(cut.data, whole.data, size);
        assert_one_finding_and_passed_on(cut);
        free(cut.data);
    }
    free(whole.data);
}

LAYER_TEST(nonsense_gets_one_finding)
{
    spy.swallow_modules = true;
    START(0);
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        uint32_t words[64] = {0x07230203, 0x10000, 0, 50};
        for (size_t i = round % 2 ? 5 : 0; i < COUNT(words); i++)
            words[i] = next_random(&seed) & (round % 4 == 1 ? 0x3003f : UINT32_MAX);
        assert_one_finding_and_passed_on((struct blob){words, sizeof words});
    }
}

LAYER_TEST(a_duplicate_id_gets_one_finding)
{
    spy.swallow_modules = true;
    START(0);
    struct blob code = load_shader("entries");
    uint32_t *words = code.data;
    /* The last function ends with OpLabel %id, OpReturn, OpFunctionEnd. */
    words[code.size / 4 - 3] = 1;
    assert_one_finding_and_passed_on(code);
    only_message("check-duplicate-id");
    free(code.data);
}

LAYER_TEST(with_findings_off_an_unreadable_module_is_still_named_as_unwatched)
{
    spy.swallow_modules = true;
    set("CHECK", "off");
    START(0);
    create_and_destroy((struct blob){(uint32_t[]){1, 2, 3, 4, 5, 6}, 24});
    assert_contains(only_message("unwatched")->text, "not SPIR-V");
}

LAYER_TEST(each_entry_point_has_its_own_sites)
{
    START(0);
    VkShaderModule module = gpu_module(&gpu, "entries");
    const char *const entries[] = {"main", "second", "quiet"};
    for (size_t i = 0; i < COUNT(entries); i++)
        run(pipeline_of(module, entries[i]), 1, 0, 0);
    vkDestroyShaderModule(gpu.device, module, NULL);
    json_object *hits = logged("hit");
    assert_length(hits, 2);
    assert_json(hits, "/0/count", "2");
    assert_contains(at(hits, "/0/samples"), "[1,0,0]");
    assert_json(hits, "/1/entry", "second");
    assert_json(hits, "/1/function", "shared");
    assert_contains(at(hits, "/1/samples"), "[2,0,0]");
    assert_length(logged("shader"), 2);
}

LAYER_TEST(debug_info_goes_down_unless_the_setting_or_the_device_says_no)
{
    static const struct {
        const char *setting;
        bool no_extension, kept;
    } cases[] = {{"auto", false, true},
                 {"keep", false, true},
                 {"strip", false, false},
                 {"auto", true, false}};
    need(0, NAMES(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME));
    for (size_t i = 0; i < COUNT(cases); i++) {
        set("DRIVER_DEBUG_INFO", cases[i].setting);
        START(.no_non_semantic_extension = cases[i].no_extension);
        run(compute("version"), 1, 0, 0);
        assert_contains(only_message("hit")->text, "version.comp:7");
        assert_int_equal(spy.module_count, 2);
        for (int n = 0; n < 2; n++)
            assert_int_equal(has_text(spy.modules[n].words, spy.modules[n].size, "DebugInfo"),
                             cases[i].kept);
    }
}

LAYER_TEST(inline_code_is_patched_and_watched)
{
    need(VK_API_VERSION_1_3, NAMES(VK_KHR_MAINTENANCE_5_EXTENSION_NAME));
    VkPhysicalDeviceMaintenance5Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES, NULL, VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_3,
                  .device_extensions = NAMES(VK_KHR_MAINTENANCE_5_EXTENSION_NAME),
                  .device_next = &features});
    struct blob code = load_shader("assert");
    VkShaderModuleCreateInfo inline_code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                            code.size, code.data};
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, VK_NULL_HANDLE);
    info.stage.pNext = &inline_code;
    VkPipeline pipeline = gpu_create_compute(&gpu, info);
    free(code.data);
    gpu.data[0] = BAD;
    run(keep(pipeline), 1, 0, 0);
    assert_contains(only_message("hit")->text, "assert.comp:12");
}
