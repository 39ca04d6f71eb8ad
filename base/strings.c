#include "base/strings.h"

#include <string.h>

void sb_append(struct sb_string *string, const char *piece)
{
    size_t length = strlen(piece);
    SB_RESERVE(string->arena, string->bytes, length + 1);
    memcpy(string->bytes.items + string->bytes.count, piece, length + 1);
    string->bytes.count += length;
}

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"

const char *sb_shell_line(struct sb_arena *arena, const char *const *words)
{
    struct sb_string line = {.arena = arena};
    for (const char *const *word = words; *word; word++) {
        sb_append(&line, word == words ? "" : " ");
        if (**word && !(*word)[strspn(*word, PLAIN)]) {
            sb_append(&line, *word);
            continue;
        }
        sb_append(&line, "'");
        for (const char *at = *word; *at; at++)
            sb_append(&line, *at == '\'' ? "'\\''" : (char[]){*at, 0});
        sb_append(&line, "'");
    }
    return line.bytes.items;
}

bool sb_is_ascii(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

bool sb_starts_in_any_case(const char *text, const char *start)
{
    while (*start && sb_lower_case(*text++) == sb_lower_case(*start))
        start++;
    return !*start;
}

bool sb_equal_in_any_case(const char *left, const char *right)
{
    return strlen(left) == strlen(right) && sb_starts_in_any_case(left, right);
}

size_t sb_length_within(const char *text, size_t limit)
{
    const char *end = memchr(text, 0, limit);
    return end ? (size_t)(end - text) : limit;
}
