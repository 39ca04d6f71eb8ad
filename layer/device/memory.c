#include "layer/device/memory.h"

#include "layer/device/lasting_memory.h"
#include "os/os.h"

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
    struct sb_lasting_memory lasting;
};

struct wish {
    VkMemoryPropertyFlags with, without;
};

/* Best first. The local pool starts at the top, and the cached pool at FIRST_CACHED_WISH. */
static const struct wish wishes[] = {
    {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
    {VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 0},
    {0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT},
    {0, 0},
};
#define FIRST_CACHED_WISH 1

/* `coherence` is DEVICE_COHERENT_AMD or 0, and the type has just that. */
static uint32_t best_type_with(const struct sb_memory *memory, size_t first_wish,
                               uint32_t candidates, VkMemoryPropertyFlags coherence)
{
    for (size_t i = first_wish; i < SB_COUNT(wishes); i++) {
        VkMemoryPropertyFlags with = wishes[i].with | coherence |
                                     VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                     VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        VkMemoryPropertyFlags examined =
            with | wishes[i].without | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
        for (uint32_t type = 0; type < memory->properties.memoryTypeCount; type++)
            if (candidates & 1U << type &&
                (memory->properties.memoryTypes[type].propertyFlags & examined) == with)
                return type;
    }
    return VK_MAX_MEMORY_TYPES;
}

/* The best of the types in `candidates`, or VK_MAX_MEMORY_TYPES. Only in a device-coherent type is
 * it sure that the writes of a running shader leave the GPU's caches, and the host's get in. */
static uint32_t best_type(const struct sb_memory *memory, size_t first_wish, uint32_t candidates)
{
    uint32_t type = memory->prefers_coherent
                        ? best_type_with(memory, first_wish, candidates,
                                         VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD)
                        : VK_MAX_MEMORY_TYPES;
    return type < VK_MAX_MEMORY_TYPES ? type : best_type_with(memory, first_wish, candidates, 0);
}

static bool is_local(const struct sb_memory *memory, uint32_t type)
{
    return type < VK_MAX_MEMORY_TYPES &&
           memory->properties.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
}

void sb_memory_init(struct sb_device *device, VkPhysicalDevice physical,
                    const VkDeviceCreateInfo *info)
{
    struct sb_memory *memory = device->memory;
    memory->lock.rank = SB_RANK_MEMORY;
    if (!sb_can_report(device))
        return;
    device->instance->next.GetPhysicalDeviceMemoryProperties(physical, &memory->properties);
    memory->prefers_coherent = device->abilities.coherent_memory;
    memory->has_bus = is_local(memory, best_type(memory, 0, UINT32_MAX)) &&
                      !is_local(memory, best_type(memory, FIRST_CACHED_WISH, UINT32_MAX));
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
    sb_free_lasting_memory(device, &block->lasting);
    free(block);
}

static bool import_memory(struct sb_device *device, VkMemoryRequirements requirements,
                          struct sb_memory_block *block)
{
    const VkPhysicalDeviceMemoryProperties *properties = &device->memory->properties;
    for (uint32_t i = 0; i < properties->memoryTypeCount; i++)
        if (!(properties->memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
            requirements.memoryTypeBits &= ~(1U << i);
    return sb_import_lasting_memory(device, &requirements, ++device->memory->files, &block->lasting,
                                    &block->memory);
}

/* A heap may be full, or have no room left to map, so each type gets its turn. */
static bool map_memory(struct sb_device *device, size_t first_wish, struct sb_memory_block *block)
{
    const struct sb_device_commands *next = &device->next;
    VkMemoryRequirements requirements;
    next->GetBufferMemoryRequirements(device->handle, block->buffer, &requirements);
    if (device->abilities.import_alignment && import_memory(device, requirements, block)) {
        block->mapped = block->lasting.mapped;
        return true;
    }
    VkMemoryAllocateFlagsInfo addressable = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    for (uint32_t untried = requirements.memoryTypeBits;;) {
        uint32_t type = best_type(device->memory, first_wish, untried);
        if (type == VK_MAX_MEMORY_TYPES)
            return false;
        untried &= ~(1U << type);
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressable,
                                     requirements.size, type};
        VkDeviceMemory memory;
        if (next->AllocateMemory(device->handle, &info, NULL, &memory) != VK_SUCCESS)
            continue;
        if (next->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &block->mapped) ==
            VK_SUCCESS) {
            block->memory = memory;
            return true;
        }
        next->FreeMemory(device->handle, memory, NULL);
    }
}

static struct sb_memory_block *new_block(struct sb_device *device,
                                         const struct sb_memory_pool *pool, size_t bytes)
{
    const struct sb_memory *memory = device->memory;
    const struct sb_device_commands *next = &device->next;
    const VkExternalMemoryBufferCreateInfo imported = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = device->abilities.import_alignment ? &imported : NULL,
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
    if (!map_memory(device, pool == &memory->local ? 0 : FIRST_CACHED_WISH, block) ||
        next->BindBufferMemory(device->handle, block->buffer, block->memory, 0) != VK_SUCCESS) {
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

static struct sb_allocation *cut(struct sb_device *device, struct sb_memory_pool *pool,
                                 unsigned size_class, size_t bytes)
{
    struct sb_memory *memory = device->memory;
    struct sb_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation)
        return NULL;
    struct sb_memory_block *block = pool->blocks;
    if (size_class == SB_SIZE_CLASSES) {
        block = allocation->own_block = new_block(device, pool, bytes);
        if (block)
            DL_APPEND(memory->own_blocks, block);
    } else {
        bytes = SMALLEST_BYTES << size_class;
        if ((!block || block->used + bytes > BLOCK_BYTES) &&
            (block = new_block(device, pool, BLOCK_BYTES)))
            LL_PREPEND(pool->blocks, block);
    }
    if (!block) {
        free(allocation);
        return NULL;
    }
    allocation->words = (uint32_t *)block->mapped + block->used / sizeof(uint32_t);
    allocation->address = block->address + block->used;
    allocation->file = block->lasting.file;
    allocation->file_word = (uint32_t)(block->used / sizeof(uint32_t));
    allocation->pool = pool;
    allocation->size_class = size_class;
    block->used += bytes;
    return allocation;
}

static struct sb_allocation *allocate(struct sb_device *device, struct sb_memory_pool *pool,
                                      size_t bytes)
{
    struct sb_memory *memory = device->memory;
    unsigned size_class = 0;
    while (size_class < SB_SIZE_CLASSES && SMALLEST_BYTES << size_class < bytes)
        size_class++;

    sb_lock(&memory->lock);
    struct sb_allocation *allocation = size_class < SB_SIZE_CLASSES ? pool->spare[size_class] : 0;
    if (allocation)
        pool->spare[size_class] = allocation->next;
    else
        allocation = cut(device, pool, size_class, bytes);
    sb_unlock(&memory->lock);
    if (allocation)
        memset((void *)allocation->words, 0, bytes);
    return allocation;
}

struct sb_allocation *sb_allocate(struct sb_device *device, size_t bytes)
{
    return allocate(device, &device->memory->cached, bytes);
}

struct sb_allocation *sb_allocate_local(struct sb_device *device, size_t bytes)
{
    struct sb_memory *memory = device->memory;
    return allocate(device, memory->has_bus ? &memory->local : &memory->cached, bytes);
}

void sb_release_allocation(struct sb_device *device, struct sb_allocation *allocation)
{
    if (allocation && allocation->own_block) {
        sb_lock(&device->memory->lock);
        DL_DELETE(device->memory->own_blocks, allocation->own_block);
        sb_unlock(&device->memory->lock);
        free_block(device, allocation->own_block);
        free(allocation);
    } else if (allocation) {
        sb_lock(&device->memory->lock);
        LL_PREPEND(allocation->pool->spare[allocation->size_class], allocation);
        sb_unlock(&device->memory->lock);
    }
}

static bool is_mapped(const struct sb_device *device)
{
    const struct sb_memory_block *lists[] = {
        device->memory->cached.blocks, device->memory->local.blocks, device->memory->own_blocks};
    for (size_t i = 0; i < SB_COUNT(lists); i++)
        for (const struct sb_memory_block *block = lists[i]; block; block = block->next)
            if (!sb_os_is_readable(block->mapped))
                return false;
    return true;
}

bool sb_lock_device_at_exit(struct sb_device *device)
{
    if (!sb_try_lock(&device->memory->lock, SB_EXIT_PATIENCE_MS))
        return false;
    bool mapped = is_mapped(device);
    sb_unlock(&device->memory->lock);
    return mapped && sb_try_lock(&device->lock, SB_EXIT_PATIENCE_MS);
}

static void free_pool(struct sb_device *device, struct sb_memory_pool *pool)
{
    for (int i = 0; i < SB_SIZE_CLASSES; i++) {
        struct sb_allocation *allocation;
        struct sb_allocation *later;
        LL_FOREACH_SAFE (pool->spare[i], allocation, later)
            free(allocation);
    }
    struct sb_memory_block *block;
    struct sb_memory_block *later;
    LL_FOREACH_SAFE (pool->blocks, block, later)
        free_block(device, block);
}

void sb_memory_free(struct sb_device *device)
{
    free_pool(device, &device->memory->cached);
    free_pool(device, &device->memory->local);
}
