#include "layer/output/log_file.h"

#include "report/log_lines.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct sb_log_line {
    struct sb_log_line *prev, *next;
    char text[];
};

int sb_open_log_file(struct sb_log_file *log, const char *path)
{
    *log = (struct sb_log_file){.lock.rank = SB_RANK_LOG};
    return sb_os_open_log(&log->os, path);
}

static int write_line(const struct sb_log_file *log, const char *line)
{
    return sb_os_write_log(&log->os, line, sb_is_torn_line);
}

static void forget_oldest(struct sb_log_file *log)
{
    struct sb_log_line *oldest = log->backlog;
    DL_DELETE(log->backlog, oldest);
    log->backlog_bytes -= strlen(oldest->text);
    free(oldest);
}

static int write_backlog(struct sb_log_file *log)
{
    int error = 0;
    while (log->backlog && !(error = write_line(log, log->backlog->text)))
        forget_oldest(log);
    return error;
}

static bool postpone(struct sb_log_file *log, const char *text, bool is_vital)
{
    size_t length = strlen(text);
    bool fits = is_vital || log->backlog_bytes + length <= (size_t)SB_MAX_BACKLOG_MIB << 20;
    struct sb_log_line *line = fits ? malloc(sizeof *line + length + 1) : NULL;
    if (!line)
        return false;
    memcpy(line->text, text, length + 1);
    DL_APPEND(log->backlog, line);
    log->backlog_bytes += length;
    return true;
}

struct sb_log_outcome sb_append_line(struct sb_log_file *log, const char *line, bool is_vital)
{
    sb_lock(&log->lock);
    int error = write_backlog(log);
    if (!error)
        error = write_line(log, line);
    bool was_dropped = error && !postpone(log, line, is_vital);
    /* After the write, so that no line is left behind in a file that was deleted in between. */
    struct sb_log_outcome outcome = sb_os_restore_log(&log->os);
    sb_unlock(&log->lock);
    outcome.error = error ? error : outcome.error;
    outcome.was_dropped = was_dropped;
    return outcome;
}

void sb_close_log_file(struct sb_log_file *log)
{
    if (log->os.file < 0)
        return;
    write_backlog(log);
    while (log->backlog)
        forget_oldest(log);
    sb_os_close_log(&log->os);
}
