#include "layer/pipelines/depth_state.h"

#include "layer/common/chain.h"

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    return false;
}

bool sb_can_order_depth_access(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceRasterizationOrderAttachmentAccessFeaturesEXT *features = sb_find_struct(
        info->pNext,
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT);
    return features && (features->rasterizationOrderDepthAttachmentAccess ||
                        features->rasterizationOrderStencilAttachmentAccess);
}

/* That rules early tests out (VUID-VkGraphicsPipelineCreateInfo-flags-06591). Drivers ignore
 * pDepthStencilState where there is no such attachment, so it is read only where there is sure to
 * be one, which a render pass's handle does not tell. */
static bool may_order_depth_access(const VkGraphicsPipelineCreateInfo *info)
{
    if (!info->pDepthStencilState)
        return false;
    if (info->renderPass)
        return true;
    const VkPipelineRenderingCreateInfo *formats =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    return formats && (formats->depthAttachmentFormat || formats->stencilAttachmentFormat) &&
           info->pDepthStencilState->flags &
               (VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT |
                VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT);
}

/* With early tests a device may apply the mask after them, so that masked samples write depth and
 * count in occlusion queries. */
static bool may_mask_samples(const VkGraphicsPipelineCreateInfo *info)
{
    if (is_dynamic(info, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT))
        return true;
    const VkSampleMask *mask = info->pMultisampleState->pSampleMask;
    if (mask && is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT))
        return true;
    for (uint32_t i = 0; mask && i < info->pMultisampleState->rasterizationSamples; i++)
        if (!(mask[i / 32] & 1U << i % 32))
            return true;
    return false;
}

/* That test is idle until a shader asks for early tests, and then drops fragments. */
static bool may_choose_representatives(const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineRepresentativeFragmentTestStateCreateInfoNV *test = sb_find_struct(
        info->pNext, VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV);
    return is_dynamic(info, VK_DYNAMIC_STATE_REPRESENTATIVE_FRAGMENT_TEST_ENABLE_NV) ||
           (test && test->representativeFragmentTestEnable);
}

bool sb_allows_early_tests(const VkGraphicsPipelineCreateInfo *info, VkPipelineCreateFlags2 flags,
                           bool can_order_depth_access)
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
    return info->pMultisampleState && !info->pMultisampleState->alphaToCoverageEnable &&
           !may_mask_samples(info) && !may_choose_representatives(info) &&
           !(can_order_depth_access && may_order_depth_access(info));
}
