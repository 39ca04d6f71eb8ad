/* Runs code only if a condition holds, by moving it into a function of its own, so that no block of
 * the application's is split. Pointers and handles cannot be passed, so they are derived again. */
#ifndef SB_SPIRV_SANITIZE_OUTLINING_H
#define SB_SPIRV_SANITIZE_OUTLINING_H

#include "spirv/sanitize/sanitizer.h"

/* The first two fields are set, and the rest zeroed. */
struct sb_outlining {
    struct sb_sanitizer *s;
    uint32_t condition; /* 0 leaves the code where the cursor is */
    /* If set, every copy has these ids in the places of the access's limits. */
    const struct sb_checked_access *access;
    const uint32_t *indexes;

    /* Private. */
    struct sb_memo inner;
    struct sb_words arguments;
    struct sb_words *cursor;
    uint32_t type, function, entry, merge, zero;
};

/* The code will use these ids of the module's, and give a value of that type, or none for 0. */
void sb_begin_outline(struct sb_outlining *outlining, uint32_t type, const uint32_t *ids,
                      size_t count);
/* The same for an instruction's operands. */
void sb_begin_outline_of(struct sb_outlining *outlining, const struct sb_inst *inst);

/* Its name in there. */
uint32_t sb_outlined(struct sb_outlining *outlining, uint32_t id);
/* Returns its result. */
uint32_t sb_copy_instruction(struct sb_outlining *outlining, const struct sb_inst *inst);

/* Gives the value, or zero where the condition is false; as `result`, if that is not 0. */
uint32_t sb_end_outline(struct sb_outlining *outlining, uint32_t value, uint32_t result);

#endif
