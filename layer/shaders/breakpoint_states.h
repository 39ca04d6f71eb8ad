/* What a debugger needs to know and change about an instance's breakpoints. Thread-safe. Those that
 * it sets are added to the settings' list, which only ever grows, so plans can point into it. */
#ifndef SB_LAYER_SHADERS_BREAKPOINT_STATES_H
#define SB_LAYER_SHADERS_BREAKPOINT_STATES_H

#include "layer/settings/settings.h"

#include "layer/common/locks.h"

/* Who wants a breakpoint. It is muted while nobody does. */
enum sb_breakpoint_owner {
    SB_OF_SETTING = 1,
    SB_OF_DEBUGGER = 2,
    SB_OF_CTL = 4, /* any client, for as long as the program runs */
};

struct sb_breakpoint_state {
    bool muted;
    unsigned owners; /* of one that was added or changed since the start; else 0 */
    bool is_dropped; /* ctl has switched it off, for good if it is of `break_at` */
    /* A pipeline with its file was made before it was set. These say that one will be built again,
     * and why one cannot be (static, or NULL). */
    bool rebuilds;
    const char *needs_restart;
    uint32_t line; /* where it was last placed, or 0 */
};

struct sb_seen_file {
    const char *name;
    const char *unrebuildable;
};

struct sb_breakpoint_states {
    struct sb_mutex lock;
    struct sb_arena arena;
    SB_ARRAY(struct sb_seen_file) files; /* of all pipelines so far */
    struct sb_breakpoint_state items[SB_MAX_BREAKPOINTS];
    atomic_bool settled[SB_MAX_BREAKPOINTS]; /* each has matched, or was said not to */
};

struct sb_device;
struct sb_instance;

/* Before the stage's breakpoints are looked up, so that one that is just too late is told so. */
void sb_note_source_files(struct sb_device *device, const struct sb_shader *shader,
                          const char *unrebuildable);
void sb_note_placement(struct sb_instance *instance, size_t number, uint32_t line);
struct sb_breakpoint_state sb_breakpoint_state(struct sb_instance *instance, size_t number);

/* One thread at a time may call these. The first two return NULL, or else why they failed (static),
 * and take only texts that sb_parse_breakpoint accepts. */
const char *sb_set_breakpoint(struct sb_instance *instance, const char *text,
                              enum sb_breakpoint_owner owner, size_t *number);
const char *sb_unset_breakpoint(struct sb_instance *instance, const char *text,
                                enum sb_breakpoint_owner owner);
/* Undoes all that the debugger has done. */
void sb_reset_breakpoints(struct sb_instance *instance);

#endif
