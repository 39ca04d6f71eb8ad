#include "cli/report/repository.h"

#include "base/paths.h"
#include "os/process.h"
#include "report/short_paths.h"

#include <string.h>

struct file {
    const char *path;
    const struct file *namesake;
};

/* NULL if it fails. */
static char *output_of(struct sb_arena *arena, const char *const *command)
{
    struct sb_string output = {.arena = arena};
    struct sb_ending ending = sb_os_capture((char *const *)command, &output);
    return ending.error || ending.status || ending.signal ? NULL : output.bytes.items;
}

struct sb_repository sb_open_repository(struct sb_arena *arena)
{
    const char *const command[] = {"git", "-c", "core.quotePath=false", "ls-files", "--full-name",
                                   ":/",  NULL};
    struct sb_repository repository = {0};
    char *list = output_of(arena, command);
    char *top =
        list ? output_of(arena, (const char *[]){"git", "rev-parse", "--show-toplevel", NULL})
             : NULL;
    if (!top)
        return repository;
    top[strcspn(top, "\r\n")] = 0;
    repository.top = top;
    for (char *path = list, *end; (end = strchr(path, '\n')); path = end + 1) {
        *end = 0;
        const char *name = sb_file_name(path);
        void **slot = sb_table_slot(arena, &repository.by_name, name, strlen(name));
        *slot = sb_copy(arena, &(struct file){path, *slot}, 1, sizeof(struct file));
    }
    return repository;
}

/* The compiler ran in some folder of it, or in another machine's checkout. */
static const char *without_parents(const char *path)
{
    while (strncmp(path, "../", strlen("../")) == 0)
        path += strlen("../");
    return path;
}

const char *sb_path_in_repository(struct sb_repository repository, const char *path)
{
    const char *rest = without_parents(path);
    const char *name = sb_file_name(rest);
    const char *best = path;
    size_t most = 0;
    for (const struct file *file = sb_table_find(repository.by_name, name, strlen(name)); file;
         file = file->namesake) {
        if (strcmp(file->path, path) == 0)
            return path;
        size_t shared = strlen(file->path) < strlen(rest) ? strlen(file->path) : strlen(rest);
        if (shared < most || !sb_paths_match(file->path, rest))
            continue;
        best = shared == most ? path : file->path;
        most = shared;
    }
    return best;
}

struct sb_tracked_paths sb_paths_that_fit(struct sb_arena *arena, struct sb_repository repository,
                                          const char *path)
{
    struct sb_tracked_paths paths = {0};
    const char *name = sb_file_name(path);
    for (const struct file *file = sb_table_find(repository.by_name, name, strlen(name)); file;
         file = file->namesake)
        if (sb_paths_match(file->path, without_parents(path)))
            SB_PUSH(arena, paths, file->path);
    return paths;
}

const char *sb_path_on_disk(struct sb_arena *arena, struct sb_repository repository,
                            const char *path)
{
    return repository.top && !sb_is_whole_path(path)
               ? sb_format(arena, "%s/%s", repository.top, path)
               : path;
}
