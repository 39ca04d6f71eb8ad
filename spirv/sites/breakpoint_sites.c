/* A place that the setting `break_at` names. */
#include "spirv/expr/condition.h"
#include "spirv/sites/planner.h"
#include "spirv/sites/stops.h"

#define MAX_CONDITION_ELEMENTS 1024
#define MAX_CONDITION_SCALARS 8192

static bool may_occur(const struct sb_shader *shader, const struct sb_plan_options *options)
{
    return sb_has_place_of(shader, options->breakpoints);
}

/* `*viewer` is NULL until a breakpoint has an expression. */
static void view_operands(struct sb_planner *planner, struct sb_viewer **viewer,
                          struct sb_planned_site *site)
{
    if (!*viewer)
        *viewer = sb_new_viewer(
            planner->flow, planner->plan->flags, planner->scratch,
            (struct sb_value_type_limits){MAX_CONDITION_ELEMENTS, MAX_CONDITION_SCALARS},
            SB_SEE_OPERANDS);
    struct sb_view view = sb_view_of_site(*viewer, site);
    site->operands = sb_copy(planner->scratch, &view, 1, sizeof view);
}

/* `at` is NULL if it was not placed. */
static void add_note(struct sb_plan *plan, const struct sb_breakpoint *breakpoint,
                     const struct sb_position *at, const char *message)
{
    SB_PUSH(&plan->arena, plan->notes,
            (struct sb_breakpoint_note){breakpoint, at ? at->line : 0, at,
                                        sb_copy_string(&plan->arena, message)});
}

static void plan_shown(struct sb_planner *planner, struct sb_planned_site *site)
{
    struct sb_emitted_extras extras = sb_emit_shown(sb_trial_inputs(planner), &planner->plan->arena,
                                                    site->breakpoint->shown, site->operands);
    site->shown = sb_keep_extras(extras);
    SB_EACH (fault, extras.faults)
        add_note(planner->plan, site->breakpoint, &site->position, *fault);
}

static void add_breakpoint(struct sb_planner *planner, struct sb_viewer **viewer,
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
    bool shows = breakpoint->shown.count && planner->options->samples && !plan->obstacle;
    size_t hints = 0;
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
        if ((breakpoint->condition && !plan->obstacle) || shows)
            view_operands(planner, viewer, &site);
        if (breakpoint->condition && !plan->obstacle)
            condition = sb_emit_condition(sb_trial_inputs(planner), site.condition, site.operands);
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
        if (condition.unsure)
            add_note(plan, breakpoint, at,
                     sb_format(planner->scratch,
                               "tests %s only in invocations that have accessed that part of its "
                               "buffer, which others need not have bound",
                               condition.unsure));
        /* A copy of the line that an optimizer made may have constants for its variables. */
        if (condition.hint && ++hints == stops.count)
            add_note(plan, breakpoint, at,
                     sb_format(planner->scratch, "has a condition that can never hold: %s",
                               condition.hint));
        if (shows)
            plan_shown(planner, &site);
        sb_add_site(planner, site);
    }
}

static void find(struct sb_planner *planner)
{
    struct sb_viewer *viewer = NULL;
    const struct sb_plan_options *options = planner->options;
    SB_EACH (breakpoint, options->breakpoints)
        if (!options->left_out || !options->left_out[breakpoint - options->breakpoints.items])
            add_breakpoint(planner, &viewer, breakpoint);
}

const struct sb_site_kind sb_breakpoint_sites = {
    "breakpoint", "breakpoint", "A breakpoint in a shader was reached.",
    may_occur,    find,         .view = sb_view_of_site};
