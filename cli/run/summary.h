/* Sums up the events of one run. */
#ifndef SB_CLI_RUN_SUMMARY_H
#define SB_CLI_RUN_SUMMARY_H

#include "cli/report/model.h"
#include "cli/run/children.h"
#include "cli/run/misses.h"

struct sb_summary_row {
    const char *text;
    uint64_t count;
    const char *code; /* of a site, on one line; NULL if it is not known */
    bool shows_code;
};

/* Each text once, in the order of their first events. */
struct sb_tallies {
    SB_ARRAY(struct sb_summary_row *) list;
    struct sb_table *by_text;
};

/* Zeroed but for the first two, and the arena of `misses`. */
struct sb_run_summary {
    struct sb_arena *arena;
    const char *run_id; /* events with another are not this run's */

    uint64_t devices, ended, lost, hits, printed, dropped, warnings, silenced;
    struct sb_tallies device_names, sites, watched, unwatched, errors, remarks;
    uint64_t traces, dropped_traces;
    const char *kept_log;        /* NULL if the log ends with the run */
    struct sb_tallies unchecked; /* accesses, by shader */
    bool may_repeat, is_minimum; /* of some hits */
    struct sb_report report;     /* for its coverage */
    struct sb_missed_children missed;
    struct sb_run_misses misses;
    struct sb_miss_verdict verdict;
    bool could_not_watch; /* some shader is unwatched, and not by the user's choice */
    bool lacks_lines;     /* some hit has no source position */
    bool is_live;         /* some breaks depended on the switch of debugging=live */
    bool may_lack_events; /* the log was deleted or could not be written, which was complained of */
    bool is_incomplete;   /* a log or a line of one could not be read, which was complained of */
};

/* Adds the events from that byte on. */
void sb_sum_up_log(struct sb_run_summary *summary, const char *path, uint64_t offset);
/* After the last log. */
void sb_finish_run_summary(struct sb_run_summary *summary);
/* True if a process, a shader or a breakpoint could not be watched or matched nothing. */
bool sb_run_has_gaps(const struct sb_run_summary *summary);
/* To stderr, since stdout is the command's. */
void sb_print_run_summary(const struct sb_run_summary *summary);

#endif
