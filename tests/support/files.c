#include "tests/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

_Noreturn void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vprintf(format, arguments);
    va_end(arguments);
    (void)puts("");
    exit(1);
}

const char *text(const char *format, ...)
{
    static _Thread_local char ring[16][4096];
    static _Thread_local unsigned used;
    char *buffer = ring[used++ % 16];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(buffer, sizeof ring[0], format, arguments);
    va_end(arguments);
    return buffer;
}

struct blob read_file(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status))
        die("cannot read %s: %s", path, strerror(errno));
    struct blob blob = {calloc((size_t)status.st_size + 1, 1), (size_t)status.st_size};
    if (!blob.data || fread(blob.data, 1, blob.size, file) != blob.size || fclose(file))
        die("cannot read all of %s", path);
    return blob;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        die("cannot write %s: %s", path, strerror(errno));
}

struct blob load_shader(const char *name)
{
    return read_file(text("%s/%s.spv", SHADER_FOLDER, name));
}

static char scratch_folder[1024];
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch_owner) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(scratch_folder, sizeof scratch_folder, "%s/shaderbreak-XXXXXX",
                       parent ? parent : "/tmp");
        if (!mkdtemp(scratch_folder) || atexit(remove_scratch))
            die("cannot make %s: %s", scratch_folder, strerror(errno));
        scratch_owner = getpid();
    }
    return text("%s/%s", scratch_folder, name);
}

int run_program(const char *const *arguments, struct blob *output)
{
    const char *path = scratch_path("output");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output) {
        posix_spawn_file_actions_addopen(&actions, 1, path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
        posix_spawn_file_actions_adddup2(&actions, 1, 2);
    }
    pid_t child = 0;
    int status = 0;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error || waitpid(child, &status, 0) != child)
        die("cannot run %s: %s", arguments[0], strerror(error ? error : errno));
    if (output)
        *output = read_file(path);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}
