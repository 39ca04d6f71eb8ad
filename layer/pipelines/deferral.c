#include "layer/pipelines/deferral.h"
#include "layer/pipelines/state.h"

#include <stdlib.h>

/* Lasts as long as its operation. */
struct deferral {
    struct sb_mutex lock;
    struct sb_creation *pending; /* or NULL */
    /* The second half may have mended a failure that the driver still remembers. */
    VkResult drivers_result, result;
};

static struct deferral *find_or_add(struct sb_device *device, VkDeferredOperationKHR operation)
{
    struct deferral *deferral = sb_map_get(&device->creation->deferrals, SB_KEY(operation));
    if (deferral)
        return deferral;
    deferral = calloc(1, sizeof *deferral);
    if (!deferral)
        return NULL;
    deferral->lock.rank = SB_RANK_DEFERRAL;
    if (sb_map_put(&device->creation->deferrals, SB_KEY(operation), deferral))
        return deferral;
    free(deferral);
    return NULL;
}

static void end_call(struct deferral *deferral, VkResult result)
{
    deferral->drivers_result = result;
    deferral->result = sb_end_creation(deferral->pending, result);
    free(deferral->pending);
    deferral->pending = NULL;
}

/* The operation's result as the application should see it. */
static VkResult settle(struct sb_device *device, VkDeferredOperationKHR operation)
{
    struct deferral *deferral = sb_map_get(&device->creation->deferrals, SB_KEY(operation));
    if (!deferral)
        return device->next.GetDeferredOperationResultKHR(device->handle, operation);
    sb_postpone_messengers();
    sb_lock(&deferral->lock);
    VkResult result = device->next.GetDeferredOperationResultKHR(device->handle, operation);
    if (result == VK_NOT_READY)
        deferral->drivers_result = deferral->result = VK_SUCCESS; /* it may be another command's */
    else if (deferral->pending)
        end_call(deferral, result);
    if (result == deferral->drivers_result)
        result = deferral->result;
    sb_unlock(&deferral->lock);
    sb_call_postponed_messengers();
    return result;
}

static VkResult not_deferred(VkResult result)
{
    return result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

VkResult sb_defer(struct sb_creation *creation, VkDeferredOperationKHR operation)
{
    struct deferral *deferral = find_or_add(creation->device, operation);
    struct sb_creation *copy = deferral ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return not_deferred(sb_create(creation));
    *copy = *creation;
    VkResult drivers_result = sb_begin_creation(copy, operation);
    VkResult result = drivers_result;
    if (result != VK_OPERATION_DEFERRED_KHR) {
        result = sb_end_creation(copy, result);
        free(copy);
        copy = NULL;
    }
    sb_lock(&deferral->lock);
    deferral->pending = copy;
    deferral->drivers_result = drivers_result;
    deferral->result = result;
    sb_unlock(&deferral->lock);
    return result == drivers_result ? result : not_deferred(result);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_DeferredOperationJoinKHR(VkDevice device,
                                                           VkDeferredOperationKHR operation)
{
    struct sb_device *self = sb_device_of(device);
    /* Every command that is deferred is joined, so this is where the last one's result ends. */
    settle(self, operation);
    VkResult result = self->next.DeferredOperationJoinKHR(device, operation);
    settle(self, operation);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_GetDeferredOperationResultKHR(VkDevice device,
                                                                VkDeferredOperationKHR operation)
{
    return settle(sb_device_of(device), operation);
}

VKAPI_ATTR uint32_t VKAPI_CALL
sb_GetDeferredOperationMaxConcurrencyKHR(VkDevice device, VkDeferredOperationKHR operation)
{
    struct sb_device *self = sb_device_of(device);
    uint32_t threads = self->next.GetDeferredOperationMaxConcurrencyKHR(device, operation);
    if (!threads)
        settle(self, operation);
    return threads;
}

static void free_deferral(struct deferral *deferral)
{
    if (deferral->pending)
        end_call(deferral, VK_NOT_READY);
    free(deferral);
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyDeferredOperationKHR(VkDevice device,
                                                          VkDeferredOperationKHR operation,
                                                          const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    if (sb_map_get(&self->creation->deferrals, SB_KEY(operation))) {
        settle(self, operation);
        free_deferral(sb_map_take(&self->creation->deferrals, SB_KEY(operation)));
    }
    self->next.DestroyDeferredOperationKHR(device, operation, pAllocator);
}

void sb_free_deferrals(struct sb_device *device)
{
    for (struct deferral *deferral; (deferral = sb_map_take_any(&device->creation->deferrals));)
        free_deferral(deferral);
}
