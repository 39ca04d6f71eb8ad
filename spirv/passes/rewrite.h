/* Makes the module that goes to the driver. */
#ifndef SB_SPIRV_PASSES_REWRITE_H
#define SB_SPIRV_PASSES_REWRITE_H

#include "spirv/passes/passes.h"

/* The words live in the arena, and are empty if the original serves as it is. Where the module
 * cannot be rewritten, the arena's job ends with the reason. */
struct sb_words sb_rewrite(struct sb_arena *arena, const struct sb_shader *shader,
                           const struct sb_rewrite_options *options);

/* A copy of those of sb_shipped. */
struct sb_words sb_shipped_words(struct sb_arena *arena, const struct sb_shader *shader);

#endif
