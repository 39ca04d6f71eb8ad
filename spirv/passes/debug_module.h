/* A debug module in the place of the stripped module that the application handed over. Later stages
 * read it as any other shader; only its hash, its offsets and its way to the driver differ. */
#ifndef SB_SPIRV_PASSES_DEBUG_MODULE_H
#define SB_SPIRV_PASSES_DEBUG_MODULE_H

#include "spirv/analysis/shader.h"

/* The two must have the same semantic hash. The debug module takes the other's hash and owns it
 * from now on, unless the arena's job ends early. The arena holds only working memory. */
void sb_adopt_stripped(struct sb_arena *arena, struct sb_shader *debug_module, const char *path,
                       struct sb_shader *stripped);

#endif
