/* The steps that create.c takes for one shader stage.
 *
 * A shader is instrumented here, and not when its module is created, since only now are its
 * stage and entry point known. */
#ifndef SB_LAYER_PIPELINES_STAGE_H
#define SB_LAYER_PIPELINES_STAGE_H

#include "layer/contexts/address.h"
#include "layer/settings/policy.h"

/* What a pipeline or shader object allows its stages. */
struct sb_stage_rules {
    const char *obstacle; /* why it cannot be watched, or NULL */
    bool is_fixed;        /* its stages go down as they are, whatever they hold */
    bool keeps_code;      /* it has an obstacle, and must compile just as without the layer */
    bool may_test_early;  /* see depth_state.h */
    bool needs_no_module; /* the driver takes the words themselves */
    uint32_t robustness;  /* these two are as in struct sb_catch_options */
    struct sb_descriptor_counts descriptors;
    struct sb_address_route route;
    const char *unrebuildable; /* why it can have no variants (static), or NULL */
    const bool *left_out;      /* in a variant, for each breakpoint; else NULL */
};

/* The caller sets the first four, and for a variant the code, which it retains. It zeroes the rest.
 */
struct sb_stage_build {
    struct sb_arena *arena; /* it outlives the driver's call */
    struct sb_device *device;
    struct sb_stage_rules *rules;
    VkPipelineShaderStageCreateInfo *info; /* a copy, which the first three steps edit */

    struct sb_code *code;
    struct sb_policy policy;
    struct sb_plan_options options;
    uint64_t traces; /* the requests that may concern its module, as it was planned */
    struct sb_plan plan;
    struct sb_shader_event event; /* what is to be said of the stage */
    struct sb_words words;        /* empty if the application's code stands */
    VkShaderModule module;        /* ours, of those words */
    struct sb_watch *watch;
    const char *static_use; /* where IsDebuggingEnabled could not be made live, or NULL */
    bool sets_constant;     /* IsDebuggingEnabled, if it has one, is not left to the application */
    bool is_abandoned;
};

/* False if the stage must go down as it is. */
bool sb_plan_stage(struct sb_stage_build *stage);
/* Gives it a watch, and the code that writes to that. False if it needs none or can have none. */
bool sb_instrument_stage(struct sb_stage_build *stage);
/* Otherwise this sets IsDebuggingEnabled and removes breaks, as the settings ask. */
void sb_patch_stage(struct sb_stage_build *stage);
/* For a stage that went down unchanged after all. */
void sb_abandon_stage(struct sb_stage_build *stage, const char *reason);
/* Reports the stage if its pipeline was created, and so has a handle to show, and frees what it
 * holds. The caller owns the watch that it returns, if any. */
struct sb_watch *sb_finish_stage(struct sb_stage_build *stage, uint64_t handle);

#endif
