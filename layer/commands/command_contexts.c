#include "layer/commands/command_contexts.h"

#include "layer/contexts/push_layouts.h"

static uint32_t words_of(const struct sb_watch *watch)
{
    return (uint32_t)watch->plan.sites.count * SB_COMMAND_WORDS;
}

/* With no use, the pipeline may still be watched. */
static struct sb_push_binding binding_of(struct sb_device *device, struct sb_map *records,
                                         uint64_t handle, const struct sb_use *use)
{
    struct sb_pipeline *pipeline = use ? use->pipeline : sb_map_get(records, handle);
    const struct sb_pushed_stage *stage = pipeline ? NULL : sb_find_stray(device->pushing, handle);
    struct sb_push_binding binding = {0};
    for (size_t n = 0; pipeline && n <= pipeline->libraries.count; n++)
        for (const struct sb_watch *watch = sb_part_of(pipeline, n)->watches; watch;
             watch = watch->next) {
            if (!watch->pushed.layout)
                continue;
            const struct sb_command_counting *counting = &watch->plan.by_command;
            stage = &watch->pushed;
            binding.is_split = counting->is_split;
            binding.words =
                (counting->is_split ? binding.words : counting->first_word) + words_of(watch);
        }
    if (stage) {
        binding.layout = stage->layout;
        binding.stages = sb_stages_at(stage->layout, device->pushing->offset);
        binding.table = stage->table;
    }
    return binding;
}

void sb_note_pushed_pipeline(struct sb_command_buffer *buffer, enum sb_bind_point point,
                             VkPipeline pipeline)
{
    struct sb_recording_state *state = &buffer->state;
    struct sb_device *device = buffer->device;
    state->pushes.bound[point] = binding_of(device, &device->watches->pipelines, SB_KEY(pipeline),
                                            sb_use_before(state, state->use_after[point]));
    if (point == SB_BIND_GRAPHICS)
        state->pushes.pushed_objects = 0;
}

void sb_note_pushed_object(struct sb_command_buffer *buffer, VkShaderStageFlagBits stage,
                           VkShaderEXT shader)
{
    struct sb_push_state *pushes = &buffer->state.pushes;
    struct sb_device *device = buffer->device;
    struct sb_push_binding own =
        binding_of(device, &device->watches->shader_objects, SB_KEY(shader), NULL);
    if (stage == VK_SHADER_STAGE_COMPUTE_BIT)
        pushes->bound[SB_BIND_COMPUTE] = own;
    if (stage == VK_SHADER_STAGE_COMPUTE_BIT || !stage || stage >= 1U << SB_OBJECT_STAGES)
        return;
    pushes->objects[SB_LOWEST_BIT(stage)] = own;
    pushes->pushed_objects = (pushes->pushed_objects & ~stage) | (own.layout ? stage : 0);
    /* All that are bound together have the same ranges. */
    struct sb_push_binding sum = {0};
    for (uint32_t stages = pushes->pushed_objects; stages; stages &= stages - 1) {
        const struct sb_push_binding *each = &pushes->objects[SB_LOWEST_BIT(stages)];
        sum = (struct sb_push_binding){each->layout, each->stages, sum.words + each->words,
                                       .is_split = true};
    }
    pushes->bound[SB_BIND_GRAPHICS] = sum;
}

/* Its stages lie in a row from `word` on, in the order in which command_hits.c visits them. Returns
 * where they end. */
static uint32_t fill_header(volatile uint32_t *header, struct sb_pipeline *pipeline, uint32_t word)
{
    for (size_t n = 0; n <= pipeline->libraries.count; n++)
        for (const struct sb_watch *watch = sb_part_of(pipeline, n)->watches; watch;
             watch = watch->next)
            if (watch->plan.by_command.is_split) {
                header[watch->plan.by_command.first_word] = word;
                word += words_of(watch);
            }
    return word;
}

/* `uses` are places as `use_after` holds them. */
static VkDeviceAddress new_split_context(struct sb_command_buffer *buffer, const size_t *uses,
                                         size_t count)
{
    const struct sb_recording_state *state = &buffer->state;
    struct sb_command_context *part = sb_add_command_context(
        buffer->device, state->recording, (uint32_t)uses[0] - 1, state->commands - 1,
        SB_SPLIT_STAGES + state->pushes.bound[SB_BIND_GRAPHICS].words);
    if (!part)
        return 0;
    volatile uint32_t *header = part->words;
    part->words += SB_SPLIT_STAGES;
    part->counted += SB_SPLIT_STAGES / SB_COMMAND_WORDS;
    uint32_t word = SB_SPLIT_STAGES;
    for (size_t i = 0; part && i < count; i++) {
        uint32_t end = fill_header(header, sb_use_before(state, uses[i])->pipeline, word);
        if (i + 1 < count)
            part =
                sb_share_command_context(state->recording, (uint32_t)uses[i + 1] - 1, end - word);
        word = end;
    }
    return part ? part->address : 0;
}

static VkDeviceAddress new_context(struct sb_command_buffer *buffer, enum sb_bind_point point)
{
    const struct sb_recording_state *state = &buffer->state;
    const struct sb_push_binding *bound = &state->pushes.bound[point];
    if (!bound->is_split) {
        const struct sb_command_context *context =
            state->use_after[point] ? sb_add_command_context(buffer->device, state->recording,
                                                             (uint32_t)state->use_after[point] - 1,
                                                             state->commands - 1, bound->words)
                                    : NULL;
        return context ? context->address : 0;
    }
    size_t uses[SB_OBJECT_STAGES] = {state->use_after[point]};
    size_t count = !state->pushes.pushed_objects;
    for (uint32_t stages = state->pushes.pushed_objects; stages; stages &= stages - 1)
        uses[count++] = state->object_use_after[SB_LOWEST_BIT(stages)];
    for (size_t i = 0; i < count; i++)
        if (!uses[i])
            return 0;
    return new_split_context(buffer, uses, count);
}

VkDeviceAddress sb_new_context(struct sb_command_buffer *buffer, enum sb_bind_point point)
{
    VkDeviceAddress address = new_context(buffer, point);
    if (!address)
        sb_report_fallback(buffer->device, "there is no memory for a command's counters");
    return address;
}
