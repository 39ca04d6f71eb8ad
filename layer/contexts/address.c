#include "layer/contexts/address.h"

#include <string.h>

struct sb_address_route sb_address_route(struct sb_device *device, VkPipelineLayout layout,
                                         bool is_split)
{
    struct sb_address_route route = {.can_push = layout && !device->pushing_obstacle, is_split};
    if (route.can_push && device->pushing) {
        route.layout = sb_map_get(&device->pushing->layouts, SB_KEY(layout));
        route.can_push = route.layout;
    }
    return route;
}

/* The application must then have left heaps behind by the time that it runs. */
static bool needs_its_layout(const struct sb_plan *plan)
{
    const struct sb_flow *flow = plan->stacks->flow;
    SB_EACH (id, flow->globals) {
        uint32_t storage = sb_definition(flow->module, *id)->words[3];
        if (storage == SpvStorageClassPushConstant || storage == SpvStorageClassUniform ||
            storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniformConstant)
            return true;
    }
    return false;
}

static const char *plan_table(struct sb_device *device, struct sb_address_route *route,
                              struct sb_plan *plan)
{
    if (route->is_split)
        return "graphics stages are in libraries or shader objects";
    if (!route->table)
        route->table =
            sb_allocate(device, sizeof(uint32_t) * route->stages * SB_HEADER_WORDS_OF_CONTEXT);
    return route->table ? sb_read_header_from_table(plan, device->pushing->offset, ++route->rows)
                        : "there is no memory for a table of addresses";
}

/* NULL once the plan is changed, or else why it cannot be. */
static const char *plan_push(struct sb_device *device, struct sb_address_route *route,
                             struct sb_plan *plan, VkShaderStageFlagBits stage)
{
    if (!device->pushing)
        return device->pushing_obstacle;
    if (!route->can_push || (route->is_split && stage >= 1U << SB_SPLIT_STAGES))
        return "a shader is for execution sets, descriptor heaps or saved binaries, in a ray "
               "tracing pipeline with libraries, or in one of VK_NV_ray_tracing";
    if (device->has_unknown_actions)
        return "some commands may go by unseen";
    if (route->layout->owns_top)
        return "the application's layout has the top 8 bytes of push constants";
    if (device->pushing->has_heaps && !needs_its_layout(plan))
        return "a shader uses nothing of its layout, and so may run while descriptor heaps are "
               "bound";
    if (!sb_wants_commands(device->instance))
        return plan_table(device, route, plan);
    const char *obstacle = sb_count_by_command(
        plan, device->pushing->offset,
        route->is_split ? (uint32_t)SB_LOWEST_BIT(stage) : route->words, route->is_split);
    route->words += obstacle ? 0 : (uint32_t)plan->sites.count * SB_COMMAND_WORDS;
    return obstacle;
}

struct sb_pushed_stage sb_choose_address(struct sb_device *device, struct sb_address_route *route,
                                         struct sb_plan *plan, VkShaderStageFlagBits stage)
{
    struct sb_pushed_stage pushed = {.has_route = route->can_push};
    /* Coverage alone has no hits to count by command. */
    bool has_use =
        sb_wants_commands(device->instance) ? plan->sites.count : sb_writes_context(plan);
    if (!has_use || !sb_wants_pushing(device->instance))
        return pushed;
    const char *obstacle = plan_push(device, route, plan, stage);
    if (obstacle) {
        sb_report_fallback(device, obstacle);
    } else {
        pushed.layout = route->layout;
        pushed.table = plan->pushed.row ? route->table->address : 0;
    }
    return pushed;
}

void sb_end_route(struct sb_device *device, const struct sb_address_route *route,
                  struct sb_watch *watches)
{
    while (watches && !watches->pushed.table)
        watches = watches->next;
    if (watches)
        watches->table = route->table;
    else
        sb_release_allocation(device, route->table);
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
                                              const struct sb_address_route *route,
                                              const struct sb_watch *watch,
                                              const VkSpecializationInfo *given)
{
    const struct sb_plan *plan = &watch->plan;
    if (plan->pushed.row) {
        sb_write_header(route->table->words +
                            (size_t)(plan->pushed.row - 1) * SB_HEADER_WORDS_OF_CONTEXT,
                        (const uint64_t[]){[SB_PART_COUNTERS] = watch->context->address,
                                           [SB_PART_RINGS] = watch->rings->address});
        return given;
    }
    given = with_address(arena, given, plan->address_spec_ids, watch->context->address);
    return plan->control.is_on ? with_address(arena, given, plan->control.address_spec_ids,
                                              device->control_block->address)
                               : given;
}
