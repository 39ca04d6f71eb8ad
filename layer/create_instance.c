/* An instance's life: creation, messengers, destruction and the process's exit. */
#include "layer/common/chain.h"
#include "layer/debugger/control_thread.h"
#include "layer/debugger/debugger_control.h"
#include "layer/device/device.h"
#include "layer/device/tools.h"
#include "layer/hits/pending_events.h"
#include "layer/hits/traces.h"
#include "layer/queue/completion.h"
#include "layer/settings/policy.h"
#include "layer/settings/sources.h"
#include "layer/settings/trace_requests.h"
#include "layer/shaders/breakpoint_reports.h"
#include "layer/shaders/breakpoint_states.h"
#include "layer/shaders/module_reports.h"
#include "layer/shaders/symbols.h"
#include "layer/shaders/trace_reports.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vk_layer.h>

/* One allocation, so that no part can fail to be made. */
struct whole_instance {
    struct sb_instance instance;
    struct sb_breakpoint_states breakpoints;
};

static VkLayerInstanceCreateInfo *find_link(const VkInstanceCreateInfo *info)
{
    const VkLayerInstanceCreateInfo *link = (const void *)info;
    do
        link = sb_find_struct(link->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (link && link->function != VK_LAYER_LINK_INFO);
    /* The loader's own struct, which it asks each layer to advance. */
    return (VkLayerInstanceCreateInfo *)link;
}

static void configure(struct sb_instance *self, const VkInstanceCreateInfo *info)
{
    /* Naming the layer loads it despite this variable, so the layer has to obey it itself. */
    self->active = !sb_os_has_variable("VK_SHADERBREAK_DISABLE");
    const VkApplicationInfo *application = info->pApplicationInfo;
    self->api_version =
        application && application->apiVersion ? application->apiVersion : VK_API_VERSION_1_0;
    if (application && application->pApplicationName)
        (void)snprintf(self->application, sizeof self->application, "%s",
                       application->pApplicationName);

    self->pid = sb_os_pid();
    self->lock.rank = SB_RANK_INSTANCE;
    self->breakpoints->lock.rank = SB_RANK_BREAKPOINTS;
    sb_outlets_init(&self->outlets, &self->settings);
    if (!self->active)
        return;
    bool loaded = sb_load_settings(&self->settings, info);
    if (sb_is_controlled(&self->settings)) {
        self->outlets.has_debugger = sb_has_debugger;
        self->outlets.tell_debugger = sb_tell_debugger;
    }
    sb_open_outlets(&self->outlets, info);
    sb_join_debugger_control(self);
    if (!loaded)
        sb_report_setting(&self->outlets, "there was no memory to read all the settings");
    SB_EACH (warning, self->settings.warnings)
        sb_report_setting(&self->outlets, *warning);
    self->symbols = sb_open_symbols(&self->outlets);
}

static void free_instance(struct sb_instance *self)
{
    sb_leave_debugger_control(self);
    sb_close_symbols(self->symbols);
    sb_close_outlets(&self->outlets);
    sb_free_trace_requests(&self->settings);
    sb_arena_free(&self->settings.arena);
    sb_arena_free(&self->breakpoints->arena);
    free(self);
}

struct extending {
    struct sb_arena arena;
    VkInstanceCreateInfo info;
    bool raise;
};

/* Device addresses need two instance extensions under Vulkan 1.0. Under 1.1 some drivers offer them
 * only as part of 1.2, and which driver it will be is not known yet. */
static void extend(void *context)
{
    struct extending *extending = context;
    VkInstanceCreateInfo *info = &extending->info;
    if (extending->raise) {
        VkApplicationInfo *application =
            sb_copy(&extending->arena, info->pApplicationInfo, 1, sizeof *application);
        application->apiVersion = VK_API_VERSION_1_2;
        info->pApplicationInfo = application;
        return;
    }
    sb_add_name(&extending->arena, &info->ppEnabledExtensionNames, &info->enabledExtensionCount,
                VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
    sb_add_name(&extending->arena, &info->ppEnabledExtensionNames, &info->enabledExtensionCount,
                VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME);
}

static VkResult create_below(struct sb_instance *self, const VkInstanceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link = find_link(info);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    VkLayerInstanceLink *below = link->u.pLayerInfo->pNext;
    self->next.GetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)self->next.GetInstanceProcAddr(NULL, "vkCreateInstance");
    self->capture_layer = sb_capture_layer_in(link->u.pLayerInfo);

    if (self->active && !self->capture_layer && self->api_version < VK_API_VERSION_1_2 &&
        sb_watches_anything(&self->settings)) {
        struct extending extending = {.info = *info,
                                      .raise = self->api_version >= VK_API_VERSION_1_1};
        link->u.pLayerInfo = below;
        bool created = sb_arena_run(&extending.arena, extend, &extending) &&
                       create(&extending.info, allocator, instance) == VK_SUCCESS;
        sb_arena_free(&extending.arena);
        if (created) {
            self->raised_from_1_1 = extending.raise;
            self->extended_for_1_0 = !extending.raise;
            if (extending.raise)
                self->api_version = VK_API_VERSION_1_2;
            return VK_SUCCESS;
        }
    }
    link->u.pLayerInfo = below;
    return create(info, allocator, instance);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateInstance(const VkInstanceCreateInfo *pCreateInfo,
                                                 const VkAllocationCallbacks *pAllocator,
                                                 VkInstance *pInstance)
{
    struct whole_instance *whole = calloc(1, sizeof *whole);
    if (!whole)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    struct sb_instance *self = &whole->instance;
    self->breakpoints = &whole->breakpoints;
    self->has_allocator = pAllocator;
    configure(self, pCreateInfo);
    VkResult result = create_below(self, pCreateInfo, pAllocator, pInstance);
    if (result != VK_SUCCESS) {
        free_instance(self);
        return result;
    }

    self->handle = *pInstance;
#define LOAD(name)                                                                                 \
    self->next.name = (PFN_vk##name)self->next.GetInstanceProcAddr(self->handle, "vk" #name);
    SB_EVERY_INSTANCE_HOOK(LOAD)
    SB_INSTANCE_CALLS(LOAD)
    sb_remove_messenger(&self->outlets, VK_NULL_HANDLE);
    sb_register(&sb_instances, &self->registration, SB_PARENT_KEY(self->handle), self);
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyInstance(VkInstance instance,
                                              const VkAllocationCallbacks *pAllocator)
{
    struct sb_instance *self =
        instance ? sb_unregister(&sb_instances, SB_PARENT_KEY(instance)) : NULL;
    if (!self)
        return;
    sb_report_unmatched_breakpoints(self);
    sb_report_unmatched_globs(self);
    sb_report_idle_trace_requests(self);
    self->next.DestroyInstance(instance, pAllocator);
    free_instance(self);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateDebugUtilsMessengerEXT(
    VkInstance instance, const VkDebugUtilsMessengerCreateInfoEXT *pCreateInfo,
    const VkAllocationCallbacks *pAllocator, VkDebugUtilsMessengerEXT *pMessenger)
{
    struct sb_instance *self = sb_instance_of(instance);
    VkResult result =
        self->next.CreateDebugUtilsMessengerEXT(instance, pCreateInfo, pAllocator, pMessenger);
    if (result == VK_SUCCESS)
        sb_add_messenger(&self->outlets, *pMessenger, pCreateInfo);
    return result;
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyDebugUtilsMessengerEXT(VkInstance instance,
                                                            VkDebugUtilsMessengerEXT messenger,
                                                            const VkAllocationCallbacks *pAllocator)
{
    struct sb_instance *self = sb_instance_of(instance);
    /* Vulkan forbids any other call on the instance's children meanwhile, so no lock is needed. */
    for (struct sb_device *device = self->devices; messenger && device; device = device->sibling)
        sb_collect(device, SB_MESSENGER_ENDS);
    sb_remove_messenger(&self->outlets, messenger);
    self->next.DestroyDebugUtilsMessengerEXT(instance, messenger, pAllocator);
}

/* At exit the driver and the application may be half torn down, so this calls neither. */
static bool report_hits(struct sb_device *device)
{
    while (sb_is_courier_busy(device))
        sb_nap();
    if (!sb_lock_device_at_exit(device))
        return false;
    struct sb_readback readback = {
        .device = device, .read_all = true, .unfinished = true, .flush_all = true};
    bool read = sb_read_hits(&readback);
    sb_collect_traces(&readback);
    sb_unlock(&device->lock);
    sb_deliver_hits(&readback);
    return read;
}

static void report_devices(struct sb_instance *instance)
{
    /* Keeps other threads from freeing a device under us. */
    if (!sb_try_lock(&instance->lock, SB_EXIT_PATIENCE_MS))
        return;
    for (struct sb_device *device = instance->devices; device; device = device->sibling)
        if (device->watches->count && !report_hits(device))
            sb_report(&instance->outlets, sb_now(device),
                      &(struct sb_event){SB_EVENT_SHADER,
                                         .shader.reason = "the process is exiting, and its last "
                                                          "hits, if any, can no longer be read"});
    sb_unlock(&instance->lock);
}

static void report_instance(void *instance)
{
    struct sb_instance *self = instance;
    /* A forked child has a copy of this state, but the reports are its parent's to make. */
    if (self->pid != sb_os_pid())
        return;
    sb_set_audience(SB_NO_MESSENGERS);
    report_devices(self);
    sb_report_unmatched_breakpoints(self);
    sb_report_unmatched_globs(self);
    sb_report_idle_trace_requests(self);
    sb_set_audience(SB_EVERYONE);
}

/* The library is never unloaded, so this runs when the process exits. */
SB_AT_UNLOAD(at_exit)
{
    sb_forget_held_ranks();
    sb_visit_registry(&sb_instances, report_instance);
    sb_abandon_control();
}
