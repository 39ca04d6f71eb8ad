#include "layer/common/chain.h"

#include "generated/vulkan_tables.h"

#include <string.h>
#include <vulkan/vk_layer.h>

const void *sb_find_struct(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

static size_t struct_size(VkStructureType type)
{
#define SIZE(structure_type, name) {structure_type, sizeof(name)},
    static const struct {
        VkStructureType type;
        uint32_t size;
    } sizes[] = {SIZE(VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VkLayerDeviceCreateInfo)
                     SB_CHAINED_STRUCTS(SIZE)};
    for (size_t i = 0; i < SB_COUNT(sizes); i++)
        if (sizes[i].type == type)
            return sizes[i].size;
    return 0;
}

void *sb_edit_struct(struct sb_arena *arena, const void **chain, VkStructureType type)
{
    VkBaseOutStructure *first = NULL;
    VkBaseOutStructure **slot = &first;
    for (const VkBaseInStructure *link = *chain; link; link = link->pNext) {
        size_t size = struct_size(link->sType);
        if (!size)
            return NULL;
        VkBaseOutStructure *copy = *slot = sb_copy(arena, link, 1, size);
        if (copy->sType == type) {
            *chain = first;
            return copy;
        }
        slot = &copy->pNext;
    }
    return NULL;
}

bool sb_lists_name(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

void sb_add_name(struct sb_arena *arena, const char *const **names, uint32_t *count,
                 const char *name)
{
    if (sb_lists_name(*names, *count, name))
        return;
    const char **longer = sb_alloc(arena, (size_t)*count + 1, sizeof *longer);
    for (uint32_t i = 0; i < *count; i++)
        longer[i] = (*names)[i];
    longer[(*count)++] = name;
    *names = longer;
}
