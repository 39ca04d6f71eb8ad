#include "layer/pipelines/shader_objects.h"

#include "layer/common/chain.h"
#include "layer/contexts/push_layouts.h"
#include "layer/contexts/watch.h"
#include "layer/pipelines/create.h"
#include "layer/pipelines/rebuilds.h"
#include "layer/pipelines/shader_binaries.h"
#include "layer/pipelines/state.h"
#include "layer/queue/completion.h"
#include "layer/settings/policy.h"

#include <stdlib.h>
#include <string.h>

/* The create infos as they would go down with no site in them. */
struct plain_infos {
    struct sb_arena arena;
    struct sb_device *device;
    uint32_t count; /* of those that go down */
    const VkShaderCreateInfoEXT *items;
    const struct sb_push_layout **push_layouts;
    const char *refusal; /* why the binary at `count` cannot be used */
};

/* Turns our binaries back into SPIR-V, and makes room for the pushed address. */
static void make_plain(void *context)
{
    struct plain_infos *plain = context;
    struct sb_device *device = plain->device;
    VkShaderCreateInfoEXT *infos =
        sb_copy(&plain->arena, plain->items, plain->count, sizeof *infos);
    plain->items = infos;
    plain->push_layouts = sb_alloc(&plain->arena, plain->count, sizeof(struct sb_push_layout *));
    for (uint32_t i = 0; i < plain->count; i++) {
        if (device->pushing && !(infos[i].flags & VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT)) {
            plain->push_layouts[i] = sb_layout_of_ranges(device, infos[i].pPushConstantRanges,
                                                         infos[i].pushConstantRangeCount);
            sb_extend_ranges(&plain->arena, device->pushing, &infos[i].pPushConstantRanges,
                             &infos[i].pushConstantRangeCount);
        }
        /* On a device that reports nothing, a driver's binary has no site to lose. */
        if (infos[i].codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT &&
            (sb_can_report(device) || sb_is_packed_shader(&infos[i])))
            plain->refusal = sb_unpack_shader(&plain->arena, device, &infos[i]);
        if (plain->refusal)
            plain->count = i;
    }
    /* The first null handle names the bad binary, so those before it are made, as they can be. */
    for (uint32_t i = 0; plain->refusal && i < plain->count; i++)
        infos[i].flags &= ~(uint32_t)VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
}

/* Also for a shader with no site: linked shaders load together, and a later run may add one. */
static void keep_binary(struct sb_device *device, const VkShaderCreateInfoEXT *info,
                        VkShaderEXT shader)
{
    if (!shader || info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
        return;
    struct sb_shader_binary *binary = sb_pack_shader(device, info);
    if (binary && !sb_map_put(&device->creation->shader_binaries, SB_KEY(shader), binary))
        free(binary);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateShadersEXT(VkDevice device, uint32_t createInfoCount,
                                                   const VkShaderCreateInfoEXT *pCreateInfos,
                                                   const VkAllocationCallbacks *pAllocator,
                                                   VkShaderEXT *pShaders)
{
    struct sb_device *self = sb_device_of(device);
    for (uint32_t i = 0; i < createInfoCount; i++)
        pShaders[i] = VK_NULL_HANDLE;
    struct plain_infos plain = {.device = self, .count = createInfoCount, .items = pCreateInfos};
    if (!sb_arena_run(&plain.arena, make_plain, &plain)) {
        sb_arena_free(&plain.arena);
        /* A shader that kept its ranges would not be compatible with the others. */
        if (self->pushing)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        sb_report_lost_track(self);
        return self->next.CreateShadersEXT(device, createInfoCount, pCreateInfos, pAllocator,
                                           pShaders);
    }
    struct sb_creation creation = {VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                   self,
                                   VK_NULL_HANDLE,
                                   plain.count,
                                   plain.items,
                                   pAllocator,
                                   .shaders = pShaders,
                                   .push_layouts = plain.push_layouts};
    VkResult result = plain.count ? sb_create(&creation) : VK_SUCCESS;
    sb_add_recipes(self, creation.kept);
    if (creation.is_edited || sb_watches_anything(&self->instance->settings))
        for (uint32_t i = 0; i < plain.count; i++)
            keep_binary(self, &plain.items[i], pShaders[i]);
    sb_arena_free(&plain.arena);
    if (result != VK_SUCCESS || !plain.refusal)
        return result;
    sb_report_shader(self, &(struct sb_shader_event){.reason = plain.refusal});
    return VK_INCOMPATIBLE_SHADER_BINARY_EXT;
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyShaderEXT(VkDevice device, VkShaderEXT shader,
                                               const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    sb_forget_recipe(self, VK_OBJECT_TYPE_SHADER_EXT, SB_KEY(shader));
    if (self->pushing)
        sb_forget_stray(self->pushing, SB_KEY(shader));
    free(sb_map_take(&self->creation->shader_binaries, SB_KEY(shader)));
    struct sb_pipeline *watched = sb_map_take(&self->watches->shader_objects, SB_KEY(shader));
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
    memcpy(device->creation->shader_binary_uuid, objects.shaderBinaryUUID, VK_UUID_SIZE);
}

void sb_free_shader_objects(struct sb_device *device)
{
    for (struct sb_pipeline *watched;
         (watched = sb_map_take_any(&device->watches->shader_objects));)
        sb_end_pipeline(device, watched);
    for (struct sb_shader_binary *binary;
         (binary = sb_map_take_any(&device->creation->shader_binaries));)
        free(binary);
}
