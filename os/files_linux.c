#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define HEAP_PER_FILE_BYTE 3

struct sb_file_status sb_os_status(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return (struct sb_file_status){.error = errno};
    return (struct sb_file_status){0,
                                   S_ISREG(status.st_mode),
                                   S_ISDIR(status.st_mode),
                                   (uint64_t)status.st_size,
                                   {status.st_dev, status.st_ino}};
}

bool sb_os_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* Page faults are a third of the time that checking a large module takes. So grow the heap once for
 * the file and its tables, keep it, and ask for huge pages. All of this is only advice. */
void sb_os_prepare_heap(size_t file_size)
{
#ifdef M_MMAP_MAX
    if (file_size < HUGE_PAGE / 2)
        return;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    size_t size = (file_size * HEAP_PER_FILE_BYTE / HUGE_PAGE + 1) * HUGE_PAGE;
    void *room = aligned_alloc(HUGE_PAGE, size);
    if (room)
        (void)madvise(room, size, MADV_HUGEPAGE);
    free(room);
#else
    (void)file_size;
#endif
}

int sb_os_list_folder(struct sb_arena *arena, const char *folder, struct sb_paths *paths)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno;
    size_t first = paths->list.count;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            SB_PUSH(arena, paths->list, sb_format(arena, "%s%s%s", folder, slash, entry->d_name));
    closedir(listing);
    sb_sort_paths(paths, first);
    return 0;
}

void sb_os_expand(struct sb_arena *arena, const char *argument, struct sb_paths *words)
{
    SB_PUSH(arena, words->list, argument);
}

int sb_os_seek(FILE *file, uint64_t offset)
{
    return fseeko(file, (off_t)offset, SEEK_SET) ? errno : 0;
}

const char *sb_os_temporary_folder(struct sb_arena *arena)
{
    const char *folder = getenv("TMPDIR");
    return sb_copy_string(arena, folder && *folder ? folder : "/tmp");
}

int sb_os_try_folder(const char *path)
{
    return access(path, R_OK | W_OK | X_OK) ? errno : 0;
}

char *sb_os_program_at(struct sb_arena *arena, const char *path)
{
    struct sb_file_status status = sb_os_status(path);
    errno = EISDIR;
    return (!status.error && !status.is_file) || access(path, X_OK) ? NULL
                                                                    : sb_format(arena, "%s", path);
}

const char *sb_os_plain_folder(struct sb_arena *arena, const char *folder)
{
    return sb_copy_string(arena, folder);
}

int sb_os_enter_folder(const char *path)
{
    return chdir(path) ? errno : 0;
}

int sb_os_make_temporary_folder(char *path)
{
    return mkdtemp(path) ? 0 : errno;
}

int sb_os_make_temporary(char *path)
{
    int file = mkstemp(path);
    return file < 0 || close(file) ? errno : 0;
}

int sb_os_hold(const char *path)
{
    return open(path, O_PATH | O_CLOEXEC);
}

int sb_os_make_folder(struct sb_arena *arena, const char *path)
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

int sb_os_create_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size)
{
    return write_beside_and_move(arena, path, bytes, size, default_mode(), false);
}

int sb_os_replace_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size)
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
