/* attribution=command: which devices and pipelines take a pushed context address.
 *
 * A shader that reads an address which was not pushed writes to a wild place. So a stage takes one
 * only if its route asks for that, and everything else counts hits by pipeline. */
#ifndef SB_LAYER_CONTEXTS_PUSHING_H
#define SB_LAYER_CONTEXTS_PUSHING_H

#include "layer/device/device.h"

struct sb_pipeline_info;
struct sb_watch;

/* The device's; it lasts as long as the device. */
struct sb_pushing {
    uint32_t offset;           /* of the address, in bytes */
    VkShaderStageFlags stages; /* all that the device has */
    struct sb_map layouts;     /* struct sb_push_layout, by the application's VkPipelineLayout */
    atomic_size_t context_bytes;

    struct sb_mutex lock; /* guards these lists */
    struct sb_push_layout *distinct_layouts;
    struct sb_pushed_stage *_Atomic strays;
};

bool sb_wants_pushing(const struct sb_instance *instance);
/* Sets the device's `pushing_obstacle`, or else its `pushing` if the settings ask for it. */
void sb_start_pushing(struct sb_device *device, const struct sb_physical_device *physical,
                      const VkDeviceCreateInfo *info);
/* Every recording has been released. */
void sb_stop_pushing(struct sb_device *device);
/* Says once for each reason, a static text, that hits are counted by pipeline. Hold no lock. */
void sb_report_fallback(struct sb_device *device, const char *reason);

/* Shared by the stages of one pipeline, whose counters lie in a row in a command's context. */
struct sb_push_route {
    const struct sb_push_layout *layout; /* NULL if the settings do not ask for pushing */
    uint32_t words;                      /* taken so far */
};

/* NULL unless the device could push, and the pipeline is complete in itself and runs only by
 * vkCmdBindPipeline. */
struct sb_push_route *sb_push_route(struct sb_arena *arena, struct sb_device *device,
                                    const struct sb_pipeline_info *info);
/* Makes the plan count by command and returns the layout to push with, or else says why not and
 * returns NULL. Takes a NULL route. */
const struct sb_push_layout *sb_plan_pushing(struct sb_device *device, struct sb_push_route *route,
                                             struct sb_plan *plan);

/* Part of a watch. */
struct sb_pushed_stage {
    const struct sb_push_layout *layout; /* NULL if the stage takes no address */
    bool has_route;
    /* For sb_keep_pushing_for. */
    uint64_t stray;
    struct sb_pushed_stage *next;
};

/* A pipeline that the layer had no memory to track still needs its push. This takes no memory; the
 * watches must last as long as the device. */
void sb_keep_pushing_for(struct sb_device *device, uint64_t pipeline, struct sb_watch *watches);
/* The layout to push with if the pipeline is such a stray, else NULL. */
const struct sb_push_layout *sb_find_stray(struct sb_pushing *pushing, VkPipeline pipeline);
void sb_forget_stray(struct sb_pushing *pushing, VkPipeline pipeline);

#endif
