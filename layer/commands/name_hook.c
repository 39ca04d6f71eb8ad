/* Keeps the names that the application gives to objects that a hit can name. */
#include "layer/commands/buffers.h"
#include "layer/commands/command_buffers.h"
#include "layer/commands/queues.h"
#include "layer/variants/names.h"

static void *find_record(struct sb_device *device, VkObjectType type, uint64_t handle)
{
    /* In a 32-bit program, the cast that made this of a pointer may have extended its sign. */
    uint64_t pointer = (uintptr_t)handle;
    switch (type) {
    case VK_OBJECT_TYPE_PIPELINE:
        return sb_map_get(&device->watches->pipelines, handle);
    case VK_OBJECT_TYPE_SHADER_EXT:
        return sb_map_get(&device->watches->shader_objects, handle);
    case VK_OBJECT_TYPE_COMMAND_BUFFER:
        return sb_find_command_buffer(pointer);
    case VK_OBJECT_TYPE_BUFFER:
        return sb_find_buffer(device, handle);
    case VK_OBJECT_TYPE_QUEUE:
        return sb_queue_of(device, pointer);
    default:
        return NULL;
    }
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *pNameInfo)
{
    struct sb_device *self = sb_device_of(device);
    struct sb_named *named = find_record(self, pNameInfo->objectType, pNameInfo->objectHandle);
    if (named) {
        sb_lock(&self->lock);
        sb_rename(named, pNameInfo->pObjectName);
        sb_unlock(&self->lock);
    }
    sb_rename_variants(self, pNameInfo->objectType, pNameInfo->objectHandle,
                       pNameInfo->pObjectName);
    return self->next.SetDebugUtilsObjectNameEXT(device, pNameInfo);
}
