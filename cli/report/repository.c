#include "cli/report/repository.h"

#include "base/paths.h"
#include "os/process.h"

#include <string.h>

struct file {
    const char *path;
    const struct file *namesake;
};

struct sb_repository sb_open_repository(struct sb_arena *arena)
{
    const char *const command[] = {"git", "-c", "core.quotePath=false", "ls-files", "--full-name",
                                   ":/",  NULL};
    struct sb_repository repository = {0};
    struct sb_string list = {.arena = arena};
    struct sb_ending ending = sb_os_capture((char *const *)command, &list);
    if (ending.error || ending.status || ending.signal)
        return repository;
    for (char *path = list.bytes.items, *end; (end = strchr(path, '\n')); path = end + 1) {
        *end = 0;
        const char *name = sb_file_name(path);
        void **slot = sb_table_slot(arena, &repository.by_name, name, strlen(name));
        *slot = sb_copy(arena, &(struct file){path, *slot}, 1, sizeof(struct file));
    }
    return repository;
}

const char *sb_path_in_repository(struct sb_repository repository, const char *path)
{
    /* The compiler ran in some folder of it, or in another machine's checkout. */
    const char *rest = path;
    while (strncmp(rest, "../", strlen("../")) == 0)
        rest += strlen("../");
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
