/* What the settings ask for one shader. */
#ifndef SB_LAYER_SETTINGS_POLICY_H
#define SB_LAYER_SETTINGS_POLICY_H

#include "layer/settings/settings.h"
#include "spirv/passes/rewrite.h"

/* False if nothing of any shader is reported, so that devices can be left alone. */
bool sb_watches_anything(const struct sb_settings *settings);
/* True if the host may have to see, or be seen by, a shader that has not finished. */
bool sb_reads_running_shaders(const struct sb_settings *settings);
struct sb_constant_rule sb_constant_rule(const struct sb_settings *settings);

/* What a device takes, as the application created it, and what its compiler does with it. */
struct sb_driver_traits {
    bool has_variants; /* not the driver's doing, but it shapes every shader as these do */
    bool non_semantic;
    bool forward_references;
    uint32_t newest_debug_info;
    bool ignores_volatile;  /* in loops that only read: it drops them, or hoists the read */
    bool waits_at_barriers; /* it takes a memory barrier for a control barrier */
    bool runs_spirv_opt;
    bool needs_uniform_lengths; /* it crashes on OpArrayLength of a NonUniform descriptor */
    bool scatters_stores;       /* lane by lane, as lavapipe does */
    bool limits_loops; /* to 65,535 rounds for all of a shader's together, as lavapipe 22 does */
};

/* With no entry point, these two ask about any. The first ignores a `!` in front of the glob. */
bool sb_glob_matches_shader(struct sb_arena *arena, const char *glob,
                            const struct sb_shader *shader, const struct sb_entry_point *entry);
bool sb_is_chosen(struct sb_arena *arena, const struct sb_settings *settings,
                  const struct sb_shader *shader, const struct sb_entry_point *entry);

/* True if the shader has something to watch or to patch that depends on its pipeline. */
bool sb_concerns_pipelines(const struct sb_settings *settings, const struct sb_shader *shader);
bool sb_injects_debug_module(const struct sb_settings *settings, const struct sb_shader *shader);
bool sb_removes_debug_info(const struct sb_settings *settings, struct sb_driver_traits traits,
                           const struct sb_shader *shader);

struct sb_policy {
    struct sb_rewrite_options rewrite; /* without a plan */
    struct sb_plan_options plan;       /* without an obstacle or a specialization */
};

/* With no entry point, the shader counts as chosen if any of them is. */
struct sb_policy sb_policy(struct sb_arena *arena, const struct sb_settings *settings,
                           struct sb_driver_traits traits, const struct sb_shader *shader,
                           const struct sb_entry_point *entry);

/* True if the setting `check` lets findings of this severity out. */
bool sb_is_reported(const struct sb_settings *settings, enum sb_severity severity);

/* A mask of the wanted trace requests that may concern `entry`, or with NULL any entry point. */
uint64_t sb_trace_requests_for(struct sb_arena *arena, const struct sb_settings *settings,
                               const struct sb_shader *shader, const struct sb_entry_point *entry);

#endif
