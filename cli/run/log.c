#include "cli/run/log.h"

#include "os/files.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/socket.h"
#include "os/streams.h"
#include "report/log_lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *folder_of(struct sb_arena *arena, const char *path)
{
    return sb_format(arena, "%.*s", (int)(strrchr(path, '/') + 1 - path), path);
}

/* Lists, in `earlier`, the files that the log's path stands for now. */
static void find_files(struct sb_arena *arena, struct sb_run_log *log)
{
    struct sb_paths paths = {0};
    if (strstr(log->path, "%p"))
        sb_os_list_folder(arena, folder_of(arena, log->path), &paths);
    else
        SB_PUSH(arena, paths.list, log->path);
    SB_EACH (path, paths.list) {
        if (!sb_is_log_path(log->path, *path))
            continue;
        struct sb_earlier_log file = {*path, sb_os_status(*path)};
        if (file.status.is_file)
            SB_PUSH(arena, log->earlier, file);
    }
}

/* NULL, or why the layer could not write the log or we could not read it back. */
static const char *prepare(struct sb_arena *arena, const char *path)
{
    const char *folder = folder_of(arena, path);
    if (strstr(folder, "%p"))
        return "%p may only be in the file's name";
    int error = sb_os_make_folder(arena, folder);
    if (!error && strstr(path, "%p"))
        error = sb_os_try_folder(folder);
    if (error || strstr(path, "%p"))
        return error ? strerror(error) : NULL;
    struct sb_file_status status = sb_os_status(path);
    if (!status.error && !status.is_file)
        return "it is not a regular file";
    FILE *file = fopen(path, "ab+");
    return !file || fclose(file) ? strerror(errno) : NULL;
}

static char *absolute(struct sb_arena *arena, const char *path)
{
    const char *here = sb_os_is_absolute(path) ? "" : sb_os_real_path(arena, ".");
    return here ? sb_os_join(arena, here, path) : NULL;
}

static bool guard(struct sb_arena *arena, struct sb_run_log *log)
{
    bool is_one_file = !strstr(strrchr(log->path, '/'), "%p");
    log->held_path = is_one_file ? log->path : folder_of(arena, log->path);
    log->held = sb_os_hold(log->held_path);
    int error = log->held < 0 ? errno : 0;
    log->held_status = sb_os_status(log->held_path);
    if (!error && is_one_file)
        error = sb_os_open_log(&log->file, log->path);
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
    int error = sb_os_random(&id);
    if (error) {
        sb_complain("cannot choose an id for the run: %s", strerror(error));
        return false;
    }
    log->run_id = sb_format(arena, "%016" PRIx64, id);

    bool is_temporary = !path;
    if (is_temporary)
        path = sb_format(arena, "%s/shaderbreak-XXXXXX", sb_os_temporary_folder(arena));
    char *full = absolute(arena, path);
    error = !full ? errno : is_temporary ? sb_os_make_temporary(full) : 0;
    const char *fault = error                   ? strerror(error)
                        : full && !is_temporary ? prepare(arena, full)
                                                : NULL;
    if (fault || !full) {
        sb_complain("cannot use %s as the log: %s", path, fault ? fault : "it has no full path");
        return false;
    }
    log->path = full;
    log->is_temporary = is_temporary;
    find_files(arena, log);
    return guard(arena, log);
}

/* True after a complaint. */
static bool had_trouble(const struct sb_run_log *log)
{
    bool is_gone = !sb_is_same_file(log->held_status, sb_os_status(log->held_path));
    if (is_gone)
        sb_complain("the log %s was deleted or moved during the run, so events may be missing",
                    log->path);
    /* They wait in the socket's queue, and one says enough. */
    int caller = sb_socket_accept(log->listener, NULL);
    if (caller < 0)
        return is_gone;
    char message[sizeof log->file.real_path + 256] = "";
    ptrdiff_t size = sb_os_read(caller, message, sizeof message - 1);
    sb_os_close_stream(caller);
    sb_complain("events may be missing: the layer %s", size > 0 ? message : "cannot write the log");
    return true;
}

void sb_sum_up_run(struct sb_run_log *log, struct sb_run_summary *summary)
{
    summary->may_lack_events = had_trouble(log);
    if (log->file.file > 0)
        sb_os_restore_log(&log->file);
    struct sb_run_log now = {.path = log->path};
    find_files(summary->arena, &now);
    SB_EACH (file, now.earlier) {
        uint64_t offset = 0;
        SB_EACH (before, log->earlier)
            if (sb_is_same_file(before->status, file->status) &&
                before->status.size <= file->status.size && strcmp(before->path, file->path) == 0)
                offset = before->status.size;
        if (offset < file->status.size)
            sb_sum_up_log(summary, file->path, offset);
    }
}

void sb_end_run_log(struct sb_run_log *log)
{
    if (log->file.file > 0)
        sb_os_close_log(&log->file);
    if (log->held > 0)
        sb_os_close(log->held);
    if (log->listener > 0)
        sb_os_close_stream(log->listener);
    if (log->is_temporary)
        sb_os_remove(log->path);
}
