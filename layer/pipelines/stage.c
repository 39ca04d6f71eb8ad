#include "layer/pipelines/stage.h"

#include "layer/common/chain.h"
#include "layer/settings/policy.h"
#include "layer/shaders/breakpoint_reports.h"
#include "spirv/sites/planner.h"

#include <stdio.h>
#include <string.h>

static const struct sb_entry_point *find_entry(const struct sb_shader *shader,
                                               VkShaderStageFlagBits stage, const char *name)
{
    static const struct {
        VkShaderStageFlagBits stage;
        SpvExecutionModel model;
    } models[] = {
        {VK_SHADER_STAGE_COMPUTE_BIT, SpvExecutionModelGLCompute},
        {VK_SHADER_STAGE_VERTEX_BIT, SpvExecutionModelVertex},
        {VK_SHADER_STAGE_FRAGMENT_BIT, SpvExecutionModelFragment},
        {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, SpvExecutionModelTessellationControl},
        {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, SpvExecutionModelTessellationEvaluation},
        {VK_SHADER_STAGE_GEOMETRY_BIT, SpvExecutionModelGeometry},
        {VK_SHADER_STAGE_TASK_BIT_EXT, SpvExecutionModelTaskEXT},
        {VK_SHADER_STAGE_TASK_BIT_EXT, SpvExecutionModelTaskNV},
        {VK_SHADER_STAGE_MESH_BIT_EXT, SpvExecutionModelMeshEXT},
        {VK_SHADER_STAGE_MESH_BIT_EXT, SpvExecutionModelMeshNV},
        {VK_SHADER_STAGE_RAYGEN_BIT_KHR, SpvExecutionModelRayGenerationKHR},
        {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, SpvExecutionModelIntersectionKHR},
        {VK_SHADER_STAGE_ANY_HIT_BIT_KHR, SpvExecutionModelAnyHitKHR},
        {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, SpvExecutionModelClosestHitKHR},
        {VK_SHADER_STAGE_MISS_BIT_KHR, SpvExecutionModelMissKHR},
        {VK_SHADER_STAGE_CALLABLE_BIT_KHR, SpvExecutionModelCallableKHR},
    };
    const struct sb_entry_point *entry = NULL;
    for (size_t i = 0; !entry && i < SB_COUNT(models); i++)
        if (models[i].stage == stage)
            entry = sb_find_entry_point(&shader->module, models[i].model, name);
    return entry;
}

struct planning {
    struct sb_arena *arena;
    struct sb_device *device;
    struct sb_stage_route route;
    VkPipelineShaderStageCreateInfo *stage;
    struct sb_stage_plan *plan;
    struct sb_policy policy;
};

static const char *find_write_obstacle(const struct sb_abilities *abilities,
                                       SpvExecutionModel model)
{
    bool is_before_rasterizer =
        model == SpvExecutionModelVertex || model == SpvExecutionModelTessellationControl ||
        model == SpvExecutionModelTessellationEvaluation || model == SpvExecutionModelGeometry;
    if (is_before_rasterizer && !abilities->vertex_stores)
        return "the feature vertexPipelineStoresAndAtomics could not be turned on";
    if (model == SpvExecutionModelFragment && !abilities->fragment_stores)
        return "the feature fragmentStoresAndAtomics could not be turned on";
    return NULL;
}

static struct sb_specialization given_values(struct sb_arena *arena,
                                             const VkSpecializationInfo *info)
{
    SB_ARRAY(struct sb_spec_value) values = {0};
    for (uint32_t i = 0; info && i < info->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
        struct sb_spec_value value = {.spec_id = entry->constantID};
        if (entry->size != sizeof value.value || entry->offset + entry->size > info->dataSize)
            continue;
        memcpy(&value.value, (const char *)info->pData + entry->offset, sizeof value.value);
        SB_PUSH(arena, values, value);
    }
    return (struct sb_specialization){values.items, values.count};
}

static void decide(void *context)
{
    struct planning *planning = context;
    struct sb_stage_plan *plan = planning->plan;
    const struct sb_settings *settings = &planning->device->instance->settings;
    const struct sb_shader *shader = plan->code->shader;
    const struct sb_entry_point *entry =
        find_entry(shader, planning->stage->stage, planning->stage->pName);
    if (!entry)
        sb_arena_fail(planning->arena, "the module has no such entry point for this stage");

    plan->event.stage = sb_stage(entry->model)->name;
    planning->policy =
        sb_policy(planning->arena, settings, planning->device->traits, shader, entry);
    struct sb_plan_options options = planning->policy.plan;
    options.may_test_early = planning->route.may_test_early;
    const struct sb_abilities *abilities = &planning->device->abilities;
    options.obstacle = abilities->obstacle ? abilities->obstacle : planning->route.obstacle;
    options.write_obstacle = find_write_obstacle(abilities, entry->model);
    options.has_ballots = abilities->ballot_stages & planning->stage->stage;
    options.specialization = given_values(planning->arena, planning->stage->pSpecializationInfo);
    sb_make_plan(planning->arena, shader, entry, &options, &plan->plan);
    if (!sb_has_work(&plan->plan) && !options.breaks) {
        /* The log lists the sites all the same. */
        options = (struct sb_plan_options){"the settings turn its breaks off", .breaks = true};
        sb_make_plan(planning->arena, shader, entry, &options, &plan->plan);
        plan->event.by_choice = true;
    }
    plan->event.plan = &plan->plan;
    if (sb_has_work(&plan->plan))
        plan->event.reason = plan->plan.obstacle;

    struct sb_rewrite_options *rewrite = &planning->policy.rewrite;
    if (planning->route.keeps_code) {
        if (!plan->event.reason && rewrite->constant != SB_CONSTANT_KEEP &&
            sb_has_debug_constant(shader, rewrite->constant_rule))
            plan->event.reason = planning->route.obstacle;
        rewrite->constant = SB_CONSTANT_KEEP;
    }
    plan->sets_constant = rewrite->constant != SB_CONSTANT_KEEP;
}

static void make_module(struct planning *planning, struct sb_words words)
{
    if (planning->plan->wants_words) {
        planning->plan->words = words;
        return;
    }
    struct sb_device *device = planning->device;
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = words.count * sizeof *words.items,
                                     .pCode = words.items};
    VkShaderModule module;
    if (device->next.CreateShaderModule(device->handle, &info, NULL, &module) != VK_SUCCESS)
        sb_arena_fail(planning->arena, SB_DRIVER_REFUSED);
    /* A module takes precedence over code in the chain, so the chain can stay. */
    planning->stage->module = planning->plan->module = module;
}

static const VkSpecializationInfo *with_address(struct sb_arena *arena,
                                                const VkSpecializationInfo *original,
                                                const uint32_t ids[2], VkDeviceAddress address)
{
    const VkSpecializationInfo from = original ? *original : (VkSpecializationInfo){0};
    const uint32_t halves[] = {(uint32_t)address, (uint32_t)(address >> 32)};
    uint32_t offset = (uint32_t)(from.dataSize + 3) & ~3U;
    char *data = sb_alloc(arena, offset + sizeof halves, 1);
    if (from.dataSize)
        memcpy(data, from.pData, from.dataSize);
    memcpy(data + offset, halves, sizeof halves);

    VkSpecializationMapEntry *entries = sb_alloc(arena, from.mapEntryCount + 2, sizeof *entries);
    uint32_t count = 0;
    /* The module has no constants with our ids, so the application's entries for them are idle. */
    for (uint32_t i = 0; i < from.mapEntryCount; i++)
        if (from.pMapEntries[i].constantID != ids[0] && from.pMapEntries[i].constantID != ids[1])
            entries[count++] = from.pMapEntries[i];
    for (uint32_t half = 0; half < 2; half++)
        entries[count++] = (VkSpecializationMapEntry){ids[half], offset + 4 * half, 4};
    VkSpecializationInfo info = {count, entries, offset + sizeof halves, data};
    return sb_copy(arena, &info, 1, sizeof info);
}

static void instrument(void *context)
{
    struct planning *planning = context;
    struct sb_stage_plan *plan = planning->plan;
    struct sb_rewrite_options options = planning->policy.rewrite;
    options.plan = &plan->plan;
    options.static_use = &plan->static_use;
    options.forbid_device_scope = planning->device->abilities.forbid_device_scope;
    const struct sb_push_layout *pushes_with =
        sb_plan_pushing(planning->device, planning->route.pushed, &plan->plan);
    struct sb_words words = sb_rewrite(planning->arena, plan->code->shader, &options);

    plan->watch = sb_new_watch(planning->device, plan->code, &plan->plan);
    if (!plan->watch)
        sb_arena_fail(planning->arena, "there is no host-visible memory for its records");
    plan->watch->pushed.layout = pushes_with;
    plan->watch->pushed.has_route = planning->route.pushed;
    const VkSpecializationInfo *specialization =
        with_address(planning->arena, planning->stage->pSpecializationInfo,
                     plan->plan.address_spec_ids, plan->watch->context->address);
    if (plan->plan.control.is_on)
        specialization =
            with_address(planning->arena, specialization, plan->plan.control.address_spec_ids,
                         planning->device->pause.control_block->address);
    make_module(planning, words);
    planning->stage->pSpecializationInfo = specialization;
}

static struct sb_words original_words(struct sb_arena *arena, const struct sb_shader *shader)
{
    const struct sb_module *own = shader->stripped ? &shader->stripped->module : &shader->module;
    return (struct sb_words){.items =
                                 sb_copy(arena, own->words, own->word_count, sizeof *own->words),
                             .count = own->word_count};
}

/* The application's module was patched for its entry points together, and inline code not at all.
 */
static void patch(void *context)
{
    struct planning *planning = context;
    const struct sb_shader *shader = planning->plan->code->shader;
    const struct sb_device *device = planning->device;
    const struct sb_rewrite_options *wanted = &planning->policy.rewrite;
    if (planning->stage->module) {
        struct sb_policy applied =
            sb_policy(planning->arena, &device->instance->settings, device->traits, shader, NULL);
        if (applied.rewrite.constant == wanted->constant &&
            applied.rewrite.remove_breaks == wanted->remove_breaks)
            return;
    }
    struct sb_words words = sb_rewrite(planning->arena, shader, wanted);
    if (!words.count && planning->stage->module && planning->route.keeps_code)
        words = original_words(planning->arena, shader);
    if (words.count && !planning->route.editable)
        sb_arena_fail(planning->arena, "it cannot be patched in this kind of pipeline");
    if (words.count)
        make_module(planning, words);
}

static struct sb_code *find_code(struct sb_device *device,
                                 const VkPipelineShaderStageCreateInfo *stage)
{
    if (stage->module) {
        struct sb_code *code = sb_map_get(&device->modules, SB_KEY(stage->module));
        return code ? sb_retain_code(code) : NULL;
    }
    const VkShaderModuleCreateInfo *inline_code =
        sb_find_struct(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    return inline_code ? sb_read_code(device, inline_code->pCode, inline_code->codeSize) : NULL;
}

static bool run_step(struct planning *planning, void (*step)(void *))
{
    if (sb_arena_run(planning->arena, step, planning))
        return true;
    sb_abandon_stage(planning->plan, planning->arena->failure);
    return false;
}

void sb_plan_stage(struct sb_arena *arena, struct sb_device *device, struct sb_stage_route route,
                   VkPipelineShaderStageCreateInfo *stage, struct sb_stage_plan *plan)
{
    plan->code = find_code(device, stage);
    if (!plan->code) {
        if (!stage->module && sb_can_report(device) &&
            !sb_find_struct(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO))
            plan->event.reason = "a pipeline was made from a module identifier or a binary, "
                                 "without its SPIR-V";
        return;
    }
    plan->event = (struct sb_shader_event){.shader = plan->code->shader, .entry = stage->pName};
    sb_note_source_files(device, plan->code->shader);
    struct planning planning = {arena, device, route, stage, .plan = plan};
    if (!run_step(&planning, decide))
        return;
    if (sb_has_work(&plan->plan) && !plan->event.reason && run_step(&planning, instrument))
        return;
    run_step(&planning, patch);
}

void sb_abandon_stage(struct sb_stage_plan *plan, const char *reason)
{
    plan->is_abandoned = true;
    if (!plan->event.reason || plan->event.by_choice)
        plan->event.reason = reason;
    plan->event.by_choice = false;
}

static void report_static_use(struct sb_device *device, const struct sb_stage_plan *plan)
{
    const struct sb_shader *shader = plan->code->shader;
    char message[512];
    (void)snprintf(
        message, sizeof message,
        "debugging=live: shader %s (%.200s) has IsDebuggingEnabled in %s, where it stays false. "
        "Code that runs once it is enabled must not count on more",
        shader->hash, shader->sources.list.count ? shader->sources.list.items->file : "no source",
        plan->static_use);
    sb_report_setting_once(device, message);
}

/* A settings file may hold the usual id without anyone having chosen it. */
static void report_foreign_constants(struct sb_device *device, const struct sb_shader *shader)
{
    const struct sb_constant_rule usual = {.spec_id = SB_DEFAULT_CONSTANT_ID};
    struct sb_constant_rule rule = sb_constant_rule(&device->instance->settings);
    SB_EACH (constant, shader->spec_constants) {
        if (rule.spec_id != usual.spec_id || !sb_is_debug_constant(shader, constant, rule) ||
            sb_is_debug_constant(shader, constant, usual))
            continue;
        char message[512];
        (void)snprintf(
            message, sizeof message,
            "constant_id=%u makes the layer set the constant %.200s of shader %s as "
            "IsDebuggingEnabled. If it is the application's own, leave constant_id empty",
            rule.spec_id, constant->name ? constant->name : "with that id", shader->hash);
        sb_report_setting_once(device, message);
    }
}

struct sb_watch *sb_finish_stage(struct sb_device *device, struct sb_stage_plan *plan, bool created)
{
    if (created && (plan->event.reason || plan->plan.sites.count))
        sb_report_shader(device, &plan->event);
    if (created && plan->event.plan)
        sb_report_breakpoints(device, plan->code->shader, &plan->plan, !plan->event.reason);
    if (created && plan->static_use && !plan->is_abandoned)
        report_static_use(device, plan);
    if (created && plan->sets_constant)
        report_foreign_constants(device, plan->code->shader);
    if (plan->module)
        device->next.DestroyShaderModule(device->handle, plan->module, NULL);
    sb_release_code(plan->code);
    sb_arena_free(&plan->plan.arena);
    if (created && !plan->is_abandoned)
        return plan->watch;
    sb_free_watches(device, plan->watch);
    return NULL;
}
