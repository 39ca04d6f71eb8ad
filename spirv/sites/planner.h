/* Makes a plan, by asking each kind of site for its sites. */
#ifndef SB_SPIRV_SITES_PLANNER_H
#define SB_SPIRV_SITES_PLANNER_H

#include "spirv/sites/plan.h"

/* A plan has its sites in this order. */
#define SB_SITE_KINDS(ROW)                                                                         \
    ROW(sb_break_sites)                                                                            \
    ROW(sb_printf_sites)                                                                           \
    ROW(sb_breakpoint_sites)                                                                       \
    ROW(sb_coverage_sites)                                                                         \
    ROW(sb_trace_sites)                                                                            \
    ROW(sb_tally_sites)

#define SB_DECLARE_SITE_KIND(name) extern const struct sb_site_kind name;
SB_SITE_KINDS(SB_DECLARE_SITE_KIND)

/* Ended by NULL. */
extern const struct sb_site_kind *const sb_site_kinds[];
/* By its name in a log. One that is NULL or unknown is taken for a break. */
const struct sb_site_kind *sb_site_kind_named(const char *name);
/* What a tally's faults are reported as. They have only their texts. */
extern const struct sb_site_kind sb_fault_kinds[SB_CATCH_COUNT];
/* By a check's name in a log. One that is NULL or unknown gives the kind of tallies. */
const struct sb_site_kind *sb_fault_kind_named(const char *name);

#define SB_CHECK_NAMES "nan, inf, any-nan, bounds, address, div, undefined, all"
/* A bit for each enum sb_catch that one of those names stands for; else 0. */
uint32_t sb_checks_named(const char *name);

/* False if no entry point's plan could have a site. */
bool sb_may_have_sites(const struct sb_shader *shader, const struct sb_plan_options *options);

/* A job of `scratch`, which must last until the module is rewritten. `plan` starts zeroed, and the
 * caller frees its arena even if the job fails. */
void sb_make_plan(struct sb_arena *scratch, const struct sb_shader *shader,
                  const struct sb_entry_point *entry, const struct sb_plan_options *options,
                  struct sb_plan *plan);

/* What a kind's `find` works with. It may set the plan's obstacle. */
struct sb_planner {
    struct sb_arena *scratch;
    const struct sb_shader *shader;
    const struct sb_plan_options *options;
    struct sb_plan *plan;
    struct sb_flow *flow;
    struct sb_viewer *operand_viewer; /* NULL until it is needed */
    struct sb_entry_inputs trial;     /* zeroed until it is needed */
};

/* Leaves it out unless the entry point reaches it. */
void sb_add_site(struct sb_planner *planner, struct sb_planned_site site);
/* The usual `view`: the frames and variables at the site. */
struct sb_view sb_view_of_site(struct sb_viewer *viewer, const struct sb_planned_site *site);

/* site_extras.c */

/* Gives the site the view that its expressions read. */
void sb_view_site_operands(struct sb_planner *planner, struct sb_planned_site *site);
/* A builder whose code is thrown away, for trying expressions out. */
struct sb_entry_inputs *sb_trial_inputs(struct sb_planner *planner);
struct sb_planned_extras sb_keep_extras(struct sb_emitted_extras extras);

/* Once the sites have their callees: plans their globals, and makes room for all their extras. */
void sb_plan_extras(struct sb_planner *planner, struct sb_viewer *viewer);

#endif
