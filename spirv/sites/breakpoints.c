#include "spirv/sites/breakpoints.h"

#include "base/strings.h"
#include "spirv/expr/expression.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t"

const char *sb_parse_breakpoint(struct sb_arena *arena, const char *text,
                                struct sb_breakpoint *breakpoint)
{
    /* The file's name may have colons of its own. */
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
        const char *digits = colon + 1 + strspn(colon + 1, SPACES);
        size_t count = strspn(digits, "0123456789");
        if (!count || !strchr(SPACES, digits[count]))
            continue;
        int length = (int)(colon - text);
        while (length && strchr(SPACES, text[length - 1]))
            length--;
        *breakpoint = (struct sb_breakpoint){
            sb_copy_string(arena, text), sb_format(arena, "%.*s", length, text),
            count <= 9 ? (uint32_t)strtoul(digits, NULL, 10) : 0, NULL};
        const char *rest = digits + count + strspn(digits + count, SPACES);
        if (!length)
            return "the file's name is missing";
        if (!breakpoint->line)
            return "a line's number runs from 1 to 999999999";
        if (!*rest)
            return NULL;
        if (!sb_starts_in_any_case(rest, "if") || isalnum((unsigned char)rest[2]))
            return "only `if` and a condition may follow the line's number";
        return sb_parse_condition(arena, rest + 2, &breakpoint->condition);
    }
    return "it is not of the form file:line or file:line if condition";
}

bool sb_has_file_of(const struct sb_shader *shader, struct sb_breakpoints breakpoints)
{
    SB_EACH (breakpoint, breakpoints)
        SB_EACH (source, shader->sources.list)
            if (sb_paths_match(breakpoint->file, source->file))
                return true;
    return false;
}
