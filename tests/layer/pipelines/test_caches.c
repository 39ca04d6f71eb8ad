/* Pipeline caches, module identifiers and pipeline binaries. */
#include "tests/support/layer/clients.h"
#include "tests/support/mocks/cache_mock.h"

#define CAPTURE VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR

static VkResult try_create(const char *shader, VkPipelineCache cache, VkPipelineCreateFlags flags,
                           const void *chain, VkPipeline *pipeline)
{
    VkComputePipelineCreateInfo info =
        gpu_compute_info(&gpu, shader ? gpu_module(&gpu, shader) : VK_NULL_HANDLE);
    info.flags = flags;
    info.pNext = chain;
    VkResult result = vkCreateComputePipelines(gpu.device, cache, 1, &info, NULL, pipeline);
    vkDestroyShaderModule(gpu.device, info.stage.module, NULL);
    keep(*pipeline);
    return result;
}

static void assert_watched(VkPipeline pipeline)
{
    assert_int_equal(inbox.count, 0);
    memset(gpu.data, 0, 64 * sizeof *gpu.data);
    gpu.data[5] = BAD;
    run(pipeline, 1, 0, 0);
    assert_contains(only_message("hit")->text, "assert.comp:12");
    inbox.count = 0;
}

static VkPipelineCache cache_from(const void *data, size_t size)
{
    VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, NULL, 0, size,
                                      data};
    VkPipelineCache cache;
    VK_OK(vkCreatePipelineCache(gpu.device, &info, NULL, &cache));
    return cache;
}

LAYER_TEST(a_saved_cache_loses_no_hit_and_brings_none_back)
{
    static char saved[1 << 20];
    size_t size = 0;
    for (int round = 0; round < 4; round++) {
        bool with_layer = round == 1 || round == 2;
        START(.activation = with_layer ? BY_INSTANCE_LAYERS : NOT_AT_ALL,
              .gpu.api_version = VK_API_VERSION_1_3);
        VkPipelineCache cache = cache_from(saved, size);
        VkPipeline pipeline;
        VK_OK(try_create("assert-opline", cache, 0, NULL, &pipeline));
        gpu.data[5] = BAD;
        run(pipeline, 1, 0, 0);
        assert_int_equal(announced_hits(), with_layer);
        VK_OK(vkGetPipelineCacheData(gpu.device, cache, &size, NULL));
        REQUIRE(size <= sizeof saved);
        VK_OK(vkGetPipelineCacheData(gpu.device, cache, &size, saved));
        vkDestroyPipelineCache(gpu.device, cache, NULL);
    }
}

LAYER_TEST(only_pipelines_without_an_address_go_into_the_cache)
{
    start_mock(BY_INSTANCE_LAYERS);
    VkPipelineCache cache = cache_from(NULL, 0);
    VkPipeline pipeline;
    VK_OK(try_create("plain", cache, 0, NULL, &pipeline));
    assert_ptr_equal(mock.last_cache, cache);
    VK_OK(try_create("assert", cache, 0, NULL, &pipeline));
    assert_null(mock.last_cache);
    vkDestroyPipelineCache(gpu.device, cache, NULL);
}

LAYER_TEST(only_rewritten_pipelines_are_compiled_against_the_flag)
{
    start_mock(BY_INSTANCE_LAYERS);
    static const VkPipelineCreateFlags2CreateInfo wide = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, NULL, FAIL_TO_COMPILE};
    static const VkPipelineRobustnessCreateInfo ahead = {
        VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, .pNext = &wide};
    for (int is_wide = 0; is_wide < 2; is_wide++) {
        VkPipelineCreateFlags flags = is_wide ? 0 : FAIL_TO_COMPILE;
        const void *chain = is_wide ? &ahead : NULL;
        VkPipeline pipeline;
        assert_int_equal(try_create("plain", VK_NULL_HANDLE, flags, chain, &pipeline),
                         VK_PIPELINE_COMPILE_REQUIRED);
        VK_OK(try_create("assert", VK_NULL_HANDLE, flags, chain, &pipeline));
        assert_watched(pipeline);
    }
}

/* Also puts the module, as the driver got it, into the driver's cache. */
static VkShaderModuleIdentifierEXT identify(const char *shader)
{
    struct blob code = load_shader(shader);
    VkShaderModuleIdentifierEXT of_code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    VkShaderModuleIdentifierEXT of_module = of_code;
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                     code.size, code.data};
    VkShaderModule module = gpu_module_from(&gpu, code);
    vkGetShaderModuleCreateInfoIdentifierEXT(gpu.device, &info, &of_code);
    vkGetShaderModuleIdentifierEXT(gpu.device, module, &of_module);
    assert_memory_equal(of_code.identifier, of_module.identifier, sizeof of_code.identifier);
    vkDestroyShaderModule(gpu.device, module, NULL);
    free(code.data);
    memcpy(&mock.pipelines[mock.count++].compiled.identifier, of_code.identifier, sizeof(uint64_t));
    return of_code;
}

/* A bit for each pipeline of the one call that was created. */
static unsigned create_from(VkShaderModuleIdentifierEXT first, VkShaderModuleIdentifierEXT second)
{
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT named[2];
    VkComputePipelineCreateInfo infos[2];
    for (int i = 0; i < 2; i++) {
        named[i] = (VkPipelineShaderStageModuleIdentifierCreateInfoEXT){
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL,
            first.identifierSize, i ? second.identifier : first.identifier};
        infos[i] = gpu_compute_info(&gpu, VK_NULL_HANDLE);
        infos[i].flags = FAIL_TO_COMPILE;
        infos[i].stage.pNext = &named[i];
    }
    VkPipeline pipelines[2];
    VkResult result =
        vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 2, infos, NULL, pipelines);
    unsigned made = (keep(pipelines[0]) ? 1U : 0) | (keep(pipelines[1]) ? 2U : 0);
    assert_int_equal(result, made == 3 ? VK_SUCCESS : VK_PIPELINE_COMPILE_REQUIRED);
    return made;
}

LAYER_TEST(an_identifier_works_only_if_this_device_knows_it_to_have_no_sites)
{
    start_mock(NOT_AT_ALL);
    VkShaderModuleIdentifierEXT old_sites = identify("assert-opline");
    VkShaderModuleIdentifierEXT old_plain = identify("plain-opline");
    assert_int_equal(create_from(old_sites, old_plain), 3);

    START(0);
    assert_int_equal(create_from(old_sites, old_plain), 0);
    assert_contains(at(logged("shader"), "/0/reason"), "VK_PIPELINE_COMPILE_REQUIRED");
    VkShaderModuleIdentifierEXT sites = identify("assert-opline");
    identify("plain-opline");
    assert_int_equal(create_from(sites, old_plain), 2);
    assert_int_equal(create_from(old_plain, old_sites), 1);
    assert_watched(compute("assert-opline"));
}

LAYER_TEST(an_identifier_that_also_stands_for_a_module_with_sites_is_turned_away)
{
    start_mock(BY_INSTANCE_LAYERS);
    mock.identifiers_collide = true;
    VkShaderModuleIdentifierEXT identifier = identify("plain");
    assert_int_equal(create_from(identifier, identifier), 3);
    identify("assert");
    assert_int_equal(create_from(identifier, identifier), 0);
}

static uint64_t key_of(const char *shader)
{
    VkComputePipelineCreateInfo info =
        gpu_compute_info(&gpu, shader ? gpu_module(&gpu, shader) : VK_NULL_HANDLE);
    VkPipelineCreateInfoKHR any = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR, &info};
    VkPipelineBinaryKeyKHR key = {.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
    VK_OK(VK(GetPipelineKeyKHR)(gpu.device, shader ? &any : NULL, &key));
    vkDestroyShaderModule(gpu.device, info.stage.module, NULL);
    uint64_t value;
    memcpy(&value, key.key, sizeof value);
    return value;
}

LAYER_TEST(keys_last_between_runs_with_the_same_settings_except_those_of_pipelines_with_sites)
{
    start_mock(NOT_AT_ALL);
    uint64_t without_layer = key_of(NULL);
    START(0);
    uint64_t global = key_of(NULL);
    uint64_t plain = key_of("plain");
    uint64_t sites = key_of("assert");
    assert_int_not_equal(global, without_layer);
    assert_int_equal(key_of("assert"), sites);
    START(0);
    assert_int_equal(key_of(NULL), global);
    assert_int_equal(key_of("plain"), plain);
    assert_int_not_equal(key_of("assert"), sites);
    set("DEBUGGING", "off");
    START(0);
    assert_int_not_equal(key_of(NULL), global);
}

LAYER_TEST(where_a_debugger_may_come_every_shader_is_asked_for)
{
    start_mock(BY_INSTANCE_LAYERS);
    uint64_t global = key_of(NULL);
    uint64_t plain = key_of("plain");
    set("ON_HIT", "pause");
    START(0);
    assert_int_not_equal(key_of(NULL), global);
    assert_int_not_equal(key_of("plain"), plain);
    VkShaderModuleIdentifierEXT with_lines = identify("plain");
    assert_int_equal(create_from(with_lines, identify("plain-stripped")), 0);
    assert_int_equal(inbox.count, 0);
}

static VkResult make_binary(VkPipelineBinaryCreateInfoKHR info, VkPipelineBinaryKHR *binary)
{
    info.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR;
    VkPipelineBinaryHandlesInfoKHR handles = {VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR,
                                              NULL, 1, binary};
    return VK(CreatePipelineBinariesKHR)(gpu.device, &info, NULL, &handles);
}

static VkPipeline capture(const char *shader)
{
    VkPipelineCreateFlags2CreateInfo flags = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO,
                                              NULL, CAPTURE};
    VkPipeline pipeline;
    VK_OK(try_create(shader, VK_NULL_HANDLE, 0, &flags, &pipeline));
    return pipeline;
}

struct saved {
    VkPipelineBinaryKeyKHR key;
    size_t size;
    char data[128];
};

static struct saved save(VkPipeline pipeline)
{
    VkPipelineBinaryDataInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR};
    VK_OK(make_binary((VkPipelineBinaryCreateInfoKHR){.pipeline = pipeline}, &info.pipelineBinary));
    assert_false(((const struct compiled *)info.pipelineBinary)->has_address);
    PFN_vkGetPipelineBinaryDataKHR get = VK(GetPipelineBinaryDataKHR);
    struct saved saved = {0};
    VK_OK(get(gpu.device, &info, &saved.key, &saved.size, NULL));
    for (size_t too_small = 0; too_small < saved.size; too_small++) {
        size_t size = too_small;
        assert_int_equal(get(gpu.device, &info, &saved.key, &size, saved.data),
                         VK_ERROR_NOT_ENOUGH_SPACE_KHR);
        assert_int_equal(size, saved.size);
    }
    VK_OK(get(gpu.device, &info, &saved.key, &saved.size, saved.data));
    VK(DestroyPipelineBinaryKHR)(gpu.device, info.pipelineBinary, NULL);
    VkReleaseCapturedPipelineDataInfoKHR release = {
        VK_STRUCTURE_TYPE_RELEASE_CAPTURED_PIPELINE_DATA_INFO_KHR, NULL, pipeline};
    VK_OK(VK(ReleaseCapturedPipelineDataKHR)(gpu.device, &release, NULL));
    return saved;
}

static void load(struct saved saved)
{
    VkPipelineBinaryKeysAndDataKHR all = {1, &saved.key,
                                          &(VkPipelineBinaryDataKHR){saved.size, saved.data}};
    VkPipelineBinaryKHR binary;
    VK_OK(make_binary((VkPipelineBinaryCreateInfoKHR){.pKeysAndDataInfo = &all}, &binary));
    VkPipelineBinaryInfoKHR binaries = {VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, NULL, 1,
                                        &binary};
    VkPipeline pipeline;
    VK_OK(try_create(NULL, VK_NULL_HANDLE, 0, &binaries, &pipeline));
    VK(DestroyPipelineBinaryKHR)(gpu.device, binary, NULL);
}

LAYER_TEST(a_pipeline_that_saves_binaries_is_watched_and_loading_them_is_named)
{
    start_mock(BY_INSTANCE_LAYERS);
    VkPipeline watched = capture("assert");
    struct saved sites = save(watched);
    struct saved plain = save(capture("plain"));
    assert_int_equal(mock.live, 2);
    assert_watched(watched);
    capture("assert");

    START(0);
    assert_int_equal(mock.live, 0);
    key_of(NULL);
    load(plain);
    assert_int_equal(inbox.count, 0);
    load(sites);
    assert_contains(only_message("unwatched")->text, "loaded from binaries");
}

LAYER_TEST(a_live_pipeline_with_no_site_keeps_its_address_out_of_caches_and_binaries)
{
    set("DEBUGGING", "live");
    start_mock(BY_INSTANCE_LAYERS);
    VkPipelineCache cache = cache_from(NULL, 0);
    VkPipeline pipeline;
    VK_OK(try_create("derived", cache, FAIL_TO_COMPILE, NULL, &pipeline));
    assert_null(mock.last_cache);
    vkDestroyPipelineCache(gpu.device, cache, NULL);

    pipeline = capture("derived");
    struct saved saved = save(pipeline);
    ctl("enable");
    run(pipeline, 1, 1, 1);
    assert_int_equal(gpu.data[1], 13);
    assert_int_equal(inbox.count, 0);
    load(saved);
    assert_contains(only_message("unwatched")->text, "loaded from binaries");
}

LAYER_TEST(binaries_that_may_be_from_a_run_without_the_layer_are_named)
{
    start_mock(NOT_AT_ALL);
    struct saved sites = save(capture("assert-opline"));
    START(0);
    load(sites);
    assert_contains(only_message("unwatched")->text, "without a look at the global key");
}

LAYER_TEST(a_derivative_that_saves_binaries_is_named_now_and_when_it_is_loaded)
{
    start_mock(BY_INSTANCE_LAYERS);
    VkPipelineCreateFlags2CreateInfo flags = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO,
                                              NULL, CAPTURE | VK_PIPELINE_CREATE_2_DERIVATIVE_BIT};
    VkPipeline pipeline;
    VK_OK(try_create("assert", VK_NULL_HANDLE, 0, &flags, &pipeline));
    assert_contains(only_message("unwatched")->text, "that save binaries");
    inbox.count = 0;
    load(save(pipeline));
    assert_contains(only_message("unwatched")->text, "loaded from binaries");
}

LAYER_TEST(without_a_plain_copy_a_watched_pipeline_gives_no_binaries)
{
    start_mock(BY_INSTANCE_LAYERS);
    mock.refuses_plain_code = true;
    VkPipelineBinaryKHR binary;
    assert_int_equal(
        make_binary((VkPipelineBinaryCreateInfoKHR){.pipeline = capture("assert")}, &binary),
        VK_ERROR_INITIALIZATION_FAILED);
    assert_null(binary);
    assert_contains(only_message("unwatched")->text, "were refused");
}

LAYER_TEST(the_internal_cache_answers_only_for_pipelines_without_sites)
{
    start_mock(BY_INSTANCE_LAYERS);
    for (int has_sites = 0; has_sites < 2; has_sites++) {
        VkComputePipelineCreateInfo info =
            gpu_compute_info(&gpu, gpu_module(&gpu, has_sites ? "assert" : "plain"));
        VkPipelineCreateInfoKHR any = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR, &info};
        VkPipelineBinaryKHR binary;
        assert_int_equal(
            make_binary((VkPipelineBinaryCreateInfoKHR){.pPipelineCreateInfo = &any}, &binary),
            has_sites ? VK_PIPELINE_BINARY_MISSING_KHR : VK_SUCCESS);
        VK(DestroyPipelineBinaryKHR)(gpu.device, binary, NULL);
        vkDestroyShaderModule(gpu.device, info.stage.module, NULL);
    }
}
