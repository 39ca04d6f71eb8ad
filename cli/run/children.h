/* Finds the processes of a run that use Vulkan without the layer, which can say nothing of those
 * itself. It looks a few times a second, and so misses one that is soon gone. */
#ifndef SB_CLI_RUN_CHILDREN_H
#define SB_CLI_RUN_CHILDREN_H

#include "base/memo.h"
#include "cli/common/locate.h"
#include "os/threads.h"

struct sb_missed_child {
    uint32_t pid;
    const char *name, *reason;
};

struct sb_missed_children {
    struct sb_missed_child *items;
    size_t count, capacity;
};

/* Zeroed to start, and private. */
struct sb_children {
    struct sb_layer_files files;
    struct sb_thread thread;
    struct sb_mutex lock;
    struct sb_condition_variable told_to_stop;
    bool is_watching;
    struct sb_arena arena;
    struct sb_memo by_pid;
    SB_ARRAY(struct sb_child *) suspects;
};

void sb_watch_children(struct sb_children *children, const struct sb_layer_files *files);
/* A job of the arena, which gets the result. It frees all else. */
struct sb_missed_children sb_stop_watching_children(struct sb_children *children,
                                                    struct sb_arena *arena);

#endif
