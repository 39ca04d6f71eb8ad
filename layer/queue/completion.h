/* Decides which work has finished, and gets its hits out. It never waits for the device. */
#ifndef SB_LAYER_QUEUE_COMPLETION_H
#define SB_LAYER_QUEUE_COMPLETION_H

#include "layer/contexts/watch.h"

enum sb_occasion {
    SB_POLL,           /* a convenient moment */
    SB_WAITED,         /* the application is about to learn that some work has finished */
    SB_MESSENGER_ENDS, /* counts that were held back go out now */
    SB_DEVICE_LOST,
    SB_DEVICE_ENDS,
};

/* What the application has seen. The layer's own fence may be a moment behind. */
void sb_saw_fence(struct sb_device *device, VkFence fence);
void sb_saw_semaphore(struct sb_device *device, VkSemaphore semaphore, uint64_t value);
/* All that was submitted before that time has finished. The null queue stands for every queue. */
void sb_saw_idle(struct sb_device *device, VkQueue idle, uint64_t before);

/* How long work may stay unfinished before it is read all the same. 0 for ever. */
uint64_t sb_hang_nanoseconds(const struct sb_device *device);

/* These call messengers: hold no lock. */
void sb_collect(struct sb_device *device, enum sb_occasion occasion);
/* Before a pipeline is destroyed. */
void sb_collect_last(struct sb_device *device, struct sb_pipeline *pipeline);

#endif
