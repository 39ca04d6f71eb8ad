/* The hooks of commands that are recorded. They run once per draw, so they do as little as can be.
 */
#include "layer/commands/command_buffers.h"

#include <string.h>

struct target {
    struct sb_command_buffer *buffer; /* NULL if the layer has lost track of it */
    const struct sb_device_commands *next;
};

static struct target target_of(VkCommandBuffer handle)
{
    struct sb_command_buffer *buffer = sb_buffer_of(handle);
    return (struct target){buffer, &(buffer ? buffer->device : sb_device_of(handle))->next};
}

/* Starts a use with no commands yet, and keeps its place in `use_after`. `pipeline` is NULL for one
 * that is not watched. */
static void start_use(struct sb_command_buffer *buffer, size_t *use_after,
                      struct sb_pipeline *pipeline)
{
    struct sb_recording_state *state = &buffer->state;
    bool added =
        pipeline && sb_add_use(&state->recording,
                               &(struct sb_use){pipeline, &buffer->named, .labels = state->labels});
    if (pipeline && !added)
        sb_report_lost_track(buffer->device);
    *use_after = added ? state->recording->uses.count : 0;
}

static void count_command(struct sb_command_buffer *buffer, size_t *use_after)
{
    const struct sb_use *use = sb_use_before(&buffer->state, *use_after);
    if (use && !sb_has_present_labels(&buffer->state, use))
        start_use(buffer, use_after, use->pipeline);
    sb_count_in(&buffer->state, sb_use_before(&buffer->state, *use_after));
}

void sb_note_action(struct sb_command_buffer *buffer, enum sb_bind_point point)
{
    struct sb_recording_state *state = &buffer->state;
    count_command(buffer, &state->use_after[point]);
    if (point == SB_BIND_GRAPHICS)
        for (uint32_t stages = state->watched_objects; stages; stages &= stages - 1)
            count_command(buffer, &state->object_use_after[SB_LOWEST_BIT(stages)]);
    state->commands++;
}

/* Both ways out of the hook are jumps, so it saves no registers. */
#define DEFINE_ACTION(name, point, parameters, arguments)                                          \
    static SB_NOINLINE void slow_##name parameters                                                 \
    {                                                                                              \
        struct target target = target_of(commandBuffer);                                           \
        if (target.buffer)                                                                         \
            sb_note_action(target.buffer, point);                                                  \
        target.next->name arguments;                                                               \
    }                                                                                              \
    VKAPI_ATTR void VKAPI_CALL sb_##name parameters                                                \
    {                                                                                              \
        struct sb_command_buffer *seated = sb_seated_buffer(commandBuffer);                        \
        if (seated && sb_note_action_quickly(&seated->state, point))                               \
            seated->device->next.name arguments;                                                   \
        else                                                                                       \
            slow_##name arguments;                                                                 \
    }
SB_ACTION_COMMANDS(DEFINE_ACTION)

VKAPI_ATTR VkResult VKAPI_CALL sb_BeginCommandBuffer(VkCommandBuffer commandBuffer,
                                                     const VkCommandBufferBeginInfo *pBeginInfo)
{
    struct target target = target_of(commandBuffer);
    if (target.buffer)
        sb_reset_recording(target.buffer);
    if (target.buffer && target.buffer->device->variants) {
        sb_tend_variants(target.buffer->device);
        target.buffer->state.forms.generation = target.buffer->device->variants->generation;
    }
    return target.next->BeginCommandBuffer(commandBuffer, pBeginInfo);
}

/* A buffer that only binds may stand between two parts of a render pass, where no barrier may. */
static bool runs_watched_work(const struct sb_command_buffer *buffer)
{
    const struct sb_recording *recording = buffer->state.recording;
    if (!recording)
        return false;
    SB_EACH (use, recording->uses)
        if (use->count)
            return true;
    return recording->has_unseen_commands || buffer->device->has_unknown_actions;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_EndCommandBuffer(VkCommandBuffer commandBuffer)
{
    struct target target = target_of(commandBuffer);
    const struct sb_command_buffer *buffer = target.buffer;
    /* A fence alone does not make shader writes visible to the host. No barrier may follow a
     * suspended render pass, so that one's is left to the buffer which resumes it. */
    if (buffer && buffer->is_primary && !buffer->state.suspends &&
        (runs_watched_work(buffer) || buffer->state.resumes)) {
        const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                         VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
        target.next->CmdPipelineBarrier(commandBuffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                        VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                                        NULL);
    }
    return target.next->EndCommandBuffer(commandBuffer);
}

static inline bool can_go_on(const struct sb_recording_state *state,
                             const struct sb_recent_bind *recent, VkPipeline handle,
                             unsigned version)
{
    return recent->handle == handle && recent->version == version &&
           (!recent->use_after ||
            sb_has_present_labels(state, sb_use_before(state, recent->use_after)));
}

static void bind_pipeline(struct sb_command_buffer *buffer, enum sb_bind_point point,
                          VkPipeline handle)
{
    struct sb_recording_state *state = &buffer->state;
    struct sb_map *pipelines = &buffer->device->watches->pipelines;
    unsigned version = sb_map_version(pipelines);
    struct sb_recent_bind *recent =
        state->recent_binds[sb_hash_key(SB_KEY(handle), SB_RECENT_BIND_BITS)];
    if (can_go_on(state, &recent[0], handle, version)) {
        state->use_after[point] = recent[0].use_after;
    } else if (can_go_on(state, &recent[1], handle, version)) {
        state->use_after[point] = recent[1].use_after;
    } else {
        struct sb_pipeline *pipeline =
            buffer->device->watches->count ? sb_map_get(pipelines, SB_KEY(handle)) : NULL;
        start_use(buffer, &state->use_after[point], pipeline);
        /* A use that found no memory must not mark its pipeline as unwatched. */
        if (!pipeline || state->use_after[point]) {
            recent[1] = recent[0];
            recent[0] = (struct sb_recent_bind){handle, version, (uint32_t)state->use_after[point]};
        }
    }
    /* A pipeline unbinds all shader objects of its bind point, and any of those unbinds it. */
    if (point == SB_BIND_GRAPHICS)
        state->watched_objects = 0;
}

static void bind_shader_object(struct sb_command_buffer *buffer, VkShaderStageFlagBits stage,
                               VkShaderEXT shader)
{
    struct sb_recording_state *state = &buffer->state;
    struct sb_pipeline *object =
        sb_map_get(&buffer->device->watches->shader_objects, SB_KEY(shader));
    bool is_compute = stage == VK_SHADER_STAGE_COMPUTE_BIT;
    if (is_compute) {
        start_use(buffer, &state->use_after[SB_BIND_COMPUTE], object);
    } else if (stage && stage < 1U << SB_OBJECT_STAGES) {
        state->use_after[SB_BIND_GRAPHICS] = 0;
        start_use(buffer, &state->object_use_after[SB_LOWEST_BIT(stage)], object);
        state->watched_objects = (state->watched_objects & ~stage) | (object ? stage : 0);
    }
}

static uint64_t form_of(struct sb_command_buffer *buffer, VkObjectType type, uint64_t handle)
{
    struct sb_device *device = buffer->device;
    return sb_form_to_bind(device, &buffer->state.forms, sb_members_of(device->variants, type),
                           handle);
}

static SB_ALWAYS_INLINE VkPipeline bind_form(VkCommandBuffer handle, VkPipelineBindPoint point,
                                             VkPipeline pipeline)
{
    struct target target = target_of(handle);
    if (target.buffer && target.buffer->device->variants) {
        uint64_t form = form_of(target.buffer, VK_OBJECT_TYPE_PIPELINE, SB_KEY(pipeline));
        memcpy(&pipeline, &form, sizeof form);
    }
    if (target.buffer)
        bind_pipeline(target.buffer, sb_bind_point_of(point), pipeline);
    target.next->CmdBindPipeline(handle, point, pipeline);
    return pipeline;
}

VkPipeline sb_bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    return bind_form(handle, point, pipeline);
}

VKAPI_ATTR void VKAPI_CALL sb_CmdBindPipeline(VkCommandBuffer commandBuffer,
                                              VkPipelineBindPoint pipelineBindPoint,
                                              VkPipeline pipeline)
{
    bind_form(commandBuffer, pipelineBindPoint, pipeline);
}

void sb_bind_shaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                     const VkShaderEXT *shaders, VkShaderEXT *bound)
{
    struct target target = target_of(handle);
    struct sb_command_buffer *buffer = target.buffer;
    for (uint32_t i = 0; i < count; i++) {
        bound[i] = shaders ? shaders[i] : VK_NULL_HANDLE;
        if (buffer && buffer->device->variants)
            memcpy(&bound[i],
                   &(uint64_t){form_of(buffer, VK_OBJECT_TYPE_SHADER_EXT, SB_KEY(bound[i]))},
                   sizeof(uint64_t));
        if (buffer && buffer->device->watches->count)
            bind_shader_object(buffer, stages[i], bound[i]);
    }
    target.next->CmdBindShadersEXT(handle, count, stages, shaders ? bound : NULL);
}

VKAPI_ATTR void VKAPI_CALL sb_CmdBindShadersEXT(VkCommandBuffer commandBuffer, uint32_t stageCount,
                                                const VkShaderStageFlagBits *pStages,
                                                const VkShaderEXT *pShaders)
{
    VkShaderEXT bound[SB_MAX_BOUND_SHADERS];
    if (stageCount <= SB_MAX_BOUND_SHADERS)
        sb_bind_shaders(commandBuffer, stageCount, pStages, pShaders, bound);
    else
        target_of(commandBuffer)
            .next->CmdBindShadersEXT(commandBuffer, stageCount, pStages, pShaders);
}

static const struct sb_device_commands *note_rendering(VkCommandBuffer handle,
                                                       VkRenderingFlags flags)
{
    struct target target = target_of(handle);
    if (target.buffer) {
        struct sb_recording_state *state = &target.buffer->state;
        state->has_rendering = true;
        state->resumes |= (flags & VK_RENDERING_RESUMING_BIT) != 0;
        state->suspends = flags & VK_RENDERING_SUSPENDING_BIT;
    }
    return target.next;
}

VKAPI_ATTR void VKAPI_CALL sb_CmdBeginRendering(VkCommandBuffer commandBuffer,
                                                const VkRenderingInfo *pRenderingInfo)
{
    note_rendering(commandBuffer, pRenderingInfo->flags)
        ->CmdBeginRendering(commandBuffer, pRenderingInfo);
}

VKAPI_ATTR void VKAPI_CALL sb_CmdBeginRenderingKHR(VkCommandBuffer commandBuffer,
                                                   const VkRenderingInfo *pRenderingInfo)
{
    note_rendering(commandBuffer, pRenderingInfo->flags)
        ->CmdBeginRenderingKHR(commandBuffer, pRenderingInfo);
}

VKAPI_ATTR void VKAPI_CALL sb_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer commandBuffer,
                                                         const VkDebugUtilsLabelEXT *pLabelInfo)
{
    struct target target = target_of(commandBuffer);
    if (target.buffer)
        sb_push_label(&target.buffer->state.labels, pLabelInfo->pLabelName, pLabelInfo->color);
    target.next->CmdBeginDebugUtilsLabelEXT(commandBuffer, pLabelInfo);
}

VKAPI_ATTR void VKAPI_CALL sb_CmdEndDebugUtilsLabelEXT(VkCommandBuffer commandBuffer)
{
    struct target target = target_of(commandBuffer);
    if (target.buffer)
        sb_pop_label(&target.buffer->state.labels);
    target.next->CmdEndDebugUtilsLabelEXT(commandBuffer);
}

static void take_in_uses(struct sb_command_buffer *primary, struct sb_recording *secondary)
{
    struct sb_recording_state *state = &primary->state;
    uint32_t first_use = state->recording ? (uint32_t)state->recording->uses.count : 0;
    bool has_all = true;
    SB_EACH (own, secondary->uses) {
        struct sb_use use = *own;
        use.labels = sb_share_labels(&state->labels);
        sb_continue_labels(&use.labels, &own->labels);
        if (sb_add_use(&state->recording, &use))
            state->recording->has_unseen_commands |= secondary->has_unseen_commands;
        else
            has_all = false;
        sb_release_labels(&use.labels);
    }
    if (!has_all || !sb_add_execution(state->recording, first_use, secondary))
        sb_report_lost_track(primary->device);
}

static void take_in_secondary(struct sb_command_buffer *primary,
                              const struct sb_recording_state *secondary)
{
    struct sb_recording_state *state = &primary->state;
    if (secondary->recording)
        take_in_uses(primary, secondary->recording);
    sb_take_in_forms(&state->forms, &secondary->forms);
    /* Push constants are undefined now. So are the bindings, but to keep those costs nothing, and
     * covers an application that relies on its driver to keep them too. */
    state->pushes.shadow_count = 0;
    sb_continue_labels(&state->labels, &secondary->labels);
    if (secondary->has_rendering) {
        state->has_rendering = true;
        state->resumes |= secondary->resumes;
        state->suspends = secondary->suspends;
    }
}

VKAPI_ATTR void VKAPI_CALL sb_CmdExecuteCommands(VkCommandBuffer commandBuffer,
                                                 uint32_t commandBufferCount,
                                                 const VkCommandBuffer *pCommandBuffers)
{
    struct target target = target_of(commandBuffer);
    for (uint32_t i = 0; target.buffer && i < commandBufferCount; i++) {
        const struct sb_command_buffer *secondary = target_of(pCommandBuffers[i]).buffer;
        if (secondary)
            take_in_secondary(target.buffer, &secondary->state);
    }
    target.next->CmdExecuteCommands(commandBuffer, commandBufferCount, pCommandBuffers);
}

/* The pipelines of an execution set need no bind, so there may be no recording yet. Only
 * a primary may select. */
static void note_selection(struct sb_command_buffer *buffer)
{
    struct sb_recording *recording = sb_start_recording(&buffer->state.recording);
    if (recording)
        recording->selects_pipelines = recording->has_unseen_commands = true;
    else
        sb_report_lost_track(buffer->device);
}

static const struct sb_device_commands *note_generated(VkCommandBuffer handle, bool selects)
{
    struct target target = target_of(handle);
    if (target.buffer && selects)
        note_selection(target.buffer);
    if (target.buffer && target.buffer->state.recording)
        target.buffer->state.recording->has_unseen_commands = true;
    return target.next;
}

VKAPI_ATTR void VKAPI_CALL
sb_CmdExecuteGeneratedCommandsEXT(VkCommandBuffer commandBuffer, VkBool32 isPreprocessed,
                                  const VkGeneratedCommandsInfoEXT *pGeneratedCommandsInfo)
{
    note_generated(commandBuffer, pGeneratedCommandsInfo->indirectExecutionSet != VK_NULL_HANDLE)
        ->CmdExecuteGeneratedCommandsEXT(commandBuffer, isPreprocessed, pGeneratedCommandsInfo);
}

VKAPI_ATTR void VKAPI_CALL
sb_CmdExecuteGeneratedCommandsNV(VkCommandBuffer commandBuffer, VkBool32 isPreprocessed,
                                 const VkGeneratedCommandsInfoNV *pGeneratedCommandsInfo)
{
    note_generated(commandBuffer, false)
        ->CmdExecuteGeneratedCommandsNV(commandBuffer, isPreprocessed, pGeneratedCommandsInfo);
}
