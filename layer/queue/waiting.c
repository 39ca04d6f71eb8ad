#include "layer/queue/waiting.h"

#include "layer/commands/queues.h"
#include "layer/queue/completion.h"
#include "os/os.h"

#define SLICES_PER_HANG 4
#define CONTROLLED_SLICE_NANOSECONDS 15000000 /* so that a pause is reported at once */

static VkResult wait_once(struct sb_device *device, const struct sb_wait *wait, uint64_t timeout)
{
    return wait->wait_semaphores
               ? wait->wait_semaphores(device->handle, wait->semaphores, timeout)
               : device->next.WaitForFences(device->handle, wait->fence_count, wait->fences,
                                            wait->all_fences, timeout);
}

/* 0 if waits are left whole. */
static uint64_t slice_of(const struct sb_device *device)
{
    uint64_t slice = sb_hang_nanoseconds(device) / SLICES_PER_HANG;
    if (device->control_block && (!slice || slice > CONTROLLED_SLICE_NANOSECONDS))
        slice = CONTROLLED_SLICE_NANOSECONDS;
    return device->watches->count ? slice : 0;
}

VkResult sb_wait(struct sb_device *device, const struct sb_wait *wait, uint64_t timeout)
{
    uint64_t slice = slice_of(device);
    if (!slice || timeout <= slice)
        return wait_once(device, wait, timeout);

    uint64_t start = sb_os_nanoseconds();
    uint64_t left = timeout;
    while (left > slice) {
        VkResult result = wait_once(device, wait, slice);
        if (result != VK_TIMEOUT)
            return result;
        sb_collect(device, SB_POLL);
        uint64_t spent = sb_os_nanoseconds() - start;
        left = spent < timeout ? timeout - spent : 0;
    }
    /* Even with no time left: the work may have finished while a messenger ran. */
    return wait_once(device, wait, left);
}

static struct sb_fence *last_fence(const struct sb_queue *queue)
{
    struct sb_fence *fence = NULL;
    for (const struct sb_batch *batch = queue->batches; batch; batch = batch->next)
        if (batch->fence)
            fence = batch->fence;
    return fence;
}

void sb_wait_for_watched_work(struct sb_device *device, VkQueue idle)
{
    if (!slice_of(device))
        return;
    sb_lock(&device->lock);
    /* Queues are only ever appended, so the walk can let go of the lock. */
    for (const struct sb_queue *queue = device->queues->list; queue; queue = queue->next) {
        bool covered = !idle || queue->named.handle == SB_DISPATCHABLE_KEY(idle);
        struct sb_fence *fence = covered && !device->lost ? last_fence(queue) : NULL;
        if (!fence)
            continue;
        fence->waiters++;
        sb_unlock(&device->lock);
        const struct sb_wait wait = {1, &fence->handle, .all_fences = VK_TRUE};
        /* The idle wait may succeed on a lost device, and these hits would then look sound. */
        if (sb_wait(device, &wait, UINT64_MAX) == VK_ERROR_DEVICE_LOST)
            sb_collect(device, SB_DEVICE_LOST);
        sb_lock(&device->lock);
        fence->waiters--;
    }
    sb_unlock(&device->lock);
}
