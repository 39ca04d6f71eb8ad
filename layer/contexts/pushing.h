/* attribution=command and addressing=pushed: whether a device can push context addresses, and its
 * state if it does. */
#ifndef SB_LAYER_CONTEXTS_PUSHING_H
#define SB_LAYER_CONTEXTS_PUSHING_H

#include "layer/device/device.h"

/* A stage is in one range only, and there is a bit for each. */
#define SB_MAX_PUSH_RANGES 32

struct sb_push_ranges {
    uint32_t count;
    VkPushConstantRange items[SB_MAX_PUSH_RANGES + 1];
};

/* What all layouts with the same ranges and flags share. It lasts as long as the device, since the
 * application may destroy its layout once the pipeline is made. */
struct sb_push_layout {
    struct sb_push_layout *next;
    VkPipelineLayout handle; /* ours, to push with: these ranges and flags */
    VkPipelineLayoutCreateFlags flags;
    bool has_chain; /* which cannot be compared, so it is not shared */
    bool owns_top;  /* the application uses the address's bytes; its ranges are kept */
    struct sb_push_ranges ranges;
};

/* The device's; it lasts as long as the device. */
struct sb_pushing {
    uint32_t offset;           /* of the address, in bytes */
    bool has_heaps;            /* a push would undo their state */
    VkShaderStageFlags stages; /* all that the device has */
    struct sb_map layouts;     /* struct sb_push_layout, by the application's VkPipelineLayout */
    atomic_size_t context_bytes;

    struct sb_mutex lock; /* guards these lists */
    struct sb_push_layout *distinct_layouts;
    struct sb_pushed_stage *_Atomic strays;
};

bool sb_wants_commands(const struct sb_instance *instance);
bool sb_wants_pushing(const struct sb_instance *instance);
/* Sets the device's `pushing_obstacle`, or else its `pushing` if the settings ask for it. */
void sb_start_pushing(struct sb_device *device, const struct sb_physical_device *physical,
                      const VkDeviceCreateInfo *info);
/* Every recording has been released. */
void sb_stop_pushing(struct sb_device *device);
/* Says once for each reason, a static text, that an address is not pushed. Hold no lock. */
void sb_report_fallback(struct sb_device *device, const char *reason);

/* Part of a watch. */
struct sb_pushed_stage {
    const struct sb_push_layout *layout; /* NULL if the stage takes no address */
    VkDeviceAddress table;               /* what to push; 0 for a command's context */
    bool has_route;                      /* it could take one, whatever the settings say */
    /* For sb_add_stray. */
    uint64_t stray;
    struct sb_pushed_stage *next;
};

/* A pipeline that the layer had no memory to track still needs its push. This takes no memory; the
 * stage must last as long as the device. */
void sb_add_stray(struct sb_pushing *pushing, uint64_t pipeline, struct sb_pushed_stage *stage);
/* These take a shader object too. NULL if it is no such stray. */
const struct sb_pushed_stage *sb_find_stray(struct sb_pushing *pushing, uint64_t pipeline);
void sb_forget_stray(struct sb_pushing *pushing, uint64_t pipeline);

#endif
