/* Writes files so that a failure leaves what was there. Functions return 0 or an errno value, and
 * use the arena for paths. */
#ifndef SB_CLI_COMMON_OUTPUT_H
#define SB_CLI_COMMON_OUTPUT_H

#include "base/arena.h"

/* Makes the folders on the way too. */
int sb_make_folder(struct sb_arena *arena, const char *path);
/* The file is on the disk, whole, when this returns 0. EEXIST if the name is taken. */
int sb_create_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size);
/* The same, in the place of any file that the path leads to. A pipe or a device is written to. */
int sb_replace_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size);

#endif
