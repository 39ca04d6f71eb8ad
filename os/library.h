/* What the doctor needs from the operating system. Results live in the arena. */
#ifndef SB_CLI_DOCTOR_SYSTEM_H
#define SB_CLI_DOCTOR_SYSTEM_H

#include "base/arena.h"

#include <stdint.h>

struct sb_doctor_library {
    void (*entry)(void); /* NULL on an error */
    const char *path, *error;
};
/* Loads a library for good, and finds a function in it. NULL stands for the Vulkan loader. */
struct sb_doctor_library sb_doctor_load(struct sb_arena *arena, const char *path,
                                        const char *function);
/* The real path of the copy of our layer that this process has loaded, or NULL. */
const char *sb_doctor_loaded_layer(struct sb_arena *arena);
/* True if the file is a library for another processor or word size than this program's. */
bool sb_doctor_is_foreign(const char *path);

/* A sentence on how to make loaders find the manifest. */
const char *sb_doctor_install_advice(struct sb_arena *arena, const char *implicit_manifest);

/* Files in a private folder, which goes when it is closed or a signal ends the process. */
struct sb_doctor_scratch {
    const char *answer, *log, *output;
};
/* One at a time. False, with errno set, on failure. */
bool sb_doctor_open_scratch(struct sb_arena *arena, struct sb_doctor_scratch *scratch);
void sb_doctor_close_scratch(void);

/* Unsets each variable whose name starts so. */
void sb_doctor_unset_prefix(struct sb_arena *arena, const char *prefix);

/* Runs `shaderbreak doctor --worker JOB ANSWER` with all that it prints going to the scratch
 * output. NULL if it ended with status 0, else how it ended, as in "crashed: Aborted". */
const char *sb_doctor_spawn(struct sb_arena *arena, const char *job, unsigned seconds);

#endif
