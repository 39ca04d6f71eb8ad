#include "spirv/trace/request.h"

#include "base/strings.h"

#include <string.h>

#define SPACES " \t"

const char *sb_parse_trace_request(struct sb_arena *arena, const char *text,
                                   struct sb_trace_request *request)
{
    *request = (struct sb_trace_request){.text = sb_copy_string(arena, text)};
    const char *condition = text;
    /* A path may have an `if` of its own, and a condition has none. */
    for (const char *at = text; *at; at++)
        if ((at == text || strchr(SPACES, at[-1])) && sb_starts_in_any_case(at, "if") &&
            strchr(SPACES "(", at[2]))
            condition = at + 2;
    int length = condition == text ? 0 : (int)(condition - text) - 2;
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    request->glob = length ? sb_format(arena, "%.*s", length, text) : NULL;
    const char *fault = sb_parse_condition(arena, condition, &request->condition);
    if (fault)
        return sb_format(arena, "%s; it takes [SHADER if ]CONDITION, such as pixel(10, 20)", fault);
    request->is_of_pixel = sb_calls(request->condition, "pixel");
    return NULL;
}
