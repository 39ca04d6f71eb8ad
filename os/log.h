/* A file of lines that several processes append to. No write takes a file lock, so a stopped
 * process holds nobody up. Calls on one log must take turns. Windows only appends. */
#ifndef SB_OS_LOG_H
#define SB_OS_LOG_H

#include <stdbool.h>

/* Where `shaderbreak run` listens, followed by its run_id: an abstract socket needs no disk. */
#ifdef _WIN32
#define SB_RUN_SOCKET_PREFIX "\\\\.\\pipe\\shaderbreak-run-"
#else
#define SB_RUN_SOCKET_PREFIX "@shaderbreak-run-"
#endif

struct sb_os_log {
    int file;             /* -1 if there is none */
    int editor;           /* the same file, to read and overwrite; -1 if that cannot be done */
    char real_path[4096]; /* where it is made again; empty if it cannot be */
};

struct sb_log_outcome {
    int error;         /* an errno value: the line is not in a file at the log's path */
    bool was_dropped;  /* and never will be */
    bool was_restored; /* the file had been deleted, and is back */
};

/* These two return 0 or an errno value. */
int sb_os_open_log(struct sb_os_log *log, const char *path);
/* What lies before the line with no newline gets one, or turns into spaces if it `is_torn`. That is
 * given a zero byte at `end`. */
int sb_os_write_log(const struct sb_os_log *log, const char *line,
                    bool (*is_torn)(char *start, char *end));
/* If the file has been deleted, makes it and its folders again, with the lines that it held. Of
 * several processes that do so, just one brings each line. */
struct sb_log_outcome sb_os_restore_log(struct sb_os_log *log);
/* Restores it first. */
void sb_os_close_log(struct sb_os_log *log);

/* Gives `run` a message that the log cannot take to it. Does nothing if there is no such run. */
void sb_tell_run(const char *run_id, const char *message);

#endif
