/* Makes and destroys a device, with all its parts. */
#include "layer/commands/buffers.h"
#include "layer/commands/command_buffers.h"
#include "layer/commands/queues.h"
#include "layer/common/chain.h"
#include "layer/contexts/descriptor_counts.h"
#include "layer/contexts/pushing.h"
#include "layer/contexts/watch.h"
#include "layer/debugger/debugger_control.h"
#include "layer/device/memory.h"
#include "layer/dispatch.h"
#include "layer/hits/locations.h"
#include "layer/hits/pause.h"
#include "layer/hits/pending_events.h"
#include "layer/hits/traces.h"
#include "layer/pipelines/deferral.h"
#include "layer/pipelines/depth_state.h"
#include "layer/pipelines/pipeline_binaries.h"
#include "layer/pipelines/rebuilds.h"
#include "layer/pipelines/shader_objects.h"
#include "layer/pipelines/state.h"
#include "layer/queue/completion.h"
#include "layer/settings/policy.h"
#include "layer/shaders/breakpoint_reports.h"
#include "layer/shaders/code.h"
#include "layer/shaders/identifiers.h"
#include "layer/shaders/module_reports.h"
#include "layer/shaders/trace_reports.h"

#include <stdlib.h>
#include <utlist.h>
#include <vulkan/vk_layer.h>

/* One allocation, so that no part can fail to be made. */
struct whole_device {
    struct sb_device device;
    struct sb_memory memory;
    struct sb_watches watches;
    struct sb_queues queues;
    struct sb_device_shaders shaders;
    struct sb_creation_state creation;
    struct sb_deliveries deliveries;
    struct sb_pause pause;
    struct sb_counted_layouts layouts;
};

struct creation {
    struct sb_arena arena;
    struct sb_device *device;
    VkPhysicalDevice physical_handle;
    struct sb_physical_device physical;
    VkDeviceCreateInfo info;
    bool has_allocator;
};

static void plan(void *context)
{
    struct creation *creation = context;
    const struct sb_instance *instance = creation->device->instance;
    sb_inspect_physical_device(&creation->arena, instance, creation->physical_handle,
                               &creation->physical);
    creation->device->traits = sb_driver_traits_of(&creation->physical, &creation->info);
    if (!sb_watches_anything(&instance->settings))
        return;
    struct sb_tool_advice *advice = &creation->device->tool_advice;
    if (sb_is_captured(&creation->arena, instance, &creation->physical, advice))
        creation->device->abilities.obstacle = advice->text;
    else
        creation->device->abilities =
            sb_request_features(&creation->arena, instance, &creation->physical, &creation->info);
}

static VkLayerDeviceCreateInfo *find_link(const VkDeviceCreateInfo *info)
{
    const VkLayerDeviceCreateInfo *link = (const void *)info;
    do
        link = sb_find_struct(link->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (link && link->function != VK_LAYER_LINK_INFO);
    return (VkLayerDeviceCreateInfo *)link;
}

static VkResult create_below(struct creation *creation, const VkDeviceCreateInfo *original,
                             const VkAllocationCallbacks *allocator, VkDevice *device)
{
    struct sb_device *self = creation->device;
    if (!find_link(original))
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerDeviceLink *link = find_link(original)->u.pLayerInfo;
    self->next.GetDeviceProcAddr = link->pfnNextGetDeviceProcAddr;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->pfnNextGetInstanceProcAddr(
        self->instance->handle, "vkCreateDevice");

    if (sb_can_report(self)) {
        find_link(&creation->info)->u.pLayerInfo = link->pNext;
        if (create(creation->physical_handle, &creation->info, allocator, device) == VK_SUCCESS)
            return VK_SUCCESS;
        self->abilities.obstacle = "the driver refused the features that shaderbreak needs";
    }
    find_link(original)->u.pLayerInfo = link->pNext;
    return create(creation->physical_handle, original, allocator, device);
}

static void start(struct sb_device *self, const struct creation *creation)
{
    static atomic_uint devices_made;
    struct sb_instance *instance = self->instance;
    const VkDeviceCreateInfo *info = &creation->info;
    self->number = ++devices_made;
    self->queues->has_several =
        info->queueCreateInfoCount > 1 ||
        (info->queueCreateInfoCount && info->pQueueCreateInfos->queueCount > 1);
    self->creation->can_order_depth_access = sb_can_order_depth_access(info);
    sb_start_shader_objects(self, &creation->physical, info);
    sb_memory_init(self, creation->physical_handle, info);
    if (!sb_start_pausing(self, &creation->physical))
        self->abilities.obstacle = "there is no host-visible memory for its control block";
    sb_start_buffers(self);
    sb_start_pushing(self, &creation->physical, info);
    sb_start_variants(self, info, creation->has_allocator);

    sb_lock(&instance->lock);
    LL_PREPEND2(instance->devices, self, sibling);
    sb_unlock(&instance->lock);
    sb_control_new_device(self);

    const VkPhysicalDeviceProperties *properties = &creation->physical.properties;
    const struct sb_setting_value *break_at = &instance->settings.values[SB_SETTING_BREAK_AT];
    const struct sb_setting_value *shaders = &instance->settings.values[SB_SETTING_SHADERS];
    struct sb_device_event event = {*instance->application ? instance->application : NULL,
                                    properties->deviceName,
                                    creation->physical.driver,
                                    properties->vendorID,
                                    properties->deviceID,
                                    properties->apiVersion,
                                    {break_at->list.items, break_at->list.count},
                                    {shaders->list.items, shaders->list.count},
                                    instance->settings.breakpoints,
                                    sb_can_report(self) && self->abilities.import_alignment};
    sb_log(&instance->outlets, sb_now(self), &(struct sb_event){SB_EVENT_DEVICE, .device = event});
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateDevice(VkPhysicalDevice physicalDevice,
                                               const VkDeviceCreateInfo *pCreateInfo,
                                               const VkAllocationCallbacks *pAllocator,
                                               VkDevice *pDevice)
{
    struct whole_device *whole = calloc(1, sizeof *whole);
    if (!whole)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    struct sb_device *self = &whole->device;
    *self = (struct sb_device){.instance = sb_instance_of(physicalDevice),
                               .abilities.obstacle = "the settings turn breaks off",
                               .memory = &whole->memory,
                               .shaders = &whole->shaders,
                               .creation = &whole->creation,
                               .deliveries = &whole->deliveries,
                               .layouts = &whole->layouts,
                               .lock.rank = SB_RANK_DEVICE,
                               .watches = &whole->watches,
                               .queues = &whole->queues,
                               .pause = &whole->pause};
    whole->deliveries.lock.rank = SB_RANK_DELIVERIES;
    struct creation creation = {.device = self,
                                .physical_handle = physicalDevice,
                                .info = *pCreateInfo,
                                .has_allocator = pAllocator};
    if (self->instance->active && !sb_arena_run(&creation.arena, plan, &creation))
        self->abilities.obstacle = creation.arena.failure;

    VkResult result = create_below(&creation, pCreateInfo, pAllocator, pDevice);
    if (result == VK_SUCCESS) {
        self->handle = *pDevice;
        sb_load_commands(self);
        sb_hide_added_commands(self, physicalDevice, pCreateInfo,
                               sb_can_report(self) ? &creation.info : pCreateInfo);
        sb_register(&sb_devices, &self->registration, SB_PARENT_KEY(self->handle), self);
        start(self, &creation);
    } else {
        free(self);
    }
    sb_arena_free(&creation.arena);
    return result;
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyDevice(VkDevice device,
                                            const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = device ? sb_device_of(device) : NULL;
    if (!self)
        return;
    sb_stop_variants(self);
    sb_unregister(&sb_devices, SB_PARENT_KEY(device));
    struct sb_instance *instance = self->instance;
    sb_lock(&instance->lock);
    LL_DELETE2(instance->devices, self, sibling);
    bool was_last = !instance->devices;
    sb_unlock(&instance->lock);
    sb_join_courier(self);
    sb_collect(self, SB_DEVICE_ENDS);
    /* By vkDestroyInstance the messengers are gone. A device with no shaders was only a trial. */
    if (was_last && self->shaders->has_seen_any) {
        sb_report_unmatched_breakpoints(instance);
        sb_report_unmatched_globs(instance);
        sb_report_idle_trace_requests(instance);
    }
    if (!self->lost)
        sb_log(&instance->outlets, sb_now(self), &(struct sb_event){.kind = SB_EVENT_END});

    /* The application may have leaked any of these. */
    sb_free_queues(self);
    sb_free_command_pools(self);
    sb_free_shader_objects(self);
    sb_free_deferrals(self);
    sb_free_binary_records(self);
    sb_free_identifiers(self);
    for (struct sb_pipeline *pipeline; (pipeline = sb_map_take_any(&self->watches->pipelines));)
        sb_end_pipeline(self, pipeline);
    for (struct sb_code *code; (code = sb_map_take_any(&self->shaders->modules));)
        sb_release_code(code);
    while (sb_map_take_any(&self->said))
        ;
    sb_free_parked(self->deliveries->parked);
    sb_free_traces(self);
    sb_free_locations(self);
    sb_free_counted_layouts(self);
    sb_stop_buffers(self);
    sb_stop_pausing(self);
    sb_stop_pushing(self);
    sb_free_watches(self, self->watches->orphans);
    sb_memory_free(self);

    self->next.DestroyDevice(device, pAllocator);
    free(self->variants);
    free(self);
}
