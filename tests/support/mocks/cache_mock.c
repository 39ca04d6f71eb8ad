#include "tests/support/mocks/cache_mock.h"

struct cache_mock mock;
static PFN_vkCreateComputePipelines next_create;
static PFN_vkDestroyPipeline next_destroy;

static const void *find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

static void identify_code(VkDevice device, const VkShaderModuleCreateInfo *info,
                          VkShaderModuleIdentifierEXT *to)
{
    (void)device;
    uint64_t hash = 1;
    for (size_t i = 0; !mock.identifiers_collide && i < info->codeSize / 4; i++)
        hash = hash * 31 + info->pCode[i];
    to->identifierSize = sizeof hash;
    memcpy(to->identifier, &hash, sizeof hash);
}

/* The tests only ever ask about the newest module. */
static void identify_module(VkDevice device, VkShaderModule module, VkShaderModuleIdentifierEXT *to)
{
    (void)module;
    const struct spy_module *newest = &spy.modules[spy.module_count - 1];
    VkShaderModuleCreateInfo info = {.codeSize = newest->size, .pCode = newest->words};
    identify_code(device, &info, to);
}

static bool is_cached(const void *identifier)
{
    for (size_t i = 0; i < mock.count; i++)
        if (memcmp(&mock.pipelines[i].compiled.identifier, identifier, sizeof(uint64_t)) == 0)
            return true;
    return false;
}

static VkResult create_one(VkDevice device, VkComputePipelineCreateInfo info, VkPipeline *pipeline)
{
    const VkPipelineCreateFlags2CreateInfo *wide =
        find(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *named = info.stage.pNext;
    bool may_compile = !((wide ? wide->flags : info.flags) & FAIL_TO_COMPILE);
    struct compiled compiled = {.has_address = info.stage.pSpecializationInfo};
    *pipeline = VK_NULL_HANDLE;
    REQUIRE(!named || !may_compile);
    if (named ? !is_cached(named->pIdentifier) : !may_compile)
        return VK_PIPELINE_COMPILE_REQUIRED;
    if (mock.refuses_plain_code && !compiled.has_address)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    /* What comes from an identifier or a binary is never run. */
    VkShaderModule stand_in = VK_NULL_HANDLE;
    if (info.stage.module) {
        VkShaderModuleIdentifierEXT identifier;
        identify_module(device, info.stage.module, &identifier);
        memcpy(&compiled.identifier, identifier.identifier, sizeof compiled.identifier);
    } else {
        info.stage.module = stand_in = gpu_module(&gpu, "plain-opline");
    }
    info.pNext = info.stage.pNext = NULL;
    info.flags = 0;
    VK_OK(next_create(device, VK_NULL_HANDLE, 1, &info, NULL, pipeline));
    vkDestroyShaderModule(device, stand_in, NULL);
    REQUIRE(mock.count < COUNT(mock.pipelines));
    mock.pipelines[mock.count].handle = *pipeline;
    mock.pipelines[mock.count++].compiled = compiled;
    mock.live++;
    return VK_SUCCESS;
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    (void)allocator;
    mock.last_cache = cache;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        VkResult one = create_one(device, infos[i], &pipelines[i]);
        result = one ? one : result;
    }
    return result;
}

static void destroy_pipeline(VkDevice device, VkPipeline pipeline,
                             const VkAllocationCallbacks *allocator)
{
    mock.live -= pipeline != VK_NULL_HANDLE;
    next_destroy(device, pipeline, allocator);
}

static VkResult get_key(VkDevice device, const VkPipelineCreateInfoKHR *info,
                        VkPipelineBinaryKeyKHR *key)
{
    (void)device;
    key->keySize = 8;
    memset(key->key, info ? 1 : 2, key->keySize);
    return VK_SUCCESS;
}

/* A binary is a struct compiled on the heap. The internal cache has everything. */
static VkResult create_binaries(VkDevice device, const VkPipelineBinaryCreateInfoKHR *info,
                                const VkAllocationCallbacks *allocator,
                                VkPipelineBinaryHandlesInfoKHR *to)
{
    (void)device, (void)allocator;
    struct compiled *binary = calloc(1, sizeof *binary);
    REQUIRE(binary);
    for (size_t i = 0; i < mock.count; i++)
        if (mock.pipelines[i].handle == info->pipeline)
            *binary = mock.pipelines[i].compiled;
    if (info->pKeysAndDataInfo) {
        assert_int_equal(info->pKeysAndDataInfo->pPipelineBinaryData->dataSize, sizeof *binary);
        memcpy(binary, info->pKeysAndDataInfo->pPipelineBinaryData->pData, sizeof *binary);
    }
    *to->pPipelineBinaries = (VkPipelineBinaryKHR)binary;
    return VK_SUCCESS;
}

static VkResult get_data(VkDevice device, const VkPipelineBinaryDataInfoKHR *info,
                         VkPipelineBinaryKeyKHR *key, size_t *size, void *data)
{
    bool fits = *size >= sizeof(struct compiled);
    *size = sizeof(struct compiled);
    if (data && !fits)
        return VK_ERROR_NOT_ENOUGH_SPACE_KHR;
    if (data)
        memcpy(data, info->pipelineBinary, *size);
    return get_key(device, NULL, key);
}

static VkResult release_data(VkDevice device, const VkReleaseCapturedPipelineDataInfoKHR *info,
                             const VkAllocationCallbacks *allocator)
{
    (void)device, (void)info, (void)allocator;
    return VK_SUCCESS;
}

static void destroy_binary(VkDevice device, VkPipelineBinaryKHR binary,
                           const VkAllocationCallbacks *allocator)
{
    (void)device, (void)allocator;
    free(binary);
}

static PFN_vkVoidFunction play_driver(const char *name, PFN_vkVoidFunction next)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } played[] = {
        {"vkCreateComputePipelines", (PFN_vkVoidFunction)create_pipelines},
        {"vkDestroyPipeline", (PFN_vkVoidFunction)destroy_pipeline},
        {"vkGetShaderModuleIdentifierEXT", (PFN_vkVoidFunction)identify_module},
        {"vkGetShaderModuleCreateInfoIdentifierEXT", (PFN_vkVoidFunction)identify_code},
        {"vkGetPipelineKeyKHR", (PFN_vkVoidFunction)get_key},
        {"vkCreatePipelineBinariesKHR", (PFN_vkVoidFunction)create_binaries},
        {"vkGetPipelineBinaryDataKHR", (PFN_vkVoidFunction)get_data},
        {"vkReleaseCapturedPipelineDataKHR", (PFN_vkVoidFunction)release_data},
        {"vkDestroyPipelineBinaryKHR", (PFN_vkVoidFunction)destroy_binary},
    };
    if (strcmp(name, "vkCreateComputePipelines") == 0)
        next_create = (PFN_vkCreateComputePipelines)next;
    if (strcmp(name, "vkDestroyPipeline") == 0)
        next_destroy = (PFN_vkDestroyPipeline)next;
    for (size_t i = 0; i < COUNT(played); i++)
        if (strcmp(name, played[i].name) == 0)
            return played[i].function;
    return next;
}

void start_mock(enum activation activation)
{
    memset(&mock, 0, sizeof mock);
    spy.replace = play_driver;
    START(.activation = activation);
}
