#include "layer/commands/queues.h"

#include <stdlib.h>
#include <utlist.h>

/* Bounded, in case the application destroys a device whose work is stuck. */
#define LAST_WAIT_NANOSECONDS 1000000000U

struct sb_queue *sb_queue_of(struct sb_device *device, uint64_t handle)
{
    struct sb_queue *queue;
    sb_lock(&device->lock);
    LL_SEARCH_SCALAR(device->queues->list, queue, named.handle, handle);
    if (!queue && (queue = sb_new_named(sizeof *queue, handle))) {
        queue->order.rank = SB_RANK_QUEUE;
        LL_APPEND(device->queues->list, queue);
    }
    sb_unlock(&device->lock);
    return queue;
}

struct sb_batch *sb_new_batch(struct sb_queue *queue, size_t works, size_t signals)
{
    struct sb_batch *batch = calloc(1, sizeof *batch + signals * sizeof(struct sb_signal) +
                                           works * sizeof(struct sb_work));
    if (!batch)
        return NULL;
    batch->signals.items = (struct sb_signal *)(batch + 1);
    batch->works.items = (struct sb_work *)(batch->signals.items + signals);
    batch->queue_labels = sb_share_labels(&queue->labels);
    DL_APPEND(queue->batches, batch);
    return batch;
}

void sb_retire_batch(struct sb_device *device, struct sb_queue *queue, struct sb_batch *batch)
{
    DL_DELETE(queue->batches, batch);
    if (batch->fence)
        DL_APPEND(device->queues->spare_fences, batch->fence);
    SB_EACH (work, batch->works) {
        sb_release_recording(work->recording);
        sb_release_labels(&work->labels);
    }
    sb_release_labels(&batch->queue_labels);
    free(batch);
}

struct sb_fence *sb_take_fence(struct sb_device *device)
{
    /* A batch can be retired on the application's evidence a moment before our fence follows. */
    struct sb_fence *fence = device->queues->spare_fences;
    if (fence && !fence->waiters &&
        device->next.GetFenceStatus(device->handle, fence->handle) == VK_SUCCESS) {
        DL_DELETE(device->queues->spare_fences, fence);
        if (device->next.ResetFences(device->handle, 1, &fence->handle) == VK_SUCCESS)
            return fence;
        sb_destroy_fence(device, fence);
    }
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    fence = calloc(1, sizeof *fence);
    if (fence &&
        device->next.CreateFence(device->handle, &info, NULL, &fence->handle) == VK_SUCCESS)
        return fence;
    free(fence);
    return NULL;
}

void sb_destroy_fence(struct sb_device *device, struct sb_fence *fence)
{
    if (fence)
        device->next.DestroyFence(device->handle, fence->handle, NULL);
    free(fence);
}

void sb_free_queues(struct sb_device *device)
{
    struct sb_queue *queue;
    struct sb_queue *later_queue;
    LL_FOREACH_SAFE (device->queues->list, queue, later_queue) {
        while (queue->batches)
            sb_retire_batch(device, queue, queue->batches);
        sb_release_labels(&queue->labels);
        sb_release_labels(&queue->command_labels);
        sb_release_named(&queue->named);
    }
    uint64_t patience = LAST_WAIT_NANOSECONDS;
    struct sb_fence *fence;
    struct sb_fence *later_fence;
    DL_FOREACH_SAFE (device->queues->spare_fences, fence, later_fence) {
        if (device->next.WaitForFences(device->handle, 1, &fence->handle, VK_TRUE, patience))
            patience = 0;
        sb_destroy_fence(device, fence);
    }
}

VKAPI_ATTR void VKAPI_CALL sb_QueueBeginDebugUtilsLabelEXT(VkQueue queue,
                                                           const VkDebugUtilsLabelEXT *pLabelInfo)
{
    struct sb_device *device = sb_device_of(queue);
    struct sb_queue *self = sb_queue_of(device, SB_DISPATCHABLE_KEY(queue));
    sb_lock(&device->lock);
    if (self)
        sb_push_label(&self->labels, pLabelInfo->pLabelName, pLabelInfo->color);
    sb_unlock(&device->lock);
    device->next.QueueBeginDebugUtilsLabelEXT(queue, pLabelInfo);
}

VKAPI_ATTR void VKAPI_CALL sb_QueueEndDebugUtilsLabelEXT(VkQueue queue)
{
    struct sb_device *device = sb_device_of(queue);
    struct sb_queue *self = sb_queue_of(device, SB_DISPATCHABLE_KEY(queue));
    sb_lock(&device->lock);
    if (self)
        sb_pop_label(&self->labels);
    sb_unlock(&device->lock);
    device->next.QueueEndDebugUtilsLabelEXT(queue);
}
