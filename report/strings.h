/* Text forms of untrusted bytes and of numbers. Results live in the arena. */
#ifndef SB_REPORT_STRINGS_H
#define SB_REPORT_STRINGS_H

#include "base/strings.h"
#include "spirv/ir/number.h"

/* Each byte that is not part of valid UTF-8 becomes U+FFFD. NULL stays NULL. */
const char *sb_valid_utf8(struct sb_arena *arena, const char *bytes);
/* The same, and characters that control a terminal or reorder text are spelled out as \x1b or
 * \u202e. Tabs stay. */
const char *sb_printable(struct sb_arena *arena, const char *bytes);

/* With one space for each run of spaces and line ends, and none at either end. Returns `buffer`,
 * and leaves out what does not fit in it. */
char *sb_one_line(const char *text, char *buffer, size_t size);

/* The shortest text that reads back as the same value, whatever the application's locale. A float
 * of fewer than 32 bits is written as the 32-bit float of its value. */
const char *sb_number_text(struct sb_arena *arena, struct sb_number number);
/* A finite number that the C library wrote, with a point for what the locale put there. */
const char *sb_with_point(struct sb_arena *arena, const char *number);

#endif
