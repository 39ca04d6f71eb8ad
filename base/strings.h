/* Strings that grow, quoting and letter case. Nothing here follows the application's locale. */
#ifndef SB_BASE_STRINGS_H
#define SB_BASE_STRINGS_H

#include "base/arena.h"

/* Zeroed but for the arena to start; `bytes.items` is NULL until the first piece. */
struct sb_string {
    struct sb_arena *arena;
    SB_ARRAY(char) bytes;
};
void sb_append(struct sb_string *string, const char *piece);

/* The words, up to a NULL, as a command line of a POSIX shell. */
const char *sb_shell_line(struct sb_arena *arena, const char *const *words);

/* The length, or the limit if that is less. */
size_t sb_length_within(const char *text, size_t limit);

static inline int sb_lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : (unsigned char)letter;
}
bool sb_is_ascii(const char *text);
bool sb_starts_in_any_case(const char *text, const char *start);
bool sb_equal_in_any_case(const char *left, const char *right);

#endif
