#include "spirv/ir/stages.h"

#define PRIMITIVE_ID                                                                               \
    {                                                                                              \
        "primitive_id", "primitive", SpvBuiltInPrimitiveId, SB_SIGNED, 1                           \
    }
#define INVOCATION_ID                                                                              \
    {                                                                                              \
        "invocation_id", "invocation", SpvBuiltInInvocationId, SB_SIGNED, 1                        \
    }
#define LAUNCH_ID                                                                                  \
    {                                                                                              \
        "launch_id", "launch", SpvBuiltInLaunchIdKHR, SB_UNSIGNED, 3                               \
    }

static const struct sb_invocation_id workgroup_ids[] = {
    {"global_id", "invocation", SpvBuiltInGlobalInvocationId, SB_UNSIGNED, 3},
};
static const struct sb_invocation_id vertex_ids[] = {
    {"vertex_index", "vertex", SpvBuiltInVertexIndex, SB_SIGNED, 1},
    {"instance_index", "instance", SpvBuiltInInstanceIndex, SB_SIGNED, 1},
};
static const struct sb_invocation_id primitive_ids[] = {PRIMITIVE_ID, INVOCATION_ID};
static const struct sb_invocation_id evaluation_ids[] = {
    PRIMITIVE_ID,
    {"tess_coord", "coordinate", SpvBuiltInTessCoord, SB_FLOAT, 3},
};
/* Reading the sample's or the primitive's id would change how the pipeline runs. */
static const struct sb_invocation_id fragment_ids[] = {
    {"frag_coord", "fragment", SpvBuiltInFragCoord, SB_FLOAT, 4},
};
static const struct sb_invocation_id ray_ids[] = {LAUNCH_ID};
static const struct sb_invocation_id hit_ids[] = {
    LAUNCH_ID,
    {"instance_id", "instance", SpvBuiltInInstanceId, SB_SIGNED, 1},
    PRIMITIVE_ID,
};

#define STAGE(model, name, command, ids)                                                           \
    {                                                                                              \
        SpvExecutionModel##model, name, command,                                                   \
        {                                                                                          \
            ids, SB_COUNT(ids)                                                                     \
        }                                                                                          \
    }

static const struct sb_stage stages[] = {
    STAGE(GLCompute, "compute", "dispatch", workgroup_ids),
    STAGE(Vertex, "vertex", "draw", vertex_ids),
    STAGE(Fragment, "fragment", "draw", fragment_ids),
    STAGE(TessellationControl, "tessellation_control", "draw", primitive_ids),
    STAGE(TessellationEvaluation, "tessellation_evaluation", "draw", evaluation_ids),
    STAGE(Geometry, "geometry", "draw", primitive_ids),
    STAGE(TaskEXT, "task", "draw", workgroup_ids),
    STAGE(MeshEXT, "mesh", "draw", workgroup_ids),
    STAGE(TaskNV, "task", "draw", workgroup_ids),
    STAGE(MeshNV, "mesh", "draw", workgroup_ids),
    STAGE(RayGenerationKHR, "ray_generation", "trace", ray_ids),
    STAGE(IntersectionKHR, "intersection", "trace", hit_ids),
    STAGE(AnyHitKHR, "any_hit", "trace", hit_ids),
    STAGE(ClosestHitKHR, "closest_hit", "trace", hit_ids),
    STAGE(MissKHR, "miss", "trace", ray_ids),
    STAGE(CallableKHR, "callable", "trace", ray_ids),
};

const struct sb_stage *sb_stage(SpvExecutionModel model)
{
    static const struct sb_stage unknown = {SpvExecutionModelMax, "unknown", "command", {0}};
    for (size_t i = 0; i < SB_COUNT(stages); i++)
        if (stages[i].model == model)
            return &stages[i];
    return &unknown;
}

bool sb_may_repeat(const struct sb_stage *stage)
{
    return stage->model == SpvExecutionModelVertex || stage->model == SpvExecutionModelGeometry ||
           stage->model == SpvExecutionModelTessellationControl ||
           stage->model == SpvExecutionModelTessellationEvaluation;
}

uint32_t sb_invocation_words(const struct sb_stage *stage)
{
    uint32_t words = 0;
    SB_EACH (id, stage->ids)
        words += id->components;
    return words;
}
