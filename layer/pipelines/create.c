/* In the order of this file: copy the create infos, plan and instrument each stage, call the driver
 * (again with the originals if it refuses the copies), and record what it has made. */
#include "layer/pipelines/create.h"

#include "layer/contexts/descriptor_counts.h"
#include "layer/pipelines/depth_state.h"
#include "layer/pipelines/keeping.h"
#include "layer/pipelines/pipeline_binaries.h"
#include "layer/pipelines/pipeline_info.h"
#include "layer/pipelines/stage.h"
#include "layer/pipelines/state.h"
#include "layer/shaders/identifiers.h"

#include <utlist.h>

/* One pipeline or shader object on its way. */
struct sb_build {
    struct sb_stage_rules rules;
    struct {
        struct sb_stage_build *items;
        uint32_t count;
    } stages;
    const void *plain_info;   /* of an uninstrumented copy that binaries are taken from, or NULL */
    struct sb_recipe *recipe; /* or NULL; shader objects that are linked share one */
    uint32_t member;          /* its place in that */
};

static size_t info_size(const struct sb_creation *creation)
{
    return creation->shaders ? sizeof(VkShaderCreateInfoEXT)
                             : sb_pipeline_info_size(creation->type);
}

static const void *original_at(const struct sb_creation *creation, uint32_t index)
{
    return (const char *)creation->originals + index * info_size(creation);
}

static bool has_watches(const struct sb_build *build)
{
    SB_EACH (stage, build->stages)
        if (stage->watch && !stage->is_abandoned)
            return true;
    return false;
}

/* Create info -> plan -> instrumented stages. */

/* True if the stage has new code. */
static bool edit_stage(struct sb_creation *creation, struct sb_build *build,
                       VkPipelineShaderStageCreateInfo *info)
{
    struct sb_stage_build *stage = &build->stages.items[build->stages.count++];
    *stage =
        (struct sb_stage_build){&creation->arena, creation->device, &build->rules, .info = info};
    if (creation->recipe)
        stage->code = sb_retain_code(creation->recipe->codes.items[creation->codes_taken++]);
    if (sb_plan_stage(stage) && !sb_instrument_stage(stage))
        sb_patch_stage(stage);
    creation->is_edited |= stage->words.count > 0;
    if (creation->recipe && !stage->words.count)
        sb_arena_fail(&creation->arena, "a stage has no code");
    return stage->words.count;
}

static void add_pipeline_rules(struct sb_stage_rules *rules, struct sb_device *device,
                               const struct sb_pipeline_info *info)
{
    rules->obstacle = sb_pipeline_obstacle(info, device->abilities.has_protected_queues);
    /* The first shader group must match the pipeline's stages, so none of them is edited. */
    rules->is_fixed = sb_shader_groups(info);
    rules->keeps_code = sb_has_replayable_handles(info);
    rules->may_test_early = info->sType == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO &&
                            sb_allows_early_tests((const void *)info, sb_pipeline_flags(info),
                                                  device->creation->can_order_depth_access);
    rules->route = sb_address_route(device, sb_pushable_layout(info), sb_is_split(info));
}

static void edit_pipeline(struct sb_creation *creation, struct sb_build *build,
                          struct sb_pipeline_info *info, const struct sb_pipeline_info *original)
{
    struct sb_arena *arena = &creation->arena;
    struct sb_device *device = creation->device;
    /* With binaries the driver ignores the stages' code, so the modules may be gone. */
    if (sb_pipeline_binaries(info))
        return;
    add_pipeline_rules(&build->rules, device, info);
    build->rules.robustness = sb_robustness_with(device->abilities.robustness, info->pNext);
    build->rules.descriptors = sb_counts_of_layout(arena, device, sb_pipeline_layout(info));
    struct sb_stages stages = sb_own_stages(arena, info);
    build->rules.route.stages = stages.count;
    build->stages.items = sb_alloc(arena, stages.count, sizeof *build->stages.items);

    struct sb_pipeline_handles libraries = sb_pipeline_libraries(info);
    /* An identifier needs the flag that forbids compiling, even from within a library. */
    bool may_compile = !libraries.count || !sb_has_seen_identifiers(device);
    bool is_rewritten = false;
    SB_EACH (stage, stages) {
        if (sb_identifier_of(stage)) {
            may_compile = false;
            if (sb_admit_identifier(arena, device, stage))
                continue;
            creation->is_edited = true;
        }
        is_rewritten |= edit_stage(creation, build, stage);
    }
    /* Rewritten code is in no cache that the application has prepared. */
    if (may_compile && (is_rewritten || sb_any_is_watched(device, libraries)))
        creation->is_edited |= sb_allow_compiling(arena, info);
    if (has_watches(build) && sb_pipeline_flags(info) & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR) {
        struct sb_pipeline_info *plain = sb_copy(arena, original, 1, info_size(creation));
        if (may_compile)
            sb_allow_compiling(arena, plain);
        build->plain_info = plain;
    }
}

/* It goes as a pipeline of one stage with inline code. */
static void edit_shader_object(struct sb_creation *creation, struct sb_build *build,
                               VkShaderCreateInfoEXT *info)
{
    if (info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
        return;
    build->rules.needs_no_module = true;
    build->rules.robustness = creation->device->abilities.robustness;
    build->rules.descriptors = sb_counts_of_sets(&creation->arena, creation->device,
                                                 info->pSetLayouts, info->setLayoutCount);
    const VkShaderCreateFlagsEXT unsafe =
        VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT | VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT;
    const struct sb_push_layout *layout =
        creation->push_layouts ? creation->push_layouts[build - creation->builds] : NULL;
    build->rules.route =
        (struct sb_address_route){!(info->flags & unsafe) && !creation->device->pushing_obstacle &&
                                      (layout || !creation->device->pushing),
                                  info->stage != VK_SHADER_STAGE_COMPUTE_BIT, layout, .stages = 1};
    if (creation->device->abilities.has_protected_queues)
        build->rules.obstacle =
            "the device has protected queues, and any shader object may run on them";
    build->stages.items = sb_alloc(&creation->arena, 1, sizeof *build->stages.items);
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = info->codeSize,
                                     .pCode = info->pCode};
    VkPipelineShaderStageCreateInfo as_stage = {.pNext = &code,
                                                .stage = info->stage,
                                                .pName = info->pName,
                                                .pSpecializationInfo = info->pSpecializationInfo};
    if (!edit_stage(creation, build, &as_stage))
        return;
    struct sb_words words = build->stages.items->words;
    info->pCode = words.items;
    info->codeSize = words.count * sizeof *words.items;
    info->pSpecializationInfo = as_stage.pSpecializationInfo;
}

static bool links_shaders(const struct sb_creation *creation)
{
    const VkShaderCreateInfoEXT *infos = creation->originals;
    for (uint32_t i = 0; creation->shaders && i < creation->count; i++)
        if (infos[i].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT)
            return true;
    return false;
}

/* Before the stages are planned, since what cannot be built again must have everything at once. */
static void start_recipes(struct sb_creation *creation)
{
    uint32_t members = links_shaders(creation) ? creation->count : 1;
    for (uint32_t i = 0; i < creation->count; i++) {
        struct sb_build *build = &creation->builds[i];
        if (creation->recipe) {
            build->rules.left_out = creation->form->lacks;
        } else if (!creation->device->variants) {
            build->rules.unrebuildable = "the layer keeps nothing of it";
        } else if (i % members) {
            *build = build[-1];
            build->member++;
        } else {
            build->recipe = sb_new_recipe(creation->device, original_at(creation, i), members,
                                          &build->rules.unrebuildable);
        }
    }
}

static void edit_copies(void *context)
{
    struct sb_creation *creation = context;
    size_t size = info_size(creation);
    creation->copies = sb_copy(&creation->arena, creation->originals, creation->count, size);
    creation->builds = sb_alloc(&creation->arena, creation->count, sizeof *creation->builds);
    start_recipes(creation);
    for (uint32_t i = 0; i < creation->count; i++) {
        void *copy = creation->copies + i * size;
        if (creation->shaders)
            edit_shader_object(creation, &creation->builds[i], copy);
        else
            edit_pipeline(creation, &creation->builds[i], copy, original_at(creation, i));
    }
}

static void abandon_edits(struct sb_creation *creation, const char *reason)
{
    for (uint32_t i = 0; creation->builds && i < creation->count; i++)
        SB_EACH (stage, creation->builds[i].stages)
            if (stage->words.count)
                sb_abandon_stage(stage, reason);
}

/* Instrumented stages -> driver. */

static VkResult call_driver(const struct sb_creation *c, VkDeferredOperationKHR deferred,
                            VkPipelineCache cache, const void *infos)
{
    const struct sb_device_commands *next = &c->device->next;
    VkDevice device = c->device->handle;
    switch (c->type) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return next->CreateComputePipelines(device, cache, c->count, infos, c->allocator,
                                            c->pipelines);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        return next->CreateGraphicsPipelines(device, cache, c->count, infos, c->allocator,
                                             c->pipelines);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        return next->CreateRayTracingPipelinesKHR(device, deferred, cache, c->count, infos,
                                                  c->allocator, c->pipelines);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        return next->CreateRayTracingPipelinesNV(device, cache, c->count, infos, c->allocator,
                                                 c->pipelines);
    default:
        return next->CreateShadersEXT(device, c->count, infos, c->allocator, c->shaders);
    }
}

static bool holds_addresses(const struct sb_build *build)
{
    SB_EACH (stage, build->stages)
        if (stage->watch && !stage->is_abandoned && !stage->watch->pushed.table)
            return true;
    return false;
}

static bool all_hold_addresses(const struct sb_creation *creation)
{
    for (uint32_t i = 0; i < creation->count; i++)
        if (!(creation->builds && holds_addresses(&creation->builds[i])) &&
            !sb_any_is_watched(creation->device, sb_pipeline_libraries(original_at(creation, i))))
            return false;
    return true;
}

VkResult sb_begin_creation(struct sb_creation *creation, VkDeferredOperationKHR deferred)
{
    if (!sb_arena_run(&creation->arena, edit_copies, creation)) {
        abandon_edits(creation, creation->arena.failure);
        creation->is_edited = false;
        /* A recipe's own infos have no code. */
        if (creation->recipe)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        sb_report_lost_track(creation->device);
    }
    /* No later run could use such entries, and they would pile up in the application's file. */
    bool skips_cache = creation->cache && all_hold_addresses(creation);
    return call_driver(creation, deferred, skips_cache ? VK_NULL_HANDLE : creation->cache,
                       creation->is_edited ? creation->copies : creation->originals);
}

void sb_destroy_made(const struct sb_creation *creation, uint32_t index)
{
    struct sb_device *device = creation->device;
    if (creation->shaders)
        device->next.DestroyShaderEXT(device->handle, creation->shaders[index],
                                      creation->allocator);
    else
        device->next.DestroyPipeline(device->handle, creation->pipelines[index],
                                     creation->allocator);
}

static VkResult retry_with_originals(struct sb_creation *creation)
{
    for (uint32_t i = 0; i < creation->count; i++)
        sb_destroy_made(creation, i);
    abandon_edits(creation, SB_DRIVER_REFUSED);
    return call_driver(creation, VK_NULL_HANDLE, creation->cache, creation->originals);
}

/* Driver -> record. */

static bool cannot_pause(const struct sb_build *build)
{
    SB_EACH (stage, build->stages)
        if (stage->watch && stage->plan.control.is_on && !stage->plan.control.can_pause)
            return true;
    return false;
}

/* False if the recipe is of no use. */
static bool add_to_recipe(const struct sb_creation *creation, const struct sb_build *build,
                          uint64_t handle)
{
    struct sb_recipe *recipe = build->recipe;
    struct sb_member *member = &recipe->members.items[build->member];
    member->handle = handle;
    member->push_layout = build->rules.route.layout;
    recipe->form.lacks_pausing |= cannot_pause(build);
    SB_EACH (stage, build->stages) {
        if (!stage->code || !sb_add_code(recipe, stage->code))
            return false;
        recipe->form.fired += stage->code->has_fired && !stage->options.is_lazy;
        recipe->form.traces |= stage->traces;
        recipe->matters |=
            sb_concerns_pipelines(&creation->device->instance->settings, stage->code->shader);
    }
    return handle;
}

static void finish_recipes(struct sb_creation *creation)
{
    bool is_whole = true;
    for (uint32_t i = 0; creation->builds && i < creation->count; i++) {
        const struct sb_build *build = &creation->builds[i];
        struct sb_recipe *recipe = build->recipe;
        creation->lacks_pausing |= cannot_pause(build);
        if (!recipe)
            continue;
        uint64_t handle =
            creation->shaders ? SB_KEY(creation->shaders[i]) : SB_KEY(creation->pipelines[i]);
        is_whole = add_to_recipe(creation, build, handle) && (is_whole || !build->member);
        if (build->member + 1 < recipe->members.count)
            continue;
        if (is_whole && !creation->arena.failure && (recipe->matters || recipe->is_library))
            LL_PREPEND(creation->kept, recipe);
        else
            sb_release_recipe(creation->device, recipe);
    }
}

/* `handle` is the driver's, or 0. */
static struct sb_watch *finish_stages(const struct sb_creation *creation,
                                      const struct sb_build *build, uint32_t index, uint64_t handle)
{
    if (handle && creation->recipe)
        handle = creation->recipe->members.items[index].handle;
    struct sb_watch *watches = NULL;
    SB_EACH (stage, build->stages) {
        struct sb_watch *watch = sb_finish_stage(stage, handle);
        if (watch)
            LL_APPEND(watches, watch);
    }
    sb_end_route(creation->device, &build->rules.route, watches);
    return watches;
}

static void record_pipeline(const struct sb_creation *creation, const struct sb_build *build,
                            uint32_t index, VkPipeline pipeline)
{
    struct sb_device *device = creation->device;
    bool has_sites = !creation->builds;
    SB_EACH (stage, build->stages)
        has_sites |= sb_has_work(&stage->plan) ? !stage->event.by_choice : !!stage->event.reason;
    struct sb_watch *watches = finish_stages(creation, build, index, SB_KEY(pipeline));
    if (!pipeline)
        return;
    const struct sb_pipeline_info *info = original_at(creation, index);
    struct sb_pipeline_handles libraries = sb_pipeline_libraries(info);
    sb_add_linked_pipeline(device, pipeline, watches, libraries);
    if (creation->recipe)
        return;
    VkPipeline plain = VK_NULL_HANDLE;
    if (watches && build->plain_info && !sb_any_is_watched(device, libraries))
        call_driver(&(struct sb_creation){creation->type, device, .count = 1, .pipelines = &plain},
                    VK_NULL_HANDLE, VK_NULL_HANDLE, build->plain_info);
    sb_note_binary_source(device, pipeline, info, has_sites, plain);
}

VkResult sb_end_creation(struct sb_creation *creation, VkResult result)
{
    static const struct sb_build unedited;
    /* Handles that do not fit the application's own code are no fault of our edits. */
    if (result < 0 && result != VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS && creation->is_edited &&
        !creation->recipe)
        result = retry_with_originals(creation);
    finish_recipes(creation);
    for (uint32_t i = 0; i < creation->count; i++) {
        const struct sb_build *build = creation->builds ? &creation->builds[i] : &unedited;
        if (creation->shaders)
            sb_add_shader_object(creation->device, creation->shaders[i],
                                 finish_stages(creation, build, i, SB_KEY(creation->shaders[i])));
        else
            record_pipeline(creation, build, i,
                            result == VK_NOT_READY ? VK_NULL_HANDLE : creation->pipelines[i]);
    }
    sb_arena_free(&creation->arena);
    return result;
}
