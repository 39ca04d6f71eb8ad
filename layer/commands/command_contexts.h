/* What the bound pipeline or shader objects need pushed, and a context for each of their commands.
 */
#ifndef SB_LAYER_COMMANDS_COMMAND_CONTEXTS_H
#define SB_LAYER_COMMANDS_COMMAND_CONTEXTS_H

#include "layer/commands/command_buffers.h"

/* After the usual hook, with the form that it bound. */
void sb_note_pushed_pipeline(struct sb_command_buffer *buffer, enum sb_bind_point point,
                             VkPipeline pipeline);
void sb_note_pushed_object(struct sb_command_buffer *buffer, VkShaderStageFlagBits stage,
                           VkShaderEXT shader);
/* For the command that has just been counted. 0, which stands for the pipeline's own context, if it
 * can have none. */
VkDeviceAddress sb_new_context(struct sb_command_buffer *buffer, enum sb_bind_point point);

#endif
