#include "layer/variants/names.h"

#include <stdlib.h>

void sb_name_variant(struct sb_device *device, const struct sb_variant *variant)
{
    const struct sb_recipe *recipe = variant->recipe;
    for (size_t i = 0; i < recipe->members.count; i++) {
        struct sb_pipeline *record = sb_map_get(sb_records_of(device, recipe), variant->handles[i]);
        if (record) {
            record->named.handle = recipe->members.items[i].handle;
            sb_rename(&record->named, recipe->members.items[i].name);
        }
    }
}

void sb_rename_variants(struct sb_device *device, VkObjectType type, uint64_t handle,
                        const char *name)
{
    struct sb_variants *variants = device->variants;
    bool can_have_any = type == VK_OBJECT_TYPE_PIPELINE || type == VK_OBJECT_TYPE_SHADER_EXT;
    struct sb_member *member =
        variants && can_have_any ? sb_map_get(sb_members_of(variants, type), handle) : NULL;
    if (!member)
        return;
    struct sb_named copy = {0};
    sb_rename(&copy, name);
    sb_lock(&variants->lock);
    sb_lock(&device->lock);
    free(member->name);
    member->name = copy.name;
    for (const struct sb_variant *each = member->recipe->variants; each; each = each->next)
        sb_name_variant(device, each);
    sb_unlock(&device->lock);
    sb_unlock(&variants->lock);
}
