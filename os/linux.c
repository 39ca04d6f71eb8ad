#include "os/os.h"
#include "os/registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static char *const empty[] = {NULL};

char *const *sb_os_environment(struct sb_arena *arena)
{
    (void)arena;
    return environ ? environ : empty;
}

bool sb_os_has_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

#ifndef SB_ANDROID
char *const *sb_os_properties(struct sb_arena *arena)
{
    (void)arena;
    return empty;
}

bool sb_os_is_elevated(void)
{
    return getauxval(AT_SECURE) != 0;
}

static bool started_without_stderr;

SB_AT_LOAD(look_at_stderr)
{
    started_without_stderr = fcntl(STDERR_FILENO, F_GETFD) < 0;
}

void sb_os_print(const char *text)
{
    /* A new stderr would be inheritable. This is somebody's file, such as a driver's memory. */
    if (started_without_stderr && fcntl(STDERR_FILENO, F_GETFD) & FD_CLOEXEC)
        return;
    sb_os_append(STDERR_FILENO, text);
}
#endif

bool sb_os_is_administrator(void)
{
    return false;
}

struct sb_registration sb_os_registered(struct sb_arena *arena, enum sb_hive hive, const char *key,
                                        uint32_t index)
{
    (void)arena, (void)hive, (void)key, (void)index;
    return (struct sb_registration){0};
}

int sb_os_register(enum sb_hive hive, const char *key, const char *path)
{
    (void)hive, (void)key, (void)path;
    return ENOSYS;
}

int sb_os_unregister(enum sb_hive hive, const char *key, const char *path)
{
    return sb_os_register(hive, key, path);
}

const char *sb_os_configurator_folder(struct sb_arena *arena)
{
    const char *data = getenv("XDG_DATA_HOME");
    if (data && *data)
        return sb_format(arena, "%s/vulkan/settings.d", data);
    const char *home = getenv("HOME");
    return home ? sb_format(arena, "%s/.local/share/vulkan/settings.d", home) : NULL;
}

bool sb_os_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int sb_os_remove(const char *path)
{
    return remove(path) ? errno : 0;
}

const char *sb_os_real_path(struct sb_arena *arena, const char *path)
{
    char real[PATH_MAX];
    return sb_copy_string(arena, realpath(path, real));
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

int sb_os_walk(const char *folder, void (*visit)(const char *path, void *context), void *context)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        return errno;
    int error = 0;
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            error = entry->fts_errno;
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            visit(entry->fts_path, context);
    }
    error = errno ? errno : error;
    fts_close(walk);
    return error;
}

const char *sb_os_library_of(void (*function)(void))
{
    const void *address;
    memcpy((void *)&address, (const void *)&function, sizeof address);
    Dl_info library;
    if (!dladdr(address, &library) || !library.dli_fname)
        return NULL;
    const char *slash = strrchr(library.dli_fname, '/');
    return slash ? slash + 1 : library.dli_fname;
}

int sb_above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int error = errno;
    close(descriptor);
    errno = error;
    return moved;
}

void sb_os_prepare_standard_streams(void)
{
    /* Each takes the lowest free number, and can be neither read nor written. */
    int descriptor = 0;
    do
        descriptor = open("/", O_PATH | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

static FILE *open_to_read(const char *path)
{
    int file = sb_above_standard_streams(open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY));
    FILE *stream = file < 0 ? NULL : fdopen(file, "r");
    if (!stream && file >= 0)
        close(file);
    return stream;
}

struct sb_file sb_os_read_file(struct sb_arena *arena, const char *path, size_t limit)
{
    struct stat status;
    if (stat(path, &status))
        return (struct sb_file){.error = errno};
    if (!S_ISREG(status.st_mode))
        return (struct sb_file){.error = S_ISDIR(status.st_mode) ? EISDIR : EINVAL};
    if ((uint64_t)status.st_size > limit)
        return (struct sb_file){.error = EFBIG};

    char *bytes = sb_alloc(arena, (size_t)status.st_size + 1, 1);
    FILE *stream = open_to_read(path);
    if (!stream)
        return (struct sb_file){.error = errno};
    size_t size = fread(bytes, 1, (size_t)status.st_size, stream);
    bool failed = ferror(stream);
    (void)fclose(stream);
    if (failed)
        return (struct sb_file){.error = EIO};
    return (struct sb_file){bytes, size, 0};
}

int sb_os_open_for_append(const char *path)
{
    /* Opening a pipe that nobody reads must fail, not wait. */
    int file = sb_above_standard_streams(
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666));
    if (file >= 0)
        (void)fcntl(file, F_SETFL, O_APPEND);
    return file;
}

int sb_os_append(int file, const char *text)
{
    /* A closed pipe or a file size limit must not kill the application. */
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);

    int error = 0;
    for (size_t left = strlen(text); left && !error;) {
        ssize_t written = write(file, text, left);
        if (written >= 0) {
            text += written;
            left -= (size_t)written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }

    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

void sb_os_close(int file)
{
    close(file);
}

uint32_t sb_os_pid(void)
{
    return (uint32_t)getpid();
}

uint64_t sb_os_nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

bool sb_os_is_readable(const void *address)
{
    /* Unlike process_vm_readv, a write works on device mappings too. */
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    for (size_t i = 0; i < SB_COUNT(ends); i++)
        ends[i] = sb_above_standard_streams(ends[i]);
    bool readable = ends[0] >= 0 && ends[1] >= 0 && write(ends[1], address, 1) == 1;
    for (size_t i = 0; i < SB_COUNT(ends); i++)
        if (ends[i] >= 0)
            close(ends[i]);
    return readable;
}

int sb_os_copy_safely(void *to, const void *from, size_t size)
{
    const struct iovec local = {to, size};
    const struct iovec remote = {(void *)from, size};
    ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    return copied < 0 ? errno : (size_t)copied < size ? EFAULT : 0;
}

/* -1 and errno on failure. Past the limit on a file's size, the process would get a signal. */
static int open_new_file(const char *path, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return errno = EFBIG, -1;
    return sb_above_standard_streams(open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

void *sb_os_map_new_file(const char *path, size_t size)
{
    int file = open_new_file(path, size);
    if (file < 0)
        return NULL;
    /* A full disk must show now, and not as a fault at some store. */
    void *mapped = posix_fallocate(file, 0, (off_t)size)
                       ? MAP_FAILED
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (mapped == MAP_FAILED)
        unlink(path);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void sb_os_unmap(void *mapped, size_t size)
{
    munmap(mapped, size);
}

int sb_os_write_new_file(const char *path, const void *bytes, size_t size)
{
    int file = open_new_file(path, size);
    if (file < 0)
        return errno;
    ssize_t written = write(file, bytes, size);
    int error = written < 0 ? errno : (size_t)written < size ? ENOSPC : 0;
    close(file);
    if (error)
        unlink(path);
    return error;
}

const char *sb_os_time(struct sb_arena *arena)
{
    struct timespec now = {0};
    struct tm parts = {0};
    char text[32] = "";
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &parts);
    (void)strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    return sb_format(arena, "%s.%03ldZ", text, now.tv_nsec / 1000000);
}

bool sb_os_glob_matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

void sb_os_trap(void)
{
    static const char key[] = "TracerPid:";
    FILE *status = open_to_read("/proc/self/status");
    if (!status)
        return;
    bool traced = false;
    for (char line[128]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            traced = strtol(line + strlen(key), NULL, 10) != 0;
    (void)fclose(status);
    if (traced)
        (void)raise(SIGTRAP);
}
