/* Files and folders, for the CLI. An int result is 0 or an errno value. The arena takes paths. */
#ifndef SB_OS_FILES_H
#define SB_OS_FILES_H

#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>

struct sb_file_status {
    int error; /* the rest is then zero */
    bool is_file, is_folder;
    uint64_t size;
    uint64_t id[2]; /* the volume, and the file in it; some file systems give every file 0 */
};
/* Of what the path leads to. */
struct sb_file_status sb_os_status(const char *path);
static inline bool sb_is_same_file(struct sb_file_status one, struct sb_file_status other)
{
    return !one.error && !other.error && one.id[0] == other.id[0] && one.id[1] == other.id[1];
}
bool sb_os_is_link(const char *path);
/* Advice: a file of that size is about to be read, and tables made of it. */
void sb_os_prepare_heap(size_t file_size);

/* Makes the folders on the way too. */
int sb_os_make_folder(struct sb_arena *arena, const char *path);
/* The file is on the disk, whole, or else nothing has changed. EEXIST if the name is taken. */
int sb_os_create_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size);
/* The same, in the place of any file that the path leads to. A pipe or a device is written to. */
int sb_os_replace_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size);

/* From the start, also past 2 GiB. */
int sb_os_seek(FILE *file, uint64_t offset);

struct sb_paths {
    SB_ARRAY(const char *) list;
};
/* Adds the path of each thing in the folder, in the order of their bytes. */
int sb_os_list_folder(struct sb_arena *arena, const char *folder, struct sb_paths *paths);
/* Sorts those from `first` on. */
void sb_sort_paths(struct sb_paths *paths, size_t first);
/* Adds the files that an argument's `*` and `?` match, where no shell has done so; or else it. */
void sb_os_expand(struct sb_arena *arena, const char *argument, struct sb_paths *words);
/* A folder that we can list and add to. */
int sb_os_try_folder(const char *path);
/* The program that the path names, which on Windows may lack its ending. NULL and errno if there is
 * none; EISDIR for what is no file. */
char *sb_os_program_at(struct sb_arena *arena, const char *path);
/* The folder, spelled natively and with only ASCII where it has such a name too, as on Windows. */
const char *sb_os_plain_folder(struct sb_arena *arena, const char *folder);
int sb_os_enter_folder(const char *path);
const char *sb_os_temporary_folder(struct sb_arena *arena);
/* Replaces the path's last six letters, XXXXXX, to make a new file. */
int sb_os_make_temporary(char *path);
int sb_os_make_temporary_folder(char *path);
/* Keeps the file or folder from passing its id on when it is deleted. A descriptor to close, or -1
 * and errno. */
int sb_os_hold(const char *path);

#endif
