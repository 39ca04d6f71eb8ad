/* Appends lines to a log that other processes share. Thread-safe.
 *
 * A kill or a full disk can cut one write short. Whoever writes next finds the stump before its own
 * line and turns it into spaces. No file lock is taken, so a stopped process holds nobody up. */
#ifndef SB_LAYER_LOG_FILE_H
#define SB_LAYER_LOG_FILE_H

#include <pthread.h>

struct sb_log_file {
    int file;             /* -1 if there is none */
    int editor;           /* the same file, to read and overwrite; -1 if that cannot be done */
    pthread_mutex_t lock; /* keeps a write together with the offset that it leaves */
};

/* These two return 0 or an errno value. */
int sb_open_log_file(struct sb_log_file *log, const char *path);
int sb_append_line(struct sb_log_file *log, const char *line);
void sb_close_log_file(struct sb_log_file *log);

#endif
