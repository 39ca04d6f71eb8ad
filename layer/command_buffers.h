/* The layer's record of each command buffer. Vulkan's own rules keep two threads from one record.
 */
#ifndef SB_LAYER_COMMAND_BUFFERS_H
#define SB_LAYER_COMMAND_BUFFERS_H

#include "layer/recording.h"

/* Vertex, two of tessellation, geometry, fragment, a gap for compute, task and mesh. */
#define SB_OBJECT_STAGES 8

/* What vkBeginCommandBuffer starts afresh. */
struct sb_recording_state {
    struct sb_recording *recording; /* NULL until a watched pipeline is bound */
    struct sb_label_stack labels;
    uint32_t commands;                /* draws, dispatches and traces so far */
    size_t use_after[SB_BIND_POINTS]; /* the bound pipeline's latest use plus one; 0 if unwatched */
    /* The same for graphics shader objects, by the number of their stage's bit. */
    size_t object_use_after[SB_OBJECT_STAGES];
    uint32_t watched_objects;              /* a bit for each of those that is in force */
    bool has_rendering, resumes, suspends; /* `suspends` is about the latest render pass */
};

struct sb_command_buffer {
    struct sb_named named;
    struct sb_command_buffer *prev, *next; /* in its pool */
    struct sb_device *device;
    bool is_primary;
    struct sb_push_state *pushes; /* owned; only on a device that pushes contexts */
    struct sb_recording_state state;
};

/* NULL only if there was no memory for the record. Repeated look-ups by a thread take no lock. */
struct sb_command_buffer *sb_find_command_buffer(uint64_t handle);
void sb_reset_recording(struct sb_command_buffer *buffer);
void sb_free_command_pools(struct sb_device *device);

#endif
