/* Coverage is planned as the kinds of site are, but its probes count nothing and leave no record,
 * so it adds no site. */
#include "spirv/coverage/search.h"
#include "spirv/sites/planner.h"

static bool may_occur(const struct sb_shader *shader, const struct sb_plan_options *options)
{
    (void)shader;
    return options->covers;
}

static void find(struct sb_planner *planner)
{
    struct sb_plan *plan = planner->plan;
    plan->coverage = sb_plan_coverage(planner->flow, planner->shader, plan->entry,
                                      planner->options->constant_rule, &plan->arena);
}

const struct sb_site_kind sb_coverage_sites = {"coverage", "coverage", NULL, may_occur,
                                               .find = find};
