#include "cli/common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int sb_make_folder(struct sb_arena *arena, const char *path)
{
    char *whole = sb_format(arena, "%s/", path);
    for (char *slash = whole; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        if (mkdir(whole, 0777) && errno != EEXIST)
            return errno;
        *slash = '/';
    }
    return 0;
}

/* Closes the file. */
static int write_all(int file, const void *bytes, size_t size)
{
    /* A limit on file sizes must be an error that can be cleaned up after. */
    (void)signal(SIGXFSZ, SIG_IGN);
    FILE *stream = fdopen(file, "wb");
    if (!stream) {
        int error = errno;
        close(file);
        return error;
    }
    /* EINVAL is from a pipe or a device, which has nothing to sync. */
    bool failed = fwrite(bytes, 1, size, stream) != size || fflush(stream) ||
                  (fsync(file) && errno != EINVAL);
    int error = failed ? errno : 0;
    return fclose(stream) && !error ? errno : error;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int move_into_place(const char *from, const char *to, bool replace)
{
    if (!replace && renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    /* Some file systems do not know the flag. */
    if (!replace && errno != EINVAL && errno != ENOSYS)
        return errno;
    if (!replace && access(to, F_OK) == 0)
        return EEXIST;
    return rename(from, to) ? errno : 0;
}

static int write_beside_and_move(struct sb_arena *arena, const char *path, const void *bytes,
                                 size_t size, mode_t mode, bool replace)
{
    const char *folder = dirname(sb_format(arena, "%s", path));
    char *draft = sb_format(arena, "%s/.shaderbreak-XXXXXX", folder);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return errno;
    (void)fchmod(file, mode);
    int error = write_all(file, bytes, size);
    if (!error)
        error = move_into_place(draft, path, replace);
    if (error) {
        unlink(draft);
        return error;
    }
    /* The new name must last before a caller overwrites the only other copy. */
    int parent = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent >= 0) {
        (void)fsync(parent);
        close(parent);
    }
    return 0;
}

int sb_create_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size)
{
    return write_beside_and_move(arena, path, bytes, size, default_mode(), false);
}

int sb_replace_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size)
{
    struct stat status;
    if (stat(path, &status))
        return write_beside_and_move(arena, path, bytes, size, default_mode(), true);
    if (!S_ISREG(status.st_mode)) {
        int file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return file < 0 ? errno : write_all(file, bytes, size);
    }
    char real[PATH_MAX];
    if (!realpath(path, real))
        return errno;
    return write_beside_and_move(arena, real, bytes, size, status.st_mode & 0777, true);
}
