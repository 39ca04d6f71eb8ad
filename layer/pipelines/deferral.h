/* Deferred host operations: a creation's second half runs when the driver has completed the first,
 * and before any thread can learn that it has. */
#ifndef SB_LAYER_PIPELINES_DEFERRAL_H
#define SB_LAYER_PIPELINES_DEFERRAL_H

#include "layer/pipelines/create.h"

/* Runs both halves once, on a copy of the creation. */
VkResult sb_defer(struct sb_creation *creation, VkDeferredOperationKHR operation);
void sb_free_deferrals(struct sb_device *device);

#endif
