/* The calls by which an application learns that work has finished. Hits go out before they return.
 */
#include "layer/queue/completion.h"
#include "layer/queue/waiting.h"
#include "os/os.h"

static VkResult after_wait(struct sb_device *device, VkResult result)
{
    if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
        sb_collect(device, result == VK_SUCCESS ? SB_WAITED : SB_DEVICE_LOST);
    else if (device->watches->count) /* an application may poll a hung shader for ever */
        sb_collect(device, SB_POLL);
    return result;
}

static VkResult after_glimpse(struct sb_device *device, VkResult result)
{
    sb_collect(device, result == VK_ERROR_DEVICE_LOST ? SB_DEVICE_LOST : SB_POLL);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_WaitForFences(VkDevice device, uint32_t fenceCount,
                                                const VkFence *pFences, VkBool32 waitAll,
                                                uint64_t timeout)
{
    struct sb_device *self = sb_device_of(device);
    VkResult result =
        sb_wait(self, &(struct sb_wait){fenceCount, pFences, .all_fences = waitAll}, timeout);
    for (uint32_t i = 0; result == VK_SUCCESS && self->watches->count && i < fenceCount; i++)
        if (waitAll || self->next.GetFenceStatus(device, pFences[i]) == VK_SUCCESS)
            sb_saw_fence(self, pFences[i]);
    return after_wait(self, result);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_GetFenceStatus(VkDevice device, VkFence fence)
{
    struct sb_device *self = sb_device_of(device);
    VkResult result = self->next.GetFenceStatus(device, fence);
    if (result == VK_SUCCESS)
        sb_saw_fence(self, fence);
    return after_wait(self, result);
}

static VkResult wait_semaphores(struct sb_device *device, PFN_vkWaitSemaphores wait,
                                PFN_vkGetSemaphoreCounterValue get_value,
                                const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    VkResult result =
        sb_wait(device, &(struct sb_wait){.wait_semaphores = wait, .semaphores = info}, timeout);
    for (uint32_t i = 0; result == VK_SUCCESS && device->watches->count && i < info->semaphoreCount;
         i++) {
        uint64_t value = info->pValues[i];
        if (!(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) ||
            get_value(device->handle, info->pSemaphores[i], &value) == VK_SUCCESS)
            sb_saw_semaphore(device, info->pSemaphores[i], value);
    }
    return after_wait(device, result);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_WaitSemaphores(VkDevice device,
                                                 const VkSemaphoreWaitInfo *pWaitInfo,
                                                 uint64_t timeout)
{
    struct sb_device *self = sb_device_of(device);
    return wait_semaphores(self, self->next.WaitSemaphores, self->next.GetSemaphoreCounterValue,
                           pWaitInfo, timeout);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_WaitSemaphoresKHR(VkDevice device,
                                                    const VkSemaphoreWaitInfo *pWaitInfo,
                                                    uint64_t timeout)
{
    struct sb_device *self = sb_device_of(device);
    return wait_semaphores(self, self->next.WaitSemaphoresKHR,
                           self->next.GetSemaphoreCounterValueKHR, pWaitInfo, timeout);
}

static VkResult get_counter(struct sb_device *device, PFN_vkGetSemaphoreCounterValue get_value,
                            VkSemaphore semaphore, uint64_t *value)
{
    VkResult result = get_value(device->handle, semaphore, value);
    if (result == VK_SUCCESS)
        sb_saw_semaphore(device, semaphore, *value);
    return after_wait(device, result);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore,
                                                           uint64_t *pValue)
{
    struct sb_device *self = sb_device_of(device);
    return get_counter(self, self->next.GetSemaphoreCounterValue, semaphore, pValue);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_GetSemaphoreCounterValueKHR(VkDevice device,
                                                              VkSemaphore semaphore,
                                                              uint64_t *pValue)
{
    struct sb_device *self = sb_device_of(device);
    return get_counter(self, self->next.GetSemaphoreCounterValueKHR, semaphore, pValue);
}

/* For the whole device if the queue is null. */
static VkResult wait_idle(struct sb_device *device, VkQueue queue)
{
    uint64_t start = sb_os_nanoseconds();
    sb_wait_for_watched_work(device, queue);
    VkResult result =
        queue ? device->next.QueueWaitIdle(queue) : device->next.DeviceWaitIdle(device->handle);
    if (result == VK_SUCCESS)
        sb_saw_idle(device, queue, start);
    return after_wait(device, result);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_QueueWaitIdle(VkQueue queue)
{
    return wait_idle(sb_device_of(queue), queue);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_DeviceWaitIdle(VkDevice device)
{
    return wait_idle(sb_device_of(device), VK_NULL_HANDLE);
}

/* These prove nothing about a whole submission, but an application may never call the others. */
VKAPI_ATTR VkResult VKAPI_CALL sb_QueuePresentKHR(VkQueue queue,
                                                  const VkPresentInfoKHR *pPresentInfo)
{
    struct sb_device *self = sb_device_of(queue);
    self->frames++;
    return after_glimpse(self, self->next.QueuePresentKHR(queue, pPresentInfo));
}

VKAPI_ATTR VkResult VKAPI_CALL sb_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain,
                                                      uint64_t timeout, VkSemaphore semaphore,
                                                      VkFence fence, uint32_t *pImageIndex)
{
    struct sb_device *self = sb_device_of(device);
    return after_glimpse(self, self->next.AcquireNextImageKHR(device, swapchain, timeout, semaphore,
                                                              fence, pImageIndex));
}

VKAPI_ATTR VkResult VKAPI_CALL sb_AcquireNextImage2KHR(
    VkDevice device, const VkAcquireNextImageInfoKHR *pAcquireInfo, uint32_t *pImageIndex)
{
    struct sb_device *self = sb_device_of(device);
    return after_glimpse(self, self->next.AcquireNextImage2KHR(device, pAcquireInfo, pImageIndex));
}

VKAPI_ATTR VkResult VKAPI_CALL sb_WaitForPresentKHR(VkDevice device, VkSwapchainKHR swapchain,
                                                    uint64_t presentId, uint64_t timeout)
{
    struct sb_device *self = sb_device_of(device);
    return after_glimpse(self, self->next.WaitForPresentKHR(device, swapchain, presentId, timeout));
}

VKAPI_ATTR VkResult VKAPI_CALL sb_GetEventStatus(VkDevice device, VkEvent event)
{
    struct sb_device *self = sb_device_of(device);
    return after_glimpse(self, self->next.GetEventStatus(device, event));
}

VKAPI_ATTR VkResult VKAPI_CALL sb_GetQueryPoolResults(VkDevice device, VkQueryPool queryPool,
                                                      uint32_t firstQuery, uint32_t queryCount,
                                                      size_t dataSize, void *pData,
                                                      VkDeviceSize stride, VkQueryResultFlags flags)
{
    struct sb_device *self = sb_device_of(device);
    return after_glimpse(self,
                         self->next.GetQueryPoolResults(device, queryPool, firstQuery, queryCount,
                                                        dataSize, pData, stride, flags));
}
