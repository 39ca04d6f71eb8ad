#include "layer/pipelines/pipeline_binaries.h"

#include "layer/common/chain.h"
#include "layer/pipelines/state.h"
#include "layer/settings/policy.h"
#include "layer/shaders/identifiers.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Leads the data of a binary that has sites. Its size keeps the driver's data aligned. */
static const char mark[32] = "shaderbreak: binary with sites";

/* A pipeline that has sites, its own or its libraries'. */
struct source {
    VkPipeline plain; /* its uninstrumented copy, if it has one */
};

static void say(struct sb_device *device, const char *reason)
{
    sb_report_shader(device, &(struct sb_shader_event){.reason = reason});
}

static bool links_sites(struct sb_device *device, const struct sb_pipeline_info *info)
{
    struct sb_pipeline_handles libraries = sb_pipeline_libraries(info);
    SB_EACH (library, libraries)
        if (sb_map_get(&device->creation->binary_sources, SB_KEY(*library)))
            return true;
    return false;
}

static bool loads_sites(struct sb_device *device, const struct sb_pipeline_info *info)
{
    const VkPipelineBinaryInfoKHR *binaries = sb_pipeline_binaries(info);
    for (uint32_t i = 0; binaries && i < binaries->binaryCount; i++)
        if (sb_map_get(&device->creation->binaries_with_sites,
                       SB_KEY(binaries->pPipelineBinaries[i])))
            return true;
    return false;
}

static void drop_plain_copy(struct sb_device *device, struct source *source)
{
    if (source && source->plain) {
        device->next.DestroyPipeline(device->handle, source->plain, NULL);
        source->plain = VK_NULL_HANDLE;
    }
}

void sb_note_binary_source(struct sb_device *device, VkPipeline pipeline,
                           const struct sb_pipeline_info *info, bool has_sites, VkPipeline plain)
{
    if (loads_sites(device, info)) {
        say(device, "a pipeline that has sites was loaded from binaries, without its SPIR-V; "
                    "delete the application's saved binaries");
        has_sites = true;
    }
    if (!plain &&
        !(device->next.CreatePipelineBinariesKHR && (has_sites || links_sites(device, info))))
        return;
    struct source *source = malloc(sizeof *source);
    if (source) {
        source->plain = plain;
        if (sb_map_put(&device->creation->binary_sources, SB_KEY(pipeline), source))
            return;
    }
    free(source);
    drop_plain_copy(device, &(struct source){plain});
    sb_report_lost_track(device);
}

void sb_forget_binary_source(struct sb_device *device, VkPipeline pipeline)
{
    struct source *source = sb_map_take(&device->creation->binary_sources, SB_KEY(pipeline));
    drop_plain_copy(device, source);
    free(source);
}

void sb_free_binary_records(struct sb_device *device)
{
    for (struct source *source; (source = sb_map_take_any(&device->creation->binary_sources));) {
        drop_plain_copy(device, source);
        free(source);
    }
    while (sb_map_take_any(&device->creation->binaries_with_sites))
        ;
}

static bool may_have_sites(struct sb_device *device, const VkPipelineShaderStageCreateInfo *stage)
{
    const struct sb_code *known = sb_map_get(&device->shaders->modules, SB_KEY(stage->module));
    if (stage->module)
        return known && sb_concerns_pipelines(&device->instance->settings, known->shader);
    if (sb_identifier_of(stage))
        return !sb_is_known_without_sites(device, stage);
    const VkShaderModuleCreateInfo *info =
        sb_find_struct(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    struct sb_code *code = info ? sb_read_code(device, info->pCode, info->codeSize) : NULL;
    bool concerns = code && sb_concerns_pipelines(&device->instance->settings, code->shader);
    sb_release_code(code);
    return concerns;
}

struct inquiry {
    struct sb_arena arena;
    struct sb_device *device;
    const struct sb_pipeline_info *info;
    bool found;
};

static void inquire(void *context)
{
    struct inquiry *inquiry = context;
    size_t size = sb_pipeline_info_size(inquiry->info->sType);
    if (!size)
        return;
    struct sb_stages stages =
        sb_own_stages(&inquiry->arena, sb_copy(&inquiry->arena, inquiry->info, 1, size));
    inquiry->found = links_sites(inquiry->device, inquiry->info);
    SB_EACH (stage, stages)
        inquiry->found = inquiry->found || may_have_sites(inquiry->device, stage);
}

static bool needs_code(struct sb_device *device, const VkPipelineCreateInfoKHR *pipeline)
{
    struct inquiry inquiry = {.device = device, .info = pipeline->pNext};
    bool finished = sb_arena_run(&inquiry.arena, inquire, &inquiry);
    sb_arena_free(&inquiry.arena);
    return inquiry.found || !finished;
}

/* Of the settings that decide what a shader becomes, and which shaders have sites. */
static uint64_t hash_settings(const struct sb_settings *settings)
{
    static const enum sb_setting shaping[] = {
        SB_SETTING_DEBUGGING,   SB_SETTING_BREAKS,   SB_SETTING_SHADERS,
        SB_SETTING_CONSTANT_ID, SB_SETTING_BREAK_AT, SB_SETTING_PRINTF,
        SB_SETTING_ATTRIBUTION, SB_SETTING_SYMBOLS,  SB_SETTING_DRIVER_DEBUG_INFO,
        SB_SETTING_ADDRESSING,  SB_SETTING_LOCALS,   SB_SETTING_CATCH,
        SB_SETTING_REPLACE};
    uint64_t seed = (uint64_t)sb_constant_rule(settings).any_name << 1 | sb_is_controlled(settings);
    uint64_t hash = XXH3_64bits_withSeed(mark, sizeof mark, seed);
    for (size_t i = 0; i < SB_COUNT(shaping); i++) {
        const struct sb_setting_value *value = &settings->values[shaping[i]];
        hash = XXH3_64bits_withSeed(&value->number, sizeof value->number, hash);
        if (value->text)
            hash = XXH3_64bits_withSeed(value->text, strlen(value->text), hash);
        SB_EACH (item, value->list)
            hash = XXH3_64bits_withSeed(*item, strlen(*item), hash);
    }
    return hash;
}

static uint64_t run_salt;

static void choose_run_salt(void)
{
    uint64_t now = sb_os_nanoseconds();
    run_salt = XXH3_64bits_withSeed(&now, sizeof now, sb_os_pid());
}

/* Keys that were equal stay equal, and those that differed still differ. */
static void add_salt(VkPipelineBinaryKeyKHR *key, uint64_t salt)
{
    for (uint32_t i = 0; i < key->keySize; i++)
        key->key[i] ^= (uint8_t)(salt >> i % 8 * 8);
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_GetPipelineKeyKHR(VkDevice device, const VkPipelineCreateInfoKHR *pPipelineCreateInfo,
                     VkPipelineBinaryKeyKHR *pPipelineKey)
{
    static struct sb_once once;
    struct sb_device *self = sb_device_of(device);
    VkResult result = self->next.GetPipelineKeyKHR(device, pPipelineCreateInfo, pPipelineKey);
    if (result != VK_SUCCESS)
        return result;
    if (!pPipelineCreateInfo) {
        self->creation->has_given_global_key = true;
        add_salt(pPipelineKey, hash_settings(&self->instance->settings));
    } else if (needs_code(self, pPipelineCreateInfo)) {
        sb_run_once(&once, choose_run_salt);
        add_salt(pPipelineKey, XXH3_64bits_withSeed(&self->number, sizeof self->number, run_salt));
    }
    return result;
}

static VkResult refuse(VkPipelineBinaryHandlesInfoKHR *binaries, VkResult result)
{
    for (uint32_t i = 0; binaries->pPipelineBinaries && i < binaries->pipelineBinaryCount; i++)
        binaries->pPipelineBinaries[i] = VK_NULL_HANDLE;
    if (!binaries->pPipelineBinaries)
        binaries->pipelineBinaryCount = 0;
    return result;
}

static bool is_marked(const VkPipelineBinaryDataKHR *data)
{
    return data->dataSize > sizeof mark && memcmp(data->pData, mark, sizeof mark) == 0;
}

static void note_binary(struct sb_device *device, VkPipelineBinaryKHR binary)
{
    if (binary && !sb_map_put(&device->creation->binaries_with_sites, SB_KEY(binary), device))
        sb_report_lost_track(device);
}

static VkResult create_from_data(struct sb_device *device, VkPipelineBinaryCreateInfoKHR info,
                                 const VkAllocationCallbacks *allocator,
                                 VkPipelineBinaryHandlesInfoKHR *binaries)
{
    const VkPipelineBinaryDataKHR *given = info.pKeysAndDataInfo->pPipelineBinaryData;
    VkPipelineBinaryKeysAndDataKHR saved = *info.pKeysAndDataInfo;
    VkPipelineBinaryDataKHR *bare = calloc(saved.binaryCount, sizeof *bare);
    if (!bare)
        return refuse(binaries, VK_ERROR_OUT_OF_HOST_MEMORY);
    for (uint32_t i = 0; i < saved.binaryCount; i++) {
        size_t skip = is_marked(&given[i]) ? sizeof mark : 0;
        /* Only the key tells the application that it saved them without the layer. */
        if (!skip && !device->creation->has_given_global_key)
            say(device, "pipeline binaries were loaded without a look at the global key, so any "
                        "sites in them may be lost; delete the application's saved binaries");
        bare[i] =
            (VkPipelineBinaryDataKHR){given[i].dataSize - skip, (char *)given[i].pData + skip};
    }
    saved.pPipelineBinaryData = bare;
    info.pKeysAndDataInfo = &saved;
    VkResult result =
        device->next.CreatePipelineBinariesKHR(device->handle, &info, allocator, binaries);
    free(bare);
    for (uint32_t i = 0;
         binaries->pPipelineBinaries && i < binaries->pipelineBinaryCount && i < saved.binaryCount;
         i++)
        if (is_marked(&given[i]))
            note_binary(device, binaries->pPipelineBinaries[i]);
    return result;
}

static VkResult create_from_pipeline(struct sb_device *device, VkPipelineBinaryCreateInfoKHR info,
                                     const VkAllocationCallbacks *allocator,
                                     VkPipelineBinaryHandlesInfoKHR *binaries)
{
    const struct source *source =
        sb_map_get(&device->creation->binary_sources, SB_KEY(info.pipeline));
    if (source && source->plain) {
        info.pipeline = source->plain;
    } else if (sb_map_get(&device->watches->pipelines, SB_KEY(info.pipeline))) {
        say(device, "binaries of a pipeline were refused, because they would hold this run's "
                    "addresses; leave its shaders out with the setting shaders");
        return refuse(binaries, VK_ERROR_INITIALIZATION_FAILED);
    }
    VkResult result =
        device->next.CreatePipelineBinariesKHR(device->handle, &info, allocator, binaries);
    for (uint32_t i = 0; source && binaries->pPipelineBinaries && i < binaries->pipelineBinaryCount;
         i++)
        note_binary(device, binaries->pPipelineBinaries[i]);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreatePipelineBinariesKHR(
    VkDevice device, const VkPipelineBinaryCreateInfoKHR *pCreateInfo,
    const VkAllocationCallbacks *pAllocator, VkPipelineBinaryHandlesInfoKHR *pBinaries)
{
    struct sb_device *self = sb_device_of(device);
    if (pCreateInfo->pKeysAndDataInfo)
        return create_from_data(self, *pCreateInfo, pAllocator, pBinaries);
    if (pCreateInfo->pipeline)
        return create_from_pipeline(self, *pCreateInfo, pAllocator, pBinaries);
    if (needs_code(self, pCreateInfo->pPipelineCreateInfo))
        return refuse(pBinaries, VK_PIPELINE_BINARY_MISSING_KHR);
    return self->next.CreatePipelineBinariesKHR(device, pCreateInfo, pAllocator, pBinaries);
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_GetPipelineBinaryDataKHR(VkDevice device, const VkPipelineBinaryDataInfoKHR *pInfo,
                            VkPipelineBinaryKeyKHR *pPipelineBinaryKey,
                            size_t *pPipelineBinaryDataSize, void *pPipelineBinaryData)
{
    struct sb_device *self = sb_device_of(device);
    if (!sb_map_get(&self->creation->binaries_with_sites, SB_KEY(pInfo->pipelineBinary)))
        return self->next.GetPipelineBinaryDataKHR(device, pInfo, pPipelineBinaryKey,
                                                   pPipelineBinaryDataSize, pPipelineBinaryData);
    bool has_room = pPipelineBinaryData && *pPipelineBinaryDataSize > sizeof mark;
    size_t size = has_room ? *pPipelineBinaryDataSize - sizeof mark : 0;
    VkResult result = self->next.GetPipelineBinaryDataKHR(
        device, pInfo, pPipelineBinaryKey, &size,
        has_room ? (char *)pPipelineBinaryData + sizeof mark : NULL);
    *pPipelineBinaryDataSize = size + sizeof mark;
    if (result != VK_SUCCESS || !pPipelineBinaryData)
        return result;
    if (!has_room)
        return VK_ERROR_NOT_ENOUGH_SPACE_KHR;
    memcpy(pPipelineBinaryData, mark, sizeof mark);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_ReleaseCapturedPipelineDataKHR(
    VkDevice device, const VkReleaseCapturedPipelineDataInfoKHR *pInfo,
    const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    drop_plain_copy(self, sb_map_get(&self->creation->binary_sources, SB_KEY(pInfo->pipeline)));
    return self->next.ReleaseCapturedPipelineDataKHR(device, pInfo, pAllocator);
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyPipelineBinaryKHR(VkDevice device,
                                                       VkPipelineBinaryKHR pipelineBinary,
                                                       const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    sb_map_take(&self->creation->binaries_with_sites, SB_KEY(pipelineBinary));
    self->next.DestroyPipelineBinaryKHR(device, pipelineBinary, pAllocator);
}
