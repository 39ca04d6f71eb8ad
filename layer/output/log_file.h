/* Appends lines to a log that other processes share. Thread-safe.
 *
 * A kill or a full disk can cut one write short. Whoever writes next finds the stump before its own
 * line and turns it into spaces. No write takes a file lock, so a stopped process holds nobody up.
 */
#ifndef SB_LAYER_OUTPUT_LOG_FILE_H
#define SB_LAYER_OUTPUT_LOG_FILE_H

#include "layer/common/locks.h"

#include <stdbool.h>
#include <stddef.h>

#define SB_MAX_BACKLOG_MIB 4

struct sb_log_file {
    int file;             /* -1 if there is none */
    int editor;           /* the same file, to read and overwrite; -1 if that cannot be done */
    struct sb_mutex lock; /* keeps a write together with the offset that it leaves */
    char real_path[4096]; /* where it is made again; empty if it cannot be */
    struct sb_log_line *backlog; /* lines that could not be written yet, oldest first */
    size_t backlog_bytes;
};

struct sb_log_outcome {
    int error;         /* an errno value: the line is not in a file at the log's path */
    bool was_dropped;  /* and never will be */
    bool was_restored; /* the file had been deleted, and is back */
};

/* 0 or an errno value. */
int sb_open_log_file(struct sb_log_file *log, const char *path);
/* A line that cannot be written waits for the next call. A vital one does so even if the backlog
 * is full. */
struct sb_log_outcome sb_append_line(struct sb_log_file *log, const char *line, bool is_vital);
/* Tries the backlog a last time, and restores the file if it was deleted. */
void sb_close_log_file(struct sb_log_file *log);

#endif
