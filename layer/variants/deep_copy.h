/* Copies the create info of a compute or graphics pipeline, or of a shader object, to keep. */
#ifndef SB_LAYER_VARIANTS_DEEP_COPY_H
#define SB_LAYER_VARIANTS_DEEP_COPY_H

#include "base/arena.h"

/* Makes `info`, a shallow copy, own all that it points to. The code and the feedback in its chains
 * are left out, and handles stay as they are. A job of the arena, which ends with the reason if a
 * struct cannot be copied. */
void sb_copy_deeply(struct sb_arena *arena, void *info);

#endif
