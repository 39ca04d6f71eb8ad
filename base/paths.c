#include "base/paths.h"

#include "base/strings.h"

#include <string.h>

#define SLASHES "/\\"

static int folded(char letter)
{
    return letter == '\\' ? '/' : sb_lower_case(letter);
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

const char *sb_path_under(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (!length || strncmp(path, folder, length) != 0)
        return NULL;
    return folder[length - 1] == '/' ? path + length
           : path[length] == '/'     ? path + length + 1
                                     : NULL;
}

const char *sb_file_name(const char *path)
{
    for (const char *slash; (slash = strpbrk(path, SLASHES));)
        path = slash + 1;
    return path;
}

char *sb_folder_of(struct sb_arena *arena, const char *path)
{
    return sb_format(arena, "%.*s", (int)(sb_file_name(path) - path), path);
}

char *sb_forward_slashes(struct sb_arena *arena, const char *path)
{
    char *copy = sb_format(arena, "%s", path);
    for (char *slash = copy; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return copy;
}

/* Compilers name an included file by the way to it, as in lighting/../common.glsl. */
char *sb_normalize_path(const char *raw, char *path)
{
    size_t lead = strspn(raw, SLASHES);
    char *start = (char *)memset(path, '/', lead) + lead;
    char *end = start;
    size_t depth = 0;
    for (raw += lead; *raw; raw += strspn(raw, SLASHES)) {
        size_t length = strcspn(raw, SLASHES);
        bool is_up = length == 2 && raw[0] == '.' && raw[1] == '.';
        if (is_up && depth) {
            while (end > start && *--end != '/')
                continue;
            depth--;
        } else if (length > 1 || *raw != '.') {
            if (end > start)
                *end++ = '/';
            end = (char *)memcpy(end, raw, length) + length;
            depth += !is_up;
        }
        raw += length;
    }
    *end = 0;
    return path;
}
