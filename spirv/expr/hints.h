/* What is known of each cell before the shader runs, to tell a condition that can never hold. */
#ifndef SB_SPIRV_EXPR_HINTS_H
#define SB_SPIRV_EXPR_HINTS_H

#include "base/memo.h"
#include "spirv/ir/number.h"

/* Zeroed but for the arena to start. */
struct sb_hints {
    struct sb_arena *arena;
    struct sb_memo facts;
};

void sb_note_constant(struct sb_hints *hints, uint32_t cell, struct sb_number number);
void sb_note_operation(struct sb_hints *hints, uint32_t cell, uint32_t op, const uint32_t *cells,
                       size_t count);

/* An integer from 0 to `most`; `name` must last. */
void sb_note_range(struct sb_hints *hints, uint32_t cell, const char *name, uint32_t most);

/* The x or y of a fragment. */
void sb_note_coordinate(struct sb_hints *hints, uint32_t cell);

/* False if the cell is no constant. */
bool sb_constant_bits(struct sb_hints *hints, uint32_t cell, uint64_t *bits);

/* Why that bool is never true, in the arena; or NULL if it may be. */
const char *sb_why_never(struct sb_hints *hints, uint32_t cell);

#endif
