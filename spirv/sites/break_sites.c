/* A DebugBreak, which is what a failed assert runs. */
#include "spirv/sites/planner.h"

static bool may_occur(const struct sb_shader *shader, const struct sb_plan_options *options)
{
    return options->breaks && shader->sites.count;
}

static void find(struct sb_planner *planner)
{
    struct sb_plan *plan = planner->plan;
    if (!plan->obstacle && planner->shader->findings.misplaced_breaks)
        plan->obstacle = "a DebugBreak stands where no call may; see the rule `placement`";
    SB_EACH (site, planner->shader->sites)
        sb_add_site(planner, (struct sb_planned_site){
                                 &sb_break_sites, site->inst, site->inst, site->position,
                                 .asserted = site->asserted,
                                 .gate = plan->control.gates_breaks ? SB_WHILE_SET : SB_UNGATED,
                                 .gate_word = SB_CONTROL_ENABLED});
}

static bool is_break_set(const struct sb_import *import)
{
    return import->set == SB_SET_BREAK;
}

const struct sb_site_kind sb_break_sites = {"break",
                                            "DebugBreak",
                                            "A DebugBreak or an assert in a shader fired.",
                                            may_occur,
                                            find,
                                            sb_view_of_site,
                                            is_break_set,
                                            .is_fault = true};
