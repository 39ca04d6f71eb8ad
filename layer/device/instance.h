/* The layer's state for a VkInstance, which create_instance.c makes and frees. */
#ifndef SB_LAYER_DEVICE_INSTANCE_H
#define SB_LAYER_DEVICE_INSTANCE_H

#include "layer/common/command_table.h"
#include "layer/common/registry.h"
#include "layer/output/delivery.h"
#include "layer/settings/settings.h"

struct sb_instance {
    VkInstance handle;
    struct sb_registration registration;
    struct sb_instance_commands next;
    bool active;          /* false under VK_SHADERBREAK_DISABLE */
    uint32_t api_version; /* as it went down */
    bool raised_from_1_1;
    bool has_allocator;    /* of the application's */
    bool extended_for_1_0; /* it has the extensions that device addresses need under Vulkan 1.0 */
    const char *capture_layer; /* static: a capture tool that is known to be below, or NULL */
    char application[256];
    uint32_t pid; /* of the process that made it */
    struct sb_settings settings;
    struct sb_outlets outlets;
    struct sb_symbols *symbols; /* private to shaders/symbols.c; NULL without symbol folders */
    struct sb_breakpoint_states *breakpoints; /* shaders/breakpoint_states.h */
    atomic_bool has_seen_modules;

    struct sb_instance *next_controlled;
    bool has_control; /* it keeps the control thread going */

    struct sb_mutex lock; /* guards the list of devices */
    struct sb_device *devices;
};

extern struct sb_registry sb_instances;

/* Takes an instance or a physical device. */
struct sb_instance *sb_instance_of(const void *dispatchable);

#endif
