#include "layer/pipelines/stage.h"

#include "layer/common/chain.h"
#include "layer/contexts/crash_files.h"
#include "layer/hits/coverage.h"
#include "layer/settings/trace_requests.h"
#include "layer/shaders/breakpoint_reports.h"
#include "layer/shaders/breakpoint_states.h"
#include "layer/shaders/trace_reports.h"
#include "layer/variants/state.h"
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
    struct sb_stage_build *stage = context;
    const struct sb_settings *settings = &stage->device->instance->settings;
    const struct sb_shader *shader = stage->code->shader;
    const struct sb_entry_point *entry = find_entry(shader, stage->info->stage, stage->info->pName);
    if (!entry)
        sb_arena_fail(stage->arena, "the module has no such entry point for this stage");

    stage->event.stage = sb_stage(entry->model)->name;
    stage->traces = sb_trace_requests_for(stage->arena, settings, shader, NULL);
    stage->policy = sb_policy(stage->arena, settings, stage->device->traits, shader, entry);
    struct sb_plan_options options = stage->policy.plan;
    options.may_test_early = stage->rules->may_test_early;
    const struct sb_abilities *abilities = &stage->device->abilities;
    options.obstacle = abilities->obstacle ? abilities->obstacle : stage->rules->obstacle;
    options.write_obstacle = find_write_obstacle(abilities, entry->model);
    options.has_long_atomics = abilities->long_atomics;
    if (!stage->rules->unrebuildable) {
        options.is_lazy =
            sb_setting(settings, SB_SETTING_LOCALS) == SB_LOCALS_LAZY && !stage->code->has_fired;
        options.may_put_off_pausing = !stage->device->variants->wants_pausing;
    }
    options.catching.robustness = sb_robustness_with(stage->rules->robustness, stage->info->pNext);
    options.catching.preserved_widths = abilities->preserved_widths;
    options.catching.descriptors = stage->rules->descriptors;
    options.left_out = stage->rules->left_out;
    options.has_ballots = abilities->ballot_stages & stage->info->stage;
    options.specialization = given_values(stage->arena, stage->info->pSpecializationInfo);
    stage->options = options;
    sb_make_plan(stage->arena, shader, entry, &options, &stage->plan);
    if (!sb_has_work(&stage->plan) && !options.breaks) {
        /* The log lists the sites all the same. */
        options = (struct sb_plan_options){"the settings turn its breaks off", .breaks = true};
        sb_make_plan(stage->arena, shader, entry, &options, &stage->plan);
        stage->event.by_choice = true;
    }
    stage->event.plan = &stage->plan;
    if (sb_has_work(&stage->plan))
        stage->event.reason = stage->plan.obstacle;

    struct sb_rewrite_options *rewrite = &stage->policy.rewrite;
    if (stage->rules->keeps_code) {
        if (!stage->event.reason && rewrite->constant != SB_CONSTANT_KEEP &&
            sb_has_debug_constant(shader, rewrite->constant_rule))
            stage->event.reason = stage->rules->obstacle;
        rewrite->constant = SB_CONSTANT_KEEP;
    }
    stage->sets_constant = rewrite->constant != SB_CONSTANT_KEEP;
}

static void replace_code(struct sb_stage_build *stage, struct sb_words words)
{
    struct sb_device *device = stage->device;
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = words.count * sizeof *words.items,
                                     .pCode = words.items};
    VkShaderModule module = VK_NULL_HANDLE;
    if (!stage->rules->needs_no_module &&
        device->next.CreateShaderModule(device->handle, &info, NULL, &module) != VK_SUCCESS)
        sb_arena_fail(stage->arena, SB_DRIVER_REFUSED);
    /* A module takes precedence over code in the chain, so the chain can stay. */
    stage->info->module = stage->module = module;
    stage->words = words;
}

static void instrument(void *context)
{
    struct sb_stage_build *stage = context;
    struct sb_rewrite_options options = stage->policy.rewrite;
    options.plan = &stage->plan;
    options.static_use = &stage->static_use;
    options.forbid_device_scope = stage->device->abilities.forbid_device_scope;
    struct sb_pushed_stage pushed =
        sb_choose_address(stage->device, &stage->rules->route, &stage->plan, stage->info->stage);
    struct sb_words words = sb_rewrite(stage->arena, stage->code->shader, &options);

    stage->watch = sb_new_watch(stage->device, stage->code, &stage->plan);
    if (!stage->watch)
        sb_arena_fail(stage->arena, "there is no host-visible memory for its records");
    stage->watch->pushed = pushed;
    const VkSpecializationInfo *specialization =
        sb_bake_addresses(stage->arena, stage->device, &stage->rules->route, stage->watch,
                          stage->info->pSpecializationInfo);
    replace_code(stage, words);
    stage->info->pSpecializationInfo = specialization;
}

/* The application's module was patched for its entry points together, and inline code not at all.
 */
static void patch(void *context)
{
    struct sb_stage_build *stage = context;
    const struct sb_shader *shader = stage->code->shader;
    const struct sb_device *device = stage->device;
    const struct sb_rewrite_options *wanted = &stage->policy.rewrite;
    if (stage->info->module) {
        struct sb_policy applied =
            sb_policy(stage->arena, &device->instance->settings, device->traits, shader, NULL);
        if (applied.rewrite.constant == wanted->constant &&
            applied.rewrite.remove_breaks == wanted->remove_breaks)
            return;
    }
    struct sb_words words = sb_rewrite(stage->arena, shader, wanted);
    /* A variant's stage names no code. */
    if (!words.count &&
        (stage->info->module ? stage->rules->keeps_code : stage->rules->left_out != NULL))
        words = sb_shipped_words(stage->arena, shader);
    if (words.count && stage->rules->is_fixed)
        sb_arena_fail(stage->arena, "it cannot be patched in this kind of pipeline");
    if (words.count)
        replace_code(stage, words);
}

static struct sb_code *find_code(struct sb_device *device,
                                 const VkPipelineShaderStageCreateInfo *stage)
{
    if (stage->module) {
        struct sb_code *code = sb_map_get(&device->shaders->modules, SB_KEY(stage->module));
        return code ? sb_retain_code(code) : NULL;
    }
    const VkShaderModuleCreateInfo *inline_code =
        sb_find_struct(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    return inline_code ? sb_read_code(device, inline_code->pCode, inline_code->codeSize) : NULL;
}

static bool run_step(struct sb_stage_build *stage, void (*step)(void *))
{
    if (sb_arena_run(stage->arena, step, stage))
        return true;
    sb_abandon_stage(stage, stage->arena->failure);
    return false;
}

bool sb_plan_stage(struct sb_stage_build *stage)
{
    const VkPipelineShaderStageCreateInfo *info = stage->info;
    if (!stage->code)
        stage->code = find_code(stage->device, info);
    if (!stage->code) {
        if (!info->module && sb_can_report(stage->device) &&
            !sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO))
            stage->event.reason = "a pipeline was made from a module identifier or a binary, "
                                  "without its SPIR-V";
        return false;
    }
    stage->event = (struct sb_shader_event){.shader = stage->code->shader, .entry = info->pName};
    sb_note_source_files(stage->device, stage->code->shader, stage->rules->unrebuildable);
    return run_step(stage, decide);
}

bool sb_instrument_stage(struct sb_stage_build *stage)
{
    return sb_has_work(&stage->plan) && !stage->event.reason && run_step(stage, instrument);
}

void sb_patch_stage(struct sb_stage_build *stage)
{
    run_step(stage, patch);
}

void sb_abandon_stage(struct sb_stage_build *stage, const char *reason)
{
    stage->is_abandoned = true;
    if (!stage->event.reason || stage->event.by_choice)
        stage->event.reason = reason;
    stage->event.by_choice = false;
}

static void report_static_use(struct sb_device *device, const struct sb_stage_build *stage)
{
    const struct sb_shader *shader = stage->code->shader;
    char message[512];
    (void)snprintf(
        message, sizeof message,
        "debugging=live: shader %s (%.200s) has IsDebuggingEnabled in %s, where it stays false. "
        "Code that runs once it is enabled must not count on more",
        shader->hash, shader->sources.list.count ? shader->sources.list.items->file : "no source",
        stage->static_use);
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

struct sb_watch *sb_finish_stage(struct sb_stage_build *stage, uint64_t handle)
{
    struct sb_device *device = stage->device;
    bool created = handle;
    if (created && stage->watch && !stage->is_abandoned)
        sb_leave_crash_note(device, stage->watch, &stage->options, handle,
                            stage->rules->needs_no_module);
    if (created &&
        (stage->event.reason || sb_writes_context(&stage->plan) || stage->options.catching.checks))
        sb_report_shader(device, &stage->event);
    if (created && stage->watch && !stage->is_abandoned)
        sb_log_empty_coverage(device, stage->watch);
    if (created && stage->event.plan)
        sb_report_breakpoints(device, stage->code->shader, &stage->plan, !stage->event.reason);
    if (created && stage->event.plan)
        sb_report_trace_requests(device, stage->code->shader, &stage->plan, !stage->event.reason);
    if (created && stage->static_use && !stage->is_abandoned)
        report_static_use(device, stage);
    if (created && stage->sets_constant)
        report_foreign_constants(device, stage->code->shader);
    if (stage->module)
        device->next.DestroyShaderModule(device->handle, stage->module, NULL);
    sb_release_code(stage->code);
    sb_arena_free(&stage->plan.arena);
    if (created && !stage->is_abandoned)
        return stage->watch;
    sb_free_watches(device, stage->watch);
    return NULL;
}
