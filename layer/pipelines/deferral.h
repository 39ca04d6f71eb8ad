/* Deferred host operations: a call's second half runs when the driver has completed the first, and
 * before any thread can learn that it has. */
#ifndef SB_LAYER_PIPELINES_DEFERRAL_H
#define SB_LAYER_PIPELINES_DEFERRAL_H

#include "layer/device/device.h"

struct sb_deferrable {
    size_t context_size;
    /* Calls down. The operation is VK_NULL_HANDLE if the call must not be deferred after all. */
    VkResult (*begin)(void *context, VkDeferredOperationKHR operation);
    /* Takes the driver's result and gives the application's. VK_NOT_READY means that the operation
     * never completed, and that the call's parameters may be gone. */
    VkResult (*end)(void *context, VkResult result);
};

/* Runs both halves once, on a copy of the context. `call` is static. */
VkResult sb_defer(struct sb_device *device, VkDeferredOperationKHR operation,
                  const struct sb_deferrable *call, void *context);
void sb_free_deferrals(struct sb_device *device);

#endif
