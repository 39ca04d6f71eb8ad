/* A place that the setting `break_at` names. */
#include "spirv/expr/condition.h"
#include "spirv/sites/planner.h"
#include "spirv/sites/stops.h"

#define MAX_CONDITION_ELEMENTS 1024
#define MAX_CONDITION_SCALARS 8192

/* Once a breakpoint has a condition: its variables, and a builder to try it out in. */
struct trial {
    struct sb_viewer *viewer;
    struct sb_entry_inputs inputs;
};

static bool may_occur(const struct sb_shader *shader, const struct sb_plan_options *options)
{
    return sb_has_place_of(shader, options->breakpoints);
}

static struct sb_emitted_condition bind_condition(struct sb_planner *planner, struct trial *trial,
                                                  struct sb_planned_site *site)
{
    if (!trial->viewer) {
        trial->inputs =
            (struct sb_entry_inputs){sb_alloc(planner->scratch, 1, sizeof(struct sb_builder)),
                                     .entry = planner->plan->entry};
        sb_builder_init(trial->inputs.b, planner->scratch, planner->flow->module);
        sb_append_to(trial->inputs.b, SB_SECTION_FUNCTIONS);
        trial->viewer = sb_new_viewer(
            planner->flow, planner->plan->flags, planner->scratch,
            (struct sb_value_type_limits){MAX_CONDITION_ELEMENTS, MAX_CONDITION_SCALARS},
            SB_SEE_OPERANDS);
    }
    struct sb_view view = sb_view_of_site(trial->viewer, site);
    site->operands = sb_copy(planner->scratch, &view, 1, sizeof view);
    trial->inputs.b->cursor->count = 0;
    return sb_emit_condition(&trial->inputs, site->condition, site->operands);
}

/* `at` is NULL if it was not placed. */
static void add_note(struct sb_plan *plan, const struct sb_breakpoint *breakpoint,
                     const struct sb_position *at, const char *message)
{
    SB_PUSH(&plan->arena, plan->notes,
            (struct sb_breakpoint_note){breakpoint, at ? at->line : 0, at,
                                        sb_copy_string(&plan->arena, message)});
}

static void add_breakpoint(struct sb_planner *planner, struct trial *trial,
                           const struct sb_breakpoint *breakpoint)
{
    struct sb_plan *plan = planner->plan;
    struct sb_stops stops = sb_find_stops(planner->flow, planner->shader, breakpoint);
    bool is_word = sb_is_word_of(planner->shader, &breakpoint->place);
    if (stops.is_past_code && is_word)
        add_note(plan, breakpoint, NULL,
                 "cannot be set: no instruction of a function starts at that word; `shaderbreak "
                 "show` lists them");
    else if (stops.is_past_code)
        add_note(plan, breakpoint, NULL,
                 sb_format(planner->scratch,
                           "cannot be set: line %u has no code, and the next line that has some is "
                           "in another function",
                           breakpoint->place.line));
    SB_EACH (stop, stops) {
        struct sb_planned_site site = {&sb_breakpoint_sites,
                                       stop->before,
                                       stop->code,
                                       sb_position_at(planner->flow, &plan->arena, stop->code),
                                       .breakpoint = breakpoint,
                                       breakpoint->condition,
                                       .gate = SB_WHILE_CLEAR};
        site.gate_word =
            SB_CONTROL_MUTED + (uint32_t)(breakpoint - planner->options->breakpoints.items);
        const struct sb_position *at = &site.position;
        struct sb_emitted_condition condition = {0};
        if (breakpoint->condition && !plan->obstacle)
            condition = bind_condition(planner, trial, &site);
        if (condition.fault) {
            add_note(plan, breakpoint, NULL,
                     sb_format(planner->scratch, "cannot be set at %s:%u in %s(): %s",
                               at->file ? at->file : planner->shader->hash,
                               at->file ? at->line : sb_own_offset(planner->shader, stop->code),
                               at->function, condition.fault));
            continue;
        }
        add_note(plan, breakpoint, at,
                 at->line == breakpoint->place.line || is_word || breakpoint->place.function
                     ? NULL
                     : sb_format(planner->scratch,
                                 "moves to %s:%u in %s(), since line %u has no code", at->file,
                                 at->line, at->function, breakpoint->place.line));
        if (stops.doubt)
            add_note(plan, breakpoint, at,
                     sb_format(planner->scratch, "%s, so its count may differ from the source's",
                               stops.doubt));
        if (condition.unproved)
            add_note(plan, breakpoint, at,
                     sb_format(planner->scratch,
                               "tests the last known value of %s, since " SB_STALE,
                               condition.unproved));
        sb_add_site(planner, site);
    }
}

static void find(struct sb_planner *planner)
{
    struct trial trial = {0};
    const struct sb_plan_options *options = planner->options;
    SB_EACH (breakpoint, options->breakpoints)
        if (!options->left_out || !options->left_out[breakpoint - options->breakpoints.items])
            add_breakpoint(planner, &trial, breakpoint);
}

const struct sb_site_kind sb_breakpoint_sites = {
    "breakpoint", "breakpoint", "A breakpoint in a shader was reached.",
    may_occur,    find,         .view = sb_view_of_site};
