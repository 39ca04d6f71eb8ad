/* Android's loader reads no manifest: it asks these functions for the same facts. It does so only
 * to discover the layer, with no physical device, and answers applications itself. */
#include "layer/device/device.h"
#include "layer/entry.h"

#include <string.h>

/* The loader compares the instance's answer with the device's byte by byte. */
static const VkLayerProperties layer = {
    .layerName = SB_LAYER_NAME,
    .specVersion = VK_HEADER_VERSION_COMPLETE,
    .implementationVersion = 1,
    .description = SB_DESCRIPTION,
};

static VkResult list_one(const void *item, size_t size, uint32_t *count, void *items)
{
    if (items && !*count)
        return VK_INCOMPLETE;
    if (items)
        memcpy(items, item, size);
    *count = 1;
    return VK_SUCCESS;
}

static VkResult list_extension(const VkExtensionProperties *extension, const char *layer_name,
                               uint32_t *count, VkExtensionProperties *extensions)
{
    if (!layer_name || strcmp(layer_name, SB_LAYER_NAME) != 0)
        return VK_ERROR_LAYER_NOT_PRESENT;
    return list_one(extension, sizeof *extension, count, extensions);
}

SB_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkEnumerateInstanceLayerProperties(uint32_t *pPropertyCount, VkLayerProperties *pProperties)
{
    return list_one(&layer, sizeof layer, pPropertyCount, pProperties);
}

SB_EXPORT VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateDeviceLayerProperties(
    VkPhysicalDevice physicalDevice, uint32_t *pPropertyCount, VkLayerProperties *pProperties)
{
    (void)physicalDevice;
    return list_one(&layer, sizeof layer, pPropertyCount, pProperties);
}

SB_EXPORT VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateInstanceExtensionProperties(
    const char *pLayerName, uint32_t *pPropertyCount, VkExtensionProperties *pProperties)
{
    static const VkExtensionProperties extension = {VK_EXT_LAYER_SETTINGS_EXTENSION_NAME,
                                                    VK_EXT_LAYER_SETTINGS_SPEC_VERSION};
    return list_extension(&extension, pLayerName, pPropertyCount, pProperties);
}

SB_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkEnumerateDeviceExtensionProperties(VkPhysicalDevice physicalDevice, const char *pLayerName,
                                     uint32_t *pPropertyCount, VkExtensionProperties *pProperties)
{
    static const VkExtensionProperties extension = {VK_EXT_TOOLING_INFO_EXTENSION_NAME,
                                                    VK_EXT_TOOLING_INFO_SPEC_VERSION};
    (void)physicalDevice;
    return list_extension(&extension, pLayerName, pPropertyCount, pProperties);
}

SB_EXPORT VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance,
                                                                         const char *pName)
{
    return sb_GetInstanceProcAddr(instance, pName);
}

SB_EXPORT VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetDeviceProcAddr(VkDevice device,
                                                                       const char *pName)
{
    return sb_GetDeviceProcAddr(device, pName);
}
