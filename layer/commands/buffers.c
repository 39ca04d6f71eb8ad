#include "layer/commands/buffers.h"

#include "layer/commands/queues.h"
#include "layer/common/chain.h"
#include "spirv/abi/live_ranges.h"
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#define TABLES 256
#define REMEMBERED 256
#define MAX_NAME_BYTES 256

/* The table that lets every address pass, and its one range, lie in the directory too. */
#define OPEN_TABLE 1
#define OPEN_RANGE TABLES

struct buffer {
    struct sb_named named;
    struct buffer *prev, *next;
    uint64_t address, size; /* the first is 0 until the application has asked for it */
};

/* The device's lock guards all but the map. */
struct sb_buffers {
    struct sb_map by_handle;
    struct buffer *living, *destroyed; /* of those with addresses; the oldest first */
    size_t living_count, destroyed_count;
    atomic_bool has_changed;
    atomic_bool is_incomplete; /* some buffer has no record, so no address can be called bad */
    uint32_t newest;
    struct {
        struct sb_allocation *memory;
        uint64_t replaced_at; /* submissions before this one may be reading it */
    } tables[TABLES];
};

static volatile struct sb_range_table *directory_of(const struct sb_device *device)
{
    return (volatile void *)device->range_directory->words;
}

void sb_start_buffers(struct sb_device *device)
{
    if (!sb_can_report(device) || !(device->instance->settings.checks >> SB_CATCH_ADDRESS & 1))
        return;
    struct sb_buffers *buffers = calloc(1, sizeof *buffers);
    device->range_directory =
        buffers ? sb_allocate_local(device, (TABLES + 1) * sizeof(struct sb_range_table)) : NULL;
    if (!device->range_directory) {
        free(buffers);
        device->abilities.obstacle = "there is no host-visible memory for its table of buffers";
        return;
    }
    device->buffers = buffers;
    volatile struct sb_range_table *directory = directory_of(device);
    ((volatile struct sb_live_range *)&directory[OPEN_RANGE])->end = UINT64_MAX;
    directory[OPEN_TABLE].address =
        device->range_directory->address + OPEN_RANGE * sizeof *directory;
    directory[OPEN_TABLE].count = 1;
    *device->range_directory->words = buffers->newest = OPEN_TABLE;
    buffers->has_changed = true;
}

void sb_stop_buffers(struct sb_device *device)
{
    struct sb_buffers *buffers = device->buffers;
    if (!buffers)
        return;
    for (struct buffer *buffer; (buffer = sb_map_take_any(&buffers->by_handle));)
        sb_release_named(&buffer->named);
    struct buffer *buffer;
    struct buffer *later;
    DL_FOREACH_SAFE (buffers->destroyed, buffer, later)
        sb_release_named(&buffer->named);
    for (size_t i = 0; i < TABLES; i++)
        sb_release_allocation(device, buffers->tables[i].memory);
    sb_release_allocation(device, device->range_directory);
    free(buffers);
}

/* Returns a free place, or 0. */
static uint32_t retire_tables(struct sb_device *device)
{
    struct sb_buffers *buffers = device->buffers;
    uint64_t oldest = UINT64_MAX;
    for (const struct sb_queue *queue = device->queues->list; queue; queue = queue->next)
        if (queue->batches && queue->batches->submit < oldest)
            oldest = queue->batches->submit;
    uint32_t place = 0;
    for (uint32_t i = OPEN_TABLE + 1; i < TABLES; i++) {
        if (i != buffers->newest && buffers->tables[i].replaced_at <= oldest &&
            !device->has_lost_track) {
            sb_release_allocation(device, buffers->tables[i].memory);
            buffers->tables[i].memory = NULL;
        }
        place = place || buffers->tables[i].memory ? place : i;
    }
    return place;
}

static int by_address(const struct buffer *left, const struct buffer *right)
{
    return (left->address > right->address) - (left->address < right->address);
}

/* Returns its place. */
static uint32_t write_table(struct sb_device *device)
{
    struct sb_buffers *buffers = device->buffers;
    size_t count = buffers->living_count + 1;
    uint32_t place = retire_tables(device);
    if (!place || buffers->is_incomplete ||
        (device->traits.limits_loops && count > 1U << SB_UNROLLED_SEARCH_STEPS))
        return OPEN_TABLE;
    struct sb_allocation *memory = sb_allocate_local(device, count * sizeof(struct sb_live_range));
    if (!memory)
        return OPEN_TABLE;
    // cppcheck-suppress nullPointer ; it misreads the macro
    DL_SORT(buffers->living, by_address);
    volatile struct sb_live_range *range = (volatile void *)memory->words;
    uint64_t end = 0;
    for (const struct buffer *buffer = buffers->living; buffer; buffer = buffer->next) {
        end = buffer->address + buffer->size > end ? buffer->address + buffer->size : end;
        (++range)->start = buffer->address;
        range->end = end;
    }
    buffers->tables[place].memory = memory;
    directory_of(device)[place].address = memory->address;
    directory_of(device)[place].count = (uint32_t)count;
    return place;
}

void sb_publish_buffers(struct sb_device *device)
{
    struct sb_buffers *buffers = device->buffers;
    if (!buffers || !buffers->has_changed)
        return;
    sb_lock(&device->lock);
    uint32_t place = write_table(device);
    buffers->tables[buffers->newest].replaced_at = device->submits;
    atomic_thread_fence(memory_order_release);
    *device->range_directory->words = buffers->newest = place;
    buffers->has_changed = place == OPEN_TABLE;
    sb_unlock(&device->lock);
    if (place == OPEN_TABLE)
        sb_report_setting_once(
            device, "catch=address: some addresses are not checked, since there are too many "
                    "buffers for this driver, or there is no memory for their table");
}

static uint64_t distance(const struct buffer *buffer, uint64_t address)
{
    uint64_t last = buffer->address + buffer->size - 1;
    return address < buffer->address ? buffer->address - address
           : address > last          ? address - last
                                     : 0;
}

struct sb_near_buffer sb_nearest_buffer(struct sb_arena *arena, struct sb_device *device,
                                        uint64_t address)
{
    const struct sb_buffers *buffers = device->buffers;
    struct sb_near_buffer near = {0};
    char *name = sb_alloc(arena, MAX_NAME_BYTES, 1);
    sb_lock(&device->lock);
    const struct buffer *best = NULL;
    for (const struct buffer *buffer = buffers ? buffers->living : NULL; buffer;
         buffer = buffer->next)
        best = !best || distance(buffer, address) < distance(best, address) ? buffer : best;
    bool is_inside = best && !distance(best, address);
    for (const struct buffer *buffer = buffers && !is_inside ? buffers->destroyed : NULL; buffer;
         buffer = buffer->next) {
        near.is_destroyed |= !distance(buffer, address);
        best = distance(buffer, address) ? best : buffer;
    }
    if (best) {
        (void)snprintf(name, MAX_NAME_BYTES, "%s", best->named.name ? best->named.name : "");
        near = (struct sb_near_buffer){*name ? name : NULL, best->named.handle, best->address,
                                       best->size, near.is_destroyed};
    }
    sb_unlock(&device->lock);
    return near;
}

struct sb_named *sb_find_buffer(struct sb_device *device, uint64_t handle)
{
    return device->buffers ? sb_map_get(&device->buffers->by_handle, handle) : NULL;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateBuffer(VkDevice device,
                                               const VkBufferCreateInfo *pCreateInfo,
                                               const VkAllocationCallbacks *pAllocator,
                                               VkBuffer *pBuffer)
{
    struct sb_device *self = sb_device_of(device);
    VkResult result = self->next.CreateBuffer(device, pCreateInfo, pAllocator, pBuffer);
    const VkBufferUsageFlags2CreateInfo *usage =
        sb_find_struct(pCreateInfo->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO);
    if (result != VK_SUCCESS || !self->buffers ||
        !((usage ? usage->usage : pCreateInfo->usage) & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT))
        return result;
    struct buffer *buffer = sb_new_named(sizeof *buffer, SB_KEY(*pBuffer));
    if (buffer)
        buffer->size = pCreateInfo->size;
    if (buffer && !sb_map_put(&self->buffers->by_handle, SB_KEY(*pBuffer), buffer))
        sb_release_named(&buffer->named);
    return result;
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyBuffer(VkDevice device, VkBuffer buffer,
                                            const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    struct sb_buffers *buffers = self->buffers;
    struct buffer *gone = buffers ? sb_map_take(&buffers->by_handle, SB_KEY(buffer)) : NULL;
    if (gone && gone->address) {
        sb_lock(&self->lock);
        DL_DELETE(buffers->living, gone);
        DL_APPEND(buffers->destroyed, gone);
        buffers->living_count--;
        buffers->has_changed = true;
        gone = buffers->destroyed_count == REMEMBERED ? buffers->destroyed : NULL;
        if (gone)
            DL_DELETE(buffers->destroyed, gone);
        else
            buffers->destroyed_count++;
        sb_unlock(&self->lock);
    }
    if (gone)
        sb_release_named(&gone->named);
    self->next.DestroyBuffer(device, buffer, pAllocator);
}

static VkDeviceAddress note_address(struct sb_device *device, VkBuffer handle,
                                    VkDeviceAddress address)
{
    struct sb_buffers *buffers = device->buffers;
    if (!buffers || !address)
        return address;
    struct buffer *buffer = sb_map_get(&buffers->by_handle, SB_KEY(handle));
    sb_lock(&device->lock);
    if (!buffer) {
        buffers->is_incomplete = buffers->has_changed = true;
    } else if (!buffer->address) {
        buffer->address = address;
        DL_APPEND(buffers->living, buffer);
        buffers->living_count++;
        buffers->has_changed = true;
    }
    sb_unlock(&device->lock);
    return address;
}

VKAPI_ATTR VkDeviceAddress VKAPI_CALL
sb_GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo *pInfo)
{
    struct sb_device *self = sb_device_of(device);
    return note_address(self, pInfo->buffer, self->next.GetBufferDeviceAddress(device, pInfo));
}

VKAPI_ATTR VkDeviceAddress VKAPI_CALL
sb_GetBufferDeviceAddressKHR(VkDevice device, const VkBufferDeviceAddressInfo *pInfo)
{
    struct sb_device *self = sb_device_of(device);
    return note_address(self, pInfo->buffer, self->next.GetBufferDeviceAddressKHR(device, pInfo));
}

/* Work that waits for the host may be handed a buffer that is newer than its submission. */

VKAPI_ATTR VkResult VKAPI_CALL sb_SignalSemaphore(VkDevice device,
                                                  const VkSemaphoreSignalInfo *pSignalInfo)
{
    struct sb_device *self = sb_device_of(device);
    sb_publish_buffers(self);
    return self->next.SignalSemaphore(device, pSignalInfo);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_SignalSemaphoreKHR(VkDevice device,
                                                     const VkSemaphoreSignalInfo *pSignalInfo)
{
    struct sb_device *self = sb_device_of(device);
    sb_publish_buffers(self);
    return self->next.SignalSemaphoreKHR(device, pSignalInfo);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_SetEvent(VkDevice device, VkEvent event)
{
    struct sb_device *self = sb_device_of(device);
    sb_publish_buffers(self);
    return self->next.SetEvent(device, event);
}
