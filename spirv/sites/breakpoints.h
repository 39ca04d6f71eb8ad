/* Breakpoints that the user asks for by file and line. */
#ifndef SB_SPIRV_SITES_BREAKPOINTS_H
#define SB_SPIRV_SITES_BREAKPOINTS_H

#include "base/paths.h"
#include "spirv/abi/control_block.h"
#include "spirv/analysis/flow.h"

struct sb_breakpoint {
    const char *text; /* as the user wrote it */
    const char *file;
    uint32_t line;
    const struct sb_expression *condition; /* or NULL */
};

struct sb_breakpoints {
    struct sb_breakpoint *items;
    size_t count, capacity;
};

/* Reads `file:line[ if condition]` into the arena. NULL, or what is wrong with it. */
const char *sb_parse_breakpoint(struct sb_arena *arena, const char *text,
                                struct sb_breakpoint *breakpoint);

bool sb_has_file_of(const struct sb_shader *shader, struct sb_breakpoints breakpoints);

#endif
