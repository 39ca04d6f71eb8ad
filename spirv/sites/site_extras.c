/* What a site records besides its stack: the shader's externals, and a breakpoint's `show`. */
#include "spirv/sites/planner.h"

/* Each word makes its site slower to compile, so the sites of one kind share a number of them. An
 * assert is there to stay, and gets less than a breakpoint. */
#define ROOM_OF_BREAKPOINT 128
#define ROOM_OF_BREAKPOINTS 512
#define ROOM_OF_BREAK 48
#define ROOM_OF_BREAKS 128
#define LEAST_ROOM 8

struct sb_entry_inputs *sb_trial_inputs(struct sb_planner *planner)
{
    struct sb_entry_inputs *inputs = &planner->trial;
    if (!inputs->b) {
        *inputs = (struct sb_entry_inputs){
            sb_alloc(planner->scratch, 1, sizeof *inputs->b), .entry = planner->plan->entry,
            .needs_uniform_lengths = planner->plan->needs_uniform_lengths};
        sb_builder_init(inputs->b, planner->scratch, planner->flow->module);
    }
    sb_append_to(inputs->b, SB_SECTION_FUNCTIONS);
    inputs->b->cursor->count = 0;
    return inputs;
}

struct sb_planned_extras sb_keep_extras(struct sb_emitted_extras extras)
{
    return (struct sb_planned_extras){extras.list, extras.omitted,
                                      .words = (uint32_t)extras.words.count};
}

static uint32_t room_of(bool is_breakpoint, size_t sites)
{
    uint32_t most = is_breakpoint ? ROOM_OF_BREAKPOINT : ROOM_OF_BREAK;
    size_t share = (is_breakpoint ? ROOM_OF_BREAKPOINTS : ROOM_OF_BREAKS) / sites;
    return share < LEAST_ROOM ? 0 : share < most ? (uint32_t)share : most;
}

void sb_plan_extras(struct sb_planner *planner, struct sb_viewer *viewer)
{
    struct sb_plan *plan = planner->plan;
    const struct sb_plan_options *options = planner->options;
    size_t counts[2] = {0};
    SB_EACH (site, sb_placed_sites(plan))
        counts[site->breakpoint != NULL] += !site->kind->prints;
    SB_EACH (site, sb_placed_sites(plan)) {
        bool is_breakpoint = site->breakpoint;
        if (options->locals && options->samples && !options->is_lazy && !site->kind->prints) {
            site->globals_request = (struct sb_globals_request){
                sb_new_viewpoint(viewer, site->inst), site->position.line,
                room_of(is_breakpoint, counts[is_breakpoint]), !is_breakpoint};
            site->globals = sb_keep_extras(
                sb_emit_globals(sb_trial_inputs(planner), &plan->arena, site->globals_request));
        }
        site->shown.first_word = site->callee.words;
        site->globals.first_word = site->shown.first_word + site->shown.words;
        site->callee.words = site->globals.first_word + site->globals.words;
    }
}
