/* Source paths as text reports show them. Slang writes whole paths, which would fill every line. */
#ifndef SB_REPORT_SHORT_PATHS_H
#define SB_REPORT_SHORT_PATHS_H

#include "report/event.h"

bool sb_is_whole_path(const char *path);
/* From the folder if it lies in there, and else as it is. Either may be NULL. */
const char *sb_short_path(struct sb_arena *arena, const char *folder, const char *path);
/* A copy with paths from its working folder. Frames also leave out a folder that the heading still
 * has in full. */
struct sb_hit sb_with_short_paths(struct sb_arena *arena, struct sb_hit hit);

#endif
