#include "layer/pipelines/keeping.h"

#include "layer/common/chain.h"
#include "layer/pipelines/pipeline_info.h"
#include "layer/settings/trace_requests.h"
#include "layer/shaders/identifiers.h"
#include "layer/variants/deep_copy.h"
#include "layer/variants/held_objects.h"

#include <stdlib.h>

#define EXECUTION_SET "it may be put in an execution set"

struct keeping {
    struct sb_device *device;
    struct sb_recipe *recipe;
    const void *infos;
    uint32_t count;
};

size_t sb_recipe_info_size(const struct sb_recipe *recipe)
{
    return sb_is_of_shader_objects(recipe) ? sizeof(VkShaderCreateInfoEXT)
                                           : sb_pipeline_info_size(recipe->type);
}

static void refuse_if(const struct keeping *keeping, bool condition, const char *reason)
{
    if (condition)
        sb_arena_fail(&keeping->recipe->arena, reason);
}

static void hold(const struct keeping *keeping, enum sb_held_kind kind, uint64_t handle)
{
    struct sb_recipe *recipe = keeping->recipe;
    if (!handle)
        return;
    SB_RESERVE(&recipe->arena, recipe->held, 1);
    struct sb_held *held = sb_hold(keeping->device, kind, handle);
    refuse_if(keeping, !held, "the layer has no record of its layout or its render pass");
    recipe->held.items[recipe->held.count++] = held;
}

static void keep_shader_object(const struct keeping *keeping, VkShaderCreateInfoEXT *info)
{
    refuse_if(keeping, info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT, "it is made from a binary");
    refuse_if(keeping, info->flags & VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT, EXECUTION_SET);
    sb_copy_deeply(&keeping->recipe->arena, info);
    for (uint32_t i = 0; info->pSetLayouts && i < info->setLayoutCount; i++)
        hold(keeping, SB_HELD_SET_LAYOUT, SB_KEY(info->pSetLayouts[i]));
}

static void keep_libraries(const struct keeping *keeping, const struct sb_pipeline_info *info)
{
    struct sb_recipe *recipe = keeping->recipe;
    struct sb_variants *variants = keeping->device->variants;
    struct sb_pipeline_handles libraries = sb_pipeline_libraries(info);
    SB_RESERVE(&recipe->arena, recipe->libraries, libraries.count);
    SB_EACH (handle, libraries) {
        const struct sb_member *library = sb_map_get(&variants->pipelines, SB_KEY(*handle));
        if (!library)
            sb_arena_fail(&recipe->arena, "one of its libraries cannot be");
        sb_lock(&variants->lock);
        library->recipe->users++;
        recipe->form.lacks_pausing |= library->recipe->form.lacks_pausing;
        for (size_t i = 0; i < SB_MAX_BREAKPOINTS; i++)
            recipe->form.lacks[i] |= library->recipe->form.lacks[i];
        recipe->form.fired += library->recipe->form.fired;
        recipe->form.traces |= library->recipe->form.traces;
        sb_unlock(&variants->lock);
        recipe->libraries.items[recipe->libraries.count++] = library->recipe;
        recipe->matters |= library->recipe->matters;
    }
}

static void keep_pipeline(const struct keeping *keeping, struct sb_pipeline_info *info)
{
    struct sb_arena *arena = &keeping->recipe->arena;
    VkPipelineCreateFlags2 flags = sb_pipeline_flags(info);
    VkGraphicsPipelineCreateInfo *graphics =
        info->sType == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO ? (void *)info : NULL;
    refuse_if(keeping, !graphics && info->sType != VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
              "shader binding tables hold the handles of its groups");
    refuse_if(keeping,
              flags & (VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT |
                       VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_NV),
              EXECUTION_SET);
    refuse_if(keeping,
              sb_pipeline_binaries(info) || flags & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR,
              "it is made from binaries, or saves them");
    struct sb_stages stages = sb_own_stages(arena, info);
    SB_EACH (stage, stages) {
        refuse_if(keeping, sb_identifier_of(stage), "it is made from a module identifier");
        stage->module = VK_NULL_HANDLE;
    }
    if (graphics && !stages.count) {
        graphics->stageCount = 0;
        graphics->pStages = NULL;
    }
    sb_copy_deeply(arena, info);
    sb_clear_pipeline_flags(arena, info,
                            VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                                VK_PIPELINE_CREATE_DERIVATIVE_BIT);
    keeping->recipe->is_library = flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
    hold(keeping, SB_HELD_LAYOUT, SB_KEY(sb_pipeline_layout(info)));
    hold(keeping, SB_HELD_RENDER_PASS, graphics ? SB_KEY(graphics->renderPass) : 0);
    keep_libraries(keeping, info);
}

static void keep(void *context)
{
    const struct keeping *keeping = context;
    struct sb_recipe *recipe = keeping->recipe;
    size_t size = sb_recipe_info_size(recipe);
    recipe->infos = sb_copy(&recipe->arena, keeping->infos, keeping->count, size);
    for (uint32_t i = 0; i < keeping->count; i++) {
        SB_PUSH(&recipe->arena, recipe->members, (struct sb_member){.recipe = recipe});
        void *info = recipe->infos + i * size;
        if (sb_is_of_shader_objects(recipe))
            keep_shader_object(keeping, info);
        else
            keep_pipeline(keeping, info);
    }
}

struct sb_recipe *sb_new_recipe(struct sb_device *device, const void *infos, uint32_t count,
                                const char **obstacle)
{
    *obstacle = device->variants->obstacle;
    struct sb_recipe *recipe = *obstacle ? NULL : sb_new_named(sizeof *recipe, 0);
    if (!recipe) {
        *obstacle = *obstacle ? *obstacle : "the layer ran out of memory";
        return NULL;
    }
    recipe->type = *(const VkStructureType *)infos;
    recipe->users = 1;
    for (size_t i = sb_breakpoints_of(&device->instance->settings).count; i < SB_MAX_BREAKPOINTS;
         i++)
        recipe->form.lacks[i] = true;
    if (sb_arena_run(&recipe->arena, keep, &(struct keeping){device, recipe, infos, count}))
        return recipe;
    *obstacle = recipe->arena.failure;
    sb_release_recipe(device, recipe);
    return NULL;
}

static void make_room_for_code(void *context)
{
    struct sb_recipe *recipe = context;
    SB_RESERVE(&recipe->arena, recipe->codes, 1);
}

bool sb_add_code(struct sb_recipe *recipe, struct sb_code *code)
{
    if (!sb_arena_run(&recipe->arena, make_room_for_code, recipe))
        return false;
    recipe->codes.items[recipe->codes.count++] = sb_retain_code(code);
    return true;
}

void sb_release_recipe(struct sb_device *device, struct sb_recipe *recipe)
{
    if (!recipe)
        return;
    sb_lock(&device->variants->lock);
    bool is_unused = --recipe->users == 0;
    sb_unlock(&device->variants->lock);
    if (!is_unused)
        return;
    SB_EACH (member, recipe->members)
        free(member->name);
    SB_EACH (code, recipe->codes)
        sb_release_code(*code);
    SB_EACH (library, recipe->libraries)
        sb_release_recipe(device, *library);
    SB_EACH (held, recipe->held)
        sb_let_go(device, *held);
    sb_arena_free(&recipe->arena);
    sb_release_named(&recipe->memory);
}

size_t sb_count_fired(const struct sb_recipe *recipe)
{
    size_t count = 0;
    SB_EACH (code, recipe->codes)
        count += (*code)->has_fired;
    SB_EACH (library, recipe->libraries)
        count += sb_count_fired(*library);
    return count;
}

struct asking {
    struct sb_arena arena;
    const struct sb_settings *settings;
    const struct sb_recipe *recipe;
    uint64_t traces;
};

static void add_traces(struct asking *asking, const struct sb_recipe *recipe)
{
    SB_EACH (code, recipe->codes)
        asking->traces |=
            sb_trace_requests_for(&asking->arena, asking->settings, (*code)->shader, NULL);
    SB_EACH (library, recipe->libraries)
        add_traces(asking, *library);
}

static void ask_for_traces(void *asking)
{
    add_traces(asking, ((const struct asking *)asking)->recipe);
}

uint64_t sb_traces_of_recipe(const struct sb_settings *settings, const struct sb_recipe *recipe)
{
    struct asking asking = {.settings = settings, recipe};
    bool is_known = sb_arena_run(&asking.arena, ask_for_traces, &asking);
    sb_arena_free(&asking.arena);
    return is_known ? asking.traces : recipe->form.traces;
}

bool sb_recipe_has_place(const struct sb_recipe *recipe, struct sb_breakpoint *breakpoint)
{
    SB_EACH (code, recipe->codes)
        if (sb_has_place_of((*code)->shader, (struct sb_breakpoints){breakpoint, .count = 1}))
            return true;
    SB_EACH (library, recipe->libraries)
        if (sb_recipe_has_place(*library, breakpoint))
            return true;
    return false;
}
