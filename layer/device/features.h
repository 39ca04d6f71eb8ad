/* Turns on what instrumented shaders need from a device, in copies of the application's structs. */
#ifndef SB_LAYER_DEVICE_FEATURES_H
#define SB_LAYER_DEVICE_FEATURES_H

#include "layer/device/instance.h"
#include "layer/settings/policy.h"

/* What instrumented shaders may do on a device. */
struct sb_abilities {
    const char *obstacle; /* why no shader can be watched, or NULL; lasts as long as the device */
    bool core_addresses;  /* else those of VK_KHR_buffer_device_address */
    bool vertex_stores, fragment_stores, long_atomics;
    bool forbid_device_scope;
    bool has_protected_queues;
    bool coherent_memory; /* types with DEVICE_COHERENT_AMD may be allocated, and are wanted */
    VkDeviceSize import_alignment;    /* 0 unless contexts are to be in files of `crash_folder` */
    VkShaderStageFlags ballot_stages; /* those that may use subgroup ballots */
    uint32_t robustness, preserved_widths; /* as in struct sb_catch_options */
};

struct sb_physical_device {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    uint32_t usable_version; /* the lower of the instance's and the device's */
    const char *driver;
    struct {
        VkExtensionProperties *items;
        uint32_t count;
    } extensions;
};

struct sb_driver_traits sb_driver_traits_of(const struct sb_physical_device *physical,
                                            const VkDeviceCreateInfo *info);

/* The chain is that of a pipeline or a stage, and may override what `robustness` says. */
uint32_t sb_robustness_with(uint32_t robustness, const void *chain);

/* These run as jobs of the arena, which owns what they fill in. */
void sb_inspect_physical_device(struct sb_arena *arena, const struct sb_instance *instance,
                                VkPhysicalDevice handle, struct sb_physical_device *physical);
/* `info` starts as a shallow copy of the application's. Use it only if there is no obstacle. */
struct sb_abilities sb_request_features(struct sb_arena *arena, const struct sb_instance *instance,
                                        const struct sb_physical_device *physical,
                                        VkDeviceCreateInfo *info);

#endif
