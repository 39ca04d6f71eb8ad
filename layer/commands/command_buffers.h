/* The layer's record of each command buffer. Vulkan's own rules keep two threads from one record.
 */
#ifndef SB_LAYER_COMMANDS_COMMAND_BUFFERS_H
#define SB_LAYER_COMMANDS_COMMAND_BUFFERS_H

#include "layer/commands/recording.h"
#include "layer/variants/binding.h"

/* Vertex, two of tessellation, geometry, fragment, a gap for compute, task and mesh. */
#define SB_OBJECT_STAGES SB_SPLIT_STAGES

#define SB_RECENT_BIND_BITS 4
#define SB_BUFFER_SEAT_BITS 12

/* Lets a pipeline that is bound again go on with its use, and spares the map's lock. */
struct sb_recent_bind {
    VkPipeline handle;
    unsigned version;   /* of the device's map of pipelines */
    uint32_t use_after; /* as in struct sb_recording_state */
};

struct sb_push_binding {
    const struct sb_push_layout *layout; /* NULL if what is bound takes no address */
    VkShaderStageFlags stages;           /* that a push of the address must name */
    uint32_t words;                      /* of a command's context, without a header */
    bool is_split;
    VkDeviceAddress table; /* to push in place of a context, or 0 */
};

/* A word that the application pushed where the address goes. */
struct sb_shadow {
    const struct sb_push_layout *layout;
    VkShaderStageFlags stages;
    VkShaderStageFlags current_for; /* the stages that no later push has given another value */
    uint32_t offset, value;
};

/* Zeroed unless the device pushes contexts; see push_hooks.h. */
struct sb_push_state {
    struct sb_push_binding bound[SB_BIND_POINTS];
    struct sb_push_binding objects[SB_OBJECT_STAGES]; /* what the graphics binding is the sum of */
    uint32_t pushed_objects;                          /* a bit for each of those that is in force */
    struct {
        VkPipelineLayout handle;
        unsigned version; /* of the map that gave `layout` */
        const struct sb_push_layout *layout;
    } last_push;
    bool has_overwritten; /* an address was pushed since the shadows were last put back */
    uint32_t shadow_count;
};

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
    /* By the handle's hash, the newer first. With two, pipelines that alternate never clash. */
    struct sb_recent_bind recent_binds[1 << SB_RECENT_BIND_BITS][2];
    struct sb_push_state pushes;
    struct sb_bound_forms forms; /* on a device with variants */
};

struct sb_command_buffer {
    struct sb_named named;
    struct sb_command_buffer *prev, *next; /* in its pool */
    struct sb_device *device;
    bool is_primary;
    struct sb_recording_state state;
    struct sb_shadow shadows[]; /* oldest first; there is room only on a device that pushes */
};

/* NULL only if there was no memory for the record. Repeated look-ups by a thread take no lock. */
struct sb_command_buffer *sb_find_command_buffer(uint64_t handle);

/* A command buffer takes the seat for its handle's hash, if that is free, and keeps it for life. So
 * a thread that finds its own handle there may read on without a lock. */
struct sb_buffer_seat {
    atomic_uintptr_t handle;
    struct sb_command_buffer *buffer;
};
extern struct sb_buffer_seat sb_buffer_seats[1 << SB_BUFFER_SEAT_BITS];

/* For the hooks of each draw, which cannot afford a call. NULL if the buffer got no seat. */
static inline struct sb_command_buffer *sb_seated_buffer(VkCommandBuffer handle)
{
    struct sb_buffer_seat *seat =
        &sb_buffer_seats[sb_hash_key(SB_DISPATCHABLE_KEY(handle), SB_BUFFER_SEAT_BITS)];
    return atomic_load_explicit(&seat->handle, memory_order_relaxed) == (uintptr_t)handle
               ? seat->buffer
               : NULL;
}

/* The same as sb_find_command_buffer, and quicker. */
static inline struct sb_command_buffer *sb_buffer_of(VkCommandBuffer handle)
{
    struct sb_command_buffer *buffer = sb_seated_buffer(handle);
    return buffer ? buffer : sb_find_command_buffer(SB_DISPATCHABLE_KEY(handle));
}

/* The use at such a place as `use_after` holds, or NULL for 0. It moves when another is added. */
static inline struct sb_use *sb_use_before(const struct sb_recording_state *state, size_t after)
{
    return after ? &state->recording->uses.items[after - 1] : NULL;
}

static inline bool sb_has_present_labels(const struct sb_recording_state *state,
                                         const struct sb_use *use)
{
    return use->labels.top == state->labels.top &&
           use->labels.closed_outer == state->labels.closed_outer;
}

static inline void sb_count_in(const struct sb_recording_state *state, struct sb_use *use)
{
    if (use && use->count++ == 0)
        use->first_index = state->commands;
}

/* Counts a draw, dispatch or trace in the uses of what is bound. */
void sb_note_action(struct sb_command_buffer *buffer, enum sb_bind_point point);

/* sb_note_action for the usual case, which needs no call. False, with nothing done, for others. */
static inline bool sb_note_action_quickly(struct sb_recording_state *state,
                                          enum sb_bind_point point)
{
    struct sb_use *use = sb_use_before(state, state->use_after[point]);
    if (state->watched_objects || (use && !sb_has_present_labels(state, use)))
        return false;
    sb_count_in(state, use);
    state->commands++;
    return true;
}

/* What the hooks of the same names do. The first returns the form that it bound. The second writes
 * those to `bound`, which has room for them all. */
VkPipeline sb_bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline);
void sb_bind_shaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                     const VkShaderEXT *shaders, VkShaderEXT *bound);
#define SB_MAX_BOUND_SHADERS 32 /* no stage may come twice */

void sb_reset_recording(struct sb_command_buffer *buffer);
void sb_free_command_pools(struct sb_device *device);

#endif
