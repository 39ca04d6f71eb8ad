#include "layer/contexts/generated_ranges.h"

#include "layer/contexts/push_layouts.h"

struct editing {
    struct sb_arena arena;
    struct sb_device *device;
    VkIndirectCommandsLayoutCreateInfoEXT layout;
    VkIndirectExecutionSetCreateInfoEXT set;
};

/* NULL if the commands push nothing. */
static const struct sb_push_layout *extend_layout(struct editing *editing)
{
    struct sb_device *device = editing->device;
    const VkPipelineLayoutCreateInfo *chained = editing->layout.pNext;
    if (!chained || chained->sType != VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO)
        return sb_map_get(&device->pushing->layouts, SB_KEY(editing->layout.pipelineLayout));
    VkPipelineLayoutCreateInfo *copy = sb_copy(&editing->arena, chained, 1, sizeof *chained);
    sb_extend_ranges(&editing->arena, device->pushing, &copy->pPushConstantRanges,
                     &copy->pushConstantRangeCount);
    editing->layout.pNext = copy;
    const struct sb_push_layout *layout =
        sb_layout_of_ranges(device, chained->pPushConstantRanges, chained->pushConstantRangeCount);
    if (!layout)
        sb_arena_fail(&editing->arena, "out of memory");
    return layout;
}

static void extend_tokens(void *context)
{
    struct editing *editing = context;
    const struct sb_push_layout *layout = extend_layout(editing);
    if (!layout || layout->owns_top)
        return;
    VkIndirectCommandsLayoutTokenEXT *tokens = sb_copy(&editing->arena, editing->layout.pTokens,
                                                       editing->layout.tokenCount, sizeof *tokens);
    editing->layout.pTokens = tokens;
    for (uint32_t i = 0; i < editing->layout.tokenCount; i++) {
        if (tokens[i].type != VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_CONSTANT_EXT &&
            tokens[i].type != VK_INDIRECT_COMMANDS_TOKEN_TYPE_SEQUENCE_INDEX_EXT)
            continue;
        VkIndirectCommandsPushConstantTokenEXT *push =
            sb_copy(&editing->arena, tokens[i].data.pPushConstant, 1, sizeof *push);
        push->updateRange.stageFlags |= sb_stages_at(layout, push->updateRange.offset);
        tokens[i].data.pPushConstant = push;
    }
}

VKAPI_ATTR VkResult VKAPI_CALL sb_pushing_CreateIndirectCommandsLayoutEXT(
    VkDevice device, const VkIndirectCommandsLayoutCreateInfoEXT *pCreateInfo,
    const VkAllocationCallbacks *pAllocator, VkIndirectCommandsLayoutEXT *pIndirectCommandsLayout)
{
    struct editing editing = {.device = sb_device_of(device), .layout = *pCreateInfo};
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (!editing.device->pushing || sb_arena_run(&editing.arena, extend_tokens, &editing))
        result = editing.device->next.CreateIndirectCommandsLayoutEXT(
            device, &editing.layout, pAllocator, pIndirectCommandsLayout);
    sb_arena_free(&editing.arena);
    return result;
}

static void extend_set(void *context)
{
    struct editing *editing = context;
    VkIndirectExecutionSetShaderInfoEXT *shaders =
        sb_copy(&editing->arena, editing->set.info.pShaderInfo, 1, sizeof *shaders);
    /* Shaders for descriptor heaps have neither sets nor ranges. */
    if (shaders->pSetLayoutInfos)
        sb_extend_ranges(&editing->arena, editing->device->pushing, &shaders->pPushConstantRanges,
                         &shaders->pushConstantRangeCount);
    editing->set.info.pShaderInfo = shaders;
}

VkResult sb_create_execution_set(struct sb_device *device,
                                 const VkIndirectExecutionSetCreateInfoEXT *info,
                                 const VkAllocationCallbacks *allocator,
                                 VkIndirectExecutionSetEXT *set)
{
    struct editing editing = {.device = device, .set = *info};
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (!device->pushing || info->type != VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT ||
        sb_arena_run(&editing.arena, extend_set, &editing))
        result = device->next.CreateIndirectExecutionSetEXT(device->handle, &editing.set, allocator,
                                                            set);
    sb_arena_free(&editing.arena);
    return result;
}
