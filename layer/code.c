#include "layer/code.h"

#include "layer/policy.h"
#include "layer/symbols.h"

#include <stdlib.h>

bool sb_is_reported(const struct sb_settings *settings, enum sb_severity severity)
{
    uint32_t check = sb_setting(settings, SB_SETTING_CHECK);
    return check == SB_CHECK_NOTE || (check == SB_CHECK_WARNING && severity >= SB_WARNING) ||
           (check == SB_CHECK_ERROR && severity == SB_ERROR);
}

static void report_findings(struct sb_device *device, const struct sb_shader *shader)
{
    if (!shader->findings.list.count ||
        !sb_map_first_time(&device->said, strtoull(shader->hash, NULL, 16)))
        return;
    bool any_reported = false;
    SB_EACH (finding, shader->findings.list) {
        if (!sb_is_reported(&device->instance->settings, sb_rule_severity(finding->rule)))
            continue;
        sb_report(&device->instance->outlets, device->number,
                  &(struct sb_event){SB_EVENT_FINDING, .finding = {shader->hash, finding, NULL}});
        any_reported = true;
    }
    if (!shader->readable && !any_reported)
        sb_report_shader(device, &(struct sb_shader_event){
                                     .shader = shader,
                                     .reason = shader->findings.list.items->message,
                                 });
}

bool sb_concerns_pipelines(const struct sb_settings *settings, const struct sb_shader *shader)
{
    return shader->sites.count || sb_has_debug_constant(shader, sb_constant_rule(settings)) ||
           (shader->prints.count && sb_setting(settings, SB_SETTING_PRINTF)) ||
           sb_has_file_of(shader, settings->breakpoints) ||
           /* A debugger may yet set a breakpoint in it. */
           (sb_is_steered(settings) && shader->sources.list.count);
}

static bool may_change(const struct sb_device *device, const struct sb_shader *shader)
{
    const struct sb_settings *settings = &device->instance->settings;
    return shader->readable &&
           (sb_concerns_pipelines(settings, shader) || sb_injects_twin(settings, shader) ||
            sb_removes_debug_info(settings, device->intake, shader));
}

struct sb_code *sb_read_code(struct sb_device *device, const void *words, size_t bytes)
{
    device->has_seen_shaders = true;
    struct sb_shader *shader = sb_shader_read(words, bytes);
    struct sb_code *code = shader ? malloc(sizeof *code) : NULL;
    if (code)
        report_findings(device, shader);
    else
        sb_report_lost_track(device);
    if (code)
        shader = sb_with_symbols(device, shader);
    if (!code || !may_change(device, shader)) {
        sb_shader_free(shader);
        free(code);
        return NULL;
    }
    *code = (struct sb_code){1, shader};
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
                                        job->device->intake, job->shader, NULL);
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
    if (result == VK_SUCCESS && sb_concerns_pipelines(&self->instance->settings, code->shader)) {
        if (sb_map_put(&self->modules, SB_KEY(*pShaderModule), code))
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
    sb_release_code(sb_map_take(&self->modules, SB_KEY(shaderModule)));
    self->next.DestroyShaderModule(device, shaderModule, pAllocator);
}
