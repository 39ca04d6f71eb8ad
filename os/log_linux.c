#include "os/log.h"

#include "os/os.h"
#include "os/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY_BYTES ((size_t)1 << 20)
#define MAX_STUMP (64 << 20)
#define LOCK_TRIES 100
#define LOCK_REST_MICROSECONDS 10000

/* It overwrites the start of a deleted file, and tells others how much of it has been moved. */
struct mark {
    uint64_t zero; /* which no text starts with */
    int64_t moved;
};

static int open_editor(int file, const char *path)
{
    struct stat first;
    struct stat second;
    if (fstat(file, &first) || !S_ISREG(first.st_mode))
        return -1;
    int editor = sb_above_standard_streams(open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
    if (editor >= 0 && (fstat(editor, &second) || first.st_dev != second.st_dev ||
                        first.st_ino != second.st_ino)) {
        close(editor);
        return -1;
    }
    return editor;
}

int sb_os_open_log(struct sb_os_log *log, const char *path)
{
    _Static_assert(sizeof log->real_path >= PATH_MAX, "realpath needs that much");
    log->file = sb_os_open_for_append(path);
    if (log->file < 0)
        return errno;
    log->editor = open_editor(log->file, path);
    /* The application may change its working folder. */
    if (log->editor < 0 || !realpath(path, log->real_path))
        *log->real_path = 0;
    return 0;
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

/* Looks at what lies before the line that was just appended. Appends take turns, so that is no
 * write in progress. False if the line had to give way, and must be appended again. */
static bool mend(const struct sb_os_log *log, const char *line, bool (*is_torn)(char *, char *))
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
        text[before] = 0;
        bool stump = is_torn(text, text + before);
        size_t size = stump ? before : length - 1;
        memset(text, ' ', size);
        if (!stump)
            text[0] = '\n';
        stands = pwrite(log->editor, text, size, stump ? start : ours) <= 0 || stump;
    }
    free(text);
    return stands;
}

int sb_os_write_log(const struct sb_os_log *log, const char *line,
                    bool (*is_torn)(char *start, char *end))
{
    int error = sb_os_append(log->file, line);
    if (!error && log->editor >= 0 && !mend(log, line, is_torn))
        error = sb_os_append(log->file, line);
    return error;
}

/* A folder that cannot be made shows when the file is opened. */
static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        (void)mkdir(path, 0777);
        *slash = '/';
    }
}

/* Whole lines only, since others append to both files meanwhile. */
static int copy_lines(int from, int64_t *offset, int to)
{
    for (size_t room = COPY_BYTES;;) {
        char *text = malloc(room + 1);
        ssize_t size = text ? pread(from, text, room, (off_t)*offset) : -1;
        int error = size < 0 ? errno : 0;
        char *last = size > 0 ? memrchr(text, '\n', (size_t)size) : NULL;
        if (last) {
            last[1] = 0;
            error = sb_os_append(to, text);
            *offset += error ? 0 : last + 1 - text;
        }
        free(text);
        if (error || (size_t)size < room)
            return error;
        room *= last ? 1 : 2;
    }
}

static int move_lines(int from, int to)
{
    for (int tries = 1; flock(from, LOCK_EX | LOCK_NB); tries++) {
        if (errno != EWOULDBLOCK || tries == LOCK_TRIES)
            return errno;
        usleep(LOCK_REST_MICROSECONDS);
    }
    struct mark mark;
    if (pread(from, &mark, sizeof mark, 0) != sizeof mark || mark.zero)
        mark = (struct mark){0};
    int error = copy_lines(from, &mark.moved, to);
    if (mark.moved >= (int64_t)sizeof mark && pwrite(from, &mark, sizeof mark, 0) < 0)
        error = errno;
    flock(from, LOCK_UN);
    return error;
}

struct sb_log_outcome sb_os_restore_log(struct sb_os_log *log)
{
    struct stat status;
    if (!*log->real_path || fstat(log->editor, &status) || status.st_nlink)
        return (struct sb_log_outcome){0};
    make_folders(log->real_path);
    int file = sb_os_open_for_append(log->real_path);
    /* Lines go on to the deleted file, from where a later call may yet bring them. */
    if (file < 0)
        return (struct sb_log_outcome){.error = errno};
    int error = move_lines(log->editor, file);
    /* The number stays, since it is read without the lock. */
    if (dup3(file, log->file, O_CLOEXEC) < 0)
        error = errno;
    close(log->editor);
    log->editor = open_editor(file, log->real_path);
    close(file);
    return (struct sb_log_outcome){.error = error, .was_restored = !error};
}

void sb_os_close_log(struct sb_os_log *log)
{
    sb_os_restore_log(log);
    close(log->file);
    if (log->editor >= 0)
        close(log->editor);
}

void sb_tell_run(const char *run_id, const char *message)
{
    char address[SB_ADDRESS_BYTES];
    (void)snprintf(address, sizeof address, SB_RUN_SOCKET_PREFIX "%.64s", run_id);
    int socket = sb_socket_connect(address);
    if (socket < 0)
        return;
    sb_os_append(socket, message);
    close(socket);
}
