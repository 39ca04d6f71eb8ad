/* Nothing here looks into other processes on Windows; see the header. */
#include "os/descendants.h"

struct sb_pids sb_os_descendants(struct sb_arena *arena)
{
    (void)arena;
    return (struct sb_pids){0};
}

void sb_os_visit_libraries(uint32_t pid, void (*visit)(void *context, const char *name),
                           void *context)
{
    (void)pid, (void)visit, (void)context;
}

struct sb_process_facts sb_os_process_facts(struct sb_arena *arena, uint32_t pid, const char *file,
                                            const char *variable, const char *part)
{
    (void)arena, (void)pid, (void)file, (void)variable, (void)part;
    return (struct sb_process_facts){.name = ""};
}
