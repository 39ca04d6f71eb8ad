#include "layer/contexts/address.h"

#include <string.h>

struct sb_address_route sb_address_route(struct sb_device *device, VkPipelineLayout layout)
{
    struct sb_address_route route = {.can_push = layout && !device->pushing_obstacle};
    if (route.can_push && device->pushing) {
        route.layout = sb_map_get(&device->pushing->layouts, SB_KEY(layout));
        route.can_push = route.layout;
    }
    return route;
}

/* NULL once the plan is changed, or else why it cannot be. */
static const char *plan_push(const struct sb_device *device, const struct sb_address_route *route,
                             struct sb_plan *plan)
{
    if (!device->pushing)
        return device->pushing_obstacle;
    if (!route->can_push)
        return "shaders are in pipeline libraries, shader objects or VK_NV_ray_tracing "
               "pipelines, or linked with libraries";
    if (device->has_unknown_actions)
        return "some commands may go by unseen";
    if (route->layout->owns_top)
        return "the application's layout has the top 8 bytes of push constants";
    return sb_count_by_command(plan, device->pushing->offset, route->words);
}

struct sb_pushed_stage sb_choose_address(struct sb_device *device, struct sb_address_route *route,
                                         struct sb_plan *plan)
{
    struct sb_pushed_stage stage = {.has_route = route->can_push};
    if (!plan->sites.count || !sb_wants_pushing(device->instance))
        return stage;
    const char *obstacle = plan_push(device, route, plan);
    if (obstacle) {
        sb_report_fallback(device, obstacle);
    } else {
        stage.layout = route->layout;
        stage.words = route->words += (uint32_t)plan->sites.count * SB_COMMAND_WORDS;
    }
    return stage;
}

static const VkSpecializationInfo *with_address(struct sb_arena *arena,
                                                const VkSpecializationInfo *original,
                                                const uint32_t ids[2], VkDeviceAddress address)
{
    const VkSpecializationInfo from = original ? *original : (VkSpecializationInfo){0};
    const uint32_t halves[] = {(uint32_t)address, (uint32_t)(address >> 32)};
    uint32_t offset = (uint32_t)(from.dataSize + 3) & ~3U;
    char *data = sb_alloc(arena, offset + sizeof halves, 1);
    if (from.dataSize)
        memcpy(data, from.pData, from.dataSize);
    memcpy(data + offset, halves, sizeof halves);

    VkSpecializationMapEntry *entries = sb_alloc(arena, from.mapEntryCount + 2, sizeof *entries);
    uint32_t count = 0;
    /* The module has no constants with our ids, so the application's entries for them are idle. */
    for (uint32_t i = 0; i < from.mapEntryCount; i++)
        if (from.pMapEntries[i].constantID != ids[0] && from.pMapEntries[i].constantID != ids[1])
            entries[count++] = from.pMapEntries[i];
    for (uint32_t half = 0; half < 2; half++)
        entries[count++] = (VkSpecializationMapEntry){ids[half], offset + 4 * half, 4};
    VkSpecializationInfo info = {count, entries, offset + sizeof halves, data};
    return sb_copy(arena, &info, 1, sizeof info);
}

const VkSpecializationInfo *sb_bake_addresses(struct sb_arena *arena,
                                              const struct sb_device *device,
                                              const struct sb_watch *watch,
                                              const VkSpecializationInfo *given)
{
    const struct sb_plan *plan = &watch->plan;
    given = with_address(arena, given, plan->address_spec_ids, watch->context->address);
    return plan->control.is_on ? with_address(arena, given, plan->control.address_spec_ids,
                                              device->control_block->address)
                               : given;
}
