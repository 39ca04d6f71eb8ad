/* Looks into the processes that this one has started, and theirs. All are jobs of the arena. A
 * process that has ended, or that this user may not look into, shows nothing. So does every process
 * on Windows. */
#ifndef SB_OS_DESCENDANTS_H
#define SB_OS_DESCENDANTS_H

#include "base/arena.h"

#include <stdint.h>

struct sb_pids {
    uint32_t *items;
    size_t count, capacity;
};

struct sb_pids sb_os_descendants(struct sb_arena *arena);
/* Calls `visit` with the name, without its folder, of each file that the process has mapped. */
void sb_os_visit_libraries(uint32_t pid, void (*visit)(void *context, const char *name),
                           void *context);

struct sb_process_facts {
    const char *name; /* never NULL */
    bool is_32_bit;
    bool lacks_file;       /* in its own view of the file system */
    bool lacks_assignment; /* as it was started */
};
/* The variable must have `part` in its value. */
struct sb_process_facts sb_os_process_facts(struct sb_arena *arena, uint32_t pid, const char *file,
                                            const char *variable, const char *part);

#endif
