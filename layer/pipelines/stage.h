/* One shader stage of a pipeline on its way to the driver. */
#ifndef SB_LAYER_PIPELINES_STAGE_H
#define SB_LAYER_PIPELINES_STAGE_H

#include "layer/contexts/watch.h"

/* Zeroed to start. */
struct sb_stage_plan {
    struct sb_code *code;
    struct sb_plan plan;
    struct sb_shader_event event; /* what is to be said of the stage */
    VkShaderModule module;        /* ours, if the application's is replaced */
    bool wants_words;             /* the caller sets it to get `words` in place of `module` */
    struct sb_words words;        /* in the arena; empty if the application's code stands */
    struct sb_watch *watch;
    const char *static_use; /* where IsDebuggingEnabled could not be made live, or NULL */
    bool sets_constant;     /* IsDebuggingEnabled, if it has one, is not left to the application */
    bool is_abandoned;
};

struct sb_stage_route {
    const char *obstacle;         /* why this pipeline cannot be watched, or NULL */
    bool editable;                /* false if the stage goes down as it is, whatever it holds */
    bool may_test_early;          /* see depth_state.h */
    struct sb_push_route *pushed; /* from sb_push_route; NULL counts hits by pipeline */
    bool keeps_code; /* it has an obstacle, and must compile just as it would without the layer */
};

/* Edits `stage`, a copy, to point to what the driver should get. The arena must outlive both. */
void sb_plan_stage(struct sb_arena *arena, struct sb_device *device, struct sb_stage_route route,
                   VkPipelineShaderStageCreateInfo *stage, struct sb_stage_plan *plan);
/* For a stage that went down unchanged after all. */
void sb_abandon_stage(struct sb_stage_plan *plan, const char *reason);
/* Reports the stage if its pipeline was created, and frees the plan. The caller owns the watch that
 * it returns, if any. */
struct sb_watch *sb_finish_stage(struct sb_device *device, struct sb_stage_plan *plan,
                                 bool created);

#endif
