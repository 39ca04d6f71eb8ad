#include "layer/device/lasting_memory.h"

#include "os/os.h"
#include "report/crash_notes.h"

#include <inttypes.h>
#include <stdio.h>

#define HANDLE_TYPE VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT

bool sb_crash_file(const struct sb_device *device, uint64_t number, const char *suffix,
                   char path[SB_MAX_PATH_BYTES])
{
    const struct sb_instance *instance = device->instance;
    int length = snprintf(path, SB_MAX_PATH_BYTES, SB_CRASH_FILE_FORMAT,
                          instance->settings.values[SB_SETTING_CRASH_FOLDER].text, instance->pid,
                          device->number, number, suffix);
    return length < SB_MAX_PATH_BYTES;
}

static bool import(struct sb_device *device, uint32_t types,
                   const struct sb_lasting_memory *lasting, VkDeviceMemory *memory)
{
    VkMemoryHostPointerPropertiesEXT properties = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    if (device->next.GetMemoryHostPointerPropertiesEXT(device->handle, HANDLE_TYPE, lasting->mapped,
                                                       &properties) != VK_SUCCESS)
        return false;
    VkImportMemoryHostPointerInfoEXT imported = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL, HANDLE_TYPE, lasting->mapped};
    VkMemoryAllocateFlagsInfo addressable = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             &imported,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    for (types &= properties.memoryTypeBits; types; types &= types - 1) {
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressable,
                                     lasting->bytes, SB_LOWEST_BIT(types)};
        if (device->next.AllocateMemory(device->handle, &info, NULL, memory) == VK_SUCCESS)
            return true;
    }
    return false;
}

bool sb_import_lasting_memory(struct sb_device *device, const VkMemoryRequirements *requirements,
                              uint32_t file, struct sb_lasting_memory *lasting,
                              VkDeviceMemory *memory)
{
    size_t unit = (size_t)device->abilities.import_alignment;
    char path[SB_MAX_PATH_BYTES];
    *lasting = (struct sb_lasting_memory){
        .bytes = ((size_t)requirements->size + unit - 1) / unit * unit, file};
    if (sb_crash_file(device, lasting->file, SB_CRASH_MEMORY, path))
        lasting->mapped = sb_os_map_new_file(path, lasting->bytes);
    if (lasting->mapped && (uintptr_t)lasting->mapped % unit == 0 &&
        import(device, requirements->memoryTypeBits, lasting, memory))
        return true;
    sb_free_lasting_memory(device, lasting);
    *lasting = (struct sb_lasting_memory){0};
    return false;
}

void sb_free_lasting_memory(const struct sb_device *device, const struct sb_lasting_memory *lasting)
{
    char path[SB_MAX_PATH_BYTES];
    if (!lasting->mapped)
        return;
    sb_os_unmap(lasting->mapped, lasting->bytes);
    if (sb_crash_file(device, lasting->file, SB_CRASH_MEMORY, path))
        sb_os_remove(path);
}
