/* Reads any kind of pipeline's create info, and never a member that Vulkan says is ignored. */
#ifndef SB_LAYER_PIPELINES_PIPELINE_INFO_H
#define SB_LAYER_PIPELINES_PIPELINE_INFO_H

#include "layer/contexts/watch.h"

/* The head that every kind starts with. */
struct sb_pipeline_info {
    VkStructureType sType;
    const void *pNext;
    VkPipelineCreateFlags flags;
};

struct sb_stages {
    VkPipelineShaderStageCreateInfo *items;
    uint32_t count;
};

/* 0 for a kind that the layer does not know. */
size_t sb_pipeline_info_size(VkStructureType type);
VkPipelineCreateFlags2 sb_pipeline_flags(const struct sb_pipeline_info *info);
struct sb_pipeline_handles sb_pipeline_libraries(const struct sb_pipeline_info *info);
/* These answer NULL if the pipeline has none. */
const VkPipelineBinaryInfoKHR *sb_pipeline_binaries(const struct sb_pipeline_info *info);
const VkGraphicsPipelineShaderGroupsCreateInfoNV *
sb_shader_groups(const struct sb_pipeline_info *info);

/* True if it is a library, or links one. */
bool sb_is_split(const struct sb_pipeline_info *info);
/* VK_NULL_HANDLE for VK_NV_ray_tracing. */
VkPipelineLayout sb_pipeline_layout(const struct sb_pipeline_info *info);
/* The same, but only if the pipeline's shaders can count on a push before every command. */
VkPipelineLayout sb_pushable_layout(const struct sb_pipeline_info *info);
bool sb_has_replayable_handles(const struct sb_pipeline_info *info);
/* Why the pipeline cannot be watched (a static text), or NULL. */
const char *sb_pipeline_obstacle(const struct sb_pipeline_info *info, bool has_protected_queues);

/* These clear flags from a copy of a create info, the second the one that forbids compiling. True
 * if it had any. */
bool sb_clear_pipeline_flags(struct sb_arena *arena, struct sb_pipeline_info *info,
                             VkPipelineCreateFlags flags);
bool sb_allow_compiling(struct sb_arena *arena, struct sb_pipeline_info *info);
/* Gives a copy of a create info stages of its own, to edit. Those of its shader groups follow; the
 * info does not point to these copies, so edits to them have no effect. */
struct sb_stages sb_own_stages(struct sb_arena *arena, struct sb_pipeline_info *copy);

#endif
