/* The hooks that create and destroy pipelines. */
#include "layer/contexts/watch.h"
#include "layer/pipelines/deferral.h"
#include "layer/pipelines/pipeline_binaries.h"
#include "layer/pipelines/rebuilds.h"
#include "layer/queue/completion.h"

/* From the arguments that all these hooks have. */
#define CREATION(type)                                                                             \
    (&(struct sb_creation){type, sb_device_of(device), pipelineCache, createInfoCount,             \
                           pCreateInfos, pAllocator, .pipelines = pPipelines})

static VkResult create_and_keep(struct sb_creation *creation)
{
    VkResult result = sb_create(creation);
    sb_add_recipes(creation->device, creation->kept);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_CreateComputePipelines(VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
                          const VkComputePipelineCreateInfo *pCreateInfos,
                          const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    return create_and_keep(CREATION(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO));
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_CreateGraphicsPipelines(VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
                           const VkGraphicsPipelineCreateInfo *pCreateInfos,
                           const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    return create_and_keep(CREATION(VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO));
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateRayTracingPipelinesKHR(
    VkDevice device, VkDeferredOperationKHR deferredOperation, VkPipelineCache pipelineCache,
    uint32_t createInfoCount, const VkRayTracingPipelineCreateInfoKHR *pCreateInfos,
    const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    struct sb_creation *creation = CREATION(VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR);
    return deferredOperation ? sb_defer(creation, deferredOperation) : sb_create(creation);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateRayTracingPipelinesNV(
    VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
    const VkRayTracingPipelineCreateInfoNV *pCreateInfos, const VkAllocationCallbacks *pAllocator,
    VkPipeline *pPipelines)
{
    return sb_create(CREATION(VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV));
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyPipeline(VkDevice device, VkPipeline pipeline,
                                              const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    sb_forget_recipe(self, VK_OBJECT_TYPE_PIPELINE, SB_KEY(pipeline));
    struct sb_pipeline *watched = sb_map_take(&self->watches->pipelines, SB_KEY(pipeline));
    if (watched) {
        sb_collect_last(self, watched);
        sb_end_pipeline(self, watched);
    }
    if (self->pushing)
        sb_forget_stray(self->pushing, SB_KEY(pipeline));
    sb_forget_binary_source(self, pipeline);
    self->next.DestroyPipeline(device, pipeline, pAllocator);
}
