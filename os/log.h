/* What is done for a log that has been deleted or cannot be written. On Windows, nothing. */
#ifndef SB_LAYER_OUTPUT_LOG_RESCUE_H
#define SB_LAYER_OUTPUT_LOG_RESCUE_H

#include "layer/output/log_file.h"

/* Where `shaderbreak run` listens, followed by its run_id: an abstract socket needs no disk. */
#define SB_RUN_SOCKET_PREFIX "@shaderbreak-run-"

/* Sets `editor` and `real_path`, for a `file` that was just opened at the path. */
void sb_open_log_editor(struct sb_log_file *log, const char *path);
/* If the file has been deleted, makes it and its folders again, with the lines that it held. Of
 * several processes that do so, just one brings each line. The caller holds the log's lock. */
struct sb_log_outcome sb_restore_log(struct sb_log_file *log);
/* Gives `run` a message that the log cannot take to it. Does nothing if there is no such run. */
void sb_tell_run(const char *run_id, const char *message);

#endif
