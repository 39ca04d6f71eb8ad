#include "cli/common/json_walk.h"

#include <json_object.h>
#include <json_tokener.h>

static const char *past_space(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static const char *past_string(const char *at)
{
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

struct sb_json_text sb_json_skip(const char **at)
{
    const char *start = *at;
    const char *end = start;
    if (*end == '"') {
        end = past_string(end);
    } else if (*end == '[' || *end == '{') {
        size_t depth = 0;
        do {
            depth += *end == '[' || *end == '{';
            depth -= *end == ']' || *end == '}';
            end = *end == '"' ? past_string(end) : end + 1;
        } while (depth);
    } else {
        while (*end > ' ' && *end != ',' && *end != ']' && *end != '}')
            end++;
    }
    *at = end;
    return (struct sb_json_text){start, (size_t)(end - start)};
}

bool sb_json_enter(const char **at, char opening)
{
    if (**at != opening) {
        sb_json_skip(at);
        return false;
    }
    ++*at;
    return true;
}

bool sb_json_next(const char **at, struct sb_json_text *key)
{
    const char *next = past_space(*at);
    if (*next == ']' || *next == '}') {
        *at = next + 1;
        return false;
    }
    next = past_space(next + (*next == ','));
    if (key) {
        const char *end = past_string(next);
        *key = (struct sb_json_text){next + 1, (size_t)(end - next - 2)};
        next = past_space(past_space(end) + 1);
    }
    *at = next;
    return true;
}

uint32_t sb_json_take_number(const char **at, uint32_t otherwise)
{
    struct sb_json_text text = sb_json_skip(at);
    uint64_t number = 0;
    size_t i = 0;
    for (; i < text.size && number <= UINT32_MAX && text.start[i] >= '0' && text.start[i] <= '9';
         i++)
        number = number * 10 + (uint64_t)(text.start[i] - '0');
    /* Tools that rewrite JSON may spell 3 as 3.0. */
    if (i && i < text.size && text.start[i] == '.')
        i += 1 + strspn(text.start + i + 1, "0");
    return i == text.size && number <= UINT32_MAX ? (uint32_t)number : otherwise;
}

bool sb_json_take_bool(const char **at)
{
    return *sb_json_skip(at).start == 't';
}

const char *sb_json_take_string(struct sb_arena *arena, const char **at)
{
    struct sb_json_text text = sb_json_skip(at);
    if (*text.start != '"')
        return NULL;
    /* No text is longer than its spelling. */
    char *bytes = sb_alloc(arena, text.size + 1, 1);
    if (!memchr(text.start, '\\', text.size))
        return memcpy(bytes, text.start + 1, text.size - 2);
    struct json_object *parsed = json_tokener_parse(memcpy(bytes, text.start, text.size));
    if (!parsed)
        sb_arena_fail(arena, "out of memory");
    strncpy(bytes, json_object_get_string(parsed), text.size);
    json_object_put(parsed);
    return bytes;
}
