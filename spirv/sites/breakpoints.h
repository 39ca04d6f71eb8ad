/* Breakpoints that the user asks for by their places. */
#ifndef SB_SPIRV_SITES_BREAKPOINTS_H
#define SB_SPIRV_SITES_BREAKPOINTS_H

#include "base/paths.h"
#include "spirv/abi/control_block.h"
#include "spirv/analysis/flow.h"
#include "spirv/expr/expression.h"

/* `file:line`, `function()`, or `HASH:WORD`, which only a shader can tell from the first. */
struct sb_named_place {
    const char *file; /* empty for a function */
    uint32_t line;
    const char *function; /* or NULL */
};

/* Before a breakpoint's place: it is reported, and never pauses. */
#define SB_LOGPOINT "log@"

struct sb_breakpoint {
    const char *text; /* as the user wrote it */
    struct sb_named_place place;
    const struct sb_expression *condition; /* or NULL */
    struct sb_shown_expressions shown;
    bool never_pauses;
};

struct sb_breakpoints {
    struct sb_breakpoint *items;
    size_t count, capacity;
};

/* These read a text into the arena. NULL, or what is wrong with it. */
const char *sb_parse_place(struct sb_arena *arena, const char *text, struct sb_named_place *place);
const char *sb_parse_breakpoint(struct sb_arena *arena, const char *text,
                                struct sb_breakpoint *breakpoint);

bool sb_is_like_hash(const struct sb_named_place *place);
/* True if it has the form of a hash, and starts that one. */
bool sb_names_hash(const struct sb_named_place *place, const char *hash);
bool sb_is_word_of(const struct sb_shader *shader, const struct sb_named_place *place);
bool sb_is_at_place(const struct sb_named_place *place, const char *hash,
                    const struct sb_position *position, uint32_t word);

/* True if one of them may lie in the shader. */
bool sb_has_place_of(const struct sb_shader *shader, struct sb_breakpoints breakpoints);

#endif
