#include "layer/output/log_file.h"

#include "layer/output/log_rescue.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct sb_log_line {
    struct sb_log_line *prev, *next;
    char text[];
};

#ifdef _WIN32
/* There it is left to readers to step over a stump. */
static bool mend(const struct sb_log_file *log, const char *line)
{
    (void)log, (void)line;
    return true;
}
#else
#include <json.h>
#include <unistd.h>

#define MAX_STUMP (64 << 20)
#define MAX_DEPTH 1024

/* The start of the line that `end` is in or at the end of. -1 if that cannot be told. */
static off_t start_of_line(int file, off_t end)
{
    char block[512];
    for (off_t at = end; at > 0;) {
        size_t size = at < (off_t)sizeof block ? (size_t)at : sizeof block;
        at -= (off_t)size;
        if (end - at > MAX_STUMP || pread(file, block, size, at) != (ssize_t)size)
            return -1;
        const char *newline = memrchr(block, '\n', size);
        if (newline)
            return at + (newline - block) + 1;
    }
    return 0;
}

/* Not so a whole event that lacks only its newline, nor text that someone else wrote. */
static bool is_stump(const char *text, size_t size)
{
    static const char opening[] = "{\"format\":";
    if (memcmp(text, opening, size < strlen(opening) ? size : strlen(opening)) != 0)
        return false;
    json_tokener *tokener = json_tokener_new_ex(MAX_DEPTH);
    if (!tokener)
        return false;
    json_object *whole = json_tokener_parse_ex(tokener, text, (int)size);
    bool stump = !whole;
    json_object_put(whole);
    json_tokener_free(tokener);
    return stump;
}

/* Looks at what lies before the line that was just appended. Appends take turns, so that is no
 * write in progress. False if the line had to give way, and must be appended again. */
static bool mend(const struct sb_log_file *log, const char *line)
{
    size_t length = strlen(line);
    off_t ours = lseek(log->file, 0, SEEK_CUR) - (off_t)length;
    off_t start = ours > 0 ? start_of_line(log->editor, ours) : -1;
    if (start < 0 || start == ours)
        return true;

    size_t before = (size_t)(ours - start);
    char *text = malloc(before + length);
    bool stands = true;
    /* The file may have been cut or rewritten since. */
    if (text && pread(log->editor, text, before + length, start) == (ssize_t)(before + length) &&
        memcmp(text + before, line, length) == 0) {
        bool stump = is_stump(text, before);
        size_t size = stump ? before : length - 1;
        memset(text, ' ', size);
        if (!stump)
            text[0] = '\n';
        stands = pwrite(log->editor, text, size, stump ? start : ours) <= 0 || stump;
    }
    free(text);
    return stands;
}
#endif

int sb_open_log_file(struct sb_log_file *log, const char *path)
{
    *log = (struct sb_log_file){.file = sb_os_open_for_append(path)};
    if (log->file < 0)
        return errno;
    sb_open_log_editor(log, path);
    log->lock.rank = SB_RANK_LOG;
    return 0;
}

static int write_line(const struct sb_log_file *log, const char *line)
{
    int error = sb_os_append(log->file, line);
    if (!error && log->editor >= 0 && !mend(log, line))
        error = sb_os_append(log->file, line);
    return error;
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
    struct sb_log_outcome outcome = sb_restore_log(log);
    sb_unlock(&log->lock);
    outcome.error = error ? error : outcome.error;
    outcome.was_dropped = was_dropped;
    return outcome;
}

void sb_close_log_file(struct sb_log_file *log)
{
    if (log->file < 0)
        return;
    write_backlog(log);
    sb_restore_log(log);
    while (log->backlog)
        forget_oldest(log);
    sb_os_close(log->file);
    if (log->editor >= 0)
        sb_os_close(log->editor);
}
