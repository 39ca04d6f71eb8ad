#include "layer/shaders/code.h"

#include "layer/settings/policy.h"
#include "layer/shaders/folders.h"
#include "layer/shaders/module_reports.h"
#include "layer/shaders/symbols.h"
#include "spirv/check/check.h"
#include "spirv/debuginfo/build_id.h"

#include <stdlib.h>
#include <xxhash.h>

#define SHIELDING_SEED 0x5e1d /* keeps these keys of `said` apart from its others */

static bool is_wanted(const struct sb_settings *settings, const struct sb_finding *finding)
{
    return sb_is_reported(settings, sb_rule_severity(finding->rule)) &&
           (finding->rule != SB_RULE_PRINTF_FORMAT || sb_setting(settings, SB_SETTING_PRINTF));
}

static void report_findings(struct sb_device *device, const struct sb_shader *shader)
{
    if (!shader->findings.list.count ||
        !sb_map_first_time(&device->said, strtoull(shader->hash, NULL, 16)))
        return;
    bool any_reported = false;
    SB_EACH (finding, shader->findings.list) {
        if (!is_wanted(&device->instance->settings, finding))
            continue;
        sb_report(&device->instance->outlets, sb_now(device),
                  &(struct sb_event){SB_EVENT_FINDING, .finding = {shader->hash, finding, NULL}});
        any_reported = true;
    }
    if (!shader->readable && !any_reported)
        sb_report_shader(device, &(struct sb_shader_event){
                                     .shader = shader,
                                     .reason = shader->findings.list.items->message,
                                 });
}

struct shielding {
    struct sb_arena arena;
    struct sb_device *device;
    const struct sb_shader *shader;
};

static void say_shielded(void *context)
{
    struct shielding *job = context;
    const struct sb_shader *shader = job->shader;
    const char *message = sb_format(
        &job->arena,
        "driver_debug_info: the debug info of shader %s does not go down to the driver "
        "and other tools, since spirv-val may reject its %s. Reports still use it, and "
        "driver_debug_info=keep sends it down. This is said once for each kind of "
        "instruction",
        shader->hash, sb_shielding_cause(&job->arena, &shader->module, &shader->findings));
    sb_report(&job->device->instance->outlets, sb_now(job->device),
              &(struct sb_event){SB_EVENT_SETTING_NOTE, .setting = message});
}

/* For debug info that is removed though no reported finding objects to it. */
static void report_shielding(struct sb_device *device, const struct sb_shader *shader)
{
    const struct sb_settings *settings = &device->instance->settings;
    const struct sb_inst *cause = shader->findings.first_shielded;
    uint32_t choice = sb_setting(settings, SB_SETTING_DRIVER_DEBUG_INFO);
    if (!cause || choice == SB_DEBUG_INFO_KEEP || choice == SB_DEBUG_INFO_STRIP ||
        !sb_is_reported(settings, SB_WARNING))
        return;
    SB_EACH (finding, shader->findings.list)
        if (sb_rule_severity(finding->rule) == SB_ERROR ||
            (is_wanted(settings, finding) && finding->word == sb_offset(&shader->module, cause)))
            return;
    /* A compiler writes the same thing into every shader. */
    uint32_t kind = sb_word(cause, 4);
    if (!sb_map_first_time(&device->said, XXH3_64bits_withSeed(&kind, sizeof kind, SHIELDING_SEED)))
        return;
    struct shielding job = {.device = device, .shader = shader};
    if (!sb_arena_run(&job.arena, say_shielded, &job))
        sb_report_lost_track(device);
    sb_arena_free(&job.arena);
}

static bool may_change(const struct sb_device *device, const struct sb_shader *shader)
{
    const struct sb_settings *settings = &device->instance->settings;
    return shader->readable && (device->variants || sb_concerns_pipelines(settings, shader) ||
                                sb_injects_debug_module(settings, shader) ||
                                sb_removes_debug_info(settings, device->traits, shader));
}

struct sb_code *sb_read_code(struct sb_device *device, const void *words, size_t bytes)
{
    device->shaders->has_seen_any = true;
    struct sb_shader *shader = sb_shader_read(words, bytes);
    struct sb_code *code = shader ? malloc(sizeof *code) : NULL;
    if (code) {
        sb_dump(device, shader, words, bytes);
        shader = sb_with_replacement(device, shader);
        report_findings(device, shader);
    } else {
        sb_report_lost_track(device);
    }
    if (code && shader->readable) {
        report_shielding(device, shader);
        shader = sb_with_symbols(device, shader);
        sb_report_module(device, shader);
    }
    if (!code || !may_change(device, shader)) {
        sb_shader_free(shader);
        free(code);
        return NULL;
    }
    bool needs_symbols = shader->sites.count &&
                         !device->instance->settings.values[SB_SETTING_SYMBOLS].list.count &&
                         sb_detail_of(&shader->module) < SB_DETAIL_LINES;
    *code = (struct sb_code){1, shader, .needs_symbols = needs_symbols};
    return code;
}

struct sb_code *sb_retain_code(struct sb_code *code)
{
    code->references++;
    return code;
}

void sb_release_code(struct sb_code *code)
{
    if (code && --code->references == 0) {
        sb_shader_free(code->shader);
        free(code);
    }
}

struct plain_job {
    struct sb_arena *arena;
    const struct sb_device *device;
    const struct sb_shader *shader;
    struct sb_words words;
};

static void rewrite_plain(void *context)
{
    struct plain_job *job = context;
    struct sb_policy policy = sb_policy(job->arena, &job->device->instance->settings,
                                        job->device->traits, job->shader, NULL);
    job->words = sb_rewrite(job->arena, job->shader, &policy.rewrite);
}

struct sb_words sb_plain_words(struct sb_arena *arena, struct sb_device *device,
                               const struct sb_code *code)
{
    struct plain_job job = {arena, device, code->shader, {0}};
    if (!sb_arena_run(arena, rewrite_plain, &job))
        sb_report_shader(
            device, &(struct sb_shader_event){.shader = code->shader, .reason = arena->failure});
    return job.words;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateShaderModule(VkDevice device,
                                                     const VkShaderModuleCreateInfo *pCreateInfo,
                                                     const VkAllocationCallbacks *pAllocator,
                                                     VkShaderModule *pShaderModule)
{
    struct sb_device *self = sb_device_of(device);
    /* Findings go out first: the driver may crash on what they are about. */
    struct sb_code *code = sb_read_code(self, pCreateInfo->pCode, pCreateInfo->codeSize);
    if (!code)
        return self->next.CreateShaderModule(device, pCreateInfo, pAllocator, pShaderModule);

    struct sb_arena arena = {0};
    struct sb_words words = sb_plain_words(&arena, self, code);
    VkShaderModuleCreateInfo info = *pCreateInfo;
    info.pCode = words.items;
    info.codeSize = words.count * sizeof *words.items;
    VkResult result = self->next.CreateShaderModule(device, words.count ? &info : pCreateInfo,
                                                    pAllocator, pShaderModule);
    sb_arena_free(&arena);
    if (result == VK_SUCCESS &&
        (self->variants || sb_concerns_pipelines(&self->instance->settings, code->shader))) {
        if (sb_map_put(&self->shaders->modules, SB_KEY(*pShaderModule), code))
            return result;
        sb_report_lost_track(self);
    } else if (result != VK_SUCCESS && words.count) {
        result = self->next.CreateShaderModule(device, pCreateInfo, pAllocator, pShaderModule);
        if (result == VK_SUCCESS)
            sb_report_shader(self, &(struct sb_shader_event){.shader = code->shader,
                                                             .reason = SB_DRIVER_REFUSED});
    }
    sb_release_code(code);
    return result; /* NOLINT(clang-analyzer-unix.Malloc): that was the only reference */
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyShaderModule(VkDevice device, VkShaderModule shaderModule,
                                                  const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    sb_release_code(sb_map_take(&self->shaders->modules, SB_KEY(shaderModule)));
    self->next.DestroyShaderModule(device, shaderModule, pAllocator);
}
