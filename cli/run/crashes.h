/* The hits that a process made but did not live to report; see report/crash_notes.h. */
#ifndef SB_CLI_RUN_CRASHES_H
#define SB_CLI_RUN_CRASHES_H

#include "base/arena.h"

/* Makes a private folder for the setting `crash_folder`. NULL, after a complaint, if it cannot. */
const char *sb_open_crash_folder(struct sb_arena *arena);
/* Prints the hits of processes that are gone, and appends them to the log, whose path may hold %p.
 */
void sb_report_last_hits(const char *folder, const char *log, const char *run_id);
/* Removes it with all that it holds. Takes NULL. */
void sb_close_crash_folder(const char *folder);

#endif
