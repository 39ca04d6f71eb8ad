/* Finds a shader's source among the files of the Git repository that holds the working folder. */
#ifndef SB_CLI_REPORT_REPOSITORY_H
#define SB_CLI_REPORT_REPOSITORY_H

#include "base/table.h"

struct sb_repository {
    struct sb_table *by_name; /* in the arena */
    const char *top;          /* its folder, or NULL */
};

/* It has no files if there is no repository, or no git. */
struct sb_repository sb_open_repository(struct sb_arena *arena);
/* The path from the repository's top of the one file that fits best, or else `path`. */
const char *sb_path_in_repository(struct sb_repository repository, const char *path);

struct sb_tracked_paths {
    const char **items;
    size_t count, capacity;
};
/* All the files that could be meant. */
struct sb_tracked_paths sb_paths_that_fit(struct sb_arena *arena, struct sb_repository repository,
                                          const char *path);
/* For a path from the top, or one that is whole. */
const char *sb_path_on_disk(struct sb_arena *arena, struct sb_repository repository,
                            const char *path);

#endif
