/* The layer's state for a VkDevice. */
#ifndef SB_LAYER_DEVICE_DEVICE_H
#define SB_LAYER_DEVICE_DEVICE_H

#include "layer/common/map.h"
#include "layer/device/features.h"
#include "layer/device/memory.h"
#include "layer/device/tools.h"
#include "layer/hits/pause.h"

struct sb_device {
    VkDevice handle;
    struct sb_registration registration;
    struct sb_device_commands next;
    uint64_t hidden_commands; /* private to dispatch.c */
    struct sb_instance *instance;
    struct sb_device *sibling; /* the instance's next device */
    uint32_t number;           /* in the log */
    struct sb_abilities abilities;
    struct sb_tool_advice tool_advice; /* the obstacle, if a capture tool is below */
    struct sb_driver_traits traits;
    bool has_several_queues;
    bool can_order_depth_access;
    atomic_bool has_seen_shaders;
    atomic_bool has_given_global_key; /* of pipeline binaries */
    atomic_bool has_unknown_actions;  /* some draws or dispatches may go by unseen */

    struct sb_map shader_objects;  /* struct sb_pipeline, for the watched ones */
    struct sb_map shader_binaries; /* struct sb_shader_binary, unless the driver's will do */
    uint8_t shader_binary_uuid[VK_UUID_SIZE]; /* the driver's own */

    struct sb_map modules;     /* struct sb_code, for the modules that the layer may change */
    struct sb_map identifiers; /* private to identifiers.c */
    struct sb_map binary_sources, binaries_with_sites; /* private to pipeline_binaries.c */
    struct sb_map deferrals;                           /* private to deferral.c */
    struct sb_map pipelines;     /* struct sb_pipeline, for the watched ones */
    struct sb_map command_pools; /* private to command_buffers.c */
    struct sb_map said;          /* the set of things that are said only once */
    atomic_uint pipeline_count;
    struct sb_memory memory;
    struct sb_pushing *pushing;   /* NULL unless attribution=command is set, and safe here */
    const char *pushing_obstacle; /* static: why it is not safe, set or not */

    /* Guards what follows, all names, and the contents of queues and watched pipelines. */
    struct sb_mutex lock;
    struct sb_queue *queues;
    struct sb_pipeline *watched;
    struct sb_fence *spare_fences;
    struct sb_watch
        *orphans;          /* their pipelines got no record, but may write to them until the end */
    struct sb_turn *turns; /* the threads that are delivering hits, oldest first */
    struct sb_condition_variable turn_ended;
    struct sb_readback *parked; /* see notices.h */
    struct sb_pause pause;
    uint64_t readbacks;
    uint64_t hangs; /* how many batches have been found hung */
    bool lost;
    bool has_lost_counts; /* some watch has, and that is yet to be said */
};

/* Takes a device, a queue or a command buffer. */
struct sb_device *sb_device_of(const void *dispatchable);

static inline bool sb_can_report(const struct sb_device *device)
{
    return !device->abilities.obstacle;
}

/* Reports a shader as watched or not, unless the same has been said on this device. */
void sb_report_shader(struct sb_device *device, const struct sb_shader_event *event);
void sb_report_setting_once(struct sb_device *device, const char *message);
/* Says once that some work cannot be followed, for lack of memory. */
void sb_report_lost_track(struct sb_device *device);

#endif
