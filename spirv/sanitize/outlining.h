/* Runs code only if a condition holds, by moving it into a function of its own, so that no block of
 * the application's is split. Pointers and handles cannot be passed, so they are derived again. */
#ifndef SB_SPIRV_SANITIZE_OUTLINING_H
#define SB_SPIRV_SANITIZE_OUTLINING_H

#include "spirv/sanitize/sanitizer.h"

/* A word of an instruction that every copy of it has in place of its own. */
struct sb_substitute {
    const struct sb_inst *inst;
    uint32_t word;
    uint32_t id, type; /* where the outlining begins */
    uint32_t inner;    /* private */
};

/* The first three fields are set, and the rest zeroed. */
struct sb_outlining {
    struct sb_sanitizer *s;
    uint32_t condition; /* 0 leaves the code where the cursor is */
    struct sb_substitutes {
        struct sb_substitute *items;
        size_t count, capacity;
    } substitutes;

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

/* With no condition: copies use `other` for that id. */
void sb_redirect(struct sb_outlining *outlining, uint32_t id, uint32_t other);

/* Its name in there. */
uint32_t sb_outlined(struct sb_outlining *outlining, uint32_t id);
/* Returns its result. */
uint32_t sb_copy_instruction(struct sb_outlining *outlining, const struct sb_inst *inst);

/* Gives the value, or zero where the condition is false; as `result`, if that is not 0. */
uint32_t sb_end_outline(struct sb_outlining *outlining, uint32_t value, uint32_t result);

#endif
