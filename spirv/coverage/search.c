#include "spirv/coverage/search.h"

#include "spirv/coverage/points.h"

static int by_premise(const void *a, const void *b)
{
    const struct sb_implication *left = a;
    const struct sb_implication *right = b;
    return (left->from > right->from) - (left->from < right->from);
}

struct sb_coverage sb_plan_coverage(struct sb_flow *flow, const struct sb_shader *shader,
                                    const struct sb_entry_point *entry,
                                    struct sb_constant_rule rule, struct sb_arena *lasting)
{
    struct sb_coverage coverage = {0};
    struct sb_points points = {flow, lasting, .coverage = &coverage};
    sb_find_points(&points, entry);
    sb_find_marks(&points, shader, rule);
    SB_SORT(coverage.implications, by_premise);
    return coverage;
}
