/* Finds the processes of a run that use Vulkan without the layer, which can say nothing of those
 * itself. It looks a few times a second, and so misses one that is soon gone. */
#ifndef SB_CLI_RUN_CHILDREN_H
#define SB_CLI_RUN_CHILDREN_H

#include "base/memo.h"
#include "cli/common/locate.h"

struct sb_missed_child {
    uint32_t pid;
    const char *name, *reason;
};

struct sb_missed_children {
    struct sb_missed_child *items;
    size_t count, capacity;
};

/* Zeroed to start, but for the files. The rest is private. */
struct sb_children {
    const struct sb_layer_files *files;
    struct sb_arena arena, scratch;
    struct sb_memo by_pid;
    SB_ARRAY(struct sb_child *) suspects;
};

/* A tick of sb_os_run, for a struct sb_children. */
void sb_look_at_children(void *context);
/* A job of the arena, which gets the result. It frees all else. */
struct sb_missed_children sb_take_missed_children(struct sb_children *children,
                                                  struct sb_arena *arena);

#endif
