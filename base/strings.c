#include "base/strings.h"

#include <string.h>

void sb_append(struct sb_string *string, const char *piece)
{
    size_t length = strlen(piece);
    SB_RESERVE(string->arena, string->bytes, length + 1);
    memcpy(string->bytes.items + string->bytes.count, piece, length + 1);
    string->bytes.count += length;
}

const char *sb_next_item(struct sb_arena *arena, const char **list)
{
    const char *item = *list;
    if (!item || !*item)
        return NULL;
    size_t length = strcspn(item, ":");
    *list += length + (item[length] != '\0');
    return sb_format(arena, "%.*s", (int)length, item);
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
