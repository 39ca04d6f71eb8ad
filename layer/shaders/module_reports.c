#include "layer/shaders/module_reports.h"

#include "layer/settings/policy.h"
#include "spirv/debuginfo/build_id.h"

#include <string.h>
#include <xxhash.h>

#define MODULE_SEED 0x30d /* keeps these keys of `said` apart from its others */

struct job {
    struct sb_arena arena;
    struct sb_device *device;
    const struct sb_shader *shader;
};

static void report(void *context)
{
    struct job *job = context;
    const struct sb_shader *shader = job->shader;
    struct sb_instance *instance = job->device->instance;
    const struct sb_settings *settings = &instance->settings;
    const struct sb_setting_value *globs = &settings->values[SB_SETTING_SHADERS];
    SB_ARRAY(const char *) matched = {0};
    for (size_t i = 0; i < globs->list.count; i++) {
        if (!sb_glob_matches_shader(&job->arena, globs->list.items[i], shader, NULL))
            continue;
        if (settings->settled_globs)
            settings->settled_globs[i] = true;
        SB_PUSH(&job->arena, matched, globs->list.items[i]);
    }
    if (shader->sites.count && !globs->list.count && !settings->breakpoints.count)
        return;
    struct sb_module_event event = {
        shader, {matched.items, matched.count}, sb_is_chosen(&job->arena, settings, shader, NULL)};
    struct sb_event whole = {SB_EVENT_MODULE, .module = event};
    sb_log_to_file(&instance->outlets, sb_now(job->device), &whole);
    /* It explains a breakpoint that is never placed. */
    if (sb_detail_of(&shader->module) < SB_DETAIL_LINES)
        sb_log_for_debugger(&instance->outlets, sb_now(job->device), &whole);
}

void sb_report_module(struct sb_device *device, const struct sb_shader *shader)
{
    const struct sb_settings *settings = &device->instance->settings;
    device->instance->has_seen_modules = true;
    if (!settings->values[SB_SETTING_SHADERS].list.count &&
        !settings->values[SB_SETTING_LOG].text && !device->control_block)
        return;
    if (!sb_map_first_time(&device->said,
                           XXH3_64bits_withSeed(shader->hash, strlen(shader->hash), MODULE_SEED)))
        return;
    struct job job = {.device = device, .shader = shader};
    if (!sb_arena_run(&job.arena, report, &job))
        sb_report_lost_track(device);
    sb_arena_free(&job.arena);
}

void sb_report_unmatched_globs(struct sb_instance *instance)
{
    const struct sb_settings *settings = &instance->settings;
    const struct sb_setting_value *globs = &settings->values[SB_SETTING_SHADERS];
    if (!instance->has_seen_modules || !settings->settled_globs)
        return;
    for (size_t i = 0; i < globs->list.count; i++)
        if (!atomic_exchange(&settings->settled_globs[i], true))
            sb_report(&instance->outlets, SB_NO_DEVICE,
                      &(struct sb_event){SB_EVENT_UNMATCHED_GLOB, .glob = globs->list.items[i]});
}
