/* The layer's state for a VkDevice. Each folder declares its own part, and create_device.c makes
 * and frees them all. */
#ifndef SB_LAYER_DEVICE_DEVICE_H
#define SB_LAYER_DEVICE_DEVICE_H

#include "layer/common/map.h"
#include "layer/device/features.h"
#include "layer/device/tools.h"

struct sb_device {
    /* These do not change once the device is made. */
    VkDevice handle;
    struct sb_registration registration;
    struct sb_device_commands next;
    uint64_t hidden_commands; /* private to dispatch.c */
    struct sb_instance *instance;
    uint32_t number; /* in the log */
    struct sb_abilities abilities;
    struct sb_tool_advice tool_advice; /* the obstacle, if a capture tool is below */
    struct sb_driver_traits traits;
    struct sb_allocation *control_block; /* NULL unless the device is under debugger control */

    struct sb_allocation *range_directory; /* NULL unless it checks addresses */

    _Atomic uint64_t frames, submits; /* so far; the second changes under the lock */
    atomic_bool has_lost_track;       /* some work may be in flight unseen */
    struct sb_map locations;          /* private to hits/locations.c */
    struct sb_device *sibling;        /* the instance's next device */
    atomic_bool has_unknown_actions;  /* some draws or dispatches may go by unseen */
    struct sb_map said;               /* the set of things that are said only once */

    /* The parts that look after their own locking. */
    struct sb_memory *memory;           /* memory.h */
    struct sb_device_shaders *shaders;  /* shaders/code.h */
    struct sb_creation_state *creation; /* pipelines/state.h */
    struct sb_deliveries *deliveries;   /* hits/pending_events.h */
    struct sb_counted_layouts *layouts; /* contexts/descriptor_counts.h */
    struct sb_buffers *buffers;         /* commands/buffers.h; NULL unless it checks addresses */
    struct sb_pushing *pushing;   /* NULL unless the settings ask for it, and it is safe here */
    struct sb_variants *variants; /* variants/state.h; NULL unless the settings may call for any */
    const char *pushing_obstacle; /* static: why it is not safe, set or not */

    /* A readback must see all of these at one moment, so they share a lock. It guards names too. */
    struct sb_mutex lock;
    struct sb_watches *watches; /* contexts/watch.h */
    struct sb_queues *queues;   /* commands/queues.h */
    struct sb_pause *pause;     /* hits/pause.h */
    bool lost;
};

extern struct sb_registry sb_devices;

/* Takes a device, a queue or a command buffer. */
struct sb_device *sb_device_of(const void *dispatchable);

static inline struct sb_moment sb_now(const struct sb_device *device)
{
    return (struct sb_moment){device->number, true, device->frames, device->submits};
}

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
