/* The source paths by which a report groups its sites. */
#ifndef SB_CLI_REPORT_PATHS_H
#define SB_CLI_REPORT_PATHS_H

#include "cli/report/model.h"

/* A folder that exists here stands for its real path too. */
void sb_add_source_root(struct sb_report *report, const char *folder);
/* With forward slashes, "." and ".." resolved by the text alone, and the longest root taken off. It
 * is written to `buffer`, which has room for the raw path. */
const char *sb_report_path(const struct sb_report *report, const char *raw, char *buffer);

#endif
