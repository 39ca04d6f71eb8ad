/* Text forms of untrusted bytes and of numbers. Results live in the arena. */
#ifndef SB_REPORT_STRINGS_H
#define SB_REPORT_STRINGS_H

#include "spirv/stages.h"

/* Each byte that is not part of valid UTF-8 becomes U+FFFD. NULL stays NULL. */
const char *sb_valid_utf8(struct sb_arena *arena, const char *bytes);
/* The same, and characters that steer a terminal or reorder text are spelled out as \x1b or
 * \u202e. Tabs stay. */
const char *sb_printable(struct sb_arena *arena, const char *bytes);

/* The shortest text that reads back as the same value, whatever the application's locale. */
const char *sb_scalar_text(struct sb_arena *arena, enum sb_scalar scalar, uint32_t bits);

#endif
