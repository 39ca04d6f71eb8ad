#include "layer/contexts/push_layouts.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* Extends each range to the top, and adds one for the remaining stages. False, with the ranges as
 * they were, if the application has the top bytes. `count` is at most SB_MAX_PUSH_RANGES. */
static bool extend(const struct sb_pushing *pushing, const VkPushConstantRange *ranges,
                   uint32_t count, struct sb_push_ranges *extended)
{
    bool has_room = true;
    extended->count = count;
    for (uint32_t i = 0; i < count; i++) {
        extended->items[i] = ranges[i];
        has_room &= (uint64_t)ranges[i].offset + ranges[i].size <= pushing->offset;
    }
    if (!has_room)
        return false;
    VkPushConstantRange rest = {pushing->stages, pushing->offset, sizeof(VkDeviceAddress)};
    SB_EACH (range, *extended) {
        range->size = rest.offset + rest.size - range->offset;
        rest.stageFlags &= ~range->stageFlags;
    }
    if (rest.stageFlags)
        extended->items[extended->count++] = rest;
    return true;
}

static bool are_alike(const struct sb_push_layout *a, const struct sb_push_layout *b)
{
    return !a->has_chain && !b->has_chain && a->flags == b->flags && a->owns_top == b->owns_top &&
           a->ranges.count == b->ranges.count &&
           memcmp(a->ranges.items, b->ranges.items, a->ranges.count * sizeof *a->ranges.items) == 0;
}

static struct sb_push_layout *new_layout(struct sb_device *device,
                                         const struct sb_push_layout *wanted,
                                         VkPipelineLayoutCreateInfo info)
{
    struct sb_push_layout *layout = malloc(sizeof *layout);
    if (!layout)
        return NULL;
    *layout = *wanted;
    info.pushConstantRangeCount = layout->ranges.count;
    info.pPushConstantRanges = layout->ranges.items;
    /* A push needs no sets, but a chained struct may speak of them. */
    if (!layout->has_chain)
        info.setLayoutCount = 0;
    if (device->next.CreatePipelineLayout(device->handle, &info, NULL, &layout->handle) ==
        VK_SUCCESS)
        return layout;
    free(layout);
    return NULL;
}

static struct sb_push_layout *layout_for(struct sb_device *device,
                                         const VkPipelineLayoutCreateInfo *info)
{
    struct sb_pushing *pushing = device->pushing;
    struct sb_push_layout wanted = {.flags = info->flags, .has_chain = info->pNext != NULL};
    wanted.owns_top =
        !extend(pushing, info->pPushConstantRanges, info->pushConstantRangeCount, &wanted.ranges);
    sb_lock(&pushing->lock);
    struct sb_push_layout *layout = pushing->distinct_layouts;
    while (layout && !are_alike(layout, &wanted))
        layout = layout->next;
    if (!layout && (layout = new_layout(device, &wanted, *info)))
        LL_PREPEND(pushing->distinct_layouts, layout);
    sb_unlock(&pushing->lock);
    return layout;
}

/* Here a lack of memory is passed on: a layout that kept its ranges would not be compatible with
 * its equals, and one that we forgot would get pushes with the wrong stages. */
VKAPI_ATTR VkResult VKAPI_CALL sb_pushing_CreatePipelineLayout(
    VkDevice device, const VkPipelineLayoutCreateInfo *pCreateInfo,
    const VkAllocationCallbacks *pAllocator, VkPipelineLayout *pPipelineLayout)
{
    struct sb_device *self = sb_device_of(device);
    if (!self->pushing || pCreateInfo->pushConstantRangeCount > SB_MAX_PUSH_RANGES)
        return self->next.CreatePipelineLayout(device, pCreateInfo, pAllocator, pPipelineLayout);
    struct sb_push_layout *layout = layout_for(self, pCreateInfo);
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkPipelineLayoutCreateInfo info = *pCreateInfo;
    info.pushConstantRangeCount = layout->ranges.count;
    info.pPushConstantRanges = layout->ranges.items;
    VkResult result = self->next.CreatePipelineLayout(device, &info, pAllocator, pPipelineLayout);
    if (result != VK_SUCCESS ||
        sb_map_put(&self->pushing->layouts, SB_KEY(*pPipelineLayout), layout))
        return result;
    self->next.DestroyPipelineLayout(device, *pPipelineLayout, pAllocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL sb_pushing_DestroyPipelineLayout(VkDevice device,
                                                            VkPipelineLayout pipelineLayout,
                                                            const VkAllocationCallbacks *pAllocator)
{
    struct sb_device *self = sb_device_of(device);
    if (self->pushing)
        sb_map_take(&self->pushing->layouts, SB_KEY(pipelineLayout));
    self->next.DestroyPipelineLayout(device, pipelineLayout, pAllocator);
}

void sb_extend_ranges(struct sb_arena *arena, const struct sb_pushing *pushing,
                      const VkPushConstantRange **items, uint32_t *count)
{
    struct sb_push_ranges *ranges = sb_alloc(arena, 1, sizeof *ranges);
    if (*count <= SB_MAX_PUSH_RANGES && extend(pushing, *items, *count, ranges)) {
        *count = ranges->count;
        *items = ranges->items;
    }
}

const struct sb_push_layout *sb_layout_of_ranges(struct sb_device *device,
                                                 const VkPushConstantRange *items, uint32_t count)
{
    const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .pushConstantRangeCount = count, items};
    return count <= SB_MAX_PUSH_RANGES ? layout_for(device, &info) : NULL;
}
