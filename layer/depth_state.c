#include "layer/depth_state.h"

#include "layer/chain.h"

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    return false;
}

bool sb_allows_early_tests(const VkGraphicsPipelineCreateInfo *info, VkPipelineCreateFlags2 flags)
{
    if (flags & (VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR |
                 VK_PIPELINE_CREATE_2_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT) ||
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT) ||
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR) ||
        is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT) ||
        is_dynamic(info, VK_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE_EXT))
        return false;
    /* A pipeline that never rasterizes may have anything in pMultisampleState. */
    if (!is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) &&
        (!info->pRasterizationState || info->pRasterizationState->rasterizerDiscardEnable))
        return false;
    return info->pMultisampleState && !info->pMultisampleState->alphaToCoverageEnable;
}
