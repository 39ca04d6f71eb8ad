#include "layer/memory.h"

#include "layer/device.h"
#include "layer/os.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#define SMALLEST_BYTES ((size_t)256)
#define BLOCK_BYTES ((size_t)256 << 10)

struct sb_memory_block {
    struct sb_memory_block *prev, *next; /* only `own_blocks` is linked both ways */
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    VkDeviceAddress address;
    size_t used;
};

void sb_memory_init(struct sb_device *device, VkPhysicalDevice physical,
                    const VkDeviceCreateInfo *info)
{
    struct sb_memory *memory = &device->memory;
    pthread_mutex_init(&memory->lock, NULL);
    if (!sb_can_report(device))
        return;
    device->instance->next.GetPhysicalDeviceMemoryProperties(physical, &memory->properties);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        uint32_t family = info->pQueueCreateInfos[i].queueFamilyIndex;
        uint32_t at = 0;
        while (at < memory->family_count && memory->families[at] != family)
            at++;
        if (at == memory->family_count && at < SB_MAX_QUEUE_FAMILIES)
            memory->families[memory->family_count++] = family;
    }
}

static void free_block(struct sb_device *device, struct sb_memory_block *block)
{
    device->next.DestroyBuffer(device->handle, block->buffer, NULL);
    device->next.FreeMemory(device->handle, block->memory, NULL);
    free(block);
}

static VkDeviceMemory allocate_for(struct sb_device *device, VkBuffer buffer)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    /* The host reads this memory often, so cached types come first. */
    const VkMemoryPropertyFlags wishes[] = {needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, needed};
    const VkPhysicalDeviceMemoryProperties *properties = &device->memory.properties;
    VkMemoryRequirements requirements;
    device->next.GetBufferMemoryRequirements(device->handle, buffer, &requirements);
    VkMemoryAllocateFlagsInfo addressable = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};

    for (size_t wish = 0; wish < SB_COUNT(wishes); wish++) {
        for (uint32_t type = 0; type < properties->memoryTypeCount; type++) {
            VkMemoryPropertyFlags has = properties->memoryTypes[type].propertyFlags;
            /* Device-coherent types need a feature that the application may not have enabled. */
            if (!(requirements.memoryTypeBits & 1U << type) ||
                (has & wishes[wish]) != wishes[wish] ||
                has & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD)
                continue;
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressable,
                                         requirements.size, type};
            VkDeviceMemory memory;
            if (device->next.AllocateMemory(device->handle, &info, NULL, &memory) == VK_SUCCESS)
                return memory;
        }
    }
    return VK_NULL_HANDLE;
}

static struct sb_memory_block *new_block(struct sb_device *device, size_t bytes)
{
    const struct sb_memory *memory = &device->memory;
    const struct sb_device_commands *next = &device->next;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
        .sharingMode =
            memory->family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = memory->family_count,
        .pQueueFamilyIndices = memory->families,
    };
    struct sb_memory_block *block = calloc(1, sizeof *block);
    if (!block || next->CreateBuffer(device->handle, &info, NULL, &block->buffer) != VK_SUCCESS) {
        free(block);
        return NULL;
    }
    block->memory = allocate_for(device, block->buffer);
    if (!block->memory ||
        next->BindBufferMemory(device->handle, block->buffer, block->memory, 0) != VK_SUCCESS ||
        next->MapMemory(device->handle, block->memory, 0, VK_WHOLE_SIZE, 0, &block->mapped) !=
            VK_SUCCESS) {
        free_block(device, block);
        return NULL;
    }
    VkBufferDeviceAddressInfo query = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                       block->buffer};
    block->address = (device->abilities.core_addresses
                          ? next->GetBufferDeviceAddress
                          : next->GetBufferDeviceAddressKHR)(device->handle, &query);
    return block;
}

static struct sb_allocation *cut(struct sb_device *device, unsigned size_class, size_t bytes)
{
    struct sb_memory *memory = &device->memory;
    struct sb_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation)
        return NULL;
    struct sb_memory_block *block = memory->blocks;
    if (size_class == SB_SIZE_CLASSES) {
        block = allocation->own_block = new_block(device, bytes);
        if (block)
            DL_APPEND(memory->own_blocks, block);
    } else {
        bytes = SMALLEST_BYTES << size_class;
        if ((!block || block->used + bytes > BLOCK_BYTES) &&
            (block = new_block(device, BLOCK_BYTES)))
            LL_PREPEND(memory->blocks, block);
    }
    if (!block) {
        free(allocation);
        return NULL;
    }
    allocation->words = (uint32_t *)block->mapped + block->used / sizeof(uint32_t);
    allocation->address = block->address + block->used;
    allocation->size_class = size_class;
    block->used += bytes;
    return allocation;
}

struct sb_allocation *sb_allocate(struct sb_device *device, size_t bytes)
{
    struct sb_memory *memory = &device->memory;
    unsigned size_class = 0;
    while (size_class < SB_SIZE_CLASSES && SMALLEST_BYTES << size_class < bytes)
        size_class++;

    pthread_mutex_lock(&memory->lock);
    struct sb_allocation *allocation = size_class < SB_SIZE_CLASSES ? memory->spare[size_class] : 0;
    if (allocation)
        memory->spare[size_class] = allocation->next;
    else
        allocation = cut(device, size_class, bytes);
    pthread_mutex_unlock(&memory->lock);
    if (allocation)
        memset((void *)allocation->words, 0, bytes);
    return allocation;
}

void sb_release_allocation(struct sb_device *device, struct sb_allocation *allocation)
{
    if (allocation && allocation->own_block) {
        pthread_mutex_lock(&device->memory.lock);
        DL_DELETE(device->memory.own_blocks, allocation->own_block);
        pthread_mutex_unlock(&device->memory.lock);
        free_block(device, allocation->own_block);
        free(allocation);
    } else if (allocation) {
        pthread_mutex_lock(&device->memory.lock);
        LL_PREPEND(device->memory.spare[allocation->size_class], allocation);
        pthread_mutex_unlock(&device->memory.lock);
    }
}

bool sb_memory_is_mapped(const struct sb_device *device)
{
    const struct sb_memory_block *lists[] = {device->memory.blocks, device->memory.own_blocks};
    for (size_t i = 0; i < SB_COUNT(lists); i++)
        for (const struct sb_memory_block *block = lists[i]; block; block = block->next)
            if (!sb_os_is_readable(block->mapped))
                return false;
    return true;
}

void sb_memory_free(struct sb_device *device)
{
    struct sb_memory *memory = &device->memory;
    for (int i = 0; i < SB_SIZE_CLASSES; i++) {
        struct sb_allocation *allocation;
        struct sb_allocation *later;
        LL_FOREACH_SAFE (memory->spare[i], allocation, later)
            free(allocation);
    }
    struct sb_memory_block *block;
    struct sb_memory_block *later;
    LL_FOREACH_SAFE (memory->blocks, block, later)
        free_block(device, block);
    pthread_mutex_destroy(&memory->lock);
}
