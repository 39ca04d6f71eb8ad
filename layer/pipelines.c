/* Pipeline creation: sends edited copies down, and the originals if the driver refuses those. */
#include "layer/chain.h"
#include "layer/completion.h"
#include "layer/stage.h"

#include <utlist.h>

/* The head that every kind of pipeline's create info starts with. */
struct info_head {
    VkStructureType sType;
    const void *pNext;
    VkPipelineCreateFlags flags;
};

struct stages {
    VkPipelineShaderStageCreateInfo *items;
    uint32_t count;
};

struct pipeline_plan {
    struct sb_stage_plan *items;
    uint32_t count;
};

struct creation;

struct kind {
    size_t info_size;
    bool editable;
    /* Gives a copy of a create info its own stages. */
    struct stages (*own_stages)(struct sb_arena *arena, void *info);
    VkResult (*create)(const struct creation *creation, const void *infos);
};

struct creation {
    const struct kind *kind;
    struct sb_device *device;
    VkDeferredOperationKHR deferred;
    VkPipelineCache cache;
    uint32_t count;
    const void *originals;
    const VkAllocationCallbacks *allocator;
    VkPipeline *pipelines;

    struct sb_arena arena;
    char *copies;
    struct pipeline_plan *plans;
    bool edited;
};

static struct stages copy_stages(struct sb_arena *arena,
                                 const VkPipelineShaderStageCreateInfo **stages, uint32_t count)
{
    struct stages copy = {sb_copy(arena, *stages, count, sizeof **stages), count};
    if (count)
        *stages = copy.items;
    return copy;
}

static VkPipelineCreateFlags2 flags_of(const struct info_head *info)
{
    const VkPipelineCreateFlags2CreateInfo *wide =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    return wide ? wide->flags : info->flags;
}

static bool uses_binaries(const struct info_head *info)
{
    const VkPipelineBinaryInfoKHR *binaries =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    return binaries && binaries->binaryCount;
}

static const char *find_obstacle(const struct creation *creation, const struct info_head *info)
{
    VkPipelineCreateFlags2 flags = flags_of(info);
    if (!creation->kind->editable)
        return "ray tracing pipelines cannot be watched";
    /* A saved binary would write to this run's address in a later run. */
    if (uses_binaries(info) || flags & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR)
        return "pipelines that load or save binaries cannot be watched";
    if (flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR)
        return "pipeline libraries cannot be watched";
    if (flags & VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_NV)
        return "pipelines for VK_NV_device_generated_commands cannot be watched";
    if (creation->device->abilities.has_protected_queues &&
        !(flags & VK_PIPELINE_CREATE_2_NO_PROTECTED_ACCESS_BIT))
        return "the device has protected queues, and the pipeline is not marked "
               "VK_PIPELINE_CREATE_NO_PROTECTED_ACCESS_BIT";
    return NULL;
}

static void plan_pipelines(void *context)
{
    struct creation *creation = context;
    const struct kind *kind = creation->kind;
    struct sb_arena *arena = &creation->arena;
    creation->copies = sb_copy(arena, creation->originals, creation->count, kind->info_size);
    creation->plans = sb_alloc(arena, creation->count, sizeof *creation->plans);
    for (uint32_t i = 0; i < creation->count; i++) {
        void *info = creation->copies + i * kind->info_size;
        /* With binaries the driver ignores the stages' code, so the modules may be gone. */
        if (uses_binaries(info)) {
            if (sb_can_report(creation->device))
                sb_report_shader(creation->device, &(struct sb_shader_event){
                                                       .reason = find_obstacle(creation, info)});
            continue;
        }
        struct sb_stage_route route = {find_obstacle(creation, info), kind->editable};
        struct stages stages = kind->own_stages(arena, info);
        struct sb_stage_plan *plans = sb_alloc(arena, stages.count, sizeof *plans);
        creation->plans[i] = (struct pipeline_plan){plans, stages.count};
        for (uint32_t n = 0; n < stages.count; n++) {
            sb_plan_stage(arena, creation->device, route, &stages.items[n], &plans[n]);
            creation->edited |= plans[n].module != VK_NULL_HANDLE;
        }
    }
}

static void abandon_edits(struct creation *creation, const char *reason)
{
    for (uint32_t i = 0; creation->plans && i < creation->count; i++)
        SB_EACH (stage, creation->plans[i])
            if (stage->module)
                sb_abandon_stage(stage, reason);
    creation->edited = false;
}

static void finish(struct creation *creation, uint32_t index)
{
    /* A deferred call's handles may not be read yet. Such a call has no watches. */
    bool created = creation->deferred || creation->pipelines[index];
    struct sb_watch *watches = NULL;
    SB_EACH (stage, creation->plans[index]) {
        struct sb_watch *watch = sb_finish_stage(creation->device, stage, created);
        if (watch)
            LL_APPEND(watches, watch);
    }
    if (watches)
        sb_add_pipeline(creation->device, creation->pipelines[index], watches);
}

static VkResult create_pipelines(struct creation creation)
{
    struct sb_device *device = creation.device;
    if (!sb_arena_run(&creation.arena, plan_pipelines, &creation)) {
        abandon_edits(&creation, creation.arena.failure);
        sb_report_lost_track(device);
    }
    VkResult result =
        creation.kind->create(&creation, creation.edited ? creation.copies : creation.originals);
    if (result < 0 && creation.edited) {
        for (uint32_t i = 0; i < creation.count; i++)
            device->next.DestroyPipeline(device->handle, creation.pipelines[i], creation.allocator);
        abandon_edits(&creation, SB_DRIVER_REFUSED);
        result = creation.kind->create(&creation, creation.originals);
    }
    for (uint32_t i = 0; creation.plans && i < creation.count; i++)
        finish(&creation, i);
    sb_arena_free(&creation.arena);
    return result;
}

static struct stages own_compute_stage(struct sb_arena *arena, void *info)
{
    (void)arena;
    return (struct stages){&((VkComputePipelineCreateInfo *)info)->stage, 1};
}

static VkResult create_compute(const struct creation *c, const void *infos)
{
    return c->device->next.CreateComputePipelines(c->device->handle, c->cache, c->count, infos,
                                                  c->allocator, c->pipelines);
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_CreateComputePipelines(VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
                          const VkComputePipelineCreateInfo *pCreateInfos,
                          const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    static const struct kind kind = {sizeof *pCreateInfos, true, own_compute_stage, create_compute};
    return create_pipelines((struct creation){&kind, sb_device_of(device), VK_NULL_HANDLE,
                                              pipelineCache, createInfoCount, pCreateInfos,
                                              pAllocator, .pipelines = pPipelines});
}

static struct stages own_graphics_stages(struct sb_arena *arena, void *copy)
{
    VkGraphicsPipelineCreateInfo *info = copy;
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkPipelineLibraryCreateInfoKHR *linked =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    /* Where the pipeline has no shader state of its own, pStages may hold anything. */
    bool has_shaders =
        parts ? parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)
              : !(flags_of(copy) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR) &&
                    !(linked && linked->libraryCount);
    return copy_stages(arena, &info->pStages, has_shaders ? info->stageCount : 0);
}

static VkResult create_graphics(const struct creation *c, const void *infos)
{
    return c->device->next.CreateGraphicsPipelines(c->device->handle, c->cache, c->count, infos,
                                                   c->allocator, c->pipelines);
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_CreateGraphicsPipelines(VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
                           const VkGraphicsPipelineCreateInfo *pCreateInfos,
                           const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    static const struct kind kind = {sizeof *pCreateInfos, true, own_graphics_stages,
                                     create_graphics};
    return create_pipelines((struct creation){&kind, sb_device_of(device), VK_NULL_HANDLE,
                                              pipelineCache, createInfoCount, pCreateInfos,
                                              pAllocator, .pipelines = pPipelines});
}

static struct stages own_ray_stages(struct sb_arena *arena, void *copy)
{
    VkRayTracingPipelineCreateInfoKHR *info = copy;
    return copy_stages(arena, &info->pStages, info->stageCount);
}

static VkResult create_ray(const struct creation *c, const void *infos)
{
    return c->device->next.CreateRayTracingPipelinesKHR(
        c->device->handle, c->deferred, c->cache, c->count, infos, c->allocator, c->pipelines);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateRayTracingPipelinesKHR(
    VkDevice device, VkDeferredOperationKHR deferredOperation, VkPipelineCache pipelineCache,
    uint32_t createInfoCount, const VkRayTracingPipelineCreateInfoKHR *pCreateInfos,
    const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    static const struct kind kind = {sizeof *pCreateInfos, false, own_ray_stages, create_ray};
    return create_pipelines((struct creation){&kind, sb_device_of(device), deferredOperation,
                                              pipelineCache, createInfoCount, pCreateInfos,
                                              pAllocator, .pipelines = pPipelines});
}

static struct stages own_ray_stages_nv(struct sb_arena *arena, void *copy)
{
    VkRayTracingPipelineCreateInfoNV *info = copy;
    return copy_stages(arena, &info->pStages, info->stageCount);
}

static VkResult create_ray_nv(const struct creation *c, const void *infos)
{
    return c->device->next.CreateRayTracingPipelinesNV(c->device->handle, c->cache, c->count, infos,
                                                       c->allocator, c->pipelines);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateRayTracingPipelinesNV(
    VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
    const VkRayTracingPipelineCreateInfoNV *pCreateInfos, const VkAllocationCallbacks *pAllocator,
    VkPipeline *pPipelines)
{
    static const struct kind kind = {sizeof *pCreateInfos, false, own_ray_stages_nv, create_ray_nv};
    return create_pipelines((struct creation){&kind, sb_device_of(device), VK_NULL_HANDLE,
                                              pipelineCache, createInfoCount, pCreateInfos,
                                              pAllocator, .pipelines = pPipelines});
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyPipeline(VkDevice device, VkPipeline pipeline,
                                              const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    struct sb_pipeline *watched = sb_map_take(&self->pipelines, SB_KEY(pipeline));
    if (watched) {
        sb_collect_last(self, watched);
        sb_end_pipeline(self, watched);
    }
    self->next.DestroyPipeline(device, pipeline, pAllocator);
}
