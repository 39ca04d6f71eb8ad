#include "layer/pipelines/rebuild.h"

#include "layer/common/chain.h"
#include "layer/pipelines/create.h"
#include "layer/pipelines/keeping.h"
#include "layer/queue/completion.h"

/* One call of the driver. */
struct sb_variant_step {
    struct sb_creation creation;
    VkResult result;
    uint64_t *handles;
};

struct building {
    struct sb_device *device;
    struct sb_variant *variant;
};

/* The application's libraries may be gone, so all are made anew. */
static const uint64_t *build(const struct building *building, const struct sb_recipe *recipe)
{
    struct sb_variant *variant = building->variant;
    struct sb_arena *arena = &variant->arena;
    uint32_t count = (uint32_t)recipe->members.count;
    VkBaseInStructure *infos = sb_copy(arena, recipe->infos, count, sb_recipe_info_size(recipe));
    if (recipe->libraries.count) {
        uint64_t *libraries = sb_alloc(arena, recipe->libraries.count, sizeof *libraries);
        for (size_t i = 0; i < recipe->libraries.count; i++)
            libraries[i] = *build(building, recipe->libraries.items[i]);
        VkPipelineLibraryCreateInfoKHR *linked =
            sb_edit_struct(arena, (const void **)&infos->pNext,
                           VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
        if (!linked)
            sb_arena_fail(arena, "its chain cannot be edited");
        linked->pLibraries = (const void *)libraries;
    }
    const struct sb_push_layout **layouts = sb_alloc(arena, count, sizeof(struct sb_push_layout *));
    for (uint32_t i = 0; i < count; i++)
        layouts[i] = recipe->members.items[i].push_layout;
    struct sb_variant_step *step = sb_alloc(arena, 1, sizeof *step);
    step->handles = sb_alloc(arena, count, sizeof *step->handles);
    step->creation =
        (struct sb_creation){recipe->type,          building->device,        .count = count,
                             .originals = infos,    .push_layouts = layouts, .recipe = recipe,
                             .form = &variant->form};
    if (sb_is_of_shader_objects(recipe))
        step->creation.shaders = (void *)step->handles;
    else
        step->creation.pipelines = (void *)step->handles;
    SB_PUSH(arena, variant->steps, step);
    step->result = sb_begin_creation(&step->creation, VK_NULL_HANDLE);
    if (step->result != VK_SUCCESS)
        sb_arena_fail(arena, "the driver refused it");
    return step->handles;
}

static void build_all(void *context)
{
    const struct building *building = context;
    building->variant->handles = build(building, building->variant->recipe);
}

void sb_build_variant(struct sb_device *device, struct sb_variant *variant)
{
    sb_arena_run(&variant->arena, build_all, &(struct building){device, variant});
}

bool sb_finish_variant(struct sb_device *device, struct sb_variant *variant)
{
    SB_EACH (step, variant->steps) {
        sb_end_creation(&(*step)->creation, (*step)->result);
        variant->form.lacks_pausing |= (*step)->creation.lacks_pausing;
    }
    if (!variant->handles)
        sb_report_shader(device, &(struct sb_shader_event){
                                     .reason = "a pipeline could not be built again with new "
                                               "breakpoints or variables, and stays as it was"});
    return variant->handles;
}

void sb_destroy_variant(struct sb_device *device, struct sb_variant *variant)
{
    for (size_t i = variant->steps.count; i--;) {
        const struct sb_creation *creation = &variant->steps.items[i]->creation;
        for (uint32_t n = 0; n < creation->count; n++) {
            struct sb_pipeline *record = sb_map_take(sb_records_of(device, variant->recipe),
                                                     variant->steps.items[i]->handles[n]);
            if (record) {
                sb_collect_last(device, record);
                sb_end_pipeline(device, record);
            }
            sb_destroy_made(creation, n);
        }
    }
    sb_arena_free(&variant->arena);
    sb_release_named(&variant->memory);
}
