#include "layer/settings/policy.h"

#include "base/paths.h"
#include "layer/settings/trace_requests.h"
#include "os/os.h"
#include "spirv/check/check.h"
#include "spirv/sites/planner.h"

#include <string.h>

static bool reports_breaks(const struct sb_settings *settings)
{
    uint32_t breaks = sb_setting(settings, SB_SETTING_BREAKS);
    return breaks == SB_ALWAYS ||
           (breaks == SB_AUTO && sb_setting(settings, SB_SETTING_DEBUGGING) != SB_DEBUGGING_OFF);
}

bool sb_watches_anything(const struct sb_settings *settings)
{
    return reports_breaks(settings) || sb_setting(settings, SB_SETTING_PRINTF) ||
           settings->breakpoints.count || settings->checks || settings->traces ||
           sb_setting(settings, SB_SETTING_COVERAGE) || sb_is_controlled(settings);
}

bool sb_reads_running_shaders(const struct sb_settings *settings)
{
    return sb_is_controlled(settings) || sb_setting(settings, SB_SETTING_HANG_MS);
}

struct sb_constant_rule sb_constant_rule(const struct sb_settings *settings)
{
    const struct sb_setting_value *id = &settings->values[SB_SETTING_CONSTANT_ID];
    return (struct sb_constant_rule){id->number, id->given};
}

static bool matches_a_file(struct sb_arena *arena, const char *pattern,
                           const struct sb_shader *shader)
{
    const char *whole = sb_forward_slashes(arena, pattern);
    const char *tail = sb_format(arena, "*/%s", whole);
    SB_EACH (source, shader->sources.list) {
        const char *path = sb_format(arena, "/%s", sb_forward_slashes(arena, source->file));
        /* Our own header is part of every shader, so it tells none from another. */
        if (!sb_is_our_header(path) &&
            (sb_os_glob_matches(whole, path + 1) || sb_os_glob_matches(tail, path)))
            return true;
    }
    return false;
}

bool sb_glob_matches_shader(struct sb_arena *arena, const char *glob,
                            const struct sb_shader *shader, const struct sb_entry_point *entry)
{
    glob += *glob == '!';
    glob += strspn(glob, " \t");
    SB_EACH (each, shader->module.entry_points)
        if ((!entry || each == entry) && sb_os_glob_matches(glob, each->name))
            return true;
    const char *replaced = sb_shipped(shader)->replaced;
    return sb_os_glob_matches(glob, shader->hash) ||
           (*replaced && sb_os_glob_matches(glob, replaced)) || matches_a_file(arena, glob, shader);
}

static bool is_entry_chosen(struct sb_arena *arena, const struct sb_setting_value *globs,
                            const struct sb_shader *shader, const struct sb_entry_point *entry)
{
    bool any_wanted = false;
    bool wanted = false;
    SB_EACH (glob, globs->list) {
        bool negated = **glob == '!';
        bool matches = sb_glob_matches_shader(arena, *glob, shader, entry);
        if (negated && matches)
            return false;
        any_wanted |= !negated;
        wanted |= matches;
    }
    return wanted || !any_wanted;
}

bool sb_is_chosen(struct sb_arena *arena, const struct sb_settings *settings,
                  const struct sb_shader *shader, const struct sb_entry_point *entry)
{
    SB_EACH (each, shader->module.entry_points)
        if ((!entry || each == entry) &&
            is_entry_chosen(arena, &settings->values[SB_SETTING_SHADERS], shader, each))
            return true;
    return false;
}

bool sb_injects_debug_module(const struct sb_settings *settings, const struct sb_shader *shader)
{
    return shader->stripped &&
           sb_setting(settings, SB_SETTING_DRIVER_DEBUG_INFO) == SB_DEBUG_INFO_INJECT;
}

bool sb_removes_debug_info(const struct sb_settings *settings, struct sb_driver_traits traits,
                           const struct sb_shader *shader)
{
    uint32_t choice = sb_setting(settings, SB_SETTING_DRIVER_DEBUG_INFO);
    if (choice == SB_DEBUG_INFO_KEEP || choice == SB_DEBUG_INFO_STRIP)
        return choice == SB_DEBUG_INFO_STRIP;
    /* A debug module's debug info goes down only by injection; the question is about the module's
     * own. */
    if (shader->stripped && choice != SB_DEBUG_INFO_INJECT)
        shader = shader->stripped;
    SB_EACH (import, shader->module.imports)
        if (import->set == SB_SET_SHADER_DEBUG_INFO &&
            (!traits.non_semantic || import->version > traits.newest_debug_info))
            return true;
    /* Vulkan has no extension for the older sets, and lavapipe refuses a module that imports one.
     */
    if (sb_imports_any(&shader->module,
                       1U << SB_SET_OPENCL_DEBUG_INFO | 1U << SB_SET_OLD_DEBUG_INFO))
        return true;
    return sb_has_invalid_debug_info(&shader->findings) ||
           (!traits.forward_references && sb_debug_info_needs_relaxed(&shader->module));
}

/* Breaks count even where they are not reported, since they are then removed. */
static struct sb_plan_options asked_sites(const struct sb_settings *settings)
{
    return (struct sb_plan_options){
        .breaks = true,
        .prints = sb_setting(settings, SB_SETTING_PRINTF),
        .covers = sb_setting(settings, SB_SETTING_COVERAGE),
        .breakpoints = settings->breakpoints,
        .catching = {settings->checks,
                     .suspects_all = sb_setting(settings, SB_SETTING_ORIGINS) == SB_ORIGINS_ALL}};
}

bool sb_concerns_pipelines(const struct sb_settings *settings, const struct sb_shader *shader)
{
    struct sb_plan_options asked = asked_sites(settings);
    return sb_may_have_sites(shader, &asked) ||
           sb_has_debug_constant(shader, sb_constant_rule(settings)) ||
           /* A debugger may yet set a breakpoint in it. */
           sb_is_controlled(settings) || (settings->traces && settings->traces->count) ||
           *sb_shipped(shader)->replaced;
}

static bool request_concerns(struct sb_arena *arena, const struct sb_trace_request *request,
                             const struct sb_shader *shader, const struct sb_entry_point *entry)
{
    if (request->is_of_pixel && entry->model != SpvExecutionModelFragment)
        return false;
    return !request->glob ||
           sb_glob_matches_shader(arena, request->glob, shader, entry) == (*request->glob != '!');
}

uint64_t sb_trace_requests_for(struct sb_arena *arena, const struct sb_settings *settings,
                               const struct sb_shader *shader, const struct sb_entry_point *entry)
{
    uint64_t wanted = settings->traces ? settings->traces->wanted : 0;
    uint64_t mask = 0;
    for (uint32_t number = 0; number < SB_MAX_TRACE_REQUESTS; number++)
        SB_EACH (each, shader->module.entry_points)
            if (wanted >> number & 1 && (!entry || each == entry) &&
                request_concerns(arena, &settings->traces->items[number], shader, each))
                mask |= UINT64_C(1) << number;
    return mask;
}

struct sb_policy sb_policy(struct sb_arena *arena, const struct sb_settings *settings,
                           struct sb_driver_traits traits, const struct sb_shader *shader,
                           const struct sb_entry_point *entry)
{
    static const enum sb_constant_value constants[] = {
        [SB_DEBUGGING_ON] = SB_CONSTANT_TRUE,
        [SB_DEBUGGING_OFF] = SB_CONSTANT_FALSE,
        [SB_DEBUGGING_APP] = SB_CONSTANT_KEEP,
        [SB_DEBUGGING_LIVE] = SB_CONSTANT_FALSE,
    };
    bool chosen = sb_is_chosen(arena, settings, shader, entry);
    bool reports = chosen && reports_breaks(settings);
    struct sb_rewrite_options rewrite = {
        .constant =
            chosen ? constants[sb_setting(settings, SB_SETTING_DEBUGGING)] : SB_CONSTANT_FALSE,
        .constant_rule = sb_constant_rule(settings),
        .remove_breaks = !reports || !traits.non_semantic || shader->findings.invalid_breaks,
        .remove_debug_info = sb_removes_debug_info(settings, traits, shader),
        .fix_positions = traits.has_variants,
        .inject_debug_module = sb_injects_debug_module(settings, shader),
    };
    struct sb_plan_options plan = chosen ? asked_sites(settings) : (struct sb_plan_options){0};
    plan.breaks = reports;
    plan.locals = sb_setting(settings, SB_SETTING_LOCALS) != SB_LOCALS_FALSE;
    plan.samples = sb_setting(settings, SB_SETTING_SAMPLES);
    plan.printf_lines = sb_setting(settings, SB_SETTING_PRINTF_LINES);
    plan.constant_rule = rewrite.constant_rule;
    plan.needs_uniform_lengths = traits.needs_uniform_lengths;
    plan.scatters_stores = traits.scatters_stores;
    plan.avoids_loops = traits.limits_loops;
    plan.driver_runs_spirv_opt = traits.runs_spirv_opt;
    plan.avoids_barriers = traits.waits_at_barriers;
    if (chosen) {
        plan.breakpoints = sb_breakpoints_of(settings);
        uint32_t steps = sb_setting(settings, SB_SETTING_TRACE_STEPS);
        if (settings->traces)
            plan.tracing = (struct sb_trace_options){
                settings->traces->items, sb_trace_requests_for(arena, settings, shader, entry),
                steps < 2 ? 2 : steps};
        plan.control.is_on = plan.control.can_pause = sb_is_controlled(settings);
        plan.control.is_live = sb_is_live(settings);
        plan.control.anchors_reads = traits.ignores_volatile && !traits.waits_at_barriers;
        plan.control.gates_breaks =
            sb_is_live(settings) && sb_setting(settings, SB_SETTING_BREAKS) == SB_AUTO;
    }
    return (struct sb_policy){rewrite, plan};
}

bool sb_is_reported(const struct sb_settings *settings, enum sb_severity severity)
{
    uint32_t check = sb_setting(settings, SB_SETTING_CHECK);
    return check == SB_CHECK_NOTE || (check == SB_CHECK_WARNING && severity >= SB_WARNING) ||
           (check == SB_CHECK_ERROR && severity == SB_ERROR);
}
