/* Which function of the embedded source each line is in. OpLine alone does not say that, once an
 * optimizer has inlined the function. */
#ifndef SB_SPIRV_DEBUGINFO_OUTLINE_H
#define SB_SPIRV_DEBUGINFO_OUTLINE_H

#include "spirv/debuginfo/debug_info.h"
#include "spirv/debuginfo/sources.h"

/* The first three fields are set, and the rest zeroed. The text is read when it is first needed. */
struct sb_outline {
    struct sb_arena *arena;
    const struct sb_module *module;
    const struct sb_sources *sources;
    bool is_read;
    SB_ARRAY(struct sb_outlined_file) files;
};

/* The cursor's position. If its code was inlined with no debug info to show for it, the function is
 * the source's, and `is_from_unknown_call` is set. What the position names lives in `lasting`. */
struct sb_position sb_outlined_position(struct sb_outline *outline, struct sb_arena *lasting,
                                        const struct sb_cursor *cursor);

#endif
