#include "spirv/coverage/coverage.h"

const bool *sb_reached_points(struct sb_arena *arena, const struct sb_coverage *coverage,
                              const uint32_t *bits)
{
    const struct sb_implication *implications = coverage->implications.items;
    size_t *ends = sb_alloc(arena, coverage->points, sizeof *ends);
    for (size_t i = 0; i < coverage->implications.count; i++)
        ends[implications[i].from] = i + 1;
    bool *reached = sb_alloc(arena, coverage->points, sizeof *reached);
    SB_ARRAY(uint32_t) pending = {0};
    for (size_t i = 0; i < coverage->probes.count; i++)
        if (bits[i / SB_PROBES_IN_WORD] >> i % SB_PROBES_IN_WORD & 1)
            SB_PUSH(arena, pending, coverage->probes.items[i].point);
    while (pending.count) {
        uint32_t point = pending.items[--pending.count];
        if (reached[point])
            continue;
        reached[point] = true;
        for (size_t i = ends[point]; i-- && implications[i].from == point;)
            SB_PUSH(arena, pending, implications[i].to);
    }
    return reached;
}
