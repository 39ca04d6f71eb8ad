#include "layer/contexts/descriptor_counts.h"

#include "layer/contexts/push_layouts.h"
#include <stdlib.h>

struct counts {
    size_t count;
    struct sb_descriptor_count items[];
};

static bool counts_descriptors(const struct sb_device *device, VkResult result)
{
    return result == VK_SUCCESS && device->instance->settings.checks >> SB_CATCH_BOUNDS & 1;
}

static struct counts *new_counts(size_t count)
{
    struct counts *counts = calloc(1, sizeof *counts + count * sizeof *counts->items);
    if (counts)
        counts->count = count;
    return counts;
}

/* Without a record, its accesses are counted as unchecked. */
static void keep(struct sb_map *map, uint64_t handle, struct counts *counts)
{
    if (counts && !sb_map_put(map, handle, counts))
        free(counts);
}

/* Returns their number. `to` may be NULL. */
static size_t list_bindings(struct sb_device *device, const VkDescriptorSetLayout *sets,
                            uint32_t count, struct sb_descriptor_count *to)
{
    size_t listed = 0;
    for (uint32_t set = 0; sets && set < count; set++) {
        const struct counts *counts = sb_map_get(&device->layouts->sets, SB_KEY(sets[set]));
        for (size_t i = 0; counts && i < counts->count; i++, listed++)
            if (to)
                to[listed] = (struct sb_descriptor_count){set, counts->items[i].binding,
                                                          counts->items[i].count};
    }
    return listed;
}

struct sb_descriptor_counts sb_counts_of_sets(struct sb_arena *arena, struct sb_device *device,
                                              const VkDescriptorSetLayout *sets, uint32_t count)
{
    struct sb_descriptor_count *items =
        sb_alloc(arena, list_bindings(device, sets, count, NULL), sizeof *items);
    return (struct sb_descriptor_counts){items, list_bindings(device, sets, count, items)};
}

struct sb_descriptor_counts sb_counts_of_layout(struct sb_arena *arena, struct sb_device *device,
                                                VkPipelineLayout layout)
{
    const struct counts *counts = sb_map_get(&device->layouts->pipelines, SB_KEY(layout));
    if (!counts)
        return (struct sb_descriptor_counts){0};
    return (struct sb_descriptor_counts){
        sb_copy(arena, counts->items, counts->count, sizeof *counts->items), counts->count};
}

void sb_free_counted_layouts(struct sb_device *device)
{
    for (void *counts; (counts = sb_map_take_any(&device->layouts->sets)) ||
                       (counts = sb_map_take_any(&device->layouts->pipelines));)
        free(counts);
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateDescriptorSetLayout(
    VkDevice device, const VkDescriptorSetLayoutCreateInfo *pCreateInfo,
    const VkAllocationCallbacks *pAllocator, VkDescriptorSetLayout *pSetLayout)
{
    struct sb_device *self = sb_device_of(device);
    VkResult result =
        self->next.CreateDescriptorSetLayout(device, pCreateInfo, pAllocator, pSetLayout);
    struct counts *counts =
        counts_descriptors(self, result) ? new_counts(pCreateInfo->bindingCount) : NULL;
    if (!counts)
        return result;
    for (size_t i = 0; i < counts->count; i++)
        counts->items[i] = (struct sb_descriptor_count){0, pCreateInfo->pBindings[i].binding,
                                                        pCreateInfo->pBindings[i].descriptorCount};
    qsort(counts->items, counts->count, sizeof *counts->items, sb_compare_bindings);
    keep(&self->layouts->sets, SB_KEY(*pSetLayout), counts);
    return result;
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyDescriptorSetLayout(VkDevice device,
                                                         VkDescriptorSetLayout descriptorSetLayout,
                                                         const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    free(sb_map_take(&self->layouts->sets, SB_KEY(descriptorSetLayout)));
    self->next.DestroyDescriptorSetLayout(device, descriptorSetLayout, pAllocator);
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *pCreateInfo,
                        const VkAllocationCallbacks *pAllocator, VkPipelineLayout *pPipelineLayout)
{
    struct sb_device *self = sb_device_of(device);
    VkResult result =
        sb_pushing_CreatePipelineLayout(device, pCreateInfo, pAllocator, pPipelineLayout);
    if (!counts_descriptors(self, result))
        return result;
    struct counts *counts = new_counts(
        list_bindings(self, pCreateInfo->pSetLayouts, pCreateInfo->setLayoutCount, NULL));
    if (counts)
        list_bindings(self, pCreateInfo->pSetLayouts, pCreateInfo->setLayoutCount, counts->items);
    keep(&self->layouts->pipelines, SB_KEY(*pPipelineLayout), counts);
    return result;
}

VKAPI_ATTR void VKAPI_CALL sb_DestroyPipelineLayout(VkDevice device,
                                                    VkPipelineLayout pipelineLayout,
                                                    const VkAllocationCallbacks *pAllocator)
{
    free(sb_map_take(&sb_device_of(device)->layouts->pipelines, SB_KEY(pipelineLayout)));
    sb_pushing_DestroyPipelineLayout(device, pipelineLayout, pAllocator);
}
