/* Takes out of a module all that only describes it. Results live in the arena, whose job ends with
 * the reason where a module cannot be stripped. */
#ifndef SB_SPIRV_PASSES_STRIP_H
#define SB_SPIRV_PASSES_STRIP_H

#include "spirv/analysis/shader.h"
#include "spirv/debuginfo/build_id.h"
#include "spirv/ir/builder.h"

/* Removes debug info, names, lines, and the declarations that nothing else needs. Ids stay, and so
 * do the other non-semantic sets, such as DebugBreak and DebugPrintf with its formats. */
void sb_pass_strip(struct sb_builder *b);

/* The module after sb_pass_strip. */
struct sb_module sb_bare_module(struct sb_arena *arena, const struct sb_module *module);
/* Adds the parts of `build` that are not NULL to a bare module. */
void sb_pass_add_build_id(struct sb_builder *b, struct sb_build_id build);

/* The module to ship: bare, with `build`, and with a name on a specialization constant only where
 * the layer would otherwise mistake it. */
struct sb_words sb_strip(struct sb_arena *arena, const struct sb_shader *shader,
                         struct sb_build_id build);

/* It may change between releases, so it is never stored. */
struct sb_semantic_hash {
    /* Equal for modules that run the same instructions, breaks and prints included, whatever their
     * debug info, their ids, the order of their declarations, and the locals that they never use.
     */
    struct sb_digest code;
    struct sb_digest with_locals; /* equal only if they also declare the same locals, in order */
};
struct sb_semantic_hash sb_semantic_hash(struct sb_arena *arena, const struct sb_module *module);

#endif
