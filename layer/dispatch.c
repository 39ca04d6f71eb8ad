#include "layer/dispatch.h"

#include "layer/common/chain.h"

#include <string.h>

#define ROW(command, provider) {command, provider},
static const struct {
    const char *command, *provider;
} added[] = {SB_ADDED_COMMANDS(ROW)};
_Static_assert(SB_COUNT(added) <= 64, "hidden_commands has a bit for each row");

void sb_load_commands(struct sb_device *device)
{
    struct sb_device_commands *next = &device->next;
    PFN_vkGetDeviceProcAddr get = next->GetDeviceProcAddr;
#define LOAD(...)                                                                                  \
    next->SB_FIRST(__VA_ARGS__, unused) =                                                          \
        (SB_NAMED(PFN_vk, __VA_ARGS__))get(device->handle, SB_COMMAND_NAME(__VA_ARGS__));
    SB_EVERY_DEVICE_HOOK(LOAD)
    SB_DEVICE_CALLS(LOAD)
    next->GetDeviceProcAddr = get;

    /* Old loaders offer these even if the extension is off, and then only the instance has them. */
    PFN_vkGetInstanceProcAddr find = device->instance->next.GetInstanceProcAddr;
#define LOAD_FROM_INSTANCE(name)                                                                   \
    if (!next->name)                                                                               \
        next->name = (PFN_vk##name)find(device->instance->handle, "vk" #name);
    SB_DEBUG_UTILS_HOOKS(LOAD_FROM_INSTANCE)
}

static bool enables(const VkDeviceCreateInfo *info, const char *extension)
{
    return sb_lists_name(info->ppEnabledExtensionNames, info->enabledExtensionCount, extension);
}

static bool provides(const VkDeviceCreateInfo *info, const char *command)
{
    for (size_t i = 0; i < SB_COUNT(added); i++)
        if (strcmp(added[i].command, command) == 0 && enables(info, added[i].provider))
            return true;
    return false;
}

/* Some drivers hand out their core commands whatever version was asked for, and an application may
 * rely on that by mistake. A driver shows that it does not by withholding a command of 1.3. */
static bool goes_by_version(const struct sb_device *device, VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;
    device->instance->next.GetPhysicalDeviceProperties(physical, &properties);
    return properties.apiVersion >= VK_API_VERSION_1_3 && !device->next.QueueSubmit2;
}

void sb_hide_added_commands(struct sb_device *device, VkPhysicalDevice physical,
                            const VkDeviceCreateInfo *asked, const VkDeviceCreateInfo *created)
{
    bool hides_1_2 = device->instance->raised_from_1_1 && goes_by_version(device, physical);
    for (size_t i = 0; i < SB_COUNT(added); i++) {
        bool is_hidden =
            strcmp(added[i].provider, "VK_VERSION_1_2") == 0
                ? hides_1_2
                : enables(created, added[i].provider) && !provides(asked, added[i].command);
        device->hidden_commands |= (uint64_t)is_hidden << i;
    }
}

bool sb_hides_command(const struct sb_device *device, const char *name)
{
    for (size_t i = 0; i < SB_COUNT(added); i++)
        if (device->hidden_commands >> i & 1 && strcmp(added[i].command, name) == 0)
            return true;
    return false;
}
