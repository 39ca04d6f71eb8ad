#include "layer/pipelines/rebuilds.h"

#include "layer/common/chain.h"
#include "layer/pipelines/keeping.h"
#include "layer/pipelines/rebuild.h"
#include "layer/shaders/breakpoint_states.h"
#include "layer/variants/held_objects.h"
#include "layer/variants/names.h"
#include "os/os.h"

#include <stdlib.h>
#include <utlist.h>

#define IDLE_NANOSECONDS 3600000000000U

/* Deciding. The lock is held. */

static bool needs_variant(struct sb_device *device, const struct sb_recipe *recipe)
{
    const struct sb_form_of_sites *form = &recipe->form;
    if (recipe->is_library || recipe->is_building)
        return false;
    struct sb_breakpoints breakpoints = sb_breakpoints_of(&device->instance->settings);
    for (size_t i = 0; i < breakpoints.count; i++)
        if (form->lacks[i] && !sb_breakpoint_state(device->instance, i).muted &&
            sb_recipe_has_place(recipe, &breakpoints.items[i]))
            return true;
    return (form->lacks_pausing && device->variants->wants_pausing) ||
           sb_count_fired(recipe) > form->fired ||
           sb_traces_of_recipe(&device->instance->settings, recipe) != form->traces;
}

static void order_variant(struct sb_device *device, struct sb_recipe *recipe)
{
    struct sb_variant *variant = sb_new_named(sizeof *variant, 0);
    if (!variant)
        return;
    size_t count = sb_breakpoints_of(&device->instance->settings).count;
    for (size_t i = 0; i < SB_MAX_BREAKPOINTS; i++)
        recipe->form.lacks[i] = i >= count || sb_breakpoint_state(device->instance, i).muted;
    recipe->form.lacks_pausing = false;
    recipe->form.fired = sb_count_fired(recipe);
    recipe->form.traces = sb_traces_of_recipe(&device->instance->settings, recipe);
    recipe->is_building = true;
    recipe->users++;
    variant->recipe = recipe;
    variant->form = recipe->form;
    LL_PREPEND(device->variants->to_build, variant);
}

/* The next to build, or NULL. */
static struct sb_variant *take_order(struct sb_device *device)
{
    struct sb_variants *variants = device->variants;
    if (variants->needs_review)
        for (struct sb_recipe *recipe = variants->recipes; recipe; recipe = recipe->next)
            if (needs_variant(device, recipe))
                order_variant(device, recipe);
    variants->needs_review = false;
    struct sb_variant *variant = variants->to_build;
    if (variant)
        LL_DELETE(variants->to_build, variant);
    return variant;
}

/* False if there was none. It lets go of the lock meanwhile. */
static bool build_one(struct sb_device *device)
{
    struct sb_variants *variants = device->variants;
    struct sb_variant *variant = take_order(device);
    if (!variant)
        return false;
    bool is_wanted = variant->recipe->living && !variants->is_stopping;
    sb_unlock(&variants->lock);
    if (is_wanted)
        sb_build_variant(device, variant);
    sb_lock(&variants->lock);
    LL_PREPEND(variants->built, variant);
    variants->has_chores = true;
    return true;
}

static void run_thread(void *context)
{
    struct sb_device *device = context;
    struct sb_variants *variants = device->variants;
    sb_set_audience(SB_NO_MESSENGERS);
    sb_lock(&variants->lock);
    while (!variants->is_stopping)
        if (!build_one(device))
            sb_await(&variants->wake, &variants->lock, sb_os_nanoseconds() + IDLE_NANOSECONDS);
    sb_unlock(&variants->lock);
}

static void end_thread(struct sb_variants *variants)
{
    sb_lock(&variants->lock);
    bool had_thread = variants->has_thread;
    variants->is_stopping = true;
    variants->has_thread = false;
    sb_wake_all(&variants->wake);
    sb_unlock(&variants->lock);
    if (had_thread)
        sb_join_thread(&variants->thread);
}

static void end_thread_of(void *device)
{
    const struct sb_device *self = device;
    if (self->variants && self->instance->pid == sb_os_pid())
        end_thread(self->variants);
}

/* A compile must not be under way while the driver's own handlers take its compiler apart. */
static void end_threads_at_exit(void)
{
    sb_forget_held_ranks();
    sb_visit_registry(&sb_devices, end_thread_of);
}

static void wake_builder(struct sb_device *device)
{
    struct sb_variants *variants = device->variants;
    if (!variants->has_thread && !variants->builds_in_calls && !variants->is_stopping) {
        variants->has_thread = sb_start_thread(&variants->thread, run_thread, device) == 0;
        if (variants->has_thread)
            (void)atexit(end_threads_at_exit);
    }
    if (variants->has_thread)
        sb_wake_all(&variants->wake);
    else
        variants->has_chores = true;
}

static void review(struct sb_device *device, struct sb_recipe *recipe)
{
    if (!needs_variant(device, recipe))
        return;
    order_variant(device, recipe);
    wake_builder(device);
}

static void review_all(struct sb_device *device)
{
    device->variants->needs_review = true;
    wake_builder(device);
}

void sb_review_variants(struct sb_device *device, bool wants_pausing)
{
    struct sb_variants *variants = device->variants;
    if (!variants)
        return;
    variants->wants_pausing = wants_pausing;
    sb_lock(&variants->lock);
    if (variants->recipes)
        review_all(device);
    sb_unlock(&variants->lock);
}

/* On the application's threads. */

static void destroy_all(struct sb_device *device, struct sb_variant *list)
{
    struct sb_variant *variant;
    struct sb_variant *later;
    LL_FOREACH_SAFE (list, variant, later) {
        struct sb_recipe *recipe = variant->recipe;
        sb_destroy_variant(device, variant);
        sb_release_recipe(device, recipe);
    }
}

static void make_ready(struct sb_device *device, struct sb_variant *variant)
{
    struct sb_variants *variants = device->variants;
    struct sb_recipe *recipe = variant->recipe;
    bool is_useful =
        (variant->steps.count || variant->arena.failure) && sb_finish_variant(device, variant);
    variant->next = NULL;
    sb_lock(&variants->lock);
    recipe->is_building = false;
    recipe->form.lacks_pausing = variant->form.lacks_pausing;
    is_useful &= recipe->living > 0;
    if (is_useful) {
        sb_lock(&device->lock);
        sb_name_variant(device, variant);
        sb_unlock(&device->lock);
        LL_PREPEND(recipe->variants, variant);
        recipe->newest = variant->generation = ++variants->generation;
    }
    if (recipe->living)
        review(device, recipe);
    sb_unlock(&variants->lock);
    if (!is_useful)
        destroy_all(device, variant);
}

/* Those that a newer one has replaced, and that no command buffer has bound. */
static struct sb_variant *take_retired(struct sb_variants *variants)
{
    struct sb_variant *retired = NULL;
    for (struct sb_recipe *recipe = variants->recipes; recipe; recipe = recipe->next) {
        for (struct sb_variant *kept = recipe->variants; kept && kept->next;) {
            struct sb_variant *older = kept->next;
            if (older->memory.references > 1) {
                kept = older;
                continue;
            }
            kept->next = older->next;
            LL_PREPEND(retired, older);
        }
    }
    return retired;
}

static void do_chores(struct sb_device *device)
{
    struct sb_variants *variants = device->variants;
    sb_lock(&variants->lock);
    if (atomic_exchange(&variants->has_fired, false))
        review_all(device);
    while (!variants->has_thread && build_one(device))
        ;
    variants->has_chores = false;
    /* A readback sets both without the lock. */
    if (variants->has_fired)
        variants->has_chores = true;
    struct sb_variant *built = variants->built;
    variants->built = NULL;
    struct sb_variant *retired = take_retired(variants);
    sb_unlock(&variants->lock);
    struct sb_variant *variant;
    struct sb_variant *later;
    LL_FOREACH_SAFE (built, variant, later)
        make_ready(device, variant);
    destroy_all(device, retired);
}

static void end_member(struct sb_device *device, struct sb_recipe *recipe)
{
    struct sb_variants *variants = device->variants;
    struct sb_variant *unused = NULL;
    sb_lock(&variants->lock);
    if (--recipe->living == 0) {
        DL_DELETE(variants->recipes, recipe);
        unused = recipe->variants;
        recipe->variants = NULL;
        recipe->newest = 0;
    }
    sb_unlock(&variants->lock);
    destroy_all(device, unused);
    sb_release_recipe(device, recipe);
}

static void add_recipe(struct sb_device *device, struct sb_recipe *recipe)
{
    struct sb_variants *variants = device->variants;
    struct sb_map *members =
        sb_is_of_shader_objects(recipe) ? &variants->shader_objects : &variants->pipelines;
    size_t added = 0;
    while (added < recipe->members.count &&
           sb_map_put(members, recipe->members.items[added].handle, &recipe->members.items[added]))
        added++;
    if (added < recipe->members.count) {
        while (added--)
            sb_map_take(members, recipe->members.items[added].handle);
        sb_release_recipe(device, recipe);
        sb_report_lost_track(device);
        return;
    }
    sb_lock(&variants->lock);
    recipe->users = recipe->living = added;
    DL_APPEND(variants->recipes, recipe);
    review(device, recipe);
    sb_unlock(&variants->lock);
}

void sb_add_recipes(struct sb_device *device, struct sb_recipe *recipes)
{
    struct sb_recipe *recipe;
    struct sb_recipe *later;
    LL_FOREACH_SAFE (recipes, recipe, later)
        add_recipe(device, recipe);
}

void sb_forget_recipe(struct sb_device *device, VkObjectType type, uint64_t handle)
{
    const struct sb_member *member =
        device->variants ? sb_map_take(sb_members_of(device->variants, type), handle) : NULL;
    if (member)
        end_member(device, member->recipe);
}

static const char *find_obstacle(const VkDeviceCreateInfo *info)
{
    /* Their commands name the bound pipeline, and are sized for it. */
    static const char *const generating[] = {VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME,
                                             VK_NV_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME};
    for (size_t i = 0; i < SB_COUNT(generating); i++)
        if (sb_lists_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                          generating[i]))
            return "its device enables generated commands";
    return NULL;
}

void sb_start_variants(struct sb_device *device, const VkDeviceCreateInfo *info, bool has_allocator)
{
    if (!sb_can_report(device) || !sb_wants_variants(&device->instance->settings))
        return;
    struct sb_variants *variants = device->variants = calloc(1, sizeof *variants);
    if (!variants)
        return;
    device->traits.has_variants = true;
    variants->obstacle = find_obstacle(info);
    variants->builds_in_calls = has_allocator || device->instance->has_allocator;
    variants->do_chores = do_chores;
    variants->lock.rank = SB_RANK_VARIANTS;
}

void sb_stop_variants(struct sb_device *device)
{
    struct sb_variants *variants = device->variants;
    if (!variants)
        return;
    end_thread(variants);
    for (struct sb_member *member; (member = sb_map_take_any(&variants->pipelines)) ||
                                   (member = sb_map_take_any(&variants->shader_objects));)
        end_member(device, member->recipe);
    do_chores(device);
    sb_free_held_objects(device);
}
