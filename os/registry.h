/* The lists of files that Windows' registry keeps for Vulkan, under SOFTWARE\Khronos\Vulkan: a
 * value's name is a path, and 0 turns it on. Elsewhere they are empty. */
#ifndef SB_OS_REGISTRY_H
#define SB_OS_REGISTRY_H

#include "base/arena.h"

#include <stdint.h>

/* In the order in which they are searched. */
enum sb_hive {
    SB_HIVE_MACHINE,
    SB_HIVE_USER,
    SB_HIVE_COUNT
};

#define SB_IMPLICIT_LAYERS_KEY "ImplicitLayers"

/* True in a Windows process with an administrator's rights, by UAC or without it. There the loader
 * ignores the user's hive, and every variable that names a path. */
bool sb_os_is_administrator(void);

/* How many hives, from the first, count for this process. */
static inline enum sb_hive sb_os_trusted_hives(void)
{
    return sb_os_is_administrator() ? SB_HIVE_USER : SB_HIVE_COUNT;
}

struct sb_registration {
    const char *path; /* in the arena; NULL past the end of the list */
    bool is_on;
};
struct sb_registration sb_os_registered(struct sb_arena *arena, enum sb_hive hive, const char *key,
                                        uint32_t index);
/* These return 0 or an errno value. */
int sb_os_register(enum sb_hive hive, const char *key, const char *path);
int sb_os_unregister(enum sb_hive hive, const char *key, const char *path);

#endif
