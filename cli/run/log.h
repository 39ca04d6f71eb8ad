/* The log of one run: the user's, which other runs may share, or a temporary one. */
#ifndef SB_CLI_RUN_LOG_H
#define SB_CLI_RUN_LOG_H

#include "cli/run/summary.h"
#include "os/files.h"
#include "os/log.h"

struct sb_earlier_log {
    const char *path;
    struct sb_file_status status;
};

struct sb_run_log {
    const char *path; /* absolute, since children change folders; it may hold %p */
    const char *run_id;
    bool is_temporary;
    SB_ARRAY(struct sb_earlier_log) earlier;
    int listener; /* for layers that cannot write the log; 0 if there is none */
    /* The file, or with %p its folder. Holding it open saves it from being deleted for good. */
    const char *held_path;
    int held;
    struct sb_file_status held_status;
    struct sb_os_log file; /* not open with %p */
};

/* Makes the folders on the way. `path` is NULL for a temporary log. False after a complaint. */
bool sb_begin_run_log(struct sb_arena *arena, const char *path, struct sb_run_log *log);
/* Adds what has been written since, and complains of any trouble that the log has had. */
void sb_sum_up_run(struct sb_run_log *log, struct sb_run_summary *summary);
/* Closes it, and removes a temporary log. Takes a zeroed one. */
void sb_end_run_log(struct sb_run_log *log);

#endif
