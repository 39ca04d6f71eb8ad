#include "layer/contexts/pushing.h"

#include "layer/common/chain.h"

#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

static const char *find_obstacle(const struct sb_physical_device *physical,
                                 const VkDeviceCreateInfo *info)
{
#define ENABLES(name, why)                                                                         \
    {                                                                                              \
        name, "the application enables " name ", " why                                             \
    }
    static const struct {
        const char *name, *obstacle;
    } unsafe[] = {
        ENABLES("VK_NV_device_generated_commands", "whose commands go by unseen"),
        ENABLES("VK_AMDX_shader_enqueue", "whose commands go by unseen"),
        ENABLES("VK_HUAWEI_subpass_shading", "whose commands go by unseen"),
        ENABLES("VK_ARM_data_graph", "whose pipelines are not told from others"),
        ENABLES("VK_NV_command_buffer_inheritance", "which shares push constants among buffers"),
        ENABLES("VK_NV_per_stage_descriptor_set", "whose layouts need no handle"),
        ENABLES("VK_NV_push_constant_bank", "which has other kinds of push constants"),
    };
#define ITEM(name) name,
    static const char *const known[] = {SB_DEVICE_EXTENSIONS(ITEM)};

    for (size_t i = 0; i < SB_COUNT(unsafe); i++)
        if (sb_lists_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                          unsafe[i].name))
            return unsafe[i].obstacle;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (!sb_lists_name(known, SB_COUNT(known), info->ppEnabledExtensionNames[i]))
            return "the application enables an extension that is newer than shaderbreak";
    if (VK_API_VERSION_MINOR(physical->usable_version) >
            VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE) ||
        VK_API_VERSION_MAJOR(physical->usable_version) > 1)
        return "the application uses a version of Vulkan that is newer than shaderbreak";
    return NULL;
}

static VkShaderStageFlags stages_of(const VkDeviceCreateInfo *info)
{
    const VkShaderStageFlags meshes = VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    const VkShaderStageFlags rays =
        VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
        VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
        VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;
    const struct {
        const char *extension;
        VkShaderStageFlags stages;
    } added[] = {{VK_EXT_MESH_SHADER_EXTENSION_NAME, meshes},
                 {VK_NV_MESH_SHADER_EXTENSION_NAME, meshes},
                 {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, rays},
                 {VK_NV_RAY_TRACING_EXTENSION_NAME, rays}};
    VkShaderStageFlags stages = VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT;
    for (size_t i = 0; i < SB_COUNT(added); i++)
        if (sb_lists_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                          added[i].extension))
            stages |= added[i].stages;
    return stages;
}

bool sb_wants_commands(const struct sb_instance *instance)
{
    return sb_setting(&instance->settings, SB_SETTING_ATTRIBUTION) == SB_BY_COMMAND;
}

/* Under debugger control a shader holds the control block's address in any case. */
bool sb_wants_pushing(const struct sb_instance *instance)
{
    return sb_wants_commands(instance) ||
           (sb_setting(&instance->settings, SB_SETTING_ADDRESSING) == SB_PUSHED &&
            !sb_is_controlled(&instance->settings));
}

void sb_start_pushing(struct sb_device *device, const struct sb_physical_device *physical,
                      const VkDeviceCreateInfo *info)
{
    if (!sb_can_report(device))
        return;
    device->pushing_obstacle = find_obstacle(physical, info);
    if (device->pushing_obstacle || !sb_wants_pushing(device->instance))
        return;
    device->pushing = malloc(sizeof *device->pushing);
    if (!device->pushing) {
        device->pushing_obstacle = "the layer ran out of memory";
        return;
    }
    uint32_t limit = physical->properties.limits.maxPushConstantsSize & ~3U;
    *device->pushing = (struct sb_pushing){limit - (uint32_t)sizeof(VkDeviceAddress),
                                           sb_lists_name(info->ppEnabledExtensionNames,
                                                         info->enabledExtensionCount,
                                                         VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME),
                                           stages_of(info), .lock.rank = SB_RANK_PUSHING};
}

void sb_stop_pushing(struct sb_device *device)
{
    if (!device->pushing)
        return;
    while (sb_map_take_any(&device->pushing->layouts))
        ;
    struct sb_push_layout *layout;
    struct sb_push_layout *later;
    LL_FOREACH_SAFE (device->pushing->distinct_layouts, layout, later) {
        device->next.DestroyPipelineLayout(device->handle, layout->handle, NULL);
        free(layout);
    }
    free(device->pushing);
}

void sb_report_fallback(struct sb_device *device, const char *reason)
{
    char message[256];
    (void)snprintf(message, sizeof message, "%s where %s",
                   sb_wants_commands(device->instance)
                       ? "attribution=command falls back to pipeline"
                       : "addressing=pushed falls back to baked",
                   reason);
    sb_report_setting_once(device, message);
}

void sb_add_stray(struct sb_pushing *pushing, uint64_t pipeline, struct sb_pushed_stage *stage)
{
    sb_lock(&pushing->lock);
    stage->stray = pipeline;
    stage->next = pushing->strays;
    pushing->strays = stage;
    sb_unlock(&pushing->lock);
}

static const struct sb_pushed_stage *visit_stray(struct sb_pushing *pushing, uint64_t pipeline,
                                                 bool forget)
{
    if (!pushing->strays || !pipeline)
        return NULL;
    sb_lock(&pushing->lock);
    struct sb_pushed_stage *stage = pushing->strays;
    while (stage && stage->stray != pipeline)
        stage = stage->next;
    if (stage && forget)
        stage->stray = 0;
    sb_unlock(&pushing->lock);
    return stage;
}

const struct sb_pushed_stage *sb_find_stray(struct sb_pushing *pushing, uint64_t pipeline)
{
    return visit_stray(pushing, pipeline, false);
}

void sb_forget_stray(struct sb_pushing *pushing, uint64_t pipeline)
{
    visit_stray(pushing, pipeline, true);
}
