#include "os/paths.h"

#include "base/paths.h"
#include "base/strings.h"
#include "os/files.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool has_drive(const char *path)
{
    return SB_ON_WINDOWS && sb_lower_case(*path) >= 'a' && sb_lower_case(*path) <= 'z' &&
           path[1] == ':';
}

bool sb_os_is_absolute(const char *path)
{
    path += has_drive(path) ? 2 : 0;
    return *path == '/' || (SB_ON_WINDOWS && *path == '\\');
}

bool sb_os_is_bare(const char *path)
{
    return !strpbrk(path, SB_ON_WINDOWS ? "/\\:" : "/");
}

char *sb_os_own_path(struct sb_arena *arena, const char *path)
{
    char *own = SB_ON_WINDOWS ? sb_forward_slashes(arena, path) : sb_format(arena, "%s", path);
    if (has_drive(own))
        *own = (char)(sb_lower_case(*own) - 'a' + 'A');
    return own;
}

char *sb_os_native_path(struct sb_arena *arena, const char *path)
{
    char *native = sb_format(arena, "%s", path);
    for (char *slash = native; *slash; slash++)
        if (SB_ON_WINDOWS && *slash == '/')
            *slash = '\\';
    return native;
}

char *sb_os_join(struct sb_arena *arena, const char *folder, const char *path)
{
    return sb_os_own_path(arena,
                          sb_os_is_absolute(path) ? path : sb_format(arena, "%s/%s", folder, path));
}

const char *sb_os_next_item(struct sb_arena *arena, const char **list)
{
    const char *item = *list;
    if (!item || !*item)
        return NULL;
    size_t length = strcspn(item, SB_LIST_SEPARATOR);
    *list += length + (item[length] != '\0');
    bool is_quoted = SB_ON_WINDOWS && length > 1 && *item == '"' && item[length - 1] == '"';
    return sb_format(arena, "%.*s", (int)length - 2 * is_quoted, item + is_quoted);
}

char *sb_os_find_program(struct sb_arena *arena, const char *cwd, const char *name,
                         const char *folders)
{
    char *path = cwd ? sb_os_program_at(arena, sb_os_join(arena, cwd, name)) : NULL;
    int error = cwd ? errno : ENOENT;
    for (const char *folder;
         !path && sb_os_is_bare(name) && (folder = sb_os_next_item(arena, &folders));)
        if (sb_os_is_absolute(folder))
            path = sb_os_program_at(arena, sb_os_join(arena, folder, name));
    errno = error;
    return path;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sb_sort_paths(struct sb_paths *paths, size_t first)
{
    if (paths->list.count > first)
        qsort(paths->list.items + first, paths->list.count - first, sizeof(char *), by_text);
}
