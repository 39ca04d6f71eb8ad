/* Shader object creation: sends edited copies down, and plain ones if the driver refuses those. */
#include "layer/pipelines/shader_objects.h"

#include "layer/common/chain.h"
#include "layer/pipelines/shader_binaries.h"
#include "layer/pipelines/stage.h"
#include "layer/queue/completion.h"
#include "layer/settings/policy.h"

#include <stdlib.h>
#include <string.h>

struct creation {
    struct sb_arena arena;
    struct sb_device *device;
    uint32_t count; /* of those that go down */
    const VkShaderCreateInfoEXT *originals;
    VkShaderCreateInfoEXT *plain; /* the originals, with our binaries turned back into SPIR-V */
    VkShaderCreateInfoEXT *edited;
    struct sb_stage_plan *plans;
    const char *refusal; /* why the binary at `count` cannot be used */
    bool has_edits;
};

static void unpack_binaries(void *context)
{
    struct creation *creation = context;
    struct sb_arena *arena = &creation->arena;
    VkShaderCreateInfoEXT *plain = creation->plain =
        sb_copy(arena, creation->originals, creation->count, sizeof *plain);
    for (uint32_t i = 0; i < creation->count; i++) {
        /* On a device that reports nothing, a driver's binary has no site to lose. */
        if (plain[i].codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT &&
            (sb_can_report(creation->device) || sb_is_packed_shader(&plain[i])))
            creation->refusal = sb_unpack_shader(arena, creation->device, &plain[i]);
        if (creation->refusal)
            creation->count = i;
    }
    /* The first null handle names the bad binary, so those before it are made, as they can be. */
    for (uint32_t i = 0; creation->refusal && i < creation->count; i++)
        plain[i].flags &= ~(uint32_t)VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
    creation->edited = sb_copy(arena, plain, creation->count, sizeof *plain);
    creation->plans = sb_alloc(arena, creation->count, sizeof *creation->plans);
}

/* True if the code was replaced. */
static bool plan_shader(struct creation *creation, uint32_t index)
{
    VkShaderCreateInfoEXT *info = &creation->edited[index];
    if (info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
        return false;
    struct sb_stage_route route = {.editable = true};
    if (creation->device->abilities.has_protected_queues)
        route.obstacle = "the device has protected queues, and any shader object may run on them";
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = info->codeSize,
                                     .pCode = info->pCode};
    VkPipelineShaderStageCreateInfo as_stage = {.pNext = &code,
                                                .stage = info->stage,
                                                .pName = info->pName,
                                                .pSpecializationInfo = info->pSpecializationInfo};
    struct sb_stage_plan *plan = &creation->plans[index];
    plan->wants_words = true;
    sb_plan_stage(&creation->arena, creation->device, route, &as_stage, plan);
    if (!plan->words.count)
        return false;
    info->pCode = plan->words.items;
    info->codeSize = plan->words.count * sizeof *plan->words.items;
    info->pSpecializationInfo = as_stage.pSpecializationInfo;
    return true;
}

static VkResult create_below(struct creation *creation, const VkAllocationCallbacks *allocator,
                             VkShaderEXT *shaders)
{
    struct sb_device *device = creation->device;
    for (uint32_t i = 0; i < creation->count; i++)
        creation->has_edits |= plan_shader(creation, i);
    VkResult result = device->next.CreateShadersEXT(device->handle, creation->count,
                                                    creation->edited, allocator, shaders);
    if (result >= 0 || !creation->has_edits)
        return result;
    for (uint32_t i = 0; i < creation->count; i++) {
        device->next.DestroyShaderEXT(device->handle, shaders[i], allocator);
        if (creation->plans[i].words.count)
            sb_abandon_stage(&creation->plans[i], SB_DRIVER_REFUSED);
    }
    return device->next.CreateShadersEXT(device->handle, creation->count, creation->plain,
                                         allocator, shaders);
}

/* Also for a shader with no site: linked shaders load together, and a later run may add one. */
static void keep_binary(struct sb_device *device, const VkShaderCreateInfoEXT *info,
                        VkShaderEXT shader)
{
    if (!shader || info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
        return;
    struct sb_shader_binary *binary = sb_pack_shader(device, info);
    if (binary && !sb_map_put(&device->shader_binaries, SB_KEY(shader), binary))
        free(binary);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateShadersEXT(VkDevice device, uint32_t createInfoCount,
                                                   const VkShaderCreateInfoEXT *pCreateInfos,
                                                   const VkAllocationCallbacks *pAllocator,
                                                   VkShaderEXT *pShaders)
{
    struct sb_device *self = sb_device_of(device);
    struct creation creation = {
        .device = self, .count = createInfoCount, .originals = pCreateInfos};
    if (!sb_arena_run(&creation.arena, unpack_binaries, &creation)) {
        sb_arena_free(&creation.arena);
        sb_report_lost_track(self);
        return self->next.CreateShadersEXT(device, createInfoCount, pCreateInfos, pAllocator,
                                           pShaders);
    }
    for (uint32_t i = 0; i < createInfoCount; i++)
        pShaders[i] = VK_NULL_HANDLE;
    VkResult result = creation.count ? create_below(&creation, pAllocator, pShaders) : VK_SUCCESS;
    for (uint32_t i = 0; i < creation.count; i++) {
        if (creation.has_edits || sb_watches_anything(&self->instance->settings))
            keep_binary(self, &creation.plain[i], pShaders[i]);
        struct sb_watch *watch = sb_finish_stage(self, &creation.plans[i], pShaders[i]);
        if (watch)
            sb_add_shader_object(self, pShaders[i], watch);
    }
    sb_arena_free(&creation.arena);
    if (result != VK_SUCCESS || !creation.refusal)
        return result;
    sb_report_shader(self, &(struct sb_shader_event){.reason = creation.refusal});
    return VK_INCOMPATIBLE_SHADER_BINARY_EXT;
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyShaderEXT(VkDevice device, VkShaderEXT shader,
                                               const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    free(sb_map_take(&self->shader_binaries, SB_KEY(shader)));
    struct sb_pipeline *watched = sb_map_take(&self->shader_objects, SB_KEY(shader));
    if (watched) {
        sb_collect_last(self, watched);
        sb_end_pipeline(self, watched);
    }
    self->next.DestroyShaderEXT(device, shader, pAllocator);
}

void sb_start_shader_objects(struct sb_device *device, const struct sb_physical_device *physical,
                             const VkDeviceCreateInfo *info)
{
    const struct sb_instance *instance = device->instance;
    if (!physical->handle ||
        !sb_lists_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                       VK_EXT_SHADER_OBJECT_EXTENSION_NAME))
        return;
    VkPhysicalDeviceShaderObjectPropertiesEXT objects = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &objects};
    PFN_vkGetPhysicalDeviceProperties2 query = instance->api_version >= VK_API_VERSION_1_1
                                                   ? instance->next.GetPhysicalDeviceProperties2
                                                   : instance->next.GetPhysicalDeviceProperties2KHR;
    if (query)
        query(physical->handle, &properties);
    memcpy(device->shader_binary_uuid, objects.shaderBinaryUUID, VK_UUID_SIZE);
}

void sb_free_shader_objects(struct sb_device *device)
{
    for (struct sb_pipeline *watched; (watched = sb_map_take_any(&device->shader_objects));)
        sb_end_pipeline(device, watched);
    for (struct sb_shader_binary *binary; (binary = sb_map_take_any(&device->shader_binaries));)
        free(binary);
}
