/* Cuts the application's long waits into short ones, so that a hung shader's hits come out on the
 * thread that waits for it. These call messengers: hold no lock. */
#ifndef SB_LAYER_QUEUE_WAITING_H
#define SB_LAYER_QUEUE_WAITING_H

#include "layer/device/device.h"

/* A wait for fences, or else for semaphores. */
struct sb_wait {
    uint32_t fence_count;
    const VkFence *fences;
    VkBool32 all_fences;
    PFN_vkWaitSemaphores wait_semaphores;
    const VkSemaphoreWaitInfo *semaphores;
};

/* Gives what one wait with that timeout would. With nothing watched it is that one wait. */
VkResult sb_wait(struct sb_device *device, const struct sb_wait *wait, uint64_t timeout);

/* An idle wait has no timeout to cut, so this goes before it and waits for the watched work that it
 * covers. The null queue stands for every queue. A failure is left for the idle wait to find. */
void sb_wait_for_watched_work(struct sb_device *device, VkQueue idle);

#endif
