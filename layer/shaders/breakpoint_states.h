/* What a debugger needs to know and change about an instance's breakpoints. Thread-safe. Those that
 * it sets are added to the settings' list, which only ever grows, so plans can point into it. */
#ifndef SB_LAYER_SHADERS_BREAKPOINT_STATES_H
#define SB_LAYER_SHADERS_BREAKPOINT_STATES_H

#include "layer/settings/settings.h"

#include "layer/common/locks.h"

struct sb_breakpoint_state {
    bool muted;
    bool needs_restart; /* a pipeline with its file was made before it was set */
    uint32_t line;      /* where it was last placed, or 0 */
};

struct sb_breakpoint_states {
    struct sb_mutex lock;
    struct sb_arena arena;
    SB_ARRAY(const char *) files; /* of all pipelines so far */
    struct sb_breakpoint_state items[SB_MAX_BREAKPOINTS];
    atomic_bool settled[SB_MAX_BREAKPOINTS]; /* each has matched, or was said not to */
};

struct sb_device;
struct sb_instance;

/* Before the stage's breakpoints are looked up, so that one that is just too late is told so. */
void sb_note_source_files(struct sb_device *device, const struct sb_shader *shader);
void sb_note_placement(struct sb_instance *instance, size_t number, uint32_t line);
struct sb_breakpoint_state sb_breakpoint_state(struct sb_instance *instance, size_t number);

/* One thread at a time may call these. The first two return NULL, or else why they failed (static),
 * and take only texts that sb_parse_breakpoint accepts. */
const char *sb_set_breakpoint(struct sb_instance *instance, const char *text, size_t *number);
const char *sb_unset_breakpoint(struct sb_instance *instance, const char *text);
/* Leaves on just those of `break_at`. */
void sb_reset_breakpoints(struct sb_instance *instance);

#endif
