#include "layer/pipelines/pipeline_info.h"

#include "layer/common/chain.h"

size_t sb_pipeline_info_size(VkStructureType type)
{
    switch (type) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return sizeof(VkComputePipelineCreateInfo);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        return sizeof(VkGraphicsPipelineCreateInfo);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        return sizeof(VkRayTracingPipelineCreateInfoKHR);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        return sizeof(VkRayTracingPipelineCreateInfoNV);
    default:
        return 0;
    }
}

VkPipelineCreateFlags2 sb_pipeline_flags(const struct sb_pipeline_info *info)
{
    const VkPipelineCreateFlags2CreateInfo *wide =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    return wide ? wide->flags : info->flags;
}

struct sb_pipeline_handles sb_pipeline_libraries(const struct sb_pipeline_info *info)
{
    const VkPipelineLibraryCreateInfoKHR *linked =
        info->sType == VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR
            ? ((const VkRayTracingPipelineCreateInfoKHR *)info)->pLibraryInfo
            : sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    return linked ? (struct sb_pipeline_handles){linked->pLibraries, linked->libraryCount}
                  : (struct sb_pipeline_handles){0};
}

const VkPipelineBinaryInfoKHR *sb_pipeline_binaries(const struct sb_pipeline_info *info)
{
    const VkPipelineBinaryInfoKHR *binaries =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    return binaries && binaries->binaryCount ? binaries : NULL;
}

const VkGraphicsPipelineShaderGroupsCreateInfoNV *
sb_shader_groups(const struct sb_pipeline_info *info)
{
    return sb_find_struct(info->pNext,
                          VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
}

bool sb_is_split(const struct sb_pipeline_info *info)
{
    return sb_pipeline_libraries(info).count ||
           sb_pipeline_flags(info) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
}

VkPipelineLayout sb_pushable_layout(const struct sb_pipeline_info *info)
{
    const VkPipelineCreateFlags2 unsafe = VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT |
                                          VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT |
                                          VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR;
    bool is_graphics = info->sType == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    return sb_pipeline_flags(info) & unsafe || (sb_is_split(info) && !is_graphics)
               ? VK_NULL_HANDLE
               : sb_pipeline_layout(info);
}

VkPipelineLayout sb_pipeline_layout(const struct sb_pipeline_info *info)
{
    switch (info->sType) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return ((const VkComputePipelineCreateInfo *)info)->layout;
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        return ((const VkGraphicsPipelineCreateInfo *)info)->layout;
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        return ((const VkRayTracingPipelineCreateInfoKHR *)info)->layout;
    default:
        return VK_NULL_HANDLE;
    }
}

/* Group handles can stand for addresses, between which larger code would not fit. A capture counts
 * too: it may be replayed with other settings, or without the layer. */
bool sb_has_replayable_handles(const struct sb_pipeline_info *info)
{
    return sb_pipeline_flags(info) &
           VK_PIPELINE_CREATE_2_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR;
}

const char *sb_pipeline_obstacle(const struct sb_pipeline_info *info, bool has_protected_queues)
{
    VkPipelineCreateFlags2 flags = sb_pipeline_flags(info);
    if (sb_has_replayable_handles(info))
        return "the pipeline's shader group handles are captured or replayed, which needs its "
               "code unchanged";
    /* Its plain copy could not be made alone, or would need copies of all that link it. */
    if (flags & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR &&
        flags & (VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_2_DERIVATIVE_BIT))
        return "libraries and derivative pipelines that save binaries cannot be watched";
    if (sb_shader_groups(info))
        return "pipelines with graphics shader groups cannot be watched";
    if (flags & VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_NV)
        return "pipelines for VK_NV_device_generated_commands cannot be watched";
    if (has_protected_queues && !(flags & VK_PIPELINE_CREATE_2_NO_PROTECTED_ACCESS_BIT))
        return "the device has protected queues, and the pipeline is not marked "
               "VK_PIPELINE_CREATE_NO_PROTECTED_ACCESS_BIT";
    return NULL;
}

bool sb_clear_pipeline_flags(struct sb_arena *arena, struct sb_pipeline_info *info,
                             VkPipelineCreateFlags flags)
{
    if (!(sb_pipeline_flags(info) & flags))
        return false;
    info->flags &= ~flags;
    VkPipelineCreateFlags2CreateInfo *wide =
        sb_edit_struct(arena, &info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    if (wide)
        wide->flags &= ~(VkPipelineCreateFlags2)flags;
    return true;
}

bool sb_allow_compiling(struct sb_arena *arena, struct sb_pipeline_info *info)
{
    return sb_clear_pipeline_flags(arena, info,
                                   VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
}

/* Where a graphics pipeline has no shader state of its own, pStages may hold anything. */
static bool has_shader_state(const struct sb_pipeline_info *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    return !(sb_pipeline_flags(info) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR) &&
           !sb_pipeline_libraries(info).count;
}

static struct sb_stages copy_stages(struct sb_arena *arena,
                                    const VkPipelineShaderStageCreateInfo **stages, uint32_t count,
                                    const VkGraphicsPipelineShaderGroupsCreateInfoNV *groups)
{
    SB_ARRAY(VkPipelineShaderStageCreateInfo) all = {0};
    for (uint32_t i = 0; i < count; i++)
        SB_PUSH(arena, all, (*stages)[i]);
    for (uint32_t group = 0; groups && group < groups->groupCount; group++)
        for (uint32_t i = 0; i < groups->pGroups[group].stageCount; i++)
            SB_PUSH(arena, all, groups->pGroups[group].pStages[i]);
    if (count)
        *stages = all.items;
    return (struct sb_stages){all.items, (uint32_t)all.count};
}

struct sb_stages sb_own_stages(struct sb_arena *arena, struct sb_pipeline_info *copy)
{
    switch (copy->sType) {
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO: {
        VkGraphicsPipelineCreateInfo *info = (void *)copy;
        return copy_stages(arena, &info->pStages, has_shader_state(copy) ? info->stageCount : 0,
                           sb_shader_groups(copy));
    }
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR: {
        VkRayTracingPipelineCreateInfoKHR *info = (void *)copy;
        return copy_stages(arena, &info->pStages, info->stageCount, NULL);
    }
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV: {
        VkRayTracingPipelineCreateInfoNV *info = (void *)copy;
        return copy_stages(arena, &info->pStages, info->stageCount, NULL);
    }
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return (struct sb_stages){&((VkComputePipelineCreateInfo *)copy)->stage, 1};
    default:
        return (struct sb_stages){0};
    }
}
