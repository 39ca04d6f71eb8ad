#include "layer/log_file.h"

#include "layer/os.h"

#include <errno.h>

#ifdef _WIN32
/* There it is left to readers to step over a stump. */
static int open_editor(int file, const char *path)
{
    (void)file, (void)path;
    return -1;
}

static bool mend(const struct sb_log_file *log, const char *line)
{
    (void)log, (void)line;
    return true;
}
#else
#include <fcntl.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_STUMP (64 << 20)
#define MAX_DEPTH 1024

static int open_editor(int file, const char *path)
{
    struct stat first;
    struct stat second;
    if (fstat(file, &first) || !S_ISREG(first.st_mode))
        return -1;
    int editor = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (editor >= 0 && (fstat(editor, &second) || first.st_dev != second.st_dev ||
                        first.st_ino != second.st_ino)) {
        close(editor);
        return -1;
    }
    return editor;
}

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
    log->file = sb_os_open_for_append(path);
    if (log->file < 0)
        return errno;
    log->editor = open_editor(log->file, path);
    pthread_mutex_init(&log->lock, NULL);
    return 0;
}

int sb_append_line(struct sb_log_file *log, const char *line)
{
    if (log->editor < 0)
        return sb_os_append(log->file, line);
    pthread_mutex_lock(&log->lock);
    int error = sb_os_append(log->file, line);
    if (!error && !mend(log, line))
        error = sb_os_append(log->file, line);
    pthread_mutex_unlock(&log->lock);
    return error;
}

void sb_close_log_file(struct sb_log_file *log)
{
    if (log->file < 0)
        return;
    sb_os_close(log->file);
    if (log->editor >= 0)
        sb_os_close(log->editor);
    pthread_mutex_destroy(&log->lock);
}
