/* The parts of a hit event that a report keeps. Strings go into the report's arena. */
#ifndef SB_CLI_REPORT_EXAMPLE_H
#define SB_CLI_REPORT_EXAMPLE_H

#include "cli/common/json_read.h"
#include "cli/report/model.h"

/* sb_printable, without the two characters that XML forbids. It wastes none of the arena. */
const char *sb_report_string(const struct sb_report *report, const char *raw);
/* The same for each line of a text, which may be NULL. */
struct sb_report_lines sb_report_lines(const struct sb_report *report, const char *raw,
                                       uint64_t first);

/* Takes an example, an excerpt and points from the hit, if the cell and the report still have room.
 */
void sb_keep_example(struct sb_report *report, struct sb_report_cell *cell,
                     const struct sb_log_event *hit, const char *log);

#endif
