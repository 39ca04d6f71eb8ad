/* Queue submission: notes the watched work, and puts a fence of the layer's own behind it. */
#include "layer/commands/buffers.h"
#include "layer/commands/command_buffers.h"
#include "layer/commands/queues.h"
#include "layer/common/chain.h"
#include "layer/queue/completion.h"
#include "os/os.h"

/* One call, in either of its forms. */
struct call {
    VkQueue queue;
    uint32_t count;
    union {
        const VkSubmitInfo *infos;
        const VkSubmitInfo2 *infos2;
    };
    PFN_vkQueueSubmit2 submit2; /* NULL for vkQueueSubmit */
    VkFence fence;
};

static uint32_t buffer_count(const struct call *call, uint32_t batch)
{
    return call->submit2 ? call->infos2[batch].commandBufferInfoCount
                         : call->infos[batch].commandBufferCount;
}

static struct sb_command_buffer *buffer_at(const struct call *call, uint32_t batch, uint32_t index)
{
    VkCommandBuffer handle = call->submit2
                                 ? call->infos2[batch].pCommandBufferInfos[index].commandBuffer
                                 : call->infos[batch].pCommandBuffers[index];
    return sb_find_command_buffer(SB_DISPATCHABLE_KEY(handle));
}

static const struct sb_recording_state *state_at(const struct call *call, uint32_t batch,
                                                 uint32_t index)
{
    static const struct sb_recording_state unknown;
    const struct sb_command_buffer *buffer = buffer_at(call, batch, index);
    return buffer ? &buffer->state : &unknown;
}

static void note_forms(struct sb_device *device, const struct call *call)
{
    sb_tend_variants(device);
    for (uint32_t i = 0; i < call->count; i++)
        for (uint32_t n = 0; n < buffer_count(call, i); n++)
            if (buffer_at(call, i, n))
                sb_note_submitted_forms(device, &buffer_at(call, i, n)->state.forms);
}

static uint32_t signal_count(const struct call *call, uint32_t batch)
{
    return call->submit2 ? call->infos2[batch].signalSemaphoreInfoCount
                         : call->infos[batch].signalSemaphoreCount;
}

static struct sb_signal signal_at(const struct call *call, uint32_t batch, uint32_t index)
{
    if (call->submit2) {
        const VkSemaphoreSubmitInfo *info = &call->infos2[batch].pSignalSemaphoreInfos[index];
        return (struct sb_signal){info->semaphore, info->value,
                                  info->stageMask & (VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT |
                                                     VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT)};
    }
    const VkSubmitInfo *info = &call->infos[batch];
    const VkTimelineSemaphoreSubmitInfo *timeline =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    bool has_value =
        timeline && timeline->pSignalSemaphoreValues && index < timeline->signalSemaphoreValueCount;
    return (struct sb_signal){info->pSignalSemaphores[index],
                              has_value ? timeline->pSignalSemaphoreValues[index] : 0, true};
}

static bool ends_frame(const struct call *call, uint32_t batch)
{
    const VkFrameBoundaryEXT *boundary =
        sb_find_struct(call->submit2 ? call->infos2[batch].pNext : call->infos[batch].pNext,
                       VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT);
    return boundary && boundary->flags & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT;
}

struct tracked {
    struct sb_batch *first, *last;
    bool out_of_memory;
};

/* Tracks the batches from the first with watched work on: the later ones' signals prove it done. */
static struct tracked track(struct sb_device *device, const struct call *call,
                            struct sb_queue *queue)
{
    struct tracked tracked = {0};
    uint64_t submit = device->submits++;
    for (uint32_t i = 0; i < call->count; i++) {
        uint64_t frame = ends_frame(call, i) ? device->frames++ : device->frames;
        size_t works = 0;
        for (uint32_t n = 0; n < buffer_count(call, i); n++)
            works += state_at(call, i, n)->recording != NULL;
        struct sb_batch *batch = NULL;
        if (works || tracked.first) {
            batch = sb_new_batch(queue, works, signal_count(call, i));
            tracked.out_of_memory |= !batch;
        }

        for (uint32_t n = 0; n < buffer_count(call, i); n++) {
            const struct sb_recording_state *state = state_at(call, i, n);
            if (batch && state->recording)
                batch->works.items[batch->works.count++] = (struct sb_work){
                    sb_retain_recording(state->recording), sb_share_labels(&queue->command_labels)};
            sb_continue_labels(&queue->command_labels, &state->labels);
        }
        if (!batch)
            continue;
        batch->frame = frame;
        batch->submit = submit;
        for (uint32_t n = 0; n < signal_count(call, i); n++)
            batch->signals.items[batch->signals.count++] = signal_at(call, i, n);
        tracked.first = tracked.first ? tracked.first : batch;
        tracked.last = batch;
    }
    if (tracked.last) {
        tracked.last->ends_call = true;
        tracked.last->application_fence = call->fence;
    }
    return tracked;
}

static VkResult submit_below(struct sb_device *device, const struct call *call, VkFence fence)
{
    return call->submit2 ? call->submit2(call->queue, call->count, call->infos2, fence)
                         : device->next.QueueSubmit(call->queue, call->count, call->infos, fence);
}

static VkResult submit_tracked(struct sb_device *device, struct sb_queue *queue,
                               const struct call *call, bool *out_of_memory)
{
    /* Tracked before it is submitted: another thread may see it finish before this call returns. */
    sb_lock(&device->lock);
    /* Nothing finishes on a lost device, so its batches would pile up. */
    struct tracked tracked = {0};
    if (!device->lost)
        tracked = track(device, call, queue);
    struct sb_fence *fence = tracked.last ? sb_take_fence(device) : NULL;
    sb_unlock(&device->lock);
    *out_of_memory = tracked.out_of_memory;
    if (!tracked.last)
        return submit_below(device, call, call->fence);

    VkResult result =
        submit_below(device, call, call->fence || !fence ? call->fence : fence->handle);
    bool fenced = fence && result == VK_SUCCESS &&
                  (!call->fence ||
                   device->next.QueueSubmit(call->queue, 0, NULL, fence->handle) == VK_SUCCESS);

    uint64_t now = sb_os_nanoseconds();
    sb_lock(&device->lock);
    if (fenced)
        tracked.last->fence = fence;
    else
        sb_destroy_fence(device, fence);
    for (struct sb_batch *batch = tracked.first, *next; batch; batch = next) {
        next = batch->next;
        batch->submitted = true;
        batch->submitted_at = now;
        if (result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST)
            sb_retire_batch(device, queue, batch);
    }
    sb_unlock(&device->lock);
    return result;
}

static VkResult submit(struct sb_device *device, struct call call)
{
    /* Reading what has finished reopens its slots for this submission. */
    sb_collect(device, SB_POLL);
    sb_publish_buffers(device);
    if (device->variants)
        note_forms(device, &call);
    struct sb_queue *queue = sb_queue_of(device, SB_DISPATCHABLE_KEY(call.queue));
    bool out_of_memory = true;
    VkResult result;
    if (queue) {
        sb_lock(&queue->order);
        result = submit_tracked(device, queue, &call, &out_of_memory);
        sb_unlock(&queue->order);
    } else {
        result = submit_below(device, &call, call.fence);
    }
    if (out_of_memory)
        sb_report_lost_track(device);
    if (result == VK_ERROR_DEVICE_LOST)
        sb_collect(device, SB_DEVICE_LOST);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_QueueSubmit(VkQueue queue, uint32_t submitCount,
                                              const VkSubmitInfo *pSubmits, VkFence fence)
{
    return submit(sb_device_of(queue), (struct call){queue, submitCount, {pSubmits}, NULL, fence});
}

VKAPI_ATTR VkResult VKAPI_CALL sb_QueueSubmit2(VkQueue queue, uint32_t submitCount,
                                               const VkSubmitInfo2 *pSubmits, VkFence fence)
{
    struct sb_device *device = sb_device_of(queue);
    return submit(
        device,
        (struct call){queue, submitCount, {.infos2 = pSubmits}, device->next.QueueSubmit2, fence});
}

VKAPI_ATTR VkResult VKAPI_CALL sb_QueueSubmit2KHR(VkQueue queue, uint32_t submitCount,
                                                  const VkSubmitInfo2 *pSubmits, VkFence fence)
{
    struct sb_device *device = sb_device_of(queue);
    return submit(
        device, (struct call){
                    queue, submitCount, {.infos2 = pSubmits}, device->next.QueueSubmit2KHR, fence});
}
