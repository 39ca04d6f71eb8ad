/* The files of the symbol folders: reading them without leaving the folders, and an index of them.
 */
#ifndef SB_LAYER_SHADERS_SYMBOL_FOLDERS_H
#define SB_LAYER_SHADERS_SYMBOL_FOLDERS_H

#include "os/os.h"
#include "spirv/debuginfo/build_id.h"

#define SB_OUTSIDE_FOLDER (-1) /* an error beside the errno values */

struct sb_folders {
    const char **items; /* real paths */
    size_t count, capacity;
};

/* The place in a folder that a module's path means, with either slash. NULL if the path is
 * absolute and elsewhere, or has a drive or a `..`. It does not touch the file system. */
const char *sb_path_in_folder(struct sb_arena *arena, const char *folder, const char *path);
/* Reads a file unless its real path is outside all the folders. */
struct sb_file sb_read_in_folders(struct sb_arena *arena, const struct sb_folders *folders,
                                  const char *path);

/* The file with the most detail among those that fit; of equals, that of the earliest folder. */
struct sb_index_match {
    const char *path;
    const char *rival; /* a different file with as good a claim, or NULL */
};

/* Zeroed to start, and immutable once built. Its arena owns all of it. */
struct sb_symbol_index {
    struct sb_arena arena;
    struct sb_index_entry *entries;
    const char *trouble; /* why it may lack files, or NULL */
};

/* Reads each .spv file of the folders once. */
void sb_build_symbol_index(struct sb_symbol_index *index, const struct sb_folders *folders);
/* `code` is either digest of a semantic hash. Either key may be NULL, for any. The path is NULL if
 * no file fits. */
struct sb_index_match sb_search_symbol_index(const struct sb_symbol_index *index,
                                             const struct sb_digest *code, const char *identifier);

#endif
