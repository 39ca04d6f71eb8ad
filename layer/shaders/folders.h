/* The settings `dump` and `replace`: modules as files that are named by their hashes. Hold no lock.
 */
#ifndef SB_LAYER_SHADERS_FOLDERS_H
#define SB_LAYER_SHADERS_FOLDERS_H

#include "layer/device/device.h"

/* `words` are the bytes that the shader was read from. A file that is there already stays. */
void sb_dump(struct sb_device *device, const struct sb_shader *shader, const void *words,
             size_t bytes);

/* Takes the shader, and gives it back or else the one to run in its place. */
struct sb_shader *sb_with_replacement(struct sb_device *device, struct sb_shader *shader);

#endif
