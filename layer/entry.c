/* What the loader calls first, and the choice of which hooks to hand out. */
#include "layer/entry.h"

#include "layer/commands/push_hooks.h"
#include "layer/contexts/pushing.h"
#include "layer/device/device.h"
#include "layer/dispatch.h"
#include "layer/variants/held_objects.h"

#include <string.h>
#include <vulkan/vk_layer.h>

struct hook {
    const char *name;
    PFN_vkVoidFunction function;
};

#define HOOK(...) {SB_COMMAND_NAME(__VA_ARGS__), (PFN_vkVoidFunction)SB_NAMED(sb_, __VA_ARGS__)},
static const struct hook instance_life_hooks[] = {SB_INSTANCE_LIFE_HOOKS(HOOK){0}};
static const struct hook instance_hooks[] = {SB_INSTANCE_HOOKS(HOOK){0}};
static const struct hook tool_hooks[] = {SB_TOOL_HOOKS(HOOK){0}};
static const struct hook device_life_hooks[] = {SB_DEVICE_LIFE_HOOKS(HOOK){0}};
static const struct hook shader_hooks[] = {SB_SHADER_HOOKS(HOOK){0}};
static const struct hook catch_hooks[] = {SB_CATCH_HOOKS(HOOK){0}};
static const struct hook tracking_hooks[] = {SB_TRACKING_HOOKS(HOOK) SB_ACTION_COMMANDS(HOOK){0}};

static PFN_vkVoidFunction find(const struct hook *hooks, const char *name)
{
    for (; hooks->name; hooks++)
        if (strcmp(hooks->name, name) == 0)
            return hooks->function;
    return NULL;
}

static PFN_vkVoidFunction find_device_hook(const char *name, bool active, bool tracking)
{
    PFN_vkVoidFunction hook = find(device_life_hooks, name);
    if (!hook && active)
        hook = find(shader_hooks, name);
    if (!hook && tracking)
        hook = find(tracking_hooks, name);
    return hook;
}

static bool sounds_like_an_action(const char *name)
{
    static const char *const prefixes[] = {"vkCmdDraw", "vkCmdDispatch", "vkCmdTraceRays"};
    for (size_t i = 0; i < SB_COUNT(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL sb_GetDeviceProcAddr(VkDevice device, const char *pName)
{
    struct sb_device *self = sb_device_of(device);
    PFN_vkVoidFunction next = self->next.GetDeviceProcAddr(device, pName);
    if (!next || sb_hides_command(self, pName))
        return NULL;
    PFN_vkVoidFunction hook = find_device_hook(pName, self->instance->active, sb_can_report(self));
    if (self->variants && sb_find_holding_hook(pName))
        return sb_find_holding_hook(pName);
    if (self->instance->settings.checks && sb_can_report(self) && find(catch_hooks, pName))
        return find(catch_hooks, pName);
    if (self->pushing && sb_find_push_hook(pName))
        return sb_find_push_hook(pName);
    if (!hook && sounds_like_an_action(pName))
        self->has_unknown_actions = true;
    return hook ? hook : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL sb_GetInstanceProcAddr(VkInstance instance,
                                                                const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)sb_GetInstanceProcAddr;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)sb_CreateInstance;
    PFN_vkVoidFunction hook = find(instance_life_hooks, name);
    const struct sb_instance *self = instance ? sb_instance_of(instance) : NULL;
    if (hook || !self)
        return hook;
    if (self->active && find(tool_hooks, name))
        return find(tool_hooks, name);

    PFN_vkVoidFunction next = self->next.GetInstanceProcAddr(instance, name);
    if (self->active)
        hook = find(instance_hooks, name);
    if (!hook && self->active && sb_wants_variants(&self->settings))
        hook = sb_find_holding_hook(name);
    if (!hook && self->active && self->settings.checks)
        hook = find(catch_hooks, name);
    if (!hook && self->active && sb_wants_pushing(self))
        hook = sb_find_push_hook(name);
    /* The loader asks here for the device commands of VK_EXT_debug_utils. */
    if (!hook)
        hook = find_device_hook(name, self->active, self->active);
    return hook && next ? hook : next;
}

SB_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = sb_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = sb_GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
