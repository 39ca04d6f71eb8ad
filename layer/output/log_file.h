/* Appends lines to a log that other processes share. Thread-safe. */
#ifndef SB_LAYER_OUTPUT_LOG_FILE_H
#define SB_LAYER_OUTPUT_LOG_FILE_H

#include "layer/common/locks.h"
#include "os/log.h"

#include <stdbool.h>
#include <stddef.h>

#define SB_MAX_BACKLOG_MIB 4

struct sb_log_file {
    struct sb_os_log os;
    struct sb_mutex lock;        /* keeps a write together with the offset that it leaves */
    struct sb_log_line *backlog; /* lines that could not be written yet, oldest first */
    size_t backlog_bytes;
};

/* 0 or an errno value. */
int sb_open_log_file(struct sb_log_file *log, const char *path);
/* A line that cannot be written waits for the next call. A vital one does so even if the backlog
 * is full. */
struct sb_log_outcome sb_append_line(struct sb_log_file *log, const char *line, bool is_vital);
/* Tries the backlog a last time, and restores the file if it was deleted. */
void sb_close_log_file(struct sb_log_file *log);

#endif
