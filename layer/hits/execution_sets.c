/* Pipelines and shader objects that the device selects by itself, from an indirect execution set.
 *
 * A set can change after the commands that use it were recorded, and only the device knows which
 * members it picks. So any work that selects counts as running all that were ever put in a set. */
#include "layer/contexts/generated_ranges.h"
#include "layer/contexts/watch.h"

static void mark_selectable(struct sb_map *map, uint64_t handle)
{
    struct sb_pipeline *pipeline = sb_map_get(map, handle);
    if (!pipeline)
        return;
    pipeline->is_selectable = true;
    SB_EACH (library, pipeline->libraries)
        (*library)->is_selectable = true;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateIndirectExecutionSetEXT(
    VkDevice device, const VkIndirectExecutionSetCreateInfoEXT *pCreateInfo,
    const VkAllocationCallbacks *pAllocator, VkIndirectExecutionSetEXT *pIndirectExecutionSet)
{
    struct sb_device *self = sb_device_of(device);
    const VkIndirectExecutionSetInfoEXT *info = &pCreateInfo->info;
    if (pCreateInfo->type == VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT)
        mark_selectable(&self->watches->pipelines, SB_KEY(info->pPipelineInfo->initialPipeline));
    else if (pCreateInfo->type == VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT)
        for (uint32_t i = 0; i < info->pShaderInfo->shaderCount; i++)
            mark_selectable(&self->watches->shader_objects,
                            SB_KEY(info->pShaderInfo->pInitialShaders[i]));
    return sb_create_execution_set(self, pCreateInfo, pAllocator, pIndirectExecutionSet);
}

VKAPI_ATTR void VKAPI_CALL sb_UpdateIndirectExecutionSetPipelineEXT(
    VkDevice device, VkIndirectExecutionSetEXT indirectExecutionSet,
    uint32_t executionSetWriteCount,
    const VkWriteIndirectExecutionSetPipelineEXT *pExecutionSetWrites)
{
    struct sb_device *self = sb_device_of(device);
    for (uint32_t i = 0; i < executionSetWriteCount; i++)
        mark_selectable(&self->watches->pipelines, SB_KEY(pExecutionSetWrites[i].pipeline));
    self->next.UpdateIndirectExecutionSetPipelineEXT(device, indirectExecutionSet,
                                                     executionSetWriteCount, pExecutionSetWrites);
}

VKAPI_ATTR void VKAPI_CALL sb_UpdateIndirectExecutionSetShaderEXT(
    VkDevice device, VkIndirectExecutionSetEXT indirectExecutionSet,
    uint32_t executionSetWriteCount,
    const VkWriteIndirectExecutionSetShaderEXT *pExecutionSetWrites)
{
    struct sb_device *self = sb_device_of(device);
    for (uint32_t i = 0; i < executionSetWriteCount; i++)
        mark_selectable(&self->watches->shader_objects, SB_KEY(pExecutionSetWrites[i].shader));
    self->next.UpdateIndirectExecutionSetShaderEXT(device, indirectExecutionSet,
                                                   executionSetWriteCount, pExecutionSetWrites);
}
