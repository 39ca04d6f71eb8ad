#include "spirv/stages.h"

static const struct sb_invocation_id compute_ids[] = {
    {"global_id", "invocation", "gl_GlobalInvocationID", SpvBuiltInGlobalInvocationId, SB_UNSIGNED,
     3},
};
static const struct sb_invocation_id vertex_ids[] = {
    {"vertex_index", "vertex", "gl_VertexIndex", SpvBuiltInVertexIndex, SB_SIGNED, 1},
    {"instance_index", "instance", "gl_InstanceIndex", SpvBuiltInInstanceIndex, SB_SIGNED, 1},
};
static const struct sb_invocation_id fragment_ids[] = {
    {"frag_coord", "fragment", "gl_FragCoord", SpvBuiltInFragCoord, SB_FLOAT, 4},
};

static const struct sb_stage stages[] = {
    {SpvExecutionModelGLCompute, "compute", {compute_ids, SB_COUNT(compute_ids)}},
    {SpvExecutionModelVertex, "vertex", {vertex_ids, SB_COUNT(vertex_ids)}},
    {SpvExecutionModelFragment, "fragment", {fragment_ids, SB_COUNT(fragment_ids)}},
    {SpvExecutionModelTessellationControl, "tessellation_control", {0}},
    {SpvExecutionModelTessellationEvaluation, "tessellation_evaluation", {0}},
    {SpvExecutionModelGeometry, "geometry", {0}},
    {SpvExecutionModelTaskEXT, "task", {0}},
    {SpvExecutionModelMeshEXT, "mesh", {0}},
    {SpvExecutionModelTaskNV, "task", {0}},
    {SpvExecutionModelMeshNV, "mesh", {0}},
    {SpvExecutionModelRayGenerationKHR, "ray_generation", {0}},
    {SpvExecutionModelIntersectionKHR, "intersection", {0}},
    {SpvExecutionModelAnyHitKHR, "any_hit", {0}},
    {SpvExecutionModelClosestHitKHR, "closest_hit", {0}},
    {SpvExecutionModelMissKHR, "miss", {0}},
    {SpvExecutionModelCallableKHR, "callable", {0}},
};

const struct sb_stage *sb_stage(SpvExecutionModel model)
{
    static const struct sb_stage unknown = {SpvExecutionModelMax, "unknown", {0}};
    for (size_t i = 0; i < SB_COUNT(stages); i++)
        if (stages[i].model == model)
            return &stages[i];
    return &unknown;
}

uint32_t sb_invocation_words(const struct sb_stage *stage)
{
    uint32_t words = 0;
    SB_EACH (id, stage->ids)
        words += id->components;
    return words;
}
