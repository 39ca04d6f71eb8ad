/* Pipeline creation: sends edited copies down, and the originals if the driver refuses those. */
#include "layer/common/chain.h"
#include "layer/pipelines/deferral.h"
#include "layer/pipelines/depth_state.h"
#include "layer/pipelines/pipeline_binaries.h"
#include "layer/pipelines/pipeline_info.h"
#include "layer/pipelines/stage.h"
#include "layer/queue/completion.h"
#include "layer/shaders/identifiers.h"

#include <utlist.h>

struct pipeline_plan {
    struct sb_stage_plan *items;
    uint32_t count;
    const void *twin; /* the create info of the pipeline that binaries are taken from, or NULL */
};

struct creation;

struct kind {
    size_t info_size;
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

static const struct sb_pipeline_info *original_at(const struct creation *creation, uint32_t index)
{
    return (const void *)((const char *)creation->originals + index * creation->kind->info_size);
}

/* Group handles can stand for addresses, between which larger code would not fit. A capture counts
 * too: it may be replayed with other settings, or without the layer. */
static bool has_replayable_handles(const struct sb_pipeline_info *info)
{
    return sb_pipeline_flags(info) &
           VK_PIPELINE_CREATE_2_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR;
}

static const char *find_obstacle(const struct creation *creation,
                                 const struct sb_pipeline_info *info)
{
    VkPipelineCreateFlags2 flags = sb_pipeline_flags(info);
    if (has_replayable_handles(info))
        return "the pipeline's shader group handles are captured or replayed, which needs its "
               "code unchanged";
    /* Its twin could not be made alone, or would need twins of all that link it. */
    if (flags & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR &&
        flags & (VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_2_DERIVATIVE_BIT))
        return "libraries and derivative pipelines that save binaries cannot be watched";
    if (sb_shader_groups(info))
        return "pipelines with graphics shader groups cannot be watched";
    if (flags & VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_NV)
        return "pipelines for VK_NV_device_generated_commands cannot be watched";
    if (creation->device->abilities.has_protected_queues &&
        !(flags & VK_PIPELINE_CREATE_2_NO_PROTECTED_ACCESS_BIT))
        return "the device has protected queues, and the pipeline is not marked "
               "VK_PIPELINE_CREATE_NO_PROTECTED_ACCESS_BIT";
    return NULL;
}

/* Rewritten code is in no cache that the application has prepared. True if it edits. */
static bool allow_compiling(struct sb_arena *arena, struct sb_pipeline_info *info)
{
    const VkPipelineCreateFlags fail = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    if (!(sb_pipeline_flags(info) & fail))
        return false;
    info->flags &= ~fail;
    VkPipelineCreateFlags2CreateInfo *wide =
        sb_edit_struct(arena, &info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    if (wide)
        wide->flags &= ~(VkPipelineCreateFlags2)fail;
    return true;
}

static bool has_watches(const struct pipeline_plan *plan)
{
    SB_EACH (stage, *plan)
        if (stage->watch && !stage->is_abandoned)
            return true;
    return false;
}

static void plan_pipeline(struct creation *creation, uint32_t index)
{
    struct sb_arena *arena = &creation->arena;
    struct sb_device *device = creation->device;
    size_t size = creation->kind->info_size;
    struct sb_pipeline_info *info = (void *)(creation->copies + index * size);
    struct pipeline_plan *plan = &creation->plans[index];
    /* The first shader group must match the pipeline's stages, so none of them is edited. */
    struct sb_stage_route route = {
        find_obstacle(creation, info), !sb_shader_groups(info),
        info->sType == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO &&
            sb_allows_early_tests((const void *)info, sb_pipeline_flags(info),
                                  device->can_order_depth_access),
        sb_push_route(arena, device, info), has_replayable_handles(info)};
    struct sb_stages stages = sb_own_stages(arena, info);
    plan->items = sb_alloc(arena, stages.count, sizeof *plan->items);
    plan->count = stages.count;

    bool is_rewritten = false;
    /* An identifier needs the flag that forbids compiling, even from within a library. */
    bool may_compile = !sb_pipeline_libraries(info).count || !sb_has_seen_identifiers(device);
    for (uint32_t n = 0; n < stages.count; n++) {
        VkPipelineShaderStageCreateInfo *stage = &stages.items[n];
        if (sb_identifier_of(stage)) {
            may_compile = false;
            if (sb_admit_identifier(arena, device, stage))
                continue;
            creation->edited = true;
        }
        sb_plan_stage(arena, device, route, stage, &plan->items[n]);
        is_rewritten |= plan->items[n].module != VK_NULL_HANDLE;
    }
    creation->edited |= is_rewritten;
    if (may_compile && (is_rewritten || sb_any_is_watched(device, sb_pipeline_libraries(info))))
        creation->edited |= allow_compiling(arena, info);
    if (has_watches(plan) && sb_pipeline_flags(info) & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR) {
        struct sb_pipeline_info *twin = sb_copy(arena, original_at(creation, index), 1, size);
        if (may_compile)
            allow_compiling(arena, twin);
        plan->twin = twin;
    }
}

static void plan_pipelines(void *context)
{
    struct creation *creation = context;
    struct sb_arena *arena = &creation->arena;
    creation->copies =
        sb_copy(arena, creation->originals, creation->count, creation->kind->info_size);
    creation->plans = sb_alloc(arena, creation->count, sizeof *creation->plans);
    for (uint32_t i = 0; i < creation->count; i++)
        /* With binaries the driver ignores the stages' code, so the modules may be gone. */
        if (!sb_pipeline_binaries(original_at(creation, i)))
            plan_pipeline(creation, i);
}

static void abandon_edits(struct creation *creation, const char *reason)
{
    for (uint32_t i = 0; creation->plans && i < creation->count; i++)
        SB_EACH (stage, creation->plans[i])
            if (stage->module)
                sb_abandon_stage(stage, reason);
    creation->edited = false;
}

static bool all_hold_addresses(const struct creation *creation)
{
    for (uint32_t i = 0; i < creation->count; i++)
        if (!(creation->plans && has_watches(&creation->plans[i])) &&
            !sb_any_is_watched(creation->device, sb_pipeline_libraries(original_at(creation, i))))
            return false;
    return true;
}

static VkResult begin_creation(void *context, VkDeferredOperationKHR deferred)
{
    struct creation *creation = context;
    if (!sb_arena_run(&creation->arena, plan_pipelines, creation)) {
        abandon_edits(creation, creation->arena.failure);
        sb_report_lost_track(creation->device);
    }
    struct creation call = *creation;
    call.deferred = deferred;
    /* No later run could use such entries, and they would pile up in the application's file. */
    if (call.cache && all_hold_addresses(creation))
        call.cache = VK_NULL_HANDLE;
    return call.kind->create(&call, call.edited ? call.copies : call.originals);
}

static VkPipeline make_twin(const struct creation *creation, const void *info)
{
    VkPipeline twin = VK_NULL_HANDLE;
    creation->kind->create(
        &(struct creation){.device = creation->device, .count = 1, .pipelines = &twin}, info);
    return twin;
}

static void finish(struct creation *creation, uint32_t index, VkPipeline pipeline)
{
    struct sb_device *device = creation->device;
    struct pipeline_plan plan =
        creation->plans ? creation->plans[index] : (struct pipeline_plan){0};
    struct sb_watch *watches = NULL;
    bool has_sites = !creation->plans;
    SB_EACH (stage, plan) {
        has_sites |= sb_has_work(&stage->plan) ? !stage->event.by_choice : !!stage->event.reason;
        struct sb_watch *watch = sb_finish_stage(device, stage, pipeline != VK_NULL_HANDLE);
        if (watch)
            LL_APPEND(watches, watch);
    }
    if (!pipeline)
        return;
    const struct sb_pipeline_info *info = original_at(creation, index);
    struct sb_pipeline_handles libraries = sb_pipeline_libraries(info);
    sb_add_linked_pipeline(device, pipeline, watches, libraries);
    bool needs_twin = watches && plan.twin && !sb_any_is_watched(device, libraries);
    sb_note_binary_source(device, pipeline, info, has_sites,
                          needs_twin ? make_twin(creation, plan.twin) : VK_NULL_HANDLE);
}

static VkResult end_creation(void *context, VkResult result)
{
    struct creation *creation = context;
    struct sb_device *device = creation->device;
    /* Handles that do not fit the application's own code are no fault of our edits. */
    if (result < 0 && result != VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS && creation->edited) {
        for (uint32_t i = 0; i < creation->count; i++)
            device->next.DestroyPipeline(device->handle, creation->pipelines[i],
                                         creation->allocator);
        abandon_edits(creation, SB_DRIVER_REFUSED);
        result = creation->kind->create(creation, creation->originals);
    }
    for (uint32_t i = 0; i < creation->count; i++)
        finish(creation, i, result == VK_NOT_READY ? VK_NULL_HANDLE : creation->pipelines[i]);
    sb_arena_free(&creation->arena);
    return result;
}

static VkResult create_pipelines(struct creation creation)
{
    return end_creation(&creation, begin_creation(&creation, VK_NULL_HANDLE));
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
    static const struct kind kind = {sizeof *pCreateInfos, create_compute};
    return create_pipelines((struct creation){&kind, sb_device_of(device), VK_NULL_HANDLE,
                                              pipelineCache, createInfoCount, pCreateInfos,
                                              pAllocator, .pipelines = pPipelines});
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
    static const struct kind kind = {sizeof *pCreateInfos, create_graphics};
    return create_pipelines((struct creation){&kind, sb_device_of(device), VK_NULL_HANDLE,
                                              pipelineCache, createInfoCount, pCreateInfos,
                                              pAllocator, .pipelines = pPipelines});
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
    static const struct kind kind = {sizeof *pCreateInfos, create_ray};
    static const struct sb_deferrable deferrable = {sizeof(struct creation), begin_creation,
                                                    end_creation};
    struct creation creation = {&kind,         sb_device_of(device),   VK_NULL_HANDLE,
                                pipelineCache, createInfoCount,        pCreateInfos,
                                pAllocator,    .pipelines = pPipelines};
    return deferredOperation ? sb_defer(creation.device, deferredOperation, &deferrable, &creation)
                             : create_pipelines(creation);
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
    static const struct kind kind = {sizeof *pCreateInfos, create_ray_nv};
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
    sb_forget_binary_source(self, pipeline);
    self->next.DestroyPipeline(device, pipeline, pAllocator);
}
