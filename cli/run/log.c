#include "cli/run/log.h"

#include "cli/common/output.h"
#include "layer/output/log_rescue.h"
#include "os/socket.h"
#include "report/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whether the name is the path with a number in the place of every %p. */
static bool is_instance_of(const char *path, const char *name)
{
    if (!*path)
        return !*name;
    if (strncmp(path, "%p", 2) != 0)
        return *path == *name && is_instance_of(path + 1, name + 1);
    for (size_t digits = strspn(name, "0123456789"); digits; digits--)
        if (is_instance_of(path + 2, name + digits))
            return true;
    return false;
}

/* Lists, in `earlier`, the files that the log's path stands for now. */
static void find_files(struct sb_arena *arena, struct sb_run_log *log)
{
    struct sb_string pattern = {.arena = arena};
    for (const char *at = log->path; *at; at++) {
        bool is_pid = strncmp(at, "%p", 2) == 0;
        sb_append(&pattern,
                  is_pid ? "*" : sb_format(arena, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at));
        at += is_pid;
    }
    glob_t found = {0};
    if (glob(pattern.bytes.items, 0, NULL, &found) == GLOB_NOSPACE)
        sb_arena_fail(arena, "out of memory");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        struct stat status;
        if (is_instance_of(log->path, path) && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            SB_PUSH(arena, log->earlier,
                    (struct sb_earlier_log){sb_copy_string(arena, path), (uint64_t)status.st_size,
                                            status.st_ino});
    }
    globfree(&found);
}

/* NULL, or why the layer could not write the log or we could not read it back. */
static const char *prepare(struct sb_arena *arena, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    const char *folder = sb_format(arena, "%.*s", (int)(name - path), path);
    if (strstr(folder, "%p"))
        return "%p may only be in the file's name";
    int error = sb_make_folder(arena, folder);
    if (error)
        return strerror(error);
    if (strstr(name, "%p"))
        return access(folder, R_OK | W_OK | X_OK) ? strerror(errno) : NULL;
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return "it is not a regular file";
    int file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return strerror(errno);
    close(file);
    return NULL;
}

static char *absolute(struct sb_arena *arena, const char *path)
{
    char here[PATH_MAX];
    if (*path == '/')
        return sb_format(arena, "%s", path);
    return getcwd(here, sizeof here) ? sb_format(arena, "%s/%s", here, path) : NULL;
}

static bool guard(struct sb_arena *arena, struct sb_run_log *log)
{
    const char *name = strrchr(log->path, '/') + 1;
    bool is_one_file = !strstr(name, "%p");
    log->held_path =
        is_one_file ? log->path : sb_format(arena, "%.*s", (int)(name - log->path), log->path);
    log->held = open(log->held_path, O_PATH | O_CLOEXEC);
    int error = log->held < 0 ? errno : 0;
    if (!error && is_one_file) {
        log->file = sb_alloc(arena, 1, sizeof *log->file);
        error = sb_open_log_file(log->file, log->path);
    }
    if (error) {
        sb_complain("cannot use %s as the log: %s", log->path, strerror(error));
        return false;
    }
    char fault[512];
    log->listener =
        sb_socket_listen(sb_format(arena, SB_RUN_SOCKET_PREFIX "%s", log->run_id), fault);
    if (log->listener < 0)
        sb_complain("a failure to write the log would go unnoticed: %s", fault);
    return true;
}

bool sb_begin_run_log(struct sb_arena *arena, const char *path, struct sb_run_log *log)
{
    uint64_t id = 0;
    if (getentropy(&id, sizeof id)) {
        sb_complain("cannot choose an id for the run: %s", strerror(errno));
        return false;
    }
    log->run_id = sb_format(arena, "%016" PRIx64, id);

    bool is_temporary = !path;
    if (is_temporary)
        path = sb_format(arena, "%s/shaderbreak-XXXXXX", sb_variable_or("TMPDIR", "/tmp"));
    char *full = absolute(arena, path);
    int file = full && is_temporary ? mkstemp(full) : -1;
    const char *fault = NULL;
    if (!full || (is_temporary && file < 0))
        fault = strerror(errno);
    else if (is_temporary)
        close(file);
    else
        fault = prepare(arena, full);
    if (fault || !full) {
        sb_complain("cannot use %s as the log: %s", path, fault ? fault : "it has no full path");
        return false;
    }
    log->path = full;
    log->is_temporary = is_temporary;
    find_files(arena, log);
    return guard(arena, log);
}

/* Another run may have been half way through a line when the size was taken. */
static uint64_t first_line_from(const char *path, uint64_t offset)
{
    FILE *file = offset ? fopen(path, "re") : NULL;
    if (!file)
        return offset;
    static const char opening[] = "{\"format\":";
    char next[sizeof opening] = "";
    bool starts_event = fseeko(file, (off_t)offset, SEEK_SET) == 0 &&
                        fgets(next, sizeof next, file) && strcmp(next, opening) == 0;
    if (!starts_event && fseeko(file, (off_t)offset - 1, SEEK_SET) == 0)
        for (int byte; (byte = getc(file)) != '\n' && byte != EOF;)
            offset++;
    (void)fclose(file);
    return offset;
}

/* True after a complaint. */
static bool had_trouble(const struct sb_run_log *log)
{
    struct stat then;
    struct stat now;
    bool is_gone = fstat(log->held, &then) || stat(log->held_path, &now) ||
                   then.st_dev != now.st_dev || then.st_ino != now.st_ino;
    if (is_gone)
        sb_complain("the log %s was deleted or moved during the run, so events may be missing",
                    log->path);
    /* They wait in the socket's queue, and one says enough. */
    int caller = sb_socket_accept(log->listener, NULL);
    if (caller < 0)
        return is_gone;
    char message[PATH_MAX + 256] = "";
    ssize_t size = read(caller, message, sizeof message - 1);
    close(caller);
    sb_complain("events may be missing: the layer %s", size > 0 ? message : "cannot write the log");
    return true;
}

void sb_sum_up_run(const struct sb_run_log *log, struct sb_run_summary *summary)
{
    summary->may_lack_events = had_trouble(log);
    if (log->file)
        sb_restore_log(log->file);
    struct sb_run_log now = {.path = log->path};
    find_files(summary->arena, &now);
    SB_EACH (file, now.earlier) {
        uint64_t offset = 0;
        SB_EACH (before, log->earlier)
            if (before->inode == file->inode && before->size <= file->size &&
                strcmp(before->path, file->path) == 0)
                offset = before->size;
        if (offset < file->size)
            sb_sum_up_log(summary, file->path, first_line_from(file->path, offset));
    }
}

void sb_end_run_log(const struct sb_run_log *log)
{
    if (log->file)
        sb_close_log_file(log->file);
    if (log->held > 0)
        close(log->held);
    if (log->listener > 0)
        close(log->listener);
    if (log->is_temporary)
        unlink(log->path);
}
