/* The pipeline states that rule out EarlyFragmentTests. CPU drivers have few of them. */
#include "layer/pipelines/depth_state.h"
#include "tests/support/unit.h"

#define ORDERED(what)                                                                              \
    VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_##what##_ACCESS_BIT_EXT
#define ALLOWS(...) allows((struct state){__VA_ARGS__})

struct state {
    VkSampleCountFlagBits samples;
    const VkSampleMask *mask;
    VkDynamicState dynamic; /* 0 is the viewport */
    const void *chain;
    const VkPipelineDepthStencilStateCreateInfo *depth;
    VkRenderPass pass;
    bool can_order;
};

static bool allows(struct state state)
{
    const VkGraphicsPipelineCreateInfo info = {
        .pNext = state.chain,
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){0},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){.rasterizationSamples = state.samples,
                                                    .pSampleMask = state.mask},
        .pDepthStencilState = state.depth,
        .pDynamicState = &(VkPipelineDynamicStateCreateInfo){.dynamicStateCount = 1,
                                                             .pDynamicStates = &state.dynamic},
        .renderPass = state.pass};
    return sb_allows_early_tests(&info, 0, state.can_order);
}

UNIT_TEST(a_sample_mask_must_be_known_to_cover_every_sample)
{
    const VkSampleMask four = 0xf;
    assert_true(ALLOWS(.samples = VK_SAMPLE_COUNT_4_BIT));
    assert_true(ALLOWS(.samples = VK_SAMPLE_COUNT_4_BIT, &four));
    assert_false(ALLOWS(.samples = VK_SAMPLE_COUNT_8_BIT, &four));
    assert_false(ALLOWS(.samples = VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){2}));
    assert_true(
        ALLOWS(.samples = VK_SAMPLE_COUNT_64_BIT, (VkSampleMask[]){UINT32_MAX, UINT32_MAX}));
    assert_false(
        ALLOWS(.samples = VK_SAMPLE_COUNT_64_BIT, (VkSampleMask[]){UINT32_MAX, INT32_MAX}));
    assert_false(ALLOWS(.dynamic = VK_DYNAMIC_STATE_SAMPLE_MASK_EXT));
    assert_true(ALLOWS(.dynamic = VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT));
    assert_false(ALLOWS(.samples = VK_SAMPLE_COUNT_4_BIT, &four,
                        VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT));
}

UNIT_TEST(the_representative_fragment_test_must_be_known_to_be_off)
{
    VkPipelineRepresentativeFragmentTestStateCreateInfoNV test = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV};
    assert_true(ALLOWS(.chain = &test));
    test.representativeFragmentTestEnable = VK_TRUE;
    assert_false(ALLOWS(.chain = &test));
    assert_false(ALLOWS(.dynamic = VK_DYNAMIC_STATE_REPRESENTATIVE_FRAGMENT_TEST_ENABLE_NV));
}

UNIT_TEST(depth_and_stencil_must_not_be_accessed_in_rasterization_order)
{
    const VkPipelineRenderingCreateInfo formats = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                   .stencilAttachmentFormat = VK_FORMAT_S8_UINT};
    VkPipelineDepthStencilStateCreateInfo depth = {0};
    assert_true(ALLOWS(.chain = &formats, .depth = &depth, .can_order = true));
    depth.flags = ORDERED(DEPTH);
    assert_false(ALLOWS(.chain = &formats, .depth = &depth, .can_order = true));
    depth.flags = ORDERED(STENCIL);
    assert_false(ALLOWS(.chain = &formats, .depth = &depth, .can_order = true));
}

UNIT_TEST(depth_state_that_a_driver_may_ignore_is_not_read)
{
    const void *wild = (const void *)8;
    assert_true(ALLOWS(.depth = wild, .can_order = true));
    assert_true(ALLOWS(.depth = wild, .pass = (VkRenderPass)&arena));
    assert_false(ALLOWS(.depth = wild, .pass = (VkRenderPass)&arena, .can_order = true));
    assert_true(ALLOWS(.pass = (VkRenderPass)&arena, .can_order = true));
}
