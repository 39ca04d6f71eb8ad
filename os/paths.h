/* Paths of this machine, for the CLI. It works with `/` between their parts on every platform, and
 * converts what comes from others and what goes to them. Results live in the arena. */
#ifndef SB_OS_PATHS_H
#define SB_OS_PATHS_H

#include "base/arena.h"

bool sb_os_is_absolute(const char *path);
/* Whether it names no folder, so that it is searched for. */
bool sb_os_is_bare(const char *path);
/* As we spell it. On Windows that is with `/`, and the drive's letter in upper case. */
char *sb_os_own_path(struct sb_arena *arena, const char *path);
/* As other programs expect it. */
char *sb_os_native_path(struct sb_arena *arena, const char *path);
/* The path as seen from the folder. */
char *sb_os_join(struct sb_arena *arena, const char *folder, const char *path);

/* Takes the first item, which may be empty, off a list such as PATH. NULL if `*list` is empty or
 * NULL. */
const char *sb_os_next_item(struct sb_arena *arena, const char **list);
/* Looks from `cwd` unless that is NULL, and then for a bare name in the absolute folders of the
 * list. NULL and errno if it is in none. */
char *sb_os_find_program(struct sb_arena *arena, const char *cwd, const char *name,
                         const char *folders);

#endif
