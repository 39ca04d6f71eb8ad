/* Finds a shader's source among the files of the Git repository that holds the working folder. */
#ifndef SB_CLI_REPORT_REPOSITORY_H
#define SB_CLI_REPORT_REPOSITORY_H

#include "base/table.h"

struct sb_repository {
    struct sb_table *by_name; /* in the arena */
};

/* It has no files if there is no repository, or no git. */
struct sb_repository sb_open_repository(struct sb_arena *arena);
/* The path from the repository's top of the one file that fits best, or else `path`. */
const char *sb_path_in_repository(struct sb_repository repository, const char *path);

#endif
