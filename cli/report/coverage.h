/* The lines and branches that were reached anywhere, on any device and in any shader. */
#ifndef SB_CLI_REPORT_COVERAGE_H
#define SB_CLI_REPORT_COVERAGE_H

#include "cli/report/merging.h"

void sb_add_coverage(struct sb_merging *merging, const struct sb_run *run,
                     const struct sb_log_event *event);
/* After the last log. */
void sb_finish_coverage(struct sb_report *report);

/* One file for those with the same path and text, with its lines in order, its totals and a name
 * that no other has. They are in the order of their paths. */
struct sb_covered_files sb_merge_covered_files(const struct sb_report *report,
                                               struct sb_covered_files files);
/* Whatever their line ends. */
bool sb_same_source_text(const char *a, const char *b);

/* Such as "12 of 20 lines, 3 of 6 branches". */
const char *sb_coverage_text(struct sb_arena *arena, struct sb_coverage_totals totals);
/* The same for a shader with no lines, after its name. */
const char *sb_blocks_text(struct sb_arena *arena, const struct sb_covered_blocks *blocks);

#endif
