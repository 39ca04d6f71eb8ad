#include "layer/queue/completion.h"

#include "layer/commands/queues.h"
#include "layer/hits/pending_events.h"
#include "layer/hits/traces.h"
#include "os/os.h"

#include <utlist.h>

#define READS_OF_A_LONG_HANG 5

/* A signal covers all that was submitted to its queue before it. */
static void advance(struct sb_queue *queue, const struct sb_batch *last, enum sb_progress progress)
{
    for (struct sb_batch *batch = queue->batches; last && batch != last->next; batch = batch->next)
        if (batch->progress < progress)
            batch->progress = progress;
}

void sb_saw_fence(struct sb_device *device, VkFence fence)
{
    sb_lock(&device->lock);
    for (struct sb_queue *queue = device->queues->list; queue; queue = queue->next) {
        /* The oldest match: a later one is the same fence, reused by another thread since. */
        struct sb_batch *batch;
        DL_SEARCH_SCALAR(queue->batches, batch, application_fence, fence);
        advance(queue, batch, SB_DONE);
    }
    sb_unlock(&device->lock);
}

void sb_saw_semaphore(struct sb_device *device, VkSemaphore semaphore, uint64_t value)
{
    sb_lock(&device->lock);
    for (struct sb_queue *queue = device->queues->list; queue; queue = queue->next) {
        const struct sb_batch *last[SB_DONE + 1] = {0};
        for (const struct sb_batch *batch = queue->batches; batch; batch = batch->next)
            SB_EACH (signal, batch->signals)
                if (signal->semaphore == semaphore && signal->value <= value)
                    last[signal->covers_all_stages ? SB_DONE : SB_MAYBE_DONE] = batch;
        advance(queue, last[SB_MAYBE_DONE], SB_MAYBE_DONE);
        advance(queue, last[SB_DONE], SB_DONE);
    }
    sb_unlock(&device->lock);
}

void sb_saw_idle(struct sb_device *device, VkQueue idle, uint64_t before)
{
    sb_lock(&device->lock);
    for (struct sb_queue *queue = device->queues->list; queue; queue = queue->next)
        if (!idle || queue->named.handle == SB_DISPATCHABLE_KEY(idle))
            for (struct sb_batch *batch = queue->batches;
                 batch && batch->submitted && batch->submitted_at <= before; batch = batch->next)
                batch->progress = SB_DONE;
    sb_unlock(&device->lock);
}

/* The wait may have been for another queue, which itself waited on a semaphore of this one. */
static void suspect_signallers(struct sb_queue *queue)
{
    if (!queue->batches || queue->batches->progress != SB_RUNNING)
        return;
    const struct sb_batch *last = NULL;
    for (const struct sb_batch *batch = queue->batches; batch; batch = batch->next)
        if (batch->signals.count)
            last = batch;
    advance(queue, last, SB_MAYBE_DONE);
}

/* True if the device turns out to be lost. */
static bool poll_fences(struct sb_device *device, struct sb_queue *queue)
{
    const struct sb_batch *done = NULL;
    const struct sb_batch *unfenced = NULL;
    VkResult status = VK_SUCCESS;
    for (const struct sb_batch *batch = queue->batches;
         batch && batch->submitted && status == VK_SUCCESS; batch = batch->next) {
        if (!batch->ends_call || batch->progress == SB_DONE)
            continue;
        if (!batch->fence)
            unfenced = batch;
        else if (!(status = device->next.GetFenceStatus(device->handle, batch->fence->handle)))
            done = batch;
    }
    advance(queue, unfenced, SB_MAYBE_DONE);
    advance(queue, done, SB_DONE);
    return status == VK_ERROR_DEVICE_LOST;
}

uint64_t sb_hang_nanoseconds(const struct sb_device *device)
{
    return sb_setting(&device->instance->settings, SB_SETTING_HANG_MS) * (uint64_t)1000000;
}

static bool looks_hung(const struct sb_device *device, const struct sb_queue *queue)
{
    const struct sb_batch *oldest = queue->batches;
    uint64_t patience = sb_hang_nanoseconds(device);
    if (!patience || !oldest || !oldest->submitted || oldest->progress == SB_DONE ||
        sb_is_paused(device->pause))
        return false;
    uint64_t since = oldest->hung_reads ? oldest->hung_at : oldest->submitted_at;
    since = since > device->pause->resumed_at ? since : device->pause->resumed_at;
    return sb_os_nanoseconds() - since >= patience;
}

/* Any of the queue's batches may be the one that hangs, since they can overlap. */
static void suspect_hang(struct sb_readback *readback, struct sb_queue *queue)
{
    struct sb_batch *oldest = queue->batches;
    /* A site that is held back may be the cause. But where every frame is this slow, back-off must
     * still work, so everything comes out only at the 1st, 2nd, 4th hang and so on, or a long one.
     */
    if (++oldest->hung_reads == 1) {
        uint64_t hangs = ++readback->device->queues->hangs;
        readback->flush_all |= (hangs & (hangs - 1)) == 0;
    }
    readback->flush_all |= oldest->hung_reads == READS_OF_A_LONG_HANG;
    oldest->hung_at = sb_os_nanoseconds();
    advance(queue, oldest->prev, SB_MAYBE_DONE);
}

static void retire(struct sb_device *device, struct sb_queue *queue)
{
    while (queue->batches && queue->batches->submitted && queue->batches->progress == SB_DONE)
        sb_retire_batch(device, queue, queue->batches);
    for (struct sb_batch *batch = queue->batches; batch && batch->progress; batch = batch->next)
        if (batch->progress == SB_MAYBE_DONE)
            batch->progress = SB_RUNNING;
}

/* Marks what the readback is to look at. True if the device has just been found lost. */
static bool survey(struct sb_readback *readback, enum sb_occasion occasion)
{
    struct sb_device *device = readback->device;
    bool lost = occasion == SB_DEVICE_LOST;
    for (struct sb_queue *queue = device->queues->list; queue; queue = queue->next) {
        if (occasion == SB_WAITED && device->queues->has_several)
            suspect_signallers(queue);
        if (!readback->unfinished)
            lost |= poll_fences(device, queue);
        else if (looks_hung(device, queue))
            suspect_hang(readback, queue);
    }
    if (!lost || device->lost)
        return false;
    device->lost = readback->read_all = readback->flush_all = true;
    return true;
}

/* True if some work is left that looks hung. */
static bool collect(struct sb_readback *readback, enum sb_occasion occasion)
{
    struct sb_device *device = readback->device;
    sb_lock(&device->lock);
    readback->found_device_lost = survey(readback, occasion);
    /* What could not be read stays in flight, and is tried again with its commands intact. */
    bool read = sb_read_hits(readback);
    sb_collect_traces(readback);
    bool any_hung = false;
    for (struct sb_queue *queue = device->queues->list; read && queue; queue = queue->next) {
        retire(device, queue);
        any_hung |= looks_hung(device, queue);
    }
    sb_end_epoch_if_due(device);
    uint64_t earlier_turns = sb_take_turn(readback);
    sb_unlock(&device->lock);

    sb_deliver_hits(readback);
    if (occasion == SB_WAITED)
        sb_await_turns(device, earlier_turns);
    return any_hung;
}

void sb_collect(struct sb_device *device, enum sb_occasion occasion)
{
    struct sb_readback readback = {
        .device = device,
        .read_all = occasion == SB_DEVICE_LOST || occasion == SB_DEVICE_ENDS,
        .flush_all = occasion != SB_POLL && occasion != SB_WAITED,
    };
    /* A readback of its own, so that the hits of finished work are not marked as best effort. */
    if (collect(&readback, occasion))
        collect(&(struct sb_readback){.device = device, .unfinished = true}, SB_POLL);
    /* The turn that this thread waited for may have been the courier's. */
    else if (occasion == SB_WAITED && device->control_block)
        collect(&(struct sb_readback){.device = device}, SB_POLL);
}

void sb_collect_last(struct sb_device *device, struct sb_pipeline *pipeline)
{
    collect(&(struct sb_readback){.device = device, .ending = pipeline}, SB_POLL);
}
