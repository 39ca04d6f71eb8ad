#include "layer/commands/command_buffers.h"
#include "layer/commands/queues.h"

#include <stdlib.h>
#include <utlist.h>

/* Each keeps one word for at least one stage, which no other keeps. */
#define MAX_SHADOWS ((size_t)SB_ADDRESS_WORDS * SB_MAX_PUSH_RANGES)

struct pool {
    struct sb_command_buffer *buffers;
};

/* One map for all devices, so that a recording hook finds its device in the same step. */
static struct sb_map buffers;
static atomic_uint_fast64_t buffers_freed;

struct sb_buffer_seat sb_buffer_seats[1 << SB_BUFFER_SEAT_BITS];

static struct sb_buffer_seat *seat_for(const struct sb_command_buffer *buffer)
{
    return &sb_buffer_seats[sb_hash_key(buffer->named.handle, SB_BUFFER_SEAT_BITS)];
}

static void take_seat(struct sb_command_buffer *buffer)
{
    struct sb_buffer_seat *seat = seat_for(buffer);
    uintptr_t nobody = 0;
    if (atomic_compare_exchange_strong(&seat->handle, &nobody, (uintptr_t)buffer->named.handle))
        seat->buffer = buffer;
}

static void leave_seat(const struct sb_command_buffer *buffer)
{
    struct sb_buffer_seat *seat = seat_for(buffer);
    if (seat->handle == buffer->named.handle) {
        seat->buffer = NULL;
        seat->handle = 0;
    }
}

struct sb_command_buffer *sb_find_command_buffer(uint64_t handle)
{
    static _Thread_local struct {
        uint64_t handle;
        uint64_t buffers_freed; /* a handle may be reused once any has been freed */
        struct sb_command_buffer *buffer;
    } last;
    uint64_t freed = atomic_load_explicit(&buffers_freed, memory_order_relaxed);
    if (last.handle != handle || last.buffers_freed != freed) {
        last.buffer = sb_map_get(&buffers, handle);
        last.handle = last.buffer ? handle : 0;
        last.buffers_freed = freed;
    }
    return last.buffer;
}

void sb_reset_recording(struct sb_command_buffer *buffer)
{
    sb_release_recording(buffer->state.recording);
    sb_release_labels(&buffer->state.labels);
    sb_release_forms(buffer->device, &buffer->state.forms);
    buffer->state = (struct sb_recording_state){0};
}

static void forget(struct pool *pool, struct sb_command_buffer *buffer)
{
    leave_seat(buffer);
    sb_map_take(&buffers, buffer->named.handle);
    buffers_freed++;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list that holds it has a head. */
    DL_DELETE(pool->buffers, buffer);
    sb_reset_recording(buffer);
    sb_release_named(&buffer->named);
}

static void free_pool(struct pool *pool)
{
    while (pool && pool->buffers)
        forget(pool, pool->buffers);
    free(pool);
}

void sb_free_command_pools(struct sb_device *device)
{
    for (struct pool *pool; (pool = sb_map_take_any(&device->queues->command_pools));)
        free_pool(pool);
}

static struct pool *pool_of(struct sb_device *device, VkCommandPool handle)
{
    struct pool *pool = sb_map_get(&device->queues->command_pools, SB_KEY(handle));
    if (pool)
        return pool;
    pool = calloc(1, sizeof *pool);
    if (pool && sb_map_put(&device->queues->command_pools, SB_KEY(handle), pool))
        return pool;
    free(pool);
    return NULL;
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *pAllocateInfo,
                          VkCommandBuffer *pCommandBuffers)
{
    struct sb_device *self = sb_device_of(device);
    VkResult result = self->next.AllocateCommandBuffers(device, pAllocateInfo, pCommandBuffers);
    if (result != VK_SUCCESS)
        return result;
    struct pool *pool = pool_of(self, pAllocateInfo->commandPool);
    size_t size = sizeof(struct sb_command_buffer) +
                  (self->pushing ? MAX_SHADOWS * sizeof(struct sb_shadow) : 0);
    uint32_t count = pAllocateInfo->commandBufferCount;
    bool has_all = true;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t key = SB_DISPATCHABLE_KEY(pCommandBuffers[i]);
        struct sb_command_buffer *buffer = pool ? sb_new_named(size, key) : NULL;
        if (!buffer || !sb_map_put(&buffers, key, buffer)) {
            free(buffer);
            sb_report_lost_track(self);
            has_all = false;
            continue;
        }
        buffer->device = self;
        buffer->is_primary = pAllocateInfo->level == VK_COMMAND_BUFFER_LEVEL_PRIMARY;
        DL_APPEND(pool->buffers, buffer);
        take_seat(buffer);
    }
    if (has_all || !self->pushing)
        return VK_SUCCESS;
    /* A command buffer that the layer cannot follow would miss its pushes, so there may be none. */
    sb_FreeCommandBuffers(device, pAllocateInfo->commandPool, count, pCommandBuffers);
    for (uint32_t i = 0; i < count; i++)
        pCommandBuffers[i] = VK_NULL_HANDLE;
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL sb_FreeCommandBuffers(VkDevice device, VkCommandPool commandPool,
                                                 uint32_t commandBufferCount,
                                                 const VkCommandBuffer *pCommandBuffers)
{
    struct sb_device *self = sb_device_of(device);
    struct pool *pool = sb_map_get(&self->queues->command_pools, SB_KEY(commandPool));
    for (uint32_t i = 0; pool && i < commandBufferCount; i++) {
        struct sb_command_buffer *buffer =
            sb_map_get(&buffers, SB_DISPATCHABLE_KEY(pCommandBuffers[i]));
        if (buffer)
            forget(pool, buffer);
    }
    self->next.FreeCommandBuffers(device, commandPool, commandBufferCount, pCommandBuffers);
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyCommandPool(VkDevice device, VkCommandPool commandPool,
                                                 const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    free_pool(sb_map_take(&self->queues->command_pools, SB_KEY(commandPool)));
    self->next.DestroyCommandPool(device, commandPool, pAllocator);
}
