#include "spirv/sites/breakpoints.h"

#include "spirv/expr/condition.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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
        if (strncasecmp(rest, "if", 2) != 0 || isalnum((unsigned char)rest[2]))
            return "only `if` and a condition may follow the line's number";
        return sb_parse_condition(arena, rest + 2, &breakpoint->condition);
    }
    return "it is not of the form file:line or file:line if condition";
}

static int folded(char letter)
{
    return letter == '\\' ? '/' : letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static const char *without_leading_dots(const char *path)
{
    for (size_t dots; (dots = strspn(path, ".")) && dots <= 2 && folded(path[dots]) == '/';)
        path += dots + 1;
    return path;
}

bool sb_paths_match(const char *left, const char *right)
{
    left = without_leading_dots(left);
    right = without_leading_dots(right);
    size_t l = strlen(left);
    size_t r = strlen(right);
    if (!l || !r)
        return false;
    for (; l && r; l--, r--)
        if (folded(left[l - 1]) != folded(right[r - 1]))
            return false;
    return (!l && !r) || folded(*(l ? left + l - 1 : right + r - 1)) == '/' ||
           folded(*(l ? right : left)) == '/';
}

bool sb_has_file_of(const struct sb_shader *shader, struct sb_breakpoints breakpoints)
{
    SB_EACH (breakpoint, breakpoints)
        SB_EACH (source, shader->sources.list)
            if (sb_paths_match(breakpoint->file, source->file))
                return true;
    return false;
}
