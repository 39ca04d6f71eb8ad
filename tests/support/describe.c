/* Prints the device that the tests would take from the drivers in VK_DRIVER_FILES. */
#include "tests/support/gpu.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    unsetenv("VK_INSTANCE_LAYERS");
    gpu_load_vulkan(SDK_VULKAN_LOADER);
    struct gpu gpu;
    if (!gpu_open_instance(&gpu, &(struct gpu_options){.api_version = VK_API_VERSION_1_2}))
        die("the driver has no device here");
    const VkPhysicalDeviceProperties *device = &gpu.properties;
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    if (device->apiVersion >= VK_API_VERSION_1_2)
        vkGetPhysicalDeviceProperties2(gpu.physical, &all);
    const char *const kinds[] = {"other", "integrated GPU", "discrete GPU", "virtual GPU", "CPU"};
    (void)printf("Device: %s (%04x:%04x)\nKind: %s\nDriver: %s %s (0x%x)\nVulkan: %u.%u.%u\n",
                 device->deviceName, device->vendorID, device->deviceID,
                 kinds[device->deviceType <= VK_PHYSICAL_DEVICE_TYPE_CPU ? device->deviceType : 0],
                 driver.driverName, driver.driverInfo, device->driverVersion,
                 VK_API_VERSION_MAJOR(device->apiVersion), VK_API_VERSION_MINOR(device->apiVersion),
                 VK_API_VERSION_PATCH(device->apiVersion));
    (void)fflush(stdout);
    gpu_close_instance(&gpu);
    return 0;
}
