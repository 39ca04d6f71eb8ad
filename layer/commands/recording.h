/* The log of what a command buffer does with watched pipelines, from which hits get their command.
 */
#ifndef SB_LAYER_COMMANDS_RECORDING_H
#define SB_LAYER_COMMANDS_RECORDING_H

#include "layer/common/labels.h"
#include "layer/contexts/watch.h"

enum sb_bind_point {
    SB_BIND_GRAPHICS,
    SB_BIND_COMPUTE,
    SB_BIND_OTHER,
    SB_BIND_POINTS,
};

static inline enum sb_bind_point sb_bind_point_of(VkPipelineBindPoint point)
{
    return point == VK_PIPELINE_BIND_POINT_GRAPHICS  ? SB_BIND_GRAPHICS
           : point == VK_PIPELINE_BIND_POINT_COMPUTE ? SB_BIND_COMPUTE
                                                     : SB_BIND_OTHER;
}

/* Commands that ran one pipeline under the same labels. It holds a reference to all it names. */
struct sb_use {
    struct sb_pipeline *pipeline;
    struct sb_named *buffer; /* a secondary, where the commands are one's */
    struct sb_label_stack labels;
    uint32_t first_index;
    uint32_t count; /* 0 if the pipeline was only bound */
};

struct sb_command_context {
    uint32_t use;   /* the place of the recording's use that counts the command */
    uint32_t index; /* of the command in its buffer */
    VkDeviceAddress address;
    volatile uint32_t *words; /* where the counters of that use's pipeline start */
    uint64_t *counted; /* the hits that were taken, for each counter; under the device's lock */
};

/* One vkCmdExecuteCommands of a secondary whose commands have contexts. */
struct sb_execution {
    struct sb_recording *recording; /* retained */
    uint32_t first_use;             /* where the copies of its uses start among the primary's */
};

/* A few counters for each command (enum sb_command_word), cut from blocks. Submissions retain the
 * recording until they have been read, so none is reused while the device may write to it. */
struct sb_command_contexts {
    struct sb_device *device;
    SB_ARRAY(struct sb_command_context) commands;
    SB_ARRAY(struct sb_execution) executions; /* nested ones too */
    struct sb_context_block *blocks;          /* the newest first */
    bool is_out_of_memory;                    /* so the driver is not asked for each command */
};

/* Submissions share it, and it does not change once its command buffer has ended. */
struct sb_recording {
    atomic_uint references;
    bool has_unseen_commands; /* the device generates some, so `count` may be too low */
    bool selects_pipelines;   /* and picks them from an execution set, with no use to show it */
    uint64_t readback;        /* the last readback that counted it; guarded by the device's lock */
    struct sb_command_contexts *contexts; /* owned; NULL unless some command has its own */
    SB_ARRAY(struct sb_use) uses;
};

/* Creates the recording if `*recording` is NULL, and returns it. NULL when out of memory. */
struct sb_recording *sb_start_recording(struct sb_recording **recording);
/* Creates the recording if `*recording` is NULL, and takes its own references. False when out of
 * memory. */
bool sb_add_use(struct sb_recording **recording, const struct sb_use *use);
/* `use` and `index` are as in struct sb_command_context. A zeroed context of that many words, which
 * moves when another is added; or NULL if there is no memory for one. */
struct sb_command_context *sb_add_command_context(struct sb_device *device,
                                                  struct sb_recording *recording, uint32_t use,
                                                  uint32_t index, uint32_t words);
/* Gives the rest of the last context, from that word of it on, to another use. NULL likewise. */
struct sb_command_context *sb_share_command_context(struct sb_recording *recording, uint32_t use,
                                                    uint32_t word);
/* Once all of the secondary's uses have been added to the primary. False when out of memory. */
bool sb_add_execution(struct sb_recording *primary, uint32_t first_use,
                      struct sb_recording *secondary);
struct sb_recording *sb_retain_recording(struct sb_recording *recording);
/* Takes NULL. */
void sb_release_recording(struct sb_recording *recording);

#endif
