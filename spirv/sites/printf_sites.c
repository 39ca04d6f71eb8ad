/* A DebugPrintf. */
#include "spirv/sites/planner.h"

static bool may_occur(const struct sb_shader *shader, const struct sb_plan_options *options)
{
    return options->prints && shader->prints.count;
}

static void find(struct sb_planner *planner)
{
    SB_EACH (site, planner->shader->prints) {
        const char *format = sb_string(planner->flow->module, sb_debug_operand(site->inst, 0));
        sb_add_site(planner, (struct sb_planned_site){&sb_printf_sites, site->inst, site->inst,
                                                      site->position, .format = format});
    }
}

static struct sb_view view_arguments(struct sb_viewer *viewer, const struct sb_planned_site *site)
{
    return sb_view_operands(viewer, site->inst, SB_FIRST_DEBUG_OPERAND + 1);
}

const struct sb_site_kind sb_printf_sites = {
    "printf", "DebugPrintf",  "A shader printed a line.", may_occur,
    find,     view_arguments, sb_is_printf_set,           .prints = true};
