/* What the parts that plan coverage share. */
#ifndef SB_SPIRV_COVERAGE_POINTS_H
#define SB_SPIRV_COVERAGE_POINTS_H

#include "spirv/coverage/coverage.h"

#define SB_NO_POINT UINT32_MAX

struct sb_ways {
    uint32_t first, count; /* points */
};

struct sb_points {
    struct sb_flow *flow;
    struct sb_arena *lasting;
    struct sb_coverage *coverage;
    uint32_t *by_inst;    /* SB_NO_POINT for what can never run */
    struct sb_ways *ways; /* by the label of the block that they leave */
};

static inline uint32_t sb_point_at(const struct sb_points *points, const struct sb_inst *inst)
{
    return points->by_inst[inst - points->flow->module->insts.items];
}

/* points.c */
void sb_find_points(struct sb_points *points, const struct sb_entry_point *entry);
void sb_imply(struct sb_points *points, uint32_t from, uint32_t to);
/* The one block that leads to it, or NULL. */
const struct sb_block *sb_only_predecessor(const struct sb_block *block);

/* marks.c */
void sb_find_marks(struct sb_points *points, const struct sb_shader *shader,
                   struct sb_constant_rule rule);

#endif
