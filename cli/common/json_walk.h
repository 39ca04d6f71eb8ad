/* Walks JSON that sb_scan_json has found whole, and builds nothing. It is for text that is too long
 * for json-c's trees. Each function moves `*at` past what it reads; a value of another type than is
 * asked for is skipped, and gives nothing. */
#ifndef SB_CLI_COMMON_JSON_WALK_H
#define SB_CLI_COMMON_JSON_WALK_H

#include "base/arena.h"

#include <stdint.h>
#include <string.h>

/* As it is spelled. A key is without its quotes. */
struct sb_json_text {
    const char *start;
    size_t size;
};

struct sb_json_text sb_json_skip(const char **at);
/* `opening` is a bracket or a brace. */
bool sb_json_enter(const char **at, char opening);
/* False, and past the list, at its end. Otherwise the caller must read or skip one value. `key` is
 * NULL for an array. */
bool sb_json_next(const char **at, struct sb_json_text *key);

#define SB_JSON_ITEMS(at)                                                                          \
    for (bool is_array = sb_json_enter(at, '['); is_array && sb_json_next(at, NULL);)
#define SB_JSON_MEMBERS(at, key)                                                                   \
    for (struct sb_json_text key = {.size = sb_json_enter(at, '{')};                               \
         (key.start || key.size) && sb_json_next(at, &key);)

static inline bool sb_json_is(struct sb_json_text text, const char *word)
{
    return text.size == strlen(word) && memcmp(text.start, word, text.size) == 0;
}

/* `otherwise` unless it is a whole number below 2^32. */
uint32_t sb_json_take_number(const char **at, uint32_t otherwise);
bool sb_json_take_bool(const char **at);
/* Raw bytes in the arena, or NULL. */
const char *sb_json_take_string(struct sb_arena *arena, const char **at);

#endif
