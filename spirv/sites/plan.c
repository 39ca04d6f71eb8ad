#include "spirv/sites/plan.h"

#include "spirv/expr/condition.h"
#include "spirv/sites/stops.h"

/* Far from the ids that applications count up from 0, and within what any tool can store. */
#define FIRST_ADDRESS_SPEC_ID 0x5b00U
#define MAX_CONDITION_ELEMENTS 1024
#define MAX_CONDITION_SCALARS 8192

static const struct sb_value_type_limits shown_limits = {SB_MAX_SHOWN_ELEMENTS,
                                                         SB_MAX_SHOWN_SCALARS};

struct planner {
    struct sb_arena *scratch;
    const struct sb_shader *shader;
    const struct sb_plan_options *options;
    struct sb_plan *plan;
    struct sb_flow *flow;
    /* Once a breakpoint has a condition: its variables, and a builder to try it out in. */
    struct sb_viewer *operands;
    struct sb_entry_inputs trial;
};

static void choose_spec_ids(struct sb_arena *arena, const struct sb_module *module,
                            struct sb_plan *plan)
{
    uint32_t *const chosen[] = {plan->address_spec_ids, plan->address_spec_ids + 1,
                                plan->control.address_spec_ids, plan->control.address_spec_ids + 1};
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    size_t range = annotations.count + SB_COUNT(chosen);
    bool *taken = sb_alloc(arena, range, sizeof *taken);
    SB_EACH (inst, annotations)
        if (inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationSpecId &&
            sb_word(inst, 3) - FIRST_ADDRESS_SPEC_ID < range)
            taken[sb_word(inst, 3) - FIRST_ADDRESS_SPEC_ID] = true;
    for (uint32_t i = 0, found = 0; found < SB_COUNT(chosen); i++)
        if (!taken[i])
            *chosen[found++] = FIRST_ADDRESS_SPEC_ID + i;
}

static void add_site(struct planner *planner, enum sb_site_kind kind, const struct sb_site *site)
{
    struct sb_plan *plan = planner->plan;
    if (!sb_function_at(planner->flow, site->inst)->reached)
        return;
    struct sb_planned_site planned = {kind, site->inst, .position = site->position};
    if (kind == SB_SITE_PRINTF)
        planned.format = sb_string(planner->flow->module, sb_debug_operand(site->inst, 0));
    SB_PUSH(&plan->arena, plan->sites, planned);
}

static struct sb_emitted_condition bind_condition(struct planner *planner,
                                                  struct sb_planned_site *site, struct sb_stop stop)
{
    if (!planner->operands) {
        planner->trial =
            (struct sb_entry_inputs){sb_alloc(planner->scratch, 1, sizeof(struct sb_builder)),
                                     .entry = planner->plan->entry};
        sb_builder_init(planner->trial.b, planner->scratch, planner->flow->module);
        sb_append_to(planner->trial.b, SB_SECTION_FUNCTIONS);
        planner->operands = sb_new_viewer(
            planner->flow, planner->plan->flags, planner->scratch,
            (struct sb_value_type_limits){MAX_CONDITION_ELEMENTS, MAX_CONDITION_SCALARS},
            SB_SEE_OPERANDS);
    }
    struct sb_view view = sb_view_at(planner->operands, stop.code, stop.before);
    site->operands = sb_copy(planner->scratch, &view, 1, sizeof view);
    planner->trial.b->cursor->count = 0;
    return sb_emit_condition(&planner->trial, site->breakpoint->condition, site->operands);
}

static void add_note(struct sb_plan *plan, const struct sb_breakpoint *breakpoint, uint32_t line,
                     const char *message)
{
    SB_PUSH(&plan->arena, plan->notes,
            (struct sb_breakpoint_note){breakpoint, line, sb_copy_string(&plan->arena, message)});
}

static void add_breakpoint(struct planner *planner, const struct sb_breakpoint *breakpoint)
{
    struct sb_plan *plan = planner->plan;
    struct sb_stops stops = sb_find_stops(planner->flow, breakpoint);
    if (stops.is_past_code)
        add_note(plan, breakpoint, 0,
                 sb_format(planner->scratch,
                           "cannot be set: line %u has no code, and the next line that has some is "
                           "in another function",
                           breakpoint->line));
    SB_EACH (stop, stops) {
        struct sb_planned_site site = {SB_SITE_BREAKPOINT, stop->before, stop->code,
                                       sb_cursor_position(&plan->arena, planner->flow->module,
                                                          sb_cursor_at(planner->flow, stop->code)),
                                       .breakpoint = breakpoint};
        site.breakpoint_number = (uint32_t)(breakpoint - planner->options->breakpoints.items);
        const struct sb_position *at = &site.position;
        struct sb_emitted_condition condition = {0};
        if (breakpoint->condition && !plan->obstacle)
            condition = bind_condition(planner, &site, *stop);
        if (condition.fault) {
            add_note(plan, breakpoint, 0,
                     sb_format(planner->scratch, "cannot be set at %s:%u in %s(): %s", at->file,
                               at->line, at->function, condition.fault));
            continue;
        }
        add_note(plan, breakpoint, at->line,
                 at->line == breakpoint->line
                     ? NULL
                     : sb_format(planner->scratch,
                                 "moves to %s:%u in %s(), since line %u has no code", at->file,
                                 at->line, at->function, breakpoint->line));
        if (stops.doubt)
            add_note(plan, breakpoint, at->line,
                     sb_format(planner->scratch, "%s, so its count may differ from the source's",
                               stops.doubt));
        if (condition.unproved)
            add_note(plan, breakpoint, at->line,
                     sb_format(planner->scratch,
                               "tests the last known value of %s, since " SB_STALE,
                               condition.unproved));
        SB_PUSH(&plan->arena, plan->sites, site);
    }
}

static void plan_records(struct planner *planner)
{
    struct sb_plan *plan = planner->plan;
    const struct sb_plan_options *options = planner->options;
    struct sb_stacks *stacks = plan->stacks = sb_alloc(planner->scratch, 1, sizeof *stacks);
    *stacks = (struct sb_stacks){planner->flow, .lasting = &plan->arena};
    struct sb_viewer *viewer =
        sb_new_viewer(planner->flow, plan->flags, &plan->arena, shown_limits,
                      options->locals && options->samples ? SB_SEE_VARIABLES : SB_SEE_FRAMES);
    SB_EACH (site, plan->sites)
        if (site->kind != SB_SITE_PRINTF && options->samples)
            sb_need_callers(stacks, sb_function_at(planner->flow, site->inst));
    sb_plan_calls(stacks, viewer);
    SB_EACH (site, plan->sites) {
        bool prints = site->kind == SB_SITE_PRINTF;
        struct sb_view view =
            prints ? sb_view_operands(viewer, site->inst, SB_FIRST_DEBUG_OPERAND + 1)
                   : sb_view_at(viewer, site->code ? site->code : site->inst, site->inst);
        for (size_t i = 1; i < view.frames.count && sb_is_our_header(site->position.file); i++)
            site->position = view.frames.items[i].position;
        site->callee = sb_plan_site(stacks, site->inst, view, !prints && options->samples);
    }
}

struct sb_context_layout sb_start_plan_layout(const struct sb_plan *plan)
{
    return sb_start_layout(plan->sites.count + plan->control.is_on);
}

void sb_finish_plan_layout(struct sb_plan *plan)
{
    if (!plan->control.is_on)
        return;
    uint32_t longest = sb_invocation_words(plan->stage);
    SB_EACH (site, plan->sites)
        if (site->channel.record_words - SB_RECORD_PAYLOAD > longest)
            longest = site->channel.record_words - SB_RECORD_PAYLOAD;
    plan->control.paused = sb_add_channel(&plan->layout, 1, longest);
    plan->control.epochs = (uint32_t)plan->layout.counter_words;
    plan->layout.counter_words += plan->sites.count;
}

static bool lay_out(struct sb_plan *plan, uint32_t samples, uint32_t printf_lines)
{
    plan->layout = sb_start_plan_layout(plan);
    SB_EACH (site, plan->sites)
        site->channel =
            sb_add_channel(&plan->layout, site->kind == SB_SITE_PRINTF ? printf_lines : samples,
                           sb_payload_words(plan, site));
    sb_finish_plan_layout(plan);
    return plan->layout.ring_words * sizeof(uint32_t) <= SB_MAX_CONTEXT_BYTES;
}

static void plan_sites(struct planner *planner)
{
    struct sb_plan *plan = planner->plan;
    const struct sb_plan_options *options = planner->options;
    const struct sb_shader *shader = planner->shader;
    planner->flow = sb_alloc(planner->scratch, 1, sizeof *planner->flow);
    sb_flow_init(planner->flow, planner->scratch, shader,
                 sb_evaluate_constants(planner->scratch, shader, options->specialization,
                                       options->constant_rule),
                 plan->entry);
    plan->flags = sb_new_set_flags(planner->flow, shown_limits);
    plan->obstacle = options->obstacle;
    if (!plan->obstacle && !plan->stage->ids.count)
        plan->obstacle = "its stage is newer than shaderbreak";
    if (!plan->obstacle && options->breaks && shader->findings.misplaced_breaks)
        plan->obstacle = "a DebugBreak stands where no call may; see the rule `placement`";
    for (size_t i = 0; options->breaks && i < shader->sites.count; i++)
        add_site(planner, SB_SITE_BREAK, &shader->sites.items[i]);
    for (size_t i = 0; plan->takes_printf && i < shader->prints.count; i++)
        add_site(planner, SB_SITE_PRINTF, &shader->prints.items[i]);
    SB_EACH (breakpoint, options->breakpoints)
        add_breakpoint(planner, breakpoint);
    if (!plan->obstacle && plan->sites.count)
        plan->obstacle = options->write_obstacle;
    if (!sb_has_work(plan) || plan->obstacle)
        return;

    choose_spec_ids(planner->scratch, &shader->module, plan);
    if (!plan->sites.count)
        return;
    plan->depth_test = sb_choose_depth_test(planner->flow, plan->entry, options->may_test_early);
    plan_records(planner);
    /* Fewer lines lose nothing unseen, since the dropped ones are counted. */
    for (uint32_t lines = options->printf_lines; !lay_out(plan, options->samples, lines);
         lines /= 2) {
        if (lines <= 1) {
            plan->obstacle = "its records would take more than 64 MiB; lower the setting "
                             "`samples`, or turn `locals` off";
            break;
        }
    }
}

void sb_make_plan(struct sb_arena *scratch, const struct sb_shader *shader,
                  const struct sb_entry_point *entry, const struct sb_plan_options *options,
                  struct sb_plan *plan)
{
    plan->entry = entry;
    plan->stage = sb_stage(entry->model);
    plan->has_ballots = options->has_ballots;
    plan->avoids_loops = options->avoids_loops;
    plan->takes_printf = options->prints && shader->prints.count;
    plan->control = options->control;
    plan->control.is_live &= sb_has_debug_constant(shader, options->constant_rule);
    plan->arena.serves = scratch;
    if ((options->breaks && shader->sites.count) || plan->takes_printf || plan->control.is_live ||
        sb_has_file_of(shader, options->breakpoints))
        plan_sites(&(struct planner){scratch, shader, options, .plan = plan});
    plan->arena.serves = NULL;
}
