#include "spirv/ir/built_ins.h"

#include "base/strings.h"

#define SPIRV_1_3 0x10300U

enum {
    VERTEX = 1,
    CONTROL = 2,
    EVALUATION = 4,
    GEOMETRY = 8,
    FRAGMENT = 16,
    COMPUTE = 32,
    TASK = 64,
    MESH = 128,
    OLD_MESH = 256,   /* NV's two stages */
    GENERATION = 512, /* and callable shaders */
    INTERSECTION = 1024,
    HIT = 2048,
    MISS = 4096,
    DISPATCHED = COMPUTE | TASK | MESH,
    WORKGROUP = DISPATCHED | OLD_MESH,
    BEFORE_RASTER = VERTEX | CONTROL | EVALUATION | GEOMETRY,
    OBJECT = INTERSECTION | HIT,
    RAY = OBJECT | MISS,
};

#define ROW(built_in, kind, components, stages, needs, ...)                                        \
    {                                                                                              \
        SpvBuiltIn##built_in, {__VA_ARGS__}, SB_##kind, components, stages, SpvCapability##needs   \
    }

/* SV_VertexID and SV_InstanceID are left out, since compilers differ on what they count from. */
static const struct sb_built_in rows[] = {
    ROW(GlobalInvocationId, UNSIGNED, 3, WORKGROUP, Shader, "global_id", "gl_GlobalInvocationID",
        "SV_DispatchThreadID", "global_invocation_id"),
    ROW(LocalInvocationId, UNSIGNED, 3, WORKGROUP, Shader, "local_id", "gl_LocalInvocationID",
        "SV_GroupThreadID", "local_invocation_id"),
    ROW(LocalInvocationIndex, UNSIGNED, 1, WORKGROUP, Shader, "local_index",
        "gl_LocalInvocationIndex", "SV_GroupIndex", "local_invocation_index"),
    ROW(WorkgroupId, UNSIGNED, 3, WORKGROUP, Shader, "workgroup_id", "gl_WorkGroupID",
        "SV_GroupID"),
    ROW(NumWorkgroups, UNSIGNED, 3, DISPATCHED, Shader, "num_workgroups", "gl_NumWorkGroups"),
    ROW(WorkgroupSize, UNSIGNED, 3, WORKGROUP, Shader, "workgroup_size", "gl_WorkGroupSize"),
    ROW(SubgroupSize, UNSIGNED, 1, WORKGROUP | BEFORE_RASTER | FRAGMENT, GroupNonUniform,
        "subgroup_size", "gl_SubgroupSize"),
    ROW(SubgroupLocalInvocationId, UNSIGNED, 1, WORKGROUP | BEFORE_RASTER | FRAGMENT,
        GroupNonUniform, "subgroup_invocation_id", "gl_SubgroupInvocationID"),
    ROW(SubgroupId, UNSIGNED, 1, WORKGROUP, GroupNonUniform, "subgroup_id", "gl_SubgroupID"),
    ROW(NumSubgroups, UNSIGNED, 1, WORKGROUP, GroupNonUniform, "num_subgroups", "gl_NumSubgroups"),
    ROW(VertexIndex, SIGNED, 1, VERTEX, Shader, "vertex_index", "gl_VertexIndex",
        "SV_VulkanVertexID"),
    ROW(InstanceIndex, SIGNED, 1, VERTEX, Shader, "instance_index", "gl_InstanceIndex",
        "SV_VulkanInstanceID"),
    ROW(BaseVertex, SIGNED, 1, VERTEX, DrawParameters, "base_vertex", "gl_BaseVertex",
        "SV_StartVertexLocation"),
    ROW(BaseInstance, SIGNED, 1, VERTEX, DrawParameters, "base_instance", "gl_BaseInstance",
        "SV_StartInstanceLocation"),
    ROW(DrawIndex, SIGNED, 1, VERTEX, DrawParameters, "draw_index", "gl_DrawID", "SV_DrawIndex"),
    ROW(ViewIndex, SIGNED, 1, BEFORE_RASTER | FRAGMENT, MultiView, "view_index", "gl_ViewIndex",
        "SV_ViewID"),
    ROW(PrimitiveId, SIGNED, 1, CONTROL | EVALUATION | GEOMETRY | OBJECT, Shader, "primitive_id",
        "gl_PrimitiveID", "SV_PrimitiveID", "gl_PrimitiveIDIn"),
    ROW(InvocationId, SIGNED, 1, CONTROL | GEOMETRY, Shader, "invocation_id", "gl_InvocationID",
        "SV_OutputControlPointID", "SV_GSInstanceID"),
    ROW(PatchVertices, SIGNED, 1, CONTROL | EVALUATION, Shader, "patch_vertices",
        "gl_PatchVerticesIn"),
    ROW(TessCoord, FLOAT, 3, EVALUATION, Shader, "tess_coord", "gl_TessCoord", "SV_DomainLocation"),
    ROW(FragCoord, FLOAT, 4, FRAGMENT, Shader, "frag_coord", "gl_FragCoord", "SV_Position"),
    ROW(FrontFacing, BOOL, 1, FRAGMENT, Shader, "front_facing", "gl_FrontFacing", "SV_IsFrontFace"),
    ROW(HelperInvocation, BOOL, 1, FRAGMENT, Shader, "helper_invocation", "gl_HelperInvocation"),
    ROW(SampleMask, SIGNED, 1, FRAGMENT, Shader, "sample_mask", "gl_SampleMaskIn", "SV_Coverage"),
    ROW(LaunchIdKHR, UNSIGNED, 3, GENERATION | RAY, Shader, "launch_id", "gl_LaunchIDEXT"),
    ROW(LaunchSizeKHR, UNSIGNED, 3, GENERATION | RAY, Shader, "launch_size", "gl_LaunchSizeEXT"),
    ROW(InstanceId, SIGNED, 1, OBJECT, Shader, "instance_id", "gl_InstanceID"),
    ROW(InstanceCustomIndexKHR, SIGNED, 1, OBJECT, Shader, "instance_custom_index",
        "gl_InstanceCustomIndexEXT"),
    ROW(RayGeometryIndexKHR, SIGNED, 1, OBJECT, RayTracingKHR, "geometry_index",
        "gl_GeometryIndexEXT"),
    ROW(WorldRayOriginKHR, FLOAT, 3, RAY, Shader, "world_ray_origin", "gl_WorldRayOriginEXT"),
    ROW(WorldRayDirectionKHR, FLOAT, 3, RAY, Shader, "world_ray_direction",
        "gl_WorldRayDirectionEXT"),
    ROW(ObjectRayOriginKHR, FLOAT, 3, OBJECT, Shader, "object_ray_origin", "gl_ObjectRayOriginEXT"),
    ROW(ObjectRayDirectionKHR, FLOAT, 3, OBJECT, Shader, "object_ray_direction",
        "gl_ObjectRayDirectionEXT"),
    ROW(RayTminKHR, FLOAT, 1, RAY, Shader, "ray_tmin", "gl_RayTminEXT"),
    ROW(RayTmaxKHR, FLOAT, 1, HIT | MISS, Shader, "ray_tmax", "gl_RayTmaxEXT", "gl_HitTEXT"),
    ROW(HitKindKHR, UNSIGNED, 1, HIT, Shader, "hit_kind", "gl_HitKindEXT"),
    ROW(IncomingRayFlagsKHR, UNSIGNED, 1, RAY, Shader, "ray_flags", "gl_IncomingRayFlagsEXT"),
    ROW(ObjectToWorldKHR, FLOAT, 0, 0, Shader, "object_to_world", "gl_ObjectToWorldEXT"),
    ROW(WorldToObjectKHR, FLOAT, 0, 0, Shader, "world_to_object", "gl_WorldToObjectEXT"),
    ROW(SampleId, SIGNED, 0, 0, Shader, "sample_index", "gl_SampleID", "SV_SampleIndex"),
    ROW(SamplePosition, FLOAT, 0, 0, Shader, "sample_position", "gl_SamplePosition"),
    ROW(PointCoord, FLOAT, 0, 0, Shader, "point_coord", "gl_PointCoord", "SV_PointCoord"),
    ROW(BaryCoordKHR, FLOAT, 0, 0, Shader, "barycentrics", "gl_BaryCoordEXT", "SV_Barycentrics"),
    ROW(Layer, SIGNED, 0, 0, Shader, "layer_index", "gl_Layer", "SV_RenderTargetArrayIndex"),
    ROW(ViewportIndex, SIGNED, 0, 0, Shader, "viewport_index", "gl_ViewportIndex",
        "SV_ViewportArrayIndex"),
    ROW(Position, FLOAT, 0, 0, Shader, "clip_position", "gl_Position"),
    ROW(PointSize, FLOAT, 0, 0, Shader, "point_size", "gl_PointSize"),
    ROW(ClipDistance, FLOAT, 0, 0, Shader, "clip_distances", "gl_ClipDistance", "SV_ClipDistance"),
    ROW(CullDistance, FLOAT, 0, 0, Shader, "cull_distances", "gl_CullDistance", "SV_CullDistance"),
    ROW(TessLevelOuter, FLOAT, 0, 0, Shader, "tess_level_outer", "gl_TessLevelOuter",
        "SV_TessFactor"),
    ROW(TessLevelInner, FLOAT, 0, 0, Shader, "tess_level_inner", "gl_TessLevelInner",
        "SV_InsideTessFactor"),
    ROW(FragDepth, FLOAT, 0, 0, Shader, "frag_depth", "gl_FragDepth", "SV_Depth"),
};

const struct sb_built_in *sb_built_in_named(const char *name)
{
    for (const struct sb_built_in *row = rows; row < rows + SB_COUNT(rows); row++)
        /* A semantic's letter case does not matter. */
        for (size_t i = 0; i < SB_COUNT(row->names) && row->names[i]; i++)
            if (row->names[i][0] == 'S' ? sb_equal_in_any_case(row->names[i], name)
                                        : strcmp(row->names[i], name) == 0)
                return row;
    return NULL;
}

const struct sb_built_in *sb_built_in_row(SpvBuiltIn built_in)
{
    for (size_t i = 0; i < SB_COUNT(rows); i++)
        if (rows[i].built_in == built_in)
            return &rows[i];
    return NULL;
}

static uint32_t stage_bit(SpvExecutionModel model)
{
    switch (model) {
    case SpvExecutionModelVertex:
        return VERTEX;
    case SpvExecutionModelTessellationControl:
        return CONTROL;
    case SpvExecutionModelTessellationEvaluation:
        return EVALUATION;
    case SpvExecutionModelGeometry:
        return GEOMETRY;
    case SpvExecutionModelFragment:
        return FRAGMENT;
    case SpvExecutionModelGLCompute:
        return COMPUTE;
    case SpvExecutionModelTaskEXT:
        return TASK;
    case SpvExecutionModelMeshEXT:
        return MESH;
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelMeshNV:
        return OLD_MESH;
    case SpvExecutionModelRayGenerationKHR:
    case SpvExecutionModelCallableKHR:
        return GENERATION;
    case SpvExecutionModelIntersectionKHR:
        return INTERSECTION;
    case SpvExecutionModelAnyHitKHR:
    case SpvExecutionModelClosestHitKHR:
        return HIT;
    case SpvExecutionModelMissKHR:
        return MISS;
    default:
        return 0;
    }
}

bool sb_may_add_built_in(const struct sb_built_in *built_in, const struct sb_module *module,
                         SpvExecutionModel model)
{
    /* SPIR-V 1.3 takes Vulkan 1.1, where every device has subgroups in compute shaders. */
    bool is_given = built_in->needs == SpvCapabilityShader ||
                    sb_has_capability(module, built_in->needs) ||
                    (built_in->needs == SpvCapabilityGroupNonUniform &&
                     module->version >= SPIRV_1_3 && model == SpvExecutionModelGLCompute);
    return is_given && built_in->stages & stage_bit(model);
}

const char *sb_why_not_added(const struct sb_built_in *built_in, SpvExecutionModel model)
{
    if (built_in->stages & stage_bit(model))
        return "the shader does not use it, and the device may lack the feature that it needs";
    bool is_of_sample =
        built_in->built_in == SpvBuiltInSampleId || built_in->built_in == SpvBuiltInSamplePosition;
    return is_of_sample && model == SpvExecutionModelFragment
               ? "the shader does not read it, and reading it would shade each sample apart"
               : "the shader does not use it, and nothing need supply it in this stage";
}

const struct sb_inst *sb_workgroup_size_source(const struct sb_module *module,
                                               const struct sb_entry_point *entry)
{
    const struct sb_inst *source = NULL;
    struct sb_insts header = {module->insts.items, module->section_end[SB_SECTION_ANNOTATIONS]};
    SB_EACH (inst, header) {
        bool is_mode = (inst->op == SpvOpExecutionMode || inst->op == SpvOpExecutionModeId) &&
                       inst->words[1] == entry->function;
        if (is_mode && (inst->words[2] == SpvExecutionModeLocalSize ||
                        inst->words[2] == SpvExecutionModeLocalSizeId))
            source = inst;
        if (inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationBuiltIn &&
            sb_word(inst, 3) == SpvBuiltInWorkgroupSize)
            source = sb_definition(module, inst->words[1]);
    }
    return source;
}
