/* Host-visible memory for contexts, cut from a few large buffers. Thread-safe.
 *
 * Counters are device-local, where a flood is cheap, and records are cached for the host. The
 * host is slow to read the former, so it leaves a counter alone until the site's first record
 * appears. Device-coherent types bypass the GPU's caches, which may slow a flood, so they are
 * used only if something may be read while shaders run. */
#ifndef SB_LAYER_DEVICE_MEMORY_H
#define SB_LAYER_DEVICE_MEMORY_H

#include "layer/common/locks.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#define SB_SIZE_CLASSES 9
#define SB_MAX_QUEUE_FAMILIES 64

struct sb_device;

struct sb_allocation {
    volatile uint32_t *words;
    VkDeviceAddress address;
    uint32_t file, file_word; /* where it is in `crash_folder`; the file is 0 if it is not */
    /* The rest is private. */
    struct sb_allocation *next;
    struct sb_memory_block *own_block;
    struct sb_memory_pool *pool;
    unsigned size_class;
};

struct sb_memory_pool {
    struct sb_memory_block *blocks;
    struct sb_allocation *spare[SB_SIZE_CLASSES];
};

struct sb_memory {
    struct sb_mutex lock;
    VkPhysicalDeviceMemoryProperties properties;
    uint32_t families[SB_MAX_QUEUE_FAMILIES];
    uint32_t family_count;
    bool prefers_coherent; /* types with DEVICE_COHERENT_AMD, which are otherwise ruled out */
    bool has_bus; /* the device has mappable memory apart from the host's; else `local` is idle */
    atomic_uint files; /* numbers those of `crash_folder` */
    struct sb_memory_pool cached, local;
    struct sb_memory_block *own_blocks; /* those of one allocation */
};

void sb_memory_init(struct sb_device *device, VkPhysicalDevice physical,
                    const VkDeviceCreateInfo *info);
/* Every allocation has been released. */
void sb_memory_free(struct sb_device *device);

/* Zeroed, and cached for the host if it can be. NULL if the host or the device has no room. */
struct sb_allocation *sb_allocate(struct sb_device *device, size_t bytes);
/* The same, for words that shaders use often: device-local, while there is such memory to map. Each
 * read by the host may then cross the bus, so keep those rare. */
struct sb_allocation *sb_allocate_local(struct sb_device *device, size_t bytes);
/* No work that uses it may be pending. Takes NULL. */
void sb_release_allocation(struct sb_device *device, struct sb_allocation *allocation);
/* For exit, when the holder may never run again and the driver may have unmapped the contexts. True
 * if the device's lock has been taken and its memory can be read. */
bool sb_lock_device_at_exit(struct sb_device *device);

#endif
