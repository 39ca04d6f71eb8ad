/* The log of one run: the user's, which other runs may share, or a temporary one. */
#ifndef SB_CLI_RUN_LOG_H
#define SB_CLI_RUN_LOG_H

#include "cli/run/summary.h"
#include "layer/output/log_file.h"

struct sb_earlier_log {
    const char *path;
    uint64_t size, inode;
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
    struct sb_log_file *file; /* NULL with %p */
};

/* Makes the folders on the way. `path` is NULL for a temporary log. False after a complaint. */
bool sb_begin_run_log(struct sb_arena *arena, const char *path, struct sb_run_log *log);
/* Adds what has been written since, and complains of any trouble that the log has had. */
void sb_sum_up_run(const struct sb_run_log *log, struct sb_run_summary *summary);
/* Closes it, and removes a temporary log. Takes a zeroed one. */
void sb_end_run_log(const struct sb_run_log *log);

#endif
