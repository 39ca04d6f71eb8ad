/* The contexts of a recording's commands: a few counters each (enum sb_command_word).
 *
 * They are cut from blocks that the recording owns. Submissions retain the recording until they
 * have been read, so nothing is cleared or reused while the device may write to it. */
#ifndef SB_LAYER_COMMANDS_COMMAND_CONTEXTS_H
#define SB_LAYER_COMMANDS_COMMAND_CONTEXTS_H

#include "layer/commands/recording.h"

struct sb_command_context {
    uint32_t use;   /* the place of the recording's use that counts the command */
    uint32_t index; /* of the command in its buffer */
    VkDeviceAddress address;
    volatile uint32_t *words;
    uint64_t *counted; /* the hits that were taken, for each counter; under the device's lock */
};

/* One vkCmdExecuteCommands of a secondary whose commands have contexts. */
struct sb_execution {
    struct sb_recording *recording; /* retained */
    struct sb_label_stack labels;   /* those that were open at the time */
};

struct sb_command_contexts {
    struct sb_device *device;
    SB_ARRAY(struct sb_command_context) commands;
    SB_ARRAY(struct sb_execution) executions; /* nested ones too */
    struct sb_context_block *blocks;          /* the newest first */
    bool is_out_of_memory;                    /* so the driver is not asked for each command */
};

/* `use` and `index` are as in struct sb_command_context. The address of a zeroed context of that
 * many words, or 0 if there is no memory for one. */
VkDeviceAddress sb_add_command_context(struct sb_device *device, struct sb_recording *recording,
                                       uint32_t use, uint32_t index, uint32_t words);
/* False when out of memory. */
bool sb_add_execution(struct sb_device *device, struct sb_recording *primary,
                      const struct sb_label_stack *labels, struct sb_recording *secondary);
/* Takes NULL. */
void sb_free_command_contexts(struct sb_command_contexts *contexts);

#endif
