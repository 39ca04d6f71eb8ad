/* The traces of a report. */
#ifndef SB_CLI_REPORT_TRACES_H
#define SB_CLI_REPORT_TRACES_H

#include "cli/report/model.h"

/* Counts a `trace` event, and keeps it while there is room. NULL, or why it cannot be read
 * (static). */
const char *sb_keep_trace(struct sb_report *report, const struct sb_log_event *event);

#endif
