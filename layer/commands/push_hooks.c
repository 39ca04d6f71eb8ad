#include "layer/commands/push_hooks.h"

#include "layer/commands/command_buffers.h"
#include "layer/commands/command_contexts.h"
#include "layer/contexts/generated_ranges.h"
#include "layer/contexts/push_layouts.h"

#include <string.h>

/* NULL on a device that does not push. On one that does, every command buffer has its record. */
static inline struct sb_command_buffer *pushing_buffer(VkCommandBuffer handle)
{
    struct sb_command_buffer *buffer = sb_buffer_of(handle);
    return buffer && buffer->device->pushing ? buffer : NULL;
}

static VKAPI_ATTR void VKAPI_CALL sb_pushing_CmdBindPipeline(VkCommandBuffer handle,
                                                             VkPipelineBindPoint point,
                                                             VkPipeline pipeline)
{
    pipeline = sb_bind_pipeline(handle, point, pipeline);
    struct sb_command_buffer *buffer = pushing_buffer(handle);
    if (buffer)
        sb_note_pushed_pipeline(buffer, sb_bind_point_of(point), pipeline);
}

static VKAPI_ATTR void VKAPI_CALL sb_pushing_CmdBindShadersEXT(VkCommandBuffer handle,
                                                               uint32_t count,
                                                               const VkShaderStageFlagBits *stages,
                                                               const VkShaderEXT *shaders)
{
    struct sb_command_buffer *buffer = pushing_buffer(handle);
    if (!buffer || count > SB_MAX_BOUND_SHADERS) {
        sb_CmdBindShadersEXT(handle, count, stages, shaders);
        return;
    }
    VkShaderEXT bound[SB_MAX_BOUND_SHADERS];
    sb_bind_shaders(handle, count, stages, shaders, bound);
    for (uint32_t i = 0; i < count; i++)
        sb_note_pushed_object(buffer, stages[i], bound[i]);
}

/* What is bound gets the address, or else the application's own values back. */
static SB_ALWAYS_INLINE void push_address(VkCommandBuffer handle, struct sb_command_buffer *buffer,
                                          const struct sb_push_binding *bound,
                                          VkDeviceAddress address)
{
    struct sb_push_state *state = &buffer->state.pushes;
    PFN_vkCmdPushConstants push = buffer->device->next.CmdPushConstants;
    if (bound->layout) {
        const uint32_t halves[] = {(uint32_t)address, (uint32_t)(address >> 32)};
        push(handle, bound->layout->handle, bound->stages, buffer->device->pushing->offset,
             sizeof halves, halves);
    } else if (state->has_overwritten) {
        for (const struct sb_shadow *shadow = buffer->shadows;
             shadow < buffer->shadows + state->shadow_count; shadow++)
            push(handle, shadow->layout->handle, shadow->stages, shadow->offset,
                 sizeof shadow->value, &shadow->value);
    }
    state->has_overwritten = bound->layout != NULL;
}

static void prepare_action(VkCommandBuffer handle, struct sb_command_buffer *buffer,
                           enum sb_bind_point point)
{
    if (!sb_note_action_quickly(&buffer->state, point))
        sb_note_action(buffer, point);
    const struct sb_push_binding *bound = &buffer->state.pushes.bound[point];
    push_address(handle, buffer, bound,
                 bound->layout && !bound->table ? sb_new_context(buffer, point) : bound->table);
}

/* Commands that the device generates are counted in their pipeline's own context. */
static void prepare_generated(VkCommandBuffer handle, const VkGeneratedCommandsInfoEXT *info)
{
    const VkShaderStageFlags graphics =
        VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    struct sb_command_buffer *buffer = pushing_buffer(handle);
    if (!buffer)
        return;
    enum sb_bind_point point = info->shaderStages & VK_SHADER_STAGE_COMPUTE_BIT ? SB_BIND_COMPUTE
                               : info->shaderStages & graphics                  ? SB_BIND_GRAPHICS
                                                                                : SB_BIND_OTHER;
    const struct sb_push_binding *bound = &buffer->state.pushes.bound[point];
    push_address(handle, buffer, bound, bound->table);
}

static VKAPI_ATTR void VKAPI_CALL sb_pushing_CmdExecuteGeneratedCommandsEXT(
    VkCommandBuffer handle, VkBool32 is_preprocessed, const VkGeneratedCommandsInfoEXT *info)
{
    prepare_generated(handle, info);
    sb_CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
}

static VKAPI_ATTR void VKAPI_CALL sb_pushing_CmdPreprocessGeneratedCommandsEXT(
    VkCommandBuffer handle, const VkGeneratedCommandsInfoEXT *info, VkCommandBuffer state)
{
    prepare_generated(state, info);
    sb_device_of(handle)->next.CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

/* These end the life of push constants, and putting ours back would end theirs. */
#define DEFINE_HEAP_COMMAND(name, Info)                                                            \
    static VKAPI_ATTR void VKAPI_CALL sb_pushing_##name(VkCommandBuffer handle, const Info *info)  \
    {                                                                                              \
        struct sb_command_buffer *buffer = pushing_buffer(handle);                                 \
        if (buffer)                                                                                \
            buffer->state.pushes.shadow_count = 0;                                                 \
        (buffer ? buffer->device : sb_device_of(handle))->next.name(handle, info);                 \
    }
DEFINE_HEAP_COMMAND(CmdBindResourceHeapEXT, VkBindHeapInfoEXT)
DEFINE_HEAP_COMMAND(CmdBindSamplerHeapEXT, VkBindHeapInfoEXT)
DEFINE_HEAP_COMMAND(CmdPushDataEXT, VkPushDataInfoEXT)

#define DEFINE_ACTION(name, point, parameters, arguments)                                          \
    static VKAPI_ATTR void VKAPI_CALL sb_pushing_##name parameters                                 \
    {                                                                                              \
        struct sb_command_buffer *pushing = pushing_buffer(commandBuffer);                         \
        if (pushing) {                                                                             \
            prepare_action(commandBuffer, pushing, point);                                         \
            pushing->device->next.name arguments;                                                  \
        } else {                                                                                   \
            sb_##name arguments;                                                                   \
        }                                                                                          \
    }
SB_ACTION_COMMANDS(DEFINE_ACTION)

static void add_shadow(struct sb_command_buffer *buffer, struct sb_shadow added)
{
    struct sb_push_state *state = &buffer->state.pushes;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->shadow_count; i++) {
        struct sb_shadow shadow = buffer->shadows[i];
        if (shadow.offset == added.offset)
            shadow.current_for &= ~added.stages;
        if (shadow.current_for)
            buffer->shadows[kept++] = shadow;
    }
    if (added.stages)
        buffer->shadows[kept++] = added;
    state->shadow_count = kept;
}

static inline const struct sb_push_layout *layout_of(struct sb_command_buffer *buffer,
                                                     VkPipelineLayout handle)
{
    struct sb_map *layouts = &buffer->device->pushing->layouts;
    struct sb_push_state *state = &buffer->state.pushes;
    unsigned version = sb_map_version(layouts);
    if (state->last_push.handle != handle || state->last_push.version != version) {
        state->last_push.handle = handle;
        state->last_push.version = version;
        state->last_push.layout = sb_map_get(layouts, SB_KEY(handle));
    }
    return state->last_push.layout;
}

/* Gives the push the stages that the extended ranges call for. Returns who takes it next. */
static SB_ALWAYS_INLINE const struct sb_device_commands *note_push(VkCommandBuffer handle,
                                                                   VkPushConstantsInfo *push)
{
    struct sb_command_buffer *buffer = pushing_buffer(handle);
    if (!buffer)
        return &sb_device_of(handle)->next;
    struct sb_pushing *pushing = buffer->device->pushing;
    const struct sb_push_layout *layout = layout_of(buffer, push->layout);
    if (layout && !layout->owns_top)
        push->stageFlags |= sb_stages_at(layout, push->offset);
    for (uint32_t half = 0; layout && layout->owns_top && half < SB_ADDRESS_WORDS; half++) {
        struct sb_shadow shadow = {layout, push->stageFlags, push->stageFlags,
                                   .offset = pushing->offset + 4 * half};
        if (shadow.offset < push->offset ||
            shadow.offset - push->offset + sizeof shadow.value > push->size)
            continue;
        memcpy(&shadow.value, (const char *)push->pValues + (shadow.offset - push->offset),
               sizeof shadow.value);
        add_shadow(buffer, shadow);
    }
    return &buffer->device->next;
}

static VKAPI_ATTR void VKAPI_CALL sb_pushing_CmdPushConstants(VkCommandBuffer handle,
                                                              VkPipelineLayout layout,
                                                              VkShaderStageFlags stages,
                                                              uint32_t offset, uint32_t size,
                                                              const void *values)
{
    VkPushConstantsInfo push = {
        .layout = layout, .stageFlags = stages, .offset = offset, .size = size, .pValues = values};
    const struct sb_device_commands *next = note_push(handle, &push);
    next->CmdPushConstants(handle, layout, push.stageFlags, offset, size, values);
}

static VKAPI_ATTR void VKAPI_CALL sb_pushing_CmdPushConstants2(VkCommandBuffer handle,
                                                               const VkPushConstantsInfo *info)
{
    VkPushConstantsInfo push = *info;
    note_push(handle, &push)->CmdPushConstants2(handle, &push);
}

static VKAPI_ATTR void VKAPI_CALL sb_pushing_CmdPushConstants2KHR(VkCommandBuffer handle,
                                                                  const VkPushConstantsInfo *info)
{
    VkPushConstantsInfo push = *info;
    note_push(handle, &push)->CmdPushConstants2KHR(handle, &push);
}

#define OTHER_HOOKS(X)                                                                             \
    X(CmdBindResourceHeapEXT)                                                                      \
    X(CmdBindSamplerHeapEXT)                                                                       \
    X(CmdBindShadersEXT)                                                                           \
    X(CmdExecuteGeneratedCommandsEXT)                                                              \
    X(CmdPreprocessGeneratedCommandsEXT)                                                           \
    X(CmdPushDataEXT)                                                                              \
    X(CreateIndirectCommandsLayoutEXT)                                                             \
    X(CmdBindPipeline)                                                                             \
    X(CmdPushConstants)                                                                            \
    X(CmdPushConstants2)                                                                           \
    X(CmdPushConstants2KHR)                                                                        \
    X(CreatePipelineLayout)                                                                        \
    X(DestroyPipelineLayout)

PFN_vkVoidFunction sb_find_push_hook(const char *name)
{
#define HOOK(...)                                                                                  \
    {SB_COMMAND_NAME(__VA_ARGS__), (PFN_vkVoidFunction)SB_NAMED(sb_pushing_, __VA_ARGS__)},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {OTHER_HOOKS(HOOK) SB_ACTION_COMMANDS(HOOK)};
    for (size_t i = 0; i < SB_COUNT(hooks); i++)
        if (strcmp(hooks[i].name, name) == 0)
            return hooks[i].function;
    return NULL;
}
