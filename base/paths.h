/* Paths as text. A shader may have been compiled anywhere, so both kinds of slash count. */
#ifndef SB_BASE_PATHS_H
#define SB_BASE_PATHS_H

#include "base/arena.h"

/* Whether they name the same source: one ends in the other, whatever their letter case. */
bool sb_paths_match(const char *left, const char *right);
/* The rest of the path if it is inside the folder, or else NULL. Both have forward slashes. */
const char *sb_path_under(const char *folder, const char *path);
/* The last part. */
const char *sb_file_name(const char *path);
/* All before it, with its slash. */
char *sb_folder_of(struct sb_arena *arena, const char *path);

char *sb_forward_slashes(struct sb_arena *arena, const char *path);
/* With forward slashes, and "." and ".." resolved. Returns `path`, which has room for `raw`. */
char *sb_normalize_path(const char *raw, char *path);

#endif
