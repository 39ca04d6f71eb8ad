#include "layer/variants/binding.h"

#include "layer/variants/recipe.h"

#include <stdlib.h>

#define RECENT_FORMS 8

/* It has a reference to the memory of both. */
struct sb_bound_form {
    struct sb_recipe *recipe;
    struct sb_variant *variant; /* NULL for the application's own */
};

/* With no memory for the note, the references stay for good. */
static void note(struct sb_bound_forms *bound, struct sb_bound_form form)
{
    sb_retain_named(&form.recipe->memory);
    if (form.variant)
        sb_retain_named(&form.variant->memory);
    if (bound->list.count == bound->list.capacity) {
        size_t capacity = 2 * bound->list.capacity + RECENT_FORMS;
        struct sb_bound_form *items = realloc(bound->list.items, capacity * sizeof *items);
        if (!items)
            return;
        bound->list.items = items;
        bound->list.capacity = capacity;
    }
    bound->list.items[bound->list.count++] = form;
}

static struct sb_variant *choose(struct sb_variants *variants, struct sb_bound_forms *bound,
                                 struct sb_recipe *recipe)
{
    for (size_t i = bound->list.count; i && bound->list.count - i < RECENT_FORMS; i--)
        if (bound->list.items[i - 1].recipe == recipe)
            return bound->list.items[i - 1].variant;
    if (!recipe->newest) {
        note(bound, (struct sb_bound_form){recipe, NULL});
        return NULL;
    }
    sb_lock(&variants->lock);
    struct sb_variant *variant = recipe->variants;
    while (variant && variant->generation > bound->generation)
        variant = variant->next;
    note(bound, (struct sb_bound_form){recipe, variant});
    sb_unlock(&variants->lock);
    return variant;
}

uint64_t sb_form_to_bind(struct sb_device *device, struct sb_bound_forms *bound,
                         struct sb_map *members, uint64_t handle)
{
    const struct sb_member *member = sb_map_get(members, handle);
    const struct sb_variant *variant =
        member ? choose(device->variants, bound, member->recipe) : NULL;
    return variant ? variant->handles[member - member->recipe->members.items] : handle;
}

void sb_take_in_forms(struct sb_bound_forms *primary, const struct sb_bound_forms *secondary)
{
    SB_EACH (form, secondary->list)
        note(primary, *form);
}

static bool is_replaced(const struct sb_bound_form *form)
{
    return form->recipe->newest > (form->variant ? form->variant->generation : 0);
}

void sb_note_submitted_forms(struct sb_device *device, struct sb_bound_forms *bound)
{
    bool is_stale = false;
    if (device->variants->generation)
        SB_EACH (form, bound->list)
            is_stale |= is_replaced(form);
    /* Once is only a frame that was recorded a moment too early. */
    if (is_stale && ++bound->stale_submissions == 2)
        sb_report_setting_once(
            device, "a command buffer that was recorded earlier still runs the old form of a "
                    "pipeline. New breakpoints, pauses and the variables of locals=lazy reach it "
                    "only when the application records it again");
}

void sb_release_forms(struct sb_device *device, struct sb_bound_forms *bound)
{
    SB_EACH (form, bound->list) {
        bool may_retire = form->variant && is_replaced(form);
        if (form->variant)
            sb_release_named(&form->variant->memory);
        sb_release_named(&form->recipe->memory);
        if (may_retire)
            device->variants->has_chores = true;
    }
    free(bound->list.items);
}
