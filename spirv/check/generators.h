/* The tool that wrote a module, as its header says. It only words messages: a module may have been
 * through other tools since. */
#ifndef SB_SPIRV_CHECK_GENERATORS_H
#define SB_SPIRV_CHECK_GENERATORS_H

#include "spirv/ir/findings.h"

/* NULL if it is none that writes Vulkan shaders. */
const char *sb_generator_name(uint32_t generator);
/* Ends each finding that is a compiler's fault with its name, and with what the layer does. */
void sb_name_generator(struct sb_arena *arena, uint32_t generator, struct sb_findings *findings);

#endif
