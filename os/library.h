/* Shared libraries, for the doctor. Results live in the arena. Not on Android. */
#ifndef SB_OS_LIBRARY_H
#define SB_OS_LIBRARY_H

#include "base/arena.h"

struct sb_library {
    void (*entry)(void); /* NULL on an error */
    const char *path, *error;
};
/* Loads a library for good, and finds a function in it. NULL stands for the Vulkan loader. */
struct sb_library sb_os_load(struct sb_arena *arena, const char *path, const char *function);
/* The real path of the copy of our layer that this process has loaded, or NULL. */
const char *sb_os_loaded_layer(struct sb_arena *arena);
/* True if the file is a library for another processor or word size than this program's. */
bool sb_os_is_foreign(const char *path);

#endif
